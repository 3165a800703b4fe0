"""Decides, once for each request, which audience the asker belongs to."""

import ipaddress
import socket
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from node.catalog.audience import Audience
from node.catalog.tokens import token_holder
from node.network.network import UntrustedRequest
from node.settings import is_loopback
from node.web.context import AUDIENCE, CURATOR, Node, node_of

_SET_BY_PROXIES = (
    "Forwarded",
    "X-Forwarded-For",
    "X-Forwarded-Host",
    "X-Forwarded-Proto",
    "X-Real-IP",
    "Via",
)


@web.middleware
async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
    node = node_of(request)
    if not _is_own_name(node, _host_of(f"//{request.headers.get('Host', 'localhost')}")):
        raise web.HTTPMisdirectedRequest(text="this node does not go by that name; set its public_url")
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        request[CURATOR], request[AUDIENCE] = _holder(node, token.strip()), Audience.PRIVATE
    else:
        request[AUDIENCE] = await _audience(node, request)
    return await handler(request)


def _holder(node: Node, token: str) -> str:
    with node.catalog.read() as catalog:
        holder = token_holder(catalog, node.home, token)
    if not holder:
        raise web.HTTPUnauthorized(
            text="the token is wrong or revoked", headers={"WWW-Authenticate": "Bearer"}
        )
    return holder


async def _audience(node: Node, request: web.Request) -> Audience:
    try:
        as_peer = await node.network.audience_of(request)
    except UntrustedRequest as refusal:
        raise web.HTTPForbidden(text=str(refusal)) from None
    if node.settings.reachable or as_peer is Audience.PUBLIC or _comes_from_elsewhere(request):
        return as_peer or Audience.PUBLIC
    return Audience.PRIVATE


def _comes_from_elsewhere(request: web.Request) -> bool:
    """A proxy on this machine, or a web site open in its browser, connects from loopback too."""
    origin = request.headers.get("Origin")
    foreign_page = origin is not None and not is_loopback(_host_of(origin))
    return foreign_page or any(header in request.headers for header in _SET_BY_PROXIES)


def _is_own_name(node: Node, host: str) -> bool:
    """Any other name may have been pointed at this machine by whoever wants to read it."""
    if is_loopback(host) or host == _host_of(node.url):
        return True
    if not node.settings.reachable:
        return False
    try:
        ipaddress.ip_address(host)
    except ValueError:
        with node.catalog.read() as catalog:
            named = (_host_of(catalog.identity.base), node.settings.host.lower())
        return host in named or host.partition(".")[0] == socket.gethostname().lower().partition(".")[0]
    return True


def _host_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""
