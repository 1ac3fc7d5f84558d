from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

from railbird import InputError, assess_bet, rank_bettors
from railbird.api.bettors import find_tipster
from railbird.options.groups import Following

SKILL = ["skill", "skill_sd", "skill_low", "skill_high", "p_edge"]


@pytest.fixture(scope="module")
def league(examples):
    return pl.read_csv(examples / "bets.csv", try_parse_dates=True)


@pytest.fixture(scope="module")
def ranking(league):
    return rank_bettors(league)


@pytest.fixture
def picks():
    return pl.DataFrame(
        {"event": [f"e{n}" for n in range(20)], "selection": "home", "odds": 2.0, "won": np.arange(20) < 13}
    )


def only_row(bets, *settings, **options):
    return rank_bettors(bets, *settings, **options).table.row(0, named=True)


def test_the_sharp_leads_where_the_published_method_crowns_a_short_run(ranking):
    table = ranking.table
    assert table.filter(verdict="edge")["bettor"].to_list() == ["Priya"]
    assert table["bettor"][table["insight"].arg_max()] == "Dev"
    assert table["skill"].is_sorted(descending=True)
    assert table["rank"].to_list() == list(range(1, 9))
    assert table["p_best"].sum() == pytest.approx(1)


def test_totals_are_plain_sums(league, ranking):
    won = pl.col("result") == "won"
    expected = league.group_by("bettor").agg(
        bets=pl.len(),
        wins=won.sum(),
        staked=pl.sum("stake"),
        profit=(pl.col("stake") * (won * pl.col("odds") - 1)).sum(),
    )
    expected = expected.with_columns(roi=pl.col("profit") / pl.col("staked"))
    assert_frame_equal(
        ranking.table.select(expected.columns), expected, check_row_order=False, check_dtypes=False
    )


def test_the_order_of_rows_does_not_matter(league, ranking):
    assert_frame_equal(rank_bettors(league.reverse()).table, ranking.table, rel_tol=1e-8)


def test_equal_records_are_listed_by_name():
    table = rank_bettors({"bettor": list("dbca"), "odds": [2.5] * 4, "won": [1] * 4}).table
    assert table["bettor"].to_list() == list("abcd")


def test_no_bets_give_the_prior_and_no_nan():
    ranking = rank_bettors({"bettor": ["a", "b"], "odds": [2, 3], "bets": [0, 0], "wins": [0, 0]})
    assert ranking.table["roi"].is_null().all()
    assert ranking.table["p_best"].to_list() == pytest.approx([0.5, 0.5])
    assert not any(column.is_nan().any() for column in ranking.table.select(pl.col(pl.Float64)))


def test_a_field_of_equals_is_not_separated(ranking):
    equals = {"bettor": list("abcd"), "odds": [2] * 4, "bets": [1000] * 4, "wins": [490, 500, 505, 510]}
    assert (rank_bettors(equals).summary["separated"], ranking.summary["separated"]) == (False, True)


class TestRepeatedPicks:
    def test_count_once_in_skill_and_every_time_in_the_rest(self, picks):
        once, five = only_row(picks), only_row(pl.concat([picks] * 5))
        assert [five[key] for key in SKILL] == pytest.approx([once[key] for key in SKILL])
        assert (five["bets"], five["picks"], five["profit"]) == pytest.approx((100, 20, 30))
        assert five["insight"] == pytest.approx(
            only_row({"odds": [2], "bets": [100], "wins": [65]})["insight"]
        )

    @pytest.mark.parametrize(
        ("column", "values"),
        [
            ("bettor", ("a", "b")),
            ("date", ("2025-01-01", "2025-01-02")),
            ("market", ("win", "place")),
            ("selection", ("home", "away")),
            ("side", ("back", "lay")),
            ("line", ("-1.5", "-2.5")),
        ],
    )
    def test_any_difference_makes_another_pick(self, picks, column, values):
        both = pl.concat(picks.with_columns(pl.lit(value).alias(column)) for value in values)
        assert rank_bettors(both).summary["repeated_bets"] == 0

    def test_nothing_is_merged_without_an_event(self, picks):
        twice = pl.concat([picks] * 2)
        assert only_row(twice.drop("event"))["picks"] == pytest.approx(40)
        blank = twice.with_columns(event=pl.when(pl.col("event") == "e0").then("event"))
        assert only_row(blank)["picks"] == pytest.approx(39)

    def test_without_a_selection_only_like_bets_are_merged(self):
        bets = {"event": ["e"] * 3, "odds": [2.0, 2.0, 4.0], "won": [1, 1, 0]}
        assert only_row(bets)["picks"] == pytest.approx(2)


