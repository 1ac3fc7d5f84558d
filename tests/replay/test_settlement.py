import polars as pl
import pytest

from railbird.betting.schemas import with_prices
from railbird.betting.settlement import net_profits
from railbird.odds.finishing import BENTER
from railbird.reading.racing.results import read_results
from railbird.replay import offers as replay_offers


def race(positions, **columns):
    """One race as it is offered for betting, with the market's own chances."""
    horses = [f"h{number}" for number in range(len(positions))]
    columns = {"win_odds": [len(horses) / 1.2] * len(horses), "places_paid": [3] * len(horses)} | columns
    table = {"date": ["2025-01-01"] * len(horses), "race_id": ["r"] * len(horses), "horse": horses}
    results = read_results(table | {"position": [str(each) for each in positions]} | columns)
    even = pl.when("ran").then(1 / pl.col("ran").sum())
    chances = dict.fromkeys(("p_market", "p_final", "p_win", "p_place"), even)
    runs = with_prices(results.outcomes(), results.quotes())
    return runs.with_columns(**chances, horse="name", **BENTER._asdict())


def offers(runs, markets):
    return replay_offers.offers(runs, markets, replay_offers.Terms())


def settle(on_offer, commission=0.0, **stakes):
    bets = on_offer.filter(pl.col("horse").is_in(list(stakes)))
    stake = pl.col("horse").replace_strict(stakes, return_dtype=pl.Float64)
    return (
        bets.select(net_profits(stake, pl.col("payout"), market=["event"], commission=commission))
        .to_series()
        .to_list()
    )


def test_a_lay_of_a_dead_heater_pays_half_the_stake_at_full_odds():
    on_offer = offers(race([1, 1, 3], win_odds=[2.28, 2.5, 4.0]), ["win"])
    assert settle(on_offer, h0=-2) == pytest.approx([-0.28])


@pytest.mark.parametrize("positions", [[1, 2, 3, 3, 5, 6], [1, 2, 3, 3, 4, 5]])
def test_a_tie_for_the_last_place_halves_only_the_tied(positions):
    on_offer = offers(race(positions, place_odds=[1.2, 3.0, 3.0, 1.5, 2.0, 2.0]), ["place"])
    assert settle(on_offer, h1=10, h2=10, h4=10) == pytest.approx([20, 5, -10])


def test_a_tie_for_first_leaves_both_fully_placed():
    on_offer = offers(race([1, 1, 2, 3, 4, "PU"], place_odds=[1.8] * 6), ["place"])
    assert on_offer["payout"].to_list() == [1.8, 1.8, 1.8, 0, 0, 0]


def test_an_unknown_result_is_void_and_never_a_loss():
    assert settle(offers(race(["", "", ""]), ["win"]), h0=10, h1=5) == [0, 0]


def test_a_faller_loses_and_a_non_runner_is_not_bet():
    on_offer = offers(race([1, "F", "NR"], win_odds=[1.8, 1.8, None]), ["win"])
    assert settle(on_offer, h1=10, h2=10) == [-10]


def test_a_priced_non_runner_cuts_the_other_prices_but_never_below_1_01():
    fair = offers(race([1, 2, "NR"], win_odds=[2.0, 4.0, 4.0]), ["win"])
    assert fair["odds"].to_list() == pytest.approx([1.5, 3.0])
    short = offers(race([1, 2, "NR"], win_odds=[1.2, 30.0, 2.0]), ["win"])
    assert short["odds"][0] == 1.01


def test_commission_is_charged_on_the_net_win_only():
    on_offer = offers(race([1, 2, 3], win_odds=[3.0, 2.5, 2.5]), ["win"])
    assert sum(settle(on_offer, commission=0.05, h0=10, h1=10)) == pytest.approx(9.5)
    assert sum(settle(on_offer, commission=0.05, h0=10, h1=30)) == pytest.approx(-10)


def test_a_book_under_100_percent_is_no_sure_win_and_pays_no_more():
    on_offer = offers(race([1, 2], win_odds=[2.5, 2.5]), ["win"])
    assert on_offer["price"].to_list() == pytest.approx([2, 2])
    assert settle(on_offer, h0=10) == pytest.approx([10])


def test_a_race_with_a_price_missing_offers_nothing():
    assert offers(race([1, 2, 3], win_odds=[5.0, None, None]), ["win"]).is_empty()


@pytest.mark.parametrize("column", ["place_dividend", "place_odds"])
def test_a_dividend_settles_a_bet_and_never_chooses_one(column):
    on_offer = offers(race([1, 2, 3, 4, 5, 6], **{column: [9.0, 1.5, 2.5, None, None, None]}), ["place"])
    assert on_offer["price"].to_list() == pytest.approx([2 / 1.2] * 6)
    assert settle(on_offer, h0=10, h5=10) == [80, -10]


def test_a_place_market_with_a_dividend_missing_is_void_as_a_whole():
    on_offer = offers(race([1, 2, 3, 4, 5, 6], place_dividend=[2.0, None, 2.5, None, None, None]), ["place"])
    assert settle(on_offer, h0=10, h1=10, h5=10) == [0, 0, 0]


def test_a_withdrawal_cuts_place_winnings_by_its_chance_of_a_place():
    on_offer = offers(race([1, 2, 3, 4, 5, "NR"], place_odds=[2.0] * 6), ["place"])
    assert on_offer["odds"].to_list() == pytest.approx([1.5] * 5)
