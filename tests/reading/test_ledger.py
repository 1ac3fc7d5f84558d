"""What the rows of a bet history mean. Every history here is made up."""

import json
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.optimize import brentq
from scipy.special import expit

from railbird import InputError
from railbird.reading.formats.sources import Upload
from tests.reading.ledgers import read_ledger

SAMPLES = Path(__file__).parents[1] / "data/samples"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))


def history(text, name="bets.csv"):
    """A file from its lines, which are set apart by " / "."""
    return Upload(name, text.replace(" / ", "\n").encode())


def figures(ledger):
    return ledger.bets.select("odds", "bets", "wins", "staked", "profit").cast(pl.Float64).to_numpy()


def published_insight(bets):
    logit, count, wins = -np.log(bets["odds"].to_numpy() - 1), bets["bets"].to_numpy(), bets["wins"].sum()
    return brentq(lambda shift: wins - count @ expit(logit + shift) - 2 * shift, -9, 9)


@pytest.mark.parametrize("name", [name for name, case in EXPECTED.items() if "rows" in case])
def test_samples_give_their_known_answers(name):
    ledger = read_ledger(SAMPLES / name)
    assert len(ledger.names) == len(EXPECTED[name]["rows"])
    for row in EXPECTED[name]["rows"]:
        bets = ledger.bets.filter(bettor=ledger.names.index_of(row["bettor"]) if "bettor" in row else 0)
        assert (bets["bets"].sum(), bets["wins"].sum()) == (row["bets"], row["wins"])
        assert bets["profit"].sum() == pytest.approx(row["profit"], abs=0.005)
        assert published_insight(bets) == pytest.approx(row["insight"], abs=1e-7)


@pytest.mark.parametrize("name", [name for name, case in EXPECTED.items() if "refused" in case])
def test_bad_samples_are_refused_for_their_cause(name):
    with pytest.raises(InputError) as refusal:
        read_ledger(SAMPLES / name)
    assert any(word in str(refusal.value).split(name)[1].lower() for word in EXPECTED[name]["refused"])


