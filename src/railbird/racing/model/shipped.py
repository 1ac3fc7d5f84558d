"""The weights that Railbird starts from. `python -m benchmarks.refit` writes them."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from railbird.racing.model.form import Weights


@cache
def shipped() -> dict[str, Any]:
    weights: dict[str, Any] = json.loads(files(__package__).joinpath("shipped.json").read_bytes())
    return weights


def form_weights(evidence: str, features: list[str]) -> Weights:
    """The form model's weights for these features. One that was not fitted starts at nothing."""
    fitted = shipped()["form"][evidence]
    named = (dict(zip(shipped()["features"], fitted[each], strict=True)) for each in ("market", "results"))
    market, results = ([weights.get(name, 0.0) for name in features] for weights in named)
    return Weights(market=market, results=results, blend=fitted["blend"])
