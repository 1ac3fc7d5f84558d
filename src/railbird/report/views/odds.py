"""Prices and their fair chances."""

from railbird.api.odds import OddsResult
from railbird.report.figures import counted, written
from railbird.report.view import Column, Style, Tabular, View
from railbird.wording import Advice, Phrase


def view(result: OddsResult) -> View:
    summary = result.summary
    method, several = summary["method"].replace("_", "-"), summary["markets"] > 1
    columns = [Column("market", "Market")] if several else []
    columns += [
        Column("selection", "Pick"),
        Column("odds", "Decimal", Style.ODDS),
        Column("fractional", "Fraction", optional=several),
        Column("american", "American", optional=several),
        Column("implied", "Implied", Style.PERCENT),
    ]
    if summary["book"] is not None:
        columns += [
            Column("probability", "Fair", Style.PERCENT),
            Column("fair_odds", "Fair odds", Style.ODDS, optional=True),
        ]
    if summary["places"] and summary["book"] is not None:
        columns += [
            Column("p_place_fitted", f"Top {summary['places']}", Style.PERCENT),
            Column("p_place", "Benter", Style.PERCENT),
            Column("p_place_plain", "Plain", Style.PERCENT),
        ]
    asian = {"hong_kong": "HK", "malay": "Malay", "indonesian": "Indo"}
    columns += [Column(key, heading, Style.ODDS, optional=True) for key, heading in asian.items()]
    return View(
        title="Prices and fair chances",
        answer=_answer(result, method),
        sections=(Tabular("", result.table, tuple(columns)),),
        notes=_notes(result),
        assumptions=(
            f"Every selection is listed, and each market has {counted(summary['winners'], 'winner')}.",
            f"The margin is removed by the {method} method.",
        ),
    )


def _answer(result: OddsResult, method: str) -> str:
    book = result.summary["book"]
    if book is None:
        return "A bet breaks even at its implied chance. Fair chances need a whole market's prices."
    opening = "The median book" if result.summary["markets"] > 1 else "The book"
    if abs(book - 1) < 5e-4:
        meaning = "there is next to no margin"
    elif book > 1:
        meaning = f"backing every selection for the same return loses {1 - 1 / book:.1%} of the stakes"
    else:
        meaning = "either a selection is missing or backing them all is a sure win"
    return (
        f"{opening} is {written(book, Style.PERCENT)}, so {meaning}. Fair chances are by the {method} method."
    )


def _notes(result: OddsResult) -> tuple[str, ...]:
    summary, notes = result.summary, []
    if summary["places"] and summary["book"] is not None:
        notes.append("Plain is Harville's formula without its discount, which overrates favourites.")
    if under := summary["markets_under_100"]:
        which = f"Under 100%: {counted(under, 'book')}. " if summary["markets"] > 1 else ""
        notes.append(f"{which}If a selection is missing, the fair chances are too high.")
    if over := summary["markets_far_over_100"]:
        which = f"Far over 100%: {counted(over, 'book')}. " if summary["markets"] > 1 else ""
        doubt = "{}So high a book suggests several winners ({}) or several markets run together. {}"
        notes.append(Phrase(doubt, which, Advice("winners"), "If so, the fair chances are too low."))
    if summary["markets"] > 1 and (incomplete := summary["incomplete_markets"]):
        notes.append(
            f"No fair chances for {counted(incomplete, 'market')} with a price missing or too few selections."
        )
    return tuple(notes)
