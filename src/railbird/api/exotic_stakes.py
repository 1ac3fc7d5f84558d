"""Stakes on exotic tickets, together with their races' win and place bets."""

from collections.abc import Iterator
from dataclasses import replace
from math import perm

import numpy as np
import polars as pl

from railbird.api.fields import Race
from railbird.betting.outcomes import usual_places
from railbird.errors import InputError
from railbird.numerics.arrays import Ints
from railbird.odds.exotics import POOLS, WIN_TAKEOUT, Pool, every_ticket
from railbird.options.commands import ExoticsOptions
from railbird.options.groups import Policy, refuse_commission_in_pools
from railbird.staking.bets import Bets, ToteTerms
from railbird.staking.distribution import profit_distribution
from railbird.staking.exotics import Offered, market_of, worth_weighing
from railbird.staking.markets import Market, in_tote
from railbird.staking.policy import Rule, rule_of
from railbird.staking.sizing import size_bets

MOST_ORDERS = 400_000


class ExoticStakes(Rule):
    bankroll: float
    bets: int
    outlay: float
    ev: float
    lp: float
    chance_of_loss: float
    worst_case: float
    # The EV if the pools' own chances are right; and the tickets with an edge that were too weak to be
    # weighed.
    ev_if_pools_right: float
    unsized: int
    # Whether a ticket was staked with no pool_size to bound it.
    unbounded: bool


def with_stakes(
    table: pl.DataFrame,
    singles: dict[int, tuple[int, ...]],
    races: dict[str, Race],
    options: ExoticsOptions,
    bankroll: float,
) -> tuple[pl.DataFrame, ExoticStakes]:
    refuse_commission_in_pools(options.commission)
    given, singles, policy = len(table), dict(singles), Policy.of(options)
    for race in (races[name] for name in table["race"].unique(maintain_order=True) if name in races):
        for plain in _plain_bets(race):
            singles |= {len(table) + at: (at,) for at in range(len(plain))}
            table = pl.concat([table, plain], how="diagonal_relaxed")
    table = table.with_columns(pl.col("pool_size").max().over("race", "pool"))
    pools = [_pool(name, races.get(race)) for race, name in table.select("race", "pool").iter_rows()]
    chance, odds = table["probability"].fill_null(0).to_numpy(), table["odds"].fill_null(1).to_numpy()
    takeouts = np.array([pool.takeout if options.takeout is None else options.takeout for pool in pools])
    race_code, pool_code = (
        table[name].rank("dense").to_numpy().astype(np.int64) for name in ("race", "pool")
    )
    tote = ToteTerms(
        pool=pool_code,
        size=table["pool_size"].fill_null(np.inf).to_numpy(),
        kept=(1 - takeouts) / [pool.winners for pool in pools],
        breakage=options.breakage,
        rebate=options.rebate,
    )
    bets = replace(
        Bets.of(
            race_code,
            odds,
            chance,
            max_stake=table["max_stake"].fill_null(np.inf).to_numpy(),
            held=table["held"].fill_null(0).to_numpy(),
        ),
        tote=tote,
    )
    usable = np.isin(np.arange(len(table)), [*singles]) & (odds > 1) & ((bets.max_stake > 0) | bets.committed)
    markets = [
        in_tote(market, bets, bankroll)
        for code in np.unique(race_code[usable & (bets.attractive | bets.committed)])
        for market in _market(
            np.flatnonzero(usable & (race_code == code)),
            bets,
            pools,
            singles,
            races[table["race"][int((race_code == code).argmax())]],
        )
    ]
    sizing, after = size_bets(bets, policy, bankroll, markets), odds.copy()
    for market in (market for market in markets if market.pools):
        after[market.bets] = market.prices(sizing.stakes[market.bets] / bankroll)
    staked, found = (bets.held + sizing.stakes) / bankroll, sizing.metrics
    implied = table["p_pool"].fill_null(pl.Series((1 - takeouts) / odds)).to_numpy()
    summary: ExoticStakes = {
        **rule_of(policy),
        "bankroll": bankroll,
        "bets": int((sizing.stakes > 0).sum()),
        "outlay": round(found.outlay * bankroll, 9),
        "ev": found.ev,
        "lp": found.lp,
        "chance_of_loss": profit_distribution(markets, staked, 0).chance_of_loss,
        "worst_case": round(found.worst * bankroll, 9),
        "ev_if_pools_right": float(staked @ (implied * after - 1 + options.rebate)),
        "unsized": int(
            (bets.attractive & usable).sum() - sum(bets.attractive[market.bets].sum() for market in markets)
        ),
        "unbounded": bool((np.isinf(tote.size) & (sizing.stakes > 0))[:given].any()),
    }
    table = table.with_columns(
        odds_after=pl.when(pl.col("pool_size") > 0, pl.col("odds") > 0).then(after),
        fraction=sizing.fractions,
        stake=sizing.stakes,
    )
    return table.filter((pl.int_range(pl.len()) < given) | (pl.col("stake") > 0)), summary


