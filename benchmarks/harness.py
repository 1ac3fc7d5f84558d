"""Timing, peak memory and Markdown tables for the benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path


def seconds(action: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of several calls."""
    best = float("inf")
    for _ in range(repeats):
        began = time.perf_counter()
        action()
        best = min(best, time.perf_counter() - began)
    return best


def process(*arguments: object, repeats: int = 2) -> tuple[float, float]:
    """The shortest wall time of `python ARGUMENTS...` as a whole process, and its peak memory in MB."""
    peaks = []

    def run() -> None:
        words = [sys.executable, *map(str, arguments)]
        child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), words)
        peaks.append(usage.ru_maxrss / 1024)

    return seconds(run, repeats), max(peaks)


def data_folder() -> Path | None:
    """The folder of real data named on the command line, if any."""
    return Path(sys.argv[1]) if sys.argv[1:] else None


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
