"""The two ways in which Railbird declines to answer."""


class InputError(ValueError):
    """Input that cannot be used. The message says where, what arrived and what to do.

    >>> print(InputError('odds "0.5" must be above 1. Correct the price.', file="bets.csv", line=14))
    bets.csv, line 14: odds "0.5" must be above 1. Correct the price.
    """

    def __init__(self, message: str, *, file: str | None = None, line: int | None = None) -> None:
        where = ", ".join(filter(None, [file, None if line is None else f"line {line}"]))
        super().__init__(f"{where}: {message}" if where else message)
        self.file = file
        self.line = line


class SolverError(RuntimeError):
    """A numerical method did not converge, so there is no answer to trust."""
