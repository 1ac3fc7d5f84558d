import gzip
import re
import socket
import tempfile
import time
from dataclasses import replace
from io import BytesIO
from threading import Event

import httpx
import openpyxl
import pytest
from bs4 import BeautifulSoup

import railbird
from railbird import progress
from railbird.api.card import study_card
from railbird.report import html
from railbird.web.jobs import JOBS
from railbird.web.submission import MOST_BYTES

POOL = "Who\tHow long\tResult\nAl\t2.5\twon\nBo\t3.0\tlost\n"


@pytest.fixture(scope="module")
def client(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=30) as client:
        yield client


@pytest.fixture
def send(client):
    """Post a form, in which bytes are files and text is typed."""

    def post(path, fields, **options):
        parts = {
            name: (f"{name}.csv", value) if isinstance(value, bytes) else (None, value)
            for name, value in fields.items()
        }
        return client.post(f"jobs/{path}", files=parts, **options)

    return post


@pytest.fixture
def bets(examples):
    return (examples / "bets.csv").read_bytes()


def soup(markup):
    return BeautifulSoup(markup, "html.parser")


def menus(answer):
    """A reading's menus, each from its words to its values."""
    return {
        menu["data-corrects"]: {option.text: option["value"] for option in menu.select("option")}
        for menu in soup(answer.json()["reading"]).select("select")
    }


def test_the_page_gives_what_the_library_gives(send, bets, examples):
    answer = send("bettors", {"bets": bets, "prior_sd": "0,2", "half_life": "90d", "commission": ""})
    assert answer.json()["result"] == html.fragment(
        railbird.rank_bettors(examples / "bets.csv", 0.2, half_life="90d")
    )


def test_a_card_takes_a_history_and_a_bankroll(send, examples):
    card, history = ((examples / name).read_bytes() for name in ("today.csv", "results.csv.gz"))
    fields = {"card": card, "history": history, "bankroll": "£2,000"}
    answer = send("card", fields).json()
    assert "2,000.00" in answer["result"]
    assert "The stakes" in answer["result"]
    assert "column.position" in menus(send("card?reading=history.0", fields))


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_every_example_runs_at_both_ends_of_every_slider(job, client, send):
    fields = {"bankroll": "500"} | job.examples
    fields |= {name: client.get(f"examples/{fields[name]}").content for name in job.slots if name in fields}
    fields["tickets"] = "ticket,odds\n1-2-3,150\n"
    for end in (0, -1):
        stops = {
            name: each.stops.replace("_", "").split()[end] for name, each in job.shown.items() if each.stops
        }
        answer = send(job.name, fields | stops).json()
        assert soup(answer["result"]).select("figure"), answer


def test_an_unfinished_form_has_no_result_and_no_error(send):
    assert send("bet", {"odds": "5/2", "probability": " "}).json() == {"result": None}


@pytest.mark.parametrize(
    ("field", "typed", "opening"),
    [
        ("odds", "0.5", 'Odds "0.5" must be above 1'),
        ("probability", "55", 'Chance of winning "55" must be from 0 to 1'),
        ("bankroll", "lots", 'Bankroll "lots" must be a number'),
        ("bankroll", "nan", 'Bankroll "nan" must be a number'),
        ("max_loss", "100%", 'Loss limit "100%" must be above 0 and below 100%'),
        ("fraction", "9" * 999, 'Stake "999'),
    ],
)
def test_a_bad_setting_is_named_by_its_label(send, field, typed, opening):
    answer = send("bet", {"odds": "3", "probability": "40%", field: typed})
    assert answer.status_code == 422
    assert answer.json()["error"]["field"] == field
    assert answer.json()["error"]["message"].startswith(opening)


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_a_default_may_be_typed_as_it_is_shown(job, client, send):
    fields = dict(job.examples)
    fields |= {name: client.get(f"examples/{fields[name]}").content for name in job.slots if name in fields}
    usual = {name: each.usual.title() for name, each in job.shown.items() if name not in job.slots}
    assert send(job.name, usual | fields | {"commission": "none"}).json() == send(job.name, fields).json()