WON, LOST = (3, 1, 1, 10, 20), (2, 1, 0, 10, -10)
# Each of these wins 10 at 3.0 and then loses 10 at 2.0.
SAME_TWO_BETS = {
    "letters": "odds,stake,W/L / 3,10,W / 2,10,L / 2,10,P",
    "flags": "Odds,Stake,Won? / 3,10,TRUE / 2,10,FALSE",
    "ticks": "odds,stake,result / 3,10,✅ / 2,10,❌ / 2,10,⏳",
    "minus one loses": "odds,stake,result / 3,10,1 / 2,10,-1",
    "nought pushes": "odds,stake,result / 3,10,1 / 2,10,-1 / 4,10,0",
    "German": "Quote;Einsatz (€);Ergebnis / 3,00;10,00 €;Gewonnen / 2,00;10,00 €;Verloren",
    "French": "Cote;Mise;Résultat;Gain / 3;10;Gagné;30 / 2;10;Perdu;0 / 2;10;Remboursé;10",
    "Spanish": "Cuota,Importe,Estado / 3,10,Ganada / 2,10,Perdida / 2,10,Pendiente",
    "profit alone": "odds,stake,P/L / 3,10,20 / 2,10,(10.00) / 2,10,0 / 2,10,",
    "returns alone": "odds,stake,returns / 3,10,30 / 2,10,0 / 2,10,10",
    "result is money": "odds,stake,result / 3,10,+20 / 2,10,-10",
    "result is a score": "odds,stake,result,profit / 3,10,2-1,20 / 2,10,0-0,-10",
    "settled": "odds,stake,status,profit / 3,10,Settled,20 / 2,10,Settled,-10 / 2,10,Open,0",
    "status and result": "odds,stake,status,result / 3,10,Settled,Won / 2,10,Settled,Lost",
    "profit is gross": "odds,stake,result,profit / 3,10,won,30 / 2,10,lost,0",
    "returns are net": "odds,stake,result,return / 3,10,won,20 / 2,10,lost,-10",
    "possible payout": "odds,stake,result,payout / 3,10,won,30 / 2,10,lost,20",
    "unsigned losses": "odds,stake,result,profit / 3,10,won,20 / 2,10,lost,10",
    "stakes go out": "odds,stake,result / 3,-10,won / 2,-10,lost",
    "a blank stake": "odds,stake,result,profit / 3,,won,20 / 2,10,lost,-10",
    "unsigned with payouts": "odds,stake,result,profit / 200,10,won,20 / 100,10,lost,-10",
    "headed American": "American odds,stake,result / 200,10,won / 100,10,lost",
    "two formats": "odds,decimal odds,stake,result / +200,3,10,won / +100,2,10,lost",
    "mixed spellings": "odds,stake,result / +200,10,won / Evs,10,lost",
    "contracts": "price (cents),contracts,result / 33.333333,30,won / 50,20,lost",
    "dollar prices": "price,stake,result / $0.33333333,10,won / $0.50,10,lost",
    "the market's outcome": "side,price,stake,result / No,33.333333¢,10,no / No,50¢,10,yes",
    "lays": "type,odds,stake,result / Lay,1.5,20,won / Lay,2,10,lost",
    "lays by liability": "type,odds,stake,result,profit / Lay,1.5,10,won,20 / Lay,2,10,lost,-10",
    "lays by selection": "side,odds,stake,result,profit / lay,1.5,20,0,20 / lay,2,10,1,-10",
    "placed": "horse,bet type,odds,stake,result / A,Place,3,10,Placed / B,Win,2,10,Placed",
    "a deposit": "type,odds,amount,status / Deposit,,50,Completed / Bet,3,10,Won / Bet,2,10,Lost",
    "averaged totals": "date,odds,stake,won / x,3,10,1 / y,2,10,0 / Total,2.5,20,1",
    "totals and no result": "date,odds,stake,profit / x,3,10,20 / y,2,10,-10 / TOTAL:,,20,10",
    "a market called Total": "market,odds,stake,result / Spread,3,10,won / Total,2,10,lost",
    "a footnote": "odds,stake,result / 3,10,won / 2,10,lost / Exported on 3 May at 10:00",
    "a summary": "odds,stake,result,profit / 3,10,won,20 / 2,10,lost,-10 / ,,Win rate,50%",
    "positions": "horse,odds,stake,result,returns / A,2/1,10,1st,30 / B,Evs,10,2nd,0 / C,SP,10,NR,10",
    "the header again": "odds,stake,result / 3,10,won / Odds,Stake,Result / 2,10,lost",
    "short rows": "odds,stake,result,notes / 3,10,won / 2,10,lost,unlucky / 2,10",
    "a point total": "odds,stake,won,total / 3,10,1,47.5 / 2,10,0,39",
    "legs with own prices": "bet id,pick,odds,stake,result / 1,A,1.5,10,won / 1,B,2,10,won / 2,C,2,10,lost",
    "a void leg": "parlay id,pick,odds,stake,result / 1,A,3,10,won / 1,B,2,10,void / ,C,2,10,lost",
    "a lost leg": "ticket,pick,odds,stake,result / 1,A,3,10,won / 2,B,1.25,10,won / 2,C,1.6,,lost",
    "legs under a parent": "pick,odds,stake,result / Two,3,10,won / A,1.5,,won / B,2,,won / C,2,10,lost",
    "legs with no price": "type,odds,stake,result / Parlay,3,10,won / ,,,won / ,,,won / Single,2,10,lost",
    "a repeated bet": "bet id,odds,stake,result / 1,3,10,won / 2,2,10,lost / 1,3,10,won",
    "open, then settled": "bet id,odds,stake,result / 1,3,10,open / 1,3,10,won / 2,2,10,lost",
    "Betfair history": "Market,Pick,Bid type,Bet ID,Odds req.,Stake (£),Avg. odds matched,Profit/Loss (£)"
    " / M,A,Back,1,2.9,10,3,20.00 / M,B,Lay,2,2.1,10,2,(10.00)",
    "Pinnacle": "betId,betStatus,betStatus2,risk,win,winLoss,price / 1,WON,WON,10,20,20,200"
    " / 2,LOSE,LOST,10,10,-10,100 / 3,ACCEPTED,ACCEPTED,10,9,,-111",
    "Kalshi settlements": "ticker,market_result,yes_count,no_count,yes_total_cost,no_total_cost,revenue"
    " / A,no,0,30,0,1000,3000 / B,no,20,0,1000,0,0",
    "Kalshi transactions": "quantity,side,entry_price_cents,exit_price_cents,realized_pnl_with_fees_cents"
    " / 30,no,33.333333,100,2000 / 20,yes,50,0,-1000",
    "Polymarket": "title,outcome,avgPrice,totalBought,realizedPnl,curPrice / A,No,0.33333333,30,20,1"
    " / B,Yes,0.5,20,-10,0",
}


