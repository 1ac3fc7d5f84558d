"""One piece of work, timed in each way that it can be asked for: function, command and page."""

import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import httpx

import railbird
from benchmarks.harness import IMPORTS, duration, multiple, process, seconds
from railbird.report.exports import save
from railbird.web.app import DOWNLOADS
from railbird.web.jobs import JOBS

FUNCTIONS = {
    "bettors": railbird.rank_bettors,
    "card": railbird.rate_card,
    "exotics": railbird.price_exotics,
    "bet": railbird.assess_bet,
    "slate": railbird.size_slate,
    "simulate": railbird.simulate,
    "odds": railbird.convert_odds,
    "backtest": railbird.backtest,
    "inspect": railbird.inspect_file,
}
HEADINGS = ("Input", "Function", "Baseline", "÷ baseline", "Command", "÷ imports", "Peak MB", "Page")
# Each figure is the best of this many tries, or of as many as begin within this many seconds.
TRIES = {"repeats": 3, "patience": 1.0}


@dataclass(frozen=True)
class Case:
    label: str
    command: str
    file: Path | None
    baseline: Callable[[], object]
    # Named as in Python. A path among them is a further file.
    options: dict[str, object] = field(default_factory=dict)
    # How many times more there is of the work than the baseline does.
    scale: float = 1.0
    # Where this is given, the function that is timed is the one that writes it.
    output: Path | None = None

    def function(self) -> Callable[[], object]:
        run = partial(FUNCTIONS[self.command], *filter(None, [self.file]), **self.options)
        return partial(save, run(), self.output) if self.output else run

    def words(self) -> list[object]:
        options = self.options | ({"output": self.output} if self.output else {})
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        return ["-m", "railbird", self.command, *filter(None, [self.file]), *flags]

    def request(self) -> tuple[str, dict[str, tuple[str | None, bytes | str]]] | None:
        """The address and the form that ask the page for the same, if it can do it."""
        job, suffix = JOBS.get(self.command), self.output.suffix[1:] if self.output else ""
        if not job or suffix not in ("", *DOWNLOADS):
            return None
        if {*self.options} - {*job.shown}:
            return None
        fields = self.options | ({next(iter(job.examples)): self.file} if self.file else {})
        return f"jobs/{job.name}/{suffix}".rstrip("/"), {
            name: (value.name, value.read_bytes()) if isinstance(value, Path) else (None, str(value))
            for name, value in fields.items()
        }


@contextmanager
def serving() -> Iterator[httpx.Client]:
    """A client of `railbird serve`, which runs in its own process on a free loopback port."""
    words = [sys.executable, "-m", "railbird", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stderr.readline())[0]
            with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                yield client
        finally:
            server.terminate()


def on_page(case: Case, client: httpx.Client) -> str:
    """The time to an answer, and to the next one where the server has kept its study."""
    if not (request := case.request()):
        return ""
    address, form = request

    def post() -> None:
        client.post(address, files=form).raise_for_status()

    times = [seconds(post, 1)] if case.command == "card" else []
    times.append(seconds(post, **TRIES))
    return ", then ".join(map(duration, times))


def measured(cases: Iterator[Case], client: httpx.Client, floors: list[float]) -> Iterator[list[str]]:
    """A row under `HEADINGS` for each case. `floors` gathers the times of a process that only imports."""
    for case in cases:
        ours, theirs = seconds(case.function(), **TRIES), case.scale * seconds(case.baseline, **TRIES)
        whole, peak = process(*case.words(), **TRIES)
        floors.append(process(*IMPORTS, repeats=1)[0])
        in_python = duration(ours), duration(theirs), multiple(ours / theirs)
        as_command = duration(whole), multiple(whole / min(floors)), f"{peak:,.0f}"
        yield [case.label, *in_python, *as_command, on_page(case, client)]
