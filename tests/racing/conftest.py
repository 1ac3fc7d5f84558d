import sys
from pathlib import Path

import pytest

from railbird.reading.results import read_results

sys.path.append(str(Path(__file__).parents[2]))
from benchmarks.circuit import circuit


@pytest.fixture(scope="session")
def simulated():
    """Simulated results, as in `simulated(days=40, heed=1.0)`."""
    return circuit


@pytest.fixture(scope="session")
def read():
    """A table of results as the model takes it."""
    return lambda table: read_results(table).runs
