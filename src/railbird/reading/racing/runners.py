"""The columns that race cards and results share: who runs, in which race, on what terms and at what price."""

import re
from collections.abc import Callable, Sequence

import polars as pl

from railbird.options.commands import MOST_RUNNERS
from railbird.reading.tables.roles import Role, plain
from railbird.reading.tables.table import FLAGS, Table
from railbird.wording import Advice, Phrase

FURLONG, YARD = 201.168, 0.9144
WITHDRAWN = r"^(?:n/?r|non[- ]?runner|scr|scratch(?:ed)?|w/?d|withdrawn|removed|w[vx](?:-?a|nr)?)$"
# An apprentice's claim follows a name or a weight, and changes from year to year.
_CLAIM = r"\s*\(a?-?[0-9.]+(?:kg|lb)?\)$"
_TIME_OF_DAY = r"(?:[01]?\d|2[0-3])[:.][0-5]\d(?::00)? ?(?:[ap]m)?"


def every(pattern: str) -> Callable[[Sequence[str]], bool]:
    """A test that most of a column's first cells have this shape."""
    return lambda cells: 2 * sum(bool(re.fullmatch(pattern, cell, re.I)) for cell in cells) > len(cells)


HORSE = Role(
    "horse",
    ["horse name", "runner", "runner name", "dog", "dog name", "greyhound", "greyhound name"],
    ["selection", "selection name", "name"],
)
HORSE_ID = Role("horse_id", ["runner id", "selection id", "horse code", "dog id", "greyhound id"])
FIELDS = (
    HORSE_ID,
    Role("course", ["track", "racecourse", "venue"], ["meeting"]),
    Role("off", ["off time", "race time", "post time"], ["time"], fits=every(_TIME_OF_DAY)),
    Role("place_odds", ["place price", "place bsp", "place sp"], ["fixed place"]),
    Role("places_paid", ["paid places", "each way places", "ew places"]),
    Role("jockey", ["jockey name", "rider", "driver"], ["jockey id"]),
    Role("trainer", ["trainer name"], ["trainer id"]),
    Role("surface"),
    Role("going", ["track condition", "ground"]),
    Role("distance", [], ["dist m", "distance m", "distance", "dist", "dist f", "dist y", "trip"]),
    Role("race_class", ["class"], ["grade"]),
    Role("draw", ["stall", "barrier", "gate", "post position"], ["post", "pp", "box", "trap"]),
    Role("weight", ["weight carried", "actual weight"], ["lbs", "wgt", "wt", "act wt"]),
    Role("age", ["horse age"]),
    Role("official_rating", ["handicap rating"], ["or", "rtg"]),
    Role("non_runner", ["scratched", "withdrawn", "nr"]),
    Role("status", ["runner status"]),
    Role("ran", [], ["ran"], fits=lambda cells: all(cell.lower() in FLAGS for cell in cells)),
)
PRICE_NAMES = (
    *("win odds", "odds", "dec", "decimal odds", "win bsp", "bsp", "sp", "starting price", "price"),
    *("win price", "fixed win", "fixed odds"),
)


def lower(table: Table, role: str) -> pl.Series:
    """The cells in lower case, and null where they stand for nothing."""
    if role not in table:
        return table.raw(role).cast(pl.String)
    cells = table.cells(role, coded=True)
    return cells.spread(cells.filled).alias(role)


def withdrawn(table: Table, *roles: str) -> pl.Series:
    """The non-runners, by a column of their own or by a word such as NR in one of these."""
    out = pl.repeat(False, len(table), eager=True)
    for role, means_out in {"ran": False, "non_runner": True}.items():
        if role in table:
            out |= table.flag(role, strict=False).eq_missing(means_out)
    for role in ("non_runner", "status", *roles):
        out |= lower(table, role).str.contains(WITHDRAWN).fill_null(False)
    return out


