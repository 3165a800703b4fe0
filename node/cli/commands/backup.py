from pathlib import Path

import click

from node.cli.options import home_option
from node.home import Home


@click.command("backup")
@click.argument("path", type=click.Path(path_type=Path))
@home_option
def command(path: Path, home: Home) -> None:
    """Save the node's data to one file, also while it runs.

    PATH is the file, or a folder to put it in. It holds the node's key and its private records.
    """
    from node.catalog.backup import back_up

    click.echo(back_up(home, path))
