"""Whether one peer is up: probed now and then, at once on suspicion, and with back-off while it is down."""

import asyncio
import contextlib
import logging
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable

from node.network.peer import PeerFailure

PROBE_SECONDS = 6.0
LONGEST_BACKOFF_SECONDS = 16.0  # with its jitter and two probes, a peer is back within 30 seconds
_FIRST_BACKOFF_SECONDS = 0.5
_LEAST_PAUSE_SECONDS = 0.05

log = logging.getLogger(__name__)


class Liveness:
    """`probe` raises `PeerFailure`. `label` is None for a peer that is not worth a line in the log."""

    def __init__(
        self,
        probe: Callable[[], Awaitable[None]],
        label: Callable[[], str | None],
        pause: Callable[[], float],
    ) -> None:
        self.up = False
        self.fault = "it has not answered yet"
        self.failures = 0
        self._probe, self._label, self._pause = probe, label, pause
        self._warned = False
        self._due = asyncio.Event()
        self._next_verdict = asyncio.Event()
        self._waiting: set[asyncio.Timeout] = set()
        self._probing = False
        self._next_hint = 0.0
        self._task = asyncio.create_task(self._watch())

    def stop(self) -> asyncio.Task[None]:
        self._task.cancel()
        self._go_down("it is no longer a peer")
        self._next_verdict.set()
        return self._task

    def hurry(self) -> None:
        """Probe soon, even if a probe that began earlier is under way."""
        self._due.set()

    def expect_back(self) -> None:
        """Seldom, or two nodes that each fail the other's probe would never rest."""
        if not self.up and not self._probing and time.monotonic() > self._next_hint:
            self._next_hint = time.monotonic() + LONGEST_BACKOFF_SECONDS
            self._due.set()

    def suspect(self) -> None:
        if self.up and not self._probing:
            self._due.set()

    async def recheck(self) -> bool:
        """The verdict of a probe that begins after this call."""
        self._due.set()
        await self._next_verdict.wait()
        return self.up

    @contextlib.asynccontextmanager
    async def awaited(self) -> AsyncIterator[None]:
        """Ends a wait for the peer as soon as it is known to be down."""
        if not self.up:
            raise PeerFailure(self.fault)
        try:
            async with asyncio.timeout(None) as wait:
                self._waiting.add(wait)
                try:
                    yield
                finally:
                    self._waiting.discard(wait)
        except TimeoutError:
            if not wait.expired():
                raise
            raise PeerFailure(self.fault) from None

    async def _watch(self) -> None:
        while True:
            self._due.clear()
            verdict, self._next_verdict, self._probing = self._next_verdict, asyncio.Event(), True
            try:
                self._judge(await self._try())
            finally:
                self._probing = False
                verdict.set()
            backoff = min(_FIRST_BACKOFF_SECONDS * 2 ** min(self.failures, 10), LONGEST_BACKOFF_SECONDS)
            await asyncio.sleep(_LEAST_PAUSE_SECONDS)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout((self._pause() if self.up else backoff) * random.uniform(0.8, 1)):
                    await self._due.wait()

    async def _try(self) -> str | None:
        started = time.monotonic()
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                await self._probe()
        except TimeoutError:
            if time.monotonic() - started > 2 * PROBE_SECONDS:  # it was this process that stood still
                return await self._try()
            return f"it gave no answer within {PROBE_SECONDS:g} seconds"
        except PeerFailure as failure:
            return str(failure)
        except Exception:
            if not self._warned:
                log.exception("cannot probe %s", self._label())
            return "this node failed to probe it"
        return None

    def _judge(self, fault: str | None) -> None:
        label = self._label()
        if fault:
            self.failures += 1
            if label and not self._warned:
                log.warning("%s is down: %s", label, fault)
                self._warned = True
            self._go_down(fault)
        else:
            if label and not self.up:
                log.info("%s is %s", label, "back" if self._warned else "up")
            self.up, self.fault, self.failures, self._warned = True, "", 0, False

    def _go_down(self, fault: str) -> None:
        self.up, self.fault = False, fault
        while self._waiting:
            self._waiting.pop().reschedule(0)
