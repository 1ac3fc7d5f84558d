"""The ways in which people head their columns and write down their bets. Every history here is made up."""

import json

import pytest

from railbird import InputError
from railbird.reading.formats.sources import Upload
from tests.reading.ledgers import read_ledger


def ledger_of(text, **options):
    """The ledger of a file whose lines are set apart by " / "."""
    return read_ledger(
        Upload("bets.csv", text.replace(" / ", "\n").encode()),
        **options,
    )


def figures(text):
    bets = ledger_of(text).bets.select("odds", "bets", "wins", "staked", "profit")
    return [pytest.approx(row) for row in bets.rows()]


# Each of these wins 10 at 3.0 and then loses 10 at 2.0.
SAME_TWO_BETS = {
    "currency after an underscore": "odds,stake_nok,result,p_l_nok / 3,10,W,20 / 2,10,L,-10",
    "qualified headings": "best_odds,fair_odds,kelly_stake,bet_won / 3,2.8,10,1 / 2,1.9,10,0",
    "the price of the pick": "home_odds,away_odds,pick_odds,stake,result / 3,1.4,3,10,W / 1.8,2,2,10,L",
    "questions": "What were the odds?,How much did you stake?,Did the bet win? / 3,10,Yes / 2,10,No",
    "plus or minus": "Odds,Units Bet,Result,Units +/- / 3,10,W,20 / 2,10,L,-10",
    "a numbered bet is no stake": "Bet #,Odds,Bet,Result / 1,3,10,W / 2,2,10,L",
    "moneylines headed Line": "Pick,Line,Risk,Result / A,+200,10,W / B,+100,10,L",
    "risk and to win": "Pick,Risk,To Win,Result / A,10,20,W / B,10,10,L",
    "to win shows the format": "Odds,Risk,To Win,Result / 200,10,20,W / 100,10,10,L",
    "Hong Kong odds": "HK Odds,Stake,Result / 2.00,10,W / 1.00,10,L",
    "a price in two forms": "Odds,Stake,Result / 2/1 (3.00),10,W / Evs (2.00),10,L",
    "money before units": "Odds,Stake,Result,Profit (u),Profit ($) / 3,10,W,2,20 / 2,10,L,-1,-10",
    "a stake twice": "odds,stake,stake_dollars,result / 3,10,100,W / 2,10,100,L",
    "another plan's profit": "odds,stake,result,profit_bestbet / 3,10,W,0 / 2,10,L,0",
    "net before gross": "Odds,Stake,Result,Profit,Net Profit / 3,10,W,21,20 / 2,10,L,-10,-10",
    "words before flags": "Odds,Stake,Result,Won / 3,10,Win,1 / 2,10,Loss,0 / 2,10,Push,0",
    "words after a stake": "Odds,Stake,Result / 3,10pts win,W / 2,10%,L",
    "figures after a result": "Odds,Stake,Result / 3,10,Won (+20) / 2,10,L 1-2",
    "gagné, perdu": "Cote;Mise;Résultat / 3;10;G / 2;10;P",
    "vinta, persa": "Quota;Puntata;Esito / 3;10;V / 2;10;P",
    "the match's result": "Tip,Odds,Stake,Result / 2,3,10,2 / X,2,10,1",
    "home wins only": "Tip,Odds,Stake,Result / 1,3,10,1 / X,2,10,1",
    "the market's resolution": "outcome,odds,stake,resolution / No,3,10,No / Yes,2,10,No",
    "contracts in cents": "ticker,side,count,price,result / M,no,30,33.33333333,no / N,yes,20,50,no",
    "finishing positions": "Horse,Odds,Stake,Position / A,3,10,1 / B,2,10,4",
    "ordinals": "Horse,Odds,Stake,Result / A,3,10,1st / B,2,10,2nd",
    "a summary on top": "Bets,Wins,Losses,Profit / 2,1,1,10 /  / Odds,Stake,Result / 3,10,W / 2,10,L",
    "a template's empty rows": "Pick,Odds,Stake,Won,Profit / A,3,10,TRUE,20 / B,2,10,FALSE,-10 / ,,,FALSE,0",
    "legs by number": "Bet #,Type,Pick,Odds,Stake,Result / 1,Double,A,2,10,W / 1,Double,B,1.5,10,W"
    " / 2,Single,C,2,10,L",
    "a shared number alone": "ID,Type,Pick,Odds,Stake,Result / 1,Single,A,3,10,W / 1,Single,B,2,10,L",
    "win or each-way": "Odds,Stake,Win/EW,Result / 3,10,Win,W / 11,10,EW,W / 2,10,Win,L",
    "a system bet": "Type,Odds,Stake,Result / Single,3,10,W / Patent,25,7,W / Single,2,10,L",
    "a horse called Lay": "Horse,Odds,Stake,Result / Lay Low,3,10,W / Kite,2,10,L",
    "lays by heading": "Lay Odds,Liability,Result / 1.5,10,W / 2,10,L",
    "lays by liability": "Odds,Stake,Liability,Result / 1.5,20,10,W / 2,10,,L",
    "lays by selection": "Pick,Odds,Stake,Result,P/L / Lay Kestwick,1.5,20,W,20 / Back Dunmere,2,10,L,-10",
    "lays by position": "Horse,Side,Odds,Stake,Position / A,Lay,1.5,20,9 / B,Lay,2,10,1",
    "lays under any heading": "B or L,Odds,Stake,Result / Lay,1.5,20,W / Back,2,10,L",
    "lays in French": "Type;Cote;Mise;Statut / Contre;1,5;20;Gagné / Pour;2;10;Perdu",
    "lays in an unknown word": "Type,Odds,Stake,Liability,Result / Anti,1.5,20,10,W / Back,2,10,,L",
    "lays by market": "Market,Odds,Stake,Result,P/L / Lay the draw,1.5,20,W,20 / Match odds,2,10,L,-10",
    "lays ticked": "Odds,Stake,Lay Bet,Win / 1.5,20,Y,Y / 2,10,,N",
    "a lay's risk": "Side,Odds,Risk,Result / Lay,1.5,10,W / Back,2,10,L",
    "liability alone": "Side,Odds,Liability,Result / Lay,1.5,10,W / Back,2,10,L",
    "the horse's result": "Side,Odds,Stake,Horse Result / Lay,1.5,20,Lost / Back,2,10,Lost",
    "the spread is no lay": "Type,Odds,Stake,Result / Against the spread,3,10,W / Moneyline,2,10,L",
    "each-way under any heading": "Odds,Stake,Terms,Result / 3,10,Win,W / 9,5,EW,W / 2,10,Win,L",
    "each-way in a remark": "Odds,Stake,Result,Notes / 3,10,W,soft / 9,5,W,each way / 2,10,L,",
    "each-way in the pick": "Pick,Odds,Stake,Result / Each Way Thief,3,10,W / Kite e/w,9,5,W / Anvil,2,10,L",
    "each-way on the exchange": "Pick,Odds,Stake,Result / A,3,10,W / B-Each Way | 1:9,9,5,W / C,2,10,L",
    "win and place": "Type,Odds,Stake,Result / Win,3,10,W / Win & Place,9,5,W / Win,2,10,L",
    "chances as prices": "Price,Stake,Result / 33.33333333%,10,W / 50%,10,L",
    "a boosted price": "Odds,Boosted Odds,Stake,Result / +150,+200,10,W / +100,,10,L",
    "second favourites": "Odds,Stake,Result / 2/1 2Fav,10,W / Evs Jt Fav,10,L",
    "a multiplier": "Multiplier,Entry,Result / 3x,$10,W / 2x,$10,L",
    "the side bought": "Bought,Odds,Stake,Outcome / No,3,10,No / Yes,2,10,No",
    "a market's 1 and 0": "Side,Odds,Stake,Market Result / No,3,10,0 / No,2,10,1",
    "hjemme, uavgjort, borte": "Tips;Odds;Innsats;Resultat / U;3;10;U / H;2;10;B",
    "returns headed Won": "Odds,Staked,Won / 3,10,30 / 2,10,0",
    "money that is not in use": "Odds,Result,Units Wagered,Units Net,Money Wagered,Money Net"
    " / 3,win,10,20,0,0 / 2,loss,10,-10,0,0",
    "a void and its cause": "Odds,Stake,Result / 3,10,W / 5,10,Void (NR) / 2,10,L",
    "a ticket's price beside its legs'": "Bet ID,Pick,Odds,Total Odds,Stake,Result / 1,A,2,3,10,W"
    " / 1,B,1.4,3,10,W / 2,C,2,2,10,L",
    "numbered legs": "ID,Leg,Pick,Odds,Stake,Result / 1,1,A,3,10,W / 1,2,B,3,10,W / 2,1,C,2,10,L",
    "parlays of one row each": "ID,Legs,Pick,Odds,Stake,Result / 7,3,A,3,10,W / 7,4,B,2,10,L",
    "legs by slip": "Slip,Pick,Odds,Stake,Result / S1,A,3,10,W / S1,B,3,10,W / S2,C,2,10,L",
    "legs above their parlay": "Type,Odds,Stake,Result / ,2,,W / ,1.5,,W / Combined,3,10,W / Simple,2,10,L",
    "Status beside Won": "Odds,Stake,Status,Won / 3,10,Settled,1 / 4,5,Open,0 / 4,5,Void,0 / 2,10,Settled,0",
    "a flag for pushes": "Odds,Stake,Won,Push / 3,10,TRUE,FALSE / 4,5,FALSE,TRUE / 2,10,FALSE,FALSE",
    "a flag for settled": "Odds,Stake,Won,Settled / 3,10,TRUE,TRUE / 4,5,FALSE,FALSE / 2,10,FALSE,TRUE",
    "a percentage is no amount": "Odds,Odds %,Stake,Result,Profit %,Return (%) / 3,33,10,W,200,300"
    " / 2,50,10,L,-100,0",
    "a stake on the place": "Odds,Win Stake,Place Stake,Result / 3,10,0.00,W / 9,5,5,W / 2,10,,L",
    "lays marked in the pick": "Pick,Odds,Stake,Result,P/L / Kite (Lay),1.5,20,W,20 / Anvil,2,10,L,-10",
    "lays as constants": "Type,Odds,Stake,Result / LAY_WIN,1.5,20,W / BACK_WIN,2,10,L",
    "moneylines in brackets": "American Odds,Stake,Result / (+200),10,W / (-100),10,L",
    "starting prices": "Odds,Stake,Result / 2/1 SP,10,W / Evs BOG,10,L",
    "cells that read like headings": "Market,Side,Odds,Stake,Result / Win,Back,3,10,Won / Win,Lay,2,10,Lost",
    "records by key": '{"a":{"odds":3,"stake":10,"won":true},"b":{"odds":2,"stake":10,"won":false}}',
}


