"""The columns that race cards and results share: who runs, in which race and on what terms."""

from collections.abc import Callable

import polars as pl

from railbird.options.commands import MOST_RUNNERS
from railbird.reading.formats.nested import LIST
from railbird.reading.racing import measures
from railbird.reading.racing.fields import WITHDRAWN
from railbird.reading.racing.prices import lower
from railbird.reading.racing.remarks import Remarks
from railbird.reading.racing.sheets import NAMING, names_of
from railbird.reading.tables.roles import plain
from railbird.reading.tables.table import Table

# A race's name, and then what may be needed to tell it from others of that name.
RACE_NAMES = ("race", "date", "course_name", "meeting_no", "race_no", "off", "market")
OF_RACE = ("course", "surface", "going", "distance", "race_class", "places_paid", "field_size", "code")
# Betfair names a meeting as in "GB / Thirsk 14th Sep".
_AROUND_COURSE = r"^[A-Z]{2,4} / |\s+\d\d?(?:st|nd|rd|th) \w+$"


def withdrawn(table: Table, *roles: str) -> pl.Series:
    """The non-runners, by a column of their own or by a word such as NR in one of these."""
    out = table.says(WITHDRAWN, "non_runner", "status", "jockey", "number", *roles)
    for role, means_out in {"ran": False, "non_runner": True, "reserve": True}.items():
        if role in table:
            out = out | table.flag(role, strict=False).eq_missing(means_out)
    return out


def horses(table: Table) -> dict[str, pl.Series]:
    """`horse`, and `given_id` where the file has one. The id serves as the name where there is no name."""
    name, given = table.text("horse"), table.text("horse_id")
    return {"horse": name.fill_null(given), "given_id": given, "number": table.serial("number")}


def race_names(table: Table, *, alone: bool) -> dict[str, pl.Series]:
    """All but the date. A table that names no race is one, or one a list, and is `alone` or named for it."""
    named = {
        **{role: table.serial(role) for role in ("race_id", "race_no", "meeting_no")},
        **{role: table.text(role) for role in ("race_name", "off", "market")},
    }
    if times_each_runner(table):
        named["off"] = named["off"].clear(len(table))
    race = next((named[role] for role in ("race_id", "race_no") if named[role].count()), named["race_id"])
    if not race.count() and not named["off"].count():
        race = table.text(f"+{LIST}") if not named["race_name"].count() else named["race_name"]
        if not alone and not table.header.positions.keys() & NAMING:
            race = pl.select(
                pl.concat_str(
                    pl.lit(next(names_of(table), "")),
                    race if race.n_unique() > 1 else race.clear(len(race)),
                    separator=" ",
                    ignore_nulls=True,
                )
            ).to_series()
    if "course" in table:
        cells = table.cells("course", coded=True)
        course = cells.spread(cells.values.str.replace_all(_AROUND_COURSE, ""))
    else:
        course = table.text("course")
    return {
        "race": race,
        "course_name": course,
        **{role: named[role] for role in ("meeting_no", "race_no", "off", "market")},
    }


def entered(table: Table, *, alone: bool) -> pl.DataFrame:
    """A card's runners and their races, whose name or date is often written once, beside the first runner."""
    rows = pl.DataFrame(horses(table)).with_columns(**race_names(table, alone=alone), date=table.date("date"))
    return rows.with_columns(pl.col(RACE_NAMES).forward_fill())


def race_labels(rows: pl.DataFrame) -> pl.Series:
    """One label for each race: its `race` where that is enough, and otherwise with its other names."""
    names = ["race", *(name for name in RACE_NAMES[1:] if name in rows and rows[name].count())]
    if names == ["race"]:
        return rows["race"].cast(pl.String).fill_null("1").alias("label")
    races, key = rows.select(names).unique(maintain_order=True), ["race"]
    for name in names[1:]:
        if races.drop_nulls(["race", name]).group_by(key).agg(pl.col(name).n_unique() > 1)[name].any():
            key.append(name)
    named, timed = (
        pl.concat_str(pl.col(each).cast(pl.String), separator=" ", ignore_nulls=True)
        for each in (sorted([*key[1:], "race"], key="market".__eq__), names[1:])
    )
    races = races.with_columns(
        label=pl.when(pl.col("race").is_null()).then(timed).otherwise(named).replace("", "1")
    )
    return rows.select(names).join(races, names, nulls_equal=True, maintain_order="left")["label"]


