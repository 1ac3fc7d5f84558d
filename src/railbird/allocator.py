"""What we ask of glibc's allocator. Elsewhere this does nothing, and it never changes an answer."""

import ctypes
import sys

# M_TRIM_THRESHOLD, M_MMAP_THRESHOLD and M_ARENA_MAX.
_SETTINGS = {-1: 1 << 27, -3: 1 << 23, -8: 1}


def reuse_freed_memory() -> None:
    """Otherwise each large array goes back to the system, which must clear its pages for the next."""
    for setting, value in _SETTINGS.items():
        _call("mallopt", setting, value)


def return_freed_memory() -> None:
    """polars has an allocator of its own, and cannot use what numpy has freed."""
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
