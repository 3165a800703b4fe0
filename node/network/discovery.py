"""Announces the node on its link by mDNS, and reports the others that it hears of."""

import asyncio
import hashlib
import ipaddress
import logging
import secrets
import socket
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import psutil
from zeroconf import Error, ServiceStateChange
from zeroconf.asyncio import AsyncServiceBrowser, AsyncServiceInfo, AsyncZeroconf

from node.settings import is_loopback
from protocols.peer import VERSION
from protocols.peer.cards import Card

SERVICE = "_edumesh._tcp.local."
MAX_LOOKUPS = 256  # at once
_LOOKUP_MS = 3000
_LONGEST_TEXT_BYTES = 250

log = logging.getLogger(__name__)


class Announcement(NamedTuple):
    id: str
    url: str
    founder: str
    network: str  # a digest of the name, which may be longer than a TXT string

    @classmethod
    def of(cls, card: Card) -> "Announcement":
        network = hashlib.sha256(card.network.encode(errors="replace")).hexdigest()[:16]
        return cls(card.id, card.url, card.membership.founder, network)


def interfaces(host: str) -> list[str]:
    """The addresses that the node is bound to. Loopback has no IPv6 multicast."""
    if is_loopback(host):
        return ["127.0.0.1"]
    bound = [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    if not ipaddress.ip_address(bound[0]).is_unspecified:
        return ["127.0.0.1" if is_loopback(bound[0]) else bound[0]]
    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    chosen = []
    for name, addresses in psutil.net_if_addrs().items():
        four = [a.address for a in addresses if a.family == socket.AF_INET]
        six = [a.address for a in addresses if a.family == socket.AF_INET6 and "%" not in a.address]
        if name in running:
            chosen += four[:1] or (six[:1] if ":" in host else [])
    return chosen


async def discover(host: str, own: Announcement, meet: Callable[[Announcement], Awaitable[None]]) -> None:
    """Runs until it is cancelled. A link without multicast costs one warning."""
    try:
        addresses = await asyncio.to_thread(interfaces, host)
        zeroconf = AsyncZeroconf(interfaces=addresses)
    except (OSError, RuntimeError, Error) as error:
        log.warning("cannot use mDNS, so other nodes are found only by --peer or an invitation: %s", error)
        return
    looking: dict[str, asyncio.Task[None]] = {}

    async def look_up(name: str) -> None:
        try:
            info = AsyncServiceInfo(SERVICE, name)
        except Error:
            return
        if await info.async_request(zeroconf.zeroconf, _LOOKUP_MS):
            text = info.decoded_properties
            heard = Announcement(*(text.get(field) or "" for field in Announcement._fields))
            if heard.id != own.id and (heard.network == own.network or heard.founder == own.founder):
                await meet(heard)

    def notice(name: str, state_change: ServiceStateChange, **_: Any) -> None:
        if (
            state_change is not ServiceStateChange.Removed
            and name not in looking
            and len(looking) < MAX_LOOKUPS
        ):
            looking[name] = asyncio.create_task(look_up(name))
            looking[name].add_done_callback(lambda _: looking.pop(name))

    async with zeroconf:
        browser = AsyncServiceBrowser(zeroconf.zeroconf, SERVICE, handlers=[notice])
        try:
            if len(own.url.encode()) <= _LONGEST_TEXT_BYTES:
                # The name is new at every start, so there is no need to probe for a clash.
                await zeroconf.async_register_service(_service(own, addresses), cooperating_responders=True)
            await asyncio.Future()
        finally:
            await browser.async_cancel()
            for task in list(looking.values()):
                task.cancel()


def _service(own: Announcement, addresses: list[str]) -> AsyncServiceInfo:
    name, parts = f"{own.id[:16]}-{secrets.token_hex(4)}", urlsplit(own.url)
    return AsyncServiceInfo(
        SERVICE,
        f"{name}.{SERVICE}",
        port=parts.port or (443 if parts.scheme == "https" else 80),
        properties={"v": str(VERSION), **own._asdict()},
        server=f"{name}.local.",
        parsed_addresses=addresses,
    )
