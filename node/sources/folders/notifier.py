"""A process that reads folders from its input and writes what changes in them, as lines of JSON.

It is a process because watchfiles holds the interpreter's lock while it sets up a watch on a large tree.
Each line is [folder, paths]. Null for the paths means that watching has just begun, so anything may have
changed; a text is the reason why the folder cannot be watched.
"""

import contextlib
import json
import os
import sys
import threading
import time
from pathlib import Path

import watchfiles

_RETRY_SECONDS = (1, 2, 5, 15, 60)
_printing = threading.Lock()


def _tell(folder: str, news: list[str] | str | None) -> None:
    with _printing, contextlib.suppress(BrokenPipeError):
        print(json.dumps([folder, news]), flush=True)


def _identity(folder: str) -> tuple[int, int] | None:
    try:
        status = Path(folder).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _watch_until_replaced(folder: str) -> None:
    identity, begun = _identity(folder), False
    for changes in watchfiles.watch(
        folder,
        watch_filter=None,
        debounce=200,
        rust_timeout=200,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        if not begun:
            _tell(folder, None)
            begun = True
        paths = sorted({path for _, path in changes})
        for start in range(0, len(paths), 100):
            _tell(folder, paths[start : start + 100])
        if folder in paths or _identity(folder) != identity:
            return


def _watch(folder: str) -> None:
    failures = 0
    while True:
        started = time.monotonic()
        try:
            _watch_until_replaced(folder)
        except Exception as error:  # too many watches, or an event on a name that is not UTF-8
            failures = failures + 1 if time.monotonic() - started < 1 else 0
            _tell(folder, str(error) or type(error).__name__)
            time.sleep(_RETRY_SECONDS[min(failures, len(_RETRY_SECONDS) - 1)])
        while not _identity(folder):
            time.sleep(1)


if __name__ == "__main__":
    for line in sys.stdin:  # ends when the node does, however it does
        threading.Thread(target=_watch, args=(json.loads(line),), daemon=True).start()
    os._exit(0)  # the watching threads are in native code, and cannot be wound up
