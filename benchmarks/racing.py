"""The race model's accuracy and speed, beside openskill, winning and pandas.

    python -m benchmarks.racing [DATA_FOLDER]

Accuracy needs the folder of real results. Without it, speed is measured on a simulated circuit.
"""

from collections import defaultdict
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from openskill.models import PlackettLuce
from scipy.special import betaincinv
from winning.ratings.tracker import AbilityTracker

from benchmarks.circuit import circuit
from benchmarks.harness import data_folder, print_table, seconds
from benchmarks.refit import with_records
from railbird import published_rating
from railbird.forecasting.refitting import TrainingSet, refit_windows, strengths
from railbird.numerics.logit import Gaussian
from railbird.racing.features.abilities import Part, track_abilities
from railbird.racing.model.form import EVIDENCE
from railbird.racing.model.record import record_effects
from railbird.racing.model.shipped import shipped
from railbird.racing.model.walk_forward import walk_forward
from railbird.racing.runs import Runs
from railbird.reading.racing.results import read_results

HONG_KONG, UK = "hong-kong-results.csv.gz", "uk-ireland-results.csv.gz"
SCORED_FROM = {HONG_KONG: date(2023, 1, 1), UK: date(2026, 1, 1)}
PEOPLE = ("identity", "jockey", "trainer")


def days_of(runs):
    """For each day, its number and the rows of each of its races."""
    days = defaultdict(list)
    for start, size in zip(runs.races.starts.tolist(), runs.races.sizes.tolist(), strict=True):
        days[runs.day[start]].append(slice(start, start + size))
    return days.items()


def by_openskill(runs, roles=PEOPLE[:1]):
    """Each runner's mu and sigma on the morning of its race, as a team of these roles."""
    model, strength, ranks = PlackettLuce(), np.zeros((len(runs), 2)), runs.finish[0].tolist()
    known = defaultdict(model.rating)
    teams = [[pair for pair in zip(roles, row, strict=True) if pair[1]] for row in runs.table[roles].rows()]
    for _, races in days_of(runs):
        for race in races:
            strength[race] = [
                (sum(known[key].mu for key in team), sum(known[key].sigma for key in team))
                for team in teams[race]
            ]
        for race in (race for race in races if runs.decided[race.start]):
            rated = model.rate([[known[key] for key in team] for team in teams[race]], ranks=ranks[race])
            for team, ratings in zip(teams[race], rated, strict=True):
                known.update(zip(team, ratings, strict=True))
    return strength / 4


def by_winning(runs, *, prices):
    """Log chances from winning's tracker at its default settings, given normal scores and past prices."""
    tracker, strength, horses = AbilityTracker(), np.zeros(len(runs)), runs.table["identity"].to_list()
    for day, races in days_of(runs):
        for race in races:
            strength[race] = np.log(np.maximum(tracker.predict(horses[race], day), 1e-9))
        for race in (race for race in races if runs.decided[race.start]):
            tracker.observe(
                horses[race], day, scores=-runs.score[race], prices=runs.market[race] if prices else None
            )
    return strength


def calibrated(runs, strength):
    """A peer's strengths as chances, through a logit fitted on earlier races."""
    columns = strength.reshape(len(runs), -1)
    training = TrainingSet(columns, runs.won, runs.decided, Gaussian.around(np.zeros(columns.shape[1]), 5.0))
    return runs.races.chances(strengths(training, runs, refit_windows(runs))[0])


def by_record(results, *kinds):
    """Chances from a card with only a lifetime record or only a form string."""
    cards = Runs.of(with_records(results).drop("days_off", "days_since_placed", *kinds))
    return cards.races.chances(sum(record_effects(cards, shipped()["record"]).values()))


