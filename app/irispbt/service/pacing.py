"""Spaces out the refusals on each connection."""

import asyncio
from collections import OrderedDict
from collections.abc import Hashable
from time import monotonic

PAUSE_SECONDS = 0.09


class RecentRefusals:
    def __init__(self) -> None:
        self._pause_ends: OrderedDict[Hashable, float] = OrderedDict()  # the earliest first

    def add(self, connection: Hashable) -> None:
        now = monotonic()
        self._pause_ends[connection] = now + PAUSE_SECONDS
        self._pause_ends.move_to_end(connection)
        while next(iter(self._pause_ends.values())) < now:
            self._pause_ends.popitem(last=False)

    async def wait_out_pause(self, connection: Hashable) -> None:
        remaining = self._pause_ends.get(connection, 0) - monotonic()
        if remaining > 0:
            await asyncio.sleep(remaining)
