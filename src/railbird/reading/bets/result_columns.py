"""Which column gives the results and which the money, and what this file's own words mean."""

from typing import Any

from railbird.reading.bets import words
from railbird.reading.bets.conventions import Conventions
from railbird.reading.bets.fields import RACING, WON
from railbird.reading.bets.statuses import against_pick, are_flags
from railbird.reading.bets.words import Status
from railbird.reading.tables.roles import plain
from railbird.reading.tables.table import Table
from railbird.wording import Advice, Phrase

# Among 1 and 0, a -1 this common is the loss and makes 0 the push. A rarer one is a fault.
_COMMON = 0.05
# No race pays more places than this, and a field has no more runners than that.
_MOST_PLACES, _MOST_RUNNERS = 6, 40


def result_conventions(table: Table) -> dict[str, Any]:
    filled = {role: (~table.blank(role)).sum() for role in ("profit", "returns") if role in table}
    # The profit, unless the returns are far more complete.
    amount = next((role for role, rows in filled.items() if 2 * rows > max(filled.values())), "")
    amount = amount or ("result" if _result_is_money(table) else "")
    signed = bool(amount) and (table.number(amount, strict=False) < 0).any()
    found = {"amount": amount, "money": "gross" if amount == "returns" and not signed else "net"}
    found |= {"losses": "negative" if signed else "zero"}
    if wins := _wins_role(table):
        return found | {"result": wins, "counted": True}
    versus = _versus(table, by_name=not amount)
    role = "result" if versus else _result_role(table, amount)
    of_horse = (
        role == "position"
        or _are_positions(table, role)
        or table.header.column("result").mentions("selection|horse|runner")
    )
    return found | {"result": role, "versus": versus, "lay_result": "selection" if of_horse else "bet"}


def means_won(table: Table) -> bool:
    """Whether the results stand under a heading such as Won, so that they can only be the bets' own."""
    return plain(table.header.column("result").heading) in map(plain, WON)


def _is_racing(table: Table) -> bool:
    return not set(map(plain, RACING)).isdisjoint(map(plain, table.header.headings))


def _are_positions(table: Table, role: str) -> bool:
    return _is_racing(table) and words.are_positions(table.header.column(role).cells)


def _result_role(table: Table, amount: str) -> str:
    """The column that names each bet's result, or none where the money must tell."""
    result = table.header.column("result")
    if "result" in table:
        contracts = table.formats["odds"].get("odds_format") == "cents" or "contracts" in table
        if (
            contracts
            and plain(result.heading) == "outcome"
            and {cell.lower() for cell in result.cells} <= {"yes", "no"}
        ):
            fix = Phrase(
                "Add each market's resolution or, if it is the bet's result, {}.",
                Advice("column", result.heading, role="result"),
            )
            bought = ~table.blank("result") & ("result" not in table.options.column)
            table.refuse(
                bought & (not amount), "result", "looks like what was bought, and not how it ended.", fix
            )
            return "" if bought.any() else "result"
        # Scores, or the winning teams, of which one may be called Red.
        names = (
            words.are_unknown(result.cells)
            and len(set(result.cells)) > 2 * _MOST_PLACES
            and not _are_positions(table, "result")
        )
        scores = (
            words.are_unknown(result.cells)
            and words.are_figures(result.cells)
            and not _are_positions(table, "result")
        )
        return "" if amount == "result" or (amount and (names or scores)) else "result"
    if "wins" in table and words.are_results(table.header.column("wins").cells):
        return "wins"
    if not amount and not ("position" in table and _is_racing(table)):
        raise table.header.missing("result")
    return "" if amount else "position"


