import pytest


@pytest.fixture
def bettors(command, examples):
    return lambda *words: command("bettors", examples / "bets.csv", *words)


def said(run):
    assert run.status == 0, run.err
    assert max(map(len, run.out.splitlines())) <= 80
    return " ".join(run.out.split())


def test_the_league_names_its_one_edge_and_the_closing_margin(bettors):
    text = said(bettors())
    assert "Priya has an edge that luck does not explain" in text
    assert "A margin of 3.1% was taken off the closing prices" in text


def test_commission_can_eat_an_edge(bettors):
    assert "Priya has an edge" not in said(bettors("--commission", "35%"))
    assert "Priya has an edge" in said(bettors("--commission", "2%"))


def test_one_bettor_in_detail(bettors):
    text = said(bettors("--bettor", "dev"))
    assert "Dev's record could be luck" in text
    assert "the chance that Dev is better" in text


def test_slices_and_current_form(bettors):
    text = said(
        bettors("--by", "month", "--half-life", "90d", "--since", "2025-06-01", "--as-of", "2025-10-31")
    )
    assert "2025-06" in text
    assert "outside the dates" in text
    assert "90 days old on 2025-10-31" in text


def test_json_holds_the_rows_and_what_was_learned(bettors):
    answer = bettors("--half-life", "1y", "--format", "json").json
    assert answer["rows"][0]["verdict"] == "edge"
    assert answer["summary"]["spread_low"] < answer["summary"]["spread"] < answer["summary"]["spread_high"]


@pytest.mark.parametrize(
    ("rows", "answer"),
    [
        ("Bob,2,3,3\nAlice,3,2,2\nMark,2,5,4", "nothing separates one from another. Bob looks best"),
        ("Ann,2,4000,1800", "This record is too poor to be bad luck."),
        ("Ann,2,9,7", "This record could be luck"),
        ("Ann,2,0,0", "nothing to judge yet"),
        ("Ann,2,0,0\nBob,2,0,0", "nothing to judge yet"),
        ("Ann,2,4000,1700\nBob,2,4000,1600", "Even the best of them is losing."),
        ("\n".join(f"b{n},2,4000,{2300 - n}" for n in range(5)), "b0, b1, b2 and 2 others have an edge"),
    ],
)
def test_answers(command, tmp_path, rows, answer):
    (tmp_path / "bets.csv").write_text(f"bettor,odds,bets,wins\n{rows}\n")
    assert answer in said(command("bettors", tmp_path / "bets.csv"))


def test_equal_records_have_no_leader(command, tmp_path):
    (tmp_path / "bets.csv").write_text("bettor,odds,won\nAnn,2,1\nBob,2,1\n")
    assert "one from another. Bettors, ranked" in said(command("bettors", tmp_path / "bets.csv"))


def test_slices_of_one_bettor_are_no_contest(command, tmp_path):
    (tmp_path / "bets.csv").write_text("odds,won\n1.8,1\n4,0\n")
    text = said(command("bettors", tmp_path / "bets.csv", "--by", "odds"))
    assert "The record for odds 1.5 to 2 looks best" in text
    assert "P(best)" not in text


def test_the_column_of_names_is_no_slice(command, tmp_path):
    (tmp_path / "bets.csv").write_text("name,odds,won\nAnn,2,1\n")
    assert "rows are bettors" in command("bettors", tmp_path / "bets.csv", "--by", "name").err


@pytest.mark.parametrize("by", ["month", "odds", "sport"])
def test_dates_that_leave_nothing_to_slice_are_refused(bettors, by):
    assert "no settled bet is dated" in bettors("--by", by, "--since", "2040-01-01", "--half-life", "9d").err


def test_a_file_is_needed(command):
    run = command("bettors")
    assert run.status == 1
    assert "no file was given" in run.err
