"""The commands. None of their modules imports a numerical library until it runs."""

from collections.abc import Sequence
from importlib import import_module

from cyclopts import App, Parameter

import railbird

COMMANDS = ("bettors", "card", "bet", "slate", "simulate", "odds", "backtest", "inspect", "serve")


def app_for(words: Sequence[str]) -> App:
    """The command line, with only the command that these words name, or else with all of them."""
    app = App(
        name="railbird",
        help="Who is really good, which horse is live, and how much to stake.\n\n"
        "Example: railbird bettors bets.csv",
        version=railbird.__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
    )
    for order, name in enumerate([word for word in words[:1] if word in COMMANDS] or COMMANDS):
        app.command(getattr(import_module(f"railbird.cli.{name}"), name), sort_key=order)
    return app
