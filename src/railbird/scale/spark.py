"""A Spark DataFrame of bets, tallied on the workers in the same buckets of bettors as a large file."""

import pickle
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import polars as pl

from railbird.betting.schemas import Ledger
from railbird.bettors.scope import Scope
from railbird.bettors.tally import Tally
from railbird.errors import InputError
from railbird.numerics.arrays import without_blas_threads
from railbird.options.groups import Reading
from railbird.reading import limits
from railbird.reading.bets.fields import FIELDS
from railbird.reading.bets.layouts import LAYOUTS
from railbird.reading.bets.names import name_key
from railbird.reading.bets.reader import check_readable, read_ledger
from railbird.reading.skipped import Skipped
from railbird.reading.tables.table import survey
from railbird.scale.buckets import TalliedHistory, bets_of, columns_for, people_of

if TYPE_CHECKING:
    import pyarrow as pa

BUCKET = "_railbird_bucket"

# A bucket's history, and its first unreadable bet.
Part = tuple[TalliedHistory, Skipped | None]


def read_spark(bets: Any, scope: Scope, reading: Reading) -> TalliedHistory:
    """The history of a Spark DataFrame. Only each bettor's sums reach the driver.

    There are as many buckets as `spark.sql.shuffle.partitions`, and a worker holds one at a time.
    """
    # These come with the spark extra, and this module must import without it.
    import pyarrow as pa
    from pyspark.sql.types import IntegerType, StructField, StructType

    header = survey({column: [] for column in bets.columns}, FIELDS, layouts=LAYOUTS, options=reading)
    for role in ("odds", "bettor"):
        if role not in header.positions:
            raise header.missing(role)
    bettor = header.positions["bettor"]
    count = int(bets.sparkSession.conf.get("spark.sql.shuffle.partitions"))

    def deal(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            names = pl.Series(batch.column(bettor))
            bucket = pl.select((name_key(pl.lit(names)).hash() % count).cast(pl.Int32)).to_series()
            yield batch.append_column(BUCKET, bucket.to_arrow())

    def tally(rows: pa.Table) -> pa.Table:
        return pa.table({"part": [pickle.dumps(_part(rows.drop_columns(BUCKET), scope, reading))]})

    dealt = bets.mapInArrow(deal, StructType([*bets.schema, StructField(BUCKET, IntegerType())]))
    # Left to itself, Spark would merge the buckets into fewer tasks.
    tallies = dealt.repartition(count, BUCKET).groupBy(BUCKET).applyInArrow(tally, "part binary")
    return _joined([pickle.loads(row.part) for row in tallies.collect()], scope)


def _part(rows: "pa.Table", scope: Scope, reading: Reading) -> Part | InputError:
    """One bucket's work. A refusal travels back as a value, since Spark would bury it in a Java traceback."""
    try:
        with without_blas_threads():
            ledger = read_ledger(rows, strict=False, **columns_for(scope), options=reading)
            tally = Tally.of(Ledger(bets_of(ledger, scope), people_of(ledger)), scope)
    except InputError as refusal:
        return refusal
    history = TalliedHistory(tally=tally, skipped=ledger.skipped, counts=ledger.counts, notes=ledger.notes)
    return history, ledger.first_fault


def _joined(answers: list[Part | InputError], scope: Scope) -> TalliedHistory:
    parts = []
    for answer in answers:
        if isinstance(answer, InputError):
            raise answer
        parts.append(answer)
    histories = [history for history, _ in parts]
    counts = sum((Counter(history.counts) for history in histories), Counter[str]())
    check_readable(counts, next((fault for _, fault in parts if fault), None))
    if not counts["settled"] + counts["cashed_out"]:
        raise InputError("the Spark DataFrame has no settled bets.", "Add some that were won or lost.")
    skipped = [
        Skipped(file=f"Spark bucket {bucket}", line=row["line"], reason=row["reason"])
        for bucket, history in enumerate(histories, 1)
        for row in history.skipped
    ]
    return TalliedHistory(
        tally=Tally.joined([history.tally for history in histories], scope),
        skipped=tuple(skipped[: limits.LISTED_ROWS]),
        counts=counts,
        notes=tuple(dict.fromkeys(note for history in histories for note in history.notes)),
    )
