"""Where a table may come from, and how its bytes are reached."""

import glob
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Protocol, TypeAlias, cast
from urllib.parse import unquote

import polars as pl

from railbird.errors import InputError
from railbird.reading import limits

STANDARD_INPUT = "standard input"
# What a folder is searched for.
SUFFIXES = {".csv", ".tsv", ".txt", ".gz", ".parquet", ".json", ".jsonl", ".ndjson", ".xlsx", ".xls", ".ods"}
# How the name begins of the file that Excel keeps beside one that is open.
LOCK = "~$"
# No gzip file unpacks to more times its size.
_DEFLATE_RATIO = 1032


@dataclass(frozen=True)
class Upload:
    """A file that is already in memory."""

    name: str
    data: bytes = field(repr=False)
    # Options of reading that are for this file alone, such as `column` or `odds_format`.
    corrections: Mapping[str, Any] = field(default_factory=dict)


class ArrowTable(Protocol):
    """A pandas or Arrow table, or any other that speaks Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


@dataclass(frozen=True)
class File:
    name: str
    content: Path | bytes = field(repr=False)
    # Columns that a partitioned data set keeps in its folders' names, as in year=2025/.
    partition: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    corrections: Mapping[str, Any] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    def stored(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else self.content.read_bytes()

    @contextmanager
    def opened(self) -> Iterator[BinaryIO]:
        """The file's bytes, with gzip undone."""
        try:
            with (
                io.BytesIO(self.content)
                if isinstance(self.content, bytes)
                else self.content.open("rb") as raw
            ):
                packed = raw.read(2) == b"\x1f\x8b"
                if packed:
                    self._check_declared(raw)
                raw.seek(0)
                yield cast(BinaryIO, gzip.GzipFile(fileobj=raw) if packed else raw)
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or "it is damaged or cut short"
            raise InputError(f"cannot be read: {cause}.", "Check the file.", file=self.name) from None

    def _check_declared(self, packed: BinaryIO) -> None:
        """A gzip file ends with its unpacked size, unless it was cut short."""
        packed.seek(-4, os.SEEK_END)
        if (size := int.from_bytes(packed.read(), "little")) <= _DEFLATE_RATIO * self.size:
            self.check_unpacked(size, limits.STREAMED_BYTES)

    def check_unpacked(self, size: int, limit: int) -> None:
        """Refuse the file once it has unpacked to more than a table could."""
        limit = min(limit, max(limits.UNPACKED_ALLOWANCE, limits.UNPACKED_RATIO * self.size))
        if size > limit:
            fix = "Give it as plain CSV or Parquet, in several files if need be."
            raise limits.too_large("its content", limit // limits.MEGABYTE, "MB", fix, file=self.name)

    def whole(self, limit: int = limits.WHOLE_BYTES) -> bytes:
        """Every byte, for the containers that cannot be read in part."""
        self.check_unpacked(self.size, limit)
        pieces = []
        with self.opened() as stream:
            while piece := stream.read(16 * limits.MEGABYTE):
                pieces.append(piece)
                self.check_unpacked(stream.tell(), limit)
        return b"".join(pieces)


Frame: TypeAlias = pl.DataFrame | pl.LazyFrame | ArrowTable | Mapping[str, Any]
Source: TypeAlias = str | os.PathLike[str] | Upload | File | Frame
Sources: TypeAlias = Source | Sequence[Source]


def listed(sources: Sources) -> list[Source]:
    """One source or several, as a list. A list of rows, each a dict of single values, is one source."""
    if isinstance(sources, str | bytes) or not isinstance(sources, Sequence):
        return [sources]
    if not sources:
        raise InputError("no file was given.", "Name one, or - for standard input.")
    first = sources[0]
    if isinstance(first, Mapping) and all(
        isinstance(v, str) or not hasattr(v, "__len__") for v in first.values()
    ):
        rows = cast(Sequence[Mapping[str, Any]], sources)
        return [
            {key: [row.get(key) for row in rows] for key in dict.fromkeys(k for row in rows for k in row)}
        ]
    # A shell's *.xlsx takes in those too.
    kept = [each for each in sources if not (isinstance(each, str) and Path(each).name.startswith(LOCK))]
    return kept or list(sources)


def parts_of(source: Source) -> Sequence[File | Frame]:
    """The files that a path, folder or pattern stands for. A table in memory stands for itself."""
    if isinstance(source, Upload):
        return [File(source.name, source.data, corrections=source.corrections)]
    if not isinstance(source, str | os.PathLike):
        return [source]
    name = os.fspath(source)
    if name == "-":
        return [File(STANDARD_INPUT, _drained(sys.stdin.buffer, STANDARD_INPUT) if sys.stdin else b"")]
    try:
        return _files(name)
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(
            "cannot be opened.", "Give the path of a file that you may read.", file=name[:200]
        ) from None


def all_parts(sources: Sources) -> list[File | Frame]:
    return [part for source in listed(sources) for part in parts_of(source)]


def replayable(source: Source) -> Source:
    """The source in a form that can be read twice, which a pipe cannot."""
    first = parts_of(listed(source)[0])[0]
    return (
        Upload(first.name, first.content, first.corrections)
        if isinstance(first, File) and isinstance(first.content, bytes)
        else source
    )


def paths_of(name: str) -> list[Path]:
    """The files on disk that a path, folder or pattern stands for, without opening any."""
    path = _at_home(name)
    if path.is_file():
        return [path]
    if name and path.is_dir():
        found = [each for each in path.rglob("*") if _is_data(each.relative_to(path)) and each.stat().st_size]
    else:
        found = [Path(each) for each in glob.glob(str(path), recursive=True)]  # noqa: PTH207
    return [each for each in sorted(found) if each.is_file() and not each.name.startswith(LOCK)]


def _at_home(name: str) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on a name such as ~$bets.xlsx)


def _files(name: str) -> list[File]:
    path = _at_home(name)
    if path.is_file():
        return [File(name, path)]
    if name and path.exists() and not path.is_dir():
        with path.open("rb") as pipe:
            return [File(name, _drained(pipe, name))]
    files = [File(str(each), each, _partition(each)) for each in paths_of(name)]
    if not files:
        problem = "this folder holds no table" if name and path.is_dir() else "there is no such file"
        raise InputError(f"{problem}.", "Check the path.", file=name or '""')
    return files


def _is_data(path: Path) -> bool:
    """Spark and Excel leave markers, checksums and locks beside the data."""
    return path.suffix.lower() in SUFFIXES and not any(
        part.startswith((".", "_", LOCK)) for part in path.parts
    )


def _partition(path: Path) -> dict[str, str]:
    pairs = (unquote(folder).partition("=") for folder in path.parent.parts)
    return {key: value.replace("__HIVE_DEFAULT_PARTITION__", "") for key, equals, value in pairs if equals}


def _drained(pipe: BinaryIO, name: str) -> bytes:
    data = pipe.read(limits.WHOLE_BYTES + 1)
    if len(data) > limits.WHOLE_BYTES:
        raise limits.too_large(
            "a pipe", limits.WHOLE_BYTES // limits.MEGABYTE, "MB", "Save it as a file.", file=name
        )
    return data
