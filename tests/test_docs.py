"""The manual's commands and Python examples run, and its links lead somewhere."""

import re
import shutil
import subprocess
import sys
from os import environ, pathsep
from pathlib import Path
from subprocess import PIPE, STDOUT

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.fixture
def run(tmp_path, examples):
    shutil.copytree(examples, tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{pathsep}{environ['PATH']}"

    def run(*words):
        done = subprocess.run(
            words,
            cwd=tmp_path,
            env=environ | {"PATH": path, "COLUMNS": "100"},
            stdout=PIPE,
            stderr=STDOUT,
            text=True,
        )
        assert done.returncode == 0, f"{words[-1]}\n{done.stdout}"
        return done.stdout

    return run


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name
)
def test_commands_run_and_print_what_is_shown(page, run):
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$\n].*\n|\n)*)", block.replace("\\\n", ""), re.M):
            printed = run("bash", "-o", "pipefail", "-c", command).splitlines()
            assert [line for line in shown.splitlines() if line not in (*printed, "", "…")] == []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, run):
    run(sys.executable, "-c", "\n".join(blocks(page, "python")))


@pages
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
