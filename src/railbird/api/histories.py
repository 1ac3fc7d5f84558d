"""A history of results, read and cleared of leaks. A card's is kept, so that it is read once."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from railbird.betting.frames import in_order
from railbird.betting.schemas import SELECTION
from railbird.errors import InputError, bad_option
from railbird.options.groups import Modelling, Reading
from railbird.racing.features.matrix import OwnFactors
from railbird.racing.leaks import Leaks, find_leaks
from railbird.racing.runs import Runs
from railbird.reading.formats.sources import File, Sources, all_parts
from railbird.reading.racing.register import Register
from railbird.reading.racing.remarks import Remarks
from railbird.reading.racing.results import Results, read_results
from railbird.shelves import NO_SHELF, Shelf, key_of, packed, unpacked
from railbird.wording import advice_in


def own_factors(options: Modelling) -> OwnFactors:
    return OwnFactors(tuple(options.factor), tuple(options.past_factor))


def read_history(
    sources: Sources,
    reading: Reading,
    model: Modelling,
    remarks: Remarks,
    bookmakers: Sequence[str] = (),
    shelf: Shelf = NO_SHELF,
) -> tuple[Results, Runs, Leaks]:
    """The results, and the same as arrays. Both are without any column that would leak into the model."""
    own = own_factors(model)
    history = read_results(sources, reading, remarks, own.headings, bookmakers, shelf)
    for option, headings in (("factor", own.before), ("past_factor", own.after)):
        for heading in (each for each in headings if not history.runs[f"+{each}"].count()):
            raise bad_option(
                option, heading, "is not a column of the results, or is empty.", "Give its heading."
            )
    whole = Runs.of(history.runs, early=bool(history.runs["early_odds"].count()))
    leaks = find_leaks(whole, own) if model.forecasts is None and len(whole) else Leaks([], None)
    if not leaks.columns:
        return history, whole, leaks
    blank = [pl.lit(None, whole.table[name].dtype).alias(name) for name in leaks.columns]
    return (
        history._replace(runs=history.runs.with_columns(blank)),
        replace(whole, table=whole.table.with_columns(blank)),
        leaks,
    )


def history_for_card(
    sources: Sources, reading: Reading, model: Modelling, remarks: Remarks, shelf: Shelf
) -> tuple[Results, Leaks]:
    # A pipe can be read only once.
    parts = all_parts(sources)
    files, key = [part for part in parts if isinstance(part, File)], None
    if len(files) == len(parts) and shelf.keeps:
        settings = vars(reading), type(reading.sheet).__name__, own_factors(model), model.forecasts is None
        key = key_of(
            "history", repr(settings), *(each for file in files for each in (repr(file), file.content))
        )
    if kept := key and shelf.get(key):
        runs, (register, has_ids, leaking, plain) = unpacked(kept)
        history, leaks, said = (
            Results(runs, Register(**register), has_ids),
            Leaks(*leaking),
            Remarks.of(plain),
        )
    else:
        history, leaks, said = _read(parts, reading, model, shelf)
        if key:
            about = vars(history.register), history.has_ids, leaks, said.plain()
            shelf.put(key, packed(history.runs, about), rows=len(history.runs))
    remarks.add(replace(said, unused={}))
    return history, leaks


def _read(
    sources: Sources, reading: Reading, model: Modelling, shelf: Shelf
) -> tuple[Results, Leaks, Remarks]:
    """A format of odds may be meant for the card alone, so the results take it only if they are in doubt."""
    try:
        history, _, leaks = read_history(
            sources, replace(reading, odds_format=None), model, said := Remarks(), shelf=shelf
        )
    except InputError as error:
        if not (reading.odds_format and any(each.option == "odds_format" for each in advice_in(error.fix))):
            raise
        history, _, leaks = read_history(sources, reading, model, said := Remarks(), shelf=shelf)
    # Put in the model's order once, the runs need no moving when a card joins them.
    return history._replace(runs=in_order(history.runs, "date", *SELECTION)), leaks, said
