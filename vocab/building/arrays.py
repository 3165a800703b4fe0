"""Sorting, joining and counting on arrays too long for Python's own containers."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_BLOCK = 100_000


def run_starts(ordered: NDArray[Any]) -> NDArray[np.intp]:
    """Where each run of equal values starts."""
    return np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)])


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """In order. On millions of integers `np.unique` is many times slower."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def locate(ordered: NDArray[Any], wanted: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Which of the wanted values are among the ordered ones, and where."""
    places = np.searchsorted(ordered, wanted)
    found = np.flatnonzero(places < len(ordered))
    found = found[ordered[places[found]] == wanted[found]]
    return found, places[found]


def pairs(high: NDArray[np.integer], low: NDArray[np.integer]) -> NDArray[np.int64]:
    """Two numbers as one, which sorts by the first and then the second."""
    return (high.astype(np.int64) << 32) | low


def halves(joined: NDArray[np.int64]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    return (joined >> 32).astype(np.int32), joined.astype(np.int32)


def offsets_of(sizes: NDArray[np.integer]) -> NDArray[np.int64]:
    return np.append(0, np.cumsum(sizes, dtype=np.int64))


def sort_lines(keyed: list[bytes]) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """Sorts and empties a list made by `keyed_line`. Gives the lines as a column, and the number of each."""
    keyed.sort(reverse=True)
    text, numbers = bytearray(), bytearray()
    while keyed:
        block = keyed[: -_BLOCK - 1 : -1]
        del keyed[-_BLOCK:]
        text += b"".join([item[:-5].rpartition(b"\0")[2] + b"\n" for item in block])
        numbers += b"".join([item[-4:] for item in block])
    return np.frombuffer(text, np.uint8), np.frombuffer(numbers, ">i4").astype(np.int32)


def keyed_line(parts: Iterable[bytes], number: int) -> bytes:
    """A line (the last part) after what it is sorted by. One object takes a third of a tuple's memory."""
    return b"\0".join([*parts, number.to_bytes(4)])
