import json
import re
from base64 import b64encode
from hashlib import sha256

import numpy as np
import pytest
from bs4 import BeautifulSoup

import railbird
from railbird.report import html
from railbird.report.view import view_of

NAMES = ["</script><img src=x onerror=alert(1)>", "<!--<script>", '"quoted" & {{ 1 + 1 }}', "Bjørn"]


def parsed(result):
    return BeautifulSoup(html.page(result), "html.parser")


@pytest.fixture(scope="module")
def league():
    odds = ["2.5"] * 39 + ["soon"]
    return railbird.rank_bettors({"bettor": NAMES * 10, "odds": odds, "won": [1, 0, 0, 1, 0] * 8})


@pytest.fixture(scope="module")
def report(league):
    return parsed(league)


def test_the_answer_and_the_rows_left_out_come_first_and_then_the_table(league, report):
    parts = report.article.find_all(recursive=False)
    assert parts[0].select_one(".answer").text == view_of(league).answer
    assert "soon" in parts[0].select_one(".left-out").text
    assert parts[1].table
    assert parts[-1].h2.text == "Assumptions"


def test_names_stay_text_in_tables_and_charts(report):
    assert not report.find("img")
    assert set(NAMES) <= {cell.text for cell in report.select("td")}
    drawn = json.loads(report.figure.script.string)["datasets"]["intervals"]
    assert {row["label"] for row in drawn} == set(NAMES)


def test_the_policy_allows_only_the_reports_own_scripts_and_style(report):
    policy = report.select_one("meta[http-equiv=Content-Security-Policy]")["content"]
    inline = report.select("script[type=module], style")
    digests = {b64encode(sha256(tag.string.encode()).digest()).decode() for tag in inline}
    assert set(re.findall(r"'sha256-(.+?)'", policy)) == digests
    assert policy.startswith("default-src 'none';")
    assert "unsafe" not in policy
    assert [tag.get("href") for tag in report.select("[src], [href]")] == ["data:,"]


def test_the_same_result_gives_the_same_file(league):
    assert html.page(league) == html.page(league)


def test_a_huge_league_shows_its_top_and_says_so():
    rng, count = np.random.default_rng(0), 20_000
    counted = {
        "bettor": np.arange(count).astype(str),
        "odds": np.full(count, 2.0),
        "bets": np.full(count, 50),
    }
    page = html.page(railbird.rank_bettors(counted | {"wins": rng.binomial(50, 0.5, count)}, prior_sd=0.1))
    assert len(page.encode()) < 2_500_000
    assert "Showing the first 1,000 of 20,000 rows" in page
    assert "Showing the first 30 of 20,000" in page


def test_a_report_without_charts_leaves_out_their_library(examples):
    page = html.page(railbird.inspect_file(examples / "bets.csv"))
    assert "closing_odds" in page
    assert len(page) < 30_000
