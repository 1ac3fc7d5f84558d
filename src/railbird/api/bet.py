"""One bet: what it is worth, and how much to stake."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from railbird.api.fans import FAN_ROUNDS, sketched_fan
from railbird.api.result import Result, later
from railbird.betting.payoffs import net_odds
from railbird.errors import InputError, bad_option
from railbird.numerics.arrays import Flags, Floats, checked
from railbird.options.commands import BetOptions
from railbird.options.declaring import takes
from railbird.options.groups import Policy
from railbird.options.values import ANY_SHARE
from railbird.reading.cells.prices import LONGEST_ODDS
from railbird.reading.cells.typed import typed_odds
from railbird.staking import single
from railbird.staking.bets import Bets
from railbird.staking.distribution import ProfitDistribution
from railbird.staking.doubts import Doubt, cost_of_being_wrong
from railbird.staking.policy import Rule, round_down, rule_of
from railbird.wording import Advice, Phrase

if TYPE_CHECKING:
    from railbird.api.bettors import Tip

MAX_FAN_ROUNDS = 1000


class SingleBet(TypedDict, total=False):
    decision: single.Decision
    if_wrong: list[Doubt]
    # Where the chance is a tipster's.
    probability_low: float
    probability_high: float
    tipster: dict[str, Any]


class BetSummary(Rule, SingleBet):
    bets: int
    stake_given: bool
    # Whether the cap on the stake holds a recommended one back.
    capped: bool


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BetResult(Result[BetSummary]):
    """Each column of the table is an attribute too: one value for one bet, and an array for an array."""

    kind = "bet"
    shape: tuple[int, ...]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "table" or name not in self.table.columns:
            raise AttributeError(f"a bet has no attribute {name!r}")
        values = single.decide(self.ev, self.lp) if name == "decision" else self.table[name].to_numpy()
        return values.reshape(self.shape) if self.shape else values.item()

    def curve(self) -> pl.DataFrame:
        """The first bet's `ev` and `lp` at each `fraction`, to a little past its stake and break-even."""
        bet, odds = self._first()
        fraction = np.linspace(0, min(1.15 * max(bet["fraction"], bet["break_even"]) or 0.1, 1), 101)
        growth = single.log_growth(np.array(odds), np.array(bet["probability"]), fraction)
        return pl.DataFrame({"fraction": fraction, "ev": fraction * bet["edge"], "lp": np.expm1(growth)})

    def fan(self) -> pl.DataFrame:
        """Simulated quantiles of the bankroll as the first bet is repeated, for at most 1,000 rounds."""
        bet, odds = self._first()
        profits = ProfitDistribution(
            bet["fraction"] * np.array([odds - 1, -1]), np.array([bet["probability"], 1 - bet["probability"]])
        )
        rounds = min(bet["markets"], MAX_FAN_ROUNDS) if bet["markets"] > 1 else FAN_ROUNDS
        return sketched_fan("this stake", profits, bet["bankroll"], rounds)

    def _first(self) -> tuple[Mapping[str, Any], float]:
        bet = self.table.row(0, named=True)
        return bet, net_odds(bet["odds"], self.summary["commission"])


@takes(BetOptions)
def assess_bet(options: BetOptions) -> BetResult:
    """Expected value and likely profit of staking `fraction` of the bankroll, once and over `markets` bets.

    The figures are those of the article "Expected Value (EV) and Likely Profit (LP)". With no fraction, the
    stake is the one that `size_slate` would choose. The first five parameters may be arrays.

    >>> bet = assess_bet(1.9091, 0.55, 0.01)
    >>> round(bet.ev, 8), round(bet.lp, 8), bet.decision.value
    (0.00050005, 0.00045491, 'favorable')
    """
    policy, fraction = Policy.of(options), options.fraction
    # With a history, the format describes the file.
    spelling = options.odds_format if options.history is None else None
    odds = _parse_each(
        options.odds, lambda text: typed_odds(text, odds_format=spelling), every=bool(spelling)
    )
    rule = 'above 1 and at most 1e15, like 2.5, or else text, like "-110"'
    price = checked("odds", odds, lambda o: (o > 1) & (o <= LONGEST_ODDS), rule)
    probability, tip = _chance(price, options)
    rule = "above 0 and at most 1e290"
    given = {
        "odds": price,
        "probability": _share("probability", probability),
        "fraction": _share("fraction", 0 if fraction is None else fraction),
        "bankroll": checked("bankroll", options.bankroll, lambda b: (b > 0) & (b <= 1e290), rule),
        "markets": checked("markets", options.markets, _is_count, "a whole number from 0 to 1e15"),
    }
    shape = _common_shape(given)
    columns = {name: np.broadcast_to(values, shape).ravel() for name, values in given.items()}
    table = _assess(columns, policy, recommend=fraction is None)
    alone: SingleBet = {}
    if len(table) == 1:
        bet = Bets.of(np.zeros(1, int), columns["odds"], columns["probability"])
        doubts = later(partial(cost_of_being_wrong, bet, table["fraction"].to_numpy(), policy))
        alone = {"decision": single.Decision(table["decision"].item()), "if_wrong": doubts}
    advised = table["recommended"].to_numpy()
    if tip:
        _, low, high = tip.tipster.chance(float(price))
        alone |= {"probability_low": low, "probability_high": high, "tipster": tip.row}
    summary: BetSummary = {
        "bets": len(table),
        "stake_given": fraction is not None,
        "capped": bool(((advised < 1) & (advised >= policy.most_of(columns["bankroll"]))).any()),
        **rule_of(policy),
        **alone,
    }
    return BetResult(table=table, summary=summary, skipped=tip.skipped if tip else (), shape=shape)


