from pathlib import Path

import click

from node.cli.options import home_option
from node.cli.terminal import counted, say
from node.home import Home


@click.command("restore")
@click.argument("path", type=click.Path(path_type=Path))
@home_option
def command(path: Path, home: Home) -> None:
    """Bring back records, decisions and identity from a backup.

    The node must be stopped. What its home held before is moved aside, not deleted.
    """
    from node.catalog.audience import Audience
    from node.catalog.backup import restore
    from node.catalog.store import Catalog

    aside = restore(home, path)
    with Catalog.open(home).read() as catalog:
        view = catalog.view(Audience.PRIVATE)
        click.echo(f"Restored {counted(view.count, 'record')} under {view.base}.")
    if aside:
        say(f"What the home held before is in {aside}; delete it when you are sure.")
    say("Whatever was withdrawn, erased or made private since the backup must be taken back again.")
