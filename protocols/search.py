"""What one node asks of another in a search.

The asker reads the user's words as clauses, has every node count them, and weighs each clause by the sum of
the counts. A record's score then depends on the record and the weights alone, wherever it is held.
"""

from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from protocols.errors import ProtocolError

T = TypeVar("T")

VERSION = 1
PATH = "/peer/search"

MAX_WORDS = 32
MAX_CLAUSES = 160
MAX_VALUES = 100
MAX_DEPTH = 1000
MAX_CARDS = 100
MAX_FACET_VALUES = 300
MAX_WEIGHT = 10_000
MAX_VALUE_CHARACTERS = 1000
LEVELS = 32  # a record meets a clause to a degree from 1 to this, and scores the degree times the weight

Facet = Literal["type", "topic", "level", "year", "language", "licence"]
FACETS: tuple[Facet, ...] = ("type", "topic", "level", "year", "language", "licence")

Value = Annotated[str, Meta(max_length=MAX_VALUE_CHARACTERS)]
Values = Annotated[tuple[Value, ...], Meta(max_length=MAX_VALUES)]
Count = Annotated[int, Meta(ge=0, le=1 << 40)]
Id = Annotated[str, Meta(min_length=1, max_length=100)]


class Clause(Struct, frozen=True, omit_defaults=True):
    """`words` are folded and must follow each other; a `topic` or `type` is met by any of its values."""

    kind: Literal["words", "topic", "type"]
    values: Annotated[tuple[Value, ...], Meta(min_length=1, max_length=MAX_VALUES)]
    weight: Annotated[int, Meta(ge=0, le=MAX_WEIGHT)] = 0
    # The places of the query's words that it stands for.
    covers: Annotated[tuple[Annotated[int, Meta(ge=0, lt=MAX_WORDS)], ...], Meta(max_length=MAX_WORDS)] = ()
    role: Literal["optional", "required", "excluded"] = "optional"


class Request(Struct, frozen=True, omit_defaults=True):
    """A record matches if it passes the filters, obeys the roles, and covers `least` places."""

    version: int
    clauses: Annotated[tuple[Clause, ...], Meta(max_length=MAX_CLAUSES)] = ()
    least: Annotated[int, Meta(ge=0, le=MAX_WORDS)] = 0
    filters: dict[Facet, Values] = {}
    # What to reply with.
    census: bool = False
    depth: Annotated[int, Meta(ge=0, le=MAX_DEPTH)] = 0
    first_cards: Annotated[int, Meta(ge=0, le=MAX_CARDS)] = 0
    cards: Annotated[tuple[Id, ...], Meta(max_length=MAX_CARDS)] = ()
    facets: Annotated[tuple[Facet, ...], Meta(max_length=len(FACETS))] = ()
    recount: Values = ()  # topics, for when they were not among the most frequent


class Card(Struct, frozen=True, omit_defaults=True):
    """What a list shows of a record."""

    id: Id
    title: Value
    type: Value | None = None
    topics: Values = ()
    course: Value | None = None  # the last part of its IRI
    course_number: Value | None = None
    course_title: Value | None = None
    instructors: Values = ()
    year: Value | None = None
    term: Value | None = None
    level: Value | None = None
    language: Value | None = None
    licence: Value | None = None
    organisation: Value | None = None
    location: Annotated[str, Meta(max_length=8 * MAX_VALUE_CHARACTERS)] | None = None
    contact: Value | None = None
    excerpt: Values = ()  # plain and matching stretches by turns


Tally = Annotated[dict[Value, Count], Meta(max_length=MAX_FACET_VALUES)]


class Reply(Struct, omit_defaults=True):
    version: int
    # The census: all records, those that meet each clause, and words spelt like those that are rare.
    records: Count = 0
    counts: Annotated[list[Count], Meta(max_length=MAX_CLAUSES)] = []
    spellings: Annotated[dict[Value, Tally], Meta(max_length=MAX_WORDS)] = {}
    total: Count = 0
    ranking: Annotated[list[tuple[Id, Annotated[float, Meta(ge=0)]]], Meta(max_length=MAX_DEPTH)] = []
    cards: Annotated[list[Card], Meta(max_length=2 * MAX_CARDS)] = []
    facets: dict[Facet, Tally] = {}
    recounted: Tally = {}


class _Versioned(Struct):
    version: int


def read(body: bytes, kind: type[T]) -> T:
    try:
        if (version := msgspec.json.decode(body, type=_Versioned).version) != VERSION:
            raise ProtocolError(f"this node searches by version {VERSION} of the protocol, not {version}")
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ProtocolError(f"not a search {kind.__name__.lower()}: {error}") from None
