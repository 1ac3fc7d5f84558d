"""Railbird's ranking beside the published method and ranking by ROI.

    python -m benchmarks.bettors [DATA_FOLDER]

The leagues are simulated. With a folder that holds Betfair Australia's tipsters.csv, real tipsters follow.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, logit

from benchmarks.harness import data_folder, print_table
from railbird import rank_bettors
from railbird.bettors.insight import PUBLISHED_SD

LEAGUES = 200
USUAL = np.geomspace(10, 1000, 40).astype(int)
# Each bettor's count of bets, and the level and spread of true insight.
FIELDS = {
    "40 bettors, spread 0.1": (USUAL, 0, 0.1),
    "Spread 0.05": (USUAL, 0, 0.05),
    "Spread 0.2": (USUAL, 0, 0.2),
    "Under a 5% margin": (USUAL, -0.1, 0.1),
    "A field that wins by 0.1": (USUAL, 0.1, 0.1),
    "5 bettors": (np.geomspace(10, 1000, 5).astype(int), 0, 0.1),
    "400 bettors": (np.tile(USUAL, 10), 0, 0.1),
}


def simulated_bets(rng: np.random.Generator, counts: np.ndarray, insights: np.ndarray) -> pl.DataFrame:
    """Independent bets at two-decimal odds, most of them from 1.5 to 6."""
    bettor = np.repeat(np.arange(len(counts)), counts)
    against = rng.lognormal(0.45, 0.7, len(bettor)).round(2).clip(0.01)
    won = rng.random(len(bettor)) < expit(insights[bettor] - np.log(against))
    return pl.DataFrame({"bettor": bettor, "odds": (1 + against).round(2), "won": won.astype(np.int8)})


def with_truth(table: pl.DataFrame, insights: np.ndarray) -> pl.DataFrame:
    truth = pl.lit(pl.Series(insights)).gather(pl.col("bettor").cast(int))
    return table.with_columns(truth=truth, covered=truth.is_between("skill_low", "skill_high"))


def leaders(rng: np.random.Generator) -> Iterator[list[str]]:
    for name, (counts, level, spread) in FIELDS.items():
        figures = []
        for _ in range(LEAGUES):
            insights = rng.normal(level, spread, len(counts))
            table = with_truth(rank_bettors(simulated_bets(rng, counts, insights)).table, insights)
            gains = [table["truth"][table[score].arg_max()] - level for score in ("skill", "insight", "roi")]
            errors = [((table[score] - table["truth"]) ** 2).mean() for score in ("skill", "insight")]
            figures.append([*gains, *errors, table["covered"].mean()])
        *gains, ours, published, covered = np.mean(figures, axis=0)
        errors = [f"{ours**0.5:.3f}", f"{published**0.5:.3f}"]
        yield [name, *(f"{gain:+.3f}" for gain in gains), *errors, f"{covered:.1%}"]


def false_alarms(rng: np.random.Generator) -> Iterator[list[str]]:
    def independent() -> pl.DataFrame:
        return simulated_bets(rng, USUAL, np.zeros(40))

    def followers() -> pl.DataFrame:
        tips = simulated_bets(rng, np.array([100]), np.zeros(1)).drop("bettor")
        herd = pl.DataFrame({"bettor": np.arange(40, 80)}).join(tips, how="cross")
        return pl.concat([independent(), herd])

    def repeated() -> pl.DataFrame:
        return pl.concat([independent().with_row_index("event").with_columns(selection=pl.lit("home"))] * 3)

    def sliced() -> pl.DataFrame:
        bets = independent()
        return bets.with_columns(sport=rng.integers(0, 6, len(bets)))

    cases: dict[str, tuple[Callable[[], pl.DataFrame], str | None]] = {
        "40 bettors": (independent, None),
        "With 40 more who copy one tipster": (followers, None),
        "Every pick entered three times": (repeated, None),
        "Sliced by six sports": (sliced, "sport"),
    }
    for name, (make, by) in cases.items():
        alarms = []
        for _ in range(LEAGUES):
            bets = make()
            published = rank_bettors(bets.drop("event", strict=False), PUBLISHED_SD, by=by).table
            alarms.append([rank_bettors(bets, by=by).summary["edge"] > 0, published["p_edge"].max() > 0.95])
        yield [name, *(f"{share:.1%}" for share in np.mean(alarms, axis=0))]


def habits(rng: np.random.Generator, insight: float = 0.0) -> dict[str, pl.DataFrame]:
    """One bettor's record in each of the ways that real bets hang together."""

    def events(count: int, *chances: float) -> pl.DataFrame:
        """Each event has a bet at every one of these chances, and one draw decides them all."""
        chance, event = np.tile(chances, count), np.repeat(np.arange(count), len(chances))
        won = rng.random(count)[event] < expit(logit(chance) + insight)
        bets = {
            "event": event,
            "selection": np.arange(len(event)),
            "odds": 1 / chance,
            "won": won.astype(int),
        }
        return pl.DataFrame(bets).with_columns(date=np.datetime64("2024-01-01") + event // 2)

    single, legs = (
        events(300, 0.5),
        events(400, 0.5).with_columns(date=np.datetime64("2024-01-01") + np.arange(400) // 4),
    )
    doubles = (
        legs.join(legs, on="date")
        .filter(pl.col("event") < pl.col("event_right"))
        .select(
            "date",
            event=pl.format("{} & {}", "event", "event_right"),
            odds=4.0,
            won=pl.col("won") * pl.col("won_right"),
        )
    )
    # At half-time a loser's chance is 20% four times in five, and a third of such bets are sold at a fair
    # price.
    sold = rng.random(300) < np.where(single["won"], 0.2, 0.8) / 3
    result = pl.when(pl.col("won") == 1).then(pl.lit("won")).otherwise(pl.lit("lost"))
    worded = single.with_columns(stake=10, won=result, profit=20 * pl.col("won") - 10)
    return {
        "300 single bets": single,
        "A win and a place bet on 300 horses": events(300, 0.2, 0.5),
        "Eight strikes of each of 60 events": events(60, *np.linspace(0.25, 0.75, 8)),
        "Eight strikes of each of 5 events": events(5, *np.linspace(0.25, 0.75, 8)),
        "200 picks thrice, with dates and no event": events(200, 0.25, 0.25, 0.25).select(
            "date", "odds", "won"
        ),
        "Round-robin doubles: six from four picks, on 100 days": doubles,
        "The same with no dates": doubles.drop("date"),
        "Likely losers cashed out": worded.with_columns(
            won=pl.when(sold).then(pl.lit("cashed out")).otherwise("won"),
            profit=pl.when(sold).then(-6).otherwise("profit"),
        ),
        "A quarter of the losers left blank": single.with_columns(
            won=pl.when((pl.col("won") == 1) | (rng.random(300) > 0.25)).then(result)
        ),
    }


def dependent_bets(rng: np.random.Generator) -> Iterator[list[str]]:
    def verdicts(insight: float, records: int) -> pl.DataFrame:
        tried = (habits(rng, insight) for _ in range(records))
        return pl.DataFrame(
            [{name: rank_bettors(bets).table["verdict"][0] for name, bets in each.items()} for each in tried]
        )

    unskilled, skilled = verdicts(0, 5 * LEAGUES), verdicts(0.5, LEAGUES)
    for name in unskilled.columns:
        alarms = (f"{(unskilled[name] == word).mean():.1%}" for word in ("edge", "losing"))
        yield [name, *alarms, f"{(skilled[name] == 'edge').mean():.0%}"]


def bets_needed(rng: np.random.Generator) -> Iterator[list[str]]:
    """The first of these lengths at which half of the records at evens are called `edge`."""

    def proven(edge: float, count: int, *, closing: bool) -> bool:
        chance = expit(logit((1 + edge) / 2) + rng.normal(0, 0.15, count))
        bets = pl.DataFrame({"odds": 2.0, "won": (rng.random(count) < chance).astype(int)})
        bets = bets.with_columns(closing_odds=1 / (1.025 * chance)) if closing else bets
        return rank_bettors(bets, closing_margin=0.025).summary["edge"] > 0

    lengths = [round(each * 10**power) for power in range(1, 5) for each in (1, 1.5, 2, 3, 5, 7)]
    for edge in (0.03, 0.04, 0.06, 0.1):
        needed = (
            next(
                n
                for n in lengths
                if np.mean([proven(edge, n, closing=closing) for _ in range(LEAGUES // 2)]) >= 0.5
            )
            for closing in (False, True)
        )
        yield [f"{edge:.0%}", *(f"{count:,}" for count in needed)]


def lone_sharps(rng: np.random.Generator) -> Iterator[list[str]]:
    for edge in (0.2, 0.3, 0.45):
        insights, rows = np.r_[edge, np.zeros(39)], []
        for _ in range(LEAGUES):
            table = rank_bettors(simulated_bets(rng, np.full(40, 1000), insights)).table
            rows.append(with_truth(table, insights).filter(bettor="0"))
        sharp = pl.concat(rows)
        shares = [sharp["rank"] == 1, sharp["verdict"] == "edge", sharp["covered"]]
        yield [str(edge), f"{sharp['skill'].mean():.2f}", *(f"{share.mean():.0%}" for share in shares)]


def later_bets(path: Path) -> Iterator[list[str]]:
    bets = rank_bettors(path).history.ledger.tickets.select(pl.col("bettor").cast(str), "odds", won="wins")
    place = pl.int_range(pl.len()).over("bettor")
    for first in (10, 30, 50, 100, 200, 300, 600):
        table = rank_bettors(bets.filter(place < first)).table.select("bettor", "skill", "insight", "roi")
        later = bets.filter(place >= first).join(table, on="bettor")
        implied, won = 1 / later["odds"].to_numpy(), later["won"].to_numpy() == 1
        logits = np.log(implied / (1 - implied))
        chances = [expit(logits + later[score].to_numpy()) for score in ("skill", "insight")]
        chances.append(np.clip(implied * (1 + later["roi"].to_numpy()), 0.001, 0.999))
        gains = [1e3 * np.log(np.where(won, p / implied, (1 - p) / (1 - implied))) for p in chances]
        ours = f"{gains[0].mean():+.2f} ± {gains[0].std() / len(later) ** 0.5:.2f}"
        yield [str(first), f"{len(later):,}", ours, *(f"{gain.mean():+.2f}" for gain in gains[1:])]


def main() -> None:
    rng = np.random.default_rng(2025)
    headings = ["Field", "Leader by skill", "by insight", "by ROI", "Error of skill", "of insight", "Covered"]
    print_table("Simulated leagues", headings, leaders(rng))
    headings = ["Nobody has skill", "An `edge` verdict", "Published prior: a P(θ > 0) over 95%"]
    print_table("False alarms", headings, false_alarms(rng))
    headings = ["One bettor", "No skill: `edge`", "No skill: `losing`", "Insight 0.5: `edge`"]
    print_table("Bets that hang together", headings, dependent_bets(rng))
    print_table("Bets needed", ["True return", "Results alone", "With closing prices"], bets_needed(rng))
    headings = ["True insight", "Mean skill", "Ranked first", "Called `edge`", "Covered"]
    print_table("One sharp among 39 unskilled, 1,000 bets each", headings, lone_sharps(rng))
    if folder := data_folder():
        headings = ["Fitted on the first", "Later bets", "Skill", "Insight", "ROI"]
        print_table("Real tipsters: gain over the odds", headings, later_bets(folder / "tipsters.csv"))


if __name__ == "__main__":
    main()
