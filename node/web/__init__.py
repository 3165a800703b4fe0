"""The HTTP server.

Each module or package in `node.web.routes` has `routes`, a RouteTableDef, and is mounted both with and
without the public URL's path. It may also have `async def service(node)`, a generator that yields once:
the part before runs at start-up, and may put state into `node.app`; the part after runs at the stop.

A handler takes what it needs from `node.web.context`, and reads records only for `audience_of(request)`.
It reports a fault by raising aiohttp's exception with `text=`, or one of `node.errors.EXPECTED` (a 400).
"""
