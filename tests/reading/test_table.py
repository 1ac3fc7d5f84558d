from datetime import date, datetime

import pytest

from railbird import InputError
from railbird.options.groups import Reading
from railbird.reading.formats.sources import Upload
from railbird.reading.tables.roles import Role
from railbird.reading.tables.table import read_table


def column(*cells, heading="x", **options):
    """A table of one column, whose role is x."""
    text = "\n".join(f"{row};{cell}" for row, cell in enumerate([heading, *cells]))
    return read_table(
        Upload("t.csv", text.encode()), [Role("x")], options=Reading(column={"x": heading}, **options)
    )


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,250", "2.5"], [1250, 2.5]),
        (["1,250", "2,5"], [1.25, 2.5]),
        (["1.250", "1.000.000"], [1250, 1e6]),
        (["1.250", "0.125"], [1.25, 0.125]),
        (["1 250,5 kr", "CHF 1'250.50", "₹1,25,000"], [1250.5, 1250.5, 125_000]),
        (["($5.00)", "-£5", "£-5", "−5", "5-", "'-5", "$ (5.00)"], [-5] * 7),
        (["2u", "1.5 units", "1e3", "+.5", "100,-"], [2, 1.5, 1000, 0.5, 100]),
        ([" -- ", "N/A", "NaN", "3"], [None, None, None, 3]),
    ],
)
def test_numbers(cells, numbers):
    assert column(*cells).number("x").to_list() == numbers


@pytest.mark.parametrize("cell", ["ten", "inf", "1,2,3", "5 5", "2½", "1.2.2025", "10%", "--5"])
def test_what_is_no_number_is_refused_with_its_line_and_value(cell):
    with pytest.raises(InputError, match=f't.csv, line 3: x "{cell}" must be a number'):
        column("1", cell).number("x")


def test_a_mark_that_nothing_settles_needs_its_option():
    with pytest.raises(InputError, match=r'line 3: x "1.250" is ambiguous.*decimal_mark='):
        column("5", "1.250").number("x")
    assert column("5", "1.250", decimal_mark=",").number("x")[1] == 1250


@pytest.mark.parametrize(
    ("cells", "odds"),
    [
        (["11/8F", "Evens", "5 / 2", "9-2", "2/1 on", "100/30JF"], [2.375, 2, 3.5, 5.5, 1.5, 13 / 3]),
        (["-200", "150", "+1,200", "EVEN"], [1.5, 2.5, 13, 2]),
        (["1.909", "2.500", "101"], [1.909, 2.5, 101]),
        (["1,909", "2,500"], [1.909, 2.5]),
        (["2.5", "1,000"], [2.5, 1000]),
        (["$3.20", "@2.5", "2.5x", "40¢"], [3.2, 2.5, 2.5, 2.5]),
        (["26", "34", "51", "101"], [26, 34, 51, 101]),
    ],
)
def test_prices(cells, odds):
    assert column(*cells).odds("x").to_list() == pytest.approx(odds)


@pytest.mark.parametrize(("written", "odds"), [("american", 2.5), ("decimal", 150), ("fractional", 151)])
def test_a_bare_price_follows_the_option(written, odds):
    assert column("150", odds_format=written).odds("x").item() == odds


@pytest.mark.parametrize("cell", ["1", "0", "-50", "+50", "0/1", "5/0", "SP", "inf"])
def test_what_is_no_price_is_refused(cell):
    with pytest.raises(InputError, match=r"line 3.*must be above 1"):
        column("2.5", cell).odds("x")


def test_a_percentage_needs_its_sign():
    assert column("55%", "0,25", "1").chance("x").to_list() == [0.55, 0.25, 1]
    assert column("55", "0.5", heading="Win %").chance("x").to_list() == [0.55, 0.005]
    with pytest.raises(InputError, match='"55" must be a chance'):
        column("55").chance("x")


@pytest.mark.parametrize(
    "cell",
    [
        *[
            "2025-03-14",
            "2025-03-14T23:30:00-05:00",
            "2025/3/14",
            "20250314",
            "2025年3月14日",
            "45730",
            "45730.75",
        ],
        *["1741953600", "1741953600000", "14/03/25", "3/14/2025 7:30 PM", "14.3.2025", "19:30 14-03-2025"],
        *[
            "14-Mar-25 15:14:05",
            "Fri 14th March 2025",
            "Mar 14, 2025 at 9:12AM EDT",
            "14. März 2025",
            "14MAR2025",
        ],
        *["14 de marzo de 2025", "mardi 14 mars 2025", "Fri Mar 14 10:00:00 GMT 2025", "2025-Mar-14"],
    ],
)
def test_dates(cell):
    assert column(cell).date("x").item() == date(2025, 3, 14)


def test_timestamps_are_dates():
    table = read_table({"x": [datetime(2025, 3, 14, 23)]}, [Role("x")])
    assert table.date("x").item() == date(2025, 3, 14)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/01/2025", "01/02/2025"], "line 3.*date_order="),
        (["13/01/2025", "01/13/2025"], "date_order="),
        (["13/01/2025", "31/02/2025"], "line 3.*must be a date"),
        (["2025-03-14", "14 March"], "line 3.*must be a date"),
    ],
)
def test_dates_in_doubt(cells, cause):
    with pytest.raises(InputError, match=cause):
        column(*cells).date("x")


def test_our_own_guard_against_formulas_reads_back():
    assert column("'=1+1", "'@home", "'Tis True").text("x").to_list() == ["=1+1", "@home", "'Tis True"]


ODDS = Role("odds", ["price"], ["sp", "bsp"], required=True)


@pytest.mark.parametrize(
    ("headings", "options", "chosen"),
    [
        (["SP", " PRICE (£) "], {}, "PRICE (£)"),
        (["BSP", "SP"], {}, "SP"),
        (["Odds", "Price"], {"column": {"odds": "price"}}, "Price"),
        (["Odds", "Mine"], {"column": {"odds": "Mine"}}, "Mine"),
    ],
)
def test_columns_are_found_by_name_unless_named(headings, options, chosen):
    assert (
        read_table({name: [2] for name in headings}, [ODDS], options=Reading(**options)).header.heading(
            "odds"
        )
        == chosen
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, '"Odds" and "Price".*column=..odds'),
        ({"column": {"odds": "Cost"}}, 'no column is headed "Cost"'),
        ({"column": {"prize": "Price"}}, 'no role "prize"'),
        ({"column": {"odds": ""}}, "no odds column"),
        ({"odds_format": "roman"}, '"roman" must be one of: decimal'),
    ],
)
def test_rivals_and_bad_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        read_table({"Odds": [2], "Price": [3]}, [ODDS], options=Reading(**options))
