"""One record, as a page or as data."""

import asyncio

from aiohttp import hdrs, web

from node.web.context import audience_of, node_of
from node.web.lookup import shown_record
from node.web.pages.rendering import page
from protocols.formats import MEDIA_TYPES, render_record
from protocols.sparql_results import negotiate

routes = web.RouteTableDef()

_FORMATS = {"text/html": "html"} | {media: name for name, media in MEDIA_TYPES.items() if name != "amb"}
_FORMATS |= {"application/json": "jsonld", "text/xml": "lom", "application/lom+xml": "lom"}


def chosen_format(request: web.Request) -> str:
    if name := request.query.get("format", "").lower():
        if name not in ("html", *MEDIA_TYPES):
            raise web.HTTPBadRequest(text=f"`format` is one of html, {', '.join(MEDIA_TYPES)}")
        return name
    accept = ",".join(request.headers.getall(hdrs.ACCEPT, []))
    if not (media_type := negotiate(accept, list(_FORMATS))):
        raise web.HTTPNotAcceptable(text=f"this comes as one of {', '.join(_FORMATS)}")
    name = _FORMATS[media_type]
    return "amb" if name == "jsonld" and "w3id.org/kim/amb" in accept else name


@routes.get("/resources/{id}")
async def resource(request: web.Request) -> web.Response:
    with node_of(request).catalog.read() as catalog:
        record = shown_record(catalog, audience_of(request), request.match_info["id"])
        base, name = catalog.identity.base, catalog.policy.name
    if (format := chosen_format(request)) == "html":
        response = page(request, "resource.html", record=record)
    else:
        body = await asyncio.to_thread(render_record, record, base, name, format)
        charset = "; charset=utf-8" if format == "turtle" else ""
        response = web.Response(body=body, headers={hdrs.CONTENT_TYPE: MEDIA_TYPES[format] + charset})
    response.headers[hdrs.VARY] = "Accept"
    return response
