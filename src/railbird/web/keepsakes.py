"""Slow work that the page holds for the server, which keeps nothing between requests.

A keepsake is signed, together with what it was made from, by a key that never leaves this process. One that
is stale, altered or from another run of the server fails that check and is never opened.
"""

import hmac
import pickle
import secrets
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable
from hashlib import sha256

# It must fit in the megabyte that a request is allowed beside its files.
MOST_LETTERS = 900_000
_KEY = secrets.token_bytes(32)


def fingerprint(parts: Iterable[bytes]) -> bytes:
    return sha256(b"".join(sha256(part).digest() for part in parts)).digest()


def sealed(work: object, origin: bytes) -> str:
    """The keepsake of some work, or nothing if it would be too long."""
    body = b64encode(zlib.compress(pickle.dumps(work), 1)).decode()
    return f"{_signature(body, origin)}.{body}" if len(body) <= MOST_LETTERS else ""


def opened(keepsake: str, origin: bytes) -> object | None:
    """The work, if this process sealed it for the same origin.

    >>> keepsake = sealed([1, 2], fingerprint([b"a file"]))
    >>> opened(keepsake, fingerprint([b"a file"])), opened(keepsake, fingerprint([b"another"]))
    ([1, 2], None)
    """
    signature, _, body = keepsake.partition(".")
    if not hmac.compare_digest(signature.encode(), _signature(body, origin).encode()):
        return None
    work: object = pickle.loads(zlib.decompress(b64decode(body)))
    return work


def _signature(body: str, origin: bytes) -> str:
    return hmac.new(_KEY, origin + body.encode(), "sha256").hexdigest()
