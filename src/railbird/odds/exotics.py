"""Exotic pools, and the chances of their tickets under the law of finishing order."""

from functools import cache
from itertools import permutations
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from railbird.numerics.arrays import Floats, Ints
from railbird.odds.finishing import place_strengths


class Pool(NamedTuple):
    # A ticket names so many runners, who must be among the first so many, and perhaps in order.
    runners: int
    places: int
    ordered: bool
    # Hong Kong's, which is taken where none is given.
    takeout: float

    @property
    def winners(self) -> int:
        """How many tickets win."""
        return self.places if self.places > self.runners else 1


POOLS = {
    "quinella": Pool(2, 2, False, 0.175),
    "exacta": Pool(2, 2, True, 0.195),
    "quinella_place": Pool(2, 3, False, 0.175),
    "trio": Pool(3, 3, False, 0.23),
    "trifecta": Pool(3, 3, True, 0.25),
    "first_four": Pool(4, 4, False, 0.25),
    "quartet": Pool(4, 4, True, 0.25),
}
WIN_TAKEOUT = 0.175


class Runners(NamedTuple):
    """A race's betting interests: the rows are their shares of the strength for first, second and later."""

    strengths: Floats

    @classmethod
    def of(cls, win: Floats, law: ArrayLike, interest: Ints | None = None) -> Self:
        """Coupled runners share an `interest`, which finishes when the first of them does."""
        each = np.vstack([win, place_strengths(win, len(win), law)])
        each = each if interest is None else np.array([np.bincount(interest, row) for row in each])
        return cls(each / each.sum(axis=1, keepdims=True))

    @property
    def size(self) -> int:
        return len(self.strengths[0])

    def in_order(self, orders: Ints) -> Floats:
        """The chance of each row of interests taking the first places in that order."""
        chance: Floats = self.strengths[0].take(orders[:, 0])
        for place in range(1, orders.shape[1]):
            taken = self.strengths[min(place, 2)].take(orders.T[: place + 1])
            chance *= taken[-1] / np.maximum(1 - taken[:-1].sum(axis=0), taken[-1])
        return chance

    def chances(self, pool: Pool, tickets: Ints) -> Floats:
        """The chance of each ticket.

        >>> field = Runners.of(np.array([0.5, 0.3, 0.2]), [1, 0, 1, 0])
        >>> field.chances(POOLS["quinella"], np.array([[0, 1]])).round(4)
        array([0.5143])
        """
        if pool.places > pool.runners:
            ticket, third = np.nonzero((tickets[:, :, None] != np.arange(self.size)).all(axis=1))
            trios = self.chances(POOLS["trio"], np.column_stack([tickets[ticket], third]))
            return np.bincount(ticket, trios, len(tickets)).astype(float)
        if pool.ordered:
            return self.in_order(tickets)
        ways = np.array([*permutations(range(pool.runners))])
        chances: Floats = (
            self.in_order(tickets[:, ways].reshape(-1, pool.runners)).reshape(-1, len(ways)).sum(axis=1)
        )
        return chances


@cache
def every_ticket(runners: int, named: int, *, ordered: bool) -> Ints:
    """All the ways to name so many of a field.

    >>> every_ticket(3, 2, ordered=False).tolist()
    [[0, 1], [0, 2], [1, 2]]
    """
    tickets = np.zeros((1, 0), np.intp)
    for _ in range(named):
        free = (
            tickets[:, :, None] != np.arange(runners) if ordered else tickets[:, :, None] < np.arange(runners)
        )
        row, runner = np.nonzero(free.all(axis=1))
        tickets = np.column_stack([tickets[row], runner])
    tickets = np.asfortranarray(tickets)
    tickets.flags.writeable = False
    return tickets


def winning(pool: Pool, tickets: Ints, orders: Ints, runners: int) -> Ints:
    """For each finishing order, a column for each ticket that it pays: its row among these, or else -1."""
    digits, row = runners ** np.arange(pool.runners), np.full(runners**pool.runners, -1)
    row[(tickets if pool.ordered else np.sort(tickets)) @ digits] = np.arange(len(tickets))
    paid = orders[:, every_ticket(pool.places, pool.runners, ordered=False)]
    found: Ints = row[(paid if pool.ordered else np.sort(paid)) @ digits]
    return found


def blended(ours: Floats, pool: Floats, trust: float, *, whole: int = 0) -> Floats:
    """ours^trust × pool^(1 - trust), as in Benter's combination.

    It is scaled to sum to `whole` if the tickets are all that there are. Otherwise it errs low.
    """
    chance: Floats = ours**trust * (pool * (whole / pool.sum() if whole else 1)) ** (1 - trust)
    return chance * (whole / chance.sum()) if whole else chance
