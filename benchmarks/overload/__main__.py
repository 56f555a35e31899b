import click

from benchmarks.overload.flood import flood
from benchmarks.overload.limits import largest_images, refusals
from benchmarks.overload.recovery import recovery
from benchmarks.speed.server import serving
from irispbt.service.process import allow_many_connections


@click.command()
@click.option("--smoke", is_flag=True, help="Run each part once and briefly, to see that it works.")
def main(smoke: bool) -> None:
    """Floods a real service on loopback. Needs Linux and two idle cores, and takes about two minutes."""
    seconds, rounds = (2, 1) if smoke else (10, 3)
    allow_many_connections()  # the clients hold as many as the service does
    with serving(cores=2) as server:
        for part in (
            flood(server, rounds, seconds),
            refusals(server),
            largest_images(server, rounds),
            recovery(server),
        ):
            for figure in part:
                click.echo(figure)


if __name__ == "__main__":
    main()
