"""A peer as the rest of the node sees it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from node.errors import EdumeshError


@dataclass(frozen=True)
class Peer:
    id: str
    name: str
    url: str
    base: str  # of its IRIs; until one is proven, a URN that no record lies under
    plain: bool = False  # a SPARQL endpoint that is no node
    up: bool = True


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Mirror(NamedTuple):
    store: Path  # for `pyoxigraph.Store.read_only`
    age_seconds: float  # since the origin last confirmed it


class PeerFailure(EdumeshError):
    """A peer gave no usable reply. The text names the cause, and may be shown to whoever asked."""


class UntrustedRequest(EdumeshError):
    """A request claims to come from a peer, and cannot be believed."""
