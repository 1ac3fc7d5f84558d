"""Exotic tickets' chances beside the pools' own, and their speed beside a plain loop.

python -m benchmarks.exotics [DATA_FOLDER]
"""

from itertools import permutations

import numpy as np
import polars as pl

from benchmarks.harness import data_folder, print_table, seconds
from benchmarks.refit import UNTIL, against_the_pools, card_and_dividends
from railbird import price_exotics
from railbird.odds.exotics import POOLS, Runners, every_ticket
from railbird.odds.finishing import BENTER, HARVILLE, fitted, place_strengths, usual_law


def gains(folder):
    card, paid = card_and_dividends(folder, pl.col("date") >= UNTIL)
    for name, law in {"Harville": HARVILLE, "Benter": BENTER, "Railbird": usual_law()}.items():
        fitted()["law"] = law
        pools = (
            against_the_pools(card, paid)
            .group_by("pool")
            .agg(mean=pl.mean("gain"), se=pl.std("gain") / pl.len().sqrt())
        )
        found = {pool: f"{1e3 * mean:+.0f} ± {1e3 * se:.0f}" for pool, mean, se in pools.rows()}
        yield [name, *(found[pool] for pool in POOLS if pool in found and pool != "quinella_place")]


def by_loop(win):
    second, later = (each.tolist() for each in place_strengths(win, len(win), usual_law()))
    first, all_second, all_later, chances = win.tolist(), sum(second), sum(later), {}
    for a, b, c, d in permutations(range(len(win)), 4):
        left = all_later - later[a] - later[b]
        chances[f"{a + 1}-{b + 1}-{c + 1}-{d + 1}"] = (
            first[a] * second[b] / (all_second - second[a]) * later[c] / left * later[d] / (left - later[c])
        )
    return chances


def speed():
    rng = np.random.default_rng(1)
    win = rng.dirichlet(np.full(14, 2.0))
    card, loop = {"number": np.arange(1, 15), "probability": win}, seconds(lambda: by_loop(win))
    works = {
        "24,024 quartets: the chances": lambda: Runners.of(win, usual_law()).chances(
            POOLS["quartet"], every_ticket(14, 4, ordered=True)
        ),
        "24,024 quartets: `price_exotics`": lambda: price_exotics(card, pool="quartet"),
    }
    yield from (
        [name, f"{1e3 * seconds(work):.1f} ms", f"{loop / seconds(work):.1f}×"]
        for name, work in works.items()
    )
    every = price_exotics(card).table
    tickets = every.select(
        "ticket", odds=0.75 * pl.col("fair_odds") * rng.lognormal(0.3, 0.8, len(every)), pool_size=1e6
    )
    yield [
        "Staking 2,184 trifectas",
        f"{1e3 * seconds(lambda: price_exotics(card, tickets=tickets, bankroll=1e4, trust=1)):.0f} ms",
        "",
    ]


def main():
    print_table("Exotics", ["Work", "Time", "Speed over a loop"], speed())
    if folder := data_folder():
        pools = ["Quinella", "Exacta", "Trio", "Trifecta", "First four", "Quartet"]
        print_table("Gain over Hong Kong's pools from 2023", ["Law", *pools], gains(folder))


if __name__ == "__main__":
    main()
