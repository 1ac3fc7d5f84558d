"""The options that say how boldly to stake."""

from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Group, Parameter

from railbird.cli.options import given

STAKES = Group("Stakes", sort_key=7)
Money = Annotated[float | None, Parameter(group=STAKES)]


@Parameter(name="*", group=STAKES)
@dataclass(frozen=True, kw_only=True)
class Limits:
    max_loss: str | None = None
    """The share of the starting bankroll that you could bear to lose. The default is 50%."""
    max_loss_chance: str | None = None
    """The chance that you accept of ever losing that much. The default is 10%."""
    kelly: float | None = None
    """Stake this multiple of the growth-optimal amounts, as in 0.25, in place of the loss limit."""
    commission: str | None = None
    """The exchange's share of each market's net win, as in 2%."""

    def keywords(self) -> dict[str, Any]:
        """These options as the library's keyword arguments."""
        return given(**vars(self))


DEFAULT_LIMITS = Limits()
