"""Slows a stampede. Clients that ignore Retry-After would else be refused as fast as a whole core can do it."""

import math
import random

from irispbt.service.problems import RETRY_AFTER_SECONDS

# About twelve times the camera frames that a worker segments. One process makes them all, which sets the most.
REFUSALS_PER_WORKER_SECOND = 1600
_MOST_REFUSALS_PER_SECOND = 5000
_BURST_SECONDS = 0.1
_SLOW_SECONDS = 10
_GROUP_SECONDS = 0.025


class Pace:
    def __init__(self, workers: int) -> None:
        self._interval = 1 / min(REFUSALS_PER_WORKER_SECOND * workers, _MOST_REFUSALS_PER_SECOND)
        self._paid_until = -math.inf
        self._slow_until = -math.inf

    def delay(self, now: float, last_refusal: float) -> float:
        """Counts one refusal, and gives the seconds to hold it. `last_refusal` is when its connection last got one."""
        self._paid_until = max(self._paid_until, now - _BURST_SECONDS) + self._interval
        if self._paid_until > now:
            self._paid_until, self._slow_until = now, now + _SLOW_SECONDS
        if now < min(self._slow_until, last_refusal + RETRY_AFTER_SECONDS):
            # Uneven, or they would all come back together; but in small groups, which cost less than each alone.
            hold = RETRY_AFTER_SECONDS * random.uniform(0.5 + _GROUP_SECONDS, 1)
            return hold - (now + hold) % _GROUP_SECONDS
        return 0
