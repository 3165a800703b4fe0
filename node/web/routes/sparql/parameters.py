"""Reads a request of the SPARQL 1.1 Protocol: by GET, by a posted form, or with the query as the body."""

from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qsl

from aiohttp import hdrs, web
from multidict import MultiDict

from node.query.answer import Question
from node.query.errors import QueryError
from protocols.sparql.parser import NO_UPDATES

_FORM = "application/x-www-form-urlencoded"
_DIRECT = "application/sparql-query"
_MOST_FIELDS = 1000


class Parameters(NamedTuple):
    question: Question
    seconds: float | None
    strict: bool
    outcomes: bool


async def read_parameters(request: web.Request, is_qel: bool) -> Parameters | None:
    """None if the request is for the service's description."""
    try:
        fields = _fields(request.rel_url.raw_query_string)
        if request.method == hdrs.METH_POST:
            fields.extend(await _posted(request, is_qel))
    except UnicodeError:
        raise QueryError("the query must be encoded in UTF-8") from None
    if "update" in fields:
        raise QueryError(NO_UPDATES)
    texts = fields.getall("query", [])
    if not texts and not is_qel and request.method != hdrs.METH_POST:
        return None
    if len(texts) != 1:
        raise QueryError("give one query, as the parameter `query` or as the body of a POST")
    accept = ",".join(request.headers.getall(hdrs.ACCEPT, []))
    question = Question(texts[0].removeprefix("\ufeff"), is_qel, accept)
    return Parameters(question, _seconds(fields), _switch(fields, "strict"), _switch(fields, "outcomes"))


def _fields(encoded: str) -> MultiDict[str]:
    if encoded.count("&") > _MOST_FIELDS:
        raise QueryError(f"the request has more than {_MOST_FIELDS:,} parameters")
    encoded.encode()  # bytes that were not UTF-8 arrive as surrogates
    return MultiDict(parse_qsl(encoded, keep_blank_values=True, errors="strict"))


async def _posted(request: web.Request, is_qel: bool) -> MultiDict[str]:
    if request.content_type == "application/sparql-update":
        raise QueryError(NO_UPDATES)
    if request.content_type == _FORM:
        return _fields((await request.read()).decode())
    if request.content_type != _DIRECT and not is_qel:  # QEL has no media type, so any will do
        raise web.HTTPUnsupportedMediaType(text=f"post a query as {_DIRECT} or as {_FORM}")
    if (request.charset or "utf-8").lower() not in ("utf-8", "utf8", "us-ascii"):
        raise UnicodeError
    body = await request.read()
    return MultiDict({"query": body.decode()} if body else {})


def _seconds(fields: MultiDict[str]) -> float | None:
    if not (given := fields.get("timeout")):
        return None
    with suppress(ValueError):
        if float(given) > 0:
            return float(given)
    raise QueryError(f"`timeout` is a number of seconds above 0, not {given[:40]!r}")


def _switch(fields: MultiDict[str], name: str) -> bool:
    if (given := fields.get(name, "").lower()) not in ("true", "1", "on", "false", "0", "off", ""):
        raise QueryError(f"`{name}` is true or false, not {given[:40]!r}")
    return given in ("true", "1", "on")
