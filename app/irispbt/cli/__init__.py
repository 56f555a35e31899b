"""The `irispbt` command. Each subcommand is the command of the same name in the module of the same name."""

import errno
import logging
import os
from importlib import import_module
from typing import Any

import click

from irispbt.errors import IrisError

_COMMANDS = ("serve", "segment", "match", "label", "adapt", "train", "evaluate", "render")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except IrisError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.filename is not None:
                raise click.ClickException(f"{error.filename}: {error.strerror}.") from error
            if error.errno in _NO_ROOM:  # a failed write does not name its file
                raise click.ClickException(f"An output could not be written: {error.strerror}.") from error
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="irispbt")
def main() -> None:
    """Iris segmentation with probabilistic boosting trees."""
    # A damaged file gets a line of our own. OpenCV reads this as it is imported.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)
