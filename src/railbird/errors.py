"""The two ways in which Railbird declines to answer."""

from typing import cast

from railbird.wording import OptionName, Phrase


class InputError(ValueError):
    """Input that cannot be used: where, what arrived, what is wrong with it and what to do.

    `subject` is a column's role or an `OptionName`. `message` is the whole, as a `Phrase`.

    >>> print(InputError("must be above 1.", "Correct it.", subject="odds", value="0.5", file="a", line=4))
    a, line 4: odds "0.5" must be above 1. Correct it.
    """

    def __init__(
        self,
        problem: str,
        fix: str = "",
        *,
        subject: str | OptionName | None = None,
        value: object = None,
        file: str | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(problem)
        self.problem, self.fix, self.subject, self.value = problem, fix, subject, value
        self.file, self.line = file, line

    @property
    def message(self) -> Phrase:
        place = ", ".join(filter(None, [self.file, None if self.line is None else f"line {self.line}"]))
        value = f"{self.value:.10g}" if isinstance(self.value, int | float) else f'"{self.value!s:.60}"'
        parts = [
            place and f"{place}:",
            self.subject,
            self.value is not None and value,
            self.problem,
            self.fix,
        ]
        said = [part for part in parts if part]
        return Phrase(" ".join(["{}"] * len(said)), *said)

    def __str__(self) -> str:
        return str(self.message)


def bad_option(option: str, value: object, problem: str, fix: str = "") -> InputError:
    return InputError(problem, fix, subject=OptionName(option), value=value)


class SolverError(RuntimeError):
    """A numerical method did not converge, so there is no answer to trust."""


def message_of(error: InputError | SolverError) -> str:
    """The message with its parts, for a front end to word."""
    return error.message if isinstance(error, InputError) else cast(str, error.args[0])
