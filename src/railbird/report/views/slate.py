"""A day's stakes."""

from collections.abc import Iterator
from typing import Literal

import polars as pl

from railbird.api.slate import Prospects, SlateResult, SlateSummary
from railbird.report.figures import counted, safe_side, written
from railbird.report.view import Column, Facts, Style, Tabular, View
from railbird.report.views.stakes import (
    DECISIONS,
    METRICS,
    commission,
    doubt,
    if_wrong,
    limit,
    money,
    readings,
    rule,
    setting,
    share,
)
from railbird.staking.single import Decision
from railbird.wording import Advice, OptionName, Phrase

COLUMNS = (
    Column("market", "Market"),
    Column("selection", "Selection"),
    Column("bet", "Bet"),
    Column("stake", "Stake", Style.MONEY),
    Column("place_stake", "Place stake", Style.MONEY),
    Column("proposed", "Yours", Style.MONEY),
    Column("bookmaker", "With"),
    Column("odds", "Odds", Style.ODDS),
    Column("odds_after", "After", Style.ODDS),
    Column("worst_odds", "Worst", Style.ODDS, optional=True),
    Column("probability", "Chance", Style.PERCENT, optional=True),
    Column("edge", "Edge", Style.RETURN, optional=True),
    Column("held", "Held", Style.MONEY, optional=True),
    Column("liability", "At risk", Style.MONEY, optional=True),
    Column("p_place", "Place chance", Style.PERCENT, optional=True),
)
# A longer slate shows only the rows with money on them.
SHORT = 20


def view(result: SlateResult) -> View:
    table, summary = result.table, result.summary
    kind = pl.col("bet").str.replace("_", " ")
    rows = table.with_columns(
        bet=pl.when(side="lay").then(("lay " + kind).replace("lay win", "lay")).otherwise(kind),
        worst_odds=safe_side(pl.col("worst_odds"), lay=pl.col("side") == "lay"),
    )
    title = ""
    if len(rows) > SHORT:
        rows = rows.filter(pl.any_horizontal(pl.col("^(stake|place_stake|held|proposed)$") > 0))
        title = (
            f"Not shown: {len(table) - len(rows):,} rows with no stake" if len(rows) < len(table) else title
        )
    # A slate of one market that has no name is given the name 1.
    empty = [name for name in rows.columns if not rows[name].count()] + ["market"] * bool(
        (table["market"] == "1").all()
    )
    grid = Tabular(title, rows, tuple(each for each in COLUMNS if each.key in rows and each.key not in empty))
    return View(
        title="The day's stakes",
        answer=" ".join([advice(summary), *_on_proposal(summary)]),
        sections=(grid,) * bool(len(rows)),
        notes=(*_notes(table, summary), *doubt(summary["if_wrong"])),
        details=(*_outlooks(summary), *if_wrong(summary["if_wrong"], summary["bankroll"])),
        assumptions=tuple(_assumptions(table, summary)),
    )


def facts(summary: SlateSummary) -> Facts:
    """The outlook of the recommended stakes."""
    return Facts("Outlook", tuple(_figures(summary["recommended"], summary["bankroll"]).items()))


def advice(summary: SlateSummary) -> str:
    """What to stake, in a sentence or two."""
    if summary["bets"]:
        including = f", including {money(summary['held'])} already placed" if summary["held"] else ""
        said = (
            f"Make {counted(summary['bets'], 'bet')}, tying up {money(summary['outlay'])} of "
            f"{money(summary['bankroll'])}{including}."
        )
        if summary["within_limit"] is False:
            return f"{said} Those already placed break the loss limit, and these come closest to it."
        caps = ", within the caps on stakes" if summary["capped"] else ""
        return f"{said} If the chances are right, that is {rule(summary)}{caps}."
    if summary["within_limit"] is False:
        return f"No more bets. Those already placed break the limit of {limit(summary)}."
    if summary["held"]:
        return "No more bets: no stake that your limits allow improves on those already placed."
    if not summary["edges"]:
        return "No bet: nothing that may be staked has an edge at these prices."
    if summary["commission"] and not (summary["ev"] or summary["min_stake"] or summary["max_total"] == 0):
        return "No bet: commission takes whatever edge there is."
    return "No bet: no edge is worth the smallest stake that your limits allow."


