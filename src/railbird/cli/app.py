"""The commands, made from their declared options. No numerical library is imported until one runs."""

from collections.abc import Callable, Sequence
from inspect import Parameter, Signature, getdoc
from typing import Annotated, Any, Literal

import cyclopts

import railbird
from railbird.cli.deliver import BacktestOutput, InspectOutput, Output, deliver
from railbird.cli.destinations import check_destinations, expanded
from railbird.cli.serve import serve
from railbird.cli.wording import CommandWording, flag_of
from railbird.options import commands
from railbird.options.declaring import Option, Options
from railbird.options.values import Choice, Files, Headings, Names, Switch
from railbird.wording import worded_by

# Each command's options, the library's function that takes them, and the options of its output.
COMMANDS: dict[str, tuple[type[Options], str, type[Output]]] = {
    "bettors": (commands.BettorsOptions, "rank_bettors", Output),
    "card": (commands.CardOptions, "rate_card", Output),
    "exotics": (commands.ExoticsOptions, "price_exotics", Output),
    "bet": (commands.BetOptions, "assess_bet", Output),
    "slate": (commands.SlateOptions, "size_slate", Output),
    "simulate": (commands.SimulateOptions, "simulate", Output),
    "odds": (commands.OddsOptions, "convert_odds", Output),
    "backtest": (commands.BacktestOptions, "backtest", BacktestOutput),
    "settle": (commands.SettleOptions, "settle_bets", Output),
    "inspect": (commands.InspectOptions, "inspect_file", InspectOutput),
}


def app_for(words: Sequence[str]) -> cyclopts.App:
    """The command line, with only the command that these words name, or else with all of them."""
    app = cyclopts.App(
        name="railbird",
        help="Who is really good, which horse is live, and how much to stake.\n\n"
        "Example: railbird bettors bets.csv",
        version=railbird.__version__,
        help_format="plaintext",
    )
    for order, name in enumerate([word for word in words[:1] if word in COMMANDS] or COMMANDS):
        app.command(_command(*COMMANDS[name]), name=name, sort_key=order)
    app.command(serve, sort_key=len(COMMANDS))
    return app


def _command(group: type[Options], function: str, outputs: type[Output]) -> Callable[..., None]:
    declared = group.declared() | outputs.declared()
    argument = next((name for name, option in declared.items() if option.flag.isupper()), "")

    def command(*values: str | None, **typed: Any) -> None:
        if values or (argument and declared[argument].required):
            typed[argument] = list(values) if getattr(declared[argument].parser, "many", False) else values[0]
        out = outputs(**{name: typed.pop(name, None) for name in outputs.declared()})
        files = [name for name in typed if isinstance(declared[name].parser, Files)]
        typed |= {name: expanded(typed[name]) for name in files if isinstance(typed[name], list)}
        check_destinations(out, [typed[name] for name in files])
        with worded_by(CommandWording()):
            result = getattr(railbird, function)(**typed)
            from railbird.report.settings import with_settings

            deliver(with_settings(result, group, typed), out)

    groups = dict.fromkeys(option.group for option in declared.values())
    titled = {title: cyclopts.Group(title or "Options", sort_key=at) for at, title in enumerate(groups)}
    parameters = sorted(
        (_parameter(each, titled[each.group]) for each in declared.values()), key=lambda p: p.kind
    )
    vars(command)["__signature__"] = Signature(parameters)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__doc__ = getdoc(group)
    return command


def _parameter(option: Option[Any], group: cyclopts.Group) -> Parameter:
    """Values stay text, for the library to read."""
    parser, is_argument = option.parser, option.flag.isupper()
    many = isinstance(parser, Files) and parser.many
    hint: Any = list[str] if isinstance(parser, Headings | Names) or (many and not is_argument) else str
    if isinstance(parser, Switch | Choice):
        hint = bool if isinstance(parser, Switch) else Literal[tuple(parser.choices)]
    details = cyclopts.Parameter(
        name=option.flag if is_argument else flag_of(option).split(),
        help=option.help if option.required else option.description,
        group="Arguments" if is_argument else group,
        metavar=None if is_argument else parser.placeholder,
        negative=getattr(parser, "opposite", "") or (),
        # Standard input is "-", and a price may be -110.
        allow_leading_hyphen=(isinstance(parser, Files) and not many) or option.name == "odds",
        consume_multiple=many,
    )
    kind: Any = Parameter.KEYWORD_ONLY
    if is_argument:
        kind = Parameter.VAR_POSITIONAL if many else Parameter.POSITIONAL_ONLY
    default = Parameter.empty if option.required else None
    return Parameter(option.name, kind, default=default, annotation=Annotated[hint, details])
