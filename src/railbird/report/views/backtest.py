"""What a replay found."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from railbird.api.backtest import Backtest, BacktestSummary
from railbird.replay.scores import Z_95
from railbird.report.figures import counted, written
from railbird.report.view import Column, Facts, Style, Tabular, View
from railbird.report.views.stakes import setting
from railbird.report.views.wording import leaks, too_good
from railbird.wording import Advice, Phrase

MODELS = {
    "yours": "Your forecasts",
    "form": "Form",
    "market": "Market",
    "final": "Final prices",
    "combination": "Combination",
    "published": "Published rating",
}
SHORT_BOOK = 0.97
# A bankroll that ends below this share of its start is not to be excused by luck.
RUINED = 0.5
_PRICES = {
    (
        "final",
        "final",
    ): "Bets were chosen at final prices, which nobody could have seen in time. That flatters them.",
    ("early", "final"): "Bets were chosen at early prices and paid at the final ones.",
    ("early", "early"): Phrase(
        "Bets were paid at the early prices. If those could not be taken, as in a tote, {}.",
        Advice("settle", "final"),
    ),
}
VERDICTS = {
    "edge": "Judged as a bettor, it has an edge: luck is an unlikely explanation.",
    "unproven": "Judged as a bettor, it is unproven: this may well be luck.",
    "losing": "Judged as a bettor, it is losing: this is more than bad luck.",
}


def view(result: Backtest) -> View:
    summary = result.summary
    money = [_strategies(summary)] if any(each["bets"] for each in summary["strategies"]) else []
    tables = [*money, _scores(summary), _calibration(result)]
    return View(
        title=f"Backtest of {counted(summary['races'], 'race')}, {summary['start']} to {summary['end']}",
        answer=_answer(summary),
        sections=(tables[0], *_factors(summary)),
        details=(*tables[1:], *([_account(summary)] if summary["bets"] else [])),
        asides=tuple(_longshots(summary)),
        notes=tuple(_notes(summary)),
        assumptions=tuple(_assumptions(summary)),
    )


def _with_interval(row: Mapping[str, Any], name: str, style: Style) -> str:
    value, low, high = (written(row[name + end], style) for end in ("", "_low", "_high"))
    return value if row[f"{name}_low"] is None else f"{value} ({low} to {high})"


def _give_or_take(row: Mapping[str, Any], name: str, style: Style) -> str:
    if row[f"{name}_low"] is None:
        return written(row[name], style)
    reach = max(row[f"{name}_high"] - row[name], row[name] - row[f"{name}_low"])
    return f"{written(row[name], style)} ±{written(reach, style).removesuffix('%')}"


def _scores(summary: BacktestSummary) -> Tabular:
    measures = {
        "pseudo_r2": ("Pseudo-R²", Style.NUMBER),
        "log_loss": ("Log loss", Style.NUMBER),
        "top_pick_won": ("Top pick won", Style.PERCENT),
        "top_pick_placed": ("Placed", Style.PERCENT),
    }
    rows = [
        {"model": MODELS[row["model"]], "races": row["races"]}
        | {name: _give_or_take(row, name, style) for name, (_, style) in measures.items()}
        for row in summary["scores"]
    ]
    columns = [
        Column("model", "Chances"),
        *(Column(name, heading) for name, (heading, _) in measures.items()),
    ]
    if len({row["races"] for row in rows}) > 1:
        columns.append(Column("races", "Races", Style.COUNT))
    return Tabular("Forecasts of the winner, with 95% intervals", pl.DataFrame(rows), tuple(columns))


def _factors(summary: BacktestSummary) -> Iterator[Tabular]:
    if summary["factors"]:
        rows = [
            {"factor": row["factor"]}
            | {name: _with_interval(row, name, Style.FINE) for name in ("form", "market")}
            for row in summary["factors"]
        ]
        columns = (
            Column("factor", "Factor"),
            Column("form", "To form alone"),
            Column("market", "On top of the prices"),
        )
        yield Tabular("The pseudo-R² that each factor added, with 95% intervals", pl.DataFrame(rows), columns)


def _calibration(result: Backtest) -> Tabular:
    model = "form" if result.summary["forecasts"] == "railbird" else "yours"
    columns = (
        Column("forecast", "Forecast", Style.PERCENT),
        Column("observed", "Won", Style.PERCENT),
        Column("low", "Low", Style.PERCENT),
        Column("high", "High", Style.PERCENT),
        Column("runners", "Runners", Style.COUNT),
    )
    return Tabular(
        f"Calibration of {MODELS[model].lower()}", result.calibration().filter(model=model), columns
    )


def _strategies(summary: BacktestSummary) -> Tabular:
    columns = (
        Column("strategy", "Stakes"),
        Column("bets", "Bets", Style.COUNT),
        Column("roi", "Return", Style.RETURN),
        Column("roi_low", "Low", Style.RETURN),
        Column("roi_high", "High", Style.RETURN),
        Column("bankroll_end", "Ended with", Style.MONEY),
        Column("worst_drawdown", "Drawdown", Style.PERCENT),
    )
    title = f"Money, from a bankroll of {written(summary['bankroll_start'], Style.MONEY)}"
    return Tabular(title, pl.DataFrame(summary["strategies"]), columns)


def _account(summary: BacktestSummary) -> Facts:
    def against(predicted: float | None, actual: str) -> str:
        happened = _with_interval(summary, actual, Style.RETURN)
        return f"predicted {written(predicted, Style.RETURN)}, happened {happened}"

    path = summary["path"]
    quarters = sorted({(len(path) * quarter - 1) // 4 for quarter in (1, 2, 3, 4)})
    items = [
        ("Betting days", f"{summary['betting_days']:,} of {len(path):,}"),
        ("EV a betting day", against(summary["predicted_ev"], "actual_ev")),
        ("LP a betting day", against(summary["predicted_lp"], "actual_lp")),
        *((f"On {path[day]['date']}", written(path[day]["bankroll"], Style.MONEY)) for day in quarters),
    ]
    if summary["verdict"]:
        items.append(("Skill", f"{_with_interval(summary, 'skill', Style.SIGNED)}, {summary['verdict']}"))
    return Facts(f"Following the {summary['strategy']} stakes", tuple(items))


def _answer(summary: BacktestSummary) -> str:
    if summary["too_good"]:
        return too_good(summary["forecasts"], summary["likeliest_leak"])
    parts = _money(summary), _against_the_market(summary)
    return " ".join(parts if summary["bets"] else parts[::-1])


def _against_the_market(summary: BacktestSummary) -> str:
    test = summary["combination"]
    if not test:
        return "No race has a full set of win prices, so the forecasts are only scored."
    subject, verb = ("Form", "adds") if summary["forecasts"] == "railbird" else ("Your forecasts", "add")
    prices = "early prices" if summary["chosen_at"] == "early" else "prices"
    weight = f"weight {test['alpha']:z.2f} ± {Z_95 * test['alpha_se']:.2f}"
    if summary["adds_to_market"]:
        return f"{subject} {verb} something to the {prices} ({weight})."
    if test["suggestive"]:
        return f"{subject} may add to the {prices} ({weight}), but these races are too few to rule out luck."
    return f"{subject} {verb} nothing to the {prices} that these races can show ({weight})."


def _money(summary: BacktestSummary) -> str:
    if not summary["combination"]:
        return "Add a win_odds column to replay the money."
    if not summary["bets"]:
        return f"No bet was {_why_no_bet(summary)}, and the bankroll is unchanged."
    start, end = (
        written(money, Style.MONEY) for money in (summary["bankroll_start"], summary["bankroll_end"])
    )
    value = f" Their closing-line value was {_with_interval(summary, 'clv', Style.RETURN)}." * (
        summary["clv"] is not None
    )
    return (
        f"The {summary['strategy']} stakes returned {_with_interval(summary, 'roi', Style.RETURN)} over "
        f"{counted(summary['bets'], 'bet')}, and took {start} to {end}.{value} {_luck(summary)}"
    ).strip()


def _why_no_bet(summary: BacktestSummary) -> str:
    if summary["void_bets"]:
        return "settled"
    if summary["races_trusted"]:
        return "made, as none had an edge within the limits on stakes"
    if summary["adds_to_market"] and summary["races_on_offer"]:
        return "made, as that was not yet known on the day"
    return "made"


def _luck(summary: BacktestSummary) -> str:
    if summary["bankroll_end"] < RUINED * summary["bankroll_start"]:
        return "It lost most of the bankroll: do not follow it."
    if summary["saw_final_prices"]:
        return "But the forecasts are the final prices, which nobody knew that early, so this proves nothing."
    if summary["verdict"] != "edge" and (bound := summary["luck_bound"]):
        return (
            f"Judged as a bettor, with small hedges counted in full, it is {summary['verdict']}. "
            f"But luck alone grows a bankroll so much at most 1 time in {written(1 // bound, Style.COUNT)}."
        )
    return VERDICTS.get(summary["verdict"] or "", "")


def _longshots(summary: BacktestSummary) -> Iterator[str]:
    claim = summary["published_longshots"]
    if claim["bets"]:
        yield (
            f"The published rating's top pick at {claim['least_odds'] - 1:g}/1 or longer returned "
            f"{_with_interval(claim, 'roi', Style.RETURN)} over {counted(round(claim['bets']), 'bet')}."
        )


def _notes(summary: BacktestSummary) -> Iterator[str]:
    yield from (*summary["notes"], *leaks(summary["leaks"]))
    if summary["combination"] and (unpriced := summary["races"] - summary["races_on_offer"]) > 0:
        yield f"No bet was on offer in {counted(unpriced, 'race')}, for want of prices, runners or places."
    yield from _doubts(summary)
    if summary["void_bets"]:
        yield f"Void, for want of a result or a dividend: {counted(summary['void_bets'], 'bet')}."
    if summary["combination"]:
        yield _PRICES[summary["chosen_at"], summary["settle"]]
    if summary["bets"] and summary["volume_share"] is not None:
        yield f"No bet got more than {setting(summary['volume_share'])} of the money matched on its runner."
    elif summary["bets"] and summary["max_stake"]:
        most = written(summary["max_stake"], Style.MONEY)
        yield Phrase(
            "The file has no volumes, and no bet was over {}. To change that, {}.", most, Advice("max_stake")
        )


def _doubts(summary: BacktestSummary) -> Iterator[str]:
    """Signs that the files are not what they seem."""
    if (summary["usual_book"] or 1) < SHORT_BOOK:
        yield (
            f"The win prices of a typical race add up to only {summary['usual_book']:.0%}. If the file "
            "leaves out runners, such as those that did not finish, every return here is too high."
        )
    if summary["races_rescaled"]:
        yield (
            f"In {counted(summary['races_rescaled'], 'race')} your chances were far from summing to 1, "
            "and were scaled. Check that they are chances of winning."
        )


def _assumptions(summary: BacktestSummary) -> Iterator[str]:
    if summary["forecasts"] == "railbird":
        yield "Each day is forecast from earlier days only."
    else:
        yield "Your forecasts are taken to have been made before their races, and are scaled to sum to 1."
    if summary["forecasts"] != "yours":
        yield "Nothing is staked until earlier races show that the forecasts add to the prices."
    yield f"Markets: {summary['bet']}. A day's bets are all placed before any is settled."
    yield (
        f"The loss limit allows a {written(summary['max_loss_chance'], Style.PERCENT)} chance of ever losing "
        f"{written(summary['max_loss'], Style.PERCENT)} of the starting bankroll, if the chances are right."
    )
    yield f"Commission is {written(summary['commission'], Style.PERCENT)} of each market's net win."
    yield "A book under 100% is scaled up to 100% for choosing, and pays no more than that."
    yield "Intervals are 95%, and treat each race day as one observation."
