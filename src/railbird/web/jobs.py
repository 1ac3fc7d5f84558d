"""The page's jobs. Each shows those of its command's options that have a label."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from railbird.api.backtest import backtest
from railbird.api.bet import assess_bet
from railbird.api.bettors import rank_bettors
from railbird.api.exotics import price_exotics
from railbird.api.result import AnyResult
from railbird.api.slate import size_slate
from railbird.odds.exotics import POOLS
from railbird.options import commands
from railbird.options.declaring import Option, Options
from railbird.options.groups import Judging
from railbird.options.values import Choice, Files, Switch
from railbird.web.studies import rate_card_again


@dataclass(frozen=True)
class Job:
    name: str
    question: str
    invitation: str
    options: type[Options]
    function: Callable[..., AnyResult]
    # A job cannot run without the inputs that have an example.
    examples: Mapping[str, str]
    # The inputs that follow those. The rest come under "More settings".
    foremost: tuple[str, ...]

    @property
    def shown(self) -> dict[str, Option[Any]]:
        labelled = {name: option for name, option in self.options.declared().items() if option.label}
        # A job that takes no file of its own has no use for the ways of reading one.
        reads = any(isinstance(labelled[name].parser, Files) for name in self.examples)
        return {name: option for name, option in labelled.items() if reads or name not in Judging.declared()}

    @property
    def slots(self) -> dict[str, Files]:
        """The places for files."""
        return {name: each.parser for name, each in self.shown.items() if isinstance(each.parser, Files)}

    def menu(self, name: str) -> dict[str, str]:
        """A setting's values with their words, unless it is typed."""
        parser = self.shown[name].parser
        if isinstance(parser, Switch):
            return dict(zip(("no", "yes"), parser.words, strict=True))
        values = parser.choices if isinstance(parser, Choice) else POOLS if name == "pool" else ()
        return {value: value.replace("_", " ").capitalize() for value in values}


_JOBS = (
    Job(
        "bettors",
        "Who is really good?",
        "Give a history of bets, and see whose record is skill and whose is luck.",
        commands.BettorsOptions,
        rank_bettors,
        {"bets": "bets.csv"},
        ("commission",),
    ),
    Job(
        "card",
        "Which horse is live?",
        "Give a race card, and see each horse's chance and whether any price is worth taking.",
        commands.CardOptions,
        rate_card_again,
        {"card": "card.csv"},
        ("history", "bankroll"),
    ),
    Job(
        "exotics",
        "Which horse is live?",
        "Give a race's numbers and win prices, and see what each exacta or trifecta has to pay.",
        commands.ExoticsOptions,
        price_exotics,
        {"card": "field.csv"},
        ("pool", "ticket", "tickets", "bankroll"),
    ),
    Job(
        "backtest",
        "Which horse is live?",
        "Give past results with their prices, and see whether betting on form would have paid.",
        commands.BacktestOptions,
        backtest,
        {"results": "results.csv.gz"},
        ("start", "bet", "settle", "bankroll", "commission"),
    ),
    Job(
        "bet",
        "How much do I stake?",
        "Give the odds and your chance of winning, and see what stake grows a bankroll safely.",
        commands.BetOptions,
        assess_bet,
        {"odds": "5/2", "probability": "33%"},
        ("fraction", "bankroll", "max_loss"),
    ),
    Job(
        "slate",
        "How much do I stake?",
        "Give a day's bets with your chance for each, and see them sized together.",
        commands.SlateOptions,
        size_slate,
        {"bets": "slate.csv"},
        ("bankroll", "max_loss", "max_loss_chance", "independent"),
    ),
)
JOBS = {job.name: job for job in _JOBS}
