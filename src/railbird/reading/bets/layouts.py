"""The exports of platforms, as data. An empty heading keeps a column from a role that its name suggests."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import polars as pl

from railbird.reading.bets import statements
from railbird.reading.bets.words import Status
from railbird.reading.tables.headings import Layout
from railbird.reading.tables.table import Table


@dataclass(frozen=True, kw_only=True)
class Platform(Layout):
    # Result words, in lower case, that have a meaning of their own here.
    words: Mapping[str, Status] = field(default_factory=dict)
    # What holds for lays unless the profits show otherwise.
    result_is_selections: bool = False
    stake_is_liability: bool = False
    # Works out columns of the entries, where the export's structure is not a row for each bet.
    reshape: Callable[[Table], pl.DataFrame] | None = None
    # Why the export cannot be ranked at all.
    refusal: str | None = None


def _betfair(language: str, placed: str, description: str, side: str, odds: str, profit: str) -> Platform:
    return Platform(
        name=f"Betfair settled bets ({language})",
        signature=(placed, description, side, odds, profit),
        columns={"date": placed, "selection": description, "side": side},
    )


def _kalshi_settlements(
    yes_held: str, no_held: str, yes_cost: str, no_cost: str, per_dollar: int
) -> Platform:
    return Platform(
        name="Kalshi settlements",
        signature=("market_result", yes_held, no_held, yes_cost, no_cost),
        columns={"result": "market_result", "yes_held": yes_held, "no_held": no_held, "odds": yes_cost,
                 "no_price": no_cost, "returns": ""},
        reshape=partial(statements.settlements, per_dollar=per_dollar, costs_are_totals=True),
    )  # fmt: skip


def _kalshi_transactions(unit: str, per_dollar: int) -> Platform:
    prices = {
        "odds": f"entry_price_{unit}",
        "exit": f"exit_price_{unit}",
        "profit": f"realized_pnl_with_fees_{unit}",
    }
    return Platform(
        name="Kalshi transactions",
        signature=tuple(prices.values()),
        columns=prices
        | {"contracts": "quantity_fp", "selection": "side", "side": "", "date": "open_timestamp"},
        reshape=partial(statements.positions, per_dollar=per_dollar),
    )


# fmt: off
LAYOUTS = (
    _betfair("English", "Placed", "Description", "Type", "Odds", "Profit/Loss"),
    _betfair("Portuguese", "Realizada", "Descrição", "Tipo", "Cotações", "Lucro/Perda"),
    _betfair("Italian", "Piazzata", "Dettagli", "Tipo", "Quota", "Profitto/Perdita"),
    Platform(
        name="Betfair cleared orders",
        signature=("betOutcome", "priceMatched", "sizeSettled"),
        columns={"odds": "priceMatched", "result": "betOutcome", "stake": "sizeSettled", "bets": "",
                 "selection": "selectionId"},
        words={"place": Status.SETTLED},
    ),
    Platform(
        name="Betfair Hub tips",
        signature=("BettingStrategy", "RESULT", "BSP"),
        columns={"odds": "BSP", "profit": "PROFIT_BSP", "side": "BettingStrategy", "closing_odds": ""},
        words={"-1": Status.UNKNOWN},
        result_is_selections=True,
        stake_is_liability=True,
    ),
    Platform(
        name="Pikkit",
        signature=("bet_id", "sportsbook", "closing_line", "time_placed", "bet_info"),
        columns={"stake": "amount", "date": "time_placed_iso", "selection": "bet_info"},
        words={"placed": Status.OPEN},
    ),
    Platform(
        name="Juice Reel",
        signature=("juice_bet_id", "risk_amount", "odds_american"),
        columns={"bet_id": "juice_bet_id", "odds": "odds_american", "market": "leg_type",
                 "line": "bet_on_spread_total_number"},
    ),
    Platform(
        name="Action Network",
        signature=("Pick Desc", "Odds/Spread/Total", "Units Wagered", "Money Wagered"),
        columns={"selection": "Pick Desc", "market": "Period", "line": "Odds/Spread/Total"},
    ),
    Platform(
        name="Bet-Analytix",
        signature=("Label", "Odds", "State", "Bookmaker"),
        columns={"result": "State", "bet_type": "Type", "market": "BetType", "cashed_out": "Cashout"},
        words={"p": Status.OPEN, "c": Status.VOID, "cash": Status.CASHED_OUT},
    ),
    Platform(
        name="OddsJam",
        signature=("sportsbook", "bet_name", "clv", "potential_payout", "bet_profit"),
        columns={"closing_odds": "clv"},
    ),
    Platform(
        name="Pinnacle",
        signature=("betId", "betStatus", "risk", "price"),
        columns={"result": "betStatus2", "profit": "winLoss", "selection": "teamName", "market": "betType"},
    ),
    Platform(
        name="Smarkets statement",
        signature=("Event", "Details", "Backers Stake", "Odds", "Exposure"),
        columns={"result": "Event", "event": "Details"},
        reshape=statements.smarkets,
    ),
    Platform(
        name="Kalshi activity",
        signature=("Yes_Contracts_Owned", "No_Contracts_Owned", "Result"),
        columns={"result": "Result", "yes_held": "Yes_Contracts_Owned", "no_held": "No_Contracts_Owned",
                 "odds": "Yes_Contracts_Average_Price_In_Cents",
                 "no_price": "No_Contracts_Average_Price_In_Cents",
                 "date": "Settled_Time", "market_id": "Market_Ticker", "side": ""},
        reshape=partial(statements.settlements, per_dollar=100, costs_are_totals=False),
    ),
    _kalshi_settlements("yes_count_fp", "no_count_fp", "yes_total_cost_dollars", "no_total_cost_dollars", 1),
    _kalshi_settlements("yes_count", "no_count", "yes_total_cost", "no_total_cost", 100),
    _kalshi_transactions("cents", 100),
    _kalshi_transactions("dollars", 1),
    Platform(
        name="Polymarket open positions",
        signature=("avgPrice", "curPrice", "redeemable"),
        refusal="it leaves out the bets that were won and redeemed. Export the closed positions instead.",
    ),
    Platform(
        name="Polymarket closed positions",
        signature=("avgPrice", "curPrice", "totalBought", "realizedPnl"),
        columns={"odds": "avgPrice", "exit": "curPrice", "contracts": "totalBought", "profit": "realizedPnl",
                 "selection": "outcome", "event": "title"},
        reshape=partial(statements.positions, per_dollar=1),
    ),
    Platform(
        name="Polymarket history",
        signature=("marketName", "action", "usdcAmount", "tokenAmount"),
        refusal="it lists trades, and not which bets lost. Export the closed positions instead.",
    ),
    Platform(
        name="matched betting",
        signature=("Back stake", "Lay stake"),
        refusal="a row may hold two bets. Give each bet a row, with one stake and a side of back or lay.",
    ),
    # Beside these headings, the player or the name is what was backed, and not who backed it.
    *(
        Platform(name="player props", signature=(player, *others), columns={"athlete": player})
        for player in ("Player", "Player name")
        for others in (["Prop"], ["Prop type"], ["Stat"], ["Over/Under"], ["Opponent"], ["Projection"],
                       ["Line", "Market"], ["Line", "Side"])
    ),
    *(
        Platform(name="named horses", signature=("Name", course), columns={"selection": "Name"},
                 unless=("Horse", "Horse name", "Runner", "Dog", "Selection", "Pick", "Tip", "Bet"))
        for course in ("Course", "Track")
    ),
    # Where a ticket's rows are its legs, the plain odds are the leg's.
    *(
        Platform(name="tickets", signature=("Odds", total, ticket), columns={"odds": total})
        for total in ("Total odds", "Ticket odds")
        for ticket in ("Bet ID", "Ticket", "Ticket ID", "Slip ID", "Bet ref")
    ),
    Platform(name="pick'em entries", signature=("Multiplier", "Entry"), columns={"stake": "Entry"}),
    # In a prediction market, the outcome is what was bought.
    *(
        Platform(name="contracts", signature=("Outcome", result),
                 columns={"selection": "Outcome", "result": result})
        for result in ("Resolution", "Resolved to", "Winning outcome")
    ),
    Platform(name="contracts", signature=("Ticker", "Side", "Count"), columns={"contracts": "Count"}),
)
# fmt: on

GENERIC = Platform(name="", signature=())


def platform_of(table: Table) -> Platform:
    layout = table.header.layout
    return layout if isinstance(layout, Platform) else GENERIC
