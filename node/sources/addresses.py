"""Keeps addresses learnt from redirects, documents and peers from leading into the node's own network."""

import asyncio
import ipaddress
import socket
from collections.abc import Set
from enum import StrEnum
from typing import Any
from urllib.parse import urlsplit

import aiohttp

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Two cloud providers hand out a machine's credentials here, outside the link-local range.
_CREDENTIAL_SERVICES = {ipaddress.ip_address("fd00:ec2::254"), ipaddress.ip_address("100.100.100.200")}


class Zone(StrEnum):
    PUBLIC = "public"
    PRIVATE = "private"
    LOOPBACK = "loopback"
    FORBIDDEN = "link-local or reserved"


class AddressRefused(OSError):
    """aiohttp reports it as the `os_error` of a `ClientConnectorError`."""


def zone_of(address: str) -> Zone:
    """`address` is an IP address, not a name."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[12:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    if ip.is_loopback:
        return Zone.LOOPBACK
    if ip.is_link_local or ip.is_multicast or ip.is_unspecified or ip.is_reserved:
        return Zone.FORBIDDEN
    if ip in _CREDENTIAL_SERVICES:
        return Zone.FORBIDDEN
    return Zone.PUBLIC if ip.is_global else Zone.PRIVATE


def check_address(address: str, zones: Set[Zone]) -> None:
    zone = zone_of(address)
    if zone is Zone.FORBIDDEN or (zone is not Zone.PUBLIC and zone not in zones):
        raise AddressRefused(f"{address} is a {zone} address, which the node may not connect to")


async def operator_zones(*urls: str) -> frozenset[Zone]:
    """The zones that the operator's own URLs lie in. A name that does not resolve adds none."""
    zones = set()
    for url in urls:
        try:
            found = await asyncio.get_running_loop().getaddrinfo(
                urlsplit(url).hostname or "", None, type=socket.SOCK_STREAM
            )
        except (OSError, ValueError):
            continue
        zones |= {zone_of(str(info[4][0])) for info in found}
    return frozenset(zones - {Zone.FORBIDDEN})


def guarded_connector(zones: Set[Zone], **options: Any) -> aiohttp.TCPConnector:
    """Connects to public addresses and to those in `zones`, as that set is at each connection.

    The check sees the very address that the socket is for, so no second answer of DNS gets round it.
    """

    def checked_socket(info: aiohttp.AddrInfoType) -> socket.socket:
        family, kind, protocol, _, address = info
        check_address(str(address[0]), zones)
        return socket.socket(family, kind, protocol)

    return aiohttp.TCPConnector(socket_factory=checked_socket, **options)