class TestMoney:
    def test_return_is_the_plain_one_once_luck_is_gone(self):
        row = only_row({"odds": [3], "bets": [10**8], "wins": [4 * 10**7]}, commission="5%")
        assert row["usual_odds"] == pytest.approx(3)
        assert (row["expected_return"], row["net_return"]) == pytest.approx((0.2, 0.16), abs=1e-5)
        assert row["return_high"] - row["return_low"] == pytest.approx(
            2 * 1.96 * 3 * (0.24e-8) ** 0.5, rel=0.01
        )

    def test_closing_line_value_has_students_interval(self, league, ranking):
        own = league.filter(bettor="Dev")
        values = (own["odds"] / own["closing_odds"] / ranking.summary["closing_book"] - 1).to_numpy()
        expected = (values.mean(), *stats.ttest_1samp(values, 0).confidence_interval())
        assert ranking.table.filter(bettor="Dev").select("clv", "clv_low", "clv_high").row(
            0
        ) == pytest.approx(expected)

    def test_one_pick_gives_no_interval_however_often_it_is_entered(self):
        bets = {
            "event": ["e"] * 3,
            "selection": ["s"] * 3,
            "odds": [2.2] * 3,
            "closing_odds": [2] * 3,
            "won": [1] * 3,
        }
        row = only_row(bets)
        assert (row["clv"], row["clv_low"]) == (pytest.approx(0.1), None)

    def test_the_closing_margin_is_measured_where_markets_are_whole(self, league, ranking):
        assert ranking.summary["closing_book"] == pytest.approx(1.03, abs=0.002)
        assert rank_bettors(league.filter(bettor="Tom")).summary["closing_book"] is None


class TestSlicesAndTime:
    @pytest.mark.parametrize("by", ["sport", "SPORT", "month", "odds band"])
    def test_slices_share_out_the_bets_and_are_ranked_apart(self, league, by):
        table = rank_bettors(league, by=by).table
        assert table["bets"].sum() == len(league)
        slices = table.group_by("slice").agg(pl.sum("p_best"), pl.first("rank"))
        assert slices["p_best"].to_list() == pytest.approx([1] * len(slices))
        assert (slices["rank"] == 1).all()

    def test_a_slice_has_the_insight_of_its_own_bets(self, league):
        sliced = rank_bettors(league, by="sport").table.filter(slice="Tennis").select("bettor", "insight")
        alone = rank_bettors(league.filter(sport="Tennis")).table.select("bettor", "insight")
        assert_frame_equal(sliced, alone, check_row_order=False)

    def test_searching_many_slices_does_not_find_an_edge(self):
        bets = {"sport": range(100), "odds": [2] * 100, "bets": [1000] * 100, "wins": [550] + [500] * 99}
        assert rank_bettors(pl.DataFrame(bets), 1, by="sport").summary["edge"] == 0

    def test_dates_keep_their_first_and_last_days(self, league):
        first, last = league["date"][200], league["date"][900]
        within = league.filter(pl.col("date").is_between(first, last))
        dated = rank_bettors(league, since=str(first), as_of=last)
        assert_frame_equal(dated.table, rank_bettors(within).table)
        assert dated.summary["bets_outside_dates"] == len(league) - len(within)

    def test_an_old_bet_counts_for_less_in_skill_alone(self):
        today = date(2025, 6, 30)
        bets = {"date": [today - timedelta(60), today], "odds": [2, 2], "bets": [400, 100], "wins": [120, 70]}
        faded = only_row(bets, half_life="30d")
        equal = only_row({"odds": [2], "bets": [200], "wins": [100]})
        assert [faded[key] for key in SKILL] == pytest.approx([equal[key] for key in SKILL], abs=1e-9)
        assert faded["insight"] == only_row(bets)["insight"]
        assert only_row(bets, half_life="30d", as_of=today + timedelta(30))["picks"] == pytest.approx(100)

    def test_bets_faded_to_nothing_prove_nothing(self, league):
        table = rank_bettors(league, half_life="1h", as_of="2030-01-01").table
        assert set(table["verdict"]) == {"unproven"}
        assert not any(column.is_nan().any() for column in table.select(pl.col(pl.Float64)))


