import click

from node.cli.options import home_option
from node.cli.terminal import plain, say
from node.home import Home


@click.group("token")
def command() -> None:
    """Give, list and revoke curators' tokens."""


@command.command("add")
@click.argument("name")
@home_option
def add(name: str, home: Home) -> None:
    """Print a new token for a curator."""
    from node.catalog.store import Catalog
    from node.catalog.tokens import issue_token

    with Catalog.open(home).write() as catalog:
        token = issue_token(catalog, name)
    click.echo(token)
    say("It is shown only this once. The curator signs in with it at /review.")


@command.command("list")
@home_option
def list_(home: Home) -> None:
    """List the curators who have a token."""
    from node.catalog.store import Catalog
    from node.catalog.tokens import curators

    with Catalog.open(home).read() as catalog:
        for curator in curators(catalog):
            click.echo(f"{plain(curator.name)}  since {curator.since:%Y-%m-%d}")


@command.command("revoke")
@click.argument("name")
@home_option
def revoke(name: str, home: Home) -> None:
    """End a curator's token at once. Their decisions stay."""
    from node.catalog.store import Catalog
    from node.catalog.tokens import revoke_token

    with Catalog.open(home).write() as catalog:
        revoke_token(catalog, name)
    say(f"The token of {plain(name)} is revoked.")