def _parse_each(values: ArrayLike, parse: Callable[[str], float], *, every: bool = False) -> ArrayLike:
    """The values with any text among them, or `every` one, read by `parse`."""
    if not (every or isinstance(values, list | tuple) or np.asarray(values).dtype.kind in "OU"):
        return values
    items, parse = np.asarray(values, dtype=object), cache(parse)
    parsed = [parse(str(item)) if every or isinstance(item, str) else item for item in items.flat]
    return np.fromiter(parsed, dtype=object).reshape(items.shape)


def _share(name: str, values: ArrayLike) -> Floats:
    numbers = _parse_each(values, lambda text: ANY_SHARE.parse(text, name))
    rule = 'from 0 to 1, or a percentage with its sign, like 0.55 or "55%"'
    return checked(name, numbers, lambda share: (share >= 0) & (share <= 1), rule)


def _is_count(numbers: Floats) -> Flags:
    return (numbers >= 0) & (numbers <= 1e15) & (np.floor(numbers) >= numbers)


def _common_shape(given: Mapping[str, Floats]) -> tuple[int, ...]:
    try:
        shape = np.broadcast_shapes(*(values.shape for values in given.values()))
    except ValueError:
        sizes = ", ".join(f"{name} has {values.size}" for name, values in given.items() if values.ndim)
        raise InputError(
            f"the lists differ in length: {sizes}.", "Give one value, or one for each bet."
        ) from None
    if 0 in shape:
        raise InputError("there are no bets to assess.", "Give at least one.")
    return shape


def _chance(odds: Floats, options: BetOptions) -> tuple[ArrayLike, "Tip | None"]:
    """The chance as given, or from the tipster's record."""
    if options.history is None:
        if options.tipster is not None:
            raise InputError("a tipster needs a record.", Phrase("{} too.", Advice("history")))
        if options.probability is None:
            raise bad_option("probability", None, "is needed.", Phrase("Give it, or {}.", Advice("history")))
        return options.probability, None
    if options.probability is not None:
        raise bad_option("probability", None, "comes from the history.", "Leave out one of the two.")
    if odds.ndim:
        raise InputError("a tip has one price.", "Give odds as one value.")
    from railbird.api.bettors import find_tipster

    tip = find_tipster(options)
    return tip.tipster.chance(float(odds))[0], tip


def _assess(given: dict[str, Floats], policy: Policy, *, recommend: bool) -> pl.DataFrame:
    odds, probability, bankroll, markets = (
        given[name] for name in ("odds", "probability", "bankroll", "markets")
    )
    if policy.commission:
        odds = np.maximum(net_odds(odds, policy.commission), np.nextafter(1, 2))
    advised = np.minimum(single.recommended(odds, probability, policy), policy.most_of(bankroll))
    fraction = advised if recommend else given["fraction"]
    edge, growth = single.edge(odds, probability), single.log_growth(odds, probability, fraction)
    ev, lp = fraction * edge + 0.0, np.expm1(growth) + 0.0
    with np.errstate(divide="ignore", over="ignore"):
        # No markets leave the bankroll as it is, even where one would take it all.
        ends = [
            bankroll * np.exp(markets * np.where(markets > 0, rate, 0)) for rate in (np.log1p(ev), growth)
        ]
        stake = round_down(fraction * bankroll * (1 + 1e-12), policy) if recommend else fraction * bankroll
    return pl.DataFrame(
        {
            **given,
            "fraction": fraction,
            "markets": markets.astype(np.int64),
            "stake": stake,
            "win_balance": 1 + fraction * (odds - 1),
            "loss_balance": 1 - fraction,
            "ev": ev,
            "lp": lp,
            "bankroll_ev": ends[0],
            "bankroll_lp": ends[1],
            "decision": pl.Series(single.decide(ev, lp).tolist(), dtype=pl.String),
            "edge": edge,
            "kelly": single.kelly(odds, probability),
            "break_even": single.break_even(odds, probability),
            "recommended": advised,
            "worst_odds": pl.Series(
                Bets.of(np.arange(len(odds)), given["odds"], probability).worst_odds(
                    given["odds"], policy.commission
                ),
                nan_to_null=True,
            ),
        }
    )
