"""What the quality gate is worth to a matcher, on a data folder whose labels.csv names subjects and eyes.

Prints two tables: how recognition falls with blur, and how the equal error rate falls when images are turned away.
"""

from pathlib import Path

import click
import cv2
import numpy as np

from irispbt import IrisError, NoIrisError, Result, Segmenter
from irispbt.arrays import Grey
from irispbt.datasets.folders import read_folders
from irispbt.evaluation.recognition import can_match, distances, recognition
from irispbt.matching.template import EMPTY

BLURS = (0, 1, 2, 3, 4, 5, 6)  # a Gaussian's σ, in pixels
FALSE_ACCEPTS = 0.001
TURNED_AWAY = 0.1


def segment_all(segmenter: Segmenter, images: list[Grey]) -> tuple[list[Result | None], list[bytes]]:
    results, codes = [], []
    for grey in images:
        try:
            result = segmenter.segment(grey)
        except NoIrisError:
            result = None
        results.append(result)
        codes.append(result.template if result else EMPTY)
    return results, codes


def print_blur_table(segmenter: Segmenter, images: list[Grey], enrolled: list[bytes], eyes: np.ndarray) -> None:
    """Each image is blurred, segmented again, and compared with every other image as it was captured."""
    click.echo("| Blur σ, px | Answered, % | Median sharpness | Called `blurred`, % | False rejects, % |")
    click.echo("|---|---|---|---|---|")
    count, same = len(images), eyes[:, None] == eyes
    for sigma in BLURS:
        blurred = [cv2.GaussianBlur(grey, (0, 0), sigma) for grey in images] if sigma else images
        results, codes = segment_all(segmenter, blurred)
        qualities = [result.quality for result in results if result]
        if not qualities:
            break
        distance = distances([*codes, *enrolled])[:count, count:]
        compared = np.outer([code != EMPTY for code in codes], [code != EMPTY for code in enrolled]) & ~np.eye(
            count, dtype=bool
        )
        rejected = distance[compared & same] >= np.quantile(distance[compared & ~same], FALSE_ACCEPTS)
        sharpness = np.median([quality.sharpness for quality in qualities])
        flagged = np.mean([any(issue.code == "blurred" for issue in quality.issues) for quality in qualities])
        answered = len(qualities) / count
        click.echo(
            f"| {sigma} | {100 * answered:.0f} | {sharpness:.2g} | {100 * flagged:.0f} | {100 * rejected.mean():.1f} |"
        )


def print_gate_table(results: list[Result | None], codes: list[bytes], eyes: np.ndarray) -> None:
    """A refused image matches nothing, and is the first to be turned away."""

    def all_but_the_worst(measure: str) -> np.ndarray:
        scores = [getattr(result.quality, measure) or 0 if result else -1 for result in results]
        return np.argsort(scores, kind="stable")[round(TURNED_AWAY * len(results)) :]

    gates = {
        "Nothing": np.arange(len(results)),
        "Refused images": np.flatnonzero([result is not None for result in results]),
        f"The worst {TURNED_AWAY:.0%} by `usable_iris_area`": all_but_the_worst("usable_iris_area"),
        f"The worst {TURNED_AWAY:.0%} by `sharpness`": all_but_the_worst("sharpness"),
        "All that are not `acceptable`": np.flatnonzero(
            [bool(result and result.quality.acceptable) for result in results]
        ),
    }
    click.echo("| Turned away | Images kept | EER, % |\n|---|---|---|")
    for name, kept in gates.items():
        has_pairs = 1 < len(set(eyes[kept])) < len(kept)
        eer = f"{recognition([codes[index] for index in kept], eyes[kept].tolist()).eer:.2f}" if has_pairs else "–"
        click.echo(f"| {name} | {len(kept)} | {eer} |")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", type=click.Path(path_type=Path), help="A model file.  [default: the bundled one]")
def main(folder: Path, model: Path | None) -> None:
    try:
        segmenter, samples = Segmenter(model), read_folders([folder])
    except IrisError as error:
        raise click.ClickException(str(error)) from error
    eyes = np.array([f"{sample.subject} {sample.eye}" for sample in samples])
    if not can_match(eyes.tolist()):
        raise click.ClickException(f"{folder} has too few eyes, or too few images of each, to measure recognition.")
    images = [sample.grey for sample in samples]
    results, codes = segment_all(segmenter, images)
    click.echo(f"{len(images)} images of {len(set(eyes))} eyes, with model {segmenter.model_name}\n")
    print_blur_table(segmenter, images, codes, eyes)
    click.echo()
    print_gate_table(results, codes, eyes)


if __name__ == "__main__":
    main()
