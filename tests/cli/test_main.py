import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress

import polars as pl
import pytest

import railbird
from railbird.cli.app import COMMANDS
from railbird.cli.destinations import expanded
from railbird.report import exports

RAILBIRD = [sys.executable, "-m", "railbird"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example_in_its_help(command, name):
    assert f"railbird {name}" in command(name, "--help").out.partition("Example")[2]


def test_the_first_help_says_what_each_command_does(command):
    assert "Rank bettors by skill" in command("--help").out


def test_version(command):
    assert command("--version").out.strip() == railbird.__version__


def test_help_and_version_import_no_numerical_library():
    calls = [["--version"], ["--help"], *([name, "--help"] for name in COMMANDS)]
    code = (
        f"import sys; from railbird.cli import main; [main(words) for words in {calls}];"
        "sys.exit(', '.join({'numpy', 'polars', 'scipy'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_output_survives_a_narrow_encoding():
    narrow = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "─" in subprocess.check_output([*RAILBIRD, "odds", "2", "2"], env=narrow, encoding="utf-8")


def test_every_public_name_loads():
    assert all(getattr(railbird, name) for name in railbird.__all__)


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        ("csv", pl.read_csv),
        ("parquet", pl.read_parquet),
        ("json", lambda p: pl.DataFrame(json.loads(p.read_text())["rows"])),
    ],
)
def test_output_is_written_by_suffix(command, tmp_path, suffix, read):
    done = command("odds", 1.9, 1.9, "--output", path := tmp_path / f"out.{suffix}")
    assert (done.status, done.out) == (0, "")
    assert read(path)["probability"].to_list() == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(("name", "message"), [("out.docx", ".parquet"), ("nowhere/out.csv", "no folder")])
def test_an_impossible_output_is_refused(command, tmp_path, name, message):
    done = command("odds", 2, 2, "--output", tmp_path / name)
    assert done.status == 1
    assert message in done.err


def test_an_input_is_never_overwritten(command, tmp_path):
    (path := tmp_path / "prices.csv").write_text("odds\n2\n2\n")
    assert command("odds", path, "--output", tmp_path / "." / "prices.csv").status == 1
    assert path.read_text() == "odds\n2\n2\n"


@pytest.mark.parametrize("source", ["~", "~/*.csv", "~/bets.csv"])
def test_nor_is_one_in_a_folder_or_a_pattern(command, tmp_path, monkeypatch, source):
    monkeypatch.setenv("HOME", str(tmp_path))
    (path := tmp_path / "bets.csv").write_text("odds,won\n2,1\n")
    assert "already an input" in command("bettors", source, "--output", path).err
    assert path.read_text() == "odds,won\n2,1\n"


def test_an_earlier_output_is_replaced(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out.csv").write_text("old")
    assert command("odds", 2, 2, "--decimal-mark", ".", "--output", "out.csv").status == 0
    assert "probability" in (tmp_path / "out.csv").read_text()


@posix
def test_a_closed_pipe_ends_quietly(tmp_path):
    pl.DataFrame({"market": [n // 2 for n in range(20_000)], "odds": 1.9}).write_csv(
        path := tmp_path / "p.csv"
    )
    with subprocess.Popen(
        [*RAILBIRD, "odds", path, "--format", "csv"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)


@posix
def test_a_long_wait_shows_progress_and_ctrl_c_ends_it_quietly(tmp_path):
    screen, terminal = os.openpty()
    words = [*RAILBIRD, "odds", "-", "--output", tmp_path / "out.csv"]
    # A job in the background inherits an ignored SIGINT, which a user's terminal would not pass on.
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=terminal, preexec_fn=listen) as child:
        os.close(terminal)
        shown = b""
        while not re.search(rb"\((?:[2-9]|\d\d) s\)", shown):
            shown += os.read(screen, 1000)
        child.send_signal(signal.SIGINT)
        assert child.wait(timeout=30) == 130
    # Linux reports the end of a terminal's output as an error.
    with suppress(OSError):
        shown += os.read(screen, 10_000)
    os.close(screen)
    assert b"Traceback" not in shown
    assert not list(tmp_path.iterdir())


@posix
def test_an_input_is_known_through_standard_input_and_a_link(command, tmp_path):
    (path := tmp_path / "b.csv").write_text(kept := "odds,won\n2,1\n")
    (link := tmp_path / "same.csv").hardlink_to(path)
    assert "already an input" in command("bettors", path, "--output", link).err
    with path.open() as source:
        done = subprocess.run([*RAILBIRD, "bettors", "-", "-o", path], stdin=source, capture_output=True)
    assert (done.returncode, path.read_text()) == (1, kept)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("ending", ["> /dev/full", "--format csv > /dev/full", ">&-"])
def test_a_full_disk_or_a_closed_output_gets_one_line(ending):
    done = subprocess.run(f"{shlex.join(RAILBIRD)} odds 2 2 {ending}", shell=True, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(b"railbird: cannot write the output")
    assert b"Traceback" not in done.stderr


@posix
def test_a_parquet_file_that_cannot_be_finished_leaves_nothing(tmp_path):
    words = f"ulimit -f 1; {shlex.join(RAILBIRD)} odds 2 3 6 -o out.parquet"
    done = subprocess.run(words, shell=True, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    assert re.fullmatch('railbird: cannot write "out.parquet".*\n', done.stderr)
    assert not list(tmp_path.iterdir())


@posix
def test_sigterm_leaves_no_part_of_a_file(command, tmp_path, monkeypatch):
    monkeypatch.setitem(exports.WRITERS, ".csv", lambda *_: signal.raise_signal(signal.SIGTERM))
    assert command("odds", 2, 2, "--output", tmp_path / "out.csv").status == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("form", ["csv", "json"])
def test_data_on_a_terminal_passes_no_escape_code(command, tmp_path, monkeypatch, form):
    (path := tmp_path / "b.csv").write_text("bettor,odds,won\nA\x1b[2J\x9bB,2,1\n", encoding="utf-8")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert not {"\x1b", "\x9b"} & set(command("bettors", path, "--format", form).out)


def test_a_pattern_is_expanded_where_the_shell_does_not(tmp_path, monkeypatch):
    files = [tmp_path / name for name in ("ann.csv", "bob.csv")]
    for file in files:
        file.touch()
    monkeypatch.setattr(sys, "platform", "win32")
    assert expanded([str(tmp_path / "*.csv"), "-"]) == [*map(str, files), "-"]
