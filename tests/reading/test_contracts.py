"""Fills and the markets that settle them, worked by hand. Every file here is made up."""

import json

import pytest

from railbird import InputError, rank_bettors
from railbird.reading.formats.sources import Upload


def saved(records, name="fills.json"):
    return Upload(name, json.dumps(records).encode())


def fill(market, side, outcome, price, size):
    index = ["Yes", "No"].index(outcome)
    names = ("proxyWallet", "conditionId", "side", "outcome", "outcomeIndex", "price", "size")
    return dict(zip(names, ("0xa", market, side, outcome, index, price, size), strict=True))


# 100 Yes bought at 40 cents, of which 30 are sold at 70; 50 No that lose; and a market that is still open.
FILLS = saved(
    [
        fill("0x1", "BUY", "Yes", 0.4, 100),
        fill("0x1", "SELL", "Yes", 0.7, 30),
        fill("0x2", "BUY", "No", 0.2, 50),
        fill("0x3", "BUY", "No", 0.5, 10),
    ]
)
GAMMA = [
    {"conditionId": market, "closed": closed, "outcomes": '["Yes", "No"]', "outcomePrices": prices}
    for market, closed, prices in (
        ("0x1", True, '["1", "0"]'),
        ("0x2", True, '["1", "0"]'),
        ("0x3", False, '["0.6", "0.4"]'),
    )
]
PAYOUTS = [
    {"condition_id": market, "status": "resolved", "payouts": [1_000_000, 0]} for market in ("0x1", "0x2")
]


@pytest.mark.parametrize(
    "resolutions",
    [saved(GAMMA), saved({"data": PAYOUTS}), {"market": ["0x1", "0x2"], "winner": ["YES", "yes"]}],
)
def test_polymarket_fills_make_what_the_wallet_made(resolutions):
    ranking = rank_bettors(FILLS, resolutions=resolutions)
    assert ranking.table["profit"].item() == pytest.approx(-40 + 21 + 70 - 10)
    assert ranking.table["bets"].item() == 3


def test_fills_alone_are_refused_for_having_no_results():
    with pytest.raises(InputError, match=r"no results.*resolutions="):
        rank_bettors(FILLS)


def test_a_market_resolved_twice_over_is_refused():
    with pytest.raises(InputError, match="resolved in two ways"):
        rank_bettors(FILLS, resolutions={"market": ["0x1", "0x1"], "winner": ["Yes", "No"]})


def test_kalshi_fills_with_fees_a_scalar_result_and_overlapping_pulls():
    def kalshi(number, ticker, side, yes, count):
        prices = {"yes_price_dollars": f"{yes:.4f}", "no_price_dollars": f"{1 - yes:.4f}"}
        known = {"fill_id": f"f{number}", "ticker": ticker, "outcome_side": side, "count_fp": f"{count}.00"}
        return known | prices | {"fee_cost": "0.10"}

    fills = [kalshi(1, "A", "yes", 0.4, 10), kalshi(2, "A", "no", 0.7, 5), kalshi(3, "B", "no", 0.5, 20)]
    markets = [{"ticker": "A", "result": "yes"}, {"ticker": "B", "result": "scalar", "settlement_value": 25}]
    pulls = [saved({"fills": fills[:2]}, "1.json"), saved({"fills": fills[1:]}, "2.json")]
    table = rank_bettors(pulls, resolutions=saved({"markets": markets}), column={"bettor": ""}).table
    assert table["profit"].item() == pytest.approx(10 * 0.6 - 5 * 0.3 + 20 * 0.25 - 0.3)
