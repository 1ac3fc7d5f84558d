"""Railbird: who is really good, which horse is live, and how much to stake."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from railbird.api.backtest import backtest as backtest
    from railbird.api.bet import assess_bet as assess_bet
    from railbird.api.bettors import rank_bettors as rank_bettors
    from railbird.api.card import rate_card as rate_card
    from railbird.api.exotics import price_exotics as price_exotics
    from railbird.api.inspect import inspect_file as inspect_file
    from railbird.api.odds import convert_odds as convert_odds
    from railbird.api.odds import fair_probabilities as fair_probabilities
    from railbird.api.odds import place_probabilities as place_probabilities
    from railbird.api.rating import published_rating as published_rating
    from railbird.api.result import Result as Result
    from railbird.api.settle import settle_bets as settle_bets
    from railbird.api.simulate import simulate as simulate
    from railbird.api.slate import size_slate as size_slate
    from railbird.bettors.verdicts import Verdict as Verdict
    from railbird.errors import InputError as InputError
    from railbird.errors import SolverError as SolverError
    from railbird.staking.single import Decision as Decision

__version__ = "0.1.0"

# Each name loads on first use, so that one job never pays for another's libraries.
_HOMES = {
    "Decision": "staking.single",
    "InputError": "errors",
    "SolverError": "errors",
    "Result": "api.result",
    "Verdict": "bettors.verdicts",
    "assess_bet": "api.bet",
    "backtest": "api.backtest",
    "convert_odds": "api.odds",
    "fair_probabilities": "api.odds",
    "inspect_file": "api.inspect",
    "place_probabilities": "api.odds",
    "price_exotics": "api.exotics",
    "published_rating": "api.rating",
    "rank_bettors": "api.bettors",
    "rate_card": "api.card",
    "settle_bets": "api.settle",
    "simulate": "api.simulate",
    "size_slate": "api.slate",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'railbird' has no attribute {name!r}")
    return getattr(import_module(f"railbird.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
