"""`irispbt serve`: uvicorn, in gunicorn's worker processes on Linux and in this process elsewhere."""

import faulthandler
import signal
import sys

import cv2

from irispbt.service import create_app
from irispbt.service.listening import create_server, listen
from irispbt.service.logs import configure_logging
from irispbt.service.process import allow_many_connections
from irispbt.service.settings import Settings


def run(settings: Settings) -> None:
    # uvicorn finishes the accepted requests and then raises the signal again, which must not count as a failure.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(0))
    allow_many_connections()
    configure_logging()
    cv2.setNumThreads(1)
    if sys.platform == "linux":  # elsewhere it is unsafe to fork once OpenCV is loaded
        from irispbt.service.workers import supervise

        supervise(settings)
    else:
        run_in_this_process(settings)


def run_in_this_process(settings: Settings) -> None:
    faulthandler.enable(sys.stderr)  # so that a crash in compiled code still says where it was
    create_server(create_app(settings), settings).run([listen(settings)])
