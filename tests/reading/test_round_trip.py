"""A known ledger, written in a random style, reads back as itself."""

import csv
import gzip
import io
import json
from datetime import date

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from railbird.reading.formats.sources import Upload
from tests.reading.ledgers import read_ledger

# Decimal, fractional, American and cents.
PRICES = [
    (2.0, "Evs", "+100", "50¢"),
    (2.5, "6/4F", "+150", "40¢"),
    (1.25, "1/4", "-400", "80¢"),
    (12.5, "23/2", "+1150", "8¢"),
    (1.6, "3-5", "−166.666667", "62.5c"),
]
NAMES = ["Zoë", "O'Hara, Pat", 'Al "Ace" Moss', "Bjørn; Jr"]
HEADINGS = [
    ("Bettor", "Date", "Odds", "Stake", "Result", "Profit"),
    ("TIPSTER", "DATE PLACED", "PRICE", "RISK ($)", "W/L", "P&L"),
    ("user_name", "placed_at", "odds_taken", "bet_amount", "bet_status", "net_profit"),
    ("Parieur", "Date", "Cote", "Mise (€)", "Résultat", "Bénéfice"),
]
WORDS = [
    ("Lost", "Won"),
    ("L", "W"),
    ("0", "1"),
    ("FALSE", "TRUE"),
    ("SETTLED_LOSS", "SETTLED_WIN"),
    ("Perdu", "Gagné"),
]
DATES = [
    "%Y-%m-%d",
    "%d/%m/%Y",
    "%m/%d/%y %I:%M %p",
    "%d.%m.%Y",
    "%d-%b-%y %H:%M:%S",
    "%A, %B %d, %Y",
    "%Y%m%d",
]
MONEY = [
    lambda x: f"{x:.2f}",
    lambda x: f"${x:,.2f}",
    lambda x: f"(£{-x:,.2f})" if x < 0 else f" £{x:,.2f} ",
    lambda x: f"{x:,.2f} €".replace(",", "\xa0").replace(".", ","),
    lambda x: f"R$ {x:_.2f}".replace(".", ",").replace("_", "."),
]

bets = st.tuples(
    st.sampled_from(NAMES),
    # A day past the 12th shows which comes first.
    st.builds(date, st.integers(2001, 2030), st.integers(1, 12), st.integers(13, 28)),
    st.sampled_from(PRICES),
    st.sampled_from([2.0, 12.4, 1000.0, 25_000.0]),
    st.booleans(),
)


@st.composite
def sheets(draw, ledger):
    """The ledger's cells, as someone might lay them out."""
    spelling, words, day, money = (draw(st.sampled_from(each)) for each in (range(4), WORDS, DATES, MONEY))
    rows = [
        [
            name,
            when.strftime(day),
            str(price[spelling]),
            money(stake),
            words[won],
            money(stake * (won * price[0] - 1)),
        ]
        for name, when, price, stake, won in ledger
    ]
    header = list(draw(st.sampled_from(HEADINGS)))
    if draw(st.booleans()):
        rows.insert(draw(st.integers(0, len(rows))), draw(st.sampled_from([header, [""] * 6])))
    if draw(st.booleans()):
        rows.append(["Total", "", "", money(99), "", money(-3)])
    order = [*draw(st.permutations(range(3))), *draw(st.permutations(range(3, 6)))]
    return [[row[place] for place in order] for row in [header, *rows]]


@st.composite
def files(draw, rows):
    titled = draw(st.sampled_from([[], [["My bets; 2025, so far"], []]])) + rows
    form = draw(st.sampled_from(["text", "text", "text", "xlsx", "json", "jsonl"]))
    if form == "xlsx":
        book, data = openpyxl.Workbook(), io.BytesIO()
        for row in titled:
            book.active.append(row)
        book.save(data)
        return data.getvalue()
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    if form == "json":
        return json.dumps({"data": {"bets": records}}, indent=1).encode()
    if form == "jsonl":
        return "\n".join(map(json.dumps, records)).encode()
    text, separator = io.StringIO(), draw(st.sampled_from(",;\t|"))
    ending, quoting = draw(st.sampled_from(["\n", "\r\n", "\r"])), draw(st.sampled_from([csv.QUOTE_ALL, 0]))
    text.write(draw(st.sampled_from(["", f"sep={separator}{ending}"])))
    csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting).writerows(titled)
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    data = text.getvalue().replace("−", "-" if encoding == "cp1252" else "−").encode(encoding)
    return gzip.compress(data) if draw(st.booleans()) else data


@pytest.mark.parametrize("size", [1, 12])
@given(data=st.data())
def test_a_ledger_reads_back_whatever_its_style(size, data):
    ledger = data.draw(st.lists(bets, min_size=size, max_size=size))
    read = read_ledger(Upload("bets", data.draw(files(data.draw(sheets(ledger))))), dates_needed=True)
    assert read.names.gather(read.bets["bettor"]).to_list() == [bet[0] for bet in ledger]
    assert read.bets["date"].to_list() == [bet[1] for bet in ledger]
    np.testing.assert_allclose(
        read.bets.select("odds", "staked", "wins", "profit").to_numpy(),
        [(price[0], stake, won, stake * (won * price[0] - 1)) for _, _, price, stake, won in ledger],
        rtol=1e-6,
    )
