import gzip
import io
import json
import sys
from datetime import datetime
from types import SimpleNamespace

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlwt

import railbird
from railbird import InputError
from railbird.options.groups import Reading
from railbird.reading import limits
from railbird.reading.formats.sources import Upload
from railbird.reading.tables.roles import Role
from railbird.reading.tables.table import read_table

FIELDS = (Role("horse"), Role("odds", required=True), Role("date"))
COLUMNS = {"horse": ["Tin Lantern", "Déjà Stew"], "odds": [2.5, 4.0]}
ROWS = [list(COLUMNS), *map(list, zip(*COLUMNS.values(), strict=True))]


def saved(write):
    data = io.BytesIO()
    write(data)
    return data.getvalue()


def xlsx(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Card")
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    return saved(book.save)


SOURCES = {
    "polars": lambda: pl.DataFrame(COLUMNS).cast({"horse": pl.Categorical}),
    "lazy": lambda: pl.LazyFrame(COLUMNS),
    "pandas": lambda: pd.DataFrame(COLUMNS).set_index("horse"),
    "pandas of mixed cells": lambda: pd.DataFrame(COLUMNS | {"odds": [2.5, "3/1"]}),
    "Arrow": lambda: pa.table(COLUMNS),
    "dict of mixed numbers": lambda: COLUMNS | {"odds": [2.5, 4]},
    "dict of mixed cells": lambda: COLUMNS | {"odds": [2.5, "3/1"]},
    "list of rows": lambda: pl.DataFrame(COLUMNS).to_dicts(),
    "Parquet": lambda: saved(pl.DataFrame(COLUMNS).write_parquet),
    "xlsx": lambda: xlsx(Notes=[["Odds are from the morning"]], Card=ROWS),
    "xls": xls,
    "ods": lambda: saved(lambda data: pd.DataFrame(COLUMNS).to_excel(data, engine="odf", index=False)),
    "JSON of columns": lambda: json.dumps(COLUMNS).encode(),
    "JSON of lists": lambda: json.dumps(ROWS).encode(),
    "JSON from pandas": lambda: pd.DataFrame(COLUMNS).to_json().encode(),
    "JSON in pages": lambda: json.dumps(
        [{"rows": [row]} for row in pl.DataFrame(COLUMNS).to_dicts()]
    ).encode(),
    "spaces before quotes": lambda: 'odds, horse\n2.5, "Tin Lantern"\n4, "Déjà Stew"'.encode(),
    "a stray quote": lambda: 'horse,odds,note\nTin Lantern,2.5,5" clear\nDéjà Stew,4,2" back'.encode(),
    "Markdown": lambda: "| horse | odds |\n|---|--:|\n| Tin Lantern | 2.5 |\n| Déjà Stew | 4 |".encode(),
    "a side table": lambda: "horse,odds,,date,odds\nTin Lantern,2.5,,May,9\nDéjà Stew,4,,,".encode(),
    "a spacer": lambda: "horse,,odds\nTin Lantern,,2.5\nDéjà Stew,,4".encode(),
}


def read(source, **options):
    return read_table(
        Upload("card", source) if isinstance(source, bytes) else source, FIELDS, options=Reading(**options)
    )


@pytest.mark.parametrize("make", SOURCES.values(), ids=SOURCES)
def test_every_container_gives_the_same_table(make):
    table = read(make())
    assert {"horse": table.text("horse").to_list(), "odds": table.odds("odds").to_list()} == COLUMNS


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(gzip.compress(b"odds\n5/2"))))
    assert read("-").odds("odds").item() == 3.5


def test_lines_are_those_that_an_editor_shows():
    assert read(b'Title\n\nhorse,odds\n"Two\nlines",2\n\nB,3').lines.to_list() == [4, 7]
    assert read(b"Title\r\n\r\nhorse,odds\r\nA,2\r\n\r\nB,3").lines.to_list() == [4, 6]
    assert read(xlsx(Card=[[], [], *ROWS])).lines.to_list() == [4, 5]


def test_two_sheets_that_fit_need_a_choice():
    book = xlsx(May=ROWS, June=[ROWS[0], ["Paper Anvil", 9]])
    assert read(book, sheet="june").odds("odds").item() == 9
    with pytest.raises(InputError, match=r'"May" and "June".*sheet='):
        read(book)
    with pytest.raises(InputError, match='sheet="May" or sheet="June"'):
        read(book, sheet="July")


def test_a_fraction_that_became_a_date_is_refused():
    with pytest.raises(InputError, match=r"line 3.*made into a date"):
        read(xlsx(Card=[["odds"], ["7/2"], [datetime(2025, 2, 5)]])).odds("odds")


def far_corner():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "odds", 1
    return saved(book.save)


REFUSALS = {
    "is empty": lambda: b" \n",
    "no rows below": lambda: b"horse,odds\n,\n",
    "no such file": lambda: "nowhere/card.csv",
    "not a table in any known form": lambda: bytes(range(256)) * 9,
    "web page": lambda: b"<html><table></table></html>",
    "not a workbook": lambda: xlsx(Card=ROWS)[:300],
    "damaged or cut short": lambda: gzip.compress(b"odds\n2\n" * 99)[:-12],
    "may be damaged": lambda: saved(pl.DataFrame(COLUMNS).write_parquet)[:-20],
    "line 2: this is not valid JSON": lambda: b'[{"odds": 2},\n{"odds": }]',
    "no list of rows": lambda: b'{"error": "expired"}',
    "line 2: a quotation mark opens": lambda: b'horse,odds\n"A,2\nB,3\nC,4\n',
    "line 2: the row has more cells": lambda: b"horse,odds\nA,2,50\n",
    "equally long": lambda: {"horse": ["A"], "odds": [2, 3]},
    "is not a table": lambda: 5,
    "2,000 columns": lambda: b"odds" + b",x" * 2000,
    "line 2: a cell is past the limit": lambda: b"horse,odds\n" + b"x" * 200_000 + b",2",
    "100,000,000 cells": far_corner,
}


@pytest.mark.parametrize(("cause", "make"), REFUSALS.items(), ids=REFUSALS)
def test_what_is_no_table_is_refused_for_its_cause(cause, make):
    with pytest.raises(InputError, match=cause):
        read(make())


def test_gzip_is_refused_by_its_declared_size_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_ALLOWANCE", limits.MEGABYTE)
    packed = gzip.compress(b"odds\n" + b"2\n" * limits.MEGABYTE)
    monkeypatch.delattr(gzip, "GzipFile")
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(packed)


def test_a_file_that_unpacks_beyond_reason_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_ALLOWANCE", limits.MEGABYTE)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(gzip.compress(b"odds\n" + b"2\n" * limits.MEGABYTE))


def test_pandas_periods_are_dates_and_nat_is_none(tmp_path):
    bets = pd.DataFrame({"odds": 2.0, "won": [1, 0], "date": pd.period_range("2025-01-31", periods=2)})
    bets.to_parquet(path := tmp_path / "bets.parquet")
    for source in (bets, bets.set_index("date"), path):
        assert sorted(railbird.rank_bettors(source, by="month").table["slice"]) == ["2025-01", "2025-02"]
    gap = {"odds": [2, 2], "won": [1, 0], "date": [pd.Timestamp("2025-01-31"), pd.NaT]}
    assert railbird.rank_bettors(gap).table["bets"].to_list() == [2]
    with pytest.raises(railbird.InputError, match="must be a date"):
        railbird.rank_bettors(bets, as_of=pd.NaT)
