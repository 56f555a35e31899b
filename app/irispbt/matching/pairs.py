"""Every match within a collection, one tile of the table of pairs at a time."""

import numpy as np

from irispbt.arrays import Floats, Indices
from irispbt.matching.codes import Codes
from irispbt.matching.screening import PASS_MARK

BLOCK_ROWS = 512
"""A block's short codes then fit a core's cache, and a tile of two blocks takes under a tenth of a second."""


def matching_pairs(
    firsts: Codes, seconds: Codes | None, limit: float, screened: bool
) -> tuple[Indices, Indices, Floats]:
    """The rows and distance of each pair within `limit`. Without `seconds`, the pairs among `firsts`.

    A pair's fate depends on that pair alone, so the result is the same however a collection is cut into blocks.
    """
    others = firsts if seconds is None else seconds
    tried = firsts.screen(others) >= PASS_MARK if screened else np.ones((len(firsts), len(others)), bool)
    rows, other_rows = np.nonzero(np.triu(tried, 1) if seconds is None else tried)
    distances, _ = firsts.compare(rows, others, other_rows)
    close = distances <= limit
    return rows[close], other_rows[close], distances[close]
