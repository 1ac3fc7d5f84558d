from datetime import date, timedelta

import pytest

from railbird import InputError
from railbird.options.values import ANY_SHARE, Duration
from railbird.reading.cells.typed import typed_day, typed_odds


def typed_chance(value, name="share"):
    return ANY_SHARE.parse(value, name)


def typed_duration(value, name="time"):
    return Duration().parse(value, name)


@pytest.mark.parametrize(
    ("read", "value", "meaning"),
    [
        *[(typed_odds, typed, 2.5) for typed in (2.5, "2.500", "2,5", "6/4", "+150", "40c")],
        (typed_odds, "+1,200", 13),
        (typed_odds, "150.0", 150),
        (typed_odds, 1e6, 1e6),
        *[(typed_chance, typed, 0.25) for typed in (0.25, "25%", "25 %", ".25", "0,25")],
        *[(typed_duration, typed, timedelta(7)) for typed in ("7d", "1 Week", "168h", timedelta(7))],
        *[(typed_day, typed, date(2025, 3, 14)) for typed in ("2025-03-14", "14/3/2025", date(2025, 3, 14))],
    ],
)
def test_typed_values(read, value, meaning):
    assert read(value) == meaning


@pytest.mark.parametrize(
    ("read", "value"),
    [
        *[(typed_odds, typed) for typed in ("150", -110, 1, "0.5", "", "nan", float("inf"), None)],
        *[(typed_chance, typed) for typed in (55, "101%", "-0.1", "nan", "likely")],
        *[(typed_duration, typed) for typed in (7, "7", "7m", "0d", "-1d", timedelta(0))],
        *[(typed_day, typed) for typed in ("01/02/2025", "2025-02-30", "2025", "soon", "")],
    ],
)
def test_refusals_name_the_option_and_the_value(read, value):
    with pytest.raises(InputError) as refusal:
        read(value, name="option")
    assert (refusal.value.subject.option, refusal.value.value) == ("option", value)
