import pytest
from playwright.sync_api import expect

import railbird
from railbird.report import html

pytestmark = pytest.mark.browser

NAMES = ["</script><img src=x onerror=alert(1)>", "__proto__", "constructor", "a'+alert(1)+'\\", "Bjørn"]


@pytest.fixture
def show(page, tmp_path):
    def shown(result):
        path = tmp_path / f"{id(result)}.html"
        path.write_text(html.page(result), encoding="utf-8")
        page.goto(path.as_uri())

    return shown


def test_names_stay_text_in_labels_legends_menus_and_tooltips(show, page, drawn):
    show(railbird.rank_bettors({"bettor": NAMES * 4, "odds": [2.5] * 20, "won": [1, 0, 0, 1] * 5}))
    drawn(page, 3)
    for name in NAMES:
        page.get_by_role("combobox").select_option(label=name)
        drawn(page, 3)
    for name in NAMES[1:]:
        expect(
            page.locator(".role-axis-label, .role-legend-label").get_by_text(name, exact=True)
        ).to_have_count(2)
    page.locator(".role-mark.mark-symbol path[aria-label*='onerror']").hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text(NAMES[0])
    expect(page.locator("img")).to_have_count(0)


def test_a_table_sorts_by_value_from_the_keyboard(show, page, examples):
    league = railbird.rank_bettors(examples / "bets.csv")
    show(league)
    table = page.locator("table").first
    for descending in (False, True):
        table.get_by_role("button", name="Profit").press("Enter")
        wanted = league.table.sort("profit", descending=descending)["bettor"].to_list()
        expect(table.locator("td:nth-child(2)")).to_have_text(wanted)


def test_a_cards_charts_follow_one_race(show, page, drawn):
    card = {"race": ["A", "A", "B", "B"], "horse": ["Ash", "Box", "Elm", "Fir"], "record": ["9: 2-1-1"] * 4}
    show(railbird.rate_card(card))
    drawn(page, 2)
    page.get_by_role("combobox").first.select_option("B")
    expect(page.locator("svg").get_by_text("Elm")).to_have_count(2)
    expect(page.locator("svg").get_by_text("Ash")).to_have_count(0)


@pytest.mark.parametrize(
    ("compute", "charts"),
    [
        pytest.param(
            lambda folder: railbird.backtest(folder / "results.csv.gz", "2026-07-01"), 3, id="backtest"
        ),
        pytest.param(
            lambda _: railbird.simulate(odds=2, probability=0.55, rounds=50, paths=200), 2, id="simulate"
        ),
        pytest.param(lambda _: railbird.convert_odds([2, 2, 9]), 1, id="odds"),
        pytest.param(lambda _: railbird.assess_bet(2, 0.4), 1, id="no edge"),
        pytest.param(lambda _: railbird.assess_bet(2, 0.6, 1.0), 2, id="all in"),
    ],
)
def test_other_reports_draw_and_fit_a_phone(show, page, drawn, examples, compute, charts):
    page.set_viewport_size({"width": 360, "height": 740})
    show(compute(examples))
    drawn(page, charts)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator(".plot").evaluate_all(
        "all => all.every(plot => plot.scrollWidth <= plot.clientWidth)"
    )
