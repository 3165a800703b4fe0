"""The description of the node's JSON routes."""

import asyncio
from functools import cache

import msgspec
from aiohttp import hdrs, web

from node.web.context import node_of
from node.web.openapi import description

routes = web.RouteTableDef()


@cache
def _encoded(url: str) -> bytes:
    return msgspec.json.encode(description(url))


@routes.get("/openapi.json")
async def openapi(request: web.Request) -> web.Response:
    body = await asyncio.to_thread(_encoded, node_of(request).url)
    return web.Response(
        body=body, content_type="application/json", headers={hdrs.ACCESS_CONTROL_ALLOW_ORIGIN: "*"}
    )
