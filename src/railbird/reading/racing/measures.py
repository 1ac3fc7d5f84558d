"""Distances, weights, classes and times, as each country writes them."""

import polars as pl

from railbird.reading.racing.fields import CLOCK

FURLONG, YARD = 201.168, 0.9144
# An apprentice's claim follows a name or a weight, and changes from year to year.
CLAIM = r"\s*\(a?-?[0-9.]+(?:kg|lb)?\)$|^[▲△☆◇★]"


def part(text: pl.Expr, pattern: str, group: int = 1) -> pl.Expr:
    """A number within the text."""
    return text.str.extract(pattern, group).str.replace(",", ".").cast(pl.Float64, strict=False)


def first_number(text: pl.Expr, bare: pl.Expr) -> pl.Expr:
    return part(text, r"^(?:\(?corde:?|[(\p{Han}\p{Katakana}fhm ]*)([0-9]+)\D*$").fill_null(bare)


def metres(text: pl.Expr, bare: pl.Expr) -> pl.Expr:
    """No race is under 50 metres or over 50 furlongs, which tells the two apart, and miles from metres."""
    # Japan puts the surface first and the direction last.
    text = text.str.replace_all(r"^[\p{Han}\p{Katakana} ]+|米$|\s*\(.*$", "")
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


def pounds(text: pl.Expr, bare: pl.Expr) -> pl.Expr:
    """No horse carries under 90 pounds or over 90 kilograms."""
    text = text.str.replace(CLAIM, "")
    stones = r"^([0-9]{1,2})\s*(?:-|st)\s*([0-9]{1,2})?\s*(?:lbs?)?$"
    number = bare.fill_null(part(text, r"^([0-9]+(?:[.,][0-9]+)?)\s*(?:kgs?|lbs?)?$"))
    in_stones = 14 * part(text, stones) + part(text, stones, 2).fill_null(0)
    return pl.when(number < 90).then(number * 2.20462).otherwise(number).fill_null(in_stones)


def grades(text: pl.Series) -> pl.Series:
    """Class 1 to 9 or the dogs' A1 to A11, with pattern races at 0. We know no order for others."""
    text = text.str.replace_many(dict(zip("一二三四五", "12345", strict=True))).str.replace(
        r"^第(\d)班.*", "${1}"
    )
    grade = pl.when(pl.first().str.contains(r"^(?:group|grade|listed|g[123])")).then(0.0)
    return (
        text.to_frame()
        .select(grade.otherwise(part(pl.first(), r"^(?:class|cl?|a)?\s*([0-9]|1[01])(?:[.,]0)?$")))
        .to_series()
    )


def seconds(text: pl.Expr, bare: pl.Expr) -> pl.Expr:
    clock = f"^(?:0?0:)??{CLOCK}$"
    return bare.fill_null(60 * part(text, clock).fill_null(0) + part(text, clock, 2))