def forecasts(results):
    """Each method's chances, in the order of `Runs`."""
    runs = Runs.of(results)

    def ours(*hidden):
        unseen = [column for kind in hidden for column in EVIDENCE[kind]]
        return walk_forward(Runs.of(results.drop(unseen)), date.min).forecasts

    full, ordered = ours(), results["position"].count()
    return {
        "Published rating": full["p_published"],
        "`openskill`: horse": calibrated(runs, by_openskill(runs)),
        "`openskill`: horse, jockey and trainer": calibrated(runs, by_openskill(runs, PEOPLE)),
        "`winning`: results": calibrated(runs, by_winning(runs, prices=False)),
        "`winning`: results and past prices": calibrated(runs, by_winning(runs, prices=True)),
        "Railbird: placed and unplaced counts alone": by_record(results, "has_form", "wins"),
        "Railbird: lifetime record alone": by_record(results, "has_form") if ordered else None,
        "Railbird: form string alone": by_record(results, "times_placed", "wins") if ordered else None,
        "Railbird: results": ours("prices", "times", "details")["p_form"],
        "Railbird: results and past prices": ours("times", "details")["p_form"],
        "Railbird: every column (`p_form`)": full["p_form"],
        "The market (`p_market`)": full["p_market"],
        "Railbird with the market (`p_win`)": full["p_win"],
    }


def pseudo_r2(runs, chance, start):
    """McFadden's pseudo-R² and its standard error over races."""
    if chance is None:
        return ""
    scored = (runs.table["date"] >= start).to_numpy() & runs.decided
    won, races = runs.won[scored], runs.races.among(scored)
    loss, blind = races.totals(-won * np.log(np.asarray(chance)[scored])), np.log(races.sizes)
    ratio = loss.sum() / blind.sum()
    return f"{1 - ratio:.3f} ± {np.linalg.norm(loss - ratio * blind) / blind.sum():.3f}"


def accuracy(folder):
    columns = []
    for name, start in SCORED_FROM.items():
        results = read_results(folder / name).runs
        runs = Runs.of(results)
        columns.append(
            {method: pseudo_r2(runs, chance, start) for method, chance in forecasts(results).items()}
        )
    rows = [(method, *(column[method] for column in columns)) for method in columns[0]]
    print_table("Pseudo-R² for the winner", ["", "Hong Kong from 2023", "UK and Ireland from 2026"], rows)


def rated_by_pandas(frame):
    """The published rating, row by row."""

    def rate(row):
        a = (row["hits"] + 5) * 2 ** (-row["since_hit"] / 7)
        b = (row["misses"] + 5) * 2 ** (-row["since_miss"] / 7)
        return betaincinv(a + 1, b + 1, 1 / 6)

    return frame.apply(rate, axis=1)


def rating_speed(horses=1_000_000, sample=50_000):
    rng = np.random.default_rng(0)
    record = [rng.poisson(5, horses), rng.poisson(12, horses), *rng.exponential([[60], [30]], (2, horses))]
    frame = pd.DataFrame(
        np.column_stack(record)[:sample], columns=["hits", "misses", "since_hit", "since_miss"]
    )
    ours = partial(published_rating, *record, half_life=7)
    np.testing.assert_allclose(ours()[:sample], rated_by_pandas(frame), rtol=1e-9)
    theirs = seconds(lambda: rated_by_pandas(frame), 2) * horses / sample
    return f"Rating {horses:,} horses", seconds(ours), f"pandas `apply`, scaled from {sample:,}", theirs


def ability_speed(results, roles):
    def ours():
        runs = Runs.of(results)
        parts = [Part(runs.code(role), 0.8, 0.4) for role in roles]
        track_abilities(parts, runs.score[None], np.ones(1), np.ones(1), runs)

    work = f"Abilities over {len(results):,} runs, of {', '.join(roles).replace('_id', '')}"
    return work, seconds(ours), "`openskill`", seconds(lambda: by_openskill(Runs.of(results), roles), 1)


def speed(results):
    timed = [rating_speed(), ability_speed(results, PEOPLE[:1]), ability_speed(results, PEOPLE)]
    rows = [
        (work, f"{ours:.2f} s", peer, f"{theirs:.2f} s", f"{theirs / ours:.0f}×")
        for work, ours, peer, theirs in timed
    ]
    whole = seconds(lambda: walk_forward(Runs.of(results), date.min), 1)
    rows.append((f"Every forecast of {len(results):,} runs", f"{whole:.2f} s", "", "", ""))
    print_table("Racing", ["Work", "Railbird", "Peer", "Its time", "Ratio"], rows)


def simulated_results():
    return read_results(circuit(900, 10, 12).with_columns(trainer=pl.col("horse").str.head(2))).runs


def main():
    folder = data_folder()
    speed(read_results(folder / HONG_KONG).runs if folder else simulated_results())
    if folder:
        accuracy(folder)


if __name__ == "__main__":
    main()