def _pool(name: str, race: Race | None) -> Pool:
    if name in POOLS or race is None:
        return POOLS[name]
    places = race.rows.select(pl.coalesce(pl.max("places_paid"), usual_places(pl.len(), pl.lit(0)))).item()
    return Pool(1, 1 if name == "win" else int(places), False, WIN_TAKEOUT)


def _plain_bets(race: Race) -> Iterator[pl.DataFrame]:
    """The card's own bets, under the same law as the tickets."""
    for name, odds, size in (
        ("win", "odds", pl.col("pool_size")),
        ("place", "place_odds", pl.coalesce("place_pool_size", "pool_size")),
    ):
        pool, runners = _pool(name, race), race.runners
        if race.rows[odds].count() and pool.places <= min(runners.size - 1, 4):
            orders = every_ticket(runners.size, pool.places, ordered=True)
            chance = np.bincount(orders.ravel(), runners.in_order(orders).repeat(pool.places))
            # Prices that add up to under 100% are stale, or are for other places.
            if (1 / race.rows[odds]).sum() > 0.99 * pool.places or race.rows[odds].has_nulls():
                bets = race.rows.select(
                    "race",
                    "max_stake",
                    pool=pl.lit(name),
                    ticket=pl.Series(race.numbers),
                    probability=chance,
                    odds=odds,
                    pool_size=size,
                )
                yield bets.with_columns(
                    fair_odds=1 / pl.col("probability"), edge=pl.col("probability") * pl.col("odds") - 1
                )


def _market(
    rows: Ints, bets: Bets, pools: list[Pool], singles: dict[int, tuple[int, ...]], race: Race
) -> Iterator[Market]:
    assert bets.tote
    odds, pool = bets.if_won, bets.tote.pool
    if len(
        {(pool[row], singles[row] if pools[row].ordered else frozenset(singles[row])) for row in rows}
    ) < len(rows):
        raise InputError(f'race "{race.name:.60}" has a ticket twice.', "Keep its latest price.")
    worth = odds[rows] + bets.tote.rebate / np.maximum(bets.probability[rows], 1e-300)
    rows = rows[worth_weighing(bets.probability[rows], worth, pool[rows], bets.committed[rows])]
    each = [rows[pool[rows] == code] for code in np.unique(pool[rows])]
    offers = [Offered(pools[own[0]], np.array([singles[row] for row in own]), own) for own in each]
    if offers and perm(race.runners.size, max(offer.pool.places for offer in offers)) > MOST_ORDERS:
        raise InputError(
            f'race "{race.name:.60}" has over {MOST_ORDERS:,} finishing orders to weigh.',
            "Stake its pools of fewer places.",
        )
    if offers:
        yield market_of(int(bets.event[rows[0]]), race.runners, offers, bets.probability, odds)
