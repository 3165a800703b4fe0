"""The nodes of the network and their health, as a page."""

from aiohttp import web

from node.web.pages.asking import rounds_of
from node.web.pages.rendering import page
from protocols.search import VERSION, Request

routes = web.RouteTableDef()


@routes.get("/network")
async def network(request: web.Request) -> web.Response:
    async with rounds_of(request) as rounds:
        await rounds.ask(lambda _: Request(VERSION, census=True))
    return page(request, "network.html", members=rounds.members)
