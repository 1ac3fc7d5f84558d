"""What a follower can expect of a tipster's next bets."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from railbird.betting.payoffs import net_odds, payout, profit
from railbird.bettors.league import League
from railbird.bettors.verdicts import Caveat
from railbird.numerics.arrays import Floats
from railbird.numerics.logistic import expit
from railbird.progress import steps

CHECKPOINTS = 50


@dataclass(frozen=True)
class Tipster:
    # Their posterior.
    insights: Floats
    masses: Floats
    # Two prices, and the share of bets at the second, with the mean, spread and skew of their log-odds.
    odds: Floats
    share: float
    # Their tickets so far, and how many of them win or lose as one.
    tickets: float
    together: float

    @classmethod
    def of(cls, league: League, row: pl.DataFrame) -> Self:
        """Missing results count as lost. A record that is half there, or loses money, shows no edge."""
        found, record = row.row(0, named=True), league.evidence[row["record"].to_numpy()]
        insights, masses = league.posteriors(row).masses(0)
        lost = found["missing"] / found["design_effect"] / (found["usual_odds"] or 2)
        insights = insights - lost * found["skill_sd"] ** 2
        if found["caveat"] in (Caveat.INCOMPLETE, Caveat.LARGE_BETS_LOSE):
            insights = insights - max(found["skill_high"], 0)
        weights, logits = record.shares[:, 0] / max(record.bets[0], 1e-300), record.nodes.logits
        mean = weights @ logits
        sd = np.sqrt(max(float(weights @ (logits - mean) ** 2), 1e-8))
        skew = np.clip(weights @ (logits - mean) ** 3 / sd**3, -20, 20)
        low, high = skew / 2 + np.array([-1, 1]) * np.sqrt(1 + skew**2 / 4)
        odds = 1 + np.exp(-mean - sd * np.array([low, high]))
        tickets = max(found["bets"], found["weight"])
        return cls(
            insights, masses, odds, low / (low - high), tickets, max(tickets / max(found["picks"], 1e-9), 1)
        )

    def chance(self, odds: float) -> tuple[float, float, float]:
        """That a pick at these odds wins, and the central 95% of that."""
        chances = expit(self.insights - np.log(odds - 1))
        low, high = np.interp([0.025, 0.975], self.masses.cumsum() - self.masses / 2, chances)
        return float(self.masses @ chances), float(low), float(high)

    def expected_return(self, charge: float) -> float:
        """On a stake of 1, when this share of the winnings is lost to worse prices and commission."""
        each = [
            profit(1, payout(net_odds(odds, charge), self.chance(odds)[0])) for odds in self.odds.tolist()
        ]
        return float(np.dot([1 - self.share, self.share], each))

    def play(
        self, bets: int, charge: float, fee: float, *, paths: int, seed: int
    ) -> tuple[dict[int, Floats], Floats]:
        """Followers' profits at level stakes of 1 after some of these bets, and the lowest that each reaches.

        Each follower's tipster has an insight drawn from the posterior. The `fee` is paid evenly over the
        bets.
        """
        rng, rounds = np.random.default_rng(seed), max(round(bets / self.together), 1)
        insight = rng.choice(self.insights, paths, p=self.masses)
        chances, odds = expit(insight - np.log(self.odds - 1)[:, None]), net_odds(self.odds, charge)
        made, lowest, marks = np.zeros(paths), np.zeros(paths), {0: np.zeros(paths)}
        for done in steps(range(1, rounds + 1), "Simulating"):
            second, luck = rng.random((2, paths))
            price = (second < self.share).astype(np.intp)
            made = (
                made
                + (profit(bets, payout(odds[price], luck < chances[price, np.arange(paths)])) - fee) / rounds
            )
            np.minimum(lowest, made, out=lowest)
            if done * CHECKPOINTS // rounds > (done - 1) * CHECKPOINTS // rounds:
                marks[done * bets // rounds] = made
        return marks, lowest
