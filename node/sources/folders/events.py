"""Hears of changes in folders from the notifier's process."""

import asyncio
import contextlib
import json
import os
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable

_RESTART_SECONDS = 5

Listener = Callable[[list[str] | str | None], None]


class Events:
    def __init__(self) -> None:
        self._listeners: dict[str, Listener] = {}
        self._wanted = asyncio.Event()
        self._process: Process | None = None

    def listen(self, folder: str, listener: Listener) -> None:
        self._listeners[folder] = listener
        self._wanted.set()
        self._ask(folder)

    def _ask(self, folder: str) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.write(json.dumps(folder).encode() + b"\n")

    async def run(self) -> None:
        await self._wanted.wait()
        while True:
            with contextlib.suppress(OSError):  # rescans go on without it
                await self._relay()
            await asyncio.sleep(_RESTART_SECONDS)

    async def _relay(self) -> None:
        process = self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "node.sources.folders.notifier"),
            stdin=PIPE,
            stdout=PIPE,
            limit=1 << 22,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,
        )
        try:
            for folder in self._listeners:
                self._ask(folder)
            assert process.stdout
            while (line := await process.stdout.readline()).endswith(b"\n"):
                folder, news = json.loads(line)
                self._listeners[folder](news)
                await asyncio.sleep(0)
        finally:
            self._process = None
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.communicate()