def _figures(judged: Prospects, bankroll: float, *, both: bool = False) -> dict[str, str]:
    def profit(name: Literal["ev", "lp"]) -> str:
        return f"{written(judged[name] * bankroll, Style.PROFIT)} ({share(judged[name], '+')})"

    figures = {
        "Tied up": f"{money(judged['outlay'])} ({share(judged['outlay'] / bankroll)})",
        "Expected value (EV)": profit("ev"),
        "Likely profit (LP)": profit("lp"),
        "Chance of a loss": written(judged["chance_of_loss"], Style.PERCENT),
        "Worst case": written(judged["worst_case"], Style.PROFIT),
        "Decision": DECISIONS[judged["decision"]],
    }
    if judged["within_limit"] is not None:
        figures["Within the loss limit"] = written(judged["within_limit"], Style.TEXT)
    return figures | {"Within the caps": written(judged["within_caps"], Style.TEXT)} if both else figures


def _outlooks(summary: SlateSummary) -> Iterator[Tabular | Facts]:
    if "proposed" in summary:
        yours, best = (
            _figures(each, summary["bankroll"], both=True)
            for each in (summary["proposed"], summary["recommended"])
        )
        rows = pl.DataFrame(
            {"figure": list(best), "yours": list(yours.values()), "best": list(best.values())}
        )
        columns = Column("figure", "Figure"), Column("yours", "Your stakes"), Column("best", "Recommended")
        yield Tabular("Outlook", rows, columns)
    elif summary["outlay"]:
        yield facts(summary)


def _on_proposal(summary: SlateSummary) -> Iterator[str]:
    yours = summary.get("proposed")
    if not yours or not yours["bets"]:
        return
    if yours["decision"] == Decision.AVOID:
        yield "Avoid your own stakes: they make no profit on average."
    elif yours["decision"] == Decision.RECONSIDER_STAKE:
        yield "Reconsider your own stakes: they profit on average, but most likely shrink the bankroll."
    elif yours["within_limit"] is False:
        yield "Your own stakes are favourable, but break the loss limit."
    elif not yours["within_caps"]:
        past = (most := summary["max_total"]) is not None and yours["outlay"] > most
        cap = f"the day's cap of {money(most or 0)}" if past else "a bet's max_stake"
        yield f"Your own stakes are favourable, but are over {cap}."
    else:
        yield "Your own stakes are favourable."


def _notes(table: pl.DataFrame, summary: SlateSummary) -> Iterator[str]:
    yield from readings(summary)
    if events := summary["shared_events"]:
        said = f"Bets on {', '.join(events):.200} were sized for the worst way they could lose together."
        yield Phrase("{} If they are independent, {}.", said, Advice("independent", True))
    if summary["takeout"] is not None:
        takeout = setting(summary["takeout"])
        yield f"Stakes are sized at the prices that they leave in the pool, at a takeout of {takeout}."
    if unpriced := table["odds"].null_count():
        yield f"With no price, {counted(unpriced, 'selection')} could not be staked."
    if summary["unsized"]:
        yield f"To keep big fields tractable, {counted(summary['unsized'], 'weaker place bet')} got no stake."
    if (
        summary["outlay"]
        and ((table["probability"] % 1 == 0) & (table["stake"] > 0) & (table["edge"] > 0)).any()
    ):
        yield "A chance of 0 or 100% takes a bet as unable to lose. If it can, correct the chance."
    elif summary["outlay"] and summary["worst_case"] >= 0:
        yield "This is a sure win only if every possible winner is listed and every price is taken."
    elif summary["bets"] and summary["outlay"] > summary["bankroll"] / 2:
        yield Phrase(
            "Over half the bankroll rests on your chances being right. Cap it with {}.",
            OptionName("max_total"),
        )


def _assumptions(table: pl.DataFrame, summary: SlateSummary) -> Iterator[str]:
    yield f"The stakes are {rule(summary)}, rounded down to {summary['round_to']:g}."
    yield "Events are independent, and one event's markets lose together as far as their chances allow."
    yield METRICS
    yield "Worst is the price at which a bet has no edge left: a back's lowest, or a lay's highest."
    yield from commission(summary)
    if "confidence" in table.columns:
        yield "Each chance was first moved toward the market's, by its confidence."
    if "places" in table.columns:
        yield "Placings follow the law of finishing order, tilted to have the given win and place chances."
