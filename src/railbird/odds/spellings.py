"""The ways of writing a price, and the decimal odds that each stands for."""

from fractions import Fraction

import polars as pl

from railbird.options.groups import OddsFormat

# Results mark the favourite (F), joint favourites (J) and co-favourites (C).
# A bet may be marked as settled at the starting price (SP) or with best odds guaranteed (BOG).
_FAVOURITE = r"\s*(?:(?:[jc]|jt ?|co-?|\b2(?:nd )?)?f(?:av)?|[jc]|sp|bog)?$"
_FRACTION = r"^([0-9]+(?:\.[0-9]+)?)\s*(?:[/⁄–-]|to)\s*([0-9]+)(\s+on)?" + _FAVOURITE
_EVENS = r"^(?:evens?|evs?|evns?|even money)" + _FAVOURITE


def from_fraction(text: pl.Expr) -> pl.Expr:
    """Decimal odds of lower-case text that is a fraction, and null for any other.

    >>> [pl.select(from_fraction(pl.lit(sp))).item() for sp in ["11/8f", "evs", "5-2", "2/1 on", "2.5"]]
    [2.375, 2.0, 3.5, 1.5, None]
    """
    parts = text.str.replace(_EVENS, "1/1").str.extract_groups(_FRACTION).struct
    against = parts[0].cast(pl.Float64) / parts[1].cast(pl.Float64)
    return 1 + pl.when(parts[2].is_null()).then(against).otherwise(1 / against)


def from_number(number: pl.Expr, written: OddsFormat) -> pl.Expr:
    """Decimal odds of a bare number in a format, and null where the format has no such number.

    A contract's price may be in cents (35) or in dollars (0.35).

    >>> pl.select(a=from_number(pl.lit(-200), "american"), c=from_number(pl.lit(25), "cents")).row(0)
    (1.5, 4.0)
    """
    match written:
        case "decimal":
            return number
        case "fractional" | "hong_kong":
            return number + 1
        case "malay" | "indonesian":
            return pl.when(number > 0).then(1 + number).otherwise(1 - 1 / number)
        case "american":
            return pl.when(number >= 100).then(1 + number / 100).when(number <= -100).then(1 - 100 / number)
        case "cents":
            return pl.when(number < 1).then(1 / number).otherwise(100 / number)


def as_fraction(odds: float) -> str:
    """The simplest fraction within 0.1% of what the odds pay.

    >>> as_fraction(2.375), as_fraction(1.9091), as_fraction(2.0)
    ('11/8', '10/11', '1/1')
    """
    exact = Fraction(odds - 1)
    nearby = (exact.limit_denominator(10**digits) for digits in range(18))
    simplest = next(near for near in nearby if abs(near - exact) <= exact / 1000)
    return f"{simplest.numerator}/{simplest.denominator}"


def as_american(odds: float) -> str:
    """The moneyline: what 100 wins, or what must be staked to win 100.

    >>> as_american(2.5), as_american(1.9091)
    ('+150', '-110')
    """
    return f"{100 * (odds - 1) if odds >= 2 else -100 / (odds - 1):+.0f}"


def as_asian(odds: pl.Expr) -> dict[str, pl.Expr]:
    """What 1 wins or, where it is negative, what must be staked to win 1.

    >>> pl.select(**as_asian(pl.lit(2.25))).row(0)
    (1.25, -0.8, 1.25)
    """
    wins = pl.when(odds > 1).then(odds - 1)
    sides = {"malay": wins <= 1, "indonesian": wins >= 1}
    return {"hong_kong": wins} | {
        name: pl.when(plus).then(wins).otherwise(-1 / wins) for name, plus in sides.items()
    }
