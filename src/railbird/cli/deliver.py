"""Send a result where the options ask: data to standard output or a file, notes to standard error."""

import shutil
import sys
from typing import TYPE_CHECKING

from railbird.cli.options import Output
from railbird.cli.waiting import stop_waiting

if TYPE_CHECKING:
    from railbird.api.result import Result


def deliver(result: "Result", out: Output) -> None:
    from railbird.report import exports, terminal
    from railbird.report.view import view_of

    if out.output:
        exports.save(result, out.output)
    stop_waiting()
    if result.skipped and (out.output or out.format != "json"):
        print(terminal.left_out(result.skipped), end="\n\n", file=sys.stderr)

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
