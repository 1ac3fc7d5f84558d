"""A rated card, for a person."""

from collections.abc import Iterator, Sequence

import polars as pl

from railbird.api.card import INTERVAL, CardResult, CardSummary
from railbird.options.commands import RatingMethod
from railbird.racing.value import Standing
from railbird.report.figures import counted, safe_side, written
from railbird.report.view import Column, Facts, Style, Tabular, View
from railbird.report.views.stakes import doubt, if_wrong
from railbird.report.views.wording import leaks, too_good, unused
from railbird.wording import OptionName, Phrase

# Up to this many races get a table each. More share one.
SEPARATE_RACES = 60
# Past this many runners, the sensitivity of the order is left to `CardResult.sensitivity`.
SENSITIVITY_RUNNERS = 2_000
NAMES_SHOWN = 8

_RACE, _NUMBER, _HORSE = Column("race", "Race"), Column("number", "No."), Column("horse", "Horse")
_CHANCES = (
    Column("p_win", "Win", Style.PERCENT),
    Column("odds", "Odds", Style.ODDS),
    Column("edge", "Edge", Style.RETURN),
    Column("fair_odds", "Fair", Style.ODDS),
    Column("p_place", "Place", Style.PERCENT),
    Column("rating", "Rating", Style.NUMBER),
    Column("p_form", "Form", Style.PERCENT, optional=True),
    Column("p_market", "Market", Style.PERCENT, optional=True),
    Column("place_odds", "Place odds", Style.ODDS, optional=True),
    Column("place_edge", "Place edge", Style.RETURN, optional=True),
)
_BETS = (
    _NUMBER,
    _HORSE,
    Column("bet", "Bet"),
    Column("stake", "Stake", Style.MONEY),
    Column("bookmaker", "With"),
    Column("odds", "Odds", Style.ODDS),
    Column("lowest", "Lowest", Style.ODDS),
    Column("odds_after", "After", Style.ODDS),
    Column("edge", "Edge", Style.RETURN, optional=True),
    Column("chance", "Chance", Style.PERCENT, optional=True),
)
_CLOSED = {
    Standing.UNPRICED: "not every runner has a price, so no edge can be judged",
    Standing.SHORT_BOOK: "the win or place book is under 100%. Check the runners, prices and places paid",
    Standing.LITTLE_FORM: "too few of the runners have a run in the history within a year",
    Standing.NO_FORECAST: "you gave no forecast",
}


def view(result: CardResult) -> View:
    summary = result.summary
    by = "rating" if summary["method"] is RatingMethod.PUBLISHED else "p_win"
    in_turn = pl.int_range(pl.len()).alias("row")
    table = result.table.with_columns(in_turn).sort(pl.col("row").min().over("race"), -pl.col(by), "row")
    return View(
        title=f"{counted(summary['runners'], 'runner')} in {counted(summary['races'], 'race')}",
        answer=f"{_value(table, summary)} {_leader(table, by, summary)}".strip(),
        sections=(*_bets(result), *_races(table, summary)),
        details=(*_outlook(summary), *_reasons(table), *_sensitivity(result)),
        notes=(
            *summary["notes"],
            *unused(summary["unused_columns"]),
            *leaks(summary["leaks"]),
            *_history_notes(summary),
            *_race_notes(table, summary),
            *(doubt(summary["stakes"]["if_wrong"]) if "stakes" in summary else ()),
        ),
        assumptions=_assumptions(summary),
    )


def _races(table: pl.DataFrame, summary: CardSummary) -> Iterator[Tabular]:
    columns = _filled(table, (_NUMBER, _HORSE, *_CHANCES))
    if summary["races"] > SEPARATE_RACES:
        yield Tabular("Chances", table, (_RACE, *columns))
        return
    for (race,), rows in table.group_by("race", maintain_order=True):
        places = counted(rows["places"][0], "place")
        name = f"Race {race}" if race[0].isdigit() and race.isalnum() else race
        title = f"Paying {places}" if (summary["races"], race) == (1, "1") else f"{name}, paying {places}"
        yield Tabular(title, rows, columns)


def _filled(rows: pl.DataFrame, columns: Sequence[Column]) -> tuple[Column, ...]:
    """Those that have something in them. One race needs no name."""
    kept = (each for each in columns if each.key in rows and rows[each.key].count())
    return tuple(each for each in kept if each is not _RACE or (rows["race"] != "1").any())


