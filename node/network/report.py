"""The operator's list of peers, from the running node or from what it has stored."""

import asyncio
import contextlib
from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta, Struct

from node.catalog.audience import Audience
from node.network.memory import Memory
from node.network.network import Network
from node.network.peer import Peer, PeerFailure
from node.network.transport import MAX_MESSAGE_BYTES, decoded

_COUNT_SECONDS = 3


class Standing(Struct, frozen=True):
    id: str
    name: str
    url: str
    state: str  # up, down, blocked or removed; unknown while the node is stopped
    tie: str = ""
    records: int | None = None
    latency_ms: float | None = None
    last_contact: datetime | None = None
    fault: str = ""
    mirror_age_seconds: int | None = None


class _Status(Struct):
    resources: Annotated[int, Meta(ge=0, le=1 << 53)]


def _moment(seconds: float) -> datetime | None:
    return datetime.fromtimestamp(int(seconds), UTC) if seconds else None


async def live_standings(network: Network) -> list[Standing]:
    return await asyncio.gather(*(_standing(network, peer) for peer in network.peers()))


async def _standing(network: Network, peer: Peer) -> Standing:
    liveness, contact = network.roster.liveness(peer.id), network.directory.contacts.get(peer.id)
    if contact:
        with contextlib.suppress(PeerFailure, TimeoutError):
            async with asyncio.timeout(_COUNT_SECONDS):
                reply = await network.request(
                    peer, "GET", "/api/status", viewer=Audience.PRIVATE, max_bytes=MAX_MESSAGE_BYTES
                )
            contact.known.records = decoded(reply, _Status).resources
        tie, records = str(contact.tie), contact.known.records
        latency, last_contact = contact.latency_seconds, contact.known.last_contact
    else:
        seed = network.roster.seeds[peer.id]
        tie, records = "endpoint" if seed.plain else "seed", None
        latency, last_contact = seed.latency_seconds, seed.last_contact
    async with network.mirror(peer, Audience.PRIVATE) as mirror:
        age = int(mirror.age_seconds) if mirror else None
    up = peer.up and liveness.up
    latency_ms = round(latency * 1000, 1) if up and latency is not None else None
    state = "up" if up else "down"
    return Standing(
        peer.id,
        peer.name,
        peer.url,
        state,
        tie,
        records,
        latency_ms,
        _moment(last_contact),
        liveness.fault,
        age,
    )


def stored_standings(memory: Memory) -> list[Standing]:
    out = {one.id for one in expelled(memory)}
    stored = ((known.card.unchecked(), known) for known in memory.peers.values())
    return [
        Standing(
            card.id,
            card.name,
            card.url,
            "unknown",
            records=known.records,
            last_contact=_moment(known.last_contact),
        )
        for card, known in stored
        if card.id not in out
    ]


def expelled(memory: Memory) -> list[Standing]:
    blocked = [
        Standing(one.id, one.name, "".join(one.places[-1:]), "blocked") for one in memory.blocks.values()
    ]
    return blocked + [
        Standing(one.member, "", "".join(one.places[-1:]), "removed") for one in memory.removals()
    ]
