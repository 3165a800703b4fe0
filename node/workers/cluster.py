"""Executors for big jobs: on a Dask cluster, or on the cores of this machine."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from importlib import metadata
from typing import Any, TypeVar

from node.errors import EdumeshError

T = TypeVar("T")

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 60


class ClusterExecutor(Executor):
    """Dask runs a job again elsewhere when its worker dies. Arguments and results travel over the network."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._executor = client.get_executor(pure=False)
        self.size: int = sum(client.nthreads().values())
        """How many jobs the cluster could run at once when it was joined."""

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        # Dask would search each list for futures, and take a tuple that starts with a function for a call.
        wrapped = [
            _Opaque(value) if isinstance(value, list | tuple | dict | set | str) else value
            for value in arguments
        ]
        future: Future[T] = self._executor.submit(_call, _Opaque((function, keywords)), *wrapped)
        return future

    def broadcast(self, value: object) -> Any:
        """Sends a large value once. Given to `submit` as an argument, the result turns into that value."""
        # Unlike scattered data, a task's result survives the death of the workers that hold it.
        return self._client.submit(_Opaque.open, _Opaque(value), pure=False)


class _Opaque:
    def __init__(self, value: Any) -> None:
        self._value = value

    def open(self) -> Any:
        return self._value


def _call(call: _Opaque, *arguments: Any) -> Any:
    function, keywords = call.open()
    return function(
        *(value.open() if isinstance(value, _Opaque) else value for value in arguments), **keywords
    )


@contextmanager
def cluster_executor(address: str) -> Iterator[ClusterExecutor]:
    """Joins the Dask scheduler at the address. It and its workers need the same edumesh installed."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise EdumeshError("--scheduler needs Dask: install edumesh[cluster]") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise EdumeshError(f"{address}: no Dask scheduler answers there ({error})") from None
    try:
        try:
            client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise EdumeshError(f"{address}: the scheduler has no workers") from None
        _check_release(client, address)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # workers cannot read this disk
            yield ClusterExecutor(client)
    except KilledWorker:
        raise EdumeshError(f"{address}: one job took down several workers; give them more memory") from None
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError):
            raise
        raise EdumeshError(f"{address}: the connection to the scheduler was lost") from None
    finally:
        client.close()  # type: ignore[no-untyped-call]


def _check_release(client: Any, address: str) -> None:
    try:
        releases = [client.run_on_scheduler(metadata.version, "edumesh")]
    except ImportError as error:
        releases = [error]
    releases += client.run(metadata.version, "edumesh", on_error="return").values()
    own = _own_release()
    # Any other error is that of a worker that has just died.
    if any(isinstance(release, str | ImportError) and release != own for release in releases):
        raise EdumeshError(f"{address}: the scheduler and every worker need edumesh {own} installed")


def _own_release() -> str:
    return metadata.version("edumesh")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_executor(size: int) -> Iterator[Executor]:
    """Processes that end when this one does, however it ends."""
    pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield pool
    except BrokenProcessPool:
        raise EdumeshError("a worker process was killed, perhaps for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    threading.Thread(target=leave_with_parent, daemon=True).start()
