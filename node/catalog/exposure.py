"""What a source shows, or would show if it were shared, and what it holds back."""

from collections.abc import Iterator
from typing import NamedTuple

from node.catalog import sharing
from node.catalog.entry import Entry, Source
from node.catalog.reading import Reading
from protocols.record import Field, first_value


class Exposure(NamedTuple):
    entry: Entry
    title: str
    type: str
    standing: sharing.Standing


def exposure_of(catalog: Reading, entry: Entry, source: Source | None = None) -> Exposure | None:
    """None for an entry that makes no record. `source` may be a state of it that is not stored yet."""
    source = source or catalog.source_of(entry)
    if not (assertions := sharing.settled(entry, source, catalog.policy)):
        return None
    title, type_ = first_value(assertions, Field.TITLE), first_value(assertions, Field.TYPE)
    return Exposure(entry, title or "", type_ or "unknown", sharing.standing(entry, source, type_))


def exposures(catalog: Reading, source: Source) -> Iterator[Exposure]:
    return filter(None, (exposure_of(catalog, entry, source) for entry in catalog.entries(source.id)))
