"""Clients of the service, sync and async. They return the library's types and raise its errors.

A failure that is not the service's own answer, such as a time-out or a proxy's error page, is httpx's exception.
"""

import asyncio
import os
import random
import sys
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any, Self, TypedDict, Unpack

import httpx
from pydantic import ValidationError

from irispbt import wire
from irispbt.errors import naming
from irispbt.formats.captures import File, Source, read_capture, read_file
from irispbt.formats.images import encode_for_sending
from irispbt.formats.kinds import Kind, RecordKind
from irispbt.geometry import Side
from irispbt.matching.thresholds import COMPARISON_RATE, Comparison
from irispbt.outputs.options import Convention
from irispbt.quality.thresholds import NONE_SET, Profile, Thresholds
from irispbt.replies import RecordRequest, read_eyes, read_reply
from irispbt.result import EyeResult, Result

__all__ = ["AsyncClient", "Client"]

Timeout = float | httpx.Timeout | None
Query = dict[str, Any]

DEFAULT_URL = "http://127.0.0.1:8000"
_DEFAULT_WAIT_SECONDS = 1.0
_LONGEST_WAIT_SECONDS = 86_400  # with no timeout
# Clients that were refused together must not all come back together.
_MOST_EXTRA_WAIT = 0.25


class CallOptions(TypedDict, total=False):
    """The service's query options. `include` is `["region"]` unless given."""

    include: Collection[str]
    convention: Convention
    profile: Profile | None
    thresholds: Thresholds
    record_kind: RecordKind
    eye: Side | None
    max_bytes: int | None


class Client:
    """`timeout` is httpx's: seconds for each step of a request. `retries` counts further tries after a `busy`.

    Other keywords go to `httpx.Client`: `verify`, `proxy`, `transport` and so on. One client serves many threads.
    """

    def __init__(
        self,
        url: str = DEFAULT_URL,
        api_key: str | None = None,
        *,
        timeout: Timeout = 30,
        retries: int = 3,
        **http: Any,
    ) -> None:
        self._http = httpx.Client(base_url=url, timeout=timeout, **http)
        self._caller = _Caller(self._http, api_key, retries)

    def segment(self, image: Source, kind: Kind | None = None, **options: Unpack[CallOptions]) -> Result:
        """As `Segmenter.segment`. The result has the mask, the quality and the outputs that `include` names."""
        return _read_result(self._send(self._caller.image_request(image, kind, options)), options)

    def segment_record(self, record: File, **options: Unpack[CallOptions]) -> list[EyeResult]:
        """As `Segmenter.segment_record`."""
        return _read_eyes(self._send(self._caller.record_request(record, options)), options)

    def segment_eyes(self, image: Source, mirrored: bool = False, **options: Unpack[CallOptions]) -> list[EyeResult]:
        """As `Segmenter.segment_eyes`."""
        return _read_eyes(self._send(self._caller.eyes_request(image, mirrored, options)), options, mirrored)

    def best_of(self, frames: Iterable[Source], kind: Kind | None = None, **options: Unpack[CallOptions]) -> Result:
        """As `Segmenter.best_of`, for as many frames as the service takes."""
        return _read_result(self._send(self._caller.best_request(frames, kind, options)), options, wire.BestFrame)

    def compare(self, first: Source, second: Source, false_match_rate: float = COMPARISON_RATE) -> Comparison:
        """As `irispbt.compare`, but each may also be an image."""
        return _read_comparison(self._send(self._caller.compare_request(first, second, false_match_rate)))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, request: httpx.Request) -> httpx.Response:
        tries = 1
        while (wait := self._caller.wait_after(response := self._http.send(request), tries)) is not None:
            time.sleep(wait)
            tries += 1
        return response


class AsyncClient:
    """`Client`, for asyncio."""

    def __init__(
        self,
        url: str = DEFAULT_URL,
        api_key: str | None = None,
        *,
        timeout: Timeout = 30,
        retries: int = 3,
        **http: Any,
    ) -> None:
        self._http = httpx.AsyncClient(base_url=url, timeout=timeout, **http)
        self._caller = _Caller(self._http, api_key, retries)

    async def segment(self, image: Source, kind: Kind | None = None, **options: Unpack[CallOptions]) -> Result:
        # Reading a file, or coding a large PNG, would stall the caller's event loop.
        request = await asyncio.to_thread(self._caller.image_request, image, kind, options)
        return await asyncio.to_thread(_read_result, await self._send(request), options)

    async def segment_record(self, record: File, **options: Unpack[CallOptions]) -> list[EyeResult]:
        request = await asyncio.to_thread(self._caller.record_request, record, options)
        return await asyncio.to_thread(_read_eyes, await self._send(request), options)

    async def segment_eyes(
        self, image: Source, mirrored: bool = False, **options: Unpack[CallOptions]
    ) -> list[EyeResult]:
        request = await asyncio.to_thread(self._caller.eyes_request, image, mirrored, options)
        return await asyncio.to_thread(_read_eyes, await self._send(request), options, mirrored)

    async def best_of(
        self, frames: Iterable[Source], kind: Kind | None = None, **options: Unpack[CallOptions]
    ) -> Result:
        request = await asyncio.to_thread(self._caller.best_request, frames, kind, options)
        return await asyncio.to_thread(_read_result, await self._send(request), options, wire.BestFrame)

    async def compare(self, first: Source, second: Source, false_match_rate: float = COMPARISON_RATE) -> Comparison:
        request = await asyncio.to_thread(self._caller.compare_request, first, second, false_match_rate)
        return _read_comparison(await self._send(request))

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _send(self, request: httpx.Request) -> httpx.Response:
        tries = 1
        while (wait := self._caller.wait_after(response := await self._http.send(request), tries)) is not None:
            await asyncio.sleep(wait)
            tries += 1
        return response


