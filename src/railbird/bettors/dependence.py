"""Bets that win and lose together count for as much as they are independent.

Copies of one pick share one bet's weight. Beyond that, a record's design effect (Kish, 1965) is the variance
of its scores summed by event, over their variance one by one, and every bet counts for its inverse. A score
is won - p. Summing without centring keeps a record from standing further out than the root of its events.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from railbird.betting.schemas import LABELS
from railbird.bettors.timeline import Timeline
from railbird.numerics.arrays import Floats, Ints

# An "event" with more bets than this, in which one pick both wins and loses, is a league or the like.
LARGEST_EVENT = 20
# A bettor's labels do not tell picks apart if more than this share of their repeats have different results.
SLIPS = 0.05
# Bets at prices further apart than this were made on different news, and averaging them would flatter a
# chaser.
SAME_PRICE = 1.5


class Overlap(NamedTuple):
    # Each bet's share of its pick, or None where none is repeated.
    shares: pl.Series | None
    # Whether each bet has an event; and the `row` and `cluster` of those that share theirs with another.
    has_event: pl.Series
    clusters: pl.DataFrame


def find_overlap(bets: pl.DataFrame) -> Overlap:
    """From a ledger's tickets, with `decided` marking those that were won or lost."""
    names = [name for name in ("event", "description") if name in bets]
    has_event = bets["event"].is_not_null() if "event" in bets else pl.repeat(False, len(bets), eager=True)
    nothing = Overlap(None, has_event, pl.DataFrame(schema={"row": pl.UInt32, "cluster": pl.UInt64}))
    if not names:
        return nothing
    # Two events in a hundred million share a 64-bit hash once in 4,000 books, and then count as one.
    name = pl.coalesce(names)
    cluster = bets.select(
        pl.when(name.is_not_null()).then(name.hash() ^ pl.col("bettor").hash(1))
    ).to_series()
    if not len(repeated := _repeated(cluster)):
        return nothing
    rows = bets.with_columns(cluster=cluster, has_event=has_event)[repeated]
    rows = _with_picks(rows.with_columns(row=pl.Series(repeated, dtype=pl.UInt32)))
    shares = pl.repeat(1.0, len(bets), eager=True).scatter(rows["row"], rows["share"])
    has_event = has_event.clone().scatter(rows["row"], rows["has_event"])
    return Overlap(
        shares if (rows["share"] < 1).any() else None,
        has_event,
        rows.filter("has_event").select("row", "cluster"),
    )


def _repeated(hashes: pl.Series) -> Ints:
    """The rows whose hash is also another's. Half of its bits sort twice as fast, and leave few suspects."""
    short = hashes.fill_null(0).to_numpy().astype(np.uint32)
    ordered, suspect = np.sort(short), np.zeros(1 << 20, bool)
    suspect[ordered[1:][ordered[1:] == ordered[:-1]] >> 12] = True
    rows = np.flatnonzero(suspect.take(short >> 12) & hashes.is_not_null().to_numpy())
    return rows.compress(hashes.gather(rows).is_duplicated().to_numpy())


def _with_picks(rows: pl.DataFrame) -> pl.DataFrame:
    """Merging must hardly depend on how bets ended, or it would itself look like skill."""
    told = [pl.col(name) for name in LABELS if name in rows and name not in ("event", "date")]
    unnamed = pl.all_horizontal(
        True, *(pl.col(name).is_null() for name in ("selection", "description") if name in rows)
    )
    rows = rows.with_columns(selection=pl.struct("cluster", *told, same=pl.when(unnamed).then("odds")).hash())
    rows = rows.with_columns(pick=pl.struct("selection", *(["date"] if "date" in rows else [])).hash())
    won, lost = (
        pl.when("decided", holds).then("odds") for holds in (pl.col("wins") > 0, pl.col("wins") == 0)
    )
    # A longer price may lose where a shorter one wins, as in a win and a place, but not the other way round.
    impossible = (won.max().over("selection") >= lost.min().over("selection")).fill_null(False)
    mixed = won.count().over("pick").gt(0) & lost.count().over("pick").gt(0)
    against = pl.col("odds") - 1
    rows = rows.with_columns(
        impossible=impossible,
        mixed=mixed,
        copies=pl.len().over("pick"),
        near=against.max().over("pick") <= SAME_PRICE * against.min().over("pick"),
    )
    league = pl.col("impossible").any().over("cluster") & (pl.len().over("cluster") > LARGEST_EVENT)
    trusted = pl.sum("mixed").over("bettor") <= SLIPS * pl.col("copies").gt(1).sum().over("bettor")
    merged = trusted & ~pl.col("mixed") & pl.col("near") & ~league
    return rows.with_columns(
        share=pl.when(merged).then(1 / pl.col("copies")).otherwise(1.0),
        has_event=pl.col("has_event") & ~league,
    )


def design_effects(bets: pl.DataFrame, overlap: Overlap, timeline: Timeline | None, rows: int) -> Floats:
    """Each record's design effect, which is at least 1. `bets` and `wins` are weighted already."""
    bettor, chance = np.asarray(bets["bettor"], np.intp), 1 / bets["odds"].to_numpy()
    weight, wins = (np.asarray(bets[name], float) for name in ("bets", "wins"))
    score, information = wins - (expected := weight * chance), expected * (1 - chance)

    def total(who: Ints, values: Floats) -> Floats:
        return np.asarray(np.bincount(who, values, rows), float)

    def ratio(top: Floats, bottom: Floats) -> Floats:
        return np.divide(top, bottom, out=np.zeros(rows), where=bottom > 1e-200)

    shared = overlap.clusters["row"].to_numpy()
    _, first, cluster = np.unique(
        overlap.clusters["cluster"].to_numpy(), return_index=True, return_inverse=True
    )
    # Copies of a pick are one score, so what they add together is no sign of further dependence.
    copies = 1.0 if overlap.shares is None else 1 / overlap.shares.to_numpy()
    squares = score**2 * copies
    cross = total(bettor[shared[first]], np.square(np.bincount(cluster, score[shared]), dtype=float)) - total(
        bettor[shared], squares[shared]
    )
    effect, loose, informed = np.ones(rows), ~overlap.has_event.to_numpy(), total(bettor, information)
    if timeline and timeline.has_days:
        dated = timeline.is_dated
        if loose.any():
            alone = loose & dated
            cross += timeline.daily_squares(score * alone, rows) - total(bettor, squares * alone)
        if not loose.all():
            # Bets on different events can share a day's luck too, as doubles do. Skill alone must not show
            # here.
            centred = (score - ratio(total(bettor, score), informed).take(bettor) * information) * dated
            effect = ratio(timeline.daily_squares(centred, rows), total(bettor, centred**2 * copies))
    # A system bet can return more than its price, and so vary more than any single bet.
    over = np.flatnonzero(wins > weight)
    excess = total(bettor[over], wins[over] * (wins[over] - weight[over]) / np.maximum(weight[over], 1e-300))
    return np.maximum(np.maximum(effect, 1 + ratio(cross, total(bettor, squares))), 1) + ratio(
        excess, informed
    )
