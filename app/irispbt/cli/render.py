"""`irispbt render`."""

from pathlib import Path

import click

lazy from irispbt.training.rendering.folder import write_rendered_folder


@click.command()
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A new or empty folder.")
@click.option("--count", default=100, show_default=True, type=click.IntRange(min=1), help="How many eyes.")
@click.option("--seed", default=0, show_default=True, type=click.IntRange(min=0), help="Picks the series of eyes.")
@click.option("--hard", is_flag=True, help="Add colour, make-up, disease, spectacles, side gaze and blinks.")
def render(out: Path, count: int, seed: int, hard: bool) -> None:
    """Write synthetic eyes with exact labels, as a data folder."""
    write_rendered_folder(out, count, seed, hard)
    click.echo(f"Wrote {count} eyes to {out}")
