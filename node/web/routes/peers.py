"""The list of peers."""

from aiohttp import web

from node.web.context import node_of

routes = web.RouteTableDef()


@routes.get("/api/peers")
async def peers(request: web.Request) -> web.Response:
    listed = [
        {"id": peer.id, "name": peer.name, "url": peer.url, "state": "up" if peer.up else "down"}
        for peer in node_of(request).network.peers()
    ]
    return web.json_response({"peers": listed})
