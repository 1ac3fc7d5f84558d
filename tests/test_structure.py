"""What holds of the library as a whole."""

import ast
import inspect
import json
import pickle
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

import railbird
from railbird import InputError
from railbird.cli.app import COMMANDS
from railbird.cli.wording import CommandWording
from railbird.web.jobs import JOBS
from railbird.web.refusals import PageWording
from railbird.wording import OptionName, Phrase

SOURCES = sorted(Path(railbird.__file__).parent.rglob("*.py"))


def nodes(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))) if isinstance(node, kind)]


def test_no_two_classes_share_a_name():
    names = Counter(node.name for path in SOURCES for node in nodes(path, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_command_line_spells_a_flag():
    inner = [path for path in SOURCES if path.parent.name not in ("cli", "options")]
    texts = [
        node.value for path in inner for node in nodes(path, ast.Constant) if isinstance(node.value, str)
    ]
    assert [
        text for text in texts if any(word[:2] == "--" and word[2:3].isalpha() for word in text.split())
    ] == []


def test_every_option_that_is_mentioned_is_declared():
    calls = [node for path in SOURCES for node in nodes(path, ast.Call)]
    naming = [
        each for each in calls if getattr(each.func, "id", "") in ("OptionName", "Advice", "bad_option")
    ]
    named = {each.args[0].value for each in naming if isinstance(each.args[0], ast.Constant)}
    assert named - {*CommandWording().declared, "port"} == set()


@pytest.mark.parametrize("name", COMMANDS)
def test_an_option_reaches_the_signature_the_docstring_and_the_help(name, command):
    group, function, _ = COMMANDS[name]
    function, shown = getattr(railbird, function), command(name, "--help").out
    assert set(inspect.signature(function).parameters) == set(group.declared())
    for option in group.declared().values():
        assert f"\n{option.name}\n" in function.__doc__
        assert (option.flag or f"--{option.name.replace('_', '-')}") in shown


def test_a_misspelt_option_is_refused():
    with pytest.raises(InputError, match='no option "shete"'):
        railbird.rank_bettors({"odds": [2.0], "won": [1]}, shete="May")


def test_an_error_is_data_that_each_front_end_words(tmp_path):
    (file := tmp_path / "bets.csv").write_text("odds,result\n150,won\n120,lost\n")
    with pytest.raises(InputError) as caught:
        railbird.rank_bettors(file)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line, error.subject, error.value) == (str(file), 2, "odds", "150")
    assert str(error).endswith('Pass odds_format="american" or odds_format="decimal".')
    assert CommandWording().say(error.fix) == "Pass --odds-format american or decimal."
    on_page = "Use the “Odds format” menu under “See how it was read” to choose american or decimal."
    assert PageWording(JOBS["bettors"]).say(error.fix) == on_page


def test_users_text_is_never_taken_for_an_option_or_a_template():
    phrase = Phrase("{} is not {}.", "{0} --kelly", OptionName("start"))
    assert PageWording(JOBS["bet"]).say(phrase).startswith("{0} --kelly is not")
    assert CommandWording().say(phrase) == "{0} --kelly is not --from."


RESULTS = {
    "bettors": lambda at: railbird.rank_bettors(at / "bets.csv"),
    "card": lambda at: railbird.rate_card(at / "today.csv", at / "results.csv.gz", bankroll=100),
    "bet": lambda at: railbird.assess_bet(2.0, 0.55),
    "slate": lambda at: railbird.size_slate(at / "slate.csv"),
    "simulate": lambda at: railbird.simulate(odds=2, probability=0.55, rounds=5, paths=10),
    "odds": lambda at: railbird.convert_odds([1.9, 1.9]),
    "backtest": lambda at: railbird.backtest(at / "results.csv.gz", "2026-08-01"),
    "inspect": lambda at: railbird.inspect_file({"Price": [2], "Odds": [3]}),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_pickles_and_its_summary_has_the_declared_keys(kind, examples):
    result = RESULTS[kind](examples)
    again = pickle.loads(pickle.dumps(result))
    assert (str(again), dict(again.summary)) == (str(result), dict(result.summary))
    (declared,) = type(result).__orig_bases__[0].__args__
    assert declared.__required_keys__ <= set(result.summary) <= set(declared.__annotations__)
    json.dumps(dict(result.summary), default=str)
    with pytest.raises(TypeError):
        result.summary["bets"] = 0


def test_what_a_horse_is_called_changes_no_number(examples):
    runs = pl.read_csv(examples / "results.csv.gz", infer_schema=False)
    plain = railbird.backtest(runs, "2026-06-01")
    first, second, third = plain.table["selection"].unique(maintain_order=True)[:3]
    names = {first: "Lay Low", second: "Back In Black", third: "Each Way"}
    renamed = railbird.backtest(runs.with_columns(pl.col("horse").replace(names)), "2026-06-01")
    for figure in ("skill", "profit", "p_edge"):
        assert renamed.summary[figure] == pytest.approx(plain.summary[figure], rel=1e-4)
