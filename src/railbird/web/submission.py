"""A submitted form, as the arguments of a library function.

A slot's content is only ever an `Upload` of the bytes that were sent, so no request can name a path.
The field `bets.1.odds_format` corrects the second file in the slot `bets`, and no other.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl
from starlette.datastructures import FormData
from starlette.formparsers import MultiPartParser
from starlette.requests import Request

from railbird.api.result import AnyResult
from railbird.errors import InputError, bad_option
from railbird.options.declaring import Option
from railbird.options.groups import Reading
from railbird.options.values import Choice, Files, Number, Switch
from railbird.reading.cells.distinct import Cells
from railbird.reading.cells.numbers import parse_numbers
from railbird.reading.formats.sources import Upload
from railbird.reading.limits import MEGABYTE
from railbird.shelves import MemoryShelf, kept_on
from railbird.web.jobs import Job

MOST_BYTES = 100 * MEGABYTE
MOST_FILES = 100
# Of a setting, or of the name of a file.
MOST_LETTERS = 200
READING = [*(name for name in Reading.declared() if name != "column"), "sheets"]

# The page writes nothing to disk, so what it has studied of a history is kept here.
_shelf = MemoryShelf()


class _InMemory(MultiPartParser):
    # Starlette would move a file of more than a megabyte to disk. At 0 it never does.
    spool_max_size = 0


@dataclass(frozen=True)
class Submission:
    job: Job
    uploads: dict[str, list[Upload]]
    typed: dict[str, str]

    @property
    def is_complete(self) -> bool:
        return all(self.uploads.get(name) or name in self.typed for name in self.job.examples)

    def arguments(self) -> dict[str, Any]:
        job = self.job
        files = {name: _source(job.slots[name], held) for name, held in self.uploads.items() if held}
        typed = {name: each for name, each in job.shown.items() if name in self.typed}
        return files | {name: _value(each, self.typed[name]) for name, each in typed.items()}

    def run(self) -> AnyResult:
        with kept_on(_shelf):
            return self.job.function(**self.arguments())


async def submission(job: Job, request: Request) -> Submission:
    parser = _InMemory(request.headers, request.stream(), max_files=MOST_FILES, max_part_size=MOST_BYTES)
    form = await parser.parse()
    texts = {
        name: value.strip()
        for name, value in form.items()
        if isinstance(value, str) and name not in job.slots
    }
    typed = {name: text for name, text in texts.items() if text}
    try:
        uploads = {name: await _uploads(job.shown[name], form, typed) for name in job.slots}
    finally:
        await form.close()
    return Submission(job, uploads, typed)


async def _uploads(slot: Option[Any], form: FormData, typed: Mapping[str, str]) -> list[Upload]:
    uploads = []
    for at, part in enumerate(form.getlist(slot.name)):
        own = _corrections(_under(f"{slot.name}.{at}.", typed))
        if not isinstance(part, str):
            uploads.append(Upload((part.filename or slot.label)[:MOST_LETTERS], await part.read(), own))
        elif part.strip():
            name = f"Pasted {slot.label.lower()}"
            taken = any(each.name == name for each in uploads)
            uploads.append(Upload(f"{name} ({at + 1})" if taken else name, part.encode(), own))
    return uploads


def _under(prefix: str, fields: Mapping[str, str]) -> dict[str, str]:
    return {name.removeprefix(prefix): text for name, text in fields.items() if name.startswith(prefix)}


def _corrections(fields: Mapping[str, str]) -> dict[str, Any]:
    """A column is corrected by `column.ROLE` as "=HEADING", so that a lone "=" can mean no column."""
    column = {role: heading[1:] for role, heading in _under("column.", fields).items()}
    return {name: fields[name] for name in READING if name in fields} | ({"column": column} if column else {})


def _source(slot: Files, uploads: list[Upload]) -> Upload | list[Upload]:
    if len(uploads) > 1 and not slot.many:
        raise InputError(
            f"only one file goes here, and there are {len(uploads)}.", "Choose one.", file=uploads[0].name
        )
    return uploads if slot.many else uploads[0]


def _value(setting: Option[Any], text: str) -> object:
    parser = setting.parser
    if len(text) > MOST_LETTERS:
        raise bad_option(setting.name, f"{text:.20}...", "is too long.", "Shorten it.")
    # The default is shown in the empty box, and may be typed as it is shown.
    usual = {"default", "auto", "automatic", setting.usual.lower(), *["none"] * (setting.default == 0)}
    if text.lower() in usual:
        return None
    if isinstance(parser, Switch):
        return Choice(["no", "yes"]).parse(text, setting.name) == "yes"
    if type(parser) is not Number and setting.name != "bankroll":
        return text
    # As in a file, but where a mark could be either, the page's own language decides: 1,000 is a thousand.
    number = parse_numbers(Cells.of(pl.Series([text])).filled, lambda *_: ".").first()
    if number is None:
        raise bad_option(setting.name, text, "must be a number.")
    return number
