"""Send a result where the options ask: data to standard output or a file, notes to standard error."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

from railbird.cli.waiting import stop_waiting
from railbird.options.declaring import Option, Options
from railbird.options.values import Choice, Whole
from railbird.report.plain import printable

if TYPE_CHECKING:
    from railbird.api.backtest import Backtest
    from railbird.api.result import AnyResult
    from railbird.reading.skipped import Skipped

LISTED = 20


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
    if result.skipped and (out.output or out.format != "json"):
        print(_left_out(result.skipped), end="\n\n", file=sys.stderr)

    on_screen = sys.stdout.isatty()
    width = max(shutil.get_terminal_size().columns, 40) if on_screen else terminal.WIDTH
    if out.format == "table" and not out.output:
        print(terminal.render(result, width=width, top=out.top, styled=on_screen))
        return
    if out.format != "table":
        exports.WRITERS[f".{out.format}"](result, sys.stdout.buffer)
    if out.output or out.format == "csv":
        # Rows alone would hide the cautions that go with them.
        view = view_of(result)
        wrote = [f"Wrote {out.output}."] if out.output else []
        for paragraph in (*view.notes, view.answer, *wrote):
            print(terminal.wrapped(paragraph, width), file=sys.stderr)


def _left_out(skipped: "Sequence[Skipped]") -> str:
    """The rows that were not used, each with its place and its reason."""
    lines = [f"Left out {len(skipped):,} row{'s' * (len(skipped) > 1)}:"]
    lines += [printable(f"  {row['file']}, line {row['line']}: {row['reason']}") for row in skipped[:LISTED]]
    if len(skipped) > LISTED:
        lines.append(f"  and {len(skipped) - LISTED:,} more, which --format json lists.")
    return "\n".join(lines)
