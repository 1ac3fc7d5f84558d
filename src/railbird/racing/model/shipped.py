"""The weights that Railbird starts from. `python -m benchmarks.refit` writes them."""

import json
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def shipped() -> dict[str, Any]:
    weights: dict[str, Any] = json.loads(files(__package__).joinpath("shipped.json").read_bytes())
    return weights
