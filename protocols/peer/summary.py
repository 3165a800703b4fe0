"""A summary of a node's triples, from which a query learns whom it need not ask."""

import hashlib
import struct
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from msgspec import Struct
from pyoxigraph import Triple

from protocols.namespaces import DCTERMS, OA, RDF, SCHEMA, SKOS

# The properties whose values are listed too. None has numbers or dates, which stores write in their own way.
ITEMISED = frozenset(
    {
        RDF + "type",
        DCTERMS + "type",
        DCTERMS + "subject",
        DCTERMS + "language",
        DCTERMS + "publisher",
        SCHEMA + "learningResourceType",
        SCHEMA + "educationalLevel",
        SKOS + "prefLabel",
        OA + "hasBody",
        OA + "hasTarget",
    }
)
_ITEMISED_TERMS = frozenset(f"<{iri}>" for iri in ITEMISED)
_MARK = struct.Struct("4s")


def _mark(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[: _MARK.size]


def marks_of(triples: Iterable[Triple]) -> bytes:
    keys = set()
    for triple in triples:
        keys.add(predicate := str(triple.predicate))
        if predicate in _ITEMISED_TERMS:
            keys.add(f"{predicate} {triple.object}")
    return b"".join({_mark(key) for key in keys})


def each_mark(marks: bytes) -> Iterator[bytes]:
    return (mark for (mark,) in _MARK.iter_unpack(marks))


class Summary(Struct, frozen=True):
    """It may claim what the node lacks, but never denies what the node holds."""

    state: str  # changes with anything that the asker can see
    itemised: frozenset[str]
    marks: bytes  # sorted

    def __post_init__(self) -> None:
        if len(self.marks) % _MARK.size:
            raise ValueError("its marks are cut off")

    @classmethod
    def of(cls, state: str, marks: Iterable[bytes]) -> "Summary":
        return cls(state, ITEMISED, b"".join(sorted(marks)))

    def may_hold(self, predicate: object, object: object = None) -> bool:
        """Each is a pyoxigraph term, or None for any."""
        if predicate is None:
            return True
        itemised = object is not None and str(predicate)[1:-1] in self.itemised
        wanted, count = _mark(f"{predicate} {object}" if itemised else str(predicate)), len(self.marks) // 4
        return self._at(bisect_left(range(count), wanted, key=self._at)) == wanted

    def _at(self, index: int) -> bytes:
        return self.marks[index * _MARK.size : (index + 1) * _MARK.size]