@pytest.mark.parametrize("text", SAME_TWO_BETS.values(), ids=SAME_TWO_BETS)
def test_habits_give_the_same_bets(text):
    assert figures(text) == [(3, 1, 1, 10, 20), (2, 1, 0, 10, -10)]


@pytest.mark.parametrize(
    "text",
    [
        "Odds,Stake,Free bet,Result / 4,10,Yes,W / 3,10,Yes,L / 2,10,No,L",
        "Type,Odds,Stake,Result,Return / Free bet,4,10,W,30 / Free bet,3,10,L,0 / Single,2,10,L,0",
        "Odds,Stake,Result,Profit / 4,10 (bonus),W,30 / 3,10 (bonus),L,0 / 2,10,L,-10",
    ],
)
def test_a_free_bet_risks_nothing(text):
    assert figures(text) == [(4, 1, 1, 0, 30), (3, 1, 0, 0, 0), (2, 1, 0, 10, -10)]


def test_a_cash_out_in_the_status_is_no_win():
    text = "Odds,Stake,Status,Result,Profit / 3,10,Cashed Out,Won,4 / 2,10,Settled,Lost,-10"
    assert figures(text) == [(3, 0, 0, 10, 4), (2, 1, 0, 10, -10)]


def test_legs_are_no_bets_in_a_file_without_stakes():
    text = "Type,Odds,Result / Combined,3,W / ,2,W / ,1.5,W / Simple,2,L"
    assert figures(text) == [(3, 1, 1, 1, 2), (2, 1, 0, 1, -1)]


