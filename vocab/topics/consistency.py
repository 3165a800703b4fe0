"""Agreement between indexers (Rolling, 1981), with titles compared as the topics that they name."""

import re
from collections.abc import Iterable, Set
from urllib.parse import unquote

from vocab.store import Vocabulary

_DASHES = re.compile(r"[-‐‑‒–—−_\s]+")


def resolve(vocabulary: Vocabulary, title: str) -> int | None:
    """The topic of a title as people type it: through redirects, and with any kind of dash."""
    spellings = (title, title.replace("-", "–"), title.replace("–", "-"), _DASHES.sub(" ", title))
    return next((topic for spelling in spellings if (topic := vocabulary.topic(spelling)) is not None), None)


def resolve_uri(vocabulary: Vocabulary, uri: str) -> int | None:
    base = vocabulary.summary.base_uri
    return vocabulary.topic(unquote(uri.removeprefix(base))) if uri.startswith(base) else None


def comparable(title: str) -> str:
    return _DASHES.sub(" ", title).casefold()


def canonical(vocabulary: Vocabulary, titles: Iterable[str]) -> frozenset[str]:
    """A title that the vocabulary lacks stays in the set, where it can only count as a miss."""
    resolved = ((title, resolve(vocabulary, title)) for title in titles)
    return frozenset(
        comparable(title if topic is None else vocabulary.title(topic)) for title, topic in resolved
    )


def consistency(ours: Set[str], theirs: Set[str]) -> float:
    """2C / (A + B). Two indexers who both find nothing agree."""
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else 1.0
