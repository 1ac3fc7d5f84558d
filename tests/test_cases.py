"""Made-up files that are easy to misread or misjudge, each with a command and what must hold of it."""

import json
import shlex
from pathlib import Path

import pytest

CASES = [
    pytest.param(path.parent, case, id=case["run"])
    for path in sorted(Path(__file__).parent.glob("data/cases/*/expected.json"))
    for case in json.loads(path.read_text(encoding="utf-8"))
]


def figure(answer, name):
    """A figure of the summary, or else a column's sum."""
    if name != "bets" and isinstance(answer["summary"].get(name), int | float):
        return answer["summary"][name]
    return sum(row.get(name) or 0 for row in answer["rows"])


@pytest.mark.parametrize(("folder", "case"), CASES)
def test_case(folder, case, command, monkeypatch):
    monkeypatch.chdir(folder)
    words = shlex.split(case["run"])
    run = command(*words, "--format", "json")
    if run.status or "refused" in case:
        assert run.status
        assert any(word in run.err.lower() for word in case.get("refused", case.get("or_refused", []))), (
            run.err
        )
        return
    answer = run.json
    for name, value in case.get("totals", {}).items():
        assert figure(answer, name) == pytest.approx(value, abs=0.051), name
    assert all(figure(answer, name) <= most for name, most in case.get("at_most", {}).items())
    assert all(figure(answer, name) >= least for name, least in case.get("at_least", {}).items())
    for name, values in case.get("each", {}).items():
        assert [row[name] for row in answer["rows"]] == pytest.approx(values, abs=0.051)
    for name in {"rows", "skipped"} & case.keys():
        assert len(answer[name]) == case[name]
    verdicts = {each.get("verdict") for each in (answer["summary"], *answer["rows"])}
    assert case.get("never", "") not in verdicts
    assert "verdict" not in case or case["verdict"] in verdicts
    if "says" in case:
        shown = command(*words)
        assert any(word in " ".join((shown.out + shown.err).lower().split()) for word in case["says"])
