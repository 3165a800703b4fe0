"""The limits on queries in flight, with real workers."""

import asyncio
import sys
import time

import pytest

from node.query import limits
from node.query.errors import Overloaded, QueryTooHeavy
from node.query.workers import QueryWorkers


@pytest.fixture
async def workers(monkeypatch):
    for name, value in {"WORKERS": 2, "MAX_LONG_JOBS": 1, "WORKER_MEMORY_MB": 200}.items():
        monkeypatch.setattr(limits, name, value)
    workers = QueryWorkers(120)
    yield workers
    await workers.aclose()


async def test_long_jobs_leave_a_worker_for_quick_ones(workers, monkeypatch):
    monkeypatch.setattr(limits, "LONG_JOB_SECONDS", 0.1)
    first = asyncio.create_task(workers.run(time.sleep, 100))
    await asyncio.sleep(0.01)
    with pytest.raises(Overloaded, match="long queries"):
        await workers.run(time.sleep, 100)
    monkeypatch.setattr(limits, "LONG_JOB_SECONDS", 100)
    assert await workers.run(abs, -1) == 1
    assert first.cancel()


async def test_a_job_waits_only_so_long_for_a_worker(workers, monkeypatch):
    monkeypatch.setattr(limits, "MAX_QUEUE_SECONDS", 0.1)
    monkeypatch.setattr(limits, "LONG_JOB_SECONDS", 100)
    busy = [asyncio.create_task(workers.run(time.sleep, 100)) for _ in range(2)]
    await asyncio.sleep(0.01)
    with pytest.raises(Overloaded):
        await workers.run(abs, -1)
    assert all(job.cancel() for job in busy)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a worker's memory")
async def test_a_job_past_the_memory_limit_fails_alone(workers):
    with pytest.raises(QueryTooHeavy, match="200 MB"):
        await workers.run(bytearray, 300 << 20)
    assert await workers.run(abs, -1) == 1
