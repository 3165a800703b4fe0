"""Picks articles out of dumps by title."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from vocab.dumps.batches import read_batches
from vocab.dumps.pages import read_site
from vocab.dumps.wikitext import Article, read_article


def find_articles(dumps: Sequence[Path], titles: Collection[str]) -> Iterator[Article]:
    """In the order of the dumps. Titles that they lack are left out."""
    wanted = set(titles)
    for dump in dumps:
        site = read_site(dump)
        for batch in read_batches(dump, site):
            if not wanted:
                return
            for page in batch.pages():
                if page.title in wanted and page.redirect is None:
                    wanted.remove(page.title)
                    yield read_article(page.title, page.text, site)
