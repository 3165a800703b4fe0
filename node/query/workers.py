"""The processes that evaluate queries, and the door that keeps their queue short."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from node.query import limits
from node.query.errors import Overloaded, QueryTimeout, QueryTooHeavy
from node.workers.pool import WorkerFailure, WorkerPool, WorkerTimeout
from node.workers.sandbox import confined

T = TypeVar("T")

_IDLE_SECONDS = 60


class QueryWorkers:
    def __init__(self, longest_seconds: float) -> None:
        self._pool = WorkerPool(limits.WORKERS, memory_mb=limits.WORKER_MEMORY_MB, idle_seconds=_IDLE_SECONDS)
        self._longest_seconds = longest_seconds
        self._in_flight = 0
        self._free = asyncio.Semaphore(limits.WORKERS)
        self._long_jobs: set[asyncio.Timeout] = set()

    async def aclose(self) -> None:
        await self._pool.close()

    @asynccontextmanager
    async def admitted(self, seconds: float | None = None) -> AsyncIterator[float]:
        """Yields the deadline, on the event loop's clock. Workers that are still busy then are killed."""
        if self._in_flight >= limits.MAX_IN_FLIGHT:
            raise Overloaded(f"this node is busy with {limits.MAX_IN_FLIGHT} queries; ask again shortly")
        seconds = min(seconds or self._longest_seconds, self._longest_seconds)
        deadline = asyncio.get_running_loop().time() + seconds
        self._in_flight += 1
        try:
            async with asyncio.timeout_at(deadline):
                yield deadline
        except (TimeoutError, WorkerTimeout):
            raise QueryTimeout(f"the query was stopped at its deadline of {seconds:g} seconds") from None
        finally:
            self._in_flight -= 1

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            async with self._turn():
                return await self._pool.run(confined, function, *arguments, seconds=self._longest_seconds)
        except WorkerTimeout:
            raise
        except WorkerFailure as failure:
            raise QueryTooHeavy(f"the query is too large or too deep to evaluate: {failure}") from None
        except OSError as error:
            raise Overloaded(f"this node cannot start a worker now: {error.strerror}") from None

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """Nobody knows beforehand which job will be long, so one too many is ended when it shows."""
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(limits.MAX_QUEUE_SECONDS) as job, self._free:
                job.reschedule(None)
                verdict = loop.call_later(limits.LONG_JOB_SECONDS, self._judge, job)
                try:
                    yield
                finally:
                    verdict.cancel()
                    self._long_jobs.discard(job)
        except TimeoutError:
            raise Overloaded("this node's workers are busy with long queries; ask again shortly") from None

    def _judge(self, job: asyncio.Timeout) -> None:
        if len(self._long_jobs) < limits.MAX_LONG_JOBS:
            self._long_jobs.add(job)
        else:
            job.reschedule(0)
