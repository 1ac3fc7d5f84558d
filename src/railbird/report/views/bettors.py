"""A league table, or one bettor in detail."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from railbird.api.bettors import Ranking, RankingSummary
from railbird.bettors.verdicts import FALSE_ALARM, Verdict
from railbird.report.figures import counted, written
from railbird.report.view import Column, Facts, Style, Tabular, View
from railbird.report.views.stakes import CAVEATS
from railbird.wording import Advice, Phrase

Row = Mapping[str, Any]

NAMED = 3
TIED = 1e-9
NOTHING_TO_JUDGE = "No bet that counts was won or lost, so there is nothing to judge yet."
# Bets that count for less than this share of themselves are worth a word.
TOGETHER = 0.8
_SUMMED = ("bets", "staked", "profit")
_TOTALS = pl.sum(*_SUMMED), (pl.sum("profit") / pl.sum("staked")).fill_nan(None).alias("roi")


def view(result: Ranking) -> View:
    summary, table = result.summary, result.table
    # A file of one bettor is that bettor in detail.
    name = summary["bettor"] or (table["bettor"][0] if summary["bettors"] == 1 else None)
    own = table.filter(bettor=name) if name else table
    if name and not summary["by"]:
        row = own.row(0, named=True)
        sections: list[Tabular | Facts] = [_detail(row, summary)]
        answer, details = _answer_for_one(row, summary), []
    else:
        sections, details = [_league(own, summary)], list(_further(own, summary))
        answer = _answer_for_all(own, summary)
    if name and len(own) < len(table):
        (details if summary["by"] else sections).append(_rivals(table, name, summary))
    return View(
        title=f"Skill or luck: {name}" if name else "Bettors, ranked by skill",
        answer=answer,
        sections=tuple(sections),
        notes=(*summary["notes"], *_cautions(result)),
        details=tuple(details),
        asides=(*_on_bets(result), *_on_skill(result)),
        assumptions=tuple(_assumptions(summary)),
    )


def _who(summary: RankingSummary) -> list[Column]:
    slices = [Column("slice", summary["by"].capitalize())] if summary["by"] else []
    if summary["bettors"] == 1:
        return slices
    return [*slices, Column("rank", "#", Style.COUNT), Column("bettor", "Bettor")]


def _league(table: pl.DataFrame, summary: RankingSummary) -> Tabular:
    money = (Column("staked", "Staked", Style.MONEY), Column("profit", "Profit", Style.PROFIT))
    sliced, several = bool(summary["by"]), table["bettor"].n_unique() > 1
    columns = (
        *(each for each in _who(summary) if several or each.key == "slice"),
        Column("verdict", "Verdict"),
        Column("bets", "Bets", Style.COUNT),
        *money * sliced,
        Column("roi", "ROI", Style.RETURN),
        Column("skill", "Skill", Style.SIGNED, optional=sliced),
        Column("p_edge", "P(edge)", Style.PERCENT, optional=sliced),
        *[Column("clv", "CLV", Style.RETURN, optional=True)] * ("clv" in table),
        Column("insight", "Insight", Style.SIGNED, optional=True),
        *[Column("p_best", "P(best)", Style.PERCENT, optional=True)] * several,
        *[replace(money[1], optional=True)] * (not sliced),
        Column("skill_low", "Low", Style.SIGNED, optional=True),
        Column("skill_high", "High", Style.SIGNED, optional=True),
    )
    total = table.select(*_TOTALS, slice=pl.lit("Total")).row(0, named=True) if sliced else None
    return Tabular("", table, columns, total)


def _further(table: pl.DataFrame, summary: RankingSummary) -> Iterator[Tabular]:
    if summary["by"] and table["bettor"].n_unique() > 1:
        shown = [each for each in _league(table, summary).columns if each.key in ("slice", *_SUMMED, "roi")]
        sums = table.group_by("slice", maintain_order=True).agg(_TOTALS)
        yield Tabular("Totals over all bettors", sums, tuple(shown))

    net = bool(summary["commission"])
    keys = ("net_return", "net_low", "net_high") if net else ("expected_return", "return_low", "return_high")
    money = (
        Column("usual_odds", "Usual odds", Style.ODDS),
        *_estimate(keys, "Return"),
        Column("bets_to_settle", "More bets to tell", Style.COUNT, optional=True),
        Column("worst_drawdown", "Worst fall", Style.MONEY, optional=True),
        Column("longest_losing_run", "Losing run", Style.COUNT, optional=True),
    )
    after = f", after {_share(summary['commission'])} commission" if net else ""
    yield Tabular(f"Expected return at each bettor's usual odds{after}", table, (*_who(summary), *money))

    if "clv" in table.columns:
        value = (
            Column("clv_bets", "Picks", Style.COUNT),
            *_estimate(("clv", "clv_low", "clv_high"), "Value"),
            Column("closing_weight", "Share of verdict", Style.PERCENT),
            Column("margin_allowed", "Edge to a margin of", Style.PERCENT, optional=True),
        )
        yield Tabular("Closing-line value", table.drop_nulls("clv"), (*_who(summary), *value))


def _estimate(keys: tuple[str, str, str], heading: str) -> list[Column]:
    headings = (heading, "95% from", "to")
    return [Column(key, text, Style.RETURN) for key, text in zip(keys, headings, strict=True)]


def _rivals(table: pl.DataFrame, name: str, summary: RankingSummary) -> Tabular:
    columns = (
        Column("bets", "Bets", Style.COUNT),
        Column("skill", "Skill", Style.SIGNED),
        Column("verdict", "Verdict"),
        Column("p_better", "P(better)", Style.PERCENT),
    )
    return Tabular(f"Near rivals, and the chance that {name} is better", table, (*_who(summary), *columns))


def _detail(row: Row, summary: RankingSummary) -> Facts:
    money = [written(row["profit"], Style.PROFIT), written(row["staked"], Style.MONEY)]
    items = {
        "Record": f"{written(row['wins'], Style.COUNT)} won of {counted(row['bets'], 'bet')}",
        "Profit": f"{money[0]} on {money[1]} staked, ROI {written(row['roi'], Style.RETURN)}",
        "Skill": _ranged(row, ("skill", "skill_low", "skill_high"), Style.SIGNED),
        "Published insight": written(row["insight"], Style.SIGNED),
        "Chance of an edge": written(row["p_edge"], Style.PERCENT),
    }
    if summary["bettors"] > 1:
        best = written(row["p_best"], Style.PERCENT)
        items["Rank"] = f"{row['rank']:,} of {summary['bettors']:,}; chance of being the best {best}"
    if row["usual_odds"]:
        items["Usual odds"] = written(row["usual_odds"], Style.ODDS)
        items["Expected return"] = _ranged(row, ("expected_return", "return_low", "return_high"))
    if row.get("net_return") is not None:
        items["After commission"] = _ranged(row, ("net_return", "net_low", "net_high"))
    if row.get("clv") is not None:
        items["Closing-line value"] = _ranged(row, ("clv", "clv_low", "clv_high"))
        items["Verdict rests on"] = (
            f"closing prices {row['closing_weight']:.0%}, results {1 - row['closing_weight']:.0%}"
        )
    if row["worst_drawdown"] is not None:
        items["Worst drawdown"] = written(row["worst_drawdown"], Style.MONEY)
        items["Longest losing run"] = counted(row["longest_losing_run"], "bet")
    return Facts("", (*items.items(), ("Verdict", row["verdict"])))


def _ranged(row: Row, keys: tuple[str, str, str], style: Style = Style.RETURN) -> str:
    middle, low, high = (written(row[key], style) for key in keys)
    return middle if row[keys[1]] is None else f"{middle} (95%: {low} to {high})"


def _share(share: float) -> str:
    return f"{share * 100:g}%"


def _label(row: Row, summary: RankingSummary) -> str:
    if summary["bettors"] == 1:
        return f"The record for {summary['by']} {row['slice']}"
    return f"{row['bettor']} ({row['slice']})" if "slice" in row else str(row["bettor"])


def _answer_for_one(row: Row, summary: RankingSummary) -> str:
    if not row["picks"]:
        return NOTHING_TO_JUDGE
    who = "This record" if summary["bettors"] == 1 else f"{row['bettor']}'s record"
    if row["verdict"] == Verdict.UNPROVEN and row["caveat"]:
        return f"{CAVEATS[row['caveat']].format(who)} It proves nothing."
    if row["verdict"] == Verdict.UNPROVEN:
        return f"{who} could be luck: it proves neither an edge nor the lack of one. {_settling(row)}"
    meaning = "too good to be luck" if row["verdict"] == Verdict.EDGE else "too poor to be bad luck"
    return f"{who} is {meaning}. {_worth(row, 'It')}"


def _answer_for_all(table: pl.DataFrame, summary: RankingSummary) -> str:
    edges = table.filter(verdict=Verdict.EDGE.value).sort("skill", descending=True, maintain_order=True)
    losing, losers = table.filter(verdict=Verdict.LOSING.value), ""
    if len(losing):
        # It is at the foot of the table, which may be out of sight.
        whose = f", {_label(losing.row(0, named=True), summary)}'s," if len(losing) == 1 else ""
        losers = f" {counted(len(losing), f'record{whose} is', 'records are')} too poor to be bad luck."
    if edges.is_empty():
        return f"{_no_edge(table, summary)}{losers}"
    names = [_label(row, summary) for row in edges.head(NAMED).iter_rows(named=True)]
    names += [counted(len(edges) - NAMED, "other")] if len(edges) > NAMED else []
    listed = f"{names[0]} has" if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]} have"
    worth = _worth(edges.row(0, named=True), "It" if len(edges) == 1 else "The best")
    return f"{listed} an edge that luck does not explain. {worth}{losers}"


def _no_edge(table: pl.DataFrame, summary: RankingSummary) -> str:
    if not table["picks"].sum():
        return NOTHING_TO_JUDGE
    alike = summary["separated"] is False and len(table) > 1 and not summary["losing"]
    opening = "No record proves an edge" + (", and nothing separates one from another." if alike else ".")
    first = table.row(table["skill"].arg_max() or 0, named=True)
    if len(table) == 1 or (table["skill"] > first["skill"] - TIED).sum() > 1:
        return opening
    if first["verdict"] == Verdict.LOSING:
        return f"{opening} Even the best of them is losing."
    return f"{opening} {_label(first, summary)} looks best, but that could be luck."


def _worth(row: Row, subject: str) -> str:
    odds = written(row["usual_odds"], Style.ODDS)
    if "net_return" not in row:
        figure = _ranged(row, ("expected_return", "return_low", "return_high"))
        return f"{subject} is worth {figure} of each stake at odds near {odds}, before any commission."
    figure = _ranged(row, ("net_return", "net_low", "net_high"))
    return f"{subject} is worth {figure} of each stake at odds near {odds}, after commission."


def _settling(row: Row) -> str:
    if row["bets_to_settle"]:
        return f"If the estimate is right, about {row['bets_to_settle']:,} more bets would tell."
    return "It is so near break-even that a million more bets might not tell."


def _on_bets(result: Ranking) -> Iterator[str]:
    summary = result.summary
    others = {kind: rows for kind, rows in summary["rows_read"].items() if kind not in ("settled", "blank")}
    if others:
        kinds = ", ".join(f"{rows:,} {kind.replace('_', ' ')}" for kind, rows in others.items())
        yield f"Rows that are not plain wins or losses: {kinds}."
    if repeats := summary["repeated_bets"]:
        yield f"{counted(repeats, 'bet repeats', 'bets repeat')} an earlier pick. Skill counts each once."


def _cautions(result: Ranking) -> Iterator[str]:
    summary, table = result.summary, result.table
    if summary["prior_sd"]:
        yield f"The prior is fixed at sd {summary['prior_sd']:g}. Real spreads of skill are near 0.1."
    if outside := summary["bets_outside_dates"]:
        yield f"{counted(outside, 'bet is', 'bets are')} outside the dates asked for."
    if summary["half_life_days"]:
        age = counted(summary["half_life_days"], "day")
        yield f"In skill, a bet counts for half once it is {age} old on {summary['as_of']}."
    if missing := table["missing"].sum():
        unknown = counted(round(missing), "old or unreadable bet")
        yield f"A verdict must hold however {unknown} with no result went."
    listed, picks = float(table["bets"].sum()) - summary["repeated_bets"], float(table["picks"].sum())
    if picks < TOGETHER * listed and not summary["half_life_days"]:
        yield f"Bets on one event or day win and lose together, so {listed:,.0f} weigh as {picks:,.0f}."
    if len(table) > 1:
        for row in (
            table.drop_nulls("caveat")
            .filter(pl.col("caveat") != "incomplete")
            .head(NAMED)
            .iter_rows(named=True)
        ):
            yield CAVEATS[row["caveat"]].format(_label(row, summary))
    if "clv" in table:
        yield from _margin(result)


def _on_skill(result: Ranking) -> Iterator[str]:
    summary = result.summary
    yield "Skill is the gain over the odds, in log-odds: 0 breaks even, and +0.1 returns about 5% at evens."
    if summary["separated"] and not summary["prior_sd"]:
        spread = _ranged(summary, ("spread", "spread_low", "spread_high"), Style.NUMBER)
        yield f"The spread of skill in this field, rare extremes apart, is {spread}."
    elif summary["rows"] > 1 and not summary["prior_sd"]:
        low, high = (written(end, Style.NUMBER) for end in (summary["spread_low"], summary["spread_high"]))
        yield f"These results do not show that skill differs. Its spread could be from {low} to {high}."
    likely = result.table.filter(
        ~pl.col("p_edge").is_between(FALSE_ALARM, 1 - FALSE_ALARM), verdict=Verdict.UNPROVEN.value
    )
    if summary["rows"] > 1 and (summary["by"] or len(likely)):
        rows = counted(summary["rows"], "row")
        yield f"Among {rows} some look good or bad by luck, so a verdict takes more than P(edge)."


def _margin(result: Ranking) -> Iterator[str]:
    summary, table = result.summary, result.table
    if moved := summary["lines_moved"]:
        yield f"The line moved on {counted(moved, 'bet')}, whose closing prices were not used."
    if book := summary["closing_book"]:
        source = (
            "as you gave it"
            if summary["closing_margin"] is not None
            else "as the file's whole markets show it"
        )
        yield f"A margin of {book - 1:.1%} was taken off the closing prices, {source}."
    elif table["clv"].count() and not (table["closing_weight"].sum() or summary["prior_sd"]):
        allowed = table.filter(verdict=Verdict.UNPROVEN.value).drop_nulls("margin_allowed").head(NAMED)
        standing = "".join(
            f" {_label(row, summary) if len(table) > 1 else 'This record'} "
            f"would have an edge if it is under {row['margin_allowed']:.1%}."
            for row in allowed.iter_rows(named=True)
        )
        unknown = "The closing prices' margin is not known, so they order the bettors but prove nothing."
        yield Phrase("{}{} To give it, {}.", unknown, standing, Advice("closing_margin"))


def _assumptions(summary: RankingSummary) -> Iterator[str]:
    yield "A bettor has one level of skill at all odds and stakes."
    yield "Bets on different events and days are independent."
    yield "The history is complete: no losing bet was left out, and the file was not chosen for its results."
    yield "A verdict needs an interval clear of break-even, a record that stands out, and money that agrees."
    if not summary["prior_sd"]:
        yield "The prior is learned from these bettors. A field that wins together never lifts it above 0."
    if summary["since"] or summary["as_of"]:
        yield f"Bets count from {summary['since'] or 'the start'} to {summary['as_of'] or 'the end'}."
