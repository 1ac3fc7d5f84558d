"""All that bets say about insight, in a few dozen numbers for each bettor.

A bettor with insight θ wins a bet at log-odds ℓ with chance expit(ℓ + θ), so a record's log-likelihood is

    wins · θ - Σ softplus(ℓ + θ) + a constant.

Whatever θ is, softplus(ℓ + θ) is analytic within π of the real ℓ axis. A polynomial through a few Chebyshev
nodes therefore matches it to nine digits, and any bet can be swapped for fixed shares of a bet at each node.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.polynomial.chebyshev import chebpts1

from railbird.bettors.distinct_bets import kinds_of
from railbird.bettors.summing import sums_of_kinds
from railbird.numerics.arrays import Floats, Ints
from railbird.numerics.logistic import expit
from railbird.numerics.threads import each, spans

# More records than this keep seven digits, and so take half the memory.
MOST_IN_FULL = 2_000_000


@dataclass(frozen=True)
class Nodes:
    """The Chebyshev nodes that stand in for all log-odds from `low` to `high`."""

    low: float
    high: float

    @property
    def radius(self) -> float:
        return max((self.high - self.low) / 2, 1e-3)

    @property
    def count(self) -> int:
        # Each node cuts the error by the size of the Bernstein ellipse that reaches the poles at ±iπ.
        # A bet at an extreme price holds little information, so it can afford less error.
        nats = 16 + max(4, -self.low, self.high)
        return math.ceil(nats / math.asinh(math.pi / self.radius)) + 1

    @property
    def logits(self) -> Floats:
        return (self.low + self.high) / 2 + self.radius * chebpts1(self.count)

    def polynomials(self, logits: Floats) -> Floats:
        """The Chebyshev polynomials at each of these log-odds, a row for each."""
        twice = (2 * logits - self.low - self.high) / self.radius
        # numpy's chebvander takes twice as long, since it makes a new array at every step.
        values = np.empty((self.count, len(logits)))
        values[0], values[1] = 1, twice / 2
        for older, old, new in zip(values, values[1:], values[2:], strict=False):
            np.subtract(np.multiply(twice, old, out=new), older, out=new)
        return values.T

    def shares(self, moments: Floats) -> Floats:
        """Bets at each node that have the same sums of polynomials as each row of `moments`."""
        inverse = self.polynomials(self.logits).T * (2 / self.count)
        inverse[0] /= 2
        return moments @ inverse


@dataclass(frozen=True)
class Records:
    """Many bettors' records. Every array's last axis runs over bettors."""

    nodes: Nodes
    # Bets at each node, each bettor's together in memory. Some are negative, as interpolation weights are.
    shares: Floats
    bets: Floats
    wins: Floats

    @classmethod
    def joined(cls, parts: list["Records"]) -> Self:
        """The parts' bettors side by side, on nodes that span them all. This uses up the list."""
        nodes = Nodes(min(part.nodes.low for part in parts), max(part.nodes.high for part in parts))
        bets, wins = (np.concatenate([getattr(part, name) for part in parts]) for name in ("bets", "wins"))
        shares = np.empty((end := len(bets), nodes.count), np.float32 if end > MOST_IN_FULL else np.float64)
        while parts:
            part = parts.pop()
            shares[end - len(part) : end] = part.shares.T @ nodes.shares(nodes.polynomials(part.nodes.logits))
            end -= len(part)
        return cls(nodes, shares.T, bets, wins)

    def __len__(self) -> int:
        return len(self.wins)

    def __getitem__(self, who: slice | Ints) -> "Records":
        return Records(self.nodes, self.shares.T[who].T, self.bets[who], self.wins[who])

    def by_block(self, figures: Callable[["Records"], Sequence[Floats]]) -> Floats:
        """Rows of figures for every bettor, worked out for a block of bettors at a time."""

        def work(who: slice) -> Floats:
            shares = np.ascontiguousarray(self.shares[:, who], float)
            return np.stack(figures(Records(self.nodes, shares, self.bets[who], self.wins[who])))

        return np.hstack(each(work, spans(len(self)), self.shares.size))

    def scaled(self, factor: float | Floats) -> "Records":
        """The same records, with every bet counting for `factor` of what it did."""
        if np.all(factor == 1):
            return self
        return Records(
            self.nodes,
            (self.shares.T * np.reshape(factor, (-1, 1))).T,
            self.bets * factor,
            self.wins * factor,
        )

    def pooled(self, weights: Floats) -> "Records":
        """One record that holds everyone's bets, each bettor's with a weight."""
        column = weights[:, None]
        shares = np.sum([self[who].shares @ column[who] for who in spans(len(self))], axis=0)
        return Records(self.nodes, shares, self.bets @ column, self.wins @ column)

    def expected_wins(self, insight: float) -> Floats:
        return self._weighed(expit(self.nodes.logits + insight))

    def information(self, insight: float) -> Floats:
        """The log-likelihood's curvature, Σ p(1 - p), which is also the variance of the number of wins."""
        logits = self.nodes.logits + insight
        return np.maximum(self._weighed(expit(logits) * expit(-logits)), 0)

    def _weighed(self, at_nodes: Floats) -> Floats:
        return np.concatenate([at_nodes @ self.shares[:, who] for who in spans(max(len(self), 1))])

    def log_likelihood(self, insights: Floats) -> Floats:
        """At each of these insights (rows) for each bettor, up to a constant."""
        softplus = np.logaddexp(0, insights[:, None] + self.nodes.logits)
        terms = np.column_stack([self.wins, self.shares.T]).T
        logs: Floats = np.column_stack([insights, -softplus]) @ terms
        return logs

    def log_likelihood_ratio(self, insight: Floats) -> Floats:
        """At each bettor's own insight, against no insight at all."""
        growth = np.outer(expit(self.nodes.logits), np.expm1(insight))
        np.log1p(growth, out=growth)
        ratio: Floats = self.wins * insight - np.einsum("kb,kb->b", self.shares, growth)
        return ratio

    def slope_and_information(self, insight: Floats) -> tuple[Floats, Floats]:
        """The log-likelihood's slope and curvature at each bettor's own insight.

        With t = e^θ, a bet at a to 1 against wins with chance t / (t + a), so no bet needs an exp.
        """
        against, t = np.exp(-self.nodes.logits), np.exp(insight)
        inverse = 1 / (against[:, None] + t)
        terms = self.shares * inverse
        won, lost = t * terms.sum(axis=0), against @ terms
        # This equals wins - won, which would lose its digits on a billion straight wins.
        slope = (self.wins * lost - (self.bets - self.wins) * won) / np.maximum(self.bets, 1e-300)
        terms *= inverse
        return slope, np.maximum(t * (against @ terms), 0)


