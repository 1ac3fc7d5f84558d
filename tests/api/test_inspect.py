import pytest

from railbird import InputError, inspect_file
from railbird.reading.formats.sources import Upload


def described(result):
    return {heading: (role, reading) for heading, role, reading, _ in result.table.rows()}


def test_a_platform_and_its_conventions_are_shown(data):
    result = inspect_file(data / "samples/hub_tipsters.csv")
    assert (result.summary["layout"], result.summary["odds_format"]) == ("Betfair Hub tips", "decimal")
    assert described(result)["RP"] == (None, None)
    assert described(result)["RESULT"] == ("result", "the selection's")
    assert described(result)["Stake"] == ("stake", "a lay's liability")


def test_every_row_is_accounted_for(data):
    summary = inspect_file(data / "samples/office_pool_no.csv").summary
    assert summary["counts"] == {"settled": 10, "void": 1, "blank": 3, "totals": 1}
    assert (summary["header_line"], summary["rows"], summary["problem"]) == (4, 15, None)


def test_a_file_that_would_be_refused_is_described_and_can_be_corrected():
    file = Upload("pasted", b"Odds\tPrice\tResult\n2\t3\twon\n")
    assert described(inspect_file(file))["Price"] == (None, "could be the odds")
    assert 'column={"odds": ' in inspect_file(file).summary["problem"]
    assert inspect_file(file, column={"odds": "Price"}).summary["problem"] is None


def test_rows_left_out_are_listed_even_when_too_many(data):
    result = inspect_file(data / "samples/refuse_winners_priced.csv")
    assert [row["line"] for row in result.skipped] == [3, 5, 6, 8]
    assert "4 of 8" in result.summary["problem"]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("card", b"Horse,Runs,Win,Place,Show,Odds\nA,3,1,0,0,5/2\nB,3,0,0,1,1/2"),
        ("results", b"Date,Race,Horse,Pos,SP\n2025-03-14,1,A,1,5/2\n2025-03-14,1,B,2,1/2"),
        ("slate", b"market,selection,odds,probability\nM,A,5/2,40%\nM,B,1/2,50%"),
    ],
)
def test_other_kinds_of_file(kind, text):
    summary = inspect_file(Upload("file.csv", text), kind).summary
    assert (summary["problem"], summary["rows"], summary["odds_format"]) == (None, 2, "fractional")


def test_an_unknown_kind_is_refused():
    with pytest.raises(InputError, match="bets, card"):
        inspect_file({"odds": [2]}, "form")


def test_the_command(command, data):
    run = command("inspect", data / "samples/tipsters_cp1252.csv")
    assert "9 rows won or lost and 4 left out" in run.out
    assert "line 3: a sale, each-way or system bet" in run.err
    assert max(map(len, run.out.splitlines()[3:])) <= 80
