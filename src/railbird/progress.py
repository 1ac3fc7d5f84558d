"""Long jobs say how far they have come, and whoever runs them decides whether to show it."""

from collections.abc import Callable, Collection, Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

listener: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("listener", default=None)


def steps(items: Collection[T], label: str) -> Iterator[T]:
    """Yield the items, telling the listener the label, how many are done and how many there are."""
    tell = listener.get()
    for done, item in enumerate(items):
        if tell:
            tell(label, done, len(items))
        yield item