def prices(table: Table, role: str, *, zero_is_blank: bool = False) -> pl.Series:
    """Decimal odds, null where none is given. A tote's 1.0 is a price, though nothing can be won at it."""
    if role not in table:
        return table.raw(role)
    odds, text = table.odds(role, strict=False), lower(table, role)
    floor = text.str.contains(r"^\$?1(?:[.,]0*)?$").fill_null(False) & odds.is_null()
    unquoted = "sp|tb[acd]|0(?:[.,]0*)?" if zero_is_blank else "sp|tb[acd]"
    none = text.str.contains(f"{WITHDRAWN}|^(?:{unquoted})$").fill_null(True)
    if (unreadable := odds.is_null() & ~floor & ~none).any():
        table.refuse(
            unreadable, role, "must be 1 or more, written like 2.5, 6/4 or +150.", "Correct the price."
        )
    return odds.set(floor, 1.0)


def horses(table: Table) -> pl.DataFrame:
    """`horse`, and `given_id` where the file has one. The id serves as the name where there is no name."""
    if "horse_id" not in table:
        table.require("horse")
    name, given = table.text("horse"), table.text("horse_id")
    table.refuse(name.is_null() & given.is_null(), None, "the horse has no name.", "Give it one.")
    return pl.DataFrame({"horse": name.fill_null(given), "given_id": given})


def race_labels(rows: pl.DataFrame) -> pl.Series:
    """One label for each race: its `race` where that is enough, and otherwise with date, course and time."""
    race, when, course = pl.col("race"), pl.col("date").cast(pl.String), pl.col("course_name")
    labels, key = {"date": when, "course": course, "off": pl.col("off")}, ["race"]
    for name in labels:
        if rows.drop_nulls(["race", name]).group_by(key).agg(pl.col(name).n_unique() > 1)[name].any():
            key.append(name)
    named = pl.concat_str(*(labels[name] for name in key[1:]), race, separator=" ", ignore_nulls=True)
    timed = pl.concat_str(when, course, "off", separator=" ", ignore_nulls=True)
    label = pl.when(race.is_null()).then(timed).otherwise(named)
    return rows.select(label.replace("", "1")).to_series()


def times_each_runner(table: Table) -> bool:
    """Whether a column headed Time differs among a race's runners, so that 17.15 is a dog's seconds."""
    if "off" not in table or plain(table.header.heading("off")) != "time":
        return False
    race = [table.raw(role) for role in ("date", "course", "race_id", "race") if role in table]
    times = pl.DataFrame([*race, table.text("off")]).filter(~pl.col("off").str.contains(":"))
    return 2 * times.n_unique() > len(table) > 1


def conditions(table: Table) -> pl.DataFrame:
    """What is known before the race. Names become keys, so that their spellings agree across files."""
    places = table.count("places_paid")
    table.refuse(~places.is_between(0, MOST_RUNNERS), "places_paid", "must be a number of places.")
    return pl.DataFrame(
        {
            "course_name": table.text("course"),
            "off": table.text("off").clear(len(table)) if times_each_runner(table) else table.text("off"),
            "place_odds": prices(table, "place_odds", zero_is_blank=True),
            "places_paid": places.cast(pl.Int64).replace(0, None),
            **{role: _keys(table, role) for role in ("jockey", "trainer", "course", "surface", "going")},
            "distance": measure(table, "distance", _metres, "1200, 1200m, 6f or 1m2f"),
            "race_class": _grades(lower(table, "race_class")),
            "draw": measure(table, "draw", _first_number, "7"),
            "weight": measure(table, "weight", _pounds, "126, 9-0 or 57kg"),
            "age": measure(table, "age", _first_number, "4"),
            "official_rating": measure(table, "official_rating", _first_number, "85"),
        }
    )


def _keys(table: Table, role: str) -> pl.Series:
    if role not in table:
        return lower(table, role)
    cells = table.cells(role, coded=True)
    names = cells.filled.str.replace(_CLAIM, "")
    return cells.spread(pl.Series([name and plain(name) for name in names], dtype=pl.String))


