"""The latest studies of cards, kept in memory so that a slider need not wait for years of results."""

from hashlib import sha256
from threading import Lock
from typing import Any

from railbird.api.card import CardResult, CardStudy, finish_card, study_card
from railbird.options.commands import CardInputs, CardOptions

KEPT = 4
_studies: dict[bytes, CardStudy] = {}
_lock = Lock()


def rate_card_again(**given: Any) -> CardResult:
    options = CardOptions(**given)
    # An upload's repr has its name and not its bytes.
    key = sha256(repr(vars(CardInputs.of(options))).encode())
    for upload in (given["card"], *given.get("history", ()), *given.get("forecasts", ())):
        key.update(sha256(upload.data).digest())
    study = _studies.get(key.digest()) or study_card(options)
    with _lock:
        _studies[key.digest()] = _studies.pop(key.digest(), study)
        for oldest in list(_studies)[:-KEPT]:
            del _studies[oldest]
    return finish_card(study, options)
