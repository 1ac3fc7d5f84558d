"""Vega and Vega-Lite as one script that needs no network."""

import os
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

NOTICE = (
    "/* Vega, Vega-Lite and Vega-Embed: (c) University of Washington Interactive Data Lab, BSD-3-Clause. */\n"
)


@cache
def vega_script() -> str:
    """The script. Bundling takes longer than most reports, so the user's cache folder keeps a copy."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "railbird"
    kept = folder / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return kept.read_text(encoding="utf-8")

    import vl_convert

    script = NOTICE + vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        draft = kept.with_suffix(f".{os.getpid()}")
        draft.write_text(script, encoding="utf-8")
        draft.replace(kept)
    return script
