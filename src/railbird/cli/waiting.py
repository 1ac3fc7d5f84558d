"""A line of progress on a terminal, for work that takes more than a second."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from railbird import progress

PATIENCE_SECONDS = 1.0
CLEAR_LINE = "\r\x1b[K"


class _Status(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.doing = "Working"
        self.finished = threading.Event()

    def hear(self, label: str, done: int, total: int) -> None:
        self.doing = f"{label}: {done + 1:,} of {total:,}"

    def run(self) -> None:
        began = time.monotonic()
        if self.finished.wait(PATIENCE_SECONDS):
            return
        while not self.finished.is_set():
            elapsed = time.monotonic() - began
            print(f"{CLEAR_LINE}{self.doing} ({elapsed:.0f} s)", end="", file=sys.stderr, flush=True)
            self.finished.wait(0.2)
        print(CLEAR_LINE, end="", file=sys.stderr, flush=True)


_status: ContextVar[_Status | None] = ContextVar("status", default=None)


@contextmanager
def waiting() -> Iterator[None]:
    """Show progress until the block ends or `stop_waiting` is called."""
    if sys.stderr.isatty():
        status = _Status()
        _status.set(status)
        progress.listener.set(status.hear)
        status.start()
    try:
        yield
    finally:
        stop_waiting()


def stop_waiting() -> None:
    """Clear the line of progress, so that something else may be printed."""
    if status := _status.get():
        status.finished.set()
        status.join()
