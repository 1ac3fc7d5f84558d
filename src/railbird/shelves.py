"""Places to keep work for next time. An entry is plain arrays, under a key of all that it depends on."""

import hashlib
import io
import json
import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Entry = dict[str, NDArray[Any]]
MOST_BYTES = 1_000_000_000
# A history of fewer runs is studied as fast as it could be fetched.
FEWEST_ROWS = 2_000
# The folder to use, or "off".
SETTING = "RAILBIRD_CACHE"


def key_of(*parts: str | bytes | memoryview | Path) -> str:
    """A path stands for its file's content."""
    key = hashlib.sha256(_version())
    for part in parts:
        if isinstance(part, Path):
            with suppress(OSError), part.open("rb") as file:
                key.update(hashlib.file_digest(file, "sha256").digest())
        else:
            key.update(
                hashlib.sha256(part.encode(errors="replace") if isinstance(part, str) else part).digest()
            )
    return key.hexdigest()[:40]


@cache
def _version() -> bytes:
    """Any change to Railbird's files, or to the libraries that do its sums, makes another version."""
    files = sorted(
        path for path in Path(__file__).parent.rglob("*") if path.suffix in (".py", ".json", ".toml")
    )
    marks = [(path.name, (stat := path.stat()).st_size, stat.st_mtime_ns) for path in files]
    return repr((pl.__version__, np.__version__, marks)).encode()


def packed(table: pl.DataFrame, about: object) -> Entry:
    """A table, and whatever JSON can hold. Empty columns, of which results have many, take no room."""
    table.select(each.name for each in table if each.count()).write_ipc(
        cells := io.BytesIO(), compression="lz4"
    )
    table.clear().write_ipc(columns := io.BytesIO())
    parts = {"cells": cells.getvalue(), "columns": columns.getvalue(), "about": json.dumps(about).encode()}
    return {name: np.frombuffer(part, np.uint8) for name, part in parts.items()}


def unpacked(entry: Entry) -> tuple[pl.DataFrame, Any]:
    cells, columns = (pl.read_ipc(entry[name].tobytes()) for name in ("cells", "columns"))
    table = pl.DataFrame([cells.get_column(each.name, default=each.clear(len(cells))) for each in columns])
    return table, json.loads(entry["about"].tobytes())


class Shelf:
    """Keeps nothing."""

    keeps = False

    def get(self, key: str) -> Entry | None:
        return None

    def put(self, key: str, entry: Entry, *, rows: int) -> None:
        if rows >= FEWEST_ROWS and _size(entry) <= MOST_BYTES / 2:
            self._put(key, entry)

    def _put(self, key: str, entry: Entry) -> None:
        pass


class MemoryShelf(Shelf):
    keeps = True

    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}
        self._lock = Lock()

    def get(self, key: str) -> Entry | None:
        if entry := self._entries.get(key):
            self._put(key, entry)
        return entry and dict(entry)

    def _put(self, key: str, entry: Entry) -> None:
        with self._lock:
            self._entries.pop(key, None)
            self._entries[key] = dict(entry)
            while sum(map(_size, self._entries.values())) > MOST_BYTES:
                del self._entries[next(iter(self._entries))]


class FolderShelf(Shelf):
    """Files that only their owner can read. Each appears whole or not at all, and has checksums."""

    keeps = True

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, key: str) -> Entry | None:
        path = self.folder / f"{key}.npz"
        # Whatever is wrong with an entry, the cure is to make it again.
        with suppress(Exception), path.open("rb") as file, zipfile.ZipFile(file) as archive:
            entry = {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
            }
            if entry.pop("key").tobytes() == f"{key} {len(entry)}".encode():
                os.utime(path)
                return entry
        return None

    def _put(self, key: str, entry: Entry) -> None:
        with suppress(OSError):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix="part-", dir=self.folder) as scratch:
                marked: dict[str, Any] = entry | {
                    "key": np.frombuffer(f"{key} {len(entry)}".encode(), np.uint8)
                }
                np.savez(part := Path(scratch, "entry.npz"), **marked)
                part.chmod(0o600)
                part.replace(self.folder / f"{key}.npz")
            entries, total = (
                {path: path.stat() for path in self.folder.glob(f"{'[0-9a-f]' * len(key)}.npz")},
                0,
            )
            for path in sorted(entries, key=lambda path: -entries[path].st_mtime):
                if (total := total + entries[path].st_size) > MOST_BYTES:
                    path.unlink(missing_ok=True)


NO_SHELF = Shelf()


def _size(entry: Entry) -> int:
    return sum(array.nbytes for array in entry.values())


_chosen: ContextVar[Shelf | None] = ContextVar("shelf", default=None)


def current_shelf() -> Shelf:
    """The one that a front end has chosen, or else the user's cache folder."""
    from platformdirs import user_cache_path

    setting = os.environ.get(SETTING)
    return _chosen.get() or (
        NO_SHELF if setting == "off" else FolderShelf(Path(setting or user_cache_path("railbird", False)))
    )


@contextmanager
def kept_on(shelf: Shelf) -> Iterator[None]:
    token = _chosen.set(shelf)
    try:
        yield
    finally:
        _chosen.reset(token)
