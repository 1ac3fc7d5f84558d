"""The searches for the best stakes, from the boldest to the surest."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial

import numpy as np

from railbird.errors import SolverError
from railbird.numerics.arrays import Floats, one_blas_thread
from railbird.staking.solver.goal import Goal
from railbird.staking.solver.interior import interior_search
from railbird.staking.solver.problem import Problem
from railbird.staking.solver.projected import projected_search
from railbird.wording import OptionName, Phrase

# The sizes of the first stakes in each interior search. A smaller start is inside a narrower loss limit.
STARTS = (1.0, 0.03)
# A problem of this many bets takes about a millisecond, which is less than finding BLAS to hold it back.
FEW_BETS = 16


def optimum(problem: Problem, aversion: float | None, *, safest: bool = False) -> Floats:
    """The x that grows fastest within the loss limit, or with `safest` the x of least risk."""
    goal = Goal(problem, aversion, safest)
    inside: list[Callable[[Goal], Floats | None]] = [partial(interior_search, size=size) for size in STARTS]
    # A projection can keep to bounds, but not to a kink or to a limit on several bets.
    boxed = not (problem.commission or problem.ties)
    for search in [projected_search, *inside] if boxed else inside:
        alone = one_blas_thread if len(problem.bet) > FEW_BETS else nullcontext()
        # A search that overflows is seen to fail.
        with alone, suppress(np.linalg.LinAlgError), np.errstate(over="ignore", invalid="ignore"):
            if (x := search(goal)) is not None:
                return x
    raise SolverError(
        Phrase("The stakes did not converge. Try another {}, or fewer bets.", OptionName("max_loss"))
    )