@pytest.mark.parametrize(
    "text",
    ["Odds,Win,Loss / 3,4,6", "Odds,Count,Hits / 3,10,4", "Odds,Bets Placed,Number Won / 3,10,4"],
)
def test_counted_rows_under_other_headings(text):
    assert figures(text) == [(3, 10, 4, 10, 2)]


@pytest.mark.parametrize(
    ("rows", "profits"),
    [
        ("3,10,W,30", [30]),
        ("3,10,W,30 / 2,10,W,20", [20, 10]),
        ("3,10,W,30 / 2,10,W,20 / 5,10,W,60 / 5,10,W,56 / 4,10,W,45", [30, 20, 60, 56, 45]),
    ],
)
def test_boosted_winners_do_not_make_profit_gross(rows, profits):
    ledger = ledger_of(f"Odds,Stake,Result,Profit / {rows} / 2,10,L,-10")
    assert ledger.bets["profit"].to_list() == [*profits, -10]


@pytest.mark.parametrize("stake", ["0,500", "0.500", "50p"])
def test_a_stake_of_a_half(stake):
    assert figures(f"Odds;Stake;Result / 3;{stake};W") == [(3, 1, 1, 0.5, 1)]


@pytest.mark.parametrize("heading", ["Tipped By", "Bettor Nickname", "Deltager", "Игрок"])
def test_bettors_under_other_headings(heading):
    assert ledger_of(f"{heading},Odds,Result / Ann,3,W / Bob,2,L").names.sort().to_list() == ["Ann", "Bob"]


