"""The ways in which a race can finish, as far as its bets tell them apart."""

import numpy as np

from railbird.errors import InputError
from railbird.numerics.arrays import Flags, Floats, Ints
from railbird.odds.placings import count_placings, placings
from railbird.staking.bets import Bets

# Outcomes that a race may have for the sake of place bets: with no edge, with one, and with money on.
OUTCOMES_FOR_HEDGES = 300
OUTCOMES_FOR_EDGES = 10_000
OUTCOMES_FOR_COMMITTED = 100_000


def with_rest_of_field(chances: Floats) -> Floats:
    """The chances, and last the chance that none of these wins."""
    total = float(chances.sum())
    rest = 1 - total if total < 1 - 1e-14 else 0.0
    win: Floats = np.concatenate([chances, [rest]]) / (total + rest)
    return win


def place_outcomes(
    bets: Bets, rows: Ints, runner: Ints, win: Floats, room: int
) -> tuple[Flags, Floats, Flags, Flags]:
    """Which bets can be sized; then each outcome's chance, and which of them it finds won or placed."""
    on_place = bets.if_placed[rows] > 0
    places = int(bets.places[rows[on_place]].max())
    followed = _followed(bets, rows, runner, places, room)
    usable = ~on_place | np.isin(runner, followed)
    on_place, rows = on_place[usable], rows[usable]

    # Runners on which no bet is left win as part of the rest of the field.
    kept, position = np.unique(runner[usable], return_inverse=True)
    win = with_rest_of_field(win[kept])
    if not len(followed):
        (winner,) = win.nonzero()
        won = winner[:, None] == position
        return usable, win[winner], won, np.zeros_like(won)
    among, first = np.unique(position[on_place], return_index=True)
    chance, winners, minor = placings(win, among, bets.p_place[rows[on_place][first]], places)
    placed = np.zeros((len(chance), len(win)), dtype=bool)
    placed[:, among] = minor
    return usable, chance, winners[:, None] == position, placed[:, position]


def _followed(bets: Bets, rows: Ints, runner: Ints, places: int, room: int) -> Ints:
    """The runners whose placing is modelled: all in a small field, else those that matter most."""
    on_place = bets.if_placed[rows] > 0
    backed = set(runner[~on_place].tolist())
    candidates = set(runner[on_place].tolist())

    def outcomes(chosen: set[int]) -> int:
        return count_placings(len(backed | chosen) + 1, len(chosen), places)

    if outcomes(candidates) <= min(OUTCOMES_FOR_HEDGES, room):
        return np.array(sorted(candidates))
    chosen = set(runner[on_place & bets.committed[rows]].tolist())
    if outcomes(chosen) > min(OUTCOMES_FOR_COMMITTED, max(room, OUTCOMES_FOR_HEDGES)):
        raise InputError(
            f"A race has money on {len(chosen)} runners for {places} places, which makes too many "
            "outcomes to weigh.",
            "List fewer place bets, or fewer races.",
        )
    # Kelly growth is about half the squared edge over the odds. A place bet may also hedge its runner.
    merit = np.maximum(bets.edge[rows], 0) ** 2 / np.maximum(bets.if_won[rows] - 1, 1e-9)
    matters = np.flatnonzero(bets.attractive[rows] | bets.committed[rows])
    for best in runner[matters[np.lexsort((-merit[matters], ~on_place[matters]))]].tolist():
        if best in candidates and outcomes(chosen | {best}) <= min(OUTCOMES_FOR_EDGES, room):
            chosen.add(best)
    return np.array(sorted(chosen), dtype=int)
