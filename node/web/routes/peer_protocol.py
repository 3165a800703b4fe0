"""What other nodes ask of this one. docs/peer-protocol.md describes the messages."""

from typing import TypeVar

from aiohttp import web

from node.web.context import node_of
from protocols.peer import ROOT
from protocols.peer.messages import Greeting, Inventory
from protocols.peer.requests import CHALLENGE, SIGNATURE, sign_reply
from protocols.peer.signing import decode, encode

T = TypeVar("T")

routes = web.RouteTableDef()


def _signed(request: web.Request, body: bytes) -> web.Response:
    key, route = node_of(request).network.directory.key, request.path.rpartition("/")[2]
    signature = sign_reply(key, route, request.headers.get(CHALLENGE, ""), body)
    headers = {SIGNATURE: signature, "Cache-Control": "no-store"}
    return web.Response(body=body, content_type="application/json", headers=headers)


async def _message(request: web.Request, kind: type[T]) -> T:
    # No web page can send this header to another site, so none can introduce a card.
    if CHALLENGE not in request.headers:
        raise web.HTTPBadRequest(text=f"the {CHALLENGE} header is missing")
    return decode(await request.read(), kind)


@routes.get(f"{ROOT}/card")
async def card(request: web.Request) -> web.Response:
    return _signed(request, encode(node_of(request).network.directory.signed))


@routes.post(f"{ROOT}/greeting")
async def greeting(request: web.Request) -> web.Response:
    return _signed(request, encode(node_of(request).network.roster.answer(await _message(request, Greeting))))


@routes.post(f"{ROOT}/gossip")
async def gossip(request: web.Request) -> web.Response:
    news = node_of(request).network.roster.gossip.answer(await _message(request, Inventory))
    return _signed(request, encode(news))
