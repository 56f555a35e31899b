"""Processes that answer for the pool's threads, which would else queue for Python's global lock between kernels."""

import logging
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

from irispbt.errors import IrisError
from irispbt.service.answers import Answer, Question
from irispbt.service.logs import WorkerError, describe_failure


class Workers:
    """With no process free, as when there are none, the calling thread does the work itself."""

    def __init__(self, answer_here: Callable[[Question], Answer]) -> None:
        self.answer_here = answer_here
        self._idle: deque[Connection] = deque()

    def fork(self, count: int) -> None:
        """Call before there is any thread or socket. Each process shares this one's model and compiled kernels."""
        for _ in range(count):
            ours, theirs = multiprocessing.Pipe()
            self._idle.append(ours)
            if os.fork() == 0:
                try:
                    self._serve(theirs)
                finally:
                    os._exit(0)
            theirs.close()

    def answer(self, question: Question) -> Answer:
        try:
            worker = self._idle.pop()  # the last to be used, whose core's caches are warm
        except IndexError:
            return self.answer_here(question)
        try:
            worker.send(question)
        except OSError:
            _give_up(worker)
            return self.answer(question)
        try:
            outcome: Answer | Exception = worker.recv()
        except (EOFError, OSError):
            _give_up(worker)
            raise  # not tried again, as this very image may be what stopped it
        self._idle.append(worker)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _serve(self, server: Connection) -> None:
        """Ends when the server's end closes, however the server stopped."""
        # A terminal or an init system signals every process, but accepted requests must still be finished.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.SIG_IGN)
        for inherited in self._idle:
            inherited.close()
        with suppress(EOFError, OSError):
            while True:
                server.send(self._outcome(server.recv()))

    def _outcome(self, question: Question) -> Answer | Exception:
        try:
            return self.answer_here(question)
        except IrisError as problem:
            return problem
        except Exception as bug:
            return WorkerError(describe_failure(bug))


def _give_up(worker: Connection) -> None:
    """It is not replaced: a process forked now would hold every client's connection open."""
    worker.close()
    logging.getLogger(__name__).error("A worker process has died. A thread does its work until the service restarts.")
