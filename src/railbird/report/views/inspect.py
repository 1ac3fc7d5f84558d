"""How a file was read."""

from railbird.api.inspect import Inspection
from railbird.report.figures import counted, written
from railbird.report.view import Column, Facts, Style, Tabular, View
from railbird.wording import Advice, Phrase

_KINDS = {
    "bets": "a bet history",
    "card": "a race card",
    "results": "race results",
    "slate": "a slate of bets",
}
_ROWS = {
    "settled": "Won or lost",
    "cashed_out": "Sold or cashed out",
    "void": "Void or pushed",
    "open": "Still open",
    "leg": "Further legs of parlays",
    "duplicate": "Repeats of an earlier bet",
    "not_a_bet": "Not settled bets",
    "each_way": "Each-way",
    "system_bet": "System bets",
    "fee": "Fees",
    "unknown_return": "Return not given (left out)",
    "unreadable": "Unreadable (left out)",
    "data": "Data",
    "blank": "Blank",
    "repeated_header": "The header again",
    "totals": "Totals",
    "note": "Notes",
}
_COLUMNS = (
    Column("heading", "Heading"),
    Column("role", "Role"),
    Column("reading", "Read as"),
    Column("example", "Example", optional=True),
)


def view(result: Inspection) -> View:
    summary = result.summary
    labels = {"File": summary["file"], "Form": summary["container"], "Sheet": summary["sheet"]}
    found = {**labels, "Layout": summary["layout"], "Header on line": summary["header_line"]}
    facts = tuple((label, str(value)) for label, value in found.items() if value is not None)
    counts = summary["counts"]
    rows = tuple((label, written(counts[key], Style.COUNT)) for key, label in _ROWS.items() if key in counts)
    unused = ", ".join(role for role in summary["roles"] if role not in result.table["role"])
    advice = Advice("column", "HEADING", role="ROLE")
    correction = Phrase("To correct a column, {}. Roles with no column: {}.", advice, unused or "none")
    return View(
        title="How the file was read",
        answer=_answer(result),
        sections=(
            Facts("", facts),
            Tabular("Columns", result.table, _COLUMNS),
            *([Facts("Rows", rows)] if rows else []),
        ),
        notes=(*summary["notes"], correction),
    )


def _answer(result: Inspection) -> str:
    summary = result.summary
    kind = _KINDS[summary["kind"]]
    if summary["problem"]:
        return Phrase("This cannot be used as {} yet. {}", kind, summary["problem"])
    used = summary["counts"].get("settled", 0)
    size = (
        f"{counted(used, 'row')} won or lost"
        if summary["kind"] == "bets"
        else counted(summary["counts"]["data"], "row")
    )
    return f"This reads as {kind}, with {size} and {written(len(result.skipped), Style.COUNT)} left out."