@pytest.mark.parametrize("job", ["bettors", "card", "bet", "slate"])
@pytest.mark.parametrize("typed", ["lots", "-1", "100%", "1e99"])
def test_no_refusal_speaks_in_code(client, send, job, typed):
    job, fields = JOBS[job], {"bankroll": "500"} | JOBS[job].examples
    fields |= {name: client.get(f"examples/{fields[name]}").content for name in job.slots if name in fields}
    for name in (name for name in job.shown.keys() - {*job.slots, "by", "bookmakers"} if not job.menu(name)):
        said = send(job.name, fields | {name: typed}).json().get("error", {"message": ""})["message"]
        assert not re.search(r"\d[eE]-?\d\b|1e1|[a-z]_[a-z]| --|\w=", said), said


def test_an_error_in_the_second_file_is_put_beside_it(send, examples):
    answer = send("card", {"card": (examples / "card.csv").read_bytes(), "history": b"a,b\n1,2\n"})
    assert answer.json()["error"]["field"] == "history"


def test_a_column_that_was_not_found_can_be_chosen_and_a_wrong_one_dropped(send):
    assert "“Odds” menu" in send("bettors", {"bets": POOL}).json()["error"]["message"]
    choice = menus(send("bettors?reading=bets.0", {"bets": POOL}))["column.odds"]["How long"]
    fields = {"bets": POOL, "bets.0.column.odds": choice}
    assert "Al" in send("bettors", fields | {"bets.0.column.bettor": "=Who"}).json()["result"]
    assert "1 won of 2 bets" in send("bettors", fields | {"bets.0.column.bettor": "="}).json()["result"]


def test_a_correction_that_no_longer_fits_leaves_the_menus(send):
    fields = {"bets": POOL, "bets.0.column.odds": "=Gone"}
    assert send("bettors", fields).json()["error"]["file"] == 0
    assert "How long" in menus(send("bettors?reading=bets.0", fields))["column.odds"]


def test_every_kind_of_file_can_be_corrected(send):
    fields = {"card": b"Cloth,odds\n1,1.8\n2,3.5\n3,5\n", "tickets": b"Mine,odds\n1-2-3,9\n"}
    assert "Cloth" in menus(send("exotics?reading=card.0", fields))["column.number"]
    assert "Mine" in menus(send("exotics?reading=tickets.0", fields))["column.ticket"]
    fields |= {"card.0.column.number": "=Cloth", "tickets.0.column.ticket": "=Mine"}
    assert "1-2-3" in send("exotics", fields).json()["result"]


def test_a_workbook_with_two_tables_offers_its_sheets(send):
    book, file = openpyxl.Workbook(), BytesIO()
    for sheet, name in ((book.active, "Al"), (book.create_sheet("Spring"), "Bo")):
        sheet.append(["bettor", "odds", "won"])
        sheet.append([name, 2.5, 1])
    book.save(file)
    fields = {"bets": file.getvalue()}
    assert "“Sheet”" in send("bettors", fields).json()["error"]["message"]
    assert "Spring" in menus(send("bettors?reading=bets.0", fields))["sheet"]
    assert "Bo" in send("bettors", fields | {"bets.0.sheet": "Spring"}).json()["result"]
    both = send("bettors", fields | {"bets.0.sheets": "pool"}).json()["result"]
    assert "Al" in both
    assert "Bo" in both


def test_downloads_are_named_by_the_job_and_never_by_the_upload(client, bets):
    upload = {"bets": ('a";\r\nSet-Cookie: x.csv', bets)}
    report, book = (client.post(f"jobs/bettors/{suffix}", files=upload) for suffix in ("html", "xlsx"))
    assert report.headers["content-disposition"] == 'attachment; filename="railbird-bettors.html"'
    assert "Priya has an edge" in report.text
    assert openpyxl.load_workbook(BytesIO(book.content)).sheetnames[0] == "Table"