def _reasons(table: pl.DataFrame) -> Iterator[Tabular]:
    if len(rows := table.drop_nulls("reasons")):
        columns = _RACE, _HORSE, Column("p_form", "Form", Style.PERCENT), Column("reasons", "Most moved by")
        yield Tabular("What is behind each form chance", rows, _filled(rows, columns))


def _sensitivity(result: CardResult) -> Iterator[Tabular]:
    """A row for each setting that matters: how many ranks move as it is multiplied, and who comes top."""
    if 1 < len(result.table) <= SENSITIVITY_RUNNERS and len(rows := result.rank_changes()):
        columns = [Column("setting", "Setting"), Column("used", "In use")]
        columns += [Column(name, name, Style.COUNT) for name in rows.columns[2:-1]]
        columns += [Column("leaders", "Newly top-rated")] * (rows["leaders"] != "").any()
        yield Tabular("Ratings that change rank when a setting is multiplied", rows, tuple(columns))


def _bets(result: CardResult) -> Iterator[Tabular]:
    """The stakes, or with no bankroll the prices that have an edge."""
    offers, kept = result.table.filter(pl.col("max_stake").ne_missing(0)), 1.0
    if result.stakes:
        runners = result.table.select("race", "horse", "number", "p_win", "p_place")[result.offered]
        offers = runners.hstack(result.stakes.table.select(pl.exclude(runners.columns)))
        kept -= result.stakes.summary["commission"]
    bets = pl.concat(
        (
            offers.with_row_index().select(
                "index",
                "^(race|number|horse|bookmaker)$",
                pl.col(f"^{kind}(odds|odds_after|stake)$").name.map(lambda name: name.removeprefix("place_")),
                bet=pl.lit(bet),
                chance=f"p_{bet}",
            )
            for bet, kind in (("win", ""), ("place", "place_"))
            if f"{kind}odds" in offers
        ),
        how="diagonal",
    ).with_columns(
        edge=pl.col("chance") * pl.col("odds") - 1,
        lowest=safe_side(1 + (1 / pl.col("chance") - 1) / kept),
    )
    trusted = not result.summary["too_good"] and (
        result.summary["form_adds"] or result.summary["forecasts"] == "yours"
    )
    bets = bets.filter(pl.col("stake" if result.stakes else "edge") > 0, trusted).sort(
        "index", maintain_order=True
    )
    if len(bets):
        # A hedge is worth making at the price that it was sized for, though it has no edge of its own.
        hedge = pl.col("lowest") > pl.col("odds") + 0.01
        bets = bets.with_columns(
            bet=pl.when(hedge).then(pl.col("bet") + " (hedge)").otherwise("bet"),
            lowest=pl.min_horizontal("lowest", "odds"),
        )
        title = "Bets" if result.stakes else "Prices with an edge"
        yield Tabular(f"{title}, and the lowest price to accept", bets, _filled(bets, (_RACE, *_BETS)))


def _outlook(summary: CardSummary) -> Iterator[Tabular | Facts]:
    if "stakes" in summary and summary["stakes"]["outlay"]:
        from railbird.report.views.slate import facts

        yield facts(summary["stakes"])
        yield from if_wrong(summary["stakes"]["if_wrong"], summary["stakes"]["bankroll"])


def _leader(table: pl.DataFrame, by: str, summary: CardSummary) -> str:
    best = table.filter(pl.col(by) >= table[by][0] - 1e-12)
    if summary["races"] > 1:
        return ""
    if len(best) == len(table) > 1:
        return "Nothing on the card separates the runners."
    who = f"{_names(best['horse'].to_list())} {'has' if len(best) == 1 else 'have'}"
    if by == "rating":
        return f"{who} the highest published rating, {written(best[by][0], Style.NUMBER)}."
    return f"{who} the best chance of winning, {written(best[by][0], Style.PERCENT)}."


