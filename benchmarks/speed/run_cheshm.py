"""Segments one of the archive's eyes for each number that it reads, and answers with a line."""

import sys

import numpy as np
from cheshm.limbus_detectors.daugman.pupil_guided import detect_limbus
from cheshm.pupil_detectors.PuRe import detect_pupil

eyes = list(np.load(sys.argv[1]).values())
for turn in map(int, sys.stdin):
    grey = eyes[turn % len(eyes)]
    if pupil := detect_pupil(grey):
        detect_limbus(grey, pupil["center"], pupil["ellipse"])
    print(flush=True)
