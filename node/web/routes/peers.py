"""The list of peers."""

import msgspec
from aiohttp import web

from node.network.report import live_standings
from node.web.context import curator_of, node_of

routes = web.RouteTableDef()


@routes.get("/api/peers")
async def peers(request: web.Request) -> web.Response:
    listed = [
        {"id": peer.id, "name": peer.name, "url": peer.url, "state": "up" if peer.up else "down"}
        for peer in node_of(request).network.peers()
    ]
    return web.json_response({"peers": listed})


@routes.get("/api/peers/details")
async def details(request: web.Request) -> web.Response:
    curator_of(request)
    standings = await live_standings(node_of(request).network)
    return web.Response(body=msgspec.json.encode(standings), content_type="application/json")


@routes.post("/api/peers/reload")
async def reload(request: web.Request) -> web.Response:
    """For commands, before they read the stored peers and after they change what is trusted."""
    curator_of(request)
    await node_of(request).network.reload()
    return web.Response(status=204)