def times_each_runner(table: Table) -> bool:
    """Whether a column headed Time differs among a race's runners, so that 17.15 is a dog's seconds."""
    if "off" not in table or plain(table.header.heading("off")) != "time":
        return False
    race = [table.raw(role) for role in ("date", "course", "race_id", "race_no") if role in table]
    times = pl.DataFrame([*race, table.text("off")]).filter(~pl.col("off").str.contains(":"))
    return 2 * times.n_unique() > len(table) > 1


def conditions(table: Table, remarks: Remarks) -> dict[str, pl.Series]:
    """What is known before the race. Names become keys, so that their spellings agree across files."""

    def measured(role: str, parse: Callable[[pl.Expr, pl.Expr], pl.Expr], like: str) -> pl.Series:
        return measure(table, role, parse, like, remarks)

    def counted(role: str) -> pl.Series:
        return measured(role, measures.first_number, "3").clip(upper_bound=MOST_RUNNERS).cast(pl.Int64)

    return {
        **{role: counted(role) for role in ("places_paid", "field_size")},
        **{role: keys(table, role) for role in ("jockey", "trainer", "course", "surface", "going", "code")},
        "distance": measured("distance", measures.metres, "1200, 1200m, 6f or 1m2f"),
        "race_class": _each_distinct(table, "race_class", measures.grades),
        "draw": measured("draw", measures.first_number, "7"),
        "weight": measured("weight", measures.pounds, "126, 9-0 or 57kg"),
        "age": measured("age", measures.first_number, "4"),
        "official_rating": measured("official_rating", measures.first_number, "85"),
    }


def _each_distinct(table: Table, role: str, parse: Callable[[pl.Series], pl.Series]) -> pl.Series:
    cells = table.cells(role, coded=True)
    return cells.spread(parse(cells.filled)).alias(role)


def keys(table: Table, role: str) -> pl.Series:
    def plainly(names: pl.Series) -> pl.Series:
        around = f"(?i){_AROUND_COURSE}" if role == "course" else measures.CLAIM
        return pl.Series(
            [name and plain(name) for name in names.str.replace_all(around, "")], dtype=pl.String
        )

    return _each_distinct(table, role, plainly) if role in table else lower(table, role)


def measure(
    table: Table, role: str, parse: Callable[[pl.Expr, pl.Expr], pl.Expr], like: str, remarks: Remarks
) -> pl.Series:
    """A positive quantity, from each cell's text and its value as a bare number. A zero is a blank."""
    if role not in table:
        return table.raw(role)
    bare, cells = table.number(role, strict=False), table.cells(role, coded=True)
    assert cells.codes is not None
    known = cells.codes.is_not_null()
    bare = bare.clear(len(cells.filled)).scatter(cells.codes.filter(known), bare.filter(known))
    distinct = pl.DataFrame({"text": cells.filled, "bare": bare})
    parsed = distinct.select(parse(pl.col("text"), pl.col("bare")).cast(pl.Float64)).to_series()
    bad = cells.rows_where(cells.filled.is_not_null() & ~parsed.is_between(0, 1e12).fill_null(False))
    values = cells.spread(parsed)
    return remarks.blanked(table, role, values, bad, like).replace(0, None)


def who_and_where(table: Table) -> pl.DataFrame:
    """All by which a row of another file may be found among the runs."""
    race, named = race_names(table, alone=True), horses(table)
    return pl.select(
        date=table.date("date"),
        event=race["race"],
        race=race["race"],
        race_no=race["race_no"],
        market=race["market"],
        course=keys(table, "course"),
        selection=named["given_id"].fill_null(named["horse"]),
        horse=named["horse"],
        number=named["number"],
        line=table.lines,
    )
