"""A submitted form, as the arguments of a library function.

A slot's content is only ever an `Upload` of the bytes that were sent, so no request can name a path.
"""

from dataclasses import dataclass
from typing import Any, cast

import polars as pl
from starlette.datastructures import FormData
from starlette.formparsers import MultiPartParser
from starlette.requests import Request

from railbird.api.result import Result
from railbird.errors import InputError
from railbird.reading.cells.distinct import Cells
from railbird.reading.cells.numbers import parse_numbers
from railbird.reading.formats.sources import Upload
from railbird.reading.limits import MEGABYTE
from railbird.reading.options import ReadOptions
from railbird.web import keepsakes
from railbird.web.jobs import Job, Setting, Slot

MOST_BYTES = 100 * MEGABYTE
MOST_FILES = 100
# Of a setting, or of the name of a file.
MOST_LETTERS = 200
READING = ("sheet", "odds_format", "date_order", "decimal_mark")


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
        job = self.job
        return all(self.uploads[slot.name] for slot in job.slots if slot.example) and all(
            setting.name in self.typed for setting in job.settings if setting.example
        )

    def reading(self) -> ReadOptions:
        """A column is corrected by `column.ROLE` as "=HEADING", so that a lone "=" can mean no column."""
        options: dict[str, Any] = {name: self.typed[name] for name in READING if name in self.typed}
        named = {name: value[1:] for name, value in self.typed.items() if name.startswith("column.")}
        column = {name.removeprefix("column."): heading for name, heading in named.items()}
        return cast(ReadOptions, options | {"column": column})

    def run(self) -> tuple[Result, str]:
        """The result, and a keepsake that spares the next request from studying the same files again."""
        job, settings = self.job, self._settings(studied=False)
        if not job.study:
            return job.function(**self._files(), **settings), ""
        origin, keepsake = self._origin(), self.typed.get("keepsake", "")
        if not (study := keepsakes.opened(keepsake, origin)):
            study = job.study(**self._files(), **self._settings(studied=True))
            keepsake = keepsakes.sealed(study, origin)
        return job.function(study, **settings), keepsake

    def _origin(self) -> bytes:
        """A fingerprint of everything on which a study depends."""
        names = {slot: [each.name for each in held] for slot, held in self.uploads.items()}
        options = repr((self.job.name, names, self.reading(), self._settings(studied=True)))
        contents = (each.data for held in self.uploads.values() for each in held)
        return keepsakes.fingerprint([options.encode(), *contents])

    def _files(self) -> dict[str, Any]:
        """The files and the way to read them."""
        given = [slot for slot in self.job.slots if self.uploads[slot.name]]
        files = {slot.name: _source(slot, self.uploads[slot.name]) for slot in given}
        return {**files, **self.reading()} if files else {}

    def _settings(self, *, studied: bool) -> dict[str, object]:
        given = [each for each in self.job.settings if each.name in self.typed and each.studied == studied]
        return {each.name: _value(each, self.typed[each.name]) for each in given}


async def submission(job: Job, request: Request) -> Submission:
    parser = _InMemory(request.headers, request.stream(), max_files=MOST_FILES, max_part_size=MOST_BYTES)
    form = await parser.parse()
    try:
        uploads = {slot.name: await _uploads(slot, form) for slot in job.slots}
    finally:
        await form.close()
    texts = {
        name: value.strip() for name, value in form.items() if isinstance(value, str) and name not in uploads
    }
    return Submission(job, uploads, {name: text for name, text in texts.items() if text})


async def _uploads(slot: Slot, form: FormData) -> list[Upload]:
    uploads = []
    for part in form.getlist(slot.name):
        if not isinstance(part, str):
            uploads.append(Upload((part.filename or slot.label)[:MOST_LETTERS], await part.read()))
        elif part.strip():
            uploads.append(Upload(f"Pasted {slot.label.lower()}", part.encode()))
    return uploads


def _source(slot: Slot, uploads: list[Upload]) -> Upload | list[Upload]:
    if len(uploads) > 1 and not slot.many:
        raise InputError(
            f"only one file goes here, and there are {len(uploads)}. Choose one.", file=uploads[0].name
        )
    return uploads if slot.many else uploads[0]


def _value(setting: Setting, text: str) -> object:
    if len(text) > MOST_LETTERS:
        raise InputError(f'{setting.name} "{text:.20}..." is too long. Shorten it.')
    if choices := dict(setting.choices):
        if text not in choices:
            raise InputError(f'{setting.name} "{text}" is not on the menu. Choose again.')
        return choices[text]
    if not setting.number:
        return text
    # As in a file, but where a mark could be either, the page's own language decides: 1,000 is a thousand.
    number = parse_numbers(Cells.of(pl.Series([text])).filled, lambda *_: ".").first()
    if not isinstance(number, float):
        raise InputError(f'{setting.name} "{text}" must be a number.')
    return number
