"""Railbird: who is really good, which horse is live, and how much to stake."""

from importlib import import_module
from typing import TYPE_CHECKING

from railbird.errors import InputError, SolverError

if TYPE_CHECKING:
    from railbird.api.backtest import backtest
    from railbird.api.bet import assess_bet
    from railbird.api.bettors import rank_bettors
    from railbird.api.card import published_rating, rate_card
    from railbird.api.inspect import inspect_file
    from railbird.api.odds import convert_odds, fair_probabilities, place_probabilities
    from railbird.api.result import Result
    from railbird.api.simulate import simulate
    from railbird.api.slate import size_slate
    from railbird.bettors.verdicts import Verdict
    from railbird.staking.single import Decision

__version__ = "0.1.0"

__all__ = [
    "Decision",
    "InputError",
    "Result",
    "SolverError",
    "Verdict",
    "assess_bet",
    "backtest",
    "convert_odds",
    "fair_probabilities",
    "inspect_file",
    "place_probabilities",
    "published_rating",
    "rank_bettors",
    "rate_card",
    "simulate",
    "size_slate",
]

# Each name loads on first use, so that one job never pays for another's libraries.
_HOMES = {
    "Decision": "staking.single",
    "Result": "api.result",
    "Verdict": "bettors.verdicts",
    "assess_bet": "api.bet",
    "backtest": "api.backtest",
    "convert_odds": "api.odds",
    "fair_probabilities": "api.odds",
    "inspect_file": "api.inspect",
    "place_probabilities": "api.odds",
    "published_rating": "api.card",
    "rank_bettors": "api.bettors",
    "rate_card": "api.card",
    "simulate": "api.simulate",
    "size_slate": "api.slate",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'railbird' has no attribute {name!r}")
    return getattr(import_module(f"railbird.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
