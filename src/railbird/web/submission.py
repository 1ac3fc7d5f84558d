"""A submitted form, as the arguments of a library function.

A slot's content is only ever an `Upload` of the bytes that were sent, so no request can name a path.
"""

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
from railbird.web.jobs import Job

MOST_BYTES = 100 * MEGABYTE
MOST_FILES = 100
# Of a setting, or of the name of a file.
MOST_LETTERS = 200
READING = [*(name for name in Reading.declared() if name != "column"), "sheets"]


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

    def reading(self) -> dict[str, Any]:
        """A column is corrected by `column.ROLE` as "=HEADING", so that a lone "=" can mean no column."""
        named = {name: value[1:] for name, value in self.typed.items() if name.startswith("column.")}
        column = {name.removeprefix("column."): heading for name, heading in named.items()}
        return {name: self.typed[name] for name in READING if name in self.typed} | {"column": column}

    def run(self) -> AnyResult:
        job = self.job
        files = {name: _source(job.slots[name], held) for name, held in self.uploads.items() if held}
        settings = {
            name: _value(each, self.typed[name]) for name, each in job.shown.items() if name in self.typed
        }
        return job.function(**files, **settings, **(self.reading() if files else {}))


async def submission(job: Job, request: Request) -> Submission:
    parser = _InMemory(request.headers, request.stream(), max_files=MOST_FILES, max_part_size=MOST_BYTES)
    form = await parser.parse()
    try:
        uploads = {name: await _uploads(job.shown[name], form) for name in job.slots}
    finally:
        await form.close()
    texts = {
        name: value.strip() for name, value in form.items() if isinstance(value, str) and name not in uploads
    }
    return Submission(job, uploads, {name: text for name, text in texts.items() if text})


async def _uploads(slot: Option[Any], form: FormData) -> list[Upload]:
    uploads = []
    for part in form.getlist(slot.name):
        if not isinstance(part, str):
            uploads.append(Upload((part.filename or slot.label)[:MOST_LETTERS], await part.read()))
        elif part.strip():
            uploads.append(Upload(f"Pasted {slot.label.lower()}", part.encode()))
    return uploads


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
    if isinstance(parser, Switch):
        return Choice(["no", "yes"]).parse(text, setting.name) == "yes"
    if type(parser) is not Number and setting.name != "bankroll":
        return text
    # As in a file, but where a mark could be either, the page's own language decides: 1,000 is a thousand.
    number = parse_numbers(Cells.of(pl.Series([text])).filled, lambda *_: ".").first()
    if number is None:
        raise bad_option(setting.name, text, "must be a number.")
    return number
