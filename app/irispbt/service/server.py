"""The serving process: loads the model, then listens until it is told to stop."""

import gc
import math
import signal
import sys
from functools import partial
from typing import Any

import cv2
import uvicorn

from irispbt.segmenter import Segmenter
from irispbt.service.answers import Answerer
from irispbt.service.app import create_app
from irispbt.service.deadlines import Deadline
from irispbt.service.logs import configure_logging
from irispbt.service.memory import return_free_pages
from irispbt.service.pacing import Pace
from irispbt.service.rlimits import set_process_limits
from irispbt.service.settings import Settings
from irispbt.service.shedding import Shared, SheddingProtocol
from irispbt.service.warming import warm_up_on_two_cores
from irispbt.service.workers import Workers

# Longer than the 60 s of nginx and most load balancers, which would else reuse a connection as it closes.
_KEEP_ALIVE_SECONDS = 75
# Past the upload's deadline: time for the 408 to go out before the connection is cut, and for a full queue to drain.
_CLOSING_SECONDS = 1
_DRAINING_SECONDS = 10
# More than a full queue's requests hold, or the collector would walk them each time that it fills.
_YOUNG_OBJECTS = 10_000


def run(settings: Settings) -> None:
    # uvicorn finishes the accepted requests and then raises the signal again, which must not count as a failure.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(0))
    set_process_limits()
    configure_logging()
    cv2.setNumThreads(1)

    segmenter = Segmenter(settings.model, thresholds=settings.thresholds, max_pixels=settings.max_pixels)
    may_fork = settings.workers > 1 and sys.platform == "linux"  # elsewhere it is unsafe once OpenCV is loaded
    if may_fork:
        warm_up_on_two_cores(segmenter)
    else:
        segmenter.warm_up()
    return_free_pages()
    # Else each full collection would walk numba's many objects while every request waits, and copy them in each worker.
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    create_server(settings, segmenter, processes=settings.workers if may_fork else 0).run()


def create_server(settings: Settings, segmenter: Segmenter, processes: int = 0) -> uvicorn.Server:
    workers = Workers(Answerer(segmenter, settings))
    workers.fork(processes)
    app = create_app(settings, workers, segmenter.model_name)
    deadline_of = partial(
        Deadline, arrival_seconds=settings.upload_timeout + _CLOSING_SECONDS, idle_seconds=_KEEP_ALIVE_SECONDS
    )
    protocol: Any = partial(SheddingProtocol, Shared(app, Pace(settings.workers), deadline_of))
    config = uvicorn.Config(
        app,
        host=settings.host,
        port=settings.port,
        http=protocol,
        ws="none",
        lifespan="on",
        log_config=None,
        log_level="info",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=math.ceil(settings.upload_timeout) + _DRAINING_SECONDS,
    )
    return uvicorn.Server(config)
