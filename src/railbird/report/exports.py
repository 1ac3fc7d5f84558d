"""A result as data, in a stream or in a file that is written whole or not at all."""

import json
import math
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import polars as pl
import polars.selectors as cs

from railbird.api.result import AnyResult
from railbird.errors import InputError
from railbird.wording import Phrase, current_wording

# What a spreadsheet would run as a formula. A plain signed number, such as the price +150, is harmless.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_SIGNED_NUMBER = r"^[+-]\d+(\.\d+)?$"


def write_json(result: AnyResult, file: IO[bytes]) -> None:
    """Rows, summary and skipped rows. A number that is not finite becomes null."""
    summary = json.dumps(_finite(result.summary), default=str, ensure_ascii=False)
    skipped = json.dumps(list(result.skipped), ensure_ascii=False)
    file.write(
        f'{{"rows": {result.table.write_json()}, "summary": {summary}, "skipped": {skipped}}}\n'.encode()
    )


def write_csv(table: pl.DataFrame, file: IO[bytes]) -> None:
    """The table, with an apostrophe before any text that a spreadsheet would take for a formula."""
    text = (cs.string() | cs.categorical() | cs.enum()).as_expr().cast(pl.String)
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_SIGNED_NUMBER)
    safe = table.with_columns(pl.when(risky).then(text.str.replace("^", "'")).otherwise(text))
    for block in range(0, max(len(safe), 1), 100_000):
        file.write(safe.slice(block, 100_000).write_csv(include_header=block == 0).encode())


def _write_workbook(result: AnyResult, file: IO[bytes]) -> None:
    from railbird.report.workbook import workbook

    file.write(workbook(result))


def _write_page(result: AnyResult, file: IO[bytes]) -> None:
    from railbird.report.html import page

    file.write(page(result).encode())


def _write_layout(result: AnyResult, file: IO[bytes]) -> None:
    if not (layout := getattr(result, "layout", None)):
        raise InputError(
            "only a bet history that inspect can read has a layout.", "Mend that, or end the name otherwise."
        )
    file.write(layout.encode())


WRITERS: dict[str, Callable[[AnyResult, IO[bytes]], object]] = {
    ".csv": lambda result, file: write_csv(result.table, file),
    ".json": write_json,
    ".parquet": lambda result, file: result.table.write_parquet(file),
    ".xlsx": _write_workbook,
    ".html": _write_page,
    ".toml": _write_layout,
}


def check_destination(path: Path) -> None:
    """Refuse a file that could not be written, before any work is spent on it."""
    if path.suffix.lower() not in WRITERS:
        raise InputError(f'cannot write "{path.name}".', f"End the name in one of {', '.join(WRITERS)}.")
    if not path.parent.is_dir():
        raise InputError(f'cannot write "{path}": there is no folder "{path.parent}".', "Create it first.")


def save(result: AnyResult, path: Path) -> None:
    """Write the result in the format that the suffix names."""
    check_destination(path)
    with _replacing(path) as file:
        WRITERS[path.suffix.lower()](result, file)


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A draft beside the file, which takes its place only once it is complete."""
    target = path.resolve()
    draft = target.with_name(f".railbird-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            if target.is_file():
                draft.chmod(target.stat().st_mode)
            yield file
        draft.replace(target)
    except (OSError, pl.exceptions.PolarsError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(f'cannot write "{path}": {cause}.') from error
    finally:
        draft.unlink(missing_ok=True)


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    if isinstance(value, Phrase):
        return current_wording().say(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value
