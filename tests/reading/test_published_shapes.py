"""Racing files in the shapes that their publishers give them. Every file here is made up."""

import json

import polars as pl
import pytest

from railbird import InputError, backtest, convert_odds, rate_card
from railbird.reading.formats.sources import Upload
from railbird.reading.racing.remarks import Remarks
from railbird.reading.racing.results import read_results

ODDS = [2.5, 4.0, 6.0, 8.0, 12.0, 15.0, 21.0, 34.0]


def races(count=30, runners=8):
    """Each day has one race of new horses, which finish in the order of their prices."""
    return pl.DataFrame(
        {
            "date": f"2025-01-{day + 1:02}",
            "race_id": str(day),
            "horse": f"Horse {day}x{n}",
            "position": str(n + 1),
            "odds": str(ODDS[n]),
        }
        for day in range(count)
        for n in range(runners)
    )


def changed(table, row, **cells):
    for name, value in cells.items():
        table = table.with_columns(
            pl.when(pl.int_range(pl.len()) == row).then(pl.lit(value)).otherwise(name).alias(name)
        )
    return table


def read(source):
    return read_results(source, remarks=(remarks := Remarks())).runs, remarks


def saved(document, name="day.json"):
    return Upload(name, json.dumps(document).encode())


@pytest.mark.parametrize(
    ("cells", "lost"),
    [({"position": "soon"}, 1), ({"horse": None}, 1), ({"race_id": None}, 1), ({"odds": "inf"}, 0)],
)
def test_a_bad_cell_costs_its_whole_race_or_only_itself(cells, lost):
    runs, remarks = read(changed(races(), 10, **cells))
    assert (runs["event"].n_unique(), len(runs), len(remarks.skipped)) == (
        30 - lost,
        240 - 8 * lost,
        8 * lost or 1,
    )


def test_a_race_that_lacks_a_runner_is_named_and_never_bet_on():
    table = races().filter(pl.col("horse") != "Horse 3x5")
    chances = table.with_columns(p_win=pl.when(position="1").then(0.44).otherwise(0.08))
    replay = backtest(table, forecasts=chances, flat=0.01)
    assert ("3" in replay.table["event"], replay.summary["races_on_offer"]) == (False, 29)
    assert "fewer runners than ran in 1 of 30" in replay.summary["notes"][0]


@pytest.mark.parametrize(
    ("words", "positions", "ran"),
    [
        (["1 DH", "1 平頭馬", "3", "PU", "WV-A"], [1, 1, 3, None, None], 4),
        (["１", "2(同)", "2(降)", "中止", "取消"], [1, 2, 2, None, None], 4),
        (["1er", "2e ex aequo", "2ème", "DAI", "Non partant"], [1, 2, 2, None, None], 4),
    ],
)
def test_each_countrys_words(words, positions, ran):
    runs, _ = read(races(1, 5).with_columns(position=pl.Series(words)))
    assert (runs["position"].to_list(), runs["ran"].sum()) == (positions, ran)


def test_namesakes_born_years_apart_are_two_horses():
    table = races(3, 5).with_columns(
        horse=pl.col("horse").str.replace(r"\d+x0", "Kite"),
        age=pl.col("race_id").replace({"0": "9", "1": "3", "2": "9"}),
    )
    first, second, third = read(table)[0].filter(horse="Horse Kite")["identity"]
    assert first == third != second
    card = rate_card({"horse": ["Horse Kite"], "age": [9], "date": ["2025-02-01"]}, table)
    assert card.table["past_runs"].item() == 2


def test_a_race_under_two_dates_counts_once():
    table = races()
    runs, remarks = read(
        pl.concat(
            [table, table.filter(race_id="9").with_columns(date=pl.lit("2024-12-25"), race_id=pl.lit("x"))]
        )
    )
    assert (len(runs), {row["reason"] for row in remarks.skipped}) == (
        240,
        {"the same race is there again on 2025-01-10"},
    )