class TestOneBettor:
    def test_is_shown_among_near_rivals(self, league, ranking):
        detail = rank_bettors(league, bettor=" dev")
        assert detail.summary["bettor"] == "Dev"
        assert_frame_equal(detail.table.drop("p_better"), ranking.table.tail(7))
        chances = dict(detail.table.select("bettor", "p_better").rows())
        assert chances["Dev"] is None
        assert chances["Lena"] < 0.5 < chances["Jonas"]

    def test_rivals_are_in_the_same_slice(self, league):
        table = rank_bettors(league, bettor="Tom", by="sport").table
        assert table.filter(bettor="Tom")["slice"].to_list() == ["Basketball", "Hockey", "Tennis"]
        assert not table.select("bettor", "slice").is_duplicated().any()


class TestChartFrames:
    def test_curves_are_the_posteriors(self, ranking):
        for (name,), curve in ranking.curves(["Priya", "Tom"]).group_by("bettor"):
            skill, density = curve["skill"].to_numpy(), curve["density"].to_numpy()
            assert np.trapezoid(density, skill) == pytest.approx(1, abs=0.01)
            mean = ranking.table.filter(bettor=name)["skill"].item()
            assert np.trapezoid(density * skill, skill) == pytest.approx(mean, abs=0.005)
        assert ranking.curves([]).is_empty()

    def test_paths_are_thinned_and_end_at_the_total(self, ranking):
        paths = ranking.profit_paths(ranking.table["bettor"].to_list())
        assert paths["bettor"].value_counts()["count"].max() <= 200
        ends = paths.group_by("bettor").last().select("bettor", "bets", "profit")
        assert_frame_equal(ends, ranking.table.select(ends.columns), check_row_order=False)

    @pytest.mark.parametrize("odds", [1.2, 2.0, 15.0])
    def test_lucks_band_is_the_binomial_one(self, odds):
        end = rank_bettors({"odds": [odds] * 300, "won": [0] * 300}).profit_paths(["you"]).row(-1, named=True)
        expected = stats.binom.ppf([0.025, 0.975], 300, 1 / odds) * odds - 300
        assert [end["luck_low"], end["luck_high"]] == pytest.approx(expected, abs=odds * 0.6)

    def test_copies_of_a_pick_widen_the_band_in_full(self, picks):
        once, five = (rank_bettors(bets).profit_paths(["you"]) for bets in (picks, pl.concat([picks] * 5)))
        assert five["luck_high"][-1] == pytest.approx(5 * once["luck_high"][-1])

    def test_counted_rows_have_no_path(self):
        assert rank_bettors({"odds": [2], "bets": [10], "wins": [6]}).profit_paths(["you"]).is_empty()


class TestTips:
    def test_a_long_record_moves_the_chance_and_a_lucky_run_hardly_does(self, league):
        results = league.drop("closing_odds")
        sharp, lucky = (find_tipster(Following(history=results, tipster=name)) for name in ("priya", "dev"))
        (chance, low, high), (hopeful, least, _) = (tip.tipster.chance(3.5) for tip in (sharp, lucky))
        assert 1 / 3.5 < low < chance < high
        assert least < 1 / 3.5 < hopeful < chance
        assert sharp.row["bettor"] == "Priya"

    def test_a_history_of_several_needs_a_name(self, league):
        with pytest.raises(InputError, match="tipster="):
            assess_bet(3.5, history=league)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior_sd": 0}, "prior_sd 0"),
        ({"prior_sd": float("nan")}, "prior_sd nan"),
        ({"prior_sd": 11}, "at most 10"),
        ({"commission": 5}, "commission"),
        ({"commission": 1}, "below 1"),
        ({"half_life": "90"}, "unit"),
        ({"since": "2025-06-01", "as_of": "2025-01-01"}, "Swap"),
        ({"since": "2040-01-01"}, "no settled bet"),
        ({"bettor": "Pria"}, '"Priya"'),
        ({"by": "league"}, "sport"),
        ({"by": "Result"}, "always look skilled"),
        ({"by": "profit"}, "always look skilled"),
        ({"by": ["sport"]}, "one column"),
    ],
)
def test_bad_options_are_refused(league, options, message):
    with pytest.raises(InputError, match=message):
        rank_bettors(league, **options)