@pytest.mark.parametrize("text", SAME_TWO_BETS.values(), ids=SAME_TWO_BETS)
def test_ways_of_writing_the_same_two_bets(text):
    ledger = read_ledger(history(text))
    np.testing.assert_allclose(figures(ledger), [WON, LOST], rtol=1e-6)
    assert sum(ledger.counts.values()) == text.count(" / ")


REFUSALS = {
    "odds,price,result / 2,3,won": '"odds" and "price"',
    "odds,stake / 2,10": "no result column",
    "odds,result / 2,open": "no settled bets",
    "odds,result / 1,won": 'line 2: odds "1" must be above 1',
    "odds,result / 5/2,won / 05-Feb,lost": "line 3.*made into a date",
    "odds,result / 5/2,won / 45693,lost": "line 3.*made into a date",
    "odds,result / 5/2,won / 7/2,lost / 4,lost": 'line 4: odds "4".*fractional or decimal',
    "odds,result / 35,won / 62,won / 48,lost": "cents or decimal",
    "odds,result / 0.85,won / 0.92,lost": "cents or Hong Kong",
    "odds,won / 2,1 / 2, / 3,1 / 3,": "line 3: no bet is lost",
    "odds,stake,payout" + " / 2,10,20" * 6: "every bet as won",
    "odds,stake,profit / 3,10,4 / 2,10,-10": 'line 2: profit "4" is not what',
    "odds,stake,result,profit / 3,10,won,-10 / 2,10,lost,-10": "line 2.*contradicts",
    "odds,stake,result / 3,ten,won / 2,10,lost": 'line 2: stake "ten"',
    "horse,odds,result / A,3,Placed / B,2,Lost": "line 2.*does not say whether",
    "odds,result / 3,draw / 2,lost": "line 2.*does not say whether",
    "side,odds,result / back,2,won / lay,2,won / lya,2,lost": 'line 4: side "lya"',
    "result,odds / won,2,50 / lost,3": "line 2: the row has more cells",
    "bettor,odds,won / Ann,2,1 / ,2,0": "line 3: the bettor's name is missing",
    "odds,bets,wins / 2,3,4": 'wins "4" is more than the bets',
    "odds,bets,wins / 2,-3,0": 'bets "-3" must be a count',
    "odds,result,count / 2,won,12 / 2,lost,9": "column=..bets",
    "odds,stake,won,lost / 3,10,20,0 / 2,10,0,10": "looks like money",
    "odds,stake,result / 3,10,won / stake,odds,result / 10,2,lost": "line 3: the header comes again",
    "marketName,action,usdcAmount,tokenAmount / A,Buy,5,10": "how each market was resolved",
}


@pytest.mark.parametrize(("text", "cause"), REFUSALS.items())
def test_doubt_and_faults_are_refused_by_name(text, cause):
    with pytest.raises(InputError, match=cause):
        read_ledger(history(text))


def test_halves_dead_heats_and_cash_outs():
    rows = (
        "3,10,half won,10 / 3,10,half lost,-5 / 6,10,dead heat,10 / 1.5,10,Dead Heat,-2.5 / ,10,cashed out,4"
    )
    expected = [(3, 0.5, 0.5, 10, 10), (3, 0.5, 0, 10, -5), (6, 1, 1 / 3, 10, 10), (1.5, 1, 0.5, 10, -2.5)]
    ledger = read_ledger(history(f"odds,stake,result,profit / {rows}"))
    np.testing.assert_allclose(figures(ledger), [*expected, (2, 0, 0, 10, 4)])


def test_a_lay_that_dead_heats_loses_half_its_liability():
    ledger = read_ledger(history("side,odds,stake,result / lay,2.28,2,dead heat"))
    assert ledger.bets["profit"].item() == pytest.approx(-0.28)


def test_a_position_sold_early_counts_in_profit_only():
    text = "avgPrice,totalBought,realizedPnl,curPrice / 0.5,20,2,1 / 0.5,20,-10,0"
    assert figures(read_ledger(history(text))).tolist() == [[2, 0, 0, 10, 2], list(LOST)]


@pytest.mark.parametrize(("good", "refused"), [(18, True), (19, False)])
def test_five_in_a_hundred_may_be_unreadable(good, refused):
    file = history("bettor,odds,won / Ann,,0" + " / Bob,2,0" * good)
    if refused:
        with pytest.raises(InputError, match="1 of 19 bets"):
            read_ledger(file)
    else:
        ledger = read_ledger(file)
        assert dict(zip(ledger.names, ledger.unreadable, strict=True)) == {"Ann": 1, "Bob": 0}
        assert [(row["file"], row["line"]) for row in ledger.skipped] == [("bets.csv", 2)]


