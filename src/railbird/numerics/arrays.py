"""What the kernels share: their array types, the check at their doors, and their hold on BLAS."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from threading import Lock

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import ThreadpoolController

from railbird.errors import bad_option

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
        raise bad_option(name, str(values), f"must be a number, {rule}.") from None
    bad = ~(np.isfinite(numbers) & holds(numbers))
    if bad.any():
        first = int(bad.argmax())
        item = f"(item {first + 1}) " if numbers.ndim else ""
        raise bad_option(name, float(numbers.flat[first]), f"{item}must be {rule}.")
    return numbers


class _BlasHold:
    """On small products, BLAS's own threads wait for each other far longer than they work.

    The setting is the whole process's, so it is given back only when the last of our threads has done.
    """

    def __init__(self) -> None:
        self._lock, self._holders, self._limit = Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._limit.close()


_libraries = cache(ThreadpoolController)
one_blas_thread = _BlasHold()


def filled(values: Floats, blank: Floats | float) -> Floats:
    return np.where(np.isnan(values), blank, values)