@pytest.mark.parametrize(
    ("runners", "columns", "places"),
    [
        (7, {}, 2),
        (7, {"course": ["Sha Tin"] * 7}, 3),
        (8, {"position": list("12335678"), "place_dividend": [1.2, 1.5, 1.4, 1.6, *[None] * 4]}, 3),
        (
            8,
            {"place_odds": [1.45, 2.1, 3.0, 3.9, 5.7, 7.0, 9.8, 16.0], "placed": [1, 1, 0, 0, 0, 0, 0, 0]},
            2,
        ),
    ],
)
def test_places_paid(runners, columns, places):
    runs, _ = read(races(1, runners).with_columns(pl.Series(name, cells) for name, cells in columns.items()))
    assert runs["places_paid"].unique().item() == places


def test_odds_to_one_are_known_by_their_book():
    table = races().with_columns(
        odds=pl.Series([0.8, 3.0, 5.0, 8.0, 15.0, 20.0, 30.0, 50.0] * 30).cast(pl.String)
    )
    assert read(table)[0]["win_odds"].head(2).to_list() == [1.8, 4]
    with pytest.raises(InputError, match="may be odds to 1"):
        read(table.with_columns(pl.col("odds").replace("0.8", "1.1")))


def test_a_day_of_races_with_each_runners_bookmakers():
    def runner(name, *prices):
        quotes = [{"bookmaker": "AB"[at], "decimal": price} for at, price in enumerate(prices)]
        return {
            "horse": name,
            "form": "1-23",
            "odds": quotes,
            "owners": [{"name": "X", "date": "2020-01-01"}],
        }

    day = {"meetings": [{"course": "Fernley", "races": [
        {"name": "The Cup", "off": "1:30", "runners": [runner("Kite", 1.8, 1.9), runner("Fox", 2.0, 1.9)]},
        {"name": "The Plate", "off": "2:05", "runners": [runner("Wren", 1.5), runner("Owl")]},
    ]}]}  # fmt: skip
    table = rate_card(saved(day)).table
    assert table.select("horse", "odds").rows() == [("Kite", 1.9), ("Fox", 2.0), ("Wren", 1.5), ("Owl", None)]
    assert table["race"].n_unique() == 2


def test_a_file_for_each_race_is_known_by_its_name():
    def file(name, *horses):
        runners = [
            {"nom": horse, "numPmu": n + 1, "race": "TROTTEUR", "ordreArrivee": n + 1}
            for n, horse in enumerate(horses)
        ]
        return saved({"participants": runners}, name)

    runs, _ = read([file("31122023_R1_C1.json", "A", "B"), file("31122023_R1_C2.json", "C", "D")])
    assert (runs["event"].n_unique(), str(runs["date"].unique().item())) == (2, "2023-12-31")


MATCHES = Upload(
    "E0.csv",
    b"Date,HomeTeam,AwayTeam,FTHG,FTAG,B365H,B365D,B365A,PSH,PSD,PSA,PSCH,PSCD,PSCA,p_home,p_draw,p_away\n"
    b"15/03/2025,Leeds,Hull,2,0,1.9,3.5,4.0,2.0,3.5,4.0,1.8,3.7,5.0,0.56,0.24,0.2\n"
    b"16/03/2025,York,Bury,1,1,2.4,3.3,2.9,2.5,3.4,3.0,2.5,3.4,3.0,0.45,0.25,0.3\n",
)


def test_a_match_on_each_row():
    assert convert_odds(MATCHES).summary["markets"] == 6
    with pytest.raises(InputError, match="bookmakers="):
        backtest(MATCHES, forecasts=MATCHES)
    bets = backtest(MATCHES, forecasts=MATCHES, bookmakers="PS", flat=0.01).table
    assert bets.select("selection", "odds", "profit").rows() == [("Leeds", 2.0, 10), ("York", 2.5, -10)]


def test_the_direction_of_form_is_said_and_can_be_turned():
    card = {"horse": ["Rising", "Falling"], "form": ["9961", "1699"]}
    usual, turned = rate_card(card), rate_card(card, form_order="latest_first")
    assert "latest run last" in usual.summary["notes"][0]
    assert usual.table["p_form"].to_list() == pytest.approx(turned.table["p_form"].reverse().to_list())
    assert usual.table["p_form"][0] > 0.5
