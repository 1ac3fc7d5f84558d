"""Results as HTML: a report in one offline file, and the part of it that the local page shows."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

import railbird
from railbird.api.result import AnyResult
from railbird.report.charts.chart import charts_of
from railbird.report.charts.design import THEME
from railbird.report.figures import counted, total_of, written
from railbird.report.left_out import by_reason
from railbird.report.view import Column, Facts, Style, Tabular, view_of

ASSETS = Path(__file__).parent / "assets"
# The rows shown of each table.
REPORT_ROWS = 1000
PAGE_ROWS = 200

templates = Environment(
    loader=PackageLoader("railbird.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals.update(Style=Style, total_of=total_of, theme=THEME, version=railbird.__version__)
templates.filters.update(written=written, counted=counted)
templates.tests["facts"] = lambda section: isinstance(section, Facts)
templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}


def page(result: AnyResult) -> str:
    """The whole report. Its policy lets the browser run its own scripts and style, and fetch nothing."""
    content = _content(result, REPORT_ROWS)
    style = (ASSETS / "report.css").read_text(encoding="utf-8")
    scripts = [(ASSETS / "vega.js").read_text(encoding="utf-8")] if content["charts"] else []
    scripts.append((ASSETS / "report.js").read_text(encoding="utf-8") + "present(document);\n")
    policy = (
        f"default-src 'none'; script-src {' '.join(map(_digest, scripts))}; style-src {_digest(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    return templates.get_template("report.html").render(content, style=style, scripts=scripts, policy=policy)


def fragment(result: AnyResult) -> str:
    """The report's content, for a page that has the scripts and the style."""
    return templates.get_template("result.html").render(_content(result, PAGE_ROWS))


def _content(result: AnyResult, most: int) -> dict[str, Any]:
    columns = (Column("file", "File"), Column("line", "Line", Style.COUNT), Column("reason", "Reason"))
    skipped = pl.DataFrame(result.skipped, schema={"file": pl.String, "line": pl.Int64, "reason": pl.String})
    return {
        "view": view_of(result),
        "charts": charts_of(result),
        "left_out": Tabular("Rows left out", skipped, columns),
        "reasons": by_reason(result.skipped),
        "settings": Facts("Files and settings", result.settings),
        "most": most,
    }


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
