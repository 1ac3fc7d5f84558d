"""A history read in batches is the history read whole."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from railbird import InputError
from railbird.reading import limits
from railbird.reading.bets import names, reader
from railbird.reading.formats import delimited, frames
from railbird.reading.formats.sources import Upload
from tests.reading.ledgers import read_ledger


@pytest.fixture
def in_small_batches(monkeypatch):
    def shrink(size=700):
        monkeypatch.setattr(delimited, "PIECE_BYTES", size // 2)
        monkeypatch.setattr(reader, "FEWEST_CELLS", size // 8)
        monkeypatch.setattr(frames, "BATCH_CELLS", size // 4)

    return shrink


def named(ledger):
    return ledger.bets.with_columns(bettor=ledger.names.gather(ledger.bets["bettor"]))


def lines(*rows):
    return Upload("bets.csv", "\n".join(rows).encode())


def test_parlays_names_and_lines_survive_the_cuts(in_small_batches):
    rows = ["bettor,bet id,pick,odds,stake,result"]
    for bet in range(45):
        name = ("ANN" if bet < 10 else "Ann", "Bob")[bet % 2]
        rows += [
            f'{name},{bet + 1},"leg\n{leg}",{1.5 + leg},10,{"won" if bet % 3 else "lost"}' for leg in range(3)
        ]
        rows += [""] * (bet % 2)
    file = lines(*rows, "Cy,99,late,0.5,10,won")
    whole = read_ledger(file)
    in_small_batches()
    assert read_ledger(file).batches > 4
    parts = read_ledger(file)
    assert_frame_equal(named(parts), named(whole))
    assert set(parts.bets["odds"]) == {1.5 * 2.5 * 3.5}
    assert parts.names.to_list() == ["Ann", "Bob", "Cy"]
    assert parts.unreadable == [0, 0, 1]
    assert parts.counts == whole.counts
    assert [row["line"] for row in parts.skipped] == [file.data.count(b"\n") + 1]


def test_a_late_odd_cell_is_read_as_itself(in_small_batches):
    in_small_batches()
    assert read_ledger(lines("odds,won", *["2.5,0"] * 200, "5/2,1", "+300,1")).bets["odds"][
        -2:
    ].to_list() == [3.5, 4]


def test_the_first_batch_settles_doubt_for_the_rest(in_small_batches):
    in_small_batches()
    file = lines("date;odds;stake;won", "13/01/2025;-200;2,50;0", *["02/01/2025;150;1.000;0"] * 80)
    last = read_ledger(file, dates_needed=True).bets.row(-1, named=True)
    assert (last["odds"], last["staked"], last["date"].month) == (2.5, 1000, 1)


def test_the_five_percent_rule_is_over_the_whole_file(in_small_batches):
    in_small_batches()
    assert read_ledger(lines("odds,won", *["2.5,1"] * 300, *[",0"] * 15)).counts["unreadable"] == 15
    with pytest.raises(InputError, match=r"line 302.*16 of 316"):
        read_ledger(lines("odds,won", *["2.5,1"] * 300, *[",0"] * 16))


def test_the_list_of_skipped_rows_is_bounded(monkeypatch):
    monkeypatch.setattr(limits, "LISTED_ROWS", 3)
    ledger = read_ledger(lines("odds,won", *["0,1"] * 10), strict=False)
    assert (len(ledger.skipped), ledger.counts["unreadable"]) == (3, 10)
    assert "first 3" in ledger.notes[0]


def test_partitioned_files_are_one_history(tmp_path, in_small_batches):
    bets = pl.DataFrame({"bettor": ["Ann"] * 100 + ["Bob Lee"] * 100, "odds": range(2, 202), "won": False})
    bets = bets.with_columns(pl.col("odds") + 0.5)
    for (name,), part in bets.partition_by("bettor", as_dict=True, include_key=False).items():
        folder = tmp_path / f"bettor={name.replace(' ', '%20')}"
        folder.mkdir()
        part.head(95).write_parquet(folder / "part-0.parquet")
        part.tail(5).write_csv(folder / "part-1.csv")
    (tmp_path / "_SUCCESS").touch()
    in_small_batches()
    assert_frame_equal(named(read_ledger(tmp_path)), named(read_ledger(bets)))
    assert read_ledger(str(tmp_path / "*/*.parquet")).bets.height == 190


def test_an_earlier_partition_settles_doubt_but_never_overrules_evidence(tmp_path):
    for number, row in enumerate(["13/01/2025,-200", "02/01/2025,150", "01/14/2025,2.5"]):
        (tmp_path / f"part-{number}.csv").write_text(f"date,odds,won\n{row},0\n")
    bets = read_ledger(tmp_path, dates_needed=True).bets
    assert (bets["date"].dt.day().to_list(), bets["odds"].to_list()) == ([13, 2, 14], [1.5, 2.5, 2.5])


def test_a_long_column_of_unsigned_moneylines_is_still_in_doubt():
    with pytest.raises(InputError, match="American or decimal"):
        read_ledger(lines("odds,won", *["110,1", "150,0"] * 1000))


@pytest.mark.parametrize("late", [[], [7, 0]])
def test_numbered_bettors_are_found_however_late_they_first_bet(monkeypatch, late):
    monkeypatch.setattr(names, "_ROWS_COUNTED", 100)
    ids = [1, 2, 3] * 400 + late
    ledger = read_ledger(pl.DataFrame({"bettor": ids, "odds": 2.0, "won": 1}))
    assert named(ledger)["bettor"].to_list() == list(map(str, ids))
    assert len(ledger.names) == len(set(ids))