def test_a_path_is_never_read(send, client, examples):
    for path in (str(examples / "bets.csv"), str(examples), "-"):
        typed = send("bettors", {"bets": path})
        named = client.post("jobs/bettors", files={"bets": (path, b"")})
        assert (typed.status_code, named.status_code) == (422, 422)
    tipped = send("bet", {"odds": "3", "probability": "40%", "history": str(examples / "bets.csv")})
    assert tipped.json()["result"] == html.fragment(railbird.assess_bet("3", "40%"))
    for path in ("examples/today.csv", "assets/%2e%2e/app.py", "examples/..%2fpyproject.toml"):
        assert client.get(path).status_code == 404


def test_nothing_is_written_to_disk(send, bets, monkeypatch):
    def refuse(*_, **__):
        raise AssertionError("a temporary file")

    for name in ("TemporaryFile", "NamedTemporaryFile", "mkstemp"):
        monkeypatch.setattr(tempfile, name, refuse)
    rows = bets.partition(b"\n")[2]
    assert send("bettors/xlsx", {"bets": bets + rows * (2_000_000 // len(rows))}).status_code == 200


@pytest.mark.parametrize("job", ["card", "exotics"])
def test_nor_is_a_study_of_a_history(send, meeting, job, monkeypatch, tmp_path):
    monkeypatch.setenv("RAILBIRD_CACHE", str(tmp_path))
    assert send(job, meeting | {"card": meeting["card"].replace(b"draw", b"number")}).status_code == 200
    assert not list(tmp_path.iterdir())


def test_only_the_servers_own_page_is_answered(client, send, url):
    form = {"odds": "3", "probability": "40%"}
    assert send("bet", form, headers={"Origin": url.rstrip("/")}).status_code == 200
    for origin in ("https://example.org", "null", "http://127.0.0.1:1"):
        assert send("bet", form, headers={"Origin": origin}).status_code == 403
    for host in ("example.org", "localhost.example.org"):
        assert client.get("", headers={"Host": host}).status_code == 400
        assert send("bet", form, headers={"Host": host, "Origin": f"http://{host}"}).status_code == 400


def test_answers_carry_the_policy_and_are_not_cached(client):
    for path in ("", "assets/page.js", "missing"):
        headers = client.get(path).headers
        assert headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
        assert headers["cache-control"] == "no-store"


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(client):
    head = (
        "POST /jobs/bettors HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=x\r\n"
        f"Content-Length: {2 * MOST_BYTES}\r\n\r\n"
    )
    with socket.create_connection((client.base_url.host, client.base_url.port), timeout=10) as connection:
        connection.sendall(head.encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_bad_uploads_get_a_message_and_leave_the_server_running(client, send, bets):
    for junk in (b"", bytes(range(256)) * 9, b"PK\x03\x04junk", b"\x1f\x8bjunk", b"PAR1junkPAR1", b'{"a": ['):
        assert send("bettors", {"bets": junk}).json()["error"]["field"] == "bets"
    torn = {"Content-Type": "multipart/form-data; boundary=x"}
    assert client.post("jobs/bettors", content=b"junk", headers=torn).status_code == 400
    assert client.post("jobs/bettors", json={}).status_code == 415
    assert send("bettors", {"bets": bets}).status_code == 200


def test_a_bug_in_a_job_is_logged_and_shown_without_its_traceback(send, monkeypatch, caplog):
    monkeypatch.setitem(JOBS, "bet", replace(JOBS["bet"], function=lambda **_: 1 / 0))
    answer = send("bet", {"odds": "3", "probability": "40%"})
    assert answer.status_code == 500
    assert "ZeroDivisionError" in caplog.text
    assert "ZeroDivisionError" not in answer.text


def test_a_long_job_holds_up_no_other_and_stops_once_nobody_waits(send, bets, monkeypatch):
    release, stopped = Event(), Event()

    def endless(**_):
        release.wait(30)
        try:
            for _ in progress.steps(range(6000), "Waiting"):
                time.sleep(0.01)
        finally:
            stopped.set()

    monkeypatch.setitem(JOBS, "bet", replace(JOBS["bet"], function=endless))
    with pytest.raises(httpx.ReadTimeout):
        send("bet", {"odds": "3", "probability": "40%"}, timeout=httpx.Timeout(30, read=0.2))
    assert send("bettors", {"bets": bets}).status_code == 200
    assert not stopped.is_set()
    release.set()
    assert stopped.wait(20)


@pytest.fixture
def meeting(examples):
    results = gzip.decompress((examples / "results.csv.gz").read_bytes()).splitlines(keepends=True)
    return {"card": (examples / "today.csv").read_bytes(), "history": b"".join(results[:1] + results[-900:])}


@pytest.fixture
def studies(monkeypatch):
    """The options of each study of a card that the server makes."""
    made = []
    monkeypatch.setattr("railbird.web.studies._studies", {})
    monkeypatch.setattr(
        "railbird.web.studies.study_card", lambda given: made.append(given) or study_card(given)
    )
    return made


def test_a_kept_study_is_used_again_and_changes_no_answer(send, meeting, studies):
    send("card", meeting)
    moved = meeting | {"loss_multiple": "10", "bankroll": "500"}
    spared = send("card", moved).json()
    assert len(studies) == 1
    for places in "1234":
        send("card", meeting | {"places": places})
    assert spared["result"] == send("card", moved).json()["result"]
    assert len(studies) == 6


def test_a_study_serves_only_what_it_was_made_from(send, meeting, studies):
    send("card", meeting)
    changes = [
        {"card": meeting["card"].replace(b"7.9", b"8.9")},
        {"history": meeting["history"] + b"\n"},
        {"places": "2"},
        {"as_of": "2026-08-10"},
        {"card.0.column.jockey": "="},
    ]
    assert all(send("card", meeting | change).status_code == 200 for change in changes)
    assert len(studies) == 1 + len(changes)


def test_a_slate_without_markets_is_settled_by_the_menu(send):
    table = {"selection": ["A", "B"], "odds": [4, 6], "probability": [0.3, 0.2]}
    bets = {"bets": b"selection,odds,probability\nA,4,0.3\nB,6,0.2\n"}
    assert "set “Markets” to “Rivals in one”" in send("slate", bets).json()["result"]
    for words, independent in {"no": False, "yes": True}.items():
        shown = send("slate", bets | {"independent": words}).json()["result"]
        assert shown == html.fragment(railbird.size_slate(table, independent=independent))
    assert send("slate", bets | {"independent": "maybe"}).json()["error"]["field"] == "independent"


def test_advice_names_the_pages_controls_and_no_option(send, meeting):
    undated = b"".join(line.partition(b",")[2] for line in meeting["card"].splitlines(keepends=True))
    sure = b"market,selection,odds,probability,mood\nR1,A,4,0.99,good\n"
    advice = {
        "“Race day” sets": send("card", meeting | {"card": undated}),
        "with “Most to stake”.": send(
            "slate", {"bets": sure, "max_loss": "90%", "max_loss_chance": "50%", "max_total": "900"}
        ),
        "give it a role": send("slate", {"bets": sure}),
    }
    for words, answer in advice.items():
        assert words in answer.text
        assert not re.search(r" --[a-z]", answer.text)


def test_an_abandoned_slate_stops_inside_the_solver(examples):
    def gone(label, done, _):
        if done == 2:
            raise TimeoutError(label)

    listening = progress.listener.set(gone)
    with pytest.raises(TimeoutError, match="Sizing"):
        railbird.size_slate(examples / "slate.csv")
    progress.listener.reset(listening)