def test_a_name_above_a_list_of_bets_is_their_bettor():
    groups = [{"name": name, "bets": [{"odds": 3, "won": True}]} for name in ("Ann", "Bob")]
    assert ledger_of(json.dumps(groups)).names.sort().to_list() == ["Ann", "Bob"]


def test_a_running_total_is_not_summed():
    ledger = ledger_of("Odds,Stake,Result,P/L / 3,10,W,20 / 2,10,W,29.5 / 2,10,L,19.5 / 2,10,L,9.5")
    assert ledger.bets["profit"].to_list() == [20, 9.5, -10, -10]
    assert "running total" in ledger.notes[0]


def test_half_the_usual_amount_on_a_quarter_line_is_half_a_bet():
    text = "Line,Odds,Stake,Result,Profit / -0.75,2,10,W,5 / -0.25,2,10,L,-5 / -0.5,2,10,L,-5"
    assert ledger_of(text).bets.select("bets", "wins").rows() == [(0.5, 0.5), (0.5, 0), (1, 0)]


@pytest.mark.parametrize(
    "text",
    [
        "Player,Market,Line,Odds,Result / Dov,points,17.5,3,W / Al,assists,5.5,2,L",
        "Course,Name,Odds,Result / Fenwold,Kite,3,W / Fenwold,Anvil,2,L",
    ],
)
def test_what_was_backed_is_not_the_bettor(text):
    assert ledger_of(text).names.to_list() == ["bets"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Odds,Stake,Result / 3,big,W / 2,small,L", 'stake "big" must be a number'),
        ("Pick,Line,Result / A,3.5,W / B,7.5,L", "no odds column"),
        ("fair_odds,result / 3,W / 2,L", "no odds column"),
        ("odds_larkbet,odds_oddspring,result / 3,3.1,W / 2,2.1,L", "could each be the odds"),
        ("Odds,Settled / 3,TRUE / 2,TRUE / 2,FALSE", "no result column"),
        ("Horse,Odds,Result / A,3,Won / B,2,Placed", "does not say whether the bet won"),
        ("Horse,Odds,Stake,Result / A,3,10,30 / B,2,10,20 / C,2,10,0", "is not a known result"),
        ("Tip,Odds,Result / X,3,1 / 1,2,1 / 2,2, / 1,2,", "no bet is lost"),
        ('```json / [{"odds": 3, "won": true}] / ```', "line 1: this line is not part of the JSON"),
        ("Odds,Result / 3,won? / 2,lost", "is not a known result"),
        ("Odds,Win,Loss / 3,20, / 2,,10", "looks like money"),
        ("Odds,Back Stake,Lay Stake,Result / 3,10,,W / 2,,10,L", "a row may hold two bets"),
        ("Pick,Odds,Stake,Won / A,3,10,1 / B,,10,0", "the odds are missing"),
    ],
)
def test_doubt_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        ledger_of(text)


