import numpy as np
import polars as pl
import pytest

from railbird import Verdict, rank_bettors


def counted(*records):
    bets, wins = zip(*records, strict=True)
    return {
        "bettor": [f"b{n}" for n in range(len(bets))],
        "odds": [2.0] * len(bets),
        "bets": bets,
        "wins": wins,
    }


def test_each_verdict():
    table = rank_bettors(counted((2000, 1130), (5, 5), (2000, 870))).table
    assert table["verdict"].to_list() == [Verdict.EDGE, Verdict.UNPROVEN, Verdict.LOSING]
    assert table["bets_to_settle"].is_null().to_list() == [True, False, True]


def test_unskilled_leagues_rarely_name_an_edge(simulate):
    counts = np.geomspace(10, 1000, 30).astype(int)
    alarms = sum(rank_bettors(simulate(counts, np.zeros(30), seed)).summary["edge"] > 0 for seed in range(60))
    assert alarms <= 3


@pytest.mark.parametrize("prior_sd", [None, 1])
def test_a_record_that_would_pass_alone_is_not_enough_in_a_crowd(prior_sd):
    lucky = (1000, 552)
    assert rank_bettors(counted(lucky), prior_sd).summary["edge"] == 1
    assert rank_bettors(counted(lucky, *[(1000, 500)] * 500), prior_sd).summary["edge"] == 0


def test_a_lucky_herd_within_a_field_has_no_edge():
    others = [(20, wins) for wins in np.random.default_rng(0).binomial(20, 0.5, 300).tolist()]
    assert rank_bettors(counted(*[(20, 17)] * 200, *others)).summary["edge"] == 0


def test_a_losing_field_does_not_condemn_a_newcomer():
    table = rank_bettors(counted((1, 0), *[(2000, 900)] * 50)).table
    assert table.filter(bettor="b0")["verdict"].item() == Verdict.UNPROVEN
    assert table.filter(bettor="b1")["verdict"].item() == Verdict.LOSING


def test_an_edge_must_survive_the_bets_that_could_not_be_read():
    readable = pl.DataFrame({"odds": "5.0", "result": ["won"] * 880 + ["lost"] * 3120})
    unpriced = pl.DataFrame({"odds": "?", "result": ["lost"] * 200})
    assert rank_bettors(readable).summary["edge"] == 1
    row = rank_bettors(pl.concat([readable, unpriced])).table.row(0, named=True)
    assert (row["verdict"], row["unreadable"]) == (Verdict.UNPROVEN, 200)


def test_the_bets_said_to_settle_it_roughly_do():
    row = rank_bettors(counted((400, 220))).table.row(0, named=True)
    rate = 1 / (1 + np.exp(-row["skill"]))

    def verdict_after(more):
        return rank_bettors(counted((400 + more, 220 + round(more * rate)))).table["verdict"].item()

    assert verdict_after(row["bets_to_settle"] // 4) == Verdict.UNPROVEN
    assert verdict_after(row["bets_to_settle"] * 2) == Verdict.EDGE
