"""Send a result where the options ask: data to standard output or a file, notes to standard error."""

import io
import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

from railbird.cli.waiting import stop_waiting
from railbird.options.declaring import Option, Options
from railbird.options.values import Choice, Switch, Whole
from railbird.report.plain import printable

if TYPE_CHECKING:
    from railbird.api.backtest import Backtest
    from railbird.api.result import AnyResult
    from railbird.reading.skipped import Skipped


@dataclass(kw_only=True, eq=False)
class Output(Options):
    TITLE = "Output"

    format: Option[str] = Option(
        "Print a table for a person, or data.", Choice(["table", "json", "csv"]), "table"
    )
    output: Option[str | None] = Option(
        "Write a .csv, .json, .parquet, .xlsx or .html file.", flag="--output -o"
    )
    top: Option[int] = Option("Rows to show of a long table. Data has them all.", Whole(1, 10**9), 40)
    details: Option[bool] = Option("Show further tables and notes, and each row left out.", Switch(), False)

    def files(self) -> list[str | None]:
        return [self.output]

    def contents(self, result: "AnyResult") -> "list[AnyResult]":
        """What goes into each of the files."""
        return [result]


@dataclass(kw_only=True, eq=False)
class BacktestOutput(Output):
    TITLE = "Output"

    predictions: Option[str | None] = Option("Write every runner's chances to this file.")
    ledger: Option[str | None] = Option("Write the bets to this file, which railbird bettors reads.")

    def files(self) -> list[str | None]:
        return [self.predictions, self.ledger, self.output]

    def contents(self, result: "AnyResult") -> "list[AnyResult]":
        return [cast("Backtest", result).as_predictions(), result, result]


@dataclass(kw_only=True, eq=False)
class InspectOutput(Output):
    TITLE = "Output"

    save_layout: Option[str | None] = Option("Write how a bet history is read to a .toml file, for --layout.")

    def files(self) -> list[str | None]:
        return [self.save_layout, self.output]

    def contents(self, result: "AnyResult") -> "list[AnyResult]":
        return [result, result]


def deliver(result: "AnyResult", out: Output) -> None:
    from railbird.report import exports, terminal
    from railbird.report.view import view_of

    for file, content in zip(out.files(), out.contents(result), strict=True):
        if file is not None:
            exports.save(content, Path(file))
    stop_waiting()
    width, lines = _screen()
    if result.skipped and (out.output or out.format != "json"):
        print(_left_out(result.skipped, out.details), end="\n\n", file=sys.stderr)

    if out.format == "table" and not out.output:
        print(terminal.render(result, width=width, top=out.top, details=out.details, screen_lines=lines))
        return
    if out.format != "table":
        exports.WRITERS[f".{out.format}"](result, sink := io.BytesIO() if lines else sys.stdout.buffer)
        if isinstance(sink, io.BytesIO) and lines:
            print("\n".join(map(printable, sink.getvalue().decode().split("\n"))), end="")
    if out.output or out.format == "csv":
        # Rows alone would hide the cautions that go with them.
        view = view_of(result)
        wrote = [f"Wrote {out.output}."] if out.output else []
        for paragraph in (view.answer, *view.notes, *view.asides * out.details, *wrote):
            print(terminal.wrapped(paragraph, width), file=sys.stderr)


def _screen() -> tuple[int, int | None]:
    """The width to fill, and the screen's lines unless the output goes elsewhere, as to a pager."""
    beside = os.get_terminal_size(2) if os.isatty(2) else (80, 24)
    columns, lines = shutil.get_terminal_size((beside[0] or 80, beside[1] or 24))
    return max(columns, 40), lines if sys.stdout.isatty() else None


def _left_out(skipped: "Sequence[Skipped]", details: bool) -> str:
    from railbird.report.left_out import by_reason

    lines = [line for row in skipped for line in by_reason([row])] if details else by_reason(skipped)
    hint = " (--details lists them all)" * (len(lines) < len(skipped))
    heading = f"Left out {len(skipped):,} row{'s' * (len(skipped) > 1)}{hint}:"
    return "\n  ".join([heading, *map(printable, lines)])
