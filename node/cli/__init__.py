"""The `edumesh` command."""

from node.cli.root import main

__all__ = ["main"]
