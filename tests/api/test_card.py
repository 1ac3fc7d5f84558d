import json
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from scipy.special import betaincinv

from railbird import InputError, published_rating, rate_card
from railbird.report.terminal import render

COUNTS = ("placed", "unplaced", "seconds_since_placed", "seconds_since_unplaced")


@pytest.fixture(scope="module")
def history(examples):
    return pl.read_csv(examples / "results.csv.gz")


@pytest.fixture(scope="module")
def today(examples):
    return pl.read_csv(examples / "today.csv")


@pytest.fixture(scope="module")
def priced(today, history):
    return rate_card(today, history, bankroll=1000)


def card(**columns):
    return {"horse": list("abcdefghij"[: len(next(iter(columns.values())))]), **columns}


def test_the_published_rating_matches_the_reference_singly_and_at_once(data):
    cases = pl.DataFrame(json.loads((data / "reference/form.json").read_text()), infer_schema_length=None)

    def rating(case):
        options = {name: case[name] for name in ("pseudo_placed", "pseudo_unplaced", "loss_multiple")}
        return published_rating(
            *(case[name] for name in COUNTS), half_life=case["half_life_seconds"], **options
        )

    wanted = pytest.approx(cases["rating"].to_list(), rel=1e-9, abs=0)
    assert [rating(case) for case in cases.iter_rows(named=True)] == wanted
    assert rating(cases).tolist() == wanted


def test_times_may_be_durations_or_endless():
    week = timedelta(weeks=1)
    assert published_rating(7, 11, np.timedelta64(7, "D"), [week], half_life=week) == pytest.approx(
        [0.3174703982]
    )
    assert published_rating(7, 11, 900, 30, half_life=np.inf) == pytest.approx(0.3457435011)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((-1, 2, 0, 0), "placed -1"),
        ((1, 2, [0, np.nan], 0), "since_placed nan"),
        (([1, 2], [1, 2, 3], 0, 0), "lengths 2 and 3"),
        ((1, 2, timedelta(1), 0), "all be durations"),
    ],
)
def test_the_published_rating_refuses(arguments, message):
    with pytest.raises(InputError, match=message):
        published_rating(*arguments, half_life=7)


def test_a_published_card_fills_a_missing_age_with_the_other():
    rows = card(
        placed=[7, 0, 3],
        unplaced=[11, 20, 6],
        days_since_placed=[3, None, None],
        days_since_unplaced=[20, 56, None],
    )
    table = rate_card(rows, method="published", half_life="2w", pseudo_placed=1, loss_multiple=3).table
    wanted = published_rating(
        [7, 0, 3], [11, 20, 6], [3, 56, 0], [20, 56, 0], half_life=14, pseudo_placed=1, loss_multiple=3
    )
    assert table["rating"].to_numpy() == pytest.approx(wanted)


def test_the_default_prior_is_the_fields_rate(examples):
    table = rate_card(examples / "card.csv").table
    assert table["rating"][0] == pytest.approx(betaincinv(14 + 9 / 8, 9 + 15 / 8, 1 / 6))
    assert table.filter(horse="Idle Drummer").select("rate_mean", "rank").row(0) == (3 / 8, 7)
    assert table.select(pl.col("p_form", "p_market", "p_win", "p_place").sum()).row(0) == pytest.approx(
        (1, 1, 1, 3)
    )


def test_rest_never_raises_a_rating():
    days = [0, 30, 90, 400, 5000]
    rows = card(placed=[0] * 5 + [12] * 5, unplaced=[20] * 5 + [8] * 5, days_since_unplaced=days * 2)
    bad, good = rate_card(rows).table["rating"].to_numpy().reshape(2, 5)
    assert bad == pytest.approx(bad[0])
    assert (np.diff(good) < 0).all()
    assert good.min() > bad.max()


