"""What the kernels share: their array types, the check at their doors, and their hold on BLAS."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import ThreadpoolController

from railbird.errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]


def checked(name: str, values: ArrayLike, holds: Callable[[Floats], Flags], rule: str) -> Floats:
    """The values as floats, or an error that shows the first one that is not finite or breaks the rule.

    >>> checked("odds", [2.5, 0.5], lambda odds: odds > 1, "above 1")
    Traceback (most recent call last):
    railbird.errors.InputError: odds 0.5 (item 2) must be above 1.
    """
    try:
        numbers = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} {values!r:.60} must be a number, {rule}.") from None
    bad = ~(np.isfinite(numbers) & holds(numbers))
    if bad.any():
        first = int(bad.argmax())
        item = f" (item {first + 1})" if numbers.ndim else ""
        raise InputError(f"{name} {numbers.flat[first]:.10g}{item} must be {rule}.")
    return numbers


def checked_number(name: str, value: float, holds: Callable[[Floats], Flags], rule: str) -> float:
    """One setting as a float, checked in the same way."""
    number = checked(name, value, holds, rule)
    if number.ndim:
        raise InputError(f"{name} must be one number, not a list.")
    return float(number)


_libraries = cache(ThreadpoolController)


def without_blas_threads() -> AbstractContextManager[object]:
    """On small products, BLAS's own threads wait for each other far longer than they work."""
    limit: AbstractContextManager[object] = _libraries().limit(limits=1, user_api="blas")
    return limit
