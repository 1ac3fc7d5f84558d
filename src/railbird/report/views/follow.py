"""A year of following a tipster."""

from railbird.api.follow import FollowingResult, FollowingSummary
from railbird.report.figures import counted, written
from railbird.report.view import Facts, Style, View
from railbird.report.views.stakes import CAVEATS, money, setting
from railbird.wording import Advice, Phrase


def view(result: FollowingResult) -> View:
    summary, ends = result.summary, result.table.row(0, named=True)
    record, cover = summary["tipster"], summary["stake_to_cover_fee"]
    low, middle, high = (
        written(ends[name] - summary["bankroll"], Style.PROFIT) for name in ("p05", "p50", "p95")
    )
    wins, risk = written(record["wins"], Style.COUNT), setting(summary["max_loss_chance"])
    items = {
        "Record": f"{wins} won of {counted(record['bets'], 'bet')}: {record['verdict']}",
        "A year": f"{counted(summary['rounds'], 'bet')} of {money(summary['stake'])}",
        "Subscription": f"{money(12 * summary['subscription'])} a year",
        "Expected return on a stake": written(summary["expected_return"], Style.RETURN),
        "Profit after the fee": f"{middle} (9 in 10: {low} to {high})",
        "Chance of being ahead": written(summary["chance_ahead"], Style.PERCENT),
        "Bank needed": f"{money(summary['bank_needed'])}, with a {risk} risk of running out",
    }
    if summary["subscription"]:
        items["Stake that covers the fee"] = money(cover) if cover else "none"
    notes = [CAVEATS[record["caveat"]].format("This record")] if record["caveat"] else []
    if not summary["own_pace"]:
        notes.append(
            Phrase("A year is taken to be {} bets. To change that, {}.", summary["rounds"], Advice("rounds"))
        )
    if summary["bank_needed"] > summary["bankroll"]:
        notes.append(f"A bankroll of {money(summary['bankroll'])} is too small for these stakes.")
    return View(
        title=f"Following {record['bettor']} for a year, simulated",
        answer=_answer(summary),
        sections=(Facts("", tuple(items.items())),),
        notes=tuple(notes),
        assumptions=(
            f"{counted(summary['paths'], 'simulated follower')}, with seed {summary['seed']}.",
            "None stops on running out of money.",
            "The tipster keeps their usual prices, and a skill that is drawn from what the record allows.",
            f"Your winnings are {setting(summary['worse_prices'])} less than theirs, "
            f"before {setting(summary['commission'])} commission.",
        ),
    )


def _answer(summary: FollowingSummary) -> str:
    chance = f"The chance of being ahead after a year is {written(summary['chance_ahead'], Style.PERCENT)}."
    cover = summary["stake_to_cover_fee"]
    if cover is None:
        return f"Do not follow: at your prices these bets are expected to lose. {chance}"
    if cover > summary["stake"]:
        return f"These stakes are not expected to cover the fee: that takes {money(cover)} a bet. {chance}"
    doubt = "" if summary["tipster"]["verdict"] == "edge" else "This record could be luck. "
    return f"{doubt}{chance} Allow a bank of {money(summary['bank_needed'])}."
