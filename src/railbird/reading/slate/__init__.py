"""The parts of a slate: what its rows are called, their terms, and their chances."""
