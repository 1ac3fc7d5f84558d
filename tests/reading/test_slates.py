import pytest

from railbird import InputError, simulate, size_slate
from railbird.reading.formats.sources import Upload

CLEAN = "market,selection,side,odds,probability"


def sized(text, **options):
    return size_slate(Upload("slate.csv", text.replace("|", "\n").encode()), **options)


def said(result):
    return " ".join(repr(result).split())


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("Race,Horse,Price,My chance|R,A,3/1,30%", "R,A,back,4,.3"),
        ("Event,Pick,Odds,Win %|X,A,+150,45|Y,B,+300,30", "X,A,back,2.5,.45|Y,B,back,4,.3"),
        ("Game,Bet,Best odds,Prob|X,Over 45.5,2.5,45%", "X,A,back,2.5,.45"),
        ("Game,Bet type,Pick,Odds,Prob|X,Spread,A,3,.4|Y,Total,Over,3,.4", "1,A,back,3,.4|2,B,back,3,.4"),
        ("race,horse,odds,implied probability,model probability|R,A,4,.25,.3", "R,A,back,4,.3"),
        ("race,horse,odds,rated price|R,A,5,4", "R,A,back,5,.25"),
        ("race,horse,type,odds,p|R,A,Lay,3,.25|R,B,Back,6,.2", "R,A,lay,3,.25|R,B,back,6,.2"),
        ("race,horse,bet type,odds,p|R,A,Lay win,3,.25", "R,A,lay,3,.25"),
        ("race,horse,odds,lay,p|R,A,3,yes,.25|R,B,6,,.2", "R,A,lay,3,.25|R,B,back,6,.2"),
        ("race,horse,lay odds,p|R,A,3,.25", "R,A,lay,3,.25"),
        ("race,horse,back,lay,p|R,A,4,4.2,.3", "R,A,back,4,.3"),
        ("race,time,horse,odds,p|Ayr,1:30,A,4,.3|Ayr,2:05,B,4,.3", "1,A,back,4,.3|2,B,back,4,.3"),
        ("race,time,dog,odds,p|R,17.15,A,4,.3|R,17.20,B,4,.3", "R,A,back,4,.3|R,B,back,4,.3"),
        ("meeting,race no,horse,odds,p|Ayr,1,A,4,.3|Ayr,2,B,4,.3", "1,A,back,4,.3|2,B,back,4,.3"),
        ("bet,odds,p|A,2,.55|B,1.8,.6", "1,A,back,2,.55|2,B,back,1.8,.6"),
        ("team,odds,p|A,1.9,.6|B,1.9,.4", "R,A,back,1.9,.6|R,B,back,1.9,.4"),
    ],
)
def test_a_slate_as_typed_is_staked_like_a_clean_one(typed, clean):
    wanted = sized(f"{CLEAN}|{clean}").table.select("side", "stake")
    assert wanted["stake"].sum() > 0
    assert sized(typed).table.select("side", "stake").equals(wanted)


@pytest.mark.parametrize(("heading", "cell"), [("bet", "E/W"), ("each way", "yes"), ("type", "Each way")])
def test_each_way_at_a_fifth_the_odds(heading, cell):
    text = f"horse,odds,{heading},p,p_place,places,terms|A,10/1,{cell},10%,35%,3,1/5 odds"
    assert sized(text, kelly=1).table["fraction"][0] == pytest.approx(0.018954, abs=1e-6)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("race,horse,odds,implied probability|R,A,4,.25", "no probability column"),
        ("race,horse,side,bet,odds,p|R,A,back,lay,4,.3", "both back and lay"),
        ("race,horse,bet,odds,p|R,A,plase,4,.3", "plase"),
        ("race,horse,bet,odds,p|R,A,place,2,.6", "always the chance of winning"),
    ],
)
def test_what_could_be_misread_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        sized(text)


def test_rows_with_no_market_are_what_the_option_says(command, tmp_path):
    slate = tmp_path / "slate.csv"
    slate.write_text("horse,odds,p\nA,4,.3\nB,4,.3\nC,4,.3\n")
    for flag, fraction in (("--one-market", 0.2), ("--independent", 0.065269)):
        rows = command("slate", slate, "--bankroll", 1000, "--kelly", 1, flag, "--format", "json").json[
            "rows"
        ]
        assert [row["fraction"] for row in rows] == pytest.approx([fraction] * 3, abs=1e-6)
    assert "taken as rivals" in said(simulate(slate, independent=False, rounds=5, paths=10))


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("race,horse,odds,p,ceiling|R,A,4,.3,5", {}, "Columns not used: ceiling"),
        ("race,horse,odds,p,max|R,A,4,.3,5", {}, "within the caps"),
        ("match,market,pick,odds,p|X v Y,1X2,X,2,.55|X v Y,Goals,Over,2,.55", {}, "Bets on X v Y were sized"),
        # As rivals, these two would be a sure win.
        ("pick,odds,p|A,2.1,.5|B,2.1,.5", {}, "not known to be rivals"),
        ("race,horse,odds,p|R,A,2,1", {}, "unable to lose"),
        ("race,horse,odds,p|R,A,2,.505", {"commission": 0.05}, "commission takes"),
        ("race,horse,odds,p|R,A,2,.45", {"min_stake": 2}, "nothing that may be staked has an edge"),
        ("race,horse,odds,p|R,A,2,.51", {"min_stake": 50}, "smallest stake"),
    ],
)
def test_the_answer_says_what_matters(text, options, words):
    assert words in said(sized(text, **options))


def test_a_result_reads_back_with_nothing_left_over(examples):
    first = size_slate(examples / "slate.csv")
    again = size_slate(first.table)
    assert again.summary["proposed"] == first.summary["recommended"]
    assert again.summary["unused_columns"] == []


def test_a_totals_row_under_numbers_in_memory_is_left_out():
    bets = {"race": ["R1", "R2", "TOTAL"], "odds": [4.0, 6.0, 10.0], "probability": [0.3, 0.2, 0.5]}
    result = size_slate(bets)
    assert (len(result.table), len(result.skipped)) == (2, 1)
