"""How quick templates and searches are, and what screening loses."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.matching.eyes import Eye
from benchmarks.speed.bench import decode, encode
from irispbt import Gallery, compare
from irispbt.matching.codes import Codes
from irispbt.matching.encoding import make_template
from irispbt.matching.screening import PASS_MARK
from irispbt.matching.template import EMPTY, RAYS, read_template, write_template
from irispbt.matching.thresholds import SEARCH_RATE, search_threshold

PIECES = 4
TURNS = 40, RAYS - 40  # rays: far past the roll that is allowed
ENCODED = 300
OPEN_IRIS_STRIPS = 6


def made_up_strangers(templates: list[bytes], count: int) -> Iterator[bytes]:
    """Each is spliced from quarters of real codes, every one mirrored or not, and turned."""
    codes = np.stack([read_template(template) for template in templates if template != EMPTY])
    mirrored = codes[..., ::-1].copy()
    mirrored[:, 0] ^= mirrored[:, 1] & np.uint64(0x5555_5555_5555_5555)  # the first filter is odd along a ring
    codes, rng, rays = np.concatenate([codes, mirrored]), np.random.default_rng(0), np.arange(RAYS)
    pieces = rays * PIECES // RAYS
    for _ in range(count):
        donors, turns = rng.integers(len(codes), size=PIECES), rng.integers(*TURNS, size=PIECES)
        yield write_template(codes[donors[pieces], :, (rays + turns[pieces]) % RAYS].T)


def seconds(work: Callable[[], object]) -> float:
    """Of this process's CPU, so that other programs do not count."""
    start = time.process_time()
    work()
    return time.process_time() - start


def measure_search(
    eyes: list[Eye], others: list[bytes], size: int, timed: int, open_iris: Path | None
) -> Iterator[str]:
    results = [eye.result for eye in eyes if eye.result]
    turns = [
        (
            seconds(partial(make_template, result.image, result.mask, result.pupil, result.iris)),
            seconds(partial(decode, encode(".png", result.image))),
            seconds(partial(compare, result.template, results[0].template)),
        )
        for result in results[:ENCODED]
    ]
    making, yardstick, comparing = np.median(turns, axis=0)
    yield f"Making a template: {1e3 * making:.2f} ms, {making / yardstick:.2f} Y (Y is {1e3 * yardstick:.2f} ms)"
    yield f"One `compare`: {1e3 * comparing:.3f} ms"

    gallery, enrolled = Gallery(), {}
    for eye in eyes:
        if eye.result and enrolled.setdefault(eye.identity, eye) is eye:
            gallery.add(eye.identity, eye.template)
    for number, template in enumerate(made_up_strangers(others, size - len(gallery))):
        gallery.add(f"stranger {number}", template)
    probes = [eye for eye in eyes if eye.result and enrolled[eye.identity] is not eye]

    # A mate that passes the screen is compared in full. So only one that fails it needs its search run.
    limit = search_threshold(SEARCH_RATE, len(gallery))
    found = [eye for eye in probes if compare(eye.template, enrolled[eye.identity].template).distance <= limit]
    marks = [Codes.of([eye.template]).screen(Codes.of([enrolled[eye.identity].template])) for eye in found]
    doubtful = [eye for eye, mark in zip(found, marks, strict=True) if mark < PASS_MARK]
    times, lost, wrong = [], 0, 0
    searched = [*doubtful, *(eye for eye in found[:: max(len(found) // timed, 1)][:timed] if eye not in doubtful)]
    for eye in searched:
        start = time.process_time()
        matches = {candidate.key for candidate in gallery.search(eye.template) if candidate.match}
        times.append(time.process_time() - start)
        lost += eye.identity not in matches
        wrong += bool(matches - {eye.identity})
    rate = len(gallery) / np.median(times)
    yield f"Searching {len(gallery):,} templates: {rate:,.0f} a second"
    yield f"Of {len(probes):,} probes, a full comparison finds {len(found):,} mates, and search loses {lost}"
    yield f"Searches in which a stranger matched: {wrong} of {len(searched)}"
    if open_iris:
        encoding, matching = time_open_iris(open_iris, eyes)
        yield f"open-iris: {1e3 * encoding:.0f} ms to encode, {1 / matching:.0f} comparisons a second"
        yield f"Search is {rate * matching:,.0f} times as quick"


def time_open_iris(python: Path, eyes: list[Eye]) -> tuple[float, float]:
    strips = [eye.result.normalized("open-iris") for eye in eyes[:: len(eyes) // OPEN_IRIS_STRIPS] if eye.result]
    with TemporaryDirectory() as folder:
        file = Path(folder, "strips.npz")
        np.savez(file, images=[strip.image for strip in strips], masks=[strip.mask for strip in strips])
        output = subprocess.check_output([python, "-I", Path(__file__).with_name("open_iris.py"), file])
    return tuple(json.loads(output))