def test_a_cash_out_flag_overrules_the_result():
    ledger = read_ledger(history("odds,stake,status,cash out,profit / 2,10,Lost,Yes,-4 / 2,10,Lost,No,-10"))
    assert figures(ledger).tolist() == [[2, 0, 0, 10, -4], list(LOST)]


def test_a_profit_with_no_result_is_listed():
    ledger = read_ledger(history("odds,stake,result,profit / 2,10,lost,-10 / 2,10,,-10"))
    assert (ledger.counts, ledger.skipped[0]["line"]) == ({"settled": 1, "open": 1}, 3)


def test_each_way_rows_are_listed_and_never_refuse_a_file():
    ledger = read_ledger(history("odds,stake,E/W,result / 9,5,Y,won / 9,£5 e/w,,won / 2,10,N,lost"))
    assert figures(ledger).tolist() == [list(LOST)]
    assert [row["line"] for row in ledger.skipped] == [2, 3]


def test_one_person_is_shown_in_the_commonest_spelling():
    names = ["ZOË  LEE", "Zoë Lee", " Zoe\u0308 Lee", "NA", "007", "7"]
    ledger = read_ledger({"bettor": names, "odds": [2] * 6, "won": [0] * 6})
    assert ledger.names.gather(ledger.bets["bettor"]).to_list() == ["Zoë Lee"] * 3 + ["NA", "007", "7"]


def test_ids_with_leading_zeros_stay_apart_in_a_long_table():
    ledger = read_ledger(pl.DataFrame({"bettor": ["7"] * 3000 + ["007"], "odds": 2.0, "won": False}))
    assert ledger.names.to_list() == ["7", "007"]


def test_an_athlete_is_not_a_bettor():
    assert (
        read_ledger(history("Player,Prop,Odds,Result / A,Points,2,W / B,Assists,2,L")).names.item() == "bets"
    )


def test_numbers_from_python_are_decimal():
    ledger = read_ledger({"odds": [150, 1e6, 1.0001], "bets": [0, 10**9, 2], "wins": [0, 5, 1]})
    assert ledger.bets["odds"].to_list() == [150, 1e6, 1.0001]
    assert ledger.names.to_list() == ["you"]
    with pytest.raises(InputError, match='odds "-110"'):
        read_ledger({"odds": [-110], "won": [True]})


def test_an_ambiguous_date_matters_only_where_it_is_needed():
    file = history("date,odds,won / 01/02/2025 10:00,2,1 / 03/02/2025,2,0")
    assert read_ledger(file).bets["date"].to_list() == ["01/02/2025", "03/02/2025"]
    assert read_ledger(file, dates_needed=True, date_order="mdy").bets["date"][0] == date(2025, 1, 2)
    with pytest.raises(InputError, match=r"line 2.*date_order="):
        read_ledger(file, dates_needed=True)


def test_closing_odds_turn_round_with_a_lay_and_are_never_a_point_spread():
    lay = history("side,odds,closing odds,result / lay,3,5,won")
    assert read_ledger(lay).bets["closing_odds"].item() == 1.25
    spreads = history("odds,closing line,result / -110,6.5,won / -110,220.5,lost")
    assert "closing_odds" not in read_ledger(spreads).bets.columns


def test_further_columns_are_found_by_heading():
    file = history("Sport,odds,won / Golf,2,0")
    assert read_ledger(file, slice_by="sport").bets["slice"].item() == "Golf"
    with pytest.raises(InputError, match="Sport, odds, won"):
        read_ledger(file, slice_by="league")


def test_files_without_names_are_a_bettor_each_unless_pooled():
    files = [history("odds,won / 2,1", "ann.csv"), history("odds,won / 3,0", "bob.csv.gz")]
    assert read_ledger(files).names.to_list() == ["ann", "bob"]
    assert read_ledger(files, column={"bettor": ""}).names.to_list() == ["you"]


def test_copies_and_overlapping_exports_count_once(tmp_path):
    (tmp_path / "may.csv").write_text("bet id,odds,won\n1,2,1\n2,3,0\n")
    (tmp_path / "may (1).csv").write_text("bet id,odds,won\n1,2,1\n2,3,0\n")
    (tmp_path / "summer.csv").write_text("Bet ID;Odds;Won\n2;3,0;0\n3;4,0;0\n")
    ledger = read_ledger(tmp_path)
    assert ledger.bets["odds"].to_list() == [2, 3, 4]
    assert ledger.counts == {"settled": 3, "duplicate": 1}
    assert "is a copy of" in ledger.notes[0]
