from itertools import permutations

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize

import railbird
from railbird import InputError, price_exotics
from railbird.odds.exotics import POOLS
from railbird.odds.finishing import usual_law

WIN = np.array([0.34, 0.24, 0.17, 0.12, 0.08, 0.05])
CARD = {"number": [1, 2, 3, 4, 5, 6], "probability": WIN}


def orders(win=WIN):
    """Every finishing order's chance, straight from the law's definition."""
    z, (a, b, c, d) = np.log(win * len(win)), usual_law()
    strengths = [win, np.exp(a * z + b * z**2), *[np.exp(c * z + d * z**2)] * len(win)]
    return {
        tuple(runner + 1 for runner in order): np.prod(
            [strengths[at][order[at]] / strengths[at][list(order[at:])].sum() for at in range(len(win))]
        )
        for order in permutations(range(len(win)))
    }


def pays(pool, ticket, order):
    named = tuple(map(int, ticket.split("-")))
    if pool in ("exacta", "trifecta", "quartet", "win"):
        return named == order[: len(named)]
    return set(named) <= set(order[: 3 if pool == "quinella_place" else len(named)])


def chance(pool, *tickets):
    return sum(p for order, p in orders().items() if any(pays(pool, each, order) for each in tickets))


@pytest.mark.parametrize("pool", POOLS)
def test_every_ticket_has_the_chance_of_the_orders_that_pay_it(pool):
    table, law = price_exotics(CARD, pool=pool).table, orders()
    right = [sum(p for order, p in law.items() if pays(pool, ticket, order)) for ticket in table["ticket"]]
    assert table["probability"].to_list() == pytest.approx(right)
    assert table["probability"].sum() == pytest.approx(3 if pool == "quinella_place" else 1)
    assert (table["fair_odds"] * table["probability"]).to_list() == pytest.approx([1] * len(table))


@pytest.mark.parametrize(
    ("pool", "written", "tickets"),
    [
        ("trifecta", "3/1/2", "3-1-2"),
        ("Tierce", "03 01 02", "3-1-2"),
        ("quinella", "4-2", "2-4"),
        ("exacta", "BOX 1-4", "1-4 4-1"),
        ("trifecta", "1 with 4,5", "1-4-5 1-5-4"),
        ("trifecta", "1,2 / 1,2 / 6", "1-2-6 2-1-6"),
        ("exacta", "2 with ALL", "2-1 2-3 2-4 2-5 2-6"),
        ("trio", "1 > 2,3,4", "1-2-3 1-2-4 1-3-4"),
        ("trio", "1,2,3,4", "1-2-3 1-2-4 1-3-4 2-3-4"),
        ("quinella_place", "box 1,2,3", "1-2 1-3 2-3"),
    ],
)
def test_boxes_wheels_and_bankers_are_their_single_tickets(pool, written, tickets):
    row = price_exotics(CARD, pool=pool, ticket=[written]).table.row(0, named=True)
    assert (row["ticket"], row["cost"]) == (written, len(tickets.split()))
    assert row["probability"] == pytest.approx(chance(row["pool"], *tickets.split()))


@pytest.mark.parametrize("written", ["1-1-2", "1-2", "first", "1-2-3-4"])
def test_what_is_no_ticket_is_refused(written):
    with pytest.raises(InputError, match=written):
        price_exotics(CARD, ticket=[written])


def test_a_non_runner_leaves_the_field_and_its_tickets_are_reported():
    card = {"number": ["1", "2", "3", "4"], "odds": ["2.0", "NR", "3.0", "4.0"]}
    result = price_exotics(card, pool="exacta", ticket=["1-2", "box 1-2-3"])
    without = price_exotics({"number": [1, 3, 4], "odds": [2.0, 3.0, 4.0]}, pool="quinella", ticket=["1-3"])
    assert result.table["probability"].to_list() == [None, pytest.approx(without.table["probability"].item())]
    assert result.table["cost"].to_list() == [None, 2]
    assert len(result.skipped) == 3


def test_a_coupled_entry_finishes_when_its_first_runner_does():
    card = CARD | {"number": ["1", "1A", "2", "3", "4", "5"]}
    right = sum(p for order, p in orders().items() if order[0] == 3 and order[1] in (1, 2))
    assert price_exotics(card, pool="exacta", ticket=["2-1"]).table["probability"].item() == pytest.approx(
        right
    )


@pytest.mark.parametrize("column", [{"probability": [0.3, 0.2, 0.1]}, {"odds": [4.0, 5.0, 9.0]}])
def test_part_of_a_field_is_refused(column):
    with pytest.raises(InputError, match="whole field"):
        price_exotics({"number": [1, 2, 3], **column}, pool="exacta")


def test_a_pool_that_agrees_with_us_offers_no_bet():
    tickets = price_exotics(CARD).table.select("ticket", odds=0.75 * pl.col("fair_odds"))
    result = price_exotics(CARD, tickets=tickets, bankroll=1000)
    assert result.table["edge"].to_list() == pytest.approx([-0.25] * 120)
    assert result.table["stake"].sum() == 0


