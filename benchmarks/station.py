"""`segment_eyes`, `track` and small records: how right and how quick, on one core."""

import csv
import time
from contextlib import suppress
from pathlib import Path

import click
import cv2
import numpy as np

from benchmarks.matching.eyes import distances
from irispbt import Circle, NoIrisError, Segmenter
from irispbt.datasets.folders import read_folders
from irispbt.formats.limits import MAX_PIXELS
from irispbt.formats.video import read_frames
from irispbt.geometry import circle_gap
from irispbt.matching.template import EMPTY

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
SCANNER_FRAME = 1728, 2352
STEADY = 0.03  # iris radii
RECORD_BYTES, FALSE_MATCHES = 3500, 1e-4


def timed(call, *arguments):
    """Its result, or None for a refusal, and its seconds of CPU."""
    start, result = time.process_time(), None
    with suppress(NoIrisError):
        result = call(*arguments)
    return result, time.process_time() - start


def agrees(found, alone, left=0, top=0):
    rings = (found.pupil, alone.pupil), (found.iris, alone.iris)
    gaps = (circle_gap(one, Circle(other.x + left, other.y + top, other.radius)) for one, other in rings)
    return max(gaps) < STEADY * alone.iris.radius


@click.group(help=__doc__)
@click.option("--model", type=click.Path(path_type=Path), help="A model file.  [default: the bundled one]")
@click.pass_context
def main(context, model):
    cv2.setNumThreads(1)
    context.obj = Segmenter(model)
    context.obj.warm_up()


@main.command()
@click.argument("folder", type=FOLDER)
@click.pass_obj
def pairs(segmenter, folder):
    """Sets the folder's eyes, two at a time, in a scanner's frame of noisy grey."""
    greys, rng, rows = [sample.grey for sample in read_folders([folder])], np.random.default_rng(0), []
    noise = rng.normal(0, 3, SCANNER_FRAME).astype(np.float32)
    for two in rng.permutation(len(greys))[: len(greys) // 2 * 2].reshape(-1, 2):
        frame = cv2.convertScaleAbs(noise + float(greys[two[0]].mean()))
        corners = [(int(rng.integers(left, left + 250)), int(rng.integers(450, 800))) for left in (150, 1300)]
        for index, (left, top) in zip(two, corners, strict=True):
            frame[top:, left:][: len(greys[index]), : greys[index].shape[1]] = greys[index]
        alone, alone_seconds = zip(*(timed(segmenter.segment, greys[index]) for index in two), strict=True)
        eyes, seconds = timed(segmenter.segment_eyes, frame)
        both = [eye.eye for eye in eyes or ()] == ["right", "left"]
        close = both and all(
            one and agrees(eye.result, one, *at) for eye, one, at in zip(eyes, alone, corners, strict=True)
        )
        rows.append((both, close, seconds, np.mean(alone_seconds)))
    both, close, seconds, alone_seconds = np.array(rows).T
    print(f"{len(rows)} pairs: both eyes in {both.mean():.1%}, and with the lone eyes' circles in {close.mean():.1%}")
    print(f"{1000 * np.median(seconds):.1f} ms, {np.median(seconds) / np.median(alone_seconds):.1f} times one eye's")


@main.command()
@click.argument("folder", type=FOLDER)
@click.pass_obj
def portraits(segmenter, folder):
    """labels.csv has `iris_boxes`: left, top, right and bottom, with a semicolon between the irises."""
    found = false = wanted = 0
    ratios = []
    for row in csv.DictReader((folder / "labels.csv").read_text().splitlines()):
        data = np.fromfile(folder / "images" / row["image"], np.uint8)
        picture, decoding = timed(cv2.imdecode, data, cv2.IMREAD_COLOR_RGB)
        eyes, seconds = timed(segmenter.segment_eyes, picture)
        boxes = np.array([box.split() for box in row["iris_boxes"].split(";")], float)
        labels = [
            Circle((left + right) / 2, (top + bottom) / 2, (right - left) / 2) for left, top, right, bottom in boxes
        ]
        hits = sum(any(circle_gap(eye.result.iris, one) < 0.6 * one.radius for one in labels) for eye in eyes or ())
        found, false, wanted = found + hits, false + len(eyes or ()) - hits, wanted + len(labels)
        ratios.append(seconds / decoding)
    print(f"{found} of {wanted} irises, {false} false; median time {np.median(ratios):.2f} times that of decoding")


@main.command()
@click.argument("folders", nargs=-1, type=FOLDER)
@click.pass_obj
def answered(segmenter, folders):
    """How many images `segment_eyes` finds an eye in."""
    files = [file for folder in folders for file in (folder / "images").iterdir()]
    print(f"{sum(bool(timed(segmenter.segment_eyes, file)[0]) for file in files)} of {len(files)} answered")


@main.command()
@click.argument("video", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.pass_obj
def track(segmenter, video):
    """Takes turns with `segment` on each frame."""
    frames = [frame for _, frame in read_frames(video, MAX_PIXELS)]
    tracked = segmenter.track(frames)
    rows = [(*timed(lambda: next(tracked).result), *timed(segmenter.segment, frame)) for frame in frames]
    followed, seconds, alone, alone_seconds = zip(*rows, strict=True)
    close = [agrees(one, other) for one, other in zip(followed, alone, strict=True) if one and other]
    print(f"{len(frames)} frames: track answers {sum(map(bool, followed))} and segment {sum(map(bool, alone))}")
    print(f"circles agree in {np.mean(close):.1%}; {sum(seconds) / sum(alone_seconds):.2f} times segment's time")


@main.command()
@click.argument("folder", type=FOLDER)
@click.pass_obj
def records(segmenter, folder):
    """False non-matches among the acceptable captures, as they are and as small records of kind 7."""
    eyes, plain, small = [], [], []
    for sample in read_folders([folder]):
        if (result := timed(segmenter.segment, sample.grey)[0]) and result.quality.acceptable:
            again = timed(segmenter.segment, result.record("cropped_masked", max_bytes=RECORD_BYTES))[0]
            eyes.append(f"{sample.subject} {sample.eye}")
            plain.append(result.template)
            small.append(again.template if again else EMPTY)
    same, pair = np.equal.outer(eyes, eyes), np.tri(len(eyes), k=-1, dtype=bool)
    for name, templates in (("plain", plain), (f"{RECORD_BYTES} bytes", small)):
        apart = distances(templates)
        missed = apart[same & pair] >= np.quantile(apart[~same & pair], FALSE_MATCHES)
        print(f"{len(eyes)} captures, {name}: {missed.mean():.2%} at one false match in {1 / FALSE_MATCHES:,.0f}")


if __name__ == "__main__":
    main()
