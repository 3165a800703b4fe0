"""Counts and times requests for /metrics, by the route's pattern, so that no id or query is kept."""

import time

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import Histogram

_SECONDS = Histogram(
    "edumesh_request_seconds",
    "Time taken by HTTP requests.",
    ("route", "status"),
    buckets=(0.005, 0.025, 0.1, 0.5, 2.5, 10, 30),
)


@web.middleware
async def measure(request: web.Request, handler: Handler) -> web.StreamResponse:
    started, status = time.perf_counter(), 500
    try:
        response = await handler(request)
        status = response.status
        return response
    except web.HTTPException as answer:
        status = answer.status
        raise
    except BaseException as error:
        if not isinstance(error, Exception) or isinstance(error, ConnectionError):
            status = 499  # the client left
        raise
    finally:
        resource = request.match_info.route.resource
        _SECONDS.labels(resource.canonical if resource else "unknown", status).observe(
            time.perf_counter() - started
        )
