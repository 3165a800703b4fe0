"""A pool of worker processes that can each be killed on their own. It starts empty and shrinks when idle."""

import asyncio
import contextlib
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from typing import Any, Self, TypeVar, cast

from node.errors import EdumeshError
from node.workers.worker import FRAME

T = TypeVar("T")

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
_PIPE_BUFFER_BYTES = 1 << 22


class WorkerFailure(EdumeshError):
    """A job took its worker down: it crashed, or passed a limit."""


class WorkerTimeout(WorkerFailure):
    """A job was killed at its time limit."""


class WorkerPool:
    def __init__(self, size: int, *, memory_mb: int, idle_seconds: float = 30) -> None:
        self.size = size
        self._memory_mb = memory_mb
        self._idle_seconds = idle_seconds
        self._slots = asyncio.Semaphore(size)
        self._idle: dict[Process, asyncio.TimerHandle] = {}
        self._alive: dict[Process, asyncio.Task[Any]] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def run(self, function: Callable[..., T], *arguments: Any, seconds: float) -> T:
        """Call a module-level function in a worker, and return or raise what it does.

        `seconds` counts from when a worker is free. Cancelling the call kills the worker.
        """
        request = pickle.dumps((function, arguments, seconds))
        async with self._slots:
            worker = await self._take()
            try:
                async with asyncio.timeout(seconds):
                    succeeded, outcome = await _exchange(worker, request)
            except BaseException as error:
                self._kill(worker)
                if isinstance(error, TimeoutError):
                    raise WorkerTimeout(f"took longer than {seconds:g} seconds") from None
                if isinstance(error, asyncio.IncompleteReadError | ConnectionError):
                    raise WorkerFailure(
                        f"its worker crashed, or needed more than {self._memory_mb} MB of memory"
                    ) from None
                raise
            if not succeeded and isinstance(outcome, MemoryError):
                self._kill(worker)
                raise WorkerFailure(f"needed more than {self._memory_mb} MB of memory")
            self._idle[worker] = asyncio.get_running_loop().call_later(self._idle_seconds, self._kill, worker)
        if not succeeded:
            raise outcome
        return cast(T, outcome)

    async def close(self) -> None:
        exits = list(self._alive.values())
        for worker in list(self._alive):
            self._kill(worker)
        await asyncio.gather(*exits)

    async def _take(self) -> Process:
        while self._idle:
            worker, retirement = self._idle.popitem()  # the one used last, so that the others can retire
            retirement.cancel()
            if worker.returncode is None:
                return worker
        worker = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "node.workers.worker"),
            *(str(self._memory_mb << 20), str(os.getpid())),
            stdin=PIPE,
            stdout=PIPE,
            limit=_PIPE_BUFFER_BYTES,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            process_group=0,  # Ctrl-C is for the parent to handle
        )
        self._alive[worker] = asyncio.create_task(worker.wait())
        self._alive[worker].add_done_callback(lambda _: self._alive.pop(worker))
        return worker

    def _kill(self, worker: Process) -> None:
        if retirement := self._idle.pop(worker, None):
            retirement.cancel()
        with contextlib.suppress(ProcessLookupError):
            worker.kill()


async def _exchange(worker: Process, request: bytes) -> tuple[bool, Any]:
    assert worker.stdin and worker.stdout
    worker.stdin.write(FRAME.pack(len(request)) + request)
    await worker.stdin.drain()
    (size,) = FRAME.unpack(await worker.stdout.readexactly(FRAME.size))
    return cast(tuple[bool, Any], pickle.loads(await worker.stdout.readexactly(size)))
