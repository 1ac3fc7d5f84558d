"""One bet, or a table of them."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from railbird.api.bet import BetResult, BetSummary
from railbird.report.figures import counted, safe_side, written
from railbird.report.view import Column, Facts, Style, Tabular, View
from railbird.report.views.stakes import (
    CAVEATS,
    DECISIONS,
    METRICS,
    commission,
    doubt,
    if_wrong,
    money,
    rule,
    setting,
    share,
)
from railbird.staking.single import Decision
from railbird.wording import Advice, OptionName, Phrase

Fields = Mapping[str, Any]

COLUMNS = (
    Column("odds", "Odds", Style.ODDS),
    Column("probability", "Chance", Style.PERCENT),
    Column("edge", "Edge", Style.RETURN),
    Column("fraction", "Stake", Style.PERCENT),
    Column("ev_money", "EV", Style.PROFIT),
    Column("lp_money", "LP", Style.PROFIT),
    Column("decision", "Decision"),
    Column("kelly", "Kelly", Style.PERCENT, optional=True),
)


def view(result: BetResult) -> View:
    table, summary = result.table, result.summary
    assumptions = (METRICS, f"The recommended stake is {rule(summary)}.", *commission(summary))
    if len(table) > 1:
        good = (table["decision"] == Decision.FAVORABLE).sum()
        rows = table.with_columns(
            pl.col("decision").replace(DECISIONS),
            (pl.col("ev", "lp") * pl.col("bankroll")).name.suffix("_money"),
        )
        answer = (
            f"Each taken alone, and if the chances are right, {good:,} of {len(table):,} bets are favourable."
        )
        return View(
            title="Bets", answer=answer, sections=(Tabular("Bets", rows, COLUMNS),), assumptions=assumptions
        )
    bet = table.row(0, named=True)
    return View(
        title="One bet",
        answer=_answer(bet, summary),
        sections=(*_facts(bet, summary), *_tipster(summary)),
        notes=(*_notes(bet, summary), *doubt(summary["if_wrong"])),
        details=tuple(if_wrong(summary["if_wrong"], bet["bankroll"])),
        assumptions=assumptions,
    )


def _tipster(summary: BetSummary) -> Iterator[Facts]:
    if row := summary.get("tipster"):
        low, high = (
            written(end, Style.PERCENT) for end in (summary["probability_low"], summary["probability_high"])
        )
        record = f"{written(row['wins'], Style.COUNT)} won of {counted(row['bets'], 'bet')}"
        items = ("Name", str(row["bettor"])), ("Record", record), ("Verdict", str(row["verdict"]))
        yield Facts("The tipster", (*items, ("Chance, 95% interval", f"{low} to {high}")))


def _facts(bet: Fields, summary: BetSummary) -> Iterator[Facts]:
    def of_bankroll(name: str) -> str:
        """Rounded down, as a recommended stake is."""
        amount = bet[name] * bet["bankroll"]
        return f"{money(amount - amount * (1 + 1e-12) % 0.01)} ({share(bet[name])})"

    def balance(name: str) -> str:
        """After the stake in money, which may be rounded down from the fraction."""
        return money(bet["bankroll"] + bet["stake"] * (bet[name] - 1) / bet["fraction"])

    after = f"after {counted(bet['markets'], 'bet')}"
    offer = (
        ("Odds", f"{bet['odds']:,.6g}"),
        ("Chance", setting(bet["probability"]) if "tipster" not in summary else share(bet["probability"])),
        *([("Commission on winnings", setting(summary["commission"]))] if summary["commission"] else []),
        ("Edge per unit staked", share(bet["edge"], "+")),
        (
            "Lowest price with an edge",
            written(pl.select(safe_side(pl.lit(bet["worst_odds"], pl.Float64))).item(), Style.ODDS),
        ),
        ("Bankroll", money(bet["bankroll"])),
        *([("Recommended stake", of_bankroll("recommended"))] if summary["stake_given"] else []),
        ("Kelly stake", of_bankroll("kelly")),
        ("Break-even stake", of_bankroll("break_even")),
    )
    yield Facts("", offer)
    if bet["stake"]:
        outcome = (
            ("Balance if it wins", f"{balance('win_balance')} (×{bet['win_balance']:.7g})"),
            ("Balance if it loses", f"{balance('loss_balance')} (×{bet['loss_balance']:.7g})"),
            ("Expected value (EV)", share(bet["ev"], "+")),
            ("Likely profit (LP)", share(bet["lp"], "+")),
            (f"Mean bankroll {after}", money(bet["bankroll_ev"])),
            (f"Likely bankroll {after}", money(bet["bankroll_lp"])),
            ("Decision", DECISIONS[bet["decision"]]),
        )
        yield Facts(f"Staking {money(bet['stake'])} ({share(bet['fraction'])})", outcome)


def _answer(bet: Fields, summary: BetSummary) -> str:
    premise = "On the tipster's record" if "tipster" in summary else "If your chance is right"
    if bet["edge"] <= 0:
        loss = f"loses {share(-bet['edge'])} of its stake on average" if bet["edge"] else "is only fair"
        charged = " after commission" if summary["commission"] else ""
        return f"No bet. {premise}, this bet {loss}{charged}, and no stake makes it worth taking."
    advised = share(bet["recommended"])
    if not summary["stake_given"] and not bet["stake"]:
        return f"No bet. {premise}, the bet has an edge, but {advised} of this bankroll is less than 0.01."
    if not summary["stake_given"] and bet["decision"] == Decision.RECONSIDER_STAKE:
        shrinks = f"{premise}, a bankroll that keeps staking {advised} most likely shrinks."
        return Phrase("Lower {}. {}", OptionName("kelly"), shrinks)
    if not summary["stake_given"]:
        return (
            f"Stake {money(bet['stake'])}, or {advised} of the bankroll. {premise}, that is {rule(summary)}."
        )
    if not bet["fraction"]:
        return f"Nothing is staked. {premise}, the bet has an edge, and the recommended stake is {advised}."
    if bet["decision"] == Decision.RECONSIDER_STAKE:
        return (
            f"Reconsider the stake. {premise}, the bet has an edge, but a bankroll that keeps staking "
            f"{share(bet['fraction'])} most likely shrinks. The recommended stake is {advised}."
        )
    said = f"Favourable. {premise}, the bankroll typically grows by {share(bet['lp'])} a bet."
    if bet["fraction"] > bet["recommended"] * (1 + 1e-9):
        return f"{said} But the stake is above the recommended {advised}, which is {rule(summary)}."
    return said


def _notes(bet: Fields, summary: BetSummary) -> Iterator[str]:
    if summary["capped"]:
        yield Phrase("The recommended stake is held to a cap. To change it, {}.", Advice("max_total"))
    if bet["probability"] == 1:
        yield "A chance of 100% takes the bet as unable to lose. If it can, give a lower one."
    if bet["edge"] > 0 and "tipster" in summary and summary["tipster"]["verdict"] != "edge":
        yield "This record has not proved an edge: luck could explain it."
    if "tipster" in summary and (caveat := summary["tipster"]["caveat"]):
        yield CAVEATS[caveat].format("This record")