def add_up(bets: pl.DataFrame, bettors: int, onto: Records | None = None) -> tuple[Records, Floats]:
    """Each bettor's record, and what stakes of 1 returned, from `bettor`, decimal `odds`, `bets` and `wins`.

    They may be added `onto` records that span their odds, and a negative count takes bets away.

    >>> bob, returns = add_up(pl.DataFrame({"bettor": 0, "odds": [2.0, 4.0], "bets": 1, "wins": [0, 1]}), 1)
    >>> bob.expected_wins(0.0).round(9), returns
    (array([0.75]), array([4.]))
    """
    are_single = bets.select(pl.col("bets").eq(1).all()).item()
    kinds = kinds_of(bets.select("odds", "wins", *([] if are_single else ["bets"])))
    prices = kinds.values[0] if len(bets) else np.array([2.0])
    nodes = onto.nodes if onto else Nodes(-math.log(prices.max() - 1), -math.log(prices.min() - 1))

    def figures(odds: Floats, wins: Floats, weights: Floats | None = None) -> Floats:
        polynomials = nodes.polynomials(-np.log(odds - 1)).T
        return np.vstack([wins, wins * odds, polynomials if weights is None else polynomials * weights]).T

    sums = sums_of_kinds(figures, kinds, bets["bettor"], bettors)
    wins, returns, counts = sums[:, :3].T.copy()
    moments = sums[:, 2:]

    def share_out(who: slice) -> None:
        moments[who] = nodes.shares(moments[who])

    each(share_out, spans(bettors), sums.size)
    if onto:
        moments += onto.shares.T
        counts, wins = (counts + onto.bets).clip(0), (wins + onto.wins).clip(0)
    return Records(nodes, moments.T, counts, np.minimum(wins, counts)), returns
