"""Hands a build's jobs to an executor, on this machine or on a cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")
Label = TypeVar("Label")

_JOBS_AHEAD = 3  # for each worker, so that none waits while a slow job holds up the results


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: int
    broadcast: Callable[[Any], Any] | None = None
    """For workers without this disk: sends a value once, and gives what stands for it as an argument."""

    def run(
        self, function: Callable[..., T], jobs: Iterable[tuple[Label, tuple[Any, ...]]]
    ) -> Iterator[tuple[Label, T]]:
        """The results in order. Unlike `Executor.map`, it reads only a few jobs ahead."""
        waiting: deque[tuple[Label, Future[T]]] = deque()
        try:
            for label, arguments in jobs:
                waiting.append((label, self.executor.submit(function, *arguments)))
                if len(waiting) > _JOBS_AHEAD * self.count:
                    yield waiting[0][0], waiting.popleft()[1].result()
            while waiting:
                yield waiting[0][0], waiting.popleft()[1].result()
        finally:
            for _, future in waiting:
                future.cancel()