def test_one_generous_price_is_mostly_believed_to_know_something():
    tickets = {"ticket": ["1-2"], "odds": [1.3 / chance("exacta", "1-2")]}
    assert price_exotics(CARD, pool="exacta", tickets=tickets).table["edge"].item() < 0
    assert price_exotics(CARD, pool="exacta", tickets=tickets, trust=1).table["edge"].item() == pytest.approx(
        0.3
    )


@pytest.mark.parametrize("size", [None, 3000.0])
def test_stakes_in_several_pools_are_those_of_a_search_over_every_order(size):
    bets = [
        ("exacta", "1-2"),
        ("exacta", "2-1"),
        ("quinella", "1-2"),
        ("trio", "1-3-4"),
        ("trifecta", "1-2-3"),
    ]
    odds = np.array([1.25, 1.4, 1.3, 1.5, 1.6]) / [chance(*bet) for bet in bets]
    tickets = pl.DataFrame(bets, ["pool", "ticket"], orient="row").with_columns(odds=odds, pool_size=size)
    card = CARD | {"odds": [3.5, None, None, None, None, None]}
    result = price_exotics(card, tickets=tickets, bankroll=1000, kelly=1, trust=1, takeout=0.2)

    bets, odds, law = [*bets, ("win", "1")], np.append(odds, 3.5), orders()
    paid = np.array([[pays(*bet, order) for bet in bets] for order in law])
    together = np.array([[one[0] == other[0] for other in bets] for one in bets])

    def loss(stakes):
        prices = odds.copy()
        if size:
            prices[:5] = (0.8 * (size + together @ stakes) / (0.8 * size / odds + stakes))[:5]
        return (
            -1e4
            * np.fromiter(law.values(), float)
            @ np.log1p((paid @ (stakes * prices) - stakes.sum()) / 1000)
        )

    best = minimize(loss, np.ones(6), bounds=[(0, 150)] * 6, options={"ftol": 1e-14})
    assert (1000 * result.table["fraction"]).to_list() == pytest.approx(best.x, abs=0.02)


def test_default_stakes_are_within_the_unit_and_less_than_kellys():
    tickets = (
        price_exotics(CARD, pool="exacta").table.select("ticket", odds=1.3 * pl.col("fair_odds")).head(5)
    )
    usual, kelly = (
        price_exotics(
            CARD, pool="exacta", tickets=tickets, bankroll=10_000, trust=1, round_to=10, kelly=k
        ).table["stake"]
        for k in (None, 1)
    )
    assert 0 < usual.sum() < kelly.sum()
    assert (usual % 10 == 0).all()


TOTE = {"market": ["R1"], "selection": ["A"], "odds": [10.0], "probability": [0.15], "pool_size": [5000.0]}


def test_a_bet_is_sized_at_the_dividend_that_it_leaves():
    row = railbird.size_slate(TOTE, bankroll=1e5, kelly=1, takeout=0.175).table.row(0, named=True)
    assert row["stake"] == pytest.approx(102.37, abs=0.01)
    assert row["odds_after"] == pytest.approx(0.825 * 5102.37 / (412.5 + 102.37), abs=1e-3)


def test_breakage_lowers_a_stake_and_a_rebate_raises_it():
    low, plain, high = (
        railbird.size_slate(TOTE, bankroll=1e5, kelly=1, **terms).table["stake"].item()
        for terms in ({"breakage": 0.5}, {}, {"rebate": 0.05})
    )
    assert low < plain < high


def test_two_runners_in_one_pool_feed_each_others_dividend():
    odds, chances = np.array([10.0, 4.0]), np.array([0.15, 0.33])
    bets = {"market": ["R1"] * 2, "selection": ["A", "B"], "odds": odds, "probability": chances}

    def loss(stakes):
        prices = 0.8 * (5000 + stakes.sum()) / (4000 / odds + stakes)
        return (
            -1e6 * np.append(chances, 0.52) @ np.log1p((np.append(stakes * prices, 0) - stakes.sum()) / 1e4)
        )

    got = railbird.size_slate(bets | {"pool_size": [5000.0] * 2}, bankroll=1e4, kelly=1, takeout=0.2)
    assert got.table["stake"].to_list() == pytest.approx(
        minimize(loss, [50, 50], method="Nelder-Mead").x, abs=0.02
    )


def test_races_and_numbers_saved_with_a_point_are_the_same():
    card = {"race": ["2"] * 3, "number": ["1", "2", "3"], "probability": [0.5, 0.3, 0.2]}
    pointed = card | {name: [f"{each}.0" for each in card[name]] for name in ("race", "number")}
    for field, race in ((card, "2.0"), (pointed, "2")):
        priced = price_exotics(field, tickets={"race": [race], "ticket": ["1-2-3"]}).table
        assert priced["probability"].item() == price_exotics(card, ticket="1-2-3").table["probability"].item()


def test_a_typed_ticket_is_never_dropped_for_a_table():
    card = {"number": [1, 2, 3], "probability": [0.5, 0.3, 0.2]}
    with pytest.raises(ValueError, match="cannot go with tickets"):
        price_exotics(card, ticket="1-2-3", tickets={"ticket": ["3-2-1"]})
