"""Finds the commands, and turns expected errors into one line and exit status 1."""

import errno
import pkgutil
from importlib import import_module
from typing import Any

import click

from node.cli import commands
from node.errors import EXPECTED


class _Commands(click.Group):
    """Each module of `node.cli.commands` holds one `command`, and is imported only when it is needed."""

    def _modules(self) -> dict[str, str]:
        return {module.name.rstrip("_"): module.name for module in pkgutil.iter_modules(commands.__path__)}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = self._modules().get(cmd_name)
        return import_module(f"{commands.__name__}.{module}").command if module else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except EXPECTED as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


@click.group("edumesh", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="edumesh")
def main() -> None:
    """Describe course material, publish it as RDF, and query a network of institutions."""
