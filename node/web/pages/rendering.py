"""Fills templates. Every value is escaped; an address from a document or a peer also passes `href`."""

from functools import partial
from typing import Any

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from node.web.context import link, node_of, view_of

templates = Environment(
    loader=PackageLoader("node.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def page(request: web.Request, template: str, status: int = 200, **values: Any) -> web.Response:
    with view_of(request) as view:
        site = {"institution": view.name, "settings": node_of(request).settings}
    html = templates.get_template(template).render(
        site | values, request=request, link=partial(link, request)
    )
    return web.Response(
        body=html.encode(errors="replace"), status=status, content_type="text/html", charset="utf-8"
    )
