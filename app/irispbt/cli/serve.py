"""`irispbt serve`."""

import os

import click

lazy from irispbt.service.server import run
lazy from irispbt.service.settings import read_settings


@click.command()
@click.option("--host", help="The address to listen on.  [default: IRISPBT_HOST, or 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="The port.  [default: IRISPBT_PORT, or 8000]")
def serve(host: str | None, port: int | None) -> None:
    """Run the HTTP service.

    Its other settings are IRISPBT_* environment variables: see docs/api.md.
    """
    # Each request has one thread. BLAS would start one per core, and reads this only as numpy is imported.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    given = {"host": host, "port": port}
    run(read_settings(**{name: value for name, value in given.items() if value is not None}))