def _result_is_money(table: Table) -> bool:
    """Whether the column headed Result holds amounts won and lost."""
    cells = table.header.column("result").cells
    has_losses = any(cell.startswith(("-", "−", "(")) and not cell.endswith("-") for cell in cells)
    flags = {"1", "0", "-1", "+1", "1.0", "0.0", "-1.0"}.issuperset(cells)
    counted = "bets" in table or "losses" in table
    paid_out = means_won(table) and "stake" in table and not counted and {"1", "1.0"}.isdisjoint(cells)
    return (has_losses or paid_out) and not flags and words.are_figures(cells)


def _versus(table: Table, *, by_name: bool) -> str:
    """The role of the picks, where the result is the market's, as No, X or a team's name is."""
    cells = {cell.lower() for cell in table.header.column("result").cells}
    # Among blanks, these are as likely to mark the wins.
    if not cells or means_won(table) or _is_racing(table) or (cells == {"1"} and table.blank("result").any()):
        return ""
    happenings = {word for each in words.HAPPENINGS for word in each.split()} | {"0", "true", "false"}
    if not (cells & happenings or (by_name and words.are_unknown(list(cells)))) or words.are_spelt_out(
        list(cells)
    ):
        return ""
    results = table.cells("result", coded=True)
    decided = results.rows_where(results.filled.is_in(happenings))
    for role in (role for role in ("side", "selection") if role in table):
        told = against_pick(table, role).is_not_null()
        if 2 * told.sum() > (~results.blank).sum() and (told | ~decided).all():
            return role
    return ""


def _wins_role(table: Table) -> str:
    """The column that counts wins, if the rows are counted ones."""
    # These headings may as well number the rows, or a parlay's legs.
    counted = "bets" in table and plain(table.header.heading("bets")) not in ("n", "tips", "picks")
    if "result" not in table:
        role = "wins" if "wins" in table and ("bets" in table or "losses" in table) else ""
    elif "wins" not in table and means_won(table) and words.are_figures(table.header.column("result").cells):
        role = "result" if counted or "losses" in table else ""
    else:
        bets, role = table.number("bets", strict=False), ""
        if counted and "wins" not in table and bets.drop_nulls().sort().diff().ne(1).any():
            fix = Phrase(
                "Give the wins a column of their own or, to count each row once, {}.",
                Advice("column", "", role="bets"),
            )
            table.refuse(bets > 1, "bets", "stands beside one result.", fix)
    if role and "bets" not in table:
        wins, losses, stake = (table.number(each, strict=False) for each in (role, "losses", "stake"))
        as_staked = 2 * ((losses > 1) & (losses == stake)).sum() > (losses > 0).sum()
        if as_staked or (not ((wins > 0) & (losses > 0)).any() and (wins > 1).any()):
            table.refuse(
                losses > 1, "losses", "looks like money, not a count.", "Add a column for the profit."
            )
    return role


def local_words(table: Table, how: Conventions) -> dict[str, Status]:
    """Results whose meaning depends on the file: a P may be a push, a place or a partita persa."""
    if how.structure or how.counted or not how.result or are_flags(table.raw(how.result)):
        return {}
    cells = table.cells(how.result, coded=True)
    said = cells.spread(cells.filled).drop_nulls()
    distinct, numbers = said.unique(), said.cast(float, strict=False)
    if not words.outcomes_of(distinct).is_in([Status.WON, Status.LOST]).any():
        for won, lost in words.INITIALS:
            if won in distinct and lost in distinct:
                return {won: Status.WON, lost: Status.LOST}
    own = (
        {"p": Status.PLACED} if _is_racing(table) else {"placed": Status.OPEN} if "placed" in distinct else {}
    )
    if how.result == "position" or _are_positions(table, how.result):
        places = range(2, _MOST_RUNNERS + 1)
        own |= {str(place): Status.PLACED if place <= _MOST_PLACES else Status.LOST for place in places}
    if (numbers == 0).any() and (minus := (numbers == -1).sum()):
        number, status = (0, Status.VOID) if minus > _COMMON * len(table) else (-1, Status.UNKNOWN)
        own |= dict.fromkeys(said.filter(numbers == number).unique().sort(), status)
    return own
