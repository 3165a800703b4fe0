"""The node's place in the network."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from aiohttp import web

from node.catalog.audience import Audience
from node.home import Home
from node.network.peer import Mirror, Peer, PeerFailure, Reply, UntrustedRequest
from node.settings import Settings
from protocols.peer.summary import Summary

__all__ = ["Network", "PeerFailure", "Reply", "UntrustedRequest"]


class Network:
    def __init__(self, home: Home, settings: Settings, url: str) -> None:
        self.id = url

    @asynccontextmanager
    async def running(self) -> AsyncIterator["Network"]:
        yield self

    def peers(self) -> list[Peer]:
        return []

    async def request(
        self,
        peer: Peer,
        method: str,
        path: str,
        *,
        viewer: Audience,
        params: Mapping[str, str] | None = None,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        max_bytes: int,
    ) -> Reply:
        raise PeerFailure("it is no longer a peer")

    def report_timeout(self, peer: Peer) -> None:
        pass

    async def audience_of(self, request: web.Request) -> Audience | None:
        return None

    def summary(self, peer: Peer, viewer: Audience) -> Summary | None:
        return None

    async def current_summary(self, peer: Peer, viewer: Audience) -> Summary | None:
        return None

    async def summary_holds(self, peer: Peer, viewer: Audience, summary: Summary) -> bool:
        return await self.current_summary(peer, viewer) == summary

    @asynccontextmanager
    async def mirror(self, peer: Peer, viewer: Audience) -> AsyncIterator[Mirror | None]:
        yield None