def test_a_flag_for_backs_marks_the_lays():
    assert ledger_of("Odds,Is Back,Result / 3,true,W / 3,false,W").bets["odds"].to_list() == [3, 1.5]


def test_place_terms_alone_mark_each_way_bets():
    ledger = ledger_of("Odds,E/W Terms,Result / 3,,W / 9,1/5,W / 2,,L")
    assert ledger.bets.select("bets", "profit").rows() == [(1, 2), (0, pytest.approx(4.8)), (1, -1)]


@pytest.mark.parametrize(("accounts", "bettors"), [(("A101", "A102"), 2), (("Bet365", "Betfair"), 1)])
def test_numbered_accounts_are_bettors_and_named_ones_are_bookmakers(accounts, bettors):
    assert len(ledger_of("Account,Odds,Result / {},3,W / {},2,L".format(*accounts)).names) == bettors


def test_a_cancelled_loss_is_a_contradiction():
    with pytest.raises(InputError, match="was void"):
        ledger_of("Odds,Status,Result / 3,Settled,Won / 2,Settled,Lost / 2,Cancelled,Lost")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Odds,Stake,Liability,Result / 3,10,20,W / 4,10,30,L", "every bet a lay"),
        ("Coupon,Pick,Odds,Result / 1,A,3,W / 1,B,2,L", "each row was taken as a bet"),
    ],
)
def test_a_reading_that_could_be_otherwise_is_said(text, note):
    assert note in " ".join(ledger_of(text).notes)


def test_json_lines_of_one_row():
    assert read_ledger(Upload("bets.jsonl", b'{"odds": 3, "won": 1}')).bets["odds"].to_list() == [3]


def test_a_day_in_doubt_is_one_day_at_any_hour():
    text = "Date,Odds,Result / 01/02/2025 9:30,3,W / 01/02/2025 17:05,2,L"
    assert ledger_of(text).bets["date"].to_list() == ["01/02/2025"] * 2
    with pytest.raises(InputError, match="date_order="):
        ledger_of(text, dates_needed=True)


@pytest.mark.parametrize("text", [text for text in SAME_TWO_BETS.values() if " / 2,1,1" not in text][:-1])
def test_every_row_is_accounted_for(text):
    assert sum(ledger_of(text).counts.values()) == text.count(" / ")


def test_a_long_tail_of_decimal_odds_is_not_cents():
    rows = [f"{20 + step / 4},L / 1.5,W" for step in range(300)]
    assert ledger_of(" / ".join(["Odds,Result", *rows])).bets["odds"].min() == 1.5
