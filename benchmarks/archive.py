"""Large archives: the time and memory of `segment`, `match` and `evaluate`, on two cores and on a Dask cluster."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import click
import cv2
import numpy as np

from benchmarks.speed.processes import command_on, run_command, watching_memory
from irispbt.datasets.folders import read_folders
from irispbt.formats.images import encode_png

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_FILES_PER_FOLDER = 1000


def fill(folder: Path, contents: Sequence[bytes], count: int, suffix: str) -> None:
    """With hard links to the contents in turn."""
    names = [folder / f"{n // _FILES_PER_FOLDER:04}" / f"capture-{n:07}{suffix}" for n in range(count)]
    for number, name in enumerate(names):
        name.parent.mkdir(parents=True, exist_ok=True)
        if number < len(contents):
            name.write_bytes(contents[number])
        else:
            name.hardlink_to(names[number % len(contents)])


def jpegs(folder: Path) -> list[bytes]:
    return [cv2.imencode(".jpg", sample.grey)[1].tobytes() for sample in read_folders([folder])]


def watched(*arguments: object) -> str:
    """The time, and the memory of the command and its workers together."""
    start = time.perf_counter()
    process = subprocess.Popen(command_on(2, *arguments), stdout=subprocess.DEVNULL)
    with process, watching_memory(process.pid, 0.5) as megabytes:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    if process.returncode:
        raise SystemExit(f"irispbt {arguments[0]} failed.")
    return f"{time.perf_counter() - start:.1f} s, {max(megabytes):.0f} MB"


@contextmanager
def two_workers(scratch: Path) -> Iterator[str]:
    found_in = scratch / "scheduler.json"
    common = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        found_in,
    ]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *role, *common], stderr=subprocess.DEVNULL)
        for role in (["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2)
    ]
    try:
        while not (found_in.exists() and found_in.read_text().endswith("}")):
            time.sleep(0.1)
        yield json.loads(found_in.read_text())["address"]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@click.group(help=__doc__)
@click.pass_context
def main(context: click.Context) -> None:
    context.obj = Path(context.with_resource(tempfile.TemporaryDirectory()))


@main.command()
@click.argument("folder", type=FOLDER)
@click.option("--count", default=500_000, show_default=True)
@click.pass_obj
def files(scratch: Path, folder: Path, count: int) -> None:
    """`segment` on a tenth of the count and on all. One file in 50 is an eye, and the rest are refused at once."""
    speck = encode_png(np.zeros((8, 8), np.uint8))
    contents = [data for eye in jpegs(folder)[:20] for data in (eye, *[speck] * 49)]
    for size in (count // 10, count):
        fill(scratch / f"in{size}", contents, size, ".img")
        command = "segment", scratch / f"in{size}", "--out", scratch / f"out{size}"
        click.echo(f"{size:,} files: {watched(*command)}; resumed when done: {watched(*command, '--resume')}")


@main.command()
@click.argument("folder", type=FOLDER)
@click.option("--count", default=6000, show_default=True)
@click.option("--rounds", default=3, show_default=True)
@click.pass_obj
def cluster(scratch: Path, folder: Path, count: int, rounds: int) -> None:
    """`segment` on the folder's eyes as JPEG, by two local workers and two Dask workers in turn."""
    fill(scratch / "in", jpegs(folder), count, ".jpg")
    with two_workers(scratch) as address:
        ways = {"local": ("--workers", 2), "Dask": ("--cluster", address)}
        seconds = {name: [] for name in ways}
        for turn in range(rounds):
            for name, options in ways.items():
                out = scratch / f"{name}{turn}"
                seconds[name].append(run_command("segment", scratch / "in", "--out", out, *options).seconds)
    rates = {name: count / median(times) for name, times in seconds.items()}
    written = sum(file.stat().st_size for file in (scratch / "local0").rglob("*") if file.is_file())
    click.echo(
        f"Files a second: local {rates['local']:.0f}, Dask {rates['Dask']:.0f}; {written / count:.0f} bytes each"
    )


@main.command()
@click.argument("folders", nargs=-1, required=True, type=FOLDER)
@click.pass_obj
def pairs(scratch: Path, folders: tuple[Path, ...]) -> None:
    """`match` on the templates of the folders' eyes, each as it is and mirrored and upside down."""
    (scratch / "in").mkdir()
    for number, sample in enumerate(read_folders(folders)):
        for name, grey in {"a": sample.grey, "b": sample.grey[:, ::-1], "c": sample.grey[::-1]}.items():
            cv2.imwrite(str(scratch / "in" / f"{name}{number}.bmp"), grey)
    run_command("segment", scratch / "in", "--out", scratch / "out", "--include", "template")
    eyes = sum(1 for _ in (scratch / "out/templates").iterdir())
    seconds = run_command("match", scratch / "out/templates", "--out", scratch / "pairs.csv").seconds
    click.echo(f"{eyes:,} eyes in {seconds:.1f} s: {eyes * (eyes - 1) / 2 / seconds:,.0f} pairs a second")


@main.command()
@click.argument("folder", type=FOLDER)
@click.option("--count", default=20_000, show_default=True)
@click.pass_obj
def evaluate(scratch: Path, folder: Path, count: int) -> None:
    """`evaluate`, with its pictures, on copies of a folder's images and regions, ten to a subject."""
    samples, data = read_folders([folder]), scratch / "data"
    fill(data / "images", [encode_png(sample.grey) for sample in samples], count, ".png")
    fill(data / "regions", [encode_png(sample.region) for sample in samples], count, ".png")
    names = sorted(path.relative_to(data / "images") for path in data.glob("images/*/*"))
    rows = (f"{name},s{number % len(samples)}-{number // len(samples) // 10}" for number, name in enumerate(names))
    (data / "labels.csv").write_text("\n".join(["image,subject", *rows]))
    click.echo(f"{count:,} images: {watched('evaluate', data, '--out', scratch / 'out')}")


if __name__ == "__main__":
    main()
