"""A horse's record as a card gives it: columns of counts, a record string or a form string."""

import re
from typing import NamedTuple

import polars as pl

from railbird.racing.model.record import FINISHES, TAIL
from railbird.reading.racing.measures import part
from railbird.reading.racing.prices import lower
from railbird.reading.racing.remarks import Remarks
from railbird.reading.tables.table import Table
from railbird.wording import Advice, Phrase

LARGEST_COUNT = 1e12
SECONDS_A_DAY = 86_400

_COUNT, _DASH = "([0-9]{1,9})", r"(?:\s*[–-]\s*|\s+)"
# Prize money may follow the four counts.
_RECORD = rf"^\(?{_COUNT}\s*([:(\s–-])\s*{_COUNT}{_DASH}{_COUNT}{_DASH}{_COUNT}\)?(?:,?\s+[a-z]*[$£€].*)?$"
_UNRACED = r"^(?:unraced|debut|first starter)$"
# In most countries a figure or letter is a run, the latest last, and - / x mark breaks. T is a dog's trial.
_FIGURES = r"^[0-9pfubrsodlcvt/x*. –-]+$"


class Notation(NamedTuple):
    """Another way to write form. It holds if `every` cell fits it and `some` cell could be nothing else."""

    every: str
    some: str
    run: str
    latest_first: bool


_NOTATIONS = (
    # Hong Kong: 3/12/WV/1, where a W is a withdrawal.
    Notation(r"^(?:(?:0?[1-9]|1[0-4]|[a-z-]{1,4})(?:/|$))+$", "/.+/", r"(?<![^/])(?!w)[0-9a-z]+", True),
    # France: 1p3p(23)0p, with a letter for the kind of race and a year in brackets.
    Notation(r"^(?:(?:\(\d\d\)|[0-9dart][pahscm])\s*)+$", r"[a-z].*\d[a-z]", "[0-9dart](?=[pahscm])", True),
    # Whole positions, set apart: 1-12-3 or 1, 12, 3.
    Notation(r"^(?:(?:1?[0-9]|[a-z]{1,3})(?:[ ,–-]+|$))+$", r",|\w[ –-]+\w+[ –-]+\w", r"\w+", False),
)
_FRENCH = _NOTATIONS[1]
_USUAL = Notation(_FIGURES, "", "[0-9a-su-w]", False)


def records(table: Table, remarks: Remarks, form_order: str | None, *, optional: bool) -> pl.DataFrame:
    """The columns that `racing.record` reads, null where the card is silent.

    If a record is `optional`, a lone column of wins or places is taken for something else, such as a result.
    """
    form = lower(table, "form")
    form_is_record = "record" not in table and form.count() and form.drop_nulls().str.contains(_RECORD).all()
    written = _record_strings(table, "form" if form_is_record else "record")
    counted = _counts(table, remarks, optional=optional, spare=bool(form.count() or written["wins"].count()))
    career = pl.DataFrame([counted[name].fill_null(written[name]) for name in written.columns])
    ages = _ages(table, remarks)
    shows_form = "form" in table and not form_is_record
    finishes = (
        _finishes(table, remarks, form_order)
        if shows_form
        else pl.Series([[]] * len(table), dtype=pl.List(pl.Float64))
    )
    recent, experienced = pl.col("recent"), pl.col("times_placed") + pl.col("times_unplaced") > 0
    return (
        career.with_columns(**ages, recent=finishes)
        .with_columns(
            *(recent.list.get(back, null_on_oob=True).alias(name) for back, name in enumerate(FINISHES)),
            has_form=pl.lit(shows_form) & ((recent.list.len() > 0) | ~experienced.fill_null(False)),
            form_runs=recent.list.len(),
            form_places=recent.list.eval(pl.element() <= 3).list.sum(),
            days_off=pl.min_horizontal(*ages),
        )
        .drop("recent")
    )


def _ages(table: Table, remarks: Remarks) -> dict[str, pl.Series]:
    """Days since the last place, the last miss and the last run."""

    def age(role: str) -> pl.Series:
        # A card may follow the days with those since a run of another kind, as in "21 (45J)".
        noted = pl.select(
            part(pl.lit(lower(table, role)), r"^([0-9]+)\s*(?:d|days|\([\w ,]+\))$")
        ).to_series()
        number = table.number(role, strict=False).fill_null(noted)
        bad = ~table.blank(role) & ~(number >= 0).fill_null(False)
        return remarks.blanked(table, role, number, bad, "21")

    ages = {
        f"days_since_{run}": age(f"days_since_{run}").fill_null(age(f"seconds_since_{run}") / SECONDS_A_DAY)
        for run in ("placed", "unplaced")
    }
    return ages | {"days_off": age("days_off")}


def _count_roles(table: Table) -> list[str]:
    """The columns that make up this card's record."""
    if "unplaced" in table:
        return ["placed", "unplaced"]
    if "thirds" in table or "seconds" in table:
        return [
            "runs",
            "wins",
            "places" if "places" in table and "seconds" not in table else "seconds",
            "thirds",
        ]
    for role in ("placed", "places"):
        if role in table:
            return ["runs", *["wins"] * ("wins" in table), role]
    return ["runs", "wins", "seconds", "thirds"]


