"""The page's jobs: the library function behind each, and the inputs that it shows."""

from collections.abc import Callable
from dataclasses import dataclass

from railbird.api.bet import assess_bet
from railbird.api.bettors import rank_bettors
from railbird.api.card import rate_card, study_card
from railbird.api.inspect import Kind
from railbird.api.result import Result
from railbird.api.slate import size_slate
from railbird.api.staking import BANKROLL as USUAL_BANKROLL
from railbird.racing.rating.rates import LOSS_MULTIPLE, PRIOR_RUNS
from railbird.staking.policy import Policy


@dataclass(frozen=True, kw_only=True)
class Slot:
    """A place for files, named as the function's argument."""

    name: str
    label: str
    hint: str
    kind: Kind
    many: bool = False
    # A job cannot run without the slot that has its example.
    example: str | None = None
    # What goes before a role in `column`, for a job's second slot.
    prefix: str = ""


@dataclass(frozen=True, kw_only=True)
class Setting:
    """A text box, named as the function's argument. Left empty, it takes the library's default."""

    name: str
    label: str
    hint: str = ""
    # How that default reads.
    default: str = ""
    # The values that its slider steps through, where "" is the default.
    stops: tuple[str, ...] = ()
    # The library reads odds, chances and durations as they are typed, but wants plain numbers as numbers.
    number: bool = False
    # A job cannot run without the settings that have an example.
    example: str | None = None
    # These make it a menu in place of a box: the words of each choice, and what it means to the library.
    choices: tuple[tuple[str, object], ...] = ()
    # Whether it goes to the job's `study`.
    studied: bool = False


@dataclass(frozen=True, kw_only=True)
class Job:
    name: str
    question: str
    invitation: str
    function: Callable[..., Result]
    # The slow part of the function, which reads the files, and whose answer it takes in their place.
    study: Callable[..., object] | None = None
    slots: tuple[Slot, ...] = ()
    settings: tuple[Setting, ...]

    @property
    def labels(self) -> dict[str, str]:
        return {setting.name: setting.label for setting in self.settings}


def _stops(values: str) -> tuple[str, ...]:
    return tuple("" if value == "_" else value for value in values.split())


BANKROLL = Setting(name="bankroll", label="Bankroll", default=f"{USUAL_BANKROLL:,.0f}", number=True)
COMMISSION = Setting(
    name="commission", label="Commission", default="0%", hint="An exchange's share of winnings."
)
LOSS_LIMIT = (
    Setting(
        name="max_loss",
        label="Loss limit",
        hint="The share of the bankroll that you must not lose.",
        default=f"{Policy.max_loss:.0%}",
        stops=_stops("5% 10% 20% 30% 40% _ 60% 70% 80% 90%"),
    ),
    Setting(
        name="max_loss_chance",
        label="Risk of reaching it",
        hint="At most this, however long you keep betting.",
        default=f"{Policy.max_loss_chance:.0%}",
        stops=_stops("0.1% 1% 2% 5% _ 15% 20% 30% 50%"),
    ),
)

BETTORS = Job(
    name="bettors",
    question="Who is really good?",
    invitation="Give a history of bets, and see whose record is skill and whose is luck.",
    function=rank_bettors,
    slots=(
        Slot(
            name="bets",
            label="Bets",
            hint="Drop a spreadsheet or an export here, with each bet's odds and result, and who made it.",
            kind="bets",
            many=True,
            example="bets.csv",
        ),
    ),
    settings=(
        Setting(
            name="prior_sd",
            label="Prior",
            hint="How widely skill is taken to vary. A wide prior believes short lucky runs.",
            default="learned",
            stops=_stops("_ 0.02 0.05 0.1 0.15 0.2 0.3 0.5 0.707 1"),
            number=True,
        ),
        Setting(
            name="half_life",
            label="Half-life",
            hint="The age at which a bet counts for half. It needs dates.",
            default="none",
            stops=_stops("7d 14d 30d 60d 90d 180d 365d 730d _"),
        ),
        COMMISSION,
    ),
)

CARD = Job(
    name="card",
    question="Which horse is live?",
    invitation="Give a race card, and see each horse's chance and whether any price is worth taking.",
    function=rate_card,
    study=study_card,
    slots=(
        Slot(
            name="card",
            label="Card",
            hint="Drop a card here: each horse, its record or form, and its odds if you have them.",
            kind="card",
            example="card.csv",
        ),
        Slot(
            name="history",
            label="Past results",
            hint="Drop files of earlier races here, to learn form from them.",
            kind="results",
            many=True,
            prefix="history.",
        ),
    ),
    settings=(
        Setting(
            name="half_life",
            label="Half-life",
            hint="The age at which a run counts for half in the rating, where its date is known.",
            default="learned",
            stops=_stops("_ 7d 14d 30d 60d 90d 180d 365d 730d"),
        ),
        Setting(
            name="loss_multiple",
            label="Loss multiple",
            hint="How much worse overrating is than underrating.",
            default=f"{LOSS_MULTIPLE:g}",
            stops=_stops("1 2 3 4 _ 7 10 15 20"),
            number=True,
        ),
        Setting(
            name="prior_runs",
            label="Prior",
            hint="How many average runs each horse starts with.",
            default=f"{PRIOR_RUNS:g}",
            stops=_stops("0.5 1 2 _ 5 7 10 20"),
            number=True,
        ),
        Setting(
            name="bankroll", label="Bankroll", hint="Give one to get stakes.", default="none", number=True
        ),
        LOSS_LIMIT[0],
        Setting(name="places", label="Places paid", default="by field size", number=True, studied=True),
        Setting(
            name="as_of",
            label="Race day",
            hint="Such as 2026-08-20. Only earlier results count.",
            default="the card's",
            studied=True,
        ),
    ),
)

BET = Job(
    name="bet",
    question="How much do I stake?",
    invitation="Give the odds and your chance of winning, and see what stake grows a bankroll safely.",
    function=assess_bet,
    settings=(
        Setting(name="odds", label="Odds", hint="Such as 3.5, 5/2 or +250.", example="5/2"),
        Setting(name="probability", label="Chance of winning", hint="Such as 33% or 0.33.", example="33%"),
        BANKROLL,
        Setting(
            name="fraction",
            label="Stake",
            hint="As a share of the bankroll. Leave it empty for advice.",
            default="advised",
            stops=_stops("_ 0.25% 0.5% 1% 2% 3% 4% 5% 6% 8% 10% 12% 15% 20% 25% 30% 40% 50%"),
        ),
        *LOSS_LIMIT,
    ),
)

SLATE = Job(
    name="slate",
    question="How much do I stake?",
    invitation="Give a day's bets with your chance for each, and see them sized together.",
    function=size_slate,
    slots=(
        Slot(
            name="bets",
            label="Bets",
            hint="Drop a table here with the columns market, selection, odds and probability.",
            kind="slate",
            example="slate.csv",
        ),
    ),
    settings=(
        Setting(
            name="independent",
            label="Markets",
            hint="For a table with no market column. Only one of a market's rivals can win.",
            default="As in the file",
            choices=(("Rivals in one", False), ("Separate bets", True)),
        ),
        BANKROLL,
        *LOSS_LIMIT,
        Setting(
            name="max_total", label="Most to stake", hint="In all, as money.", default="no cap", number=True
        ),
        COMMISSION,
    ),
)

JOBS = {job.name: job for job in (BETTORS, CARD, BET, SLATE)}
