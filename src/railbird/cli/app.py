"""The commands, each loaded only when it is called or described."""

from cyclopts import App, Parameter

import railbird

COMMANDS = ("bettors", "card", "bet", "slate", "simulate", "odds", "backtest", "inspect", "serve")

app = App(
    name="railbird",
    help="Who is really good, which horse is live, and how much to stake.\n\n"
    "Example: railbird bettors bets.csv",
    version=railbird.__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for order, name in enumerate(COMMANDS):
    app.command(f"railbird.cli.{name}:{name}", name=name, sort_key=order)
