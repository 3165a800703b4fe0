"""What one node asks of another while it gathers the triples for a query. The reply is N-Triples."""

import re
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from protocols.errors import ProtocolError
from protocols.namespaces import EM
from protocols.sparql.outline import Pattern

VERSION = 1
PATH = "/peer/fragments"
GENERATION_HEADER = "Edumesh-Generation"
TALLY_TERMS = f"<{EM}tally"  # how they begin
TALLY_COUNT = f"{TALLY_TERMS}Count>"
_VARIABLE = re.compile(r"^\?[\w\x80-\U0010ffff]+\Z")
_Variable = Annotated[str, Meta(pattern=_VARIABLE.pattern)]


def tally_key(number: int) -> str:
    return f"{TALLY_TERMS}Key{number}>"


class Tally(Struct, frozen=True):
    """Asks for the number of solutions, or of their subjects, for each combination of the keys' values."""

    keys: tuple[_Variable, ...]
    subjects: bool = False


class Fragment(Struct, frozen=True, omit_defaults=True):
    """The triples in the solutions of patterns that share one subject. Terms and expressions are SPARQL."""

    patterns: Annotated[tuple[Pattern, ...], Meta(min_length=1)]
    filters: tuple[str, ...] = ()
    # `variable` takes only the given values, or only the subjects that earlier fragments found.
    variable: _Variable | None = None
    values: tuple[str, ...] = ()
    subjects_of: tuple[Annotated[int, Meta(ge=0)], ...] = ()
    order: tuple[str, ...] = ()
    limit: Annotated[int, Meta(ge=0)] | None = None
    tally: Tally | None = None

    @property
    def subject(self) -> str:
        return self.patterns[0].subject


class _Versioned(Struct):
    version: int


class FragmentRequest(Struct, frozen=True):
    version: int
    seconds: Annotated[float, Meta(gt=0)]
    fragments: list[Fragment]


def write_request(fragments: list[Fragment], seconds: float) -> bytes:
    return msgspec.json.encode(FragmentRequest(VERSION, seconds, fragments))


def read_request(body: bytes) -> FragmentRequest:
    try:
        if (version := msgspec.json.decode(body, type=_Versioned).version) != VERSION:
            raise ProtocolError(f"this node reads fragment requests of version {VERSION}, not {version}")
        request = msgspec.json.decode(body, type=FragmentRequest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ProtocolError(f"not a fragment request: {error}") from None
    for number, fragment in enumerate(request.fragments):
        if not all(map(all, fragment.patterns)):
            raise ProtocolError(f"fragment {number} has an empty term")
        if fragment.tally and not _VARIABLE.match(fragment.subject):
            raise ProtocolError(f"fragment {number} counts subjects that are no variable")
        if any(place >= number for place in fragment.subjects_of):
            raise ProtocolError(f"fragment {number} builds on one that does not come before it")
    return request