def measure(table: Table, role: str, parse: Callable[[pl.Expr, pl.Expr], pl.Expr], like: str) -> pl.Series:
    """A positive quantity, from each cell's text and its value as a bare number. A zero is a blank."""
    if role not in table:
        return table.raw(role)
    cells = pl.DataFrame({"text": lower(table, role), "bare": table.number(role, strict=False)})
    distinct = cells.unique("text").select("text", value=parse(pl.col("text"), pl.col("bare")))
    values = cells["text"].replace_strict(distinct["text"], distinct["value"], return_dtype=pl.Float64)
    bad = cells["text"].is_not_null() & ~values.is_between(0, 1e6).fill_null(False)
    table.refuse(
        bad,
        role,
        f"must be written like {like}.",
        Phrase("Correct it or, to ignore the column, {}.", Advice("column", "", role=role)),
    )
    return values.replace(0, None)


def part(text: pl.Expr, pattern: str, group: int = 1) -> pl.Expr:
    """A number within the text."""
    return text.str.extract(pattern, group).str.replace(",", ".").cast(pl.Float64, strict=False)


def _first_number(text: pl.Expr, bare: pl.Expr) -> pl.Expr:
    return part(text, r"^\(?([0-9]+)\D*$").fill_null(bare)


def _metres(text: pl.Expr, bare: pl.Expr) -> pl.Expr:
    """No race is under 50 metres or over 50 furlongs, which tells the two apart, and miles from metres."""
    for sign, digits in {"½": ".5", "¼": ".25", "¾": ".75"}.items():
        text = text.str.replace(rf"([0-9])\s*{sign}", "${1}" + digits).str.replace(sign, "0" + digits)
    # America writes 1 1/16 miles.
    mixed = r"^([0-9]+)[ -]([0-9]+)/([0-9]+)\s*([mf])[a-z]*$"
    whole, top, bottom = (part(text, mixed, group) for group in (1, 2, 3))
    text = pl.format("{}{}", whole + top / bottom, text.str.extract(mixed, 4)).fill_null(text)
    text = text.str.replace(r"([0-9]),([0-9]{3})", "${1}${2}")
    size = r"([0-9]+(?:[.,][0-9]+)?)\s*"
    british = rf"^(?:{size}m[a-z]*\s*)?(?:{size}f[a-z]*\s*)?(?:{size}y[a-z]*)?$"
    miles, furlongs, yards = (part(text, british, group) for group in (1, 2, 3))
    total = pl.sum_horizontal(8 * FURLONG * miles, FURLONG * furlongs, YARD * yards, ignore_nulls=True)
    return (
        pl.when(bare.is_not_null())
        .then(pl.when(bare < 50).then(bare * FURLONG).otherwise(bare))
        .when(miles >= 50)
        .then(miles)
        .when(total > 0)
        .then(total)
        .round()
    )


def _pounds(text: pl.Expr, bare: pl.Expr) -> pl.Expr:
    """No horse carries under 90 pounds or over 90 kilograms."""
    text = text.str.replace(_CLAIM, "")
    stones = r"^([0-9]{1,2})\s*(?:-|st)\s*([0-9]{1,2})?\s*(?:lbs?)?$"
    number = bare.fill_null(part(text, r"^([0-9]+(?:[.,][0-9]+)?)\s*(?:kgs?|lbs?)$"))
    in_stones = 14 * part(text, stones) + part(text, stones, 2).fill_null(0)
    return pl.when(number < 90).then(number * 2.20462).otherwise(number).fill_null(in_stones)


def _grades(text: pl.Series) -> pl.Series:
    """Class 1 to 9 or the dogs' A1 to A11, with pattern races at 0. We know no order for others."""
    grade = pl.when(pl.first().str.contains(r"^(?:group|grade|listed|g[123])")).then(0.0)
    return (
        text.to_frame()
        .select(grade.otherwise(part(pl.first(), r"^(?:class|cl?|a)?\s*([0-9]|1[01])(?:[.,]0)?$")))
        .to_series()
    )
