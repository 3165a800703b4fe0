"""The other nodes: finding them, trusting them, and talking to them.

    async with Network(home, settings, url).running() as network:
        for peer in network.peers():  # those that are down too; an answer without them is partial
            reply = await network.request(peer, "POST", "/sparql/local", viewer=viewer, body=…, max_bytes=…)

`viewer` is the audience of whoever asked this node, and a peer shows no more than that audience may see.
A request to a peer that is down fails at once. Callers set their own deadlines, and call `report_timeout`
when one passes. For a plain SPARQL endpoint the path is left out, since its `url` is the endpoint.

Routing: `summary` is the one last seen, and may be stale. Skip a peer only on the word of
`current_summary`, one small request that sees a record written a moment before.

`mirror` lends the copy of a peer that is down. `audience_of` checks an incoming request's signature.
"""
