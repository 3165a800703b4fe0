"""One budget of gathered bytes for all the queries in flight."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from node.query import limits
from node.query.errors import Overloaded, QueryTooHeavy

Charge = Callable[[int], None]


class ByteBudget:
    def __init__(self) -> None:
        self._spent = 0

    @contextmanager
    def account(self) -> Iterator[Charge]:
        """One query's charges, which are returned when it ends."""
        own = 0

        def charge(size: int) -> None:
            nonlocal own
            own += size
            self._spent += size
            if own > limits.MAX_GATHERED_BYTES:
                megabytes = limits.MAX_GATHERED_BYTES >> 20
                raise QueryTooHeavy(f"the query needs over {megabytes} MB from the peers; narrow it")
            if self._spent > limits.MAX_GATHERED_BYTES and size > 0:
                raise Overloaded("other queries are using this node's memory; ask again shortly")

        try:
            yield charge
        finally:
            self._spent -= own
