from types import SimpleNamespace

import pytest

from railbird import InputError, rate_card
from railbird.api.histories import history_for_card
from railbird.options.groups import Modelling, Reading
from railbird.reading.formats.sources import Upload
from railbird.reading.racing.cards import read_card
from railbird.reading.racing.remarks import Remarks
from railbird.shelves import Shelf

CAREER = ("times_placed", "times_unplaced", "wins", "seconds")
HISTORY = {"date": ["2025-01-01"] * 2, "race": [1, 1], "horse": ["Azamaara (IRE)", "O'Dea"], "pos": [1, 2]}


def read(text, history=None, **options):
    remarks, past = (
        Remarks(),
        history and history_for_card(history, Reading(**options), Modelling(), Remarks(), Shelf())[0],
    )
    runners = read_card(Upload("card.csv", text.encode()), Reading(**options), remarks, past)
    return SimpleNamespace(runners=runners, history=past and past.runs, **vars(remarks))


@pytest.mark.parametrize(
    "text",
    [
        "Horse,Runs,Win,Place,Show\na,23,7,5,2",
        "horse,starts,1st,2nd,3rd\na,23,7,5,2",
        "horse,record\na,23: 7-5-2",
        "horse,record\na,7-5-2-23",
        "horse,career\na,23-7-5-2",
        "horse,form\na,23: 7-5-2",
        "horse,record\na,23 7 5 2 $45000",
        "Dog,Starts,Wins,Places,Shows\na,23,7,5,2",
    ],
)
def test_one_record_in_many_spellings(text):
    assert read(text).runners.select(CAREER).row(0) == (14, 9, 7, 5)


def test_an_empty_count_is_none_but_an_empty_record_is_unknown():
    runners = read("horse,runs,wins,seconds,thirds\na,4,,1,\nb,,,,").runners
    assert runners.select(CAREER).rows() == [(1, 3, 0, 1), (None,) * 4]


@pytest.mark.parametrize(
    ("form", "finishes"),
    [
        ("/31P-2", (2, 10, 1, 3, None)),
        ("14067-", (7, 6, 10, 4, 1)),
        ("3/12/WV/1/PU", (3, 12, 1, 10, None)),
        ("312.0", (2, 1, 3, None, None)),
        ("1p3p(23)Da0p", (1, 3, 10, 10, None)),
        ("1-12-3", (3, 12, 1, None, None)),
        ("1-12", (2, 1, 1, None, None)),
        ("2T34", (4, 3, 2, None, None)),
    ],
)
def test_form_is_read_latest_first(form, finishes):
    assert read(f"horse,form\na,{form}").runners.select(f"finish_{n}" for n in range(1, 6)).row(0) == finishes


def test_non_runners_are_reported_and_leave_the_field():
    card = read("race,horse,odds\n1,a,2/1\n,b,NR\n,c,3/1\n,d,4/1\n,e,5/1\n2,f,1.0")
    assert card.runners.select("race", "places_paid").rows() == [("1", 1)] * 4 + [("2", 1)]
    assert [(row["line"], row["reason"]) for row in card.skipped] == [(3, "b is a non-runner")]


def test_names_match_across_files():
    card = read("horse\nazamaara\n2. O’DEA (GB)\nAzamaara (FR)", HISTORY)
    *known, new = card.runners["identity"]
    assert (known, new in known) == (card.history["identity"].to_list(), False)


def test_columns_are_named_for_either_file():
    history = {"When": HISTORY["date"], "race": [1, 1], "horse": ["a", "b"], "Came": [1, 2]}
    with pytest.raises(InputError, match=r"column=..history\.date"):
        rate_card({"horse": ["a"]}, history, column={"position": "Came"})
    card = rate_card(
        {"Nag": ["a"]}, history, column={"horse": "Nag", "history.date": "When", "position": "Came"}
    )
    assert card.table["past_runs"].item() == 1


def test_the_cards_format_of_odds_is_not_forced_on_the_history():
    card = read("horse,odds\na,150\nb,200", HISTORY | {"odds": ["1.5", "101"]}, odds_format="american")
    assert (card.runners["win_odds"].to_list(), card.history["win_odds"].to_list()) == ([2.5, 3], [1.5, 101])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("horse,runs,wins,seconds,thirds\na,3,2,1,1", 'line 2: runs "3" is fewer than'),
        ("horse,runs,wins,seconds,thirds\na,3,-1,1,1", 'line 2: wins "-1"'),
        ("horse,runs,wins\na,3,1", "no seconds column"),
        ("horse,record\na,3: 2-1-1", "more wins, seconds and thirds than starts"),
        ("horse,form\na,great", 'form "great"'),
        ("horse,odds\na,2.5\nA,3.5", 'line 3: horse "A" is in its race twice'),
        ("horse,odds\na,0.2\nb,soon\nc,late", 'line 2: odds "0.2"'),
        ("horse,odds\n" + "".join(f"h{n},3.5\n" for n in range(8)), "looks like several races"),
        ("horse,odds\na,NR", "every horse is a non-runner"),
        ("horse,colour\na,bay", "no runs column"),
        ("horse,odds\n" + "".join(f"h{n},9.5\n" for n in range(201)), "limit of 200 runners"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("heading", "rows", "placed"),
    [
        ("places", "a,10,2,3\nb,8,0,1", [5, 1]),
        ("places", "a,4,2,3\nb,8,0,1", [3, 1]),
        ("placed", "a,10,2,3\nb,8,0,1", [3, 1]),
        ("placed", "a,10,2,3\nb,8,1,0", [5, 1]),
    ],
)
def test_one_column_of_places_counts_the_wins_or_not_as_its_figures_allow(heading, rows, placed):
    assert read(f"horse,runs,wins,{heading}\n{rows}").runners["times_placed"].to_list() == placed


def test_win_and_place_with_no_runs_are_prices():
    runners = read("Horse,Win,Place\na,$3.10,$1.40\nb,$1.50,$1.10").runners
    assert runners.select("win_odds", "place_odds", "wins").rows() == [(3.1, 1.4, None), (1.5, 1.1, None)]


def test_ages_may_be_seconds_or_carry_a_note():
    runners = read("horse,placed,unplaced,seconds_since_placed,days\na,1,2,864000,7 (45J)").runners
    assert runners.select("days_since_placed", "days_off").row(0) == (10, 7)


def test_races_of_one_name_are_told_apart_by_their_times():
    rows = "Maiden,13:30,a,2.0\nMaiden,13:30,b,2.0\nMaiden,14:05,c,2.0\nMaiden,14:05,d,2.0"
    races = read(f"race,time,horse,odds\n{rows}").runners["race"]
    assert races.to_list() == ["13:30 Maiden"] * 2 + ["14:05 Maiden"] * 2


def test_conditions_as_cards_print_them():
    runners = read("horse,odds,weight,draw,distance\na,2.5,9-4 (3),(3),1 1/16 Miles").runners
    assert runners.select("weight", "draw", "distance").row(0) == (130, 3, 1710)
