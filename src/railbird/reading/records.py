"""A horse's record as a card gives it: columns of counts, a record string or a form string."""

import re

import polars as pl

from railbird.racing.record import FINISHES, TAIL
from railbird.reading.runners import lower
from railbird.reading.table import Field, Table

FIELDS = (
    Field("runs", ["starts", "sts", "career starts", "career runs"]),
    Field("wins", ["1st", "1sts", "firsts", "career wins"], ["win", "w"]),
    Field("seconds", ["2nd", "2nds", "second"], ["place", "p"]),
    Field("thirds", ["3rd", "3rds", "third", "show", "shows"], ["s"]),
    Field("placed", ["in the money", "itm", "top 3"]),
    Field("unplaced", ["out of the money"]),
    Field("days_since_placed", ["since placed"]),
    Field("days_since_unplaced", ["since unplaced"]),
    Field("days_off", ["days since run", "days since last run", "dslr"], ["days"]),
    Field("record", ["career", "career record", "lifetime", "lifetime record"]),
    Field("form", ["form figures", "recent form", "last 6 runs", "last 6", "last 5", "last 10"]),
)
LARGEST_COUNT = 1e12

_RECORD = r"^\(?([0-9]{1,9})\s*([:(\s–-])\s*([0-9]{1,9})\s*[–-]\s*([0-9]{1,9})\s*[–-]\s*([0-9]{1,9})\)?$"
# Hong Kong's form: whole positions between slashes, the latest first.
_SLASHED = r"^(?:(?:0?[1-9]|1[0-4]|[a-z-]{1,4})(?:/|$))+$"
# Elsewhere a figure or letter is a run, the latest last, and - / x mark breaks.
_FIGURES = r"^[0-9pfubrsodlcv/x*. –-]+$"


def records(table: Table, *, optional: bool) -> pl.DataFrame:
    """The columns that `racing.record` reads, null where the card is silent.

    If a record is `optional`, a lone column of wins or places is taken for something else, such as a result.
    """
    form = lower(table, "form")
    form_is_record = "record" not in table and form.count() and form.drop_nulls().str.contains(_RECORD).all()
    written = _record_strings(table, "form" if form_is_record else "record")
    counted = _counts(table, optional=optional)
    career = pl.DataFrame([counted[name].fill_null(written[name]) for name in written.columns])
    ages = {role: table.number(role) for role in ("days_since_placed", "days_since_unplaced", "days_off")}
    for role, age in ages.items():
        table.refuse(age < 0, role, "must be a number of days, 0 or more. Correct it.")
    shows_form = "form" in table and not form_is_record
    finishes = _finishes(table) if shows_form else pl.Series([[]] * len(table), dtype=pl.List(pl.Float64))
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


def _counts(table: Table, *, optional: bool) -> pl.DataFrame:
    """From runs, wins, seconds and thirds, or from placed with either unplaced or runs."""
    by_place = "unplaced" in table or ("placed" in table and "thirds" not in table)
    roles = ["runs", "wins", "seconds", "thirds"]
    if by_place:
        roles = ["placed", "unplaced" if "unplaced" in table or "runs" not in table else "runs"]
    present = [role for role in roles if role in table]
    if not present or (optional and present in (["placed"], ["wins"], ["wins", "seconds"])):
        return _career(*[pl.Series([None] * len(table), dtype=pl.Float64)] * 4)
    table.require(*roles)
    read = {role: table.number(role) if by_place else table.count(role) for role in roles}
    for role, values in read.items():
        table.refuse(~values.is_between(0, LARGEST_COUNT), role, "must be a count, 0 or more. Correct it.")
    given = pl.DataFrame(read).select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    if "runs" in read:
        table.refuse(
            given & read["runs"].is_null(), "runs", "is empty beside a record. Give the number of runs."
        )
    # People leave a cell empty for none.
    count = {role: values.fill_null(0).set(~given, None) for role, values in read.items()}
    placed = count["placed"] if by_place else count["wins"] + count["seconds"] + count["thirds"]
    unplaced = count["unplaced"] if "unplaced" in count else count["runs"] - placed
    places = "places" if by_place else "wins, seconds and thirds together"
    table.refuse(unplaced < 0, "runs", f"is fewer than the horse's {places}. Correct the record.")
    nothing = placed.clear(len(table))
    return _career(placed, unplaced, count.get("wins", nothing), count.get("seconds", nothing))


def _career(placed: pl.Series, unplaced: pl.Series, wins: pl.Series, seconds: pl.Series) -> pl.DataFrame:
    return pl.DataFrame(
        {"times_placed": placed, "times_unplaced": unplaced, "wins": wins, "seconds": seconds}
    )


def _record_strings(table: Table, role: str) -> pl.DataFrame:
    """23: 7-5-2 has the starts first. With dashes alone they are last, as in Hong Kong, if that fits."""
    text = lower(table, role).str.replace(r"^(?:unraced|debut|first starter)$", "0: 0-0-0")
    first, second, third, last = (text.str.extract(_RECORD, group).cast(pl.Float64) for group in (1, 3, 4, 5))
    table.refuse(
        first.is_null() & text.is_not_null(), role, "must be written like 23: 7-5-2 or 7-5-2-23. Correct it."
    )
    dashed = text.str.extract(_RECORD, 2).is_in(["-", "–"]).fill_null(False)
    fit_last, fit_first = (last >= first + second + third), (first >= second + third + last)
    starts_last = dashed & (fit_last.filter(dashed).sum() >= fit_first.filter(dashed).sum())
    starts, wins, seconds, thirds = (
        one.zip_with(starts_last, other)
        for one, other in zip((last, first, second, third), (first, second, third, last), strict=True)
    )
    placed = wins + seconds + thirds
    table.refuse(placed > starts, role, "has more wins, seconds and thirds than starts. Correct it.")
    return _career(placed, starts - placed, wins, seconds)


def _finishes(table: Table) -> pl.Series:
    """Each horse's finishes, the latest first. A fall or a pull-up counts as finishing at the tail."""
    text = lower(table, "form").str.replace(r"^(?:unraced|debut|first starter)$", "-")
    filled = text.filter(text != "-")
    slashed = filled.str.contains(_SLASHED).all() and filled.str.contains("/.+/").any()
    if not slashed:
        problem = "must be form figures, like /31P-2 or 14067-. Correct it."
        table.refuse(~text.str.contains(_FIGURES), "form", problem)

    def finishes(form: str) -> list[float]:
        runs = (
            re.findall(r"\b(?!w)[0-9a-z]+", form.replace("-a", ""))
            if slashed
            else re.findall("[0-9a-w]", form)[::-1]
        )
        return [float(run) or TAIL if run.isdigit() else TAIL for run in runs]

    return pl.Series([finishes(form or "") for form in text], dtype=pl.List(pl.Float64))
