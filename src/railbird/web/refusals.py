"""The library's refusals, put beside the right input and in the page's words."""

import re
from typing import TypedDict

from railbird.errors import InputError, SolverError
from railbird.web.submission import READING, Submission

_COLUMN = r'([Pp]ass|with) --column [\w.]*?(\w+)=(?:HEADING|"[^"]*")?(?: or the other)?'
_FLAG = r"(?:([Pp]ass) )?--([a-z-]+)( with| too| to)?"

# Advice that the page follows in some other way than by a control named as the option.
_INSTEAD = {
    "Pass --one-market or --independent": "Say which under “Markets”",
    "leave out --independent and --one-market": "set “Markets” to “As in the file”",
    "Try --kelly, or fewer bets": "Try another loss limit, or fewer bets",
    "Try another --method": "Check them",
    "Write .csv or .parquet": "Download the report, or use the railbird command",
    "pass --column ROLE=HEADING": "give it a role under “See how it was read”",
}


class Complaint(TypedDict):
    # The slot or setting at fault, if there is one.
    field: str | None
    message: str


def complaint(error: InputError | SolverError, sent: Submission) -> Complaint:
    message, labels = str(error), sent.job.labels
    file = error.file if isinstance(error, InputError) else None
    field = next(
        (name for name, held in sent.uploads.items() if any(file == each.name for each in held)), None
    )
    opening, _, rest = message.partition(" ")
    if not field and (name := opening.removeprefix("--").replace("-", "_")) in labels:
        field, message = name, f"{labels[name]} {rest}"
    message = reworded(message, labels)
    return Complaint(
        field=field or next(iter(sent.uploads), None),
        message=message if file else message[:1].upper() + message[1:],
    )


def reworded(message: str, labels: dict[str, str]) -> str:
    """Advice about options of the command line, as advice about the page's controls.

    >>> reworded("It is ambiguous. Pass --odds-format decimal or american.", {})
    'It is ambiguous. Set “Odds format” to decimal or american.'
    >>> reworded("Add one, or pass --column closing_odds=HEADING.", {})
    'Add one, or use the “Closing odds” menu below.'
    """

    def menu(found: re.Match[str]) -> str:
        verb = {"Pass": "Use", "pass": "use", "with": "with"}[found[1]]
        return f"{verb} the “{_label(found[2])}” menu below"

    def control(found: re.Match[str]) -> str:
        name = found[2].replace("-", "_")
        label = _label(name) if name in READING else labels.get(name)
        if not label:
            return found[0]
        verb = {"Pass": "Set ", "pass": "set ", None: ""}[found[1]]
        followed = not found[3] and message[found.end() :].startswith(" ")
        takes_value = followed and (found[1] or name in READING)
        return f"{verb}“{label}”{' to' if takes_value or found[3] == ' with' else found[3] or ''}"

    for advice, instead in _INSTEAD.items():
        message = message.replace(advice, instead)
    message = re.sub(_COLUMN, menu, message)
    return re.sub(_FLAG, control, message)


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()
