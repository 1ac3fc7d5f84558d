"""Each race's betting interests and their chances, from whatever a card gives."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from railbird.errors import InputError
from railbird.numerics.arrays import Floats
from railbird.odds.exotics import Runners
from railbird.odds.finishing import Law, usual_law
from railbird.odds.margins import remove_margin
from railbird.options.commands import CardInputs
from railbird.options.groups import Reading
from railbird.reading.formats.sources import replayable
from railbird.reading.racing.numbers import read_numbers
from railbird.reading.racing.remarks import Remarks
from railbird.reading.racing.tickets import interest_of

MOST_RUNNERS = 40
# Chances and books outside these have lost runners, or are those of several races.
WHOLE_CHANCES, WHOLE_BOOKS = (0.9, 1.1), (0.9, 1.9)


class Race(NamedTuple):
    name: str
    # In the card's order.
    numbers: list[str]
    runners: Runners
    # The card's rows for those numbers.
    rows: pl.DataFrame


def races_on(options: CardInputs, column: Mapping[str, str], remarks: Remarks) -> tuple[dict[str, Race], str]:
    """The races by name, and where their chances came from."""
    card, source = replayable(options.card), "card"
    own = {
        "race_id" if role == "race" else role: heading for role, heading in column.items() if "." not in role
    }
    rows = (
        None
        if options.history is not None or options.forecasts is not None
        else read_numbers(card, Reading.of(options).but(column=own), remarks)
    )
    if rows is not None and (rows["probability"].count() or rows["odds"].count()):
        source = "yours" if rows["probability"].count() else "prices"
    else:
        rows = _forecast(CardInputs.of(options).but(card=card, column=column), remarks)
    if rows.is_empty():
        raise InputError("every horse is a non-runner.", "Add one that runs.")
    fields = rows.partition_by("race") if rows["race"].n_unique() > 1 else [rows]
    return {each["race"][0]: _race(each, by_prices=source == "prices") for each in fields}, source


def _forecast(options: CardInputs, remarks: Remarks) -> pl.DataFrame:
    from railbird.api.card import study_card

    study = study_card(options)
    remarks.skipped, remarks.unused = list(study.skipped), dict.fromkeys(study.findings["unused_columns"])
    remarks.notes |= dict.fromkeys(study.findings["notes"])
    if study.table["number"].has_nulls():
        raise InputError("a runner has no saddle number.", "Add a column headed number.")
    pools = study.offers.group_by("row").agg(pl.max("pool_size", "place_pool_size")).sort("row").drop("row")
    rows = study.table.select(
        "race", "number", "odds", "place_odds", "max_stake", probability="p_win", places_paid="places"
    )
    return rows.hstack(pools).hstack(study.forecast.chances.select(Law._fields))


def _race(rows: pl.DataFrame, *, by_prices: bool) -> Race:
    name, given = rows["race"][0], rows["number"].to_list()
    if len(given) > MOST_RUNNERS or len({*given}) < len(given):
        raise InputError(
            f'race "{name:.60}" has a number twice, or over {MOST_RUNNERS} runners.', "Add a race column."
        )
    numbers = list(dict.fromkeys(interests := [interest_of(number) for number in given]))
    interest = np.array([numbers.index(each) for each in interests])
    if by_prices:
        # A coupled entry's price may stand beside each of its runners, or beside one.
        odds = np.full(len(numbers), np.nan)
        np.fmax.at(odds, interest, rows["odds"].to_numpy())
        _check_whole(name, 1 / odds, WHOLE_BOOKS, "prices")
        win = (remove_margin(odds, np.zeros(len(odds), int)) / np.bincount(interest))[interest]
    else:
        _check_whole(name, win := rows["probability"].to_numpy(), WHOLE_CHANCES, "chances")
    law = rows.select(Law._fields).row(0) if Law._fields[0] in rows else usual_law()
    coupled = len(numbers) < len(given)
    runners = Runners.of(win / win.sum(), law, interest if coupled else None)
    return Race(name, numbers, runners, rows[np.unique(interest, return_index=True)[1]] if coupled else rows)


def _check_whole(race: str, chances: Floats, within: tuple[float, float], what: str) -> None:
    """A ticket's chance depends on every runner's."""
    if not within[0] <= (total := chances.sum()) <= within[1]:
        problem = "are not all given" if np.isnan(total) else f"add up to {total:.0%}"
        raise InputError(
            f'the {what} of race "{race:.60}" {problem}.',
            "Give one whole field for each race, with NR for a non-runner.",
        )
