"""Refit the shipped weights of the race model on results before 2023.

    python -m benchmarks.refit DATA_FOLDER

The folder holds Hong Kong's results, extras and dividends. The weights replace racing/model/shipped.json and
odds/fitted.json under src/railbird.
"""

import json
import sys
from dataclasses import asdict
from datetime import date
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import brentq

from railbird import price_exotics
from railbird.forecasting.combination import fit_combination
from railbird.forecasting.refitting import refit_windows
from railbird.numerics.groups import Groups
from railbird.numerics.logit import Gaussian, fit_logit
from railbird.odds.exotics import POOLS
from railbird.odds.finishing import fitted, law_terms
from railbird.racing.features.matrix import features_of
from railbird.racing.model.form import EVIDENCE, Weights, learn_form, order_shares
from railbird.racing.model.record import FINISHES, TAIL, THEMES, record_effects, record_features
from railbird.racing.rating.rates import learn_half_life
from railbird.racing.runs import Runs
from railbird.reading.racing.results import read_results

SHIPPED = Path(__file__).parents[1] / "src/railbird/racing/model/shipped.json"
FITTED = SHIPPED.parents[2] / "odds/fitted.json"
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
    marks = [placed, ~placed, runs.won > 0, position == 2]
    record = dict(
        zip(
            ("times_placed", "times_unplaced", "wins", "seconds"),
            past.sums(marks, np.inf),
            strict=True,
        )
    )
    record["days_off"] = past.days_since
    record["days_since_placed"] = runs.past_of(runs.horse, placed).days_since
    for name in FINISHES:
        record[name] = position = past.last([position])[0]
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


def finishing_law(runs):
    """A logit for second, and one for third and fourth, among the runners that are still to finish.

    Third counts twice, as it decides twice as many pools as fourth does.
    """
    (ahead, level), terms, law = runs.finish, law_terms(runs.market, runs.field), []
    for places in ([1], [2, 2, 3]):
        took = [(ahead == place) & (level == 1) for place in places]
        rows = [
            np.flatnonzero(
                (runs.races.mean(1.0 * each) > 0) & (ahead >= place) & (runs.market > 0) & runs.decided
            )
            for place, each in zip(places, took, strict=True)
        ]
        races = Groups(np.concatenate([runs.races.among(each).sizes for each in rows]))
        target = np.concatenate([1.0 * each[at] for each, at in zip(took, rows, strict=True)])
        law += fit_logit(terms[np.concatenate(rows)], races, target, Gaussian.around([0, 0], 3)).mean.tolist()
    return law


def card_and_dividends(folder, during):
    """Hong Kong's final win prices and winning tickets. Prices from 10 up were published rounded down."""
    runs = pl.read_csv(
        folder / "hong-kong-results.csv.gz", infer_schema_length=None, try_parse_dates=True
    ).filter(during)
    runs = runs.join(pl.read_parquet(folder / "hong-kong-extras.parquet"), ["race_id", "horse_id"])
    whole = pl.all_horizontal(pl.col("win_odds", "number").is_not_null().all().over("race_id"))
    card = runs.filter(whole).select(
        "number", race="race_id", odds=pl.col("win_odds").clip(1.05) + 0.45 * (pl.col("win_odds") >= 10)
    )
    return card, pl.read_parquet(folder / "hong-kong-dividends.parquet").rename({"race_id": "race"}).join(
        card, "race", "semi"
    )


def against_the_pools(card, paid):
    """The winning tickets, with the log of our chance over the pool's as their `gain`."""
    priced = price_exotics(card, tickets=paid.select("race", "pool", "ticket")).table.hstack(
        paid.select("dividend")
    )
    kept = pl.col("pool").replace_strict({name: 1 - pool.takeout for name, pool in POOLS.items()})
    return priced.with_columns(gain=(pl.col("probability") * pl.col("dividend") / kept).log()).drop_nulls(
        "gain"
    )


def trust(gains):
    """If the truth is ours^a × pool^(1 - a), the winners' ratios r of the two have E[r^(1 - a)] = E[r^-a]."""
    gain = gains.filter(pl.col("pool") != "quinella_place")["gain"].to_numpy()
    return brentq(lambda power: np.mean(np.exp((1 - power) * gain) - np.exp(-power * gain)), -1, 2)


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
    fitted()["law"] = np.round(finishing_law(Runs.of(results)), 4).tolist()
    fitted()["trust"] = trust(against_the_pools(*card_and_dividends(Path(folder), pl.col("date") < UNTIL)))
    FITTED.write_text(written(fitted()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