def _value(table: pl.DataFrame, summary: CardSummary) -> str:
    tested = counted(summary["combination"]["races"], "earlier race")
    if not table["odds"].count():
        return "No bet: with no prices the chances rest on form alone, which knows less than a market."
    if summary["too_good"]:
        return too_good(summary["forecasts"], summary["likeliest_leak"])
    subject = "form" if summary["forecasts"] == "railbird" else "your model"
    if not summary["form_adds"] and summary["forecasts"] != "yours":
        return f"No bet. {_why_no_value(table, summary, subject, tested)}, so no horse is value."
    value = table.filter(pl.col("max_stake").ne_missing(0), pl.col("edge") > 0).sort("edge", descending=True)
    said = (
        "Your chances are taken as right. "
        if summary["forecasts"] == "yours"
        else f"On {tested}, {subject} added to the prices. "
    )
    if not summary["standings"][Standing.OPEN]:
        return f"No bet. {said}But this card cannot be judged against its prices."
    if value.is_empty():
        said += "Even so, no win price here is shown to be worth taking."
    else:
        best = f"{value['horse'][0]}'s {written(value['edge'][0], Style.RETURN)}"
        said += (
            f"{counted(len(value), 'runner has', 'runners have')} an edge to win, the largest being {best}."
        )
    if live := summary["live_longshots"]:
        said += f" Live {'longshot' if len(live) == 1 else 'longshots'}: {_names(live)}."
    if "stakes" in summary:
        from railbird.report.views.slate import advice

        return f"{advice(summary['stakes'])} {said}"
    return said


def _why_no_value(table: pl.DataFrame, summary: CardSummary, subject: str, tested: str) -> str:
    if summary["history"] and not (summary["history"]["races"] and summary["combination"]["races"]):
        return f"The history has no earlier priced races to test {subject} on"
    if summary["history"]:
        return f"On {tested}, {subject} was not shown to add to the prices"
    if (table["p_form"] * table.select(pl.len().over("race")).to_series() - 1).abs().lt(1e-9).all():
        return "Only the prices separate the runners"
    return f"A bare record added nothing to the prices in {tested}"


def _history_notes(summary: CardSummary) -> Iterator[str]:
    history = summary["history"]
    if history is None:
        return
    if summary["date_assumed"]:
        why = (
            "when the history has these runners meet"
            if history["later_races"]
            else "the day after the history ends"
        )
        yield Phrase(
            "The undated card is taken to be for {}, {}. {} sets another day.",
            summary["date"],
            why,
            OptionName("as_of"),
        )
    if history["later_races"]:
        yield f"Not used: {counted(history['later_races'], 'race')} in the history from the card's day on."
    if unmatched := history["unmatched"]:
        yield (
            f"No earlier run in the history for {_names(unmatched)}. Check the spelling: such a horse is "
            "judged on the card's record, or else as a newcomer."
        )
    if missing := history["missing_columns"]:
        yield f"Not used, as the card lacks them or spells them unlike the history: {', '.join(missing)}."


def _race_notes(table: pl.DataFrame, summary: CardSummary) -> Iterator[str]:
    if not table["odds"].count():
        return
    for standing, why in _CLOSED.items():
        if races := table.filter(standing=standing.value)["race"].unique(maintain_order=True).to_list():
            yield f"No bet in {'race' if len(races) == 1 else 'races'} {_names(races)}: {why}."
    if (table.filter(standing=Standing.OPEN.value)["place_edge"] > 0).any():
        yield "Place chances are derived from win chances, so an edge at a place price is less certain."


def _assumptions(summary: CardSummary) -> tuple[str, ...]:
    fit = summary["combination"]
    prior = (
        "the field's rate of placing"
        if summary["prior_share"] is None
        else f"a rate of {summary['prior_share']:.3g}"
    )
    return (
        f"The rating is the {1 / (1 + summary['loss_multiple']):.3g} quantile of the rate of placing, by "
        f"the {summary['method']} method: half-life {summary['half_life_days']:.3g} days, and a prior of "
        f"{summary['prior_runs']:g} runs at {prior}. Its interval holds {INTERVAL:.0%}.",
        "Form chances never see the prices of the race that they forecast, nor any result from its day on.",
        f"Form and market combine as form^α × market^β. On {counted(fit['races'], 'earlier race')}, "
        f"α = {fit['alpha']:.2f} ± {fit['alpha_se']:.2f} and β = {fit['beta']:.2f} ± {fit['beta_se']:.2f}. "
        "Until α is shown to be above 0, the market's chances stand.",
        "Edges are before commission, and assume that you get the prices shown.",
    )


def _names(names: Sequence[str]) -> str:
    """As in "A, B and C", cut short if there are many."""
    shown = [*names[:NAMES_SHOWN], *([f"{len(names) - NAMES_SHOWN:,} more"] * (len(names) > NAMES_SHOWN))]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
