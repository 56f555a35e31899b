"""The array types, declared once. Images are indexed [y, x]."""

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
Colour = NDArray[np.uint8]
"""(H, W, 3), in RGB order."""
Mask = NDArray[np.bool_]
Planes = NDArray[np.int8]
Scores = NDArray[np.float32]
Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
