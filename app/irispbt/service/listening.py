"""The socket that `irispbt serve` listens on, and uvicorn's settings for it."""

import logging
import math
import socket
import sys

import uvicorn
from fastapi import FastAPI

from irispbt.errors import IrisError
from irispbt.service.settings import Settings

# Longer than the 60 s of nginx and most load balancers, which would else reuse a connection as it closes.
_KEEP_ALIVE_SECONDS = 75
# Kubernetes balances connections, not requests, so a client that never reconnected would never reach a new pod.
_CONNECTION_AGE_SECONDS = 30
_DRAINING_SECONDS = 10  # past the upload's deadline, for a full queue
_MOST_HEAD_BYTES = 64 * 1024


def listen(settings: Settings) -> socket.socket:
    is_ipv6 = ":" in settings.host
    try:
        listener = socket.create_server(
            (settings.host, settings.port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET
        )
    except OSError as error:
        raise IrisError(f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":  # uvicorn would hold a reply for ever, for a client that does not read it
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * _KEEP_ALIVE_SECONDS)
    host = f"[{settings.host}]" if is_ipv6 else settings.host
    logging.getLogger(__name__).info("irispbt running on http://%s:%d", host, listener.getsockname()[1])
    return listener


def graceful_seconds(settings: Settings) -> int:
    return math.ceil(settings.upload_timeout) + _DRAINING_SECONDS


def create_server(app: FastAPI, settings: Settings) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        # Java's HttpClient and `curl --http2` offer HTTP/2 with a request, and uvicorn's httptools then loses its body.
        http="h11",
        h11_max_incomplete_event_size=_MOST_HEAD_BYTES,
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        limit_connection_max_age=_CONNECTION_AGE_SECONDS,
        timeout_graceful_shutdown=graceful_seconds(settings),
    )
    return uvicorn.Server(config)