def test_each_run_decays_by_its_own_date():
    past = {
        "date": ["2025-01-01"] * 2 + ["2025-01-21"] * 2,
        "race": [1, 1, 2, 2],
        "horse": list("abab"),
        "pos": [1, 2, 2, 1],
    }
    table = rate_card({"horse": ["a", "b"]}, past, as_of="2025-01-31", half_life="10d").table
    assert table["rate_mean"].to_list() == pytest.approx(
        [(1.5 + won) / (3 + 5 / 8) for won in (1 / 8, 1 / 2)]
    )


def test_recent_figures_count_most():
    chance = rate_card(card(form=["1111", "0011", "1100", "0P0F"])).table["p_form"]
    assert chance.is_sorted(descending=True)


def test_a_record_speaks_for_a_horse_that_the_history_lacks(today, history):
    rows = today.head(9).with_columns(horse=pl.Series(["Good", "Bad", *today["horse"][2:9]]))
    result = rate_card(
        rows.with_columns(record=pl.Series(["12: 7-3-1", "20: 0-0-0", *[None] * 7])), history.tail(2000)
    )
    assert result.table["p_form"][0] > 4 * result.table["p_form"][1]
    assert result.summary["history"]["unmatched"][:2] == ["Good", "Bad"]
    assert "No earlier run in the history for Good" in render(result)


def test_a_bare_record_flags_and_stakes_nothing():
    rows = card(record=["9: 9-0-0", "9: 0-0-0", "9: 0-0-1"], odds=[21.0, 1.5, 2.5])
    result = rate_card(rows, bankroll=100)
    assert result.table["p_win"].to_list() == pytest.approx(result.table["p_market"].to_list())
    assert (result.table["stake"].sum(), result.summary["live_longshots"]) == (0, [])
    assert render(result).startswith("No bet.")


def test_where_form_adds_the_edges_are_flagged_and_staked(priced):
    table, fit = priced.table, priced.summary["combination"]
    power = pl.col("p_form") ** fit["alpha"] * pl.col("p_market") ** fit["beta"]
    assert table.select(power / power.sum().over("race")).to_series().to_list() == pytest.approx(
        table["p_win"].to_list()
    )
    assert table.filter(pl.col("edge") == pl.col("edge").max())["stake"].item() > 0
    assert max(map(len, render(priced).splitlines())) <= 80


def test_a_long_price_with_an_edge_is_a_live_longshot(today, history):
    result = rate_card(today.with_columns(pl.col("odds") * 1.09), history)
    live = result.table.filter(pl.col("edge") > 0, pl.col("odds") >= 11)["horse"].to_list()
    assert live == result.summary["live_longshots"] != []


def test_doubtful_races_are_not_staked(today, history):
    odds, race, first = pl.col("odds"), pl.col("race"), pl.int_range(pl.len()).over("race") == 0
    rows = today.with_columns(
        odds=pl.when(race == 1).then(2 * odds).when(race == 2, first).then(None).otherwise(odds),
        horse=pl.when(race == 3).then(pl.col("horse") + " Junior").otherwise("horse"),
    )
    table = rate_card(rows, history, bankroll=1000).table
    assert table["standing"].unique(maintain_order=True).to_list() == [
        "short_book",
        "unpriced",
        "little_form",
    ]
    assert (table["stake"].sum(), table["live_longshot"].any()) == (0, False)
    assert table["p_win"].sum() == pytest.approx(3)


def test_a_stale_history_is_not_bet_on(today, history):
    assert set(rate_card(today, history, as_of="2030-01-01").table["standing"]) == {"little_form"}


def test_a_column_that_the_card_lacks_is_not_learned_from(today, history):
    card, history = today.drop("jockey"), history.tail(900)
    result = rate_card(card, history)
    assert result.summary["history"]["missing_columns"] == ["jockey"]
    assert result.table.equals(rate_card(card, history.drop("jockey")).table)


