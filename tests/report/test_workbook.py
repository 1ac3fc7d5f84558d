import subprocess
from datetime import datetime
from io import BytesIO

import openpyxl
import polars as pl
import pytest

import railbird
from railbird.reading.formats.sources import Upload
from railbird.report import workbook
from railbird.report.view import view_of

NAMES = ["=1+1", "{=A1}", "@SUM(A1)", "https://example.org/x", "007", "<r>&</r>", "Bjørn"]


def opened(result):
    return openpyxl.load_workbook(BytesIO(workbook.workbook(result)))


def column(sheet, heading):
    return next(cells[1:] for cells in sheet.columns if cells[0].value == heading)


@pytest.fixture(scope="module")
def league():
    odds = ["2.5"] * 27 + ["=soon"]
    return railbird.rank_bettors({"bettor": NAMES * 4, "odds": odds, "won": [1, 0] * 14})


def test_the_first_sheet_is_the_whole_table_with_numbers_as_numbers(league):
    sheet = opened(league).worksheets[0]
    assert [cell.value for cell in sheet[1]] == league.table.columns
    assert [cell.value for cell in column(sheet, "skill")] == pytest.approx(league.table["skill"].to_list())
    assert {cell.number_format for cell in column(sheet, "p_edge")} == {"0.0%"}
    assert sheet.freeze_panes == "A2"


def test_text_is_never_a_formula_a_link_a_number_or_markup(league):
    book = opened(league)
    assert [cell.value for cell in column(book["Table"], "bettor")] == league.table["bettor"].to_list()
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]


def test_the_answer_and_the_rows_left_out_have_their_sheets(league):
    book = opened(league)
    assert ("Answer", view_of(league).answer) in book["Summary"].values
    assert list(book["Left out"].values)[1:] == [tuple(row.values()) for row in league.skipped]


def test_a_backtest_has_dates_as_dates_and_a_sheet_for_each_further_table(examples):
    book = opened(railbird.backtest(examples / "results.csv.gz", "2026-07-01"))
    assert all(isinstance(cell.value, datetime) for cell in column(book["Table"], "date"))
    assert any(name.startswith("Calibration") for name in book.sheetnames)


def test_a_bankroll_that_overflows_is_written_as_infinite():
    sheet = opened(railbird.assess_bet(2, 0.9, 0.5, markets=10**6))["Table"]
    assert column(sheet, "bankroll_ev")[0].value == "∞"


def test_a_cards_workbook_can_be_staked_as_a_slate(examples):
    card = railbird.rate_card(examples / "card.csv")
    slate = railbird.size_slate(Upload("card.xlsx", workbook.workbook(card)))
    assert slate.table["probability"].to_list() == pytest.approx(card.table["p_win"].to_list())


def test_a_table_too_long_for_a_sheet_is_refused(league, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 5)
    with pytest.raises(railbird.InputError, match=r"7 rows do not fit .* \.parquet"):
        workbook.workbook(league)


def test_libreoffice_shows_whole_counts_percentage_returns_and_no_formula(program, examples, tmp_path):
    history = (examples / "bets.csv").read_bytes().replace(b"Priya", b"=1+1")
    league = railbird.rank_bettors(Upload("bets.csv", history))
    (book := tmp_path / "league.xlsx").write_bytes(workbook.workbook(league))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    # The options ask for commas, UTF-8 and each cell as it is shown.
    target = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true"
    words = [program("soffice", "libreoffice"), profile, "--headless", "--convert-to", target, book]
    subprocess.run(words, cwd=tmp_path, check=True, capture_output=True, timeout=180)
    shown = pl.read_csv(tmp_path / "league.csv", infer_schema=False).row(0, named=True)
    assert (shown["bettor"], shown["bets"], shown["roi"]) == ("=1+1", "420", "+26.8%")
    assert shown["wins"].isdigit()
    assert all(shown[name].endswith("%") for name in ("clv", "expected_return", "return_low", "break_even"))


def test_a_bets_returns_are_percentages():
    sheet = opened(railbird.assess_bet(2, 0.55))["Table"]
    assert all(column(sheet, name)[0].number_format.endswith("%") for name in ("ev", "lp", "edge", "kelly"))
