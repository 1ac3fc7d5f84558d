"""A file has one plan, which its money checks and its user can keep. Every history here is made up."""

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from railbird import InputError, inspect_file, rank_bettors
from railbird.reading.bets import reader
from railbird.reading.formats import delimited
from railbird.reading.formats.sources import Upload
from tests.reading.ledgers import read_ledger

NAMES = [
    "Kite",
    "Lay Low",
    "Back In Black",
    "Each Way Eddie",
    "Won",
    "Void",
    "Double Trouble",
    "Lay",
    "Total",
]
PAID = {"won": lambda odds: odds - 1, "lost": lambda _: -1, "void": lambda _: 0, "cashed out": lambda _: -0.4}
TICKETS = st.lists(
    st.tuples(
        st.sampled_from([1.5, 2.25, 4.0, 11.0]), st.sampled_from([2, 10, 35]), st.sampled_from([*PAID])
    ),
    max_size=25,
).map(lambda rest: [(3.5, 10, "won"), (2.5, 20, "lost"), *rest])


def history(*lines, name="bets.csv", encoding="utf-8"):
    return Upload(name, "\n".join(lines).encode(encoding))


def totals(source, **options):
    bets = read_ledger(source, **options).bets
    return pytest.approx([bets[name].sum() for name in ("bets", "wins", "staked", "profit")], abs=1e-6)


@given(TICKETS, st.randoms(use_true_random=False), st.booleans(), st.sampled_from([150, 1 << 20]))
def test_order_batches_and_names_change_no_number(tickets, random, gross, piece):
    made = [stake * PAID[result](odds) for odds, stake, result in tickets]
    rows = [
        f"{random.choice(NAMES)},{odds},{stake},{result},{profit + stake * gross:.2f}"
        for (odds, stake, result), profit in zip(tickets, made, strict=True)
    ]
    random.shuffle(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "PIECE_BYTES", piece)
        patch.setattr(reader, "FEWEST_CELLS", piece // 4)
        found = totals(history(f"horse,odds,stake,result,{'returns' if gross else 'profit'}", *rows))
    results = [result for *_, result in tickets]
    staked = sum(stake for _, stake, result in tickets if result != "void")
    assert [results.count("won") + results.count("lost"), results.count("won"), staked, sum(made)] == found


def test_a_row_that_disagrees_with_its_money_is_listed():
    rows = ["odds,stake,result,profit", *["3,10,won,20", "2,10,lost,-10"] * 20, "3,10,won,-10", "3,10,won,19"]
    ledger = read_ledger(history(*rows))
    assert [row["line"] for row in ledger.skipped] == [42]
    assert (ledger.unreadable, ledger.bets["profit"].sum()) == ([1], 219)


def test_the_money_teaches_unknown_words():
    rows = ["odds,stake,result,profit", *["3,10,hurra,20", "2,10,usch,-10"] * 4]
    assert totals(history(*rows)) == [8, 4, 80, 40]


def test_headings_said_of_the_bet():
    rows = ["bet_odds,bet_stake,bet_result,bet_return", "3,10,Won,29", "2,10,Lost,0"]
    assert totals(history(*rows)) == [2, 1, 20, 9]


@pytest.mark.parametrize(("stake", "staked"), [(10, 1000), (1000, 1000)])
def test_a_counted_rows_profit_shows_what_its_stake_is(stake, staked):
    assert totals(history("odds,bets,wins,amount,profit", f"2,100,60,{stake},200")) == [100, 60, staked, 200]


@pytest.mark.parametrize(
    ("written", "prices"),
    [("hong_kong", ["0.80", "1.25"]), ("malay", ["0.80", "-0.80"]), ("indonesian", ["-1.25", "1.25"])],
)
def test_asian_odds(written, prices, command):
    rows = [f"{price},won" for price in prices] + [f"{prices[0]},lost"]
    assert read_ledger(history("odds,result", *rows), odds_format=written).bets["odds"].to_list() == [
        1.8,
        2.25,
        1.8,
    ]
    shown = command("odds", "--odds-format", written, "--format", "json", "--", *prices).json["rows"]
    assert [row["odds"] for row in shown] == [1.8, 2.25]
    assert [float(row[written]) for row in shown] == [float(price) for price in prices]


def test_bytes_that_do_not_decode_are_refused_until_the_encoding_is_given():
    file = history("name,odds,won", "山田,2.5,1", "佐藤,2.5,0", encoding="shift_jis")
    with pytest.raises(InputError, match="encoding="):
        read_ledger(file)
    assert read_ledger(file, encoding="shift_jis").names.to_list() == ["山田", "佐藤"]


def test_sheets_are_pooled_or_people_and_their_summary_is_passed_over(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "club.xlsx") as book:
        for name, won in (("Ann", 1), ("Bob", 0)):
            pl.DataFrame({"odds": [2.5, 3.0], "stake": 10, "won": [won, 0]}).write_excel(book, name)
        pl.DataFrame({"odds": [2.75], "stake": 10, "bets": 4, "wins": 1}).write_excel(book, "Overall")
    with pytest.raises(InputError, match='"Ann" and "Bob" each hold'):
        rank_bettors(path)
    assert rank_bettors(path, sheets="pool").table["bets"].to_list() == [4]
    assert rank_bettors(path, sheets="people").table.select("bettor", "wins").rows() == [
        ("Ann", 1),
        ("Bob", 0),
    ]


def test_a_saved_plan_reads_next_months_file(tmp_path):
    first = history("How long,Wager,Went,Back", *["150,10,hurra,25", "200,10,usch,0"] * 4)
    seen = inspect_file(first, column={"odds": "How long", "result": "Went", "returns": "Back"})
    (layout := tmp_path / "mine.toml").write_text(seen.layout, encoding="utf-8")
    assert totals(history("Went,Back,How long,Wager", "hurra,40,300,10", "usch,0,120,10"), layout=layout) == [
        2,
        1,
        20,
        20,
    ]
    with pytest.raises(InputError, match='"How long"'):
        read_ledger(history("odds,won", "2,1"), layout=layout)


def test_an_open_bet_among_many_bettors_dated_bets():
    rows = ["name,date,odds,result", "Ann,2025-01-01,2,", "Ann,2025-03-01,2,lost", "Bob,2025-01-01,2,won"]
    table = rank_bettors(history(*rows, "Bob,2025-01-02,2,")).table.sort("bettor")
    assert table["missing"].to_list() == [1, 0]


def test_a_fee_that_is_no_number_is_not_taken_for_nothing():
    rows = [f"3,10,lost,0.{cents}" for cents in range(10, 40)]
    ledger = read_ledger(history("odds,stake,result,fee", *rows, "3,10,won,about 2"))
    assert [row["line"] for row in ledger.skipped] == [32]
