import pytest
import vl_convert

from railbird.report.bundle import vega_script


@pytest.fixture
def builds(monkeypatch):
    """Each time that the script was bundled."""
    calls = []
    monkeypatch.setattr(vl_convert, "javascript_bundle", lambda snippet: calls.append(snippet) or "draw();")
    return calls


def test_a_second_process_finds_the_script_in_the_cache(builds, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert vega_script.__wrapped__() == vega_script.__wrapped__()
    assert len(builds) == 1
    assert [path.suffix for path in (tmp_path / "railbird").iterdir()] == [".js"]


def test_a_cache_that_cannot_be_written_costs_only_time(builds, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert vega_script.__wrapped__().endswith("draw();")
