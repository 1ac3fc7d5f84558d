import pytest

from benchmarks.circuit import circuit
from railbird.reading.racing.results import read_results


@pytest.fixture(scope="session")
def simulated():
    """Simulated results, as in `simulated(days=40, heed=1.0)`."""
    return circuit


@pytest.fixture(scope="session")
def read():
    """A table of results as the model takes it."""
    return lambda table: read_results(table).runs
