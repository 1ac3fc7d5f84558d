"""What is timed of each feature. A docstring states the baseline, and is printed over its table."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from penaltyblog.implied import calculate_implied
from scipy.optimize import minimize_scalar

import railbird
from benchmarks import inputs
from benchmarks.inputs import Files, shuffled
from benchmarks.racing import HONG_KONG, PEOPLE, by_openskill, rated_by_pandas
from benchmarks.staking import plain_simulation, with_keeks
from benchmarks.ways import Case
from railbird.racing.runs import Runs
from railbird.reading.racing.results import read_results

Cases = Iterator[Case]


def _loaded(path: Path) -> pl.DataFrame:
    return pl.read_excel(path) if path.suffix == ".xlsx" else pl.read_csv(path)


def _bet_files(files: Files) -> Iterator[tuple[str, Path, Path]]:
    """Each shape's name, its file, and the file that polars is given."""
    usual = inputs.bets(100, 200)
    tidy, sheet = files.csv("bets", usual), files.xlsx("bets", usual)
    yield "Small: 3 bettors of 20 bets", *[files.csv("few-bets", inputs.bets(3, 20))] * 2
    yield "Usual: 100 bettors of 200", tidy, tidy
    yield "Usual, untidy CSV", files.untidy("bets", usual), tidy
    yield "Usual, xlsx", sheet, sheet
    yield "Tenfold: 1,000 bettors of 200", *[files.csv("many-bets", inputs.bets(1000, 200))] * 2


def bettors(files: Files) -> Cases:
    """Baseline: polars reads the file, or its tidy copy, and sums each bettor's stakes."""

    def case(label: str, path: Path, tidy: Path | None = None) -> Case:
        return Case(
            label, "bettors", path, lambda: _loaded(tidy or path).group_by("bettor").agg(pl.sum("stake"))
        )

    yield from (case(*shape) for shape in _bet_files(files))
    yield case("Tenfold, shuffled", files.csv("shuffled-bets", shuffled(inputs.bets(1000, 200))))
    yield case("Tenfold, short: 40,000 bettors of 5", files.csv("short-bets", inputs.bets(40_000, 5)))
    yield case("Tenfold, long: 4 bettors of 50,000", files.csv("long-bets", inputs.bets(4, 50_000)))


def _cards(files: Files, sizes: dict[str, int], **options: object) -> Cases:
    def by_pandas(path: Path) -> object:
        card = pd.read_csv(path)
        hits = card["wins"] + card["seconds"] + card["thirds"]
        return rated_by_pandas(card.assign(hits=hits, misses=card["runs"] - hits, since_hit=0, since_miss=0))

    for size, count in sizes.items():
        path = files.csv(f"card-{count}", inputs.card(count))
        label = f"{size}: {count * inputs.RUNNERS:,} runners"
        yield Case(label, "card", path, partial(by_pandas, path), options)


def card(files: Files) -> Cases:
    """Baseline: pandas reads the CSV and applies `betaincinv` to each row, for a rating and no chances."""
    small, usual, tenfold = _cards(files, {"Small": 1, "Usual": 8, "Tenfold": 80})
    yield from (small, usual)
    yield Case("Usual, untidy CSV", "card", files.untidy("card", inputs.card(8)), usual.baseline)
    yield Case("Usual, xlsx", "card", files.xlsx("card", inputs.card(8)), usual.baseline)
    yield Case("Usual, with stakes", "card", usual.file, usual.baseline, {"bankroll": 1000})
    yield tenfold


def published(files: Files) -> Cases:
    """`card --method published`. Baseline: pandas reads the CSV and applies `betaincinv` to each row."""
    return _cards(files, {"Small": 1, "Usual": 8, "Tenfold": 80, "A stud book": 5000}, method="published")


def _openskill(path: Path, roles: tuple[str, ...] = PEOPLE[:2]) -> partial:
    return partial(by_openskill, Runs.of(read_results(path).runs), roles)


def _histories(files: Files) -> Iterator[tuple[str, Path, pl.DataFrame]]:
    """Each shape's name, its results and its next card."""
    (small, small_card), (usual, usual_card) = inputs.racing(25, 4), inputs.racing(120, 8)
    yield "Small: 1,000 runs", files.csv("few-runs", small), small_card
    yield "Usual: 9,600 runs, a year", files.csv("runs", usual), usual_card
    yield "Usual, shuffled and untidy", files.untidy("runs", shuffled(usual)), usual_card
    yield "Usual, xlsx", files.xlsx("runs", usual), usual_card
    for label, shape in {"long careers: ten years": (1200, 8), "short careers: a year": (120, 80)}.items():
        results, today = inputs.racing(*shape)
        yield f"Tenfold, {label}", files.csv(f"runs-{shape[0]}-{shape[1]}", results), today


def history(files: Files) -> Cases:
    """`card --history`. Baseline: `openskill` rates horses and jockeys on results that are already read."""
    for number, (label, path, today) in enumerate(_histories(files)):
        yield Case(label, "card", files.csv(f"today-{number}", today), _openskill(path), {"history": path})


def backtest(files: Files) -> Cases:
    """Baseline: `openskill` rates horses and jockeys on results that are already read, and bets nothing."""
    for label, path, _ in _histories(files):
        yield Case(label, "backtest", path, _openskill(path))


