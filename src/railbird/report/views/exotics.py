"""Exotic tickets."""

from collections.abc import Iterator

import polars as pl

from railbird.api.exotics import ExoticsResult, ExoticsSummary
from railbird.report.figures import counted, written
from railbird.report.view import Column, Facts, Style, Tabular, View
from railbird.report.views.stakes import money, rule
from railbird.report.views.wording import unused

# So many of each race's likeliest tickets are shown, where every ticket was priced.
LIKELIEST = 10
_SOURCES = {"prices": "the win prices, less their margin", "yours": "your own", "card": "the card's forecast"}
_NEEDED = Column("dividend_needed", "Dividend needed", Style.ODDS)
_COLUMNS = (
    Column("race", "Race"),
    Column("pool", "Pool"),
    Column("ticket", "Ticket"),
    Column("stake", "Stake", Style.MONEY),
    Column("cost", "Cost", Style.COUNT),
    Column("probability", "Chance", Style.CHANCE),
    _NEEDED,
    Column("odds", "Odds", Style.ODDS),
    Column("odds_after", "After", Style.ODDS),
    Column("edge", "Edge", Style.RETURN),
)


def view(result: ExoticsResult) -> View:
    summary, rows = result.summary, result.table
    rows = rows.with_columns(dividend_needed=pl.coalesce("^dividend_needed$", "fair_odds"))
    title = "Tickets"
    if summary["boxes"]:
        rows, title = likeliest(rows, LIKELIEST), "The likeliest tickets"
    elif summary["stakes"] and summary["stakes"]["bets"]:
        rows, title = (
            rows.filter(pl.col("stake") > 0).sort("stake", descending=True, maintain_order=True),
            "Stakes",
        )
    elif "edge" in rows:
        rows = rows.sort("edge", descending=True, nulls_last=True, maintain_order=True)
    boxes = (
        [_table("Boxes of the likeliest runners", pl.DataFrame(summary["boxes"]), summary)]
        if summary["boxes"]
        else []
    )
    return View(
        title=f"{counted(summary['tickets'], 'ticket')}: {', '.join(summary['pools']).replace('_', ' ')}",
        answer=_answer(result.table, summary),
        sections=(_table(title, rows, summary), *boxes),
        details=tuple(_outlook(summary)),
        notes=(*summary["notes"], *_cautions(summary), *unused(summary["unused_columns"])),
        assumptions=(
            f"The win chances are {_SOURCES[summary['chances']]}. Other places follow from them.",
            "Cost is for a stake of 1 on each combination. A ticket breaks even at the dividend needed.",
            *(
                [f"Each chance is ours to the power {summary['trust']:.2f}, and the pool's for the rest."]
                if summary["trust"] is not None
                else []
            ),
        ),
    )


def likeliest(rows: pl.DataFrame, count: int) -> pl.DataFrame:
    place = pl.col("probability").rank("ordinal", descending=True).over("race")
    return (
        rows.with_columns(place=place, turn=pl.col("race").rle_id())
        .filter(pl.col("place") <= count)
        .sort("turn", "place")
    )


def _table(title: str, rows: pl.DataFrame, summary: ExoticsSummary) -> Tabular:
    alike = {
        "race": summary["races"] == 1,
        "pool": "pool" in rows and rows["pool"].n_unique() == 1,
        "cost": "cost" in rows and rows["cost"].max() == 1,
    }
    return Tabular(
        title, rows, tuple(each for each in _COLUMNS if each.key in rows and not alike.get(each.key))
    )


def _outlook(summary: ExoticsSummary) -> Iterator[Facts]:
    if (stakes := summary["stakes"]) and stakes["outlay"]:
        profits = {
            "Expected value (EV)": stakes["ev"],
            "Likely profit (LP)": stakes["lp"],
            "EV if the pools are right": stakes["ev_if_pools_right"],
        }
        items = {name: written(share * stakes["bankroll"], Style.PROFIT) for name, share in profits.items()}
        items |= {
            "Chance of a loss": written(stakes["chance_of_loss"], Style.PERCENT),
            "Worst case": written(stakes["worst_case"], Style.PROFIT),
        }
        yield Facts("Outlook", tuple(items.items()))


def _answer(table: pl.DataFrame, summary: ExoticsSummary) -> str:
    if (stakes := summary["stakes"]) and stakes["bets"]:
        bets = f"{counted(stakes['bets'], 'bet')}, for {money(stakes['outlay'])} in all"
        return f"Make {bets}. If the chances are right, that is {rule(stakes)}."
    if "edge" in table:
        edges = int((table["edge"] > 0).sum())
        if edges and not stakes:
            return f"{counted(edges, 'ticket has', 'tickets have')} an edge, once the pool's view is weighed."
        return (
            "No bet: no edge is worth the smallest stake."
            if edges
            else "No bet: no ticket has an edge once the pool's own view is weighed."
        )
    if not table["probability"].count():
        return "No ticket could be priced."
    best = table.row(table["probability"].arg_max() or 0, named=True)
    return (
        f"The likeliest is {best['ticket']}, with a chance of {written(best['probability'], Style.CHANCE)}. "
        "Buy a ticket only if it will pay well over the dividend needed. After the takeout, few do."
    )


def _cautions(summary: ExoticsSummary) -> Iterator[str]:
    if summary["stakes"] and summary["stakes"]["unbounded"]:
        yield "With no pool_size, your stakes were taken not to move the prices. In a small pool they would."
    if summary["stakes"] and (unsized := summary["stakes"]["unsized"]):
        yield f"Only a race's best tickets are weighed: {counted(unsized, 'weaker one')} got no stake."
