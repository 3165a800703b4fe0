"""Keeps a running node's indexes up to date, and lends requests a generation that has every earlier write."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Iterable
from pathlib import Path
from typing import NamedTuple

from node.catalog.audience import Audience
from node.catalog.store import Catalog
from node.errors import EdumeshError
from node.home import Home
from node.indexes.generation import Generation, IndexFolder, State
from node.indexes.refresh import refresh
from node.workers.pool import WorkerFailure, WorkerPool

_POLL_SECONDS = 0.25
_GENERATION_SECONDS = 1.0
_RETRY_SECONDS = 5.0
_REFRESH_SECONDS = 6 * 3600
_REFRESH_MEMORY_MB = 4096

log = logging.getLogger(__name__)


class IndexesUnavailable(EdumeshError):
    """The indexes cannot be brought up to date, and an older state might show what has been taken back."""


class Snapshot(NamedTuple):
    generation: Generation
    store: Path


class Follower:
    """Follows the given audiences from the start, and any other from when it is first asked for."""

    def __init__(self, home: Home, audiences: Iterable[Audience] = ()) -> None:
        self._home = home
        self._catalog = Catalog.open(home)
        self._folders = {audience: IndexFolder(home, audience) for audience in Audience}
        self._followed = list(audiences)
        self._current = {audience: folder.current() for audience, folder in self._folders.items()}
        self._damaged: set[Audience] = set()
        self._crashed: set[Audience] = set()
        self._fault: str | None = None
        self._asked = asyncio.Event()
        self._tried = asyncio.Condition()

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator["Follower"]:
        async with WorkerPool(1, memory_mb=_REFRESH_MEMORY_MB, idle_seconds=5) as writer:
            task = asyncio.create_task(self._follow(writer))
            try:
                yield self
            finally:
                task.cancel()
                await asyncio.wait([task])

    @property
    def behind(self) -> bool:
        return any(map(self.lags, self._followed))

    def lags(self, audience: Audience) -> bool:
        return not self._has(audience, self._wanted(audience))

    def check(self) -> None:
        if self._fault:
            raise IndexesUnavailable("this node cannot update its indexes; its log says why")

    def report_damage(self, audience: Audience) -> None:
        """A reader could not use the current generation, so the next request waits for a rebuilt one."""
        self._damaged.add(audience)
        self._current[audience] = None

    @contextlib.asynccontextmanager
    async def snapshot(self, audience: Audience) -> AsyncIterator[Snapshot]:
        """Waits as long as it takes; callers set the deadline."""
        wanted, folder = self._wanted(audience), self._folders[audience]
        with contextlib.ExitStack() as lease:
            while True:
                if generation := self._has(audience, wanted):
                    try:
                        lease.enter_context(folder.lease(generation))
                        break
                    except FileNotFoundError:  # a command published a newer one, or the folder was deleted
                        self._current[audience] = None
                await self._next_try(audience)
                if (latest := self._wanted(audience)).lineage != wanted.lineage:
                    wanted = latest
            yield Snapshot(generation, folder.store(generation))

    def _wanted(self, audience: Audience) -> State:
        with self._catalog.read() as catalog:
            return State.of(catalog, audience)

    def _has(self, audience: Audience, wanted: State) -> Generation | None:
        generation = self._current[audience]
        return generation if generation and generation.state.covers(wanted) else None

    async def _next_try(self, audience: Audience) -> None:
        if audience not in self._followed:
            self._followed.append(audience)
        self._asked.set()
        async with self._tried:
            await self._tried.wait()
        self.check()

    async def _follow(self, writer: WorkerPool) -> None:
        loop = asyncio.get_running_loop()
        while True:
            self._asked.clear()
            started = loop.time()
            try:
                worked = await self._catch_up(writer)
                self._fault = None
            except Exception as error:
                if self._fault != str(error):
                    log.error("cannot update the indexes: %s", error)
                worked, self._fault = True, str(error)
            await self._wake_readers()
            if worked:
                pause = _RETRY_SECONDS if self._fault else _GENERATION_SECONDS
                await asyncio.sleep(started + pause - loop.time())
            else:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._asked.wait(), _POLL_SECONDS)

    async def _catch_up(self, writer: WorkerPool) -> bool:
        await asyncio.to_thread(self._catalog.lift_embargoes)
        lagging = list(filter(self.lags, self._followed))
        for audience in lagging:
            rebuild = audience in self._damaged
            try:
                self._current[audience] = await writer.run(
                    refresh, self._home, audience, rebuild, seconds=_REFRESH_SECONDS
                )
            except WorkerFailure:
                if audience in self._crashed:  # it is not a chance kill, then
                    self._damaged.add(audience)
                self._crashed.add(audience)
                raise
            self._crashed.discard(audience)
            self._fault = None
            if rebuild:
                self._damaged.discard(audience)
            await self._wake_readers()
        return bool(lagging)

    async def _wake_readers(self) -> None:
        async with self._tried:
            self._tried.notify_all()
