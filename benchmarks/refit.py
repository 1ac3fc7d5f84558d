"""Refit the shipped weights of the race model on results before 2023.

    python -m benchmarks.refit DATA_FOLDER

The folder holds hong-kong-results.csv.gz. The weights replace src/railbird/racing/model/shipped.json.
"""

import json
import sys
from dataclasses import asdict
from datetime import date
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl

from railbird.forecasting.combination import fit_combination
from railbird.forecasting.refitting import refit_windows
from railbird.numerics.logit import Gaussian, fit_logit
from railbird.racing.features.matrix import features_of
from railbird.racing.model.form import EVIDENCE, Weights, learn_form, order_shares
from railbird.racing.model.record import FINISHES, TAIL, THEMES, record_effects, record_features
from railbird.racing.rating.rates import learn_half_life
from railbird.racing.runs import Runs
from railbird.reading.racing.results import read_results

SHIPPED = Path(__file__).parents[1] / "src/railbird/racing/model/shipped.json"
UNTIL = date(2023, 1, 1)
# Careers that began before the file did look shorter than they were, so records are fitted after this long.
WARM_UP_DAYS = 730


def subsets(names):
    return [chosen for size in range(len(names) + 1) for chosen in combinations(names, size)]


def form_weights(results, kinds):
    """What the model learns from nothing, when it sees only these kinds of evidence."""
    hidden = [column for kind in EVIDENCE if kind not in kinds for column in EVIDENCE[kind]]
    # The market teaches even where past prices are hidden from the features.
    runs, features = Runs.of(results), features_of(Runs.of(results.drop(hidden, strict=False)))
    nothing = [0.0] * len(features.names)
    start = Weights(market=nothing, results=nothing, blend=[0.5, 0.5, 0.0, 0.0, 0.0])
    return features.names, learn_form(runs, features, refit_windows(runs), start).latest


def with_records(results):
    """The results, with what a card would have said of each horse on the day."""
    runs = Runs.of(results)
    past, position = (
        runs.past_of(runs.horse),
        np.nan_to_num(runs.number("position"), nan=TAIL),
    )
    placed = position <= 3 if results["position"].count() else runs.number("placed") == 1
    marks = np.column_stack([placed, ~placed, runs.won > 0, position == 2])
    record = dict(
        zip(
            ("times_placed", "times_unplaced", "wins", "seconds"),
            past.sums(1.0 * marks, np.inf).T,
            strict=True,
        )
    )
    record["days_off"] = past.days_since
    record["days_since_placed"] = runs.past_of(runs.horse, placed).days_since
    for name in FINISHES:
        record[name] = position = past.last(position)
    return runs.table.with_columns(**record, has_form=True)


def record_weights(runs, kinds):
    """One logit on these kinds of fact, taught equally by the winners, the market and the finishing order."""
    features = {kind: record_features(runs)[kind] for kind in kinds}
    means = {kind: np.nanmean(values, axis=0) for kind, values in features.items()}
    # A horse with no last run, or no place, has no age to give, and stands at the mean.
    values = np.hstack([np.nan_to_num(features[kind] - means[kind]) for kind in kinds])
    prior = Gaussian.around(np.zeros(values.shape[1]), 0.5)
    slopes = fit_logit(values, runs.races, (runs.won + runs.market + order_shares(runs)) / 3, prior).mean
    parts = np.split(slopes, np.cumsum([len(mean) for mean in means.values()])[:-1])
    return {kind: [*part, -part @ means[kind]] for kind, part in zip(kinds, parts, strict=True)}


def refit(results):
    """Every shipped figure, from these results."""
    form = {"+".join(kinds): form_weights(results, kinds) for kinds in subsets(EVIDENCE)}
    settled = pl.col("date") >= pl.col("date").min() + pl.duration(days=WARM_UP_DAYS)
    cards = Runs.of(with_records(results).filter(settled))
    # Runs and places come together, and wins only with both.
    careers = ((), ("runs", "places"), ("runs", "places", "wins"))
    others = [kind for kind in THEMES if kind not in careers[-1]]
    possible = [career + rest for career in careers for rest in subsets(others) if career or rest]
    record = {"+".join(kinds): record_weights(cards, kinds) for kinds in possible}
    chance = cards.races.chances(sum(record_effects(cards, record).values()))
    races, days = results["event"].n_unique(), results["date"]
    return {
        "fitted_on": f"{races:,} races, {days.min()} to {days.max()}",
        "half_life_days": learn_half_life(Runs.of(results), expected=180),
        "combination": asdict(fit_combination(chance, cards.market, cards.races.codes, cards.won)),
        "features": form[""][0],
        "form": {evidence: weights for evidence, (_, weights) in form.items()},
        "record": record,
    }


def written(value, indent=""):
    """JSON with four decimals, and a line for each list of weights."""
    if isinstance(value, dict):
        lines = (f'{indent} "{key}": {written(item, indent + " ")}' for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    rounded = json.loads(json.dumps(value), parse_float=lambda text: round(float(text), 4) or 0)
    return json.dumps(rounded, ensure_ascii=False)


def main(folder):
    results = read_results([Path(folder) / "hong-kong-results.csv.gz"]).runs.filter(pl.col("date") < UNTIL)
    SHIPPED.write_text(written(refit(results)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
