import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

POOL = "Who\tHow long\tResult\nAl\t2.5\twon\nBo\t3.0\tlost\n"


def upload(job, path):
    with job.page.expect_file_chooser() as chooser:
        job.get_by_role("button", name="Choose").first.click()
    chooser.value.set_files(path)


def settled(job):
    expect(job.locator(".output")).to_have_attribute("aria-busy", "false")


def pictures(root):
    """What the marks say to a screen reader, and the names beside the charts from top to bottom."""
    marks = root.locator("svg [aria-label]").evaluate_all("all => all.map(mark => mark.ariaLabel).sort()")
    names = root.locator(".role-axis-label text[font-size='13px']").evaluate_all(
        "all => all.map(name => [name.getBoundingClientRect().top, name.textContent])"
    )
    return marks, [name for _, name in sorted(names)]


@pytest.mark.parametrize(
    ("name", "file", "setting", "shown", "charts"),
    [
        ("bettors", "bets.csv", "Prior", "fixed at sd 0.02", 3),
        ("card", "card.csv", "Loss multiple", "the 0.125 quantile", 2),
        ("slate", "slate.csv", "Loss limit", "losing 60%", 3),
        ("bet", None, "Stake", "Your stake 0.25%", 2),
    ],
)
def test_each_job_from_input_to_downloaded_report(
    open_job, page, drawn, examples, tmp_path, name, file, setting, shown, charts
):
    job = open_job(name)
    if file:
        upload(job, examples / file)
    else:
        job.get_by_label("Odds").fill("5/2")
        job.get_by_label("Chance of winning").fill("33%")
    drawn(job, charts)
    before = pictures(job)

    job.get_by_label(f"{setting} slider").press("ArrowRight")
    expect(job.locator(".result")).to_contain_text(shown, use_inner_text=True)
    settled(job)
    after = pictures(job)
    assert after != before

    with page.expect_download() as download:
        job.get_by_role("button", name="Download report").click()
    report = tmp_path / download.value.suggested_filename
    download.value.save_as(report)
    page.context.set_offline(True)
    page.goto(report.as_uri())
    drawn(page, charts)
    expect(page.locator(".result")).to_contain_text(shown, use_inner_text=True)
    assert pictures(page) == after


def test_pasted_rows_are_kept_through_an_error_and_a_column_is_corrected(open_job):
    job = open_job("bettors")
    job.get_by_role("button", name="Paste").first.click()
    job.get_by_role("textbox", name="Pasted rows").fill(POOL)
    expect(job.locator(".item .error")).to_contain_text("no odds column")
    expect(job.get_by_role("textbox", name="Pasted rows")).to_have_value(POOL)

    odds = job.get_by_label("Odds", exact=True)
    odds.focus()
    odds.select_option(label="How long")
    expect(job.locator(".answer")).to_be_visible()
    expect(job.locator(".item .error")).to_be_empty()
    expect(odds).to_be_focused()


def test_a_bad_setting_is_shown_beside_it_and_the_dropped_file_is_kept(open_job, page, examples):
    job = open_job("slate")
    carrying = "text => { const t = new DataTransfer(); t.items.add(new File([text], 'day.csv')); return t; }"
    files = page.evaluate_handle(carrying, (examples / "slate.csv").read_text())
    job.locator(".empty").dispatch_event("drop", {"dataTransfer": files})
    bankroll = job.get_by_label("Bankroll", exact=True)
    bankroll.fill("-5")
    expect(job.locator(".error[data-field=bankroll]")).to_contain_text("Bankroll -5 must be")
    expect(bankroll).to_have_attribute("aria-invalid", "true")
    expect(job.locator(".result")).to_have_count(0)
    bankroll.fill("250")
    expect(job.locator(".answer")).to_contain_text("250.00")


def test_a_late_answer_never_replaces_a_newer_one(open_job, page):
    job = open_job("bet")
    job.get_by_role("button", name="example").click()
    expect(job.locator(".answer")).to_be_visible()
    held = []
    page.route("**/jobs/bet*", lambda route: held.append(route), times=1)
    with page.expect_request("**/jobs/bet*"):
        job.get_by_label("Bankroll", exact=True).fill("111")
    job.get_by_label("Bankroll", exact=True).fill("222")
    expect(job.locator(".result")).to_contain_text("222.00")
    held[0].fulfill(json={"result": "<p class=result>111.00</p>"})
    page.wait_for_timeout(100)
    expect(job.locator(".result")).to_contain_text("222.00")


def test_the_keyboard_reaches_a_result_on_a_phone_and_tabs_keep_their_input(open_job, page, drawn):
    page.set_viewport_size({"width": 360, "height": 740})
    job = open_job("bettors")
    # The three tabs, then Choose, Paste and Example.
    for key in [*["Tab"] * 6, "Enter"]:
        page.keyboard.press(key)
    drawn(job, 3)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("link", name="Race card").press("Enter")
    expect(job).to_be_hidden()
    page.go_back()
    expect(job.locator(".answer")).to_be_visible()


def test_a_slate_without_markets_says_how_it_was_taken(open_job, tmp_path):
    (path := tmp_path / "slate.csv").write_text("selection,odds,probability\nA,4,0.3\nB,6,0.2\n")
    job = open_job("slate")
    upload(job, path)
    expect(job.locator(".result")).to_contain_text("set “Markets” to")
    job.get_by_label("Markets", exact=True).select_option("Rivals in one")
    expect(job.locator(".result")).to_contain_text("were taken as rivals")


def test_a_cards_slider_rates_it_again(open_job, examples):
    job = open_job("card")
    upload(job, examples / "card.csv")
    settled(job)
    job.get_by_label("Loss multiple slider").press("ArrowRight")
    expect(job).to_contain_text("the 0.125 quantile")


@pytest.mark.parametrize(
    ("name", "setting", "value", "shown"),
    [("backtest", "Bet on", "Place", "place"), ("exotics", "Pool", "Quinella", "28 tickets")],
)
def test_backtests_and_exotics_are_on_the_page(open_job, name, setting, value, shown):
    job = open_job(name)
    job.get_by_role("button", name="Try a made-up example").click()
    before = job.locator(".answer").inner_text()
    job.get_by_label(setting, exact=True).select_option(value)
    expect(job.locator(".answer")).not_to_have_text(before)
    expect(job.locator(".result")).to_contain_text(shown)
