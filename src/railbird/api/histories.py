"""A history of results, read and cleared of leaks. A card's is kept, so that it is read once."""

import io
import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from railbird.errors import InputError, bad_option
from railbird.forecasting.memory import Arrays
from railbird.options.groups import Modelling, Reading
from railbird.racing.features.matrix import OwnFactors
from railbird.racing.leaks import Leaks, find_leaks
from railbird.racing.runs import Runs
from railbird.reading.formats.sources import File, Sources, Upload, listed, parts_of
from railbird.reading.racing.register import Register
from railbird.reading.racing.remarks import Remarks
from railbird.reading.racing.results import Results, read_results
from railbird.shelves import Shelf, key_of
from railbird.wording import advice_in, from_plain_data, plain_data


def own_factors(options: Modelling) -> OwnFactors:
    return OwnFactors(tuple(options.factor), tuple(options.past_factor))


def read_history(
    sources: Sources, reading: Reading, model: Modelling, remarks: Remarks, bookmakers: Sequence[str] = ()
) -> tuple[Results, Runs, Leaks]:
    """The results, and the same as arrays. Both are without any column that would leak into the model."""
    model.check()
    own = own_factors(model)
    history = read_results(sources, reading, remarks, own.headings, bookmakers)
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
    parts = [part for source in listed(sources) for part in parts_of(source)]
    files, key = [part for part in parts if isinstance(part, File)], None
    # A pipe can be read only once.
    if any(isinstance(file.content, bytes) for file in files) and len(files) == len(parts):
        sources = [
            Upload(file.name, file.content, file.corrections)
            if isinstance(file.content, bytes)
            else file.content
            for file in files
        ]
    if len(files) == len(parts):
        settings = vars(reading), type(reading.sheet).__name__, own_factors(model), model.forecasts is None
        key = key_of(
            "history", repr(settings), *(each for file in files for each in (repr(file), file.content))
        )
    if kept := key and shelf.get(key):
        history, leaks, said = _unpacked(kept)
    else:
        history, leaks, said = _read(sources, reading, model)
        if key:
            shelf.put(key, _packed(history, leaks, said), rows=len(history.runs))
    remarks.skipped += said.skipped
    remarks.notes |= said.notes
    return history, leaks


def _read(sources: Sources, reading: Reading, model: Modelling) -> tuple[Results, Leaks, Remarks]:
    """A format of odds may be meant for the card alone, so the results take it only if they are in doubt."""
    try:
        history, _, leaks = read_history(
            sources, replace(reading, odds_format=None), model, said := Remarks()
        )
    except InputError as error:
        if not (reading.odds_format and any(each.option == "odds_format" for each in advice_in(error.fix))):
            raise
        history, _, leaks = read_history(sources, reading, model, said := Remarks())
    return history, leaks, said


def _packed(history: Results, leaks: Leaks, said: Remarks) -> Arrays:
    history.runs.write_ipc(runs := io.BytesIO(), compression="lz4")
    rest = vars(history.register), history.has_ids, leaks, said.skipped, list(map(plain_data, said.notes))
    return {
        "runs": np.frombuffer(runs.getvalue(), np.uint8),
        "rest": np.frombuffer(json.dumps(rest).encode(), np.uint8),
    }


def _unpacked(kept: Arrays) -> tuple[Results, Leaks, Remarks]:
    register, has_ids, leaks, skipped, notes = json.loads(kept["rest"].tobytes())
    history = Results(pl.read_ipc(kept["runs"].tobytes()), Register(**register), has_ids)
    return history, Leaks(*leaks), Remarks(skipped, dict.fromkeys(map(from_plain_data, notes)))
