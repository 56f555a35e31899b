"""What each worker process holds, in memory that they all share, so that a limit can be a total."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum, auto

import numpy as np


class Column(IntEnum):
    SERVING = 0
    REQUESTS = auto()
    UPLOAD_BYTES = auto()
    LARGE_PIXELS = auto()
    WAITING_SINCE = auto()


class Holdings:
    """A process writes only its own row. So there is no lock for a killed or stopped worker to hold.

    Make it before forking. Within a process, only the event loop's thread writes.
    """

    def __init__(self, rows: int = 1) -> None:
        self.rows = rows
        self.row = 0
        size = len(Column) * rows * np.dtype(np.int64).itemsize
        # A lone row is private, so that each process keeps its own if a user's server forks.
        self._cells = np.ndarray((len(Column), rows), np.int64, mmap.mmap(-1, size) if rows > 1 else bytearray(size))

    def column(self, column: Column) -> list[int]:
        values: list[int] = self._cells[column].tolist()
        return values

    def total(self, column: Column) -> int:
        return sum(self.column(column))

    def add(self, column: Column, amount: int) -> None:
        self._cells[column, self.row] += amount

    def claim(self, column: Column, amount: int, limit: int) -> bool:
        """Adds first and looks afterwards, so that two processes cannot both take the last place."""
        self.add(column, amount)
        if self.total(column) > limit:
            self.add(column, -amount)
            return False
        return True

    @contextmanager
    def releasing(self, column: Column, amount: int) -> Iterator[None]:
        try:
            yield
        finally:
            self.add(column, -amount)

    def clear(self, row: int) -> None:
        """Frees all that a process held when it ended."""
        self._cells[:, row] = 0
