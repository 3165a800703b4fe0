"""Boosted trees as plain arrays, and the step from their score to a confidence."""

import math
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from node.describe.facts.hmm.decoding import Floats

DEPTH = 4
# A value behind its label, or in its customary place, is right whatever its words. Trees would need far
# more documents to learn that.
_HEAD_START = {"stated": 5.0, "customary": 4.0}


class Ranker(Struct, frozen=True, dict=True):
    """Each tree is complete to DEPTH, with node n's children at 2n + 1 and 2n + 2."""

    measures: list[str]
    tested: list[list[int]]  # the measure that each inner node tests
    thresholds: list[list[float]]
    leaves: list[list[float]]
    bias: float
    calibration: tuple[float, float] = (1, 0)  # slope and intercept, on the score

    def scores(self, matrix: Floats) -> Floats:
        tested, thresholds, leaves = self._arrays
        rows, trees = np.arange(len(matrix))[:, None], np.arange(len(leaves))
        node = np.zeros((len(matrix), len(leaves)), dtype=np.int64)
        for _ in range(DEPTH):
            node = 2 * node + 1 + (matrix[rows, tested[trees, node]] > thresholds[trees, node])
        start = self.bias + matrix @ np.array([_HEAD_START.get(name, 0) for name in self.measures])
        return np.asarray(start + leaves[trees, node - (2**DEPTH - 1)].sum(axis=1))

    def confidence(self, score: float) -> float:
        slope, intercept = self.calibration
        return 0.5 + math.tanh((slope * score + intercept) / 2) / 2

    @cached_property
    def _arrays(self) -> tuple[NDArray[np.int64], Floats, Floats]:
        inner = 2**DEPTH - 1
        return (
            np.array(self.tested, dtype=np.int64).reshape(-1, inner),
            np.array(self.thresholds).reshape(-1, inner),
            np.array(self.leaves).reshape(-1, inner + 1),
        )
