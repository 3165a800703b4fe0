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

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")

records_argument = click.argument("records", metavar="ID...", nargs=-1, required=True)

wider_audience_option = click.option(
    "--to",
    type=click.Choice(["members", "public"], case_sensitive=False),
    help="An audience for the record itself. Default: its source's.",
)
