"""Timing, peak memory and Markdown tables for the benchmarks."""

import math
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

IMPORTS = ("-c", "import polars, numpy, scipy.special")

# A child's peak memory starts at its parent's, so a measured process gets a bare interpreter for a parent.
_LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_RSS_PER_MB = 1024**2 if sys.platform == "darwin" else 1024


def seconds(action: Callable[[], object], repeats: int = 3, patience: float = math.inf) -> float:
    """The shortest wall time of several calls. No more are made once `patience` seconds are spent."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < patience:
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return min(times)


def process(
    *arguments: object, repeats: int = 2, patience: float = math.inf, python: str = sys.executable
) -> tuple[float, float]:
    """The shortest wall time of `python ARGUMENTS...` as a whole process, and its peak memory in MB."""
    words = [python, *map(str, arguments)]
    times, peaks = [], []
    while len(times) < repeats and sum(times) < patience:
        done = subprocess.run([sys.executable, "-S", "-c", _LAUNCHER, *words], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr}")
        wall, peak = map(float, done.stdout.split())
        times.append(wall)
        peaks.append(peak / _RSS_PER_MB)
    return min(times), max(peaks)


def data_folder() -> Path | None:
    """The folder of real data named on the command line, if any."""
    return Path(sys.argv[1]) if sys.argv[1:] else None


def duration(time: float) -> str:
    decimals = 0 if time >= 0.01 else 1 if time >= 0.001 else 2
    return f"{time:.2f} s" if time >= 1 else f"{1e3 * time:.{decimals}f} ms"


def multiple(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 10 else 1 if ratio >= 3 else 2}f}×"


def print_table(
    title: str, headings: Sequence[str], rows: Iterable[Sequence[object]], preface: str = ""
) -> None:
    """Print a Markdown table, a row as soon as it is measured."""
    print(f"\n### {title}\n" + (f"\n{preface}\n" if preface else ""))
    print(f"| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
