"""Answers a query as one store holding every peer's triples would.

The planner derives requests for a superset of the triples that can matter; `gathering` sends them, in
rounds; and the query is evaluated in a scratch store that holds the replies.
"""
