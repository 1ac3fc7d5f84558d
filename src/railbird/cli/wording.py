"""Options as the command line spells them."""

from typing import Any

from railbird.options import commands
from railbird.options.declaring import Option, Options
from railbird.options.values import Switch
from railbird.wording import Advice, Wording


def flag_of(option: Option[Any]) -> str:
    return option.flag or f"--{option.name.replace('_', '-')}"


class CommandWording(Wording):
    more_rows = "--top shows more."

    def __init__(self) -> None:
        groups = (
            each for each in vars(commands).values() if isinstance(each, type) and issubclass(each, Options)
        )
        self.declared = {name: option for group in groups for name, option in group.declared().items()}

    def name(self, option: str) -> str:
        return flag_of(self.declared[option]) if option in self.declared else f"--{option}"

    def advice(self, advice: Advice) -> str:
        flag, parser = self.name(advice.option), self.declared[advice.option].parser
        if isinstance(parser, Switch):
            return "pass " + " or ".join(flag if value else parser.opposite for value in advice.values)
        values = (f'"{each}"' if not str(each).isalnum() and each else str(each) for each in advice.values)
        return f"pass {flag} {advice.role and advice.role + '='}{' or '.join(values)}".strip()
