"""Slows a stampede. Clients that ignore Retry-After would else be refused as fast as a whole core can do it."""

import math
import random

from irispbt.service.problems import RETRY_AFTER_SECONDS

# Refusals are earned by finishing requests, so that the limit follows the machine's speed.
_EARNED_BY_A_REQUEST = 12
_EARNED_PER_WORKER_SECOND = 400
MOST_SAVED_PER_WORKER = 160
_MOST_EARNING_WORKERS = 3  # one process makes every refusal, and can afford no more
_SLOW_SECONDS = 10
_GROUP_SECONDS = 0.025


class Pace:
    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._cost = 1 / min(workers, _MOST_EARNING_WORKERS)
        self._saved = 0.0  # for each earning worker
        self._last_time = self._slow_until = -math.inf
        self._last_finished = 0

    def delay(self, now: float, last_refusal: float, finished: int) -> float:
        """Counts one refusal, and gives the seconds to hold it.

        `last_refusal` is when its connection last got one, and `finished` is the pool's running count.
        """
        earned = _EARNED_BY_A_REQUEST * (finished - self._last_finished) / self._workers
        earned += _EARNED_PER_WORKER_SECOND * (now - self._last_time)
        self._last_time, self._last_finished = now, finished
        self._saved = min(self._saved + earned, MOST_SAVED_PER_WORKER) - self._cost
        if self._saved < 0:
            self._saved, self._slow_until = 0, now + _SLOW_SECONDS
        if now < min(self._slow_until, last_refusal + RETRY_AFTER_SECONDS):
            # Uneven, or they would all come back together; but in small groups, which cost less than each alone.
            hold = RETRY_AFTER_SECONDS * random.uniform(0.5 + _GROUP_SECONDS, 1)
            return hold - (now + hold) % _GROUP_SECONDS
        return 0
