"""The library's refusals and advice, in the page's words and beside the right input."""

from typing import TypedDict

from railbird.errors import InputError, SolverError, message_of
from railbird.web.jobs import Job
from railbird.web.readings import TOGETHER
from railbird.web.submission import READING, Submission
from railbird.wording import Advice, OptionName, Wording

PANEL = "under “See how it was read”"


class PageWording(Wording):
    def __init__(self, job: Job) -> None:
        self.job, self.shown = job, job.shown

    def name(self, option: str) -> str:
        return f"“{self.shown[option].label if option in self.shown else _label(option)}”"

    def advice(self, advice: Advice) -> str:
        name = self.name(advice.option)
        if advice.role == "ROLE":
            return f"give it a role {PANEL}"
        if advice.role:
            return f"use the “{_label(advice.role.rpartition('.')[2])}” menu {PANEL}"
        if advice.option in READING:
            named = (
                f"“{TOGETHER[str(each)]}”" if advice.option == "sheets" else str(each)
                for each in advice.values
            )
            choose = f" to choose {' or '.join(named)}" * (len(advice.values) > 1)
            return f"use the {name} menu {PANEL}{choose}"
        if advice.option in self.job.slots:
            return f"add a file under {name}"
        if advice.option not in self.shown:
            return f"use the railbird command, which has the option {name}"
        words = self.job.menu(advice.option)
        keys = [("no", "yes")[each] if isinstance(each, bool) else str(each) for each in advice.values]
        values = [f"“{words[key]}”" if key in words else key for key in keys]
        return f"set {name}{' to ' * bool(values)}{' or '.join(values)}"


class Refusal(TypedDict):
    # The slot or setting at fault, if there is one, and which of the slot's files.
    field: str | None
    file: int | None
    message: str


def refusal(error: InputError | SolverError, sent: Submission) -> Refusal:
    shown, say = sent.job.shown, PageWording(sent.job).say
    if isinstance(error, InputError):
        for slot, held in sent.uploads.items():
            if error.file in (names := [each.name for each in held]):
                return Refusal(field=slot, file=names.index(error.file), message=say(error.message))
        if isinstance(error.subject, OptionName) and (setting := shown.get(error.subject.option)):
            error.subject = setting.label
            usual = f" Or leave it empty for the default: {setting.usual}."
            typed = error.value is not None and setting.usual and not sent.job.menu(setting.name)
            return Refusal(field=setting.name, file=None, message=say(error.message) + usual * bool(typed))
    message = say(message_of(error))
    return Refusal(field=next(iter(sent.uploads), None), file=None, message=message[:1].upper() + message[1:])


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()
