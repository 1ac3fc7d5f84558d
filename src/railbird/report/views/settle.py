"""Bets that have been settled."""

from railbird.api.settle import Settlement
from railbird.report.figures import counted, written
from railbird.report.view import Column, Style, Tabular, View
from railbird.report.views.stakes import money, setting

COLUMNS = (
    Column("date", "Date", optional=True),
    Column("event", "Race"),
    Column("selection", "Horse"),
    Column("market", "Bet"),
    Column("odds", "Odds", Style.ODDS),
    Column("stake", "Stake", Style.MONEY),
    Column("result", "Result"),
    Column("profit", "Profit", Style.PROFIT),
)


def view(result: Settlement) -> View:
    summary = result.summary
    made = written(summary["profit"], Style.PROFIT)
    said = [f"{counted(summary['bets'], 'bet')} of {money(summary['staked'])} in all made {made}."]
    if summary["clv"] is not None:
        said.append(f"Their closing-line value was {written(summary['clv'], Style.RETURN)}.")
    for count, state in ((summary["void_bets"], "void"), (summary["open_bets"], "still open")):
        said += [f"{counted(count, 'bet is', 'bets are')} {state}."] * bool(count)
    prices = "final prices" if summary["settle"] == "final" else "card's prices, less any non-runner's share"
    return View(
        title="Settled bets",
        answer=" ".join(said),
        sections=(Tabular("", result.table, COLUMNS),),
        notes=tuple(summary["notes"]),
        assumptions=(f"Bets are paid at the {prices}, after {setting(summary['commission'])} commission.",),
    )
