import os
import platform
import re
import tempfile
from pathlib import Path

import click
import cv2

from benchmarks.speed import commands, features, files, library, service
from benchmarks.speed.bench import Bench

ROWS = {
    "segment": library.segment,
    "stages": library.stages,
    "peer": library.peer,
    "latency": service.latency,
    "throughput": service.throughput,
    "clients": service.clients,
    "batch": commands.batch,
    "photo": files.photo,
    "launch": service.launch,
    "memory": service.memory,
    "formats": files.formats,
    "sizes": library.frame_sizes,
    "colour": features.colour,
    "library": features.library,
    "remote": features.remote,
    "decision": features.decision,
    "commands": commands.other_commands,
    "video": commands.video,
    "adapt": commands.adapt,
    "train": commands.train,
}
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("folder", required=False, type=_FOLDER)
@click.option("--no-iris", type=_FOLDER, help="Images without an iris.  [default: rendered closed eyes]")
@click.option(
    "--row",
    "rows",
    multiple=True,
    type=click.Choice(list(ROWS)),
    help="Repeatable.  [default: all but adapt and train]",
)
@click.option("--smoke", is_flag=True, help="Only check that the rows run; the figures mean nothing.")
def main(folder: Path | None, no_iris: Path | None, rows: tuple[str, ...], smoke: bool) -> None:
    """Time irispbt on the images in FOLDER, or on rendered eyes. Needs Linux and wrk.

    Y is the time that cv2.imdecode takes to read those images, at 640×480, from PNG.
    """
    cv2.setNumThreads(1)
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    print(f"{names[0]}, {len(os.sched_getaffinity(0))} cores, Python {platform.python_version()}")
    if smoke:
        print("A smoke run: too short for its figures or verdicts to mean anything.")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(folder, no_iris, smoke, Path(scratch))
        # Also compiles the kernels, so that no row but `launch` pays for that.
        print(f"{len(bench.eyes)} images from {folder or 'the renderer'}, {len(bench.answered_eyes)} answered\n")
        for row in rows or [name for name in ROWS if name not in ("adapt", "train")]:
            for figure in ROWS[row](bench):
                print(figure, flush=True)


if __name__ == "__main__":
    main()
