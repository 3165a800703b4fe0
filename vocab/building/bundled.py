"""Rebuilds the vocabulary in the package: `python -m vocab.building.bundled DUMP…`."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click

from vocab.building.builder import Recipe, build_vocabulary
from vocab.building.workers import Workers
from vocab.bundle import pack
from vocab.errors import VocabularyError
from vocab.library import BUNDLE, vocabulary_path
from vocab.store import Vocabulary

RECIPE = Recipe(hold_out=100, merge_twins=True)
_WORKERS = 2


@click.command()
@click.argument(
    "dumps", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
def main(dumps: tuple[Path, ...]) -> None:
    """Rebuild the bundled vocabulary from the English DUMPS."""
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(_WORKERS) as executor:
        try:
            summary = build_vocabulary(dumps, Path(scratch), Workers(executor, _WORKERS), RECIPE).summary
        except VocabularyError as error:
            raise click.ClickException(str(error)) from error
        if summary is None or summary.language != BUNDLE.stem:
            raise click.ClickException("the dumps hold no English article")
        pack(Vocabulary(vocabulary_path(Path(scratch), summary.language)), BUNDLE)
    click.echo(f"{BUNDLE}: {summary.topics:,} topics, {BUNDLE.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
