from types import SimpleNamespace

import polars as pl
import pytest

from railbird import InputError
from railbird.options.groups import Reading
from railbird.reading.formats.sources import Upload
from railbird.reading.racing.remarks import Remarks
from railbird.reading.racing.results import read_results


def read(*texts, **options):
    files, remarks = [Upload(f"{n}.csv", text.encode()) for n, text in enumerate(texts)], Remarks()
    return SimpleNamespace(runs=read_results(files, Reading(**options), remarks).runs, **vars(remarks))


def race(**columns):
    runners = len(next(iter(columns.values())))
    base = {"date": ["2025-01-01"] * runners, "race": ["1"] * runners, "horse": list("abcdefghij"[:runners])}
    return read_results(base | {"position": [str(n + 1) for n in range(runners)]} | columns).runs


def test_dead_heats_fallers_and_non_runners():
    runs = race(position=["1=", "1DH", "2nd", "4", "PU", "NR", None])
    assert runs["position"].to_list() == [1, 1, 3, 4, None, None, None]
    assert runs["ran"].to_list() == [True] * 5 + [False, True]
    assert runs["won"].to_list() == runs["placed"].to_list() == [True, True, False, False, False, None, False]


def test_a_race_with_no_winner_has_no_losers():
    runs = race(position=[None, "VOID"])
    assert runs["won"].to_list() == runs["placed"].to_list() == [None, None]


def test_flags_serve_where_there_is_no_order():
    runs = read("date,race,horse,won,placed\n2025-01-01,1,a,0,1\n2025-01-01,1,b,1,1\n2025-01-01,1,c,0,0").runs
    assert runs.select("position", "won", "placed").rows() == [
        (None, False, True),
        (None, True, True),
        (None, False, False),
    ]
    words = read(
        "date,race,horse,result\n2025-01-01,1,a,WINNER\n2025-01-01,1,b,LOSER\n2025-01-01,1,c,REMOVED"
    ).runs
    assert words.select("ran", "won", "placed").rows() == [
        (True, True, True),
        (True, False, False),
        (False, None, None),
    ]


@pytest.mark.parametrize(
    ("role", "cells", "values"),
    [
        (
            "distance",
            ["1200", "1,200m", "6f", "1m2½f", "1m", "5f 110y", "7"],
            [1200, 1200, 1207, 2112, 1609, 1106, 1408],
        ),
        ("weight", ["126", "9-0", "9st 2lb", "57kg", "57.0"], [126, 126, 128, 125.66, 125.66]),
        (
            "finish_seconds",
            ["83.25", "1:23.25", "1:0.22", "1.23.25", "0:59.67"],
            [83.25, 83.25, 60.22, 83.25, 59.67],
        ),
        ("win_odds", ["1.0", "2/1F", "4.5", "0", "SP"], [1, 3, 4.5, None, None]),
        ("race_class", ["Class 4", "2", "Group 3", "Maiden"], [4, 2, 0, None]),
    ],
)
def test_racing_spellings(role, cells, values):
    assert race(**{role: cells})[role].to_list() == pytest.approx(values, abs=0.01)


def test_both_rpscrape_layouts_make_one_history():
    old = """Date,Course,Off,Name,Class,Dist,Dist_M,Num,Pos,Ran,Horse,SP,Dec,Wgt,Lbs,Time,Jockey,OR
2020-06-03,kempton-aw,1:00,A Cup,Class 5,5f,1006,4,1,2,Tin Lantern (IRE),2/1F,3.00,9-4,130,0:59.67,A Rider,74
2020-06-03,kempton-aw,1:00,A Cup,Class 5,5f,1006,6,2,2,Slow Tide (GB),3/1,4.00,9-4,130,0:59.92,B Rider,74
2020-06-03,kempton-aw,1:35,A Cup,Class 4,6f,1207,1,1,1,Idle Kettle (GB),3/1,4.00,9-4,130,1:10.92,B Rider,74"""
    new = """date,course,race_id,off,ran,pos,horse_id,horse,lbs,time,dec,jockey_id,jockey,or
2022-04-30,Kempton (AW),811,5:50,2,1,34,TIN LANTERN (IRE),130,1:25.03,2.05,8,a rider(3),–
2022-04-30,Kempton (AW),811,5:50,2,2,37,Slow Tide (USA),119,1:25.09,71.00,9,B Rider,–"""
    runs = read(old, new).runs
    assert runs["event"].unique(maintain_order=True).to_list() == [
        "2020-06-03 kempton-aw 1:00",
        "2020-06-03 kempton-aw 1:35",
        "811",
    ]
    assert runs["identity"][0] == runs["identity"][3]
    assert runs.select(pl.col("identity", "course", "jockey").n_unique()).row(0) == (4, 1, 2)
    assert runs.select("finish_seconds", "win_odds", "weight", "distance").row(0) == (59.67, 3, 130, 1006)


def test_ids_part_namesakes_and_names_bridge_systems_of_ids():
    head = "date,race,horse_id,horse,position\n"
    first = head + "2025-01-01,1,1,Star,1\n2025-01-01,1,2,Moon,2\n2025-01-02,2,3,Star,1"
    one, two, three, moon, sun = read(first, head + "2025-02-01,3,1,Moon,1\n2025-02-01,3,2,Sun,2").runs[
        "identity"
    ]
    assert moon == two
    assert len({one, two, three, sun}) == 4


def test_race_numbers_are_told_apart_by_day_and_course():
    text = "date,course,race,horse,pos\n2025-01-01,Ayr,1,a,1\n2025-01-01,York,1,b,1\n2025-01-02,Ayr,1,a,1"
    assert read(text).runs["event"].to_list() == [
        "2025-01-01 Ayr 1",
        "2025-01-01 York 1",
        "2025-01-02 Ayr 1",
    ]


def test_a_repeat_counts_once_and_is_reported():
    results = read(
        "date,race,horse,pos\n2025-01-01,1,a,\n2025-01-01,1,b,2\n2025-01-01,1,A,1",
        "date,race,horse,pos\n2025-01-01,x,b,2",
    )
    assert results.runs.select("horse", "won").rows() == [("b", False), ("A", True)]
    assert [(row["file"], row["line"]) for row in results.skipped] == [("0.csv", 2), ("1.csv", 2)]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"position": ["1", "soon"]}, 'position "soon" must be a finishing position'),
        ({"win_odds": ["long", "short"]}, 'win_odds "long" must be 1 or more'),
        ({"date": ["2025-01-01", None]}, "names no race or no day"),
        ({"position": list("112233")}, "looks like several races"),
    ],
)
def test_refusals(columns, message):
    with pytest.raises(InputError, match=message):
        race(**columns)


@pytest.mark.parametrize("times", [["17.15", "17.30"], ["29.85", "30.10"]])
def test_a_dogs_time_is_no_time_of_day(times):
    runs = race(time=times)
    assert runs.select("event", "finish_seconds").rows() == [("1", float(time)) for time in times]


def test_the_winner_alone_does_not_show_who_placed():
    assert race(position=["1", *[None] * 7])["placed"].to_list() == [True, *[None] * 7]


def test_flags_show_the_places_paid():
    runs = race(position=[None] * 9, won=[1] + [0] * 8, placed=[1, 1] + [0] * 7)
    assert set(runs["places_paid"]) == {2}


def test_dividends_for_a_ticket_of_ten_are_refused():
    with pytest.raises(InputError, match="more than the win price"):
        race(win_odds=[3.5, 6.0], place_dividend=[15.5, 22.0])