def test_place_prices_for_fewer_places_are_not_staked(today, history):
    assert set(rate_card(today, history.tail(900), places=4).table["standing"]) == {"short_book"}


def test_the_reasons_are_the_largest_effects(priced):
    effects = priced.effects()
    for horse, reasons in priced.table.select("horse", "reasons").drop_nulls().iter_rows():
        top = effects.filter(horse=horse).sort(pl.col("effect").abs()).row(-1, named=True)
        assert reasons.startswith(f"{'↑' if top['effect'] > 0 else '↓'} {top['theme']}")
    total = effects.group_by("horse", maintain_order=True).agg(pl.col("effect").sum())["effect"]
    log_chance = pl.col("p_form").log()
    assert (
        np.corrcoef(total, priced.table.select(log_chance - log_chance.mean().over("race")).to_series())[0, 1]
        > 0.98
    )


def test_sensitivity_agrees_with_rating_afresh(today, history):
    result = rate_card(today, history.tail(900))
    afresh = rate_card(today, history.tail(900), loss_multiple=20).table
    varied = result.sensitivity()
    assert (
        varied.filter(setting="loss multiple", value=20)
        .select("rating", "rank")
        .equals(afresh.select("rating", "rank"))
    )
    assert varied.filter("chosen")["rating"].to_list() == result.table["rating"].to_list() * 3


def test_a_walkover_is_certain():
    result = rate_card(card(odds=[1.0]), bankroll=10)
    assert result.table.select("p_win", "p_place", "stake").row(0) == (1, 1, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"half_life": 7}, "carry a unit"),
        ({"method": "best"}, 'method "best"'),
        ({"loss_multiple": 0}, "loss_multiple 0"),
        ({"prior_runs": -1}, "prior_runs -1"),
        ({"pseudo_placed": 2}, "method=.published"),
        ({"places": 2.5}, "places 2.5"),
        ({"kelly": 0.5}, "needs a bankroll"),
    ],
)
def test_bad_options_are_refused(examples, options, message):
    with pytest.raises(InputError, match=message):
        rate_card(examples / "card.csv", **options)


def test_jockeys_whom_the_history_spells_otherwise_are_not_taken_for_unknowns(today, history):
    card, history = today.with_columns(pl.col("jockey").str.replace("Rider", "R.")), history.tail(900)
    result = rate_card(card, history)
    assert result.summary["history"]["missing_columns"] == ["jockey"]
    assert result.table.equals(rate_card(today.drop("jockey"), history).table)


def test_a_history_of_winners_alone_counts_the_losers_runs_too():
    past = {"date": ["2025-01-01"] * 8, "race": [1] * 8, "horse": list("abcdefgh"), "won": [1] + [0] * 7}
    winner, loser, newcomer = rate_card({"horse": list("abz")}, past).table["rate_mean"]
    assert winner > newcomer > loser


def test_the_terminal_is_brief_and_shows_the_place_edge(examples, priced):
    lines = render(rate_card(examples / "card.csv")).splitlines()
    assert len(lines) < 36
    assert "Paying 3 places" in lines
    assert "Place edge" in render(priced, width=120)


def test_a_workbooks_sheets_are_one_history_unless_one_is_named(today, history, tmp_path):
    days = history.partition_by("date")[:2]
    with xlsxwriter.Workbook(path := tmp_path / "racing.xlsx") as book:
        for name, rows in zip(("May", "June", "Today"), (*days, today), strict=True):
            rows.write_excel(book, name)
    races = [day["race_id"].n_unique() for day in days]
    for sheet, expected in (("Today", sum(races)), ("Today,history.June", races[1])):
        assert rate_card(path, path, sheet=sheet).summary["history"]["races"] == expected


def test_a_day_that_overrules_the_cards_is_named(examples):
    notes = rate_card(examples / "today.csv", as_of="2025-06-01").summary["notes"]
    assert "dated 2026-08-20, but was rated for 2025-06-01" in notes[0]
