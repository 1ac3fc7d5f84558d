"""Choosing among whole readings of a file by how many rows' money then adds up."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import polars as pl

from railbird.reading.bets.conventions import Conventions
from railbird.reading.bets.entries import AMOUNT, NET, STAKE, is_any
from railbird.reading.bets.money import CLOSE, EXACT, FIT, NO_FIT, interpret
from railbird.reading.bets.plan import ReadPlan
from railbird.reading.bets.sample import Sample
from railbird.reading.bets.tickets import read_entries
from railbird.reading.bets.words import Status
from railbird.reading.tables.table import Table

# Among fewer winners than this, most may well have been boosted.
_FEW_WINNERS = 6
# A word is learned from this many rows, in a column with at most that many words.
_WITNESSES, _MOST_WORDS = 3, 8
_WINNER = is_any(Status.WON, Status.SETTLED, Status.UNKNOWN) & (NET > 0)


def best_reading(
    trials: list[tuple[ReadPlan, Table]], sample: Sample, pinned: Collection[str]
) -> tuple[ReadPlan, Table] | None:
    """Each trial has its own format of odds. There is no best one if two do equally well."""
    scored = sorted(
        ((*_fitted(*each, sample, pinned), each[1]) for each in trials), key=lambda each: -each[0]
    )
    if len(scored) > 1 and scored[0][0] <= scored[1][0]:
        return None
    return scored[0][1:]


def _fitted(plan: ReadPlan, table: Table, sample: Sample, pinned: Collection[str]) -> tuple[int, ReadPlan]:
    """The plan with the conventions that score best, and the winners that they then explain."""
    rows, how = read_entries(plan, table), plan.conventions
    if "amount" not in rows or how.counted:
        if "to_win" not in table or "stake" not in rows:
            return 0, plan
        offered = rows.select(
            "odds", "stake", status=pl.lit(Status.WON, pl.UInt8), amount=table.number("to_win", strict=False)
        )
        return _score(offered, Conventions())[0], plan
    how, score, perfect = _climb(rows, how, pinned)
    # Where most rows fit as they stand, they are no running total.
    if (
        not perfect
        and score < (EXACT + CLOSE) / 2 * len(rows)
        and "money" not in pinned
        and not how.structure
    ):
        how = _running(replace(plan, conventions=how), sample) or how
    if not how.unit and how.losses != "negative":
        how = replace(how, profits_known=False)
    if how.money == "running" or not how.profits_known:
        return score, replace(plan, conventions=how)
    fits = (
        interpret(rows, how)
        .with_columns(word=table.text(how.result).cast(pl.String).str.to_lowercase())
        .collect(engine="in-memory")
    )
    winners = fits.filter(_WINNER)["fit"].drop_nulls()
    if (
        len(winners) >= _FEW_WINNERS
        and 2 * (winners > NO_FIT).sum() <= len(winners)
        and "adjusted" not in pinned
    ):
        how = replace(how, adjusted=False)
    return int((winners > NO_FIT).sum()), replace(
        plan, conventions=how, words={**_learned(fits), **plan.words}
    )


def _climb(rows: pl.DataFrame, how: Conventions, pinned: Collection[str]) -> tuple[Conventions, int, bool]:
    """Change a group of conventions at a time, while that scores better."""
    score, perfect = _score(rows, how)
    for _ in range(2):
        for choices in _choices(rows, how, pinned) if not perfect else ():
            for values in product(*choices.values()):
                other = replace(how, **dict(zip(choices, values, strict=True)))
                if not perfect and other != how and (found := _score(rows, other))[0] > score:
                    how, (score, perfect) = other, found
    return how, score, perfect


def _score(rows: pl.DataFrame, how: Conventions) -> tuple[int, bool]:
    """The sum of the rows' fits, and whether no reading could do better."""
    # A boost may equal the stake, so it takes most winners, and several, to overrule the heading.
    doubted = how.money == "gross" and how.losses == "negative" and how.amount == "profit"
    fits = interpret(rows, how).select(
        FIT.sum(), least=FIT.min(), paid=FIT.filter(_WINNER).ge(CLOSE).sum(), won=_WINNER.sum()
    )
    total, least, paid, won = fits.collect(engine="in-memory").row(0)
    return 0 if doubted and paid <= max(1, won / 2) else total, least in (None, EXACT)


def _choices(rows: pl.DataFrame, how: Conventions, pinned: Collection[str]) -> Iterator[dict[str, list[Any]]]:
    """Groups of conventions that are tried together, each with its possible values."""
    lays = "lay" in rows or "lay_in_pick" in rows
    groups: list[dict[str, list[Any]]] = [{"fees_taken": [False, True] * ("fee" in rows)}]
    if not how.structure or how.structure == "statement":
        groups += [
            {
                "money": ["net", "gross"],
                "picks_marked": [False, True] * ("lay_in_pick" in rows or "each_way_in_pick" in rows),
                "lay_stake": ["backer", "liability"] * lays,
                "lay_result": ["bet", "selection"] * lays,
            },
            {"losses": ["zero", "positive"] * (how.losses != "negative")},
            {"each_way_stake": ["whole", "half"] * ("each_way" in rows or "each_way_in_pick" in rows)},
            {"unit": _units(rows, how)},
        ]
    return (
        {name: values for name, values in group.items() if values and name not in pinned} for group in groups
    )


def _units(rows: pl.DataFrame, how: Conventions) -> list[float]:
    """Profits may be in money where stakes are in points, or are not given."""
    ratio = (-AMOUNT / (STAKE if "stake" in rows and how.unit else 1)).round_sig_figs(3)
    losses = (
        rows.filter(is_any(Status.LOST, Status.SETTLED), AMOUNT < 0)
        .select(unit=ratio)
        .filter(pl.col("unit").is_finite())
    )
    common = (
        losses["unit"].value_counts().filter(pl.col("count") > max(len(losses) * 0.6, 2))["unit"].to_list()
    )
    return [unit for unit in common if not 0.8 < abs(unit) < 1.25] + [0.0] * (
        "stake" not in rows or not how.unit
    )


def _running(plan: ReadPlan, sample: Sample) -> Conventions | None:
    """A column whose steps are the bets' profits is their running total, as the file's opening shows."""
    how, table = replace(plan.conventions, money="running", losses="negative"), plan.table(sample.opening)
    how = replace(how, unit=how.unit or 1)
    rows = read_entries(replace(plan, conventions=how), table)
    steps = interpret(rows, how).select(FIT.count(), fitting=(FIT > NO_FIT).sum()).collect().row(0)
    levels = interpret(rows, plan.conventions).select((FIT == EXACT).sum()).collect().item()
    return how if steps[0] > 1 and 2 * steps[1] > steps[0] and steps[1] > levels else None


def _learned(fits: pl.DataFrame) -> dict[str, Status]:
    """Words outside the vocabulary, whose money shows again and again that they mean one thing."""
    if fits["word"].n_unique() > _MOST_WORDS:
        return {}
    told = fits.filter(is_any(Status.UNKNOWN), FIT.is_not_null()).drop_nulls("word").group_by("word")
    agreed = told.agg(
        won=(NET > 0).all(),
        lost=(NET < 0).all(),
        sure=(FIT > NO_FIT).sum() >= (0.8 * pl.len()).clip(_WITNESSES),
    )
    learned = agreed.filter("sure", pl.col("won") | pl.col("lost")).sort("word")
    return {word: Status(won) for word, won in learned.select("word", "won").rows()}