def bet(files: Files) -> Cases:
    """Baseline: scipy searches for the stake with the most growth, and polars reads any history."""

    def searched() -> object:
        return minimize_scalar(lambda f: -0.33 * np.log1p(2.5 * f) - 0.67 * np.log1p(-f), bounds=(0, 0.99))

    yield Case("Advice on one bet", "bet", None, searched, {"odds": "5/2", "probability": "33%"})
    yield Case("A stake judged", "bet", None, searched, {"odds": 3.5, "probability": 0.33, "fraction": "2%"})
    history = files.csv("bets", inputs.bets(100, 200))
    tips = {"odds": 3.5, "tipster": "Punter 1", "history": history}
    yield Case("A tip, judged on 20,000 bets", "bet", None, lambda: (_loaded(history), searched()), tips)


def slate(files: Files) -> Cases:
    """Baseline: `keeks` stakes each market alone, with no loss limit. Its time is scaled from ten markets."""

    def by_keeks(fields: np.ndarray) -> object:
        return [with_keeks(each[..., 0], each[..., 1]) for each in fields]

    def case(label: str, count: int, runners: int, write=files.csv) -> Case:
        table = inputs.markets(count, runners)
        fields = table.select("odds", "probability").to_numpy().reshape(count, 1, runners, 2)
        path, some = write(f"slate-{count}-{runners}", shuffled(table)), fields[:10]
        return Case(label, "slate", path, partial(by_keeks, some), {"bankroll": 1000}, count / len(some))

    yield case("Small: a race of 8", 1, 8)
    yield case("Usual: 20 races of 10", 20, 10)
    yield case("Usual, untidy CSV", 20, 10, files.untidy)
    yield case("Usual, xlsx", 20, 10, files.xlsx)
    yield case("Tenfold: 200 races of 10", 200, 10)
    yield case("Tenfold: 666 matches of 3", 666, 3)


def simulate(files: Files) -> Cases:
    """Baseline: plain numpy repeats one bet over as many bankrolls and rounds, in three ways of staking."""
    fractions, evens = {"flat": 0.05, "kelly": 0.05, "limited": 0.04}, {"odds": 2, "probability": 0.55}
    day = files.csv("day", inputs.markets(20))
    for label, file, paths in (
        ("Small: 1,000 bankrolls", None, 1000),
        ("Usual: 10,000", None, 10_000),
        ("Usual, over a slate of 20 races", day, 10_000),
        ("Tenfold: 100,000", None, 100_000),
    ):
        baseline = partial(plain_simulation, fractions, paths, block=min(paths, 10_000))
        yield Case(label, "simulate", file, baseline, {"paths": paths} | ({} if file else evens))


def odds(files: Files) -> Cases:
    """By the power method. Baseline: `penaltyblog`, market by market, on prices that are already read."""

    def by_penaltyblog(books: list[list[float]]) -> object:
        return [calculate_implied(book, method="power") for book in books]

    for size, count in {"Small": 1, "Usual": 380, "Tenfold": 3800}.items():
        table = (
            inputs.markets(count, 3)
            .drop("probability")
            .with_columns((0.95 * pl.col("odds")).round(2).clip(1.02))
        )
        baseline = partial(by_penaltyblog, table["odds"].to_numpy().reshape(count, 3).tolist())
        path = files.csv(f"prices-{count}", table)
        yield Case(f"{size}: {3 * count:,} prices", "odds", path, baseline, {"method": "power"})


def exotics(files: Files) -> Cases:
    """Baseline: a plain loop over the permutations, by Harville's formula, on chances already read."""

    def looped(chances: list[float], places: int) -> object:
        def chance(order: tuple[float, ...]) -> float:
            return math.prod(each / (1 - sum(order[:at])) for at, each in enumerate(order))

        return list(map(chance, permutations(chances, places)))

    for runners, pool, places in ((8, "trifecta", 3), (14, "quartet", 4), (24, "quartet", 4)):
        field = inputs.markets(1, runners).with_row_index("number", 1)
        path = files.csv(f"field-{runners}", field.select("number", "odds"))
        baseline = partial(looped, field["probability"].to_list(), places)
        yield Case(f"Every {pool} of {runners} runners", "exotics", path, baseline, {"pool": pool})


def inspect(files: Files) -> Cases:
    """Baseline: polars reads the file, or its tidy copy, and describes its columns."""
    for label, path, tidy in _bet_files(files):
        yield Case(label, "inspect", path, lambda tidy=tidy: _loaded(tidy).describe())


def outputs(files: Files) -> Cases:
    """The function only writes. Baseline: polars writes the bare table, and pandas its top 1,000 as HTML."""
    for count in (100, 20_000):
        path = files.csv(f"league-{count}", inputs.bets(count, 10))
        table = railbird.rank_bettors(path).table
        writers = {
            "csv": table.write_csv,
            "json": table.write_json,
            "parquet": table.write_parquet,
            "xlsx": table.write_excel,
            "html": table.head(1000).to_pandas().to_html,
        }
        for suffix, write in writers.items():
            output = files.folder / f"output.{suffix}"
            yield Case(f"{count:,} bettors, {suffix}", "bettors", path, partial(write, output), output=output)


def hong_kong(files: Files, data: Path) -> Cases:
    """Real results. Baseline: `openskill` rates horses, jockeys and trainers on results already read."""
    path = data / HONG_KONG
    results = pl.read_csv(path, infer_schema=False)
    today = results.filter(pl.col("date") == pl.col("date").max())
    today = files.csv("hong-kong", today.drop("position", "place_dividend", "finish_seconds"))
    baseline = _openskill(path, PEOPLE)
    yield Case(f"A card against {len(results):,} runs", "card", today, baseline, {"history": path})
    yield Case("A backtest of them all", "backtest", path, baseline)


FEATURES = (
    bettors,
    card,
    history,
    published,
    bet,
    slate,
    simulate,
    odds,
    exotics,
    backtest,
    inspect,
    outputs,
)
