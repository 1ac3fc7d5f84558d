"""A result as text that fits a terminal."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from railbird.api.result import AnyResult
from railbird.report.figures import counted, total_of, written
from railbird.report.plain import printable
from railbird.report.view import Column, Facts, Style, Tabular, view_of
from railbird.wording import current_wording

WIDTH = 80
# Longer lines of prose are hard to read.
PROSE = 100
TOP = 40
GAP = "  "
# Text may be cut to this width to keep an optional column, and further only to keep a required one.
ROOMY_TEXT = 18
LEAST_TEXT = 6


def render(
    result: AnyResult,
    *,
    width: int = WIDTH,
    top: int = TOP,
    details: bool = True,
    screen_lines: int | None = None,
) -> str:
    """The answer, and then what stands behind it. On a screen that it would scroll off, it comes again."""

    def bold(text: str) -> str:
        return f"\x1b[1m{wrapped(text, width)}\x1b[0m" if screen_lines else wrapped(text, width)

    view = view_of(result)
    blocks = [bold(view.answer)]
    for at, section in enumerate((*view.sections, *view.details * details)):
        lines = _grid(section, width, top) if isinstance(section, Tabular) else _facts(section, width)
        titles = dict.fromkeys([view.title * (at == 0), section.title])
        blocks.append("\n".join([*map(bold, filter(None, titles)), *lines]))
    notes = [wrapped(note, width, lead="- ") for note in (*view.notes, *view.asides * details)]
    if not details and (view.details or view.asides):
        more = f"{'tables and ' * bool(view.details)}notes"
        notes.append(f"- {current_wording().name('details')} shows further {more}.")
    text = "\n\n".join(filter(None, [*blocks, "\n".join(notes)]))
    return f"{text}\n\n{blocks[0]}" if screen_lines and text.count("\n") + 2 > screen_lines else text


def wrapped(text: str, width: int, *, lead: str = "") -> str:
    """A paragraph, hanging from its lead."""
    indent = " " * cell_len(lead)
    filled = textwrap.fill(
        printable(text),
        min(width, PROSE),
        initial_indent=lead,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )
    return filled or lead.rstrip()


def _facts(facts: Facts, width: int) -> Iterator[str]:
    labels = [printable(label) for label, _ in facts.items]
    indent = min(max(map(cell_len, labels), default=0), width * 2 // 3)
    for label, (_, value) in zip(labels, facts.items, strict=True):
        yield wrapped(value, width, lead=_cut(label, indent) + GAP)


@dataclass
class _Strip:
    """One column, written out, and the width that it gets."""

    column: Column
    cells: list[str]

    def __post_init__(self) -> None:
        self.is_text = self.column.style is Style.TEXT
        self.heading = printable(self.column.heading)
        self.width = max(map(cell_len, [self.heading, *self.cells]))

    def fitted(self, cell: str) -> str:
        return _cut(cell, self.width) if self.is_text else cell.rjust(self.width)


def _grid(grid: Tabular, width: int, top: int) -> Iterator[str]:
    shown = grid.rows.head(top)
    strips = [_Strip(c, [printable(written(v, c.style)) for v in shown[c.key]]) for c in grid.columns]
    for strip in strips if grid.total else ():
        strip.cells.append(total_of(grid, strip.column))
        strip.width = max(strip.width, len(strip.cells[-1]))
    strips = _fit(strips, width)
    yield GAP.join(strip.fitted(strip.heading) for strip in strips).rstrip()
    yield GAP.join("─" * strip.width for strip in strips)
    for row in range(len(shown)):
        yield GAP.join(strip.fitted(strip.cells[row]) for strip in strips).rstrip()
    if len(shown) < len(grid.rows):
        yield f"… and {counted(len(grid.rows) - len(shown), 'more row')}. {current_wording().more_rows}"
    if grid.total:
        yield GAP.join(strip.fitted(strip.cells[-1]) for strip in strips).rstrip()


def _fit(strips: list[_Strip], width: int) -> list[_Strip]:
    """Drop optional columns from the right, then trim the widest text, until the table fits."""

    def needed(text_width: int) -> int:
        widths = [min(strip.width, text_width) if strip.is_text else strip.width for strip in strips]
        return sum(widths) + len(GAP) * (len(widths) - 1)

    for optional in [strip for strip in reversed(strips) if strip.column.optional]:
        if needed(ROOMY_TEXT) > width:
            # The two ends of an interval go together.
            key = optional.column.key
            strips = [each for each in strips if each.column.key not in (key, key.replace("_high", "_low"))]
    allowed = next((text for text in range(width, LEAST_TEXT, -1) if needed(text) <= width), LEAST_TEXT)
    for strip in strips:
        strip.width = min(strip.width, allowed) if strip.is_text else strip.width
    return strips


def _cut(text: str, width: int) -> str:
    """Long names often differ only at the end, so the middle goes."""
    if cell_len(text) <= width:
        return set_cell_size(text, width)
    end = set_cell_size(text[::-1], width // 3)[::-1]
    return f"{set_cell_size(text, width - 1 - width // 3)}…{end}"