def _counts(table: Table, remarks: Remarks, *, optional: bool, spare: bool) -> pl.DataFrame:
    """Part of a record is refused, unless the card can `spare` it."""
    roles, nothing = _count_roles(table), pl.Series([None] * len(table), dtype=pl.Float64)
    present = {role for role in roles if role in table}
    if (
        not present
        or (optional and not present & {"runs", "thirds", "unplaced"})
        or (spare and present < {*roles})
    ):
        remarks.unused |= {
            table.header.heading(role): None
            for role in roles
            if role in present and (spare or "odds" in table)
        }
        return _career(nothing, nothing, nothing, nothing)
    table.require(*roles)
    # Counts of places may be decayed, or halved by a dead heat.
    read = {role: table.number(role) if "placed" in roles else table.count(role) for role in roles}
    for role, values in read.items():
        table.refuse(~values.is_between(0, LARGEST_COUNT), role, "must be a count, 0 or more.")
    given = pl.DataFrame(read).select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    if "runs" in read:
        table.refuse(given & read["runs"].is_null(), "runs", "is empty beside a record.", "Give the number.")
    # People leave a cell empty for none.
    count = {role: values.fill_null(0).set(~given, None) for role, values in read.items()}
    wins = count.get("wins", nothing)
    if "thirds" in count:
        seconds = count[roles[2]]
        placed = wins + seconds + count["thirds"]
    else:
        placed = _with_wins(count)
        seconds = (placed - wins) / 2
    unplaced = count["unplaced"] if "unplaced" in count else count["runs"] - placed
    table.refuse(unplaced < 0, "runs", "is fewer than the horse's wins and places.", "Correct the record.")
    return _career(placed, unplaced, wins, seconds)


def _with_wins(count: dict[str, pl.Series]) -> pl.Series:
    """Finishes in the money. Placed counts the wins and Places does not, unless the figures say otherwise."""
    placed = count["placed" if "placed" in count else "places"]
    if "wins" not in count:
        return placed
    wins = count["wins"]
    apart = (placed < wins).any() or ("places" in count and (placed + wins <= count["runs"]).all())
    return placed + wins if apart else placed


def _career(placed: pl.Series, unplaced: pl.Series, wins: pl.Series, seconds: pl.Series) -> pl.DataFrame:
    return pl.DataFrame(
        {"times_placed": placed, "times_unplaced": unplaced, "wins": wins, "seconds": seconds}
    )


def _record_strings(table: Table, role: str) -> pl.DataFrame:
    """23: 7-5-2 has the starts first. With dashes alone they are last, as in Hong Kong, if that fits."""
    text = lower(table, role).str.replace(_UNRACED, "0: 0-0-0")
    first, second, third, last = (text.str.extract(_RECORD, group).cast(pl.Float64) for group in (1, 3, 4, 5))
    table.refuse(first.is_null() & text.is_not_null(), role, "must be written like 23: 7-5-2 or 7-5-2-23.")
    dashed = text.str.extract(_RECORD, 2).is_in(["-", "–"]).fill_null(False)
    fit_last, fit_first = (last >= first + second + third), (first >= second + third + last)
    starts_last = dashed & (fit_last.filter(dashed).sum() >= fit_first.filter(dashed).sum())
    starts, wins, seconds, thirds = (
        one.zip_with(starts_last, other)
        for one, other in zip((last, first, second, third), (first, second, third, last), strict=True)
    )
    placed = wins + seconds + thirds
    table.refuse(placed > starts, role, "has more wins, seconds and thirds than starts.")
    return _career(placed, starts - placed, wins, seconds)


def _finishes(table: Table, remarks: Remarks, order: str | None) -> pl.Series:
    """Each horse's finishes, the latest first. A fall or a pull-up counts as finishing at the tail."""
    # A program that took the figures for a number may have written 312 as 312.0.
    text = lower(table, "form").str.replace(_UNRACED, "-").str.replace(r"^([0-9]+)\.0$", "${1}")
    shown = text.filter(text != "-").str
    fitting = (
        each for each in _NOTATIONS if shown.contains(each.every).all() and shown.contains(each.some).any()
    )
    notation = next(fitting, _USUAL)
    unread = (text != "-") & ~text.str.contains(notation.every)
    if 2 * unread.sum() > text.count():
        table.refuse(unread, "form", "must be form figures, like /31P-2 or 14067-.")
    text = remarks.blanked(table, "form", text, unread, "/31P-2")
    latest_first = order == "latest_first" if order else notation.latest_first
    if not order and notation is not _FRENCH and text.str.contains(r"\w.*\w").any():
        said = f"Form figures were read with the latest run {'first' if latest_first else 'last'}."
        remarks.note(
            Phrase(
                "{} If it is not, {}.",
                said,
                Advice("form_order", "latest_last" if latest_first else "latest_first"),
            )
        )

    def finishes(form: str) -> list[float]:
        runs = re.findall(notation.run, form)[:: 1 if latest_first else -1]
        return [float(run) or TAIL if run.isdigit() else TAIL for run in runs]

    return pl.Series([finishes(form or "") for form in text], dtype=pl.List(pl.Float64))
