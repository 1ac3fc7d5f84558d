"""A day's bets: the best stakes, and a judgement of your own."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import polars as pl

from railbird.api.result import Result
from railbird.api.staking import BANKROLL, Share, checked_bankroll, policy_of, rule_of, sketched_fan
from railbird.errors import InputError
from railbird.reading.formats.sources import Source
from railbird.reading.options import ReadOptions
from railbird.reading.slate.reader import Slate, read_slate
from railbird.staking.distribution import ProfitDistribution, profit_distribution
from railbird.staking.markets import outlay
from railbird.staking.metrics import Metrics, metrics_of
from railbird.staking.policy import Policy
from railbird.staking.single import decide
from railbird.staking.sizing import RISK_TOLERANCE, Sizing, size_bets

ALWAYS_SHOWN = ("odds", "probability")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SlateResult(Result):
    """The charts follow your own stakes where the slate has them, and otherwise the recommended ones."""

    kind = "slate"
    _profits: ProfitDistribution
    _outlay: float

    def curve(self) -> pl.DataFrame:
        """`ev` and `lp` as all stakes are scaled together to a `fraction` of the bankroll."""
        if not self._outlay:
            return pl.DataFrame(schema=dict.fromkeys(["fraction", "ev", "lp"], pl.Float64))
        fraction = np.linspace(0, min(1.15 * max(self._marks.values()), 1), 81)
        multiple = fraction / self._outlay
        ev = multiple * (self._profits.chance @ self._profits.profit)
        return pl.DataFrame({"fraction": fraction, "ev": ev, "lp": self._profits.likely_profit(multiple)})

    def marks(self) -> pl.DataFrame:
        """Each `mark` and its `fraction`: the stakes, the best scale, and break-even if in reach."""
        return pl.DataFrame(
            list(self._marks.items()), {"mark": pl.String, "fraction": pl.Float64}, orient="row"
        )

    def fan(self) -> pl.DataFrame:
        """Simulated quantiles of the bankroll as the slate is repeated."""
        return sketched_fan(self._name.lower(), self._profits, self.summary["bankroll"])

    @property
    def _name(self) -> str:
        return "Your stakes" if "proposed" in self.summary else "Recommended"

    @cached_property
    def _marks(self) -> dict[str, float]:
        if not self._outlay:
            return {}
        best, even = self._profits.landmarks(1 / self._outlay)
        multiples = {self._name: 1, "Kelly": best, "Break-even": even}
        return {name: multiple * self._outlay for name, multiple in multiples.items() if multiple}


def size_slate(
    bets: Source,
    bankroll: float = BANKROLL,
    *,
    kelly: float | None = None,
    max_loss: Share | None = None,
    max_loss_chance: Share | None = None,
    commission: Share | None = None,
    max_total: float | None = None,
    min_stake: float | None = None,
    round_to: float | None = None,
    independent: bool | None = None,
    **reading: Unpack[ReadOptions],
) -> SlateResult:
    """The stakes that grow the bankroll fastest with at most a 10% chance of ever losing half of it.

    `kelly` replaces that limit with a multiple of the growth-optimal stakes. The summary's `ev`, `lp` and
    `log_growth` are those of the unrounded fractions. Its `recommended` judges the stakes in money, and
    its `proposed` judges the slate's own `stake` column. Held bets count in all of them.
    `independent` says whether rows with no market are separate bets, or else rivals in one.

    >>> race = {"market": ["R1", "R1"], "selection": ["A", "B"], "odds": [4, 6], "probability": [0.3, 0.2]}
    >>> size_slate(race, bankroll=1000, kelly=1).table["stake"].to_list()
    [85.71, 57.14]
    """
    bankroll = checked_bankroll(bankroll)
    policy = policy_of(
        kelly=kelly,
        max_loss=max_loss,
        max_loss_chance=max_loss_chance,
        commission=commission,
        max_total=max_total,
        min_stake=min_stake,
        round_to=round_to,
    )
    slate = read_slate(bets, independent=independent, **reading)
    sizing = size_within_means(slate, policy, bankroll)
    markets, held = sizing.markets, slate.bets.held
    choices = {"recommended": (sizing.stakes, sizing.metrics)}
    if slate.has_proposal:
        yours = metrics_of(
            markets, (held + slate.bets.proposed) / bankroll, policy.commission, policy.aversion
        )
        choices["proposed"] = slate.bets.proposed, yours
    judged = {}
    for name, (stakes, ahead) in choices.items():
        profits = profit_distribution(markets, (held + stakes) / bankroll, policy.commission)
        judged[name] = {"bets": int((stakes > 0).sum()), **_judged(ahead, profits, policy, bankroll)}

    exact = metrics_of(markets, held / bankroll + sizing.fractions, policy.commission)
    summary = {
        "bankroll": bankroll,
        **judged["recommended"],
        "ev": exact.ev,
        "lp": exact.lp,
        "log_growth": exact.log_growth,
        "held": outlay(markets, held),
        **rule_of(policy),
        "max_total": policy.max_total,
        "min_stake": policy.min_stake,
        "round_to": policy.round_to,
        **_caveats(slate, sizing, policy, bankroll),
        **judged,
    }
    return SlateResult(
        table=_table(slate, sizing),
        summary=summary,
        skipped=slate.skipped,
        _profits=profits.merged(),
        _outlay=ahead.outlay,
    )


def size_within_means(slate: Slate, policy: Policy, bankroll: float) -> Sizing:
    """Size a slate, and refuse it if its own stakes need more than the bankroll."""
    sizing = size_bets(slate.bets, policy, bankroll)
    held = slate.bets.held
    for name, stakes in (("the held bets", held), ("your stakes", held + slate.bets.proposed)):
        if stakes.any() and (tied := outlay(sizing.markets, stakes)) > bankroll * (1 + 1e-12):
            raise InputError(
                f"{name} tie up {tied:,.2f}, more than the bankroll of {bankroll:,.2f}, which includes money "
                "already placed. Lower them, or raise --bankroll."
            )
    return sizing


def _judged(ahead: Metrics, profits: ProfitDistribution, policy: Policy, bankroll: float) -> dict[str, Any]:
    return {
        "outlay": round(ahead.outlay * bankroll, 9),
        "ev": ahead.ev,
        "lp": ahead.lp,
        "log_growth": ahead.log_growth,
        "chance_of_loss": profits.chance_of_loss,
        "worst_case": round(ahead.worst * bankroll, 9),
        "decision": decide(ahead.ev, ahead.lp).item(),
        "within_limit": ahead.risk <= RISK_TOLERANCE if policy.aversion else None,
    }


def _caveats(slate: Slate, sizing: Sizing, policy: Policy, bankroll: float) -> dict[str, Any]:
    """What was assumed or left out."""
    bets, listing = slate.bets, slate.listing
    unsized = bets.attractive.copy()
    for market in sizing.markets:
        unsized[market.bets] = False
    staked = np.unique(bets.market[(sizing.stakes > 0) | bets.committed]) if listing.event else ()
    events = Counter(listing.event[row] for row in staked if listing.event)
    wanted = sizing.fractions * bankroll * (1 + 1e-5)
    spent = policy.max_total is not None and outlay(sizing.markets, wanted + bets.held) >= policy.max_total
    return {
        "capped": spent or bool(((wanted > 0) & (wanted >= bets.max_stake)).any()),
        "edges": int(bets.attractive.sum()),
        "unsized": int(unsized.sum()),
        "independent": listing.independent,
        "shared_events": [event for event, markets in events.items() if markets > 1],
        "unused_columns": slate.unused,
    }


def _table(slate: Slate, sizing: Sizing) -> pl.DataFrame:
    listing, count = slate.listing, len(slate.listing.market)
    numbers = {
        name: values
        for name, values in slate.numbers.items()
        if name in ALWAYS_SHOWN or not np.isnan(values).all()
    }
    numbers["edge"] = np.where(np.isnan(numbers["odds"]), np.nan, slate.bets.edge[:count])
    numbers |= {"fraction": sizing.fractions[:count], "stake": sizing.stakes[:count]}
    if slate.bets.lay.any():
        numbers["liability"] = (sizing.stakes * slate.bets.liability)[:count].round(9)
    if len(slate.extra_places):
        for name, values in (("place_stake_fraction", sizing.fractions), ("place_stake", sizing.stakes)):
            numbers[name] = np.bincount(slate.extra_places, values[count:], count).astype(float)
    names = {"market": listing.market, "selection": listing.selection}
    names |= {"side": listing.side.tolist(), "bet": listing.bet.tolist()}
    columns = [pl.Series(name, values, pl.String) for name, values in names.items()]
    columns += [pl.Series(name, values, nan_to_null=True) for name, values in numbers.items()]
    return pl.DataFrame([each.cast(pl.Int64) if each.name == "places" else each for each in columns])
