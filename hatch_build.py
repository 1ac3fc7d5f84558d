"""Bundles Vega and Vega-Lite into one script, which lets charts be drawn with no network."""

from pathlib import Path

import vl_convert
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SCRIPT = "src/railbird/report/assets/vega.js"
NOTICE = (
    "/* Vega, Vega-Lite and Vega-Embed: (c) University of Washington Interactive Data Lab, BSD-3-Clause. */\n"
)


class ChartScript(BuildHookInterface):
    def initialize(self, version, build_data):
        # It goes into the source tree, where an editable install finds it too.
        script = NOTICE + vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
        Path(self.root, SCRIPT).write_text(script, encoding="utf-8")
        build_data["artifacts"].append(SCRIPT)
