import os
from collections.abc import Iterable

import click

from benchmarks.overload.floods import floods
from benchmarks.overload.limits import largest_images, refusals
from benchmarks.speed.figure import Figure
from benchmarks.speed.server import serving
from irispbt.service.process import allow_many_connections


def _report(figures: Iterable[Figure]) -> None:
    for figure in figures:
        click.echo(figure)


@click.command()
@click.option("--format", "image_format", type=click.Choice(["jpg", "png", "bmp"]), default="jpg", show_default=True)
@click.option("--smoke", is_flag=True, help="Run each part once and briefly, to see that it works.")
def main(image_format: str, smoke: bool) -> None:
    """Floods a real service on loopback. Needs Linux and two idle cores, and takes about ten minutes."""
    seconds, rounds = (2, 1) if smoke else (36, 3)
    allow_many_connections()  # the clients hold as many connections as the service does
    click.echo("The service on two cores, which its clients share")
    with serving(cores=2) as server:
        _report(floods(server, 2, seconds, image_format))
        _report(refusals(server))
        _report(largest_images(server, rounds))
    click.echo("The service on one core, and its clients on another")
    with serving(cores=1) as server:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        _report(floods(server, 1, seconds, image_format))


if __name__ == "__main__":
    main()
