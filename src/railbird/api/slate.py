"""A day's bets: the best stakes, and a judgement of your own."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import TypedDict

import numpy as np
import polars as pl

from railbird.api.fans import sketched_fan
from railbird.api.result import Result, later
from railbird.errors import InputError, bad_option
from railbird.numerics.arrays import Floats, filled
from railbird.odds.exotics import WIN_TAKEOUT
from railbird.options.commands import SlateOptions
from railbird.options.declaring import takes
from railbird.options.groups import Policy, Tote, refuse_commission_in_pools
from railbird.reading.skipped import Skipped
from railbird.reading.slate.reader import read_slate
from railbird.staking.distribution import ProfitDistribution, profit_distribution
from railbird.staking.doubts import Doubt, cost_of_being_wrong
from railbird.staking.markets import outlay
from railbird.staking.metrics import Metrics, metrics_of
from railbird.staking.policy import Rule, rule_of
from railbird.staking.single import Decision, decide
from railbird.staking.sizing import RISK_TOLERANCE, Sizing, size_bets
from railbird.staking.slate import Slate
from railbird.wording import OptionName, Phrase

ALWAYS_SHOWN = ("odds", "probability")


class Prospects(TypedDict):
    """Of one set of stakes in money, with the held bets."""

    bets: int
    outlay: float
    ev: float
    lp: float
    log_growth: float
    chance_of_loss: float
    worst_case: float
    decision: Decision
    within_limit: bool | None
    # Whether they keep to `max_total` and to each bet's `max_stake`.
    within_caps: bool


class Assumptions(TypedDict):
    """What was made of the file."""

    independent: bool | None
    # The names of markets whose best selections were not taken as rivals.
    not_rivals: list[str]
    unused_columns: list[str]


class Proposal(TypedDict, total=False):
    proposed: Prospects


class SlateSummary(Prospects, Rule, Assumptions, Proposal):
    bankroll: float
    held: float
    max_total: float | None
    min_stake: float
    round_to: float
    capped: bool
    edges: int
    # The terms of any pools.
    takeout: float | None
    breakage: float
    rebate: float
    unsized: int
    shared_events: list[str]
    recommended: Prospects
    if_wrong: list[Doubt]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SlateResult(Result[SlateSummary]):
    """The charts follow your own stakes where the slate has them, and otherwise the recommended ones."""

    kind = "slate"
    _profits: ProfitDistribution
    _outlay: float
    _room: float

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
        return sketched_fan(self._name.lower(), self._profits, self.summary["bankroll"], room=self._room)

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


@takes(SlateOptions)
def size_slate(options: SlateOptions) -> SlateResult:
    """The stakes that grow the bankroll fastest with at most a 10% chance of ever losing half of it.

    The limit is that of Busseti, Ryu and Boyd (2016), "Risk-constrained Kelly gambling". The summary's `ev`,
    `lp` and `log_growth` are those of the unrounded fractions. Its `recommended` judges the stakes in money,
    and its `proposed` judges the slate's own `stake` column. Held bets count in all of them.

    >>> race = {"market": ["R1", "R1"], "selection": ["A", "B"], "odds": [4, 6], "probability": [0.3, 0.2]}
    >>> size_slate(race, bankroll=1000, kelly=1).table["stake"].to_list()
    [85.71, 57.14]
    """
    slate, skipped = read_slate(options.bets, options)
    return stake_slate(
        on_terms(slate, options, options.commission), Policy.of(options), options.bankroll, skipped
    )


def on_terms(slate: Slate, tote: Tote, commission: float) -> Slate:
    """The slate with the terms of its pools."""
    pooled = np.isfinite([slate.column("pool_size"), slate.column("place_pool_size")]).any()
    if pooled:
        refuse_commission_in_pools(commission)
    for name in {"takeout", "breakage"} & vars(tote).keys() if not pooled else ():
        raise bad_option(
            name, None, "is for bets that have a pool_size.", "Add that column, or leave it out."
        )
    return replace(slate, tote=Tote.of(tote)) if pooled or tote.rebate else slate


def stake_slate(
    slate: Slate, policy: Policy, bankroll: float, skipped: tuple[Skipped, ...] = ()
) -> SlateResult:
    sizing, bets = size_within_means(slate, policy, bankroll), slate.bets
    markets, held, most = sizing.markets, bets.held, float(policy.most_of(bankroll))

    def judge(stakes: Floats, metrics: Metrics) -> tuple[Prospects, ProfitDistribution]:
        profits = profit_distribution(markets, (held + stakes) / bankroll, policy.commission)
        return {
            "bets": int((stakes > 0).sum()),
            "outlay": round(metrics.outlay * bankroll, 9),
            "ev": metrics.ev,
            "lp": metrics.lp,
            "log_growth": metrics.log_growth,
            "chance_of_loss": profits.chance_of_loss,
            "worst_case": round(metrics.worst * bankroll, 9),
            "decision": decide(metrics.ev, metrics.lp).item(),
            "within_limit": metrics.risk <= RISK_TOLERANCE if policy.aversion else None,
            "within_caps": bool((stakes <= bets.max_stake).all())
            and (metrics.outlay <= most + 1e-12 or stakes is sizing.stakes),
        }, profits

    recommended, profits = judge(sizing.stakes, drawn := sizing.metrics)
    yours: Proposal = {}
    if slate.has_proposal:
        drawn = metrics_of(markets, (held + bets.proposed) / bankroll, policy.commission, policy.aversion)
        yours["proposed"], profits = judge(bets.proposed, drawn)
    exact = metrics_of(markets, held / bankroll + sizing.fractions, policy.commission)
    summary: SlateSummary = {
        "bankroll": bankroll,
        **recommended,
        "ev": exact.ev,
        "lp": exact.lp,
        "log_growth": exact.log_growth,
        "held": outlay(markets, held),
        **rule_of(policy),
        "max_total": None
        if policy.kelly and policy.max_total is None
        else policy.max_total or most * bankroll,
        "min_stake": policy.min_stake,
        "round_to": policy.round_to,
        "capped": _is_capped(slate, sizing, policy, bankroll),
        "takeout": (WIN_TAKEOUT if slate.tote.takeout is None else slate.tote.takeout)
        if any(market.pools for market in markets)
        else None,
        "breakage": slate.tote.breakage,
        "rebate": slate.tote.rebate,
        "edges": int(bets.attractive.sum()),
        "unsized": int(bets.attractive.sum() - sum(bets.attractive[market.bets].sum() for market in markets)),
        "shared_events": _shared_events(slate, sizing),
        **assumptions_of(slate),
        "recommended": recommended,
        "if_wrong": later(
            partial(cost_of_being_wrong, bets, (held + sizing.stakes) / bankroll, policy, bankroll)
        ),
        **yours,
    }
    table = _table(slate, sizing, policy.commission, bankroll)
    return SlateResult(
        table=table,
        summary=summary,
        skipped=skipped,
        _profits=profits.merged(),
        _outlay=0 if any(market.pools for market in markets) else drawn.outlay,
        _room=bets.room(held + (bets.proposed if slate.has_proposal else sizing.stakes)),
    )


def assumptions_of(slate: Slate) -> Assumptions:
    listing, live = slate.listing, slate.bets.attractive | slate.bets.committed
    markets = Counter(
        name
        for name, _ in dict.fromkeys(
            compress(zip(listing.market, listing.market_code.tolist(), strict=True), live)
        )
    )
    split = [name for name, count in markets.items() if count > 1]
    return Assumptions(independent=listing.independent, not_rivals=split, unused_columns=slate.unused)


def size_within_means(slate: Slate, policy: Policy, bankroll: float) -> Sizing:
    """Size a slate, and refuse it if its own stakes need more than the bankroll."""
    sizing = size_bets(slate.bets, policy, bankroll)
    held = slate.bets.held
    for name, stakes in (("the held bets", held), ("your stakes", held + slate.bets.proposed)):
        if stakes.any() and (tied := outlay(sizing.markets, stakes)) > bankroll * (1 + 1e-12):
            raise InputError(
                f"{name} tie up {tied:,.2f}, more than the bankroll of {bankroll:,.2f}, which includes money "
                "already placed.",
                Phrase("Lower them, or raise {}.", OptionName("bankroll")),
            )
    return sizing


def _is_capped(slate: Slate, sizing: Sizing, policy: Policy, bankroll: float) -> bool:
    wanted = sizing.fractions * bankroll * (1 + 1e-5)
    spent = outlay(sizing.markets, wanted + slate.bets.held) >= float(policy.most_of(bankroll)) * bankroll
    spent &= policy.max_total is not None or not policy.kelly
    return spent or bool(((wanted > 0) & (wanted >= slate.bets.max_stake)).any())


def _shared_events(slate: Slate, sizing: Sizing) -> list[str]:
    """The events with money on several of their markets."""
    listing, live = slate.listing, (sizing.stakes > 0) | slate.bets.committed
    rows = {
        listing.market_code[row]: row for row in np.flatnonzero(live[: len(listing.bet)]).tolist()
    }.values()
    markets = Counter(listing.event_code[row] for row in rows)
    return list({listing.event[row]: 0 for row in rows if markets[listing.event_code[row]] > 1})


def _table(slate: Slate, sizing: Sizing, commission: float, bankroll: float) -> pl.DataFrame:
    listing, count = slate.listing, len(slate.listing.market)
    numbers = {
        name: values
        for name, values in slate.numbers.items()
        if name in ALWAYS_SHOWN or not np.isnan(values).all()
    }
    if "confidence" in numbers:
        numbers["shrunk_probability"] = slate.bets.probability[:count]
    numbers["edge"] = np.where(np.isnan(numbers["odds"]), np.nan, slate.bets.edge[:count])
    odds = np.append(numbers["odds"], slate.column("place_odds")[slate.extra_places])
    numbers["worst_odds"] = slate.bets.worst_odds(odds, commission)[:count]
    numbers |= {"fraction": sizing.fractions[:count], "stake": sizing.stakes[:count]}
    if pooled := [market for market in sizing.markets if market.pools]:
        after = np.full(len(odds), np.nan)
        for market in pooled:
            after[market.bets] = market.prices(sizing.stakes[market.bets] / bankroll)
        numbers["odds_after"] = np.where(np.isnan(numbers["odds"]), np.nan, filled(after, odds)[:count])
        if len(slate.extra_places):
            numbers["place_odds_after"] = slate.column("place_odds").copy()
            numbers["place_odds_after"][slate.extra_places] = filled(after, odds)[count:]
    if slate.bets.lay.any():
        numbers["liability"] = (sizing.stakes * slate.bets.liability)[:count].round(9)
    if len(slate.extra_places):
        for name, values in (("place_stake_fraction", sizing.fractions), ("place_stake", sizing.stakes)):
            numbers[name] = np.bincount(slate.extra_places, values[count:], count).astype(float)
    names = {"market": listing.market, "selection": listing.selection}
    names |= {"side": listing.side.tolist(), "bet": listing.bet.tolist()}
    names |= {"bookmaker": listing.bookmaker} if listing.bookmaker else {}
    columns = [pl.Series(name, values, pl.String) for name, values in names.items()]
    columns += [pl.Series(name, values, nan_to_null=True) for name, values in numbers.items()]
    return pl.DataFrame([each.cast(pl.Int64) if each.name == "places" else each for each in columns])
