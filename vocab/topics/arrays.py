"""Array types, and the grouping that each stage does: mentions by phrase, senses by topic."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Features = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Runs:
    """The runs of equal values in a sorted array."""

    keys: Integers
    starts: Integers
    """Where each run starts."""
    numbers: Integers
    """The run that each item is in."""

    @classmethod
    def of(cls, values: Integers) -> "Runs":
        opens = np.ones(len(values), np.bool_)
        opens[1:] = values[1:] != values[:-1]
        starts = np.flatnonzero(opens)
        return cls(values[starts], starts, np.cumsum(opens) - 1)

    def sum(self, values: NDArray[Any]) -> Floats:
        return np.bincount(self.numbers, values, len(self.keys)).astype(np.float64, copy=False)

    def max(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.maximum.reduceat(values, self.starts)

    def min(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.minimum.reduceat(values, self.starts)


def largest(values: Floats, count: int) -> Integers:
    """The places of the greatest values, greatest first; of equals, the earliest."""
    return np.argsort(-values, kind="stable")[:count]


def places_in(ordered: NDArray[Any], wanted: NDArray[Any]) -> Integers:
    """The place of each wanted value in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    places = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))
