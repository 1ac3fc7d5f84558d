"""Tables with a match on each row, and prices or chances side by side, as at football-data.co.uk."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from railbird.errors import InputError
from railbird.options.groups import Reading
from railbird.reading.formats.frames import frame_grid
from railbird.reading.formats.grid import LINE, Grid
from railbird.reading.tables.headings import Header, find_headers
from railbird.reading.tables.roles import Role, plain, words_of
from railbird.reading.tables.table import Table, table_of
from railbird.wording import Advice, Phrase


def _are_names(cells: Sequence[str]) -> bool:
    return not any(cell[-1:].isdigit() and not cell[:1].isalpha() for cell in cells)


FIELDS = (
    Role("home", [], ["home team", "team 1", "home"], fits=_are_names),
    Role("away", [], ["away team", "team 2", "away"], fits=_are_names),
    Role("date", ["match date"]),
    Role("result", [], ["ftr", "res", "result", "full time result", "winner", "outcome"]),
    Role("home_goals", [], ["fthg", "hg", "home goals", "home score", "home points"]),
    Role("away_goals", [], ["ftag", "ag", "away goals", "away score", "away points"]),
)
_SIDES = {
    "home": "home",
    "h": "home",
    "1": "home",
    "draw": "draw",
    "d": "draw",
    "x": "draw",
    "away": "away",
    "a": "away",
    "2": "away",
}
_CLOSING, _IDLE = {"closing", "close", "final"}, {"early", "opening", "open", "odds", "price", "win"}
_ON_A_LINE = re.compile(r"handicap|spread|ah$")


class Offer(NamedTuple):
    """One bookmaker's columns, by side; or else a forecaster's."""

    name: str
    closing: bool
    are_chances: bool
    columns: dict[str, int]


def offers_in(header: Header) -> list[Offer]:
    """Columns whose headings differ only in the side, and whose figures add up as one market's do."""
    sets: dict[tuple[str, ...], dict[str, int]] = {}
    for at, heading in enumerate(header.headings):
        words = words_of(re.sub(r"(?<=[A-Za-z0-9]{2})(?=[HDA]$)", " ", heading)).split()
        for word in [word for word in words if word in _SIDES][-1:] * (at not in header.positions.values()):
            sets.setdefault(tuple(each for each in words if each != word), {})[_SIDES[word]] = at
    offers = []
    for rest, columns in sets.items():
        cells = pl.DataFrame(
            [
                pl.Series(
                    side,
                    [row[at] if at < len(row) else "" for row in header.grid.head[header.row + 1 :]],
                    pl.String,
                )
                for side, at in columns.items()
            ]
        )
        figures = cells.select(pl.all().str.replace(",", ".").cast(pl.Float64, strict=False))
        total, book = (
            figures.drop_nulls()
            .select(total=pl.sum_horizontal(pl.all()).median(), book=pl.sum_horizontal(1 / pl.all()).median())
            .row(0)
        )
        # Prices that are not decimal, or not in the first rows, are known by their three sides.
        priced = len(columns) == 3 if book is None else 0.9 < book < 1.3
        if {"home", "away"} <= {*columns} and (priced or abs((total or 0) - 1) < 0.05):
            name = " ".join(word for word in rest if word not in _CLOSING | _IDLE)
            marked = name.endswith("c") and (name[:-1],) in sets
            offers.append(
                Offer(name[:-1] if marked else name, marked or bool(_CLOSING & {*rest}), not priced, columns)
            )
    return offers


def match_header(grids: Sequence[Grid]) -> Header | None:
    header = find_headers(grids, FIELDS, (), {})[0]
    return header if offers_in(header) else None


def match_table(header: Header, options: Reading) -> tuple[Table, pl.Series]:
    """The table, in which each column of an offer has its position for a role; and each match's name."""
    roles = {str(at): at for offer in offers_in(header) for at in offer.columns.values()}
    table = table_of(replace(header, positions={**header.positions, **roles}), FIELDS, options)
    teams = pl.format("{} v {}", table.text("home"), table.text("away"))
    return table, pl.select(teams.fill_null(pl.lit(table.lines).cast(pl.String))).to_series()


def as_runners(header: Header, options: Reading, bookmakers: Sequence[str], *, chances: bool) -> Grid | None:
    """The matches as races of two or three runners, with their results and prices, or else their chances."""
    offers = [
        each for each in offers_in(header) if each.are_chances == chances and not _ON_A_LINE.search(each.name)
    ]
    names = list(dict.fromkeys(each.name for each in offers))
    if not offers or not {"home", "away"} <= header.positions.keys():
        return None
    chosen = (
        [name for name in names if plain(name) in map(plain, bookmakers)]
        if bookmakers and not chances
        else names
    )
    if len(chosen) != max(len(bookmakers) * (not chances), 1):
        fix = (
            "Keep one."
            if chances
            else Phrase("To take one, or the best of several, {}.", Advice("bookmakers", *names[:8]))
        )
        raise InputError(
            f"there are {'chances' if chances else 'prices'} from {', '.join(names):.200}.",
            fix,
            file=header.grid.file,
        )
    table, match = match_table(header, options)
    lead = table.number("home_goals", strict=False) - table.number("away_goals", strict=False)
    winner = (
        table.words("result", _SIDES, strict=False)
        .cast(pl.String)
        .fill_null(lead.sign().replace_strict({1: "home", 0: "draw", -1: "away"}, default=None))
    )
    parts = []
    for name in chosen:
        early, *closing = sorted(
            (each for each in offers if each.name == name), key=lambda each: each.closing
        )
        figures = (
            {"p_win": early}
            if chances
            else {"early_odds": early, "win_odds": closing[-1]}
            if closing
            else {"win_odds": early}
        )
        for side in early.columns:
            cells = {
                heading: table.raw(str(offer.columns.get(side))).cast(pl.String)
                for heading, offer in figures.items()
            }
            # Where no draw is offered, one is no result.
            won = pl.when(winner.is_in([*early.columns])).then(winner == side).cast(pl.Int8).cast(pl.String)
            horse = pl.lit("Draw") if side == "draw" else table.text(side)
            parts.append(
                pl.select(
                    date=table.raw("date").cast(pl.String),
                    race_id=match,
                    horse=horse,
                    won=won,
                    bookmaker=pl.lit(name),
                    source=table.lines,
                ).with_columns(**cells)
            )
    rows = pl.concat(parts, how="diagonal").sort("source", maintain_order=True)
    grid = frame_grid(rows.drop("source"), header.grid.file, header.grid.container)

    def batches(row: int, positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        yield pl.concat(grid.batches(row, positions)).with_columns(rows["source"].alias(LINE))

    return replace(grid, batches=batches)
