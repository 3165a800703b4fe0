"""The program that a worker process runs: one pickled call in, one outcome out, until its parent leaves."""

import ctypes
import os
import pickle
import resource
import signal
import struct
import sys
import traceback
from typing import BinaryIO

FRAME = struct.Struct(">Q")
_PR_SET_PDEATHSIG = 1
_GRACE_SECONDS = 2
_NICENESS = 10  # busy workers must not keep the node's event loop waiting


def _confine(memory_bytes: int, parent: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        # RLIMIT_DATA leaves out memory-mapped stores, which cost nothing until they are read.
        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        limit = memory_bytes if ceiling == resource.RLIM_INFINITY else min(memory_bytes, ceiling)
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
    os.nice(_NICENESS)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if os.getppid() != parent:
        sys.exit()


def _outcome(request: bytes) -> bytes:
    try:
        function, arguments, timeout = pickle.loads(request)
        # The parent kills a late worker. The alarm does it when the parent is no longer there.
        signal.setitimer(signal.ITIMER_REAL, timeout + _GRACE_SECONDS)
        return pickle.dumps((True, function(*arguments)))
    except Exception as error:
        error.add_note(traceback.format_exc())
        return _pickled_failure(error)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _pickled_failure(error: Exception) -> bytes:
    try:
        failure = pickle.dumps((False, error))
        pickle.loads(failure)
    except Exception:  # some libraries' exceptions cannot be rebuilt from their arguments
        return pickle.dumps((False, RuntimeError(f"{type(error).__name__}: {error}")))
    return failure


def _serve(requests: BinaryIO, replies: BinaryIO) -> None:
    while header := requests.read(FRAME.size):
        reply = _outcome(requests.read(FRAME.unpack(header)[0]))
        replies.write(FRAME.pack(len(reply)))
        replies.write(reply)
        replies.flush()


if __name__ == "__main__":
    _confine(int(sys.argv[1]), int(sys.argv[2]))
    with os.fdopen(os.dup(1), "wb") as channel:
        os.dup2(2, 1)  # a library that prints must not write into the replies
        _serve(sys.stdin.buffer, channel)
