"""What someone has put into the page is never lost, mixed up or out of sight."""

import openpyxl
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

CARD = "Horse,Runs,Win,Place,Show,Odds\nAsh,9,3,1,1,6/4\nBox,9,1,1,1,2/1\nElm,9,0,1,1,3/1\n"
ANN = "bettor,odds,won\nAnn,2.5,1\nAnn,2.5,0\n"
BOB = "bettor,odds,won\nBob,3.5,1\nBob,3.5,0\n"
FILE = "([name, text]) => { const t = new DataTransfer(); t.items.add(new File([text], name)); return t; }"
PASTE = """text => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def drop(job, name, text):
    job.locator("h2").first.dispatch_event(
        "drop", {"dataTransfer": job.page.evaluate_handle(FILE, [name, text])}
    )


def type_in(job, text):
    job.get_by_role("button", name="Paste").first.click()
    (box := job.get_by_role("textbox", name="Pasted rows")).fill(text)
    return box


def names(job):
    return job.locator(".result table").first.locator("td:nth-child(2)")


def test_the_input_returns_after_a_reload_and_after_going_back(open_job, page):
    drop(open_job("bettors"), "both.csv", ANN + "Bjørn,2,0\n")
    job = open_job("card")
    box = type_in(job, CARD)
    job.get_by_label("Loss multiple", exact=True).fill("7")
    for leave in (page.reload, lambda: (page.goto("about:blank"), page.go_back())):
        leave()
        expect(box).to_have_value(CARD)
        expect(job.get_by_label("Loss multiple slider")).to_have_value("5")
        expect(job.locator(".result")).to_contain_text("the 0.125 quantile")
    expect(names(open_job("bettors"))).to_have_text(["Ann", "Bjørn"])


def test_a_file_too_large_to_keep_is_asked_for_again(open_job, page):
    job = open_job("bettors")
    drop(job, "ann.csv", ANN)
    drop(job, "long.csv", BOB + "Bob,3.5,0\n" * 400_000)
    expect(names(job)).to_have_count(2)
    page.reload()
    expect(job.locator(".failure")).to_contain_text("long.csv was too large to keep")
    drop(job, "long.csv", BOB)
    expect(names(job)).to_have_count(2)


@pytest.mark.parametrize("replacement", ["example", "paste"])
def test_a_typed_table_that_is_replaced_can_be_had_back(open_job, page, replacement):
    job = open_job("card")
    box = type_in(job, CARD)
    if replacement == "example":
        job.get_by_role("button", name="Example", exact=True).click()
    else:
        page.evaluate(PASTE, CARD.replace("Ash", "Tin Lantern"))
    expect(job.locator(".answer")).to_contain_text("Tin Lantern")
    # What is done meanwhile takes nothing away.
    job.get_by_role("button", name="Example", exact=True).click()
    expect(job.locator(".held span")).to_have_text("example-card.csv")
    job.get_by_role("button", name="Undo").last.click()
    expect(box).to_have_value(CARD)
    expect(job.locator(".answer")).to_contain_text("Ash")


def test_files_add_up_and_each_can_be_removed(open_job):
    job = open_job("bettors")
    job.get_by_role("button", name="Example", exact=True).click()
    expect(names(job)).to_have_count(8)
    drop(job, "ann.csv", ANN)
    drop(job, "bob.csv", BOB)
    expect(names(job)).to_have_text(["Bob", "Ann"])
    job.get_by_role("button", name="Remove bob.csv").click()
    expect(job.locator(".result")).to_contain_text("1 won of 2 bets")
    expect(job.locator(".result")).not_to_contain_text("Bob")


def test_a_file_of_the_same_name_replaces_the_first_unless_both_are_kept(open_job):
    job = open_job("bettors")
    drop(job, "bets.csv", ANN)
    expect(job.locator(".result")).to_contain_text("Ann")
    drop(job, "bets.csv", BOB)
    expect(job.locator(".result")).not_to_contain_text("Ann")
    job.get_by_role("button", name="Keep both").click()
    expect(names(job)).to_have_text(["Bob", "Ann"])
    expect(job.locator(".held span")).to_have_text(["bets.csv", "bets (2).csv"])


def test_each_file_has_its_own_corrections(open_job, page):
    job = open_job("bettors")
    drop(job, "ann.csv", "bettor,How long,won\nAnn,2.5,1\nAnn,2.5,0\n")
    drop(job, "bob.csv", "bettor,odds,won\nBob,150,1\nBob,150,0\n")
    ann, bob = (job.locator(".item").nth(at) for at in range(2))
    ann.get_by_label("Odds", exact=True).select_option("How long")
    expect(bob.locator(".error")).to_contain_text("“Odds format” menu")
    bob.get_by_label("Odds format", exact=True).select_option("American")
    for _ in range(2):
        expect(job.locator(".result table").first.locator("td:nth-child(5)")).to_have_text(["+25.0%"] * 2)
        page.reload()


def test_a_correction_outlasts_an_edit_but_not_another_table(open_job):
    job = open_job("bettors")
    box = type_in(job, american := "odds,won\n150,1\n150,0\n")
    job.get_by_label("Odds format", exact=True).select_option("American")
    expect(job.locator(".result")).to_contain_text("ROI +25.0%")
    box.fill(american + "150,0\n")
    expect(job.locator(".result")).to_contain_text("ROI -16.7%")
    box.fill((american + "150,0\n").replace("won", "Won"))
    expect(job.get_by_label("Odds format", exact=True)).to_have_value("american")
    box.fill("odds,won\n3.0,1\n2.0,0\n")
    expect(job.locator(".result")).to_contain_text("ROI +50.0%")
    expect(job.get_by_label("Odds format", exact=True)).to_have_value("")


def test_downloads_give_the_files_the_settings_and_the_chances(open_job, page, examples):
    job = open_job("slate")
    drop(job, "saturday.csv", (examples / "slate.csv").read_text())
    for label, value in {"Bankroll": "750", "Most to stake": "60", "Commission": "2%"}.items():
        job.get_by_label(label, exact=True).fill(value)
    expect(job.locator(".answer")).to_contain_text("750.00")
    files = []
    for button in ("Download report", "Workbook"):
        with page.expect_download() as download:
            job.get_by_role("button", name=button).click()
        files.append(download.value.path())
    report = files[0].read_text(encoding="utf-8").partition("<main>")[2].partition("</main>")[0]
    with files[1].open("rb") as file:
        summary = list(openpyxl.load_workbook(file)["Summary"].values)
    given = {"Bets": "saturday.csv", "Bankroll": "750", "Most to stake": "60", "Commission": "2%"}
    for label, value in (given | {"Loss limit": "50% (default)"}).items():
        assert f"<dt>{label}</dt><dd>{value}</dd>" in report
        assert (label, value) in summary
    assert ">28.0%<" in report
    assert " --" not in report


@pytest.mark.parametrize(("width", "height"), [(360, 740), (1280, 700)])
def test_a_cards_stakes_are_on_the_first_screen_of_its_result(open_job, page, examples, width, height):
    page.set_viewport_size({"width": width, "height": height})
    job = open_job("card")
    job.get_by_label("Bankroll", exact=True).fill("1000")
    for slot, name in {"history": "results.csv.gz", "card": "today.csv"}.items():
        job.locator(f"[data-field={slot}] [type=file]").set_input_files(examples / name)
    expect(job.locator(".answer")).to_contain_text("tying up")
    if width < 900:
        job.get_by_role("button", name="tying up").click()
    bets = job.locator("table").first
    expect(bets.get_by_role("button", name="Stake")).to_be_in_viewport(ratio=1)
    expect(bets.locator("td").nth(1)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(("width", "height"), [(360, 740), (1280, 700)])
def test_long_names_verdicts_and_errors_are_in_view(open_job, page, drawn, width, height):
    page.set_viewport_size({"width": width, "height": height})
    job = open_job("bettors")
    long = [f"The Northern Racing Syndicate, account {n}" for n in (1, 2)]
    drop(job, "bets.csv", "bettor;odds;won\n" + "".join(f"{name};2.5;{n}\n" for n, name in enumerate(long)))
    drawn(job, 3)
    assert len(set(job.locator(".role-axis-label text", has_text="The No").all_text_contents())) == 2
    job.locator("table").first.scroll_into_view_if_needed()
    expect(job.get_by_role("cell", name="unproven").first).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    job.get_by_label("Commission").fill("100%")
    job.get_by_label("Commission").evaluate("box => box.form.scrollTo(0, 9999)")
    failure = job.locator(".failure" if width > 900 else ".error[data-field=commission]")
    expect(failure).to_contain_text("below 100%")
    expect(failure).to_be_in_viewport()


def test_a_bad_row_is_named_beside_the_answer(open_job):
    job = open_job("bettors")
    drop(job, "ann.csv", ANN + "Ann,2.5,1\n" * 40 + "Ann,soon,1\n")
    expect(job.locator(".result > header")).to_contain_text('ann.csv, line 44: odds "soon"')


def test_a_folder_gives_an_error_in_place_of_the_result_until_it_is_removed(open_job, page, tmp_path):
    job = open_job("bettors")
    drop(job, "ann.csv", ANN)
    expect(job.locator(".answer")).to_be_visible()
    (folder := tmp_path / "season").mkdir()
    browser, data = page.context.new_cdp_session(page), {"items": [], "files": [str(folder)]}
    for step in ("dragEnter", "dragOver", "drop"):
        event = {"type": step, "x": 600, "y": 300, "data": data | {"dragOperationsMask": 1}}
        browser.send("Input.dispatchDragEvent", event)
    expect(job.locator(".failure")).to_contain_text("season could not be opened. If it is a folder")
    expect(job.locator(".result")).to_have_count(0)
    job.get_by_role("button", name="Remove season").click()
    expect(job.locator(".answer")).to_be_visible()
    expect(job.locator(".failure")).to_be_hidden()


def test_a_lost_server_takes_the_result_away_and_brings_it_back_unasked(open_job, page):
    job = open_job("bet")
    job.get_by_role("button", name="example").click()
    expect(job.locator(".answer")).to_be_visible()
    page.route("**/jobs/**", lambda route: route.abort())
    job.get_by_label("Bankroll", exact=True).fill("222")
    expect(job.locator(".failure")).to_contain_text("railbird serve")
    expect(job.locator(".result")).to_have_count(0)
    page.unroute("**/jobs/**")
    expect(job.locator(".result")).to_contain_text("222.00")
    expect(job.locator(".failure")).to_be_hidden()


def test_a_file_saved_again_keeps_its_corrections(open_job):
    job = open_job("bettors")
    drop(job, "bets.csv", american := "odds,won\n150,1\n150,0\n")
    job.get_by_label("Odds format", exact=True).select_option("American")
    drop(job, "bets.csv", american + "150,0\n")
    expect(job.locator(".result")).to_contain_text("ROI -16.7%")


def test_each_removed_file_can_be_had_back(open_job):
    job = open_job("bettors")
    for name, text in {"ann.csv": ANN, "bob.csv": BOB}.items():
        drop(job, name, text)
        job.get_by_role("button", name=f"Remove {name}").click()
    for _ in range(2):
        job.get_by_role("button", name="Undo").first.click()
    expect(names(job)).to_have_text(["Bob", "Ann"])


def test_a_race_day_belongs_to_its_card(open_job):
    job = open_job("card")
    (day := job.get_by_label("Race day")).fill("2025-06-01")
    drop(job, "monday.csv", CARD)
    expect(job.locator(".answer")).to_contain_text("Ash")
    expect(day).to_have_value("2025-06-01")
    drop(job, "tuesday.csv", CARD)
    expect(day).to_have_value("")
