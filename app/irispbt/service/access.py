"""Who may call what."""

import hashlib
import hmac
from collections.abc import Iterable

# The probe, and the pages, which must load before a key can be typed into them.
_PUBLIC_PATHS = frozenset({"/health", "/", "/docs", "/openapi.json", "/settings"})
_PUBLIC_FOLDER = "/static/"


class Access:
    """With no keys everything is open. With any, all but the public paths need one."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._digests = [_digest(key.encode()) for key in keys]

    def allows(self, path: str, authorization: bytes) -> bool:
        if not self._digests or path in _PUBLIC_PATHS or path.startswith(_PUBLIC_FOLDER):
            return True
        scheme, _, key = authorization.partition(b" ")
        given = _digest(key.strip())
        # Every key is compared, and by its digest, so the time tells neither which one matched nor how long it is.
        matches = [hmac.compare_digest(given, known) for known in self._digests]
        return any(matches) and scheme.lower() == b"bearer"


def _digest(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()
