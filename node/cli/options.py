"""Options that several commands share."""

from pathlib import Path

import click

from node.home import Home


def _as_home(ctx: click.Context, parameter: click.Parameter, folder: Path | None) -> Home:
    return Home(folder.expanduser().absolute()) if folder else Home.default()


home_option = click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="EDUMESH_HOME",
    callback=_as_home,
    metavar="DIR",
    help="The node's data folder. Default: EDUMESH_HOME, else the platform's data folder.",
)
