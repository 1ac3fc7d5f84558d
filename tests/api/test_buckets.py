"""Bets that come in buckets, from disk or from Spark, give the table that they give in memory."""

import os
import shutil
import sys
import tempfile
from importlib.util import find_spec

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from railbird import InputError, rank_bettors
from railbird.bettors import league, records
from railbird.scale import buckets, dealing

OPTIONS = [{}, {"half_life": "60d", "commission": 0.05}, {"by": "sport", "since": "2025-12-01"}]


@pytest.fixture(scope="module")
def bets(examples):
    """The example league, with far repeats, a name in two cases, a bad price, sales and blanks."""
    given = pl.read_csv(examples / "bets.csv", try_parse_dates=True)
    repeats = given.head(150).with_columns(pl.col("bettor").str.to_uppercase())
    bets = pl.concat([given, repeats, given.tail(1).with_columns(odds=0.5)])
    place = pl.int_range(pl.len())
    sold, blank = place % 37 == 5, place % 91 == 7
    return bets.with_columns(
        result=pl.when(sold).then(pl.lit("cashed out")).when(~blank).then("result"),
        cashed_out=pl.when(sold).then(pl.col("stake") / 2),
    )


def assert_same(found, expected):
    assert_frame_equal(found.table, expected.table, rel_tol=1e-6, abs_tol=1e-7)
    for key in ("bets", "repeated_bets", "bets_outside_dates", "spread"):
        assert found.summary[key] == pytest.approx(expected.summary[key])
    assert found.summary["rows_read"] == expected.summary["rows_read"]
    assert len(found.skipped) == 1


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder for temporary files, with no room in memory for any bets."""
    monkeypatch.setattr(buckets, "HELD_BYTES", 0)
    monkeypatch.setattr(dealing, "BUCKETS", 4)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


@pytest.mark.parametrize("options", OPTIONS)
def test_a_vast_league_keeps_fewer_digits_and_is_judged_in_parts(
    bets, tmp_path, scratch, monkeypatch, options
):
    bets.write_parquet(tmp_path / "bets.parquet")
    expected = rank_bettors(bets, **options).table
    monkeypatch.setattr(records, "MOST_IN_FULL", 0)
    monkeypatch.setattr(league, "JUDGED_AT_ONCE", 3)
    assert_frame_equal(
        rank_bettors(tmp_path / "bets.parquet", **options).table, expected, rel_tol=1e-5, abs_tol=1e-6
    )


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_files_too_large_for_memory(bets, tmp_path, scratch, suffix, options):
    (tmp_path / "bets").mkdir()
    for number, part in enumerate(bets.iter_slices(450)):
        getattr(part, f"write_{suffix}")(tmp_path / f"bets/{number}.{suffix}")
    found = rank_bettors(tmp_path / "bets", **options)
    assert found.history.ledger is None
    assert_same(found, rank_bettors(bets, **options))
    assert found.profit_paths(["Priya"]).is_empty()
    assert not any(scratch.iterdir())


def test_a_refusal_leaves_no_buckets_behind(examples, tmp_path, scratch):
    (tmp_path / "bad.csv").write_text("name,age\nAnn,40\n")
    with pytest.raises(InputError):
        rank_bettors([examples / "bets.csv", tmp_path / "bad.csv"])
    assert not any(scratch.iterdir())


def test_no_room_for_buckets_is_explained(examples, scratch):
    scratch.rmdir()
    with pytest.raises(InputError, match="TMPDIR"):
        rank_bettors(examples / "bets.csv")


@pytest.fixture(scope="module")
def spark():
    if not os.environ.get("CI") and not (find_spec("pyspark") and shutil.which("java")):
        pytest.skip("needs Java and the spark extra")
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": "3",
        }
        with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
            yield session


@pytest.mark.spark
@pytest.mark.parametrize("options", OPTIONS)
def test_spark(bets, spark, options):
    assert_same(
        rank_bettors(spark.createDataFrame(bets.to_arrow()), **options), rank_bettors(bets, **options)
    )


@pytest.mark.spark
def test_spark_refuses_as_one_machine_does(bets, spark):
    frame = spark.createDataFrame(bets.to_arrow())
    with pytest.raises(InputError, match="no odds column"):
        rank_bettors(frame.drop("odds", "closing_odds"))
    with pytest.raises(InputError, match='no column is headed "league"'):
        rank_bettors(frame, by="league")
    with pytest.raises(InputError, match="cannot be read"):
        rank_bettors(frame.withColumn("odds", frame.odds - 1))


@pytest.mark.parametrize("options", OPTIONS)
def test_bets_dealt_in_memory_give_the_same_table_and_paths(bets, monkeypatch, options):
    whole = rank_bettors(bets, **options)
    monkeypatch.setattr(dealing, "CACHED_BETS", 100)
    dealt = rank_bettors(bets, **options)
    assert_same(dealt, whole)
    assert_frame_equal(dealt.profit_paths(["Priya", "Tom"]), whole.profit_paths(["Priya", "Tom"]))
