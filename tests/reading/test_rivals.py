"""Which rows of a slate are rivals, and which share an event. Every slate here is made up."""

import polars as pl
import pytest

from railbird import size_slate
from railbird.options.groups import SlateReading
from railbird.reading.formats.sources import Upload
from railbird.reading.slate.reader import read_slate


def slate(text):
    return Upload("day.csv", text.replace(" / ", "\n").encode())


def two(headings, first, second, chances=(0.45, 0.4)):
    return f"{headings},odds,probability / {first},2.6,{chances[0]} / {second},2.9,{chances[1]}"


def relation(text, **options):
    listing = read_slate(slate(text), SlateReading(**options))[0].listing
    if listing.market_code[0] == listing.market_code[1]:
        return "rivals"
    return "together" if listing.event_code[0] == listing.event_code[1] else "apart"


GAME = "event,market,selection"
RELATIONS = {
    "rivals": [
        two("market,selection", "R1,A", "R1,B"),
        two("race,horse", "Fernley,Over 2 You", "Fernley,Top 3 Kite"),
        two("market,selection", "Fernley 2:05 Handicap,A", "Fernley 2:05 Handicap,B"),
        two("match,pick", "Leeds v Hull,Leeds", "Leeds v Hull,Draw"),
        two(GAME, "Leeds v Hull,Correct score,1-0", "Leeds v Hull,Correct score,2-1"),
        two(GAME, "Leeds v Hull,First goalscorer,Kay", "Leeds v Hull,First goalscorer,Roe"),
        two(GAME, "The Open,Winner,Kay", "The Open,Winner,Roe"),
        two(GAME, "A v B,Total goals,Over 2.5", "A v B,Total goals,Under 2.5", (0.55, 0.45)),
        two(GAME, "A v B,Spread,A -3.5", "A v B,Spread,B +3.5", (0.55, 0.45)),
    ],
    "together": [
        two("market,selection", "Leeds v Hull,Leeds", "Leeds v Hull,Over 2.5"),
        two("match,pick", "Leeds - Hull,Leeds", "Leeds - Hull,Kay"),
        two(GAME, "The Open,Top 10 finish,Kay", "The Open,Top 10 finish,Roe"),
        two("market,selection", "Masters top-20,Kay", "Masters top-20,Roe"),
        two("market,selection", "To make the cut,Kay", "To make the cut,Roe"),
        two("race,market,horse", "R1,Top 4,A", "R1,Top 4,B"),
        two(GAME, "A v B,Double chance,1X", "A v B,Double chance,X2", (0.7, 0.6)),
        two(GAME, "A v B,Something new,Kay", "A v B,Something new,Roe"),
        two(GAME, "A v B,Total goals,Over 2.5", "A v B,Total goals,Under 3.5", (0.4, 0.6)),
        two(f"{GAME},player,line", "A v B,Points,Over,Kay,20.5", "A v B,Points,Under,Roe,20.5", (0.5, 0.5)),
        two("market,selection", "Moneyline,Leeds", "Moneyline,York"),
        two("market,selection", "Leeds v Hull - Match odds,Leeds", "Leeds vs Hull Over/Under 2.5,Over"),
        two(GAME, "Leeds v Hull,1X2,Leeds", "HULL @ LEEDS,BTTS,Yes"),
        two("time,event,pick", "15:00,Leeds - Hull,Leeds", "15:00,Leeds - Hull,Kay"),
        two("horse", "A", "B", (0.6, 0.6)),
        two("market,selection", "ML,Leeds", "ML,York"),
        two("market,horse", "Win,A", "Win,B"),
        two("pick", "Leeds", "York"),
        two("pick", "Leeds", "Over 2.5", (0.6, 0.6)),
    ],
    "apart": [
        two("market,selection", "R1,A", "R2,A"),
        two("race,horse", "2:30 at Fernley,A", "3:30 at Fernley,B"),
        two("date,course,market,selection", "2025-05-01,Fernley,R1,A", "2025-05-01,Fernley,R2,B"),
        two(GAME, "Leeds v Hull,1X2,Leeds", "York v Bury,1X2,York"),
        two(GAME, "Man City v Real Madrid,1X2,Home", "Man Utd v Real Betis,1X2,Home"),
        two("pick", "Leeds", "York", (0.6, 0.6)),
    ],
}


@pytest.mark.parametrize(
    ("text", "expected"), [(text, kind) for kind, texts in RELATIONS.items() for text in texts]
)
def test_relation(text, expected):
    assert relation(text) == expected


def test_the_options_settle_doubt_and_known_rivals_stay_rivals():
    doubtful, race = two(GAME, "A v B,Specials,Kay", "A v B,Specials,Roe"), two("race,horse", "R1,A", "R1,B")
    assert [relation(doubtful, independent=each) for each in (True, False)] == ["apart", "rivals"]
    assert relation(race, independent=True) == "rivals"


@pytest.mark.parametrize(
    "text",
    [
        "market,selection,probability,Alpha,Alpha max,Beta,Gamma / R1,A,0.45,2.5,10,2.4,2.0",
        "market,selection,probability,Gamma odds,Beta odds,Alpha odds,Alpha limit / R1,A,45%,Evs,7/5,6/4,10",
        "race,horse,p,bookie,odds,limit / R1,A,0.45,Beta,2.4, / R1,A,,Alpha,2.5,10 / R1,A,,Cy,2.4,",
    ],
)
def test_the_best_price_is_taken_to_its_limit_and_then_the_next(text):
    table = size_slate(slate(text), 1000, kelly=1).table.filter(pl.col("stake") > 0)
    assert dict(table.select("bookmaker", "stake").rows()) == {
        "Alpha": 10,
        "Beta": pytest.approx(46.75, abs=0.02),
    }
    assert table["worst_odds"].to_list() == pytest.approx([1 / 0.45] * 2)


def test_other_figures_are_no_bookmakers():
    table = size_slate(
        slate("race,horse,probability,Draw,Opening odds,Current odds / R1,A,0.45,2,2.9,2.4"),
        1000,
        column={"odds": "Current odds"},
    ).table
    assert (table["odds"].item(), "bookmaker" in table) == (2.4, False)
