"""API keys."""

import hashlib
import hmac

from fastapi.requests import HTTPConnection
from fastapi.security import HTTPBearer

from irispbt.errors import UnauthorizedError


class RequireKey(HTTPBearer):
    """A dependency that lets in the holders of these keys or, if there are none, everyone."""

    def __init__(self, keys: list[str]) -> None:
        super().__init__(scheme_name="key", description="Needed only when the service has keys.", auto_error=False)
        self._digests = [_digest(key) for key in keys]

    async def __call__(self, request: HTTPConnection) -> None:
        if not self._digests:
            return
        bearer = await super().__call__(request)
        given = _digest(bearer.credentials.strip() if bearer else "")
        # Every key is compared, and by its digest, so the time tells neither which one matched nor how long it is.
        matches = [hmac.compare_digest(given, known) for known in self._digests]
        if not any(matches):
            raise UnauthorizedError("Send a valid key in the header 'Authorization: Bearer KEY'.")


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
