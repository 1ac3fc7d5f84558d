"""The library's refusals and advice, in the page's words and beside the right input."""

from typing import TypedDict

from railbird.errors import InputError, SolverError, message_of
from railbird.options.values import Switch
from railbird.web.jobs import Job
from railbird.web.submission import READING, Submission
from railbird.wording import Advice, OptionName, Wording


class PageWording(Wording):
    def __init__(self, job: Job) -> None:
        self.shown = job.shown

    def name(self, option: str) -> str:
        return f"“{self.shown[option].label if option in self.shown else _label(option)}”"

    def advice(self, advice: Advice) -> str:
        if advice.role == "ROLE":
            return "give it a role under “See how it was read”"
        if advice.role:
            return f"use the “{_label(advice.role.rpartition('.')[2])}” menu below"
        if advice.option not in (*self.shown, *READING):
            return f"use the railbird command, which has the option {self.name(advice.option)}"
        parser = advice.option in self.shown and self.shown[advice.option].parser
        values = [
            f"“{parser.words[bool(v)]}”" if isinstance(parser, Switch) else str(v) for v in advice.values
        ]
        return f"set {self.name(advice.option)}{' to ' * bool(values)}{' or '.join(values)}"


class Refusal(TypedDict):
    # The slot or setting at fault, if there is one.
    field: str | None
    message: str


def refusal(error: InputError | SolverError, sent: Submission) -> Refusal:
    file = error.file if isinstance(error, InputError) else None
    fields = [name for name, held in sent.uploads.items() if any(file == each.name for each in held)]
    named = isinstance(error, InputError) and error.subject
    if isinstance(error, InputError) and isinstance(named, OptionName) and named.option in sent.job.shown:
        fields.append(named.option)
        error.subject = sent.job.shown[named.option].label
    message, field = PageWording(sent.job).say(message_of(error)), next(iter([*fields, *sent.uploads]), None)
    return Refusal(field=field, message=message if file else message[:1].upper() + message[1:])


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()
