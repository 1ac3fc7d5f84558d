import io
import json
import math

import polars as pl
import pytest

import railbird
from railbird.report import exports


def test_text_that_a_spreadsheet_would_run_is_escaped():
    names = ["=1+1", " @SUM(A1)", "-2+3", "+cmd", "\tx", "+150", "Bjørn", None]
    file = io.BytesIO()
    exports.write_csv(
        pl.DataFrame({"name": names, "kind": pl.Series(names, dtype=pl.Categorical), "n": -1}), file
    )
    back = pl.read_csv(file.getvalue())
    assert (
        back["name"].to_list() == back["kind"].to_list() == [*(f"'{name}" for name in names[:5]), *names[5:]]
    )
    assert back["n"].to_list() == [-1] * 8


def test_json_has_null_for_what_is_not_finite():
    file = io.BytesIO()
    table = pl.DataFrame({"x": [math.inf, math.nan, 1.5]})
    exports.write_json(railbird.Result(table=table, summary={"deep": [{"x": -math.inf}]}), file)
    rows = [{"x": None}, {"x": None}, {"x": 1.5}]
    assert json.loads(file.getvalue()) == {"rows": rows, "summary": {"deep": [{"x": None}]}, "skipped": []}


@pytest.mark.parametrize(
    ("mishap", "seen"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, railbird.InputError)]
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, mishap, seen):
    def fail(result, file):
        file.write(b"half")
        raise mishap

    monkeypatch.setitem(exports.WRITERS, ".csv", fail)
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(seen):
        exports.save(railbird.convert_odds([2, 2]), path)
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]