class _Caller:
    """What the two clients do alike: all but the waiting."""

    def __init__(self, http: httpx.Client | httpx.AsyncClient, api_key: str | None, retries: int) -> None:
        self._http = http
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._retries = retries
        self._longest_wait = _LONGEST_WAIT_SECONDS if http.timeout.read is None else http.timeout.read

    def image_request(self, image: Source, kind: Kind | None, options: CallOptions) -> httpx.Request:
        data, kind = _as_file(image, kind)
        return self._request("segment", data, _query(options, kind=kind))

    def record_request(self, record: File, options: CallOptions) -> httpx.Request:
        return self._request("segment/record", read_file(record), _query(options))

    def eyes_request(self, image: Source, mirrored: bool, options: CallOptions) -> httpx.Request:
        return self._request("segment/eyes", _as_file(image)[0], _query(options, mirrored=mirrored))

    def best_request(self, frames: Iterable[Source], kind: Kind | None, options: CallOptions) -> httpx.Request:
        files, query = [("image", _as_file(frame)[0]) for frame in frames], _query(options, kind=kind)
        return self._http.build_request("POST", "segment/best", files=files, params=query, headers=self._headers)

    def compare_request(self, first: Source, second: Source, false_match_rate: float) -> httpx.Request:
        files, query = {}, {"false_match_rate": false_match_rate}
        for field, source in (("first", first), ("second", second)):
            with naming(field):
                files[field], _ = _as_file(source)
        return self._http.build_request("POST", "compare", files=files, params=query, headers=self._headers)

    def wait_after(self, response: httpx.Response, tries: int) -> float | None:
        """Seconds until the next try, or None if this response is the last."""
        if response.status_code != httpx.codes.SERVICE_UNAVAILABLE or tries > self._retries:
            return None
        wait = _seconds_until(response.headers.get("Retry-After", ""))
        return wait * random.uniform(1, 1 + _MOST_EXTRA_WAIT) if wait <= self._longest_wait else None

    def _request(self, path: str, data: bytes, query: Query) -> httpx.Request:
        headers = self._headers | {"Content-Type": "application/octet-stream"}
        return self._http.build_request("POST", path, content=data, params=query, headers=headers)


def _query(options: CallOptions, **more: object) -> Query:
    """What is not set is left out, so that the service's own holds."""
    if unknown := options.keys() - CallOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    include, thresholds = options.get("include", ("region",)), options.get("thresholds", NONE_SET)
    given = {
        **options,
        **more,
        "include": include if isinstance(include, str) else ",".join(include),
        "thresholds": None,
    }
    return {name: value for name, value in given.items() if value is not None} | thresholds.as_dict()


def _as_file(image: Source, kind: Kind | None = None) -> tuple[bytes, Kind | None]:
    if isinstance(image, bytes | bytearray | memoryview | str | os.PathLike):
        return read_file(image), kind
    capture = read_capture(image, max_pixels=sys.maxsize)  # the limit is the service's to apply
    return encode_for_sending(capture.grey if capture.colour is None else capture.colour), capture.kind or kind


def _seconds_until(retry_after: str) -> float:
    """The header holds either a count of seconds or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        date = parsedate_to_datetime(retry_after)
    except ValueError, OverflowError:
        return _DEFAULT_WAIT_SECONDS
    return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())  # asctime names no zone


def _read[Reply: wire.Reply](response: httpx.Response, shape: type[Reply]) -> Reply:
    if response.headers.get("Content-Type", "").startswith(wire.PROBLEM_MEDIA_TYPE):
        with suppress(ValidationError):  # not the service's own, so httpx's exception will do
            raise wire.Cause.model_validate_json(response.content).as_error()
    try:
        return shape.model_validate_json(response.raise_for_status().content)
    except ValidationError:
        # pydantic's message would quote the reply, images and all.
        raise httpx.DecodingError("The reply is not that of an irispbt service.", request=response.request) from None


def _read_result(
    response: httpx.Response, options: CallOptions, shape: type[wire.Segmentation] = wire.Segmentation
) -> Result:
    return read_reply(_read(response, shape), _record_request(options))


def _read_eyes(response: httpx.Response, options: CallOptions, mirrored: bool = False) -> list[EyeResult]:
    return read_eyes(_read(response, wire.RecordResults), _record_request(options), mirrored)


def _record_request(options: CallOptions) -> RecordRequest:
    return options.get("record_kind", "cropped"), options.get("eye"), options.get("max_bytes")


def _read_comparison(response: httpx.Response) -> Comparison:
    return Comparison(**_read(response, wire.Comparison).as_dict())
