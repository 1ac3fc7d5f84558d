"""All that bets say about insight, in a few dozen numbers for each bettor.

A bettor with insight θ wins a bet at log-odds ℓ with chance expit(ℓ + θ), so a record's log-likelihood is

    wins · θ - Σ softplus(ℓ + θ) + a constant.

Whatever θ is, softplus(ℓ + θ) is analytic within π of the real ℓ axis. A polynomial through a few Chebyshev
nodes therefore matches it to nine digits, and any bet can be swapped for fixed shares of a bet at each node.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander
from scipy.sparse import coo_array
from scipy.special import expit

from railbird.arrays import Floats, Ints
from railbird.bettors.threads import each, spans

# Bets are summed into this many columns at a time, which keeps the sums of 100,000 bettors in cache.
COLUMNS_AT_ONCE = 6
# Working arrays of this length are reused, where longer ones would each cost fresh memory.
BETS_AT_ONCE = 1 << 21
PRICES_AT_ONCE = 1 << 19
SLOTS = 1 << 16
SAMPLE = 20_000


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
        scaled = (logits - (self.low + self.high) / 2) / self.radius
        return np.asarray(chebvander(scaled, self.count - 1), np.float64)

    def shares(self, moments: Floats) -> Floats:
        """Bets at each node (rows) that have the same sums of polynomials as each column of `moments`."""
        inverse = chebvander(chebpts1(self.count), self.count - 1) * (2 / self.count)
        inverse[:, 0] /= 2
        return inverse @ moments


@dataclass(frozen=True)
class Records:
    """Many bettors' records. Every array's last axis runs over bettors."""

    nodes: Nodes
    # Bets at each node. Some are negative, as interpolation weights are.
    shares: Floats
    bets: Floats
    wins: Floats

    @classmethod
    def of(cls, bettor: Ints, odds: Floats, bets: Floats, wins: Floats) -> Self:
        """Records from rows of `bets` at decimal `odds`, and each bettor's total `wins`.

        >>> bob = Records.of(np.array([0, 0]), np.array([2.0, 4.0]), np.ones(2), wins=np.array([1.0]))
        >>> bob.expected_wins(0.0).round(9)
        array([0.75])
        """
        nodes = Nodes(-math.log(odds.max() - 1), -math.log(odds.min() - 1)) if len(odds) else Nodes(0, 0)
        widths = [len(range(nodes.count)[span]) for span in spans(nodes.count, COLUMNS_AT_ONCE)]
        sums = [np.zeros((len(wins), width)) for width in widths]
        for rows in spans(len(odds), BETS_AT_ONCE):
            _add_moments(sums, nodes, bettor[rows], odds[rows], np.ascontiguousarray(bets[rows]))
        moments = np.hstack(sums).T
        return cls(nodes, nodes.shares(moments), np.maximum(moments[0], wins), wins)

    @classmethod
    def joined(cls, parts: Sequence["Records"]) -> Self:
        """The parts' bettors side by side, on nodes that span them all."""
        nodes = Nodes(min(part.nodes.low for part in parts), max(part.nodes.high for part in parts))
        return cls(
            nodes,
            np.hstack([nodes.shares(nodes.polynomials(part.nodes.logits).T) @ part.shares for part in parts]),
            np.concatenate([part.bets for part in parts]),
            np.concatenate([part.wins for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.wins)

    def __getitem__(self, who: slice | Ints) -> "Records":
        shares = self.shares[:, who] if isinstance(who, slice) else self.shares.take(who, axis=1)
        return Records(self.nodes, shares, self.bets[who], self.wins[who])

    def scaled(self, factor: float) -> "Records":
        """The same records, with every bet counting for `factor` of what it did."""
        return Records(self.nodes, self.shares * factor, self.bets * factor, self.wins * factor)

    def pooled(self, weights: Floats) -> "Records":
        """One record that holds everyone's bets, each bettor's with a weight."""
        column = weights[:, None]
        return Records(self.nodes, self.shares @ column, self.bets @ column, self.wins @ column)

    def expected_wins(self, insight: float) -> Floats:
        return expit(self.nodes.logits + insight) @ self.shares

    def information(self, insight: float) -> Floats:
        """The log-likelihood's curvature, Σ p(1 - p), which is also the variance of the number of wins."""
        logits = self.nodes.logits + insight
        return np.maximum((expit(logits) * expit(-logits)) @ self.shares, 0)

    def log_likelihood(self, insights: Floats) -> Floats:
        """At each of these insights (rows) for each bettor, up to a constant."""
        softplus = np.logaddexp(0, insights[:, None] + self.nodes.logits)
        logs: Floats = np.column_stack([insights, -softplus]) @ np.vstack([self.wins, self.shares])
        return logs

    def log_likelihood_ratio(self, insight: Floats) -> Floats:
        """At each bettor's own insight, against no insight at all."""
        growth = np.log1p(np.outer(expit(self.nodes.logits), np.expm1(insight)))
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


def _add_moments(sums: list[Floats], nodes: Nodes, bettor: Ints, odds: Floats, bets: Floats) -> None:
    """Add each polynomial over each bettor's bets: a sparse count of bets times a table by price."""
    prices, place = _distinct(odds)
    if len(prices) > PRICES_AT_ONCE:
        for rows in spans(len(odds), PRICES_AT_ONCE // 2):
            _add_moments(sums, nodes, bettor[rows], odds[rows], bets[rows])
        return
    table = nodes.polynomials(-np.log(prices - 1))
    counts = coo_array((bets, (bettor, place)), shape=(len(sums[0]), len(prices)))

    def add(part: int) -> None:
        sums[part] += np.asarray(counts @ table[:, part * COLUMNS_AT_ONCE : (part + 1) * COLUMNS_AT_ONCE])

    each(add, range(len(sums)), rows=len(odds) // 10)


def _distinct(odds: Floats) -> tuple[Floats, Ints]:
    """A list of prices with few repeats, and each bet's place in it.

    A price's leading bits name its slot in a list drawn from a sample, and a bet whose price is not there
    is listed by itself. That takes a fifth of the time of an exact hash table.
    """

    def slots(prices: Floats) -> Ints:
        return (prices.view(np.int64) >> 40) & (SLOTS - 1)

    usual = np.unique(odds[:: len(odds) // SAMPLE + 1])
    place_by_slot = np.zeros(SLOTS, np.int32)
    place_by_slot[slots(usual)] = np.arange(len(usual))
    place = np.empty(len(odds), np.int32)

    def look_up(rows: slice) -> Ints:
        place[rows] = found = place_by_slot.take(slots(odds[rows]))
        return np.flatnonzero(usual.take(found) != odds[rows]) + int(rows.start)

    others = np.concatenate([place[:0], *each(look_up, spans(len(odds), SLOTS), rows=len(odds) // 10)])
    place[others] = len(usual) + np.arange(len(others))
    return np.concatenate([usual, odds[others]]), place
