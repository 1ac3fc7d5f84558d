"""A Spark DataFrame of bets, tallied on the workers in the same buckets of bettors as a large file."""

import pickle
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING, Any

import polars as pl

from railbird.betting.schemas import Ledger
from railbird.bettors.scope import Scope
from railbird.bettors.tally import Tally
from railbird.errors import InputError
from railbird.numerics.arrays import one_blas_thread
from railbird.options.groups import BetReading
from railbird.reading.bets.account import Book, RowCounts
from railbird.reading.bets.histories import ANONYMOUS
from railbird.reading.bets.names import name_key
from railbird.reading.bets.plan import ReadPlan
from railbird.reading.bets.reader import read_batch
from railbird.reading.bets.sample import Sample
from railbird.reading.formats.grid import numbered
from railbird.scale.buckets import TalliedHistory, planner_for, unused_columns

if TYPE_CHECKING:
    import pyarrow as pa

BUCKET, PLACE = "_railbird_bucket", "_railbird_place"


def read_spark(bets: Any, scope: Scope, reading: BetReading) -> TalliedHistory:
    """The history of a Spark DataFrame. Only samples of its rows, and each bettor's sums, reach the driver.

    There are as many buckets as `spark.sql.shuffle.partitions`, and a worker holds one at a time.
    """
    # These come with the spark extra, and this module must import without it.
    import pyarrow as pa
    from pyspark.sql.functions import monotonically_increasing_id
    from pyspark.sql.types import IntegerType, StructField, StructType

    planner = planner_for(scope, reading)
    (header,) = planner.headers(bets.limit(200).toArrow())

    def profile(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        sample = reduce(lambda held, batch: held.with_rows(_by_position(batch), header), batches, Sample())
        yield pa.record_batch({"sample": [pickle.dumps(sample)]})

    samples = (
        pickle.loads(row.sample) for row in bets.mapInArrow(profile, "sample binary").toLocalIterator()
    )
    plan = planner.plan(header, reduce(lambda one, other: one.joined(other, header), samples, Sample()))
    if "bettor" not in plan.positions:
        raise plan.header.missing("bettor")
    partitions = str(bets.sparkSession.conf.get("spark.sql.shuffle.partitions"))
    count = int(partitions) if partitions.isdigit() else 200

    def deal(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            names = pl.Series(batch.column(plan.positions["bettor"]))
            bucket = pl.select((name_key(pl.lit(names)).hash() % count).cast(pl.Int32)).to_series()
            yield batch.append_column(BUCKET, bucket.to_arrow())

    def tally(rows: pa.Table) -> pa.Table:
        return pa.table(
            {"part": [pickle.dumps(_part(rows.sort_by(PLACE).drop_columns([PLACE, BUCKET]), plan, scope))]}
        )

    # A shuffle loses the order of the rows, on which runs and parlays depend.
    ordered = bets.withColumn(PLACE, monotonically_increasing_id())
    dealt = ordered.mapInArrow(deal, StructType([*ordered.schema, StructField(BUCKET, IntegerType())]))
    # Left to itself, Spark would merge the buckets into fewer tasks.
    parts = dealt.repartition(count, BUCKET).groupBy(BUCKET).applyInArrow(tally, "part binary").collect()
    tallies, rows = [], RowCounts(notes=dict.fromkeys(plan.notes))
    for bucket, part in enumerate((pickle.loads(row.part) for row in parts), 1):
        if isinstance(part, InputError):
            raise part
        tallies.append(part[0])
        rows.add(
            replace(part[1], skipped=[row | {"file": f"Spark bucket {bucket}"} for row in part[1].skipped])
        )
    rows.check_readable()
    rows.check_settled("the Spark DataFrame")
    return TalliedHistory(
        tally=Tally.joined(tallies, scope), rows=rows, unused_columns=unused_columns([plan], scope)
    )


def _by_position(rows: "pa.Table | pa.RecordBatch") -> pl.DataFrame:
    return numbered(pl.DataFrame(rows.rename_columns([str(at) for at in range(rows.num_columns)])), 1)


def _part(rows: "pa.Table", plan: ReadPlan, scope: Scope) -> tuple[Tally, RowCounts] | InputError:
    """One bucket's work. A refusal travels back as a value, since Spark would bury it in a Java traceback."""
    try:
        with one_blas_thread:
            book = Book()
            batch, _ = read_batch(_by_position(rows), plan, {})
            tickets, book.rows = book.enter(*batch, ANONYMOUS, dates_needed=scope.needs_dates)
            return Tally.of(Ledger(tickets, book.bettors()), scope), book.rows
    except InputError as refusal:
        return refusal
