"""Naive Bayes with a kernel estimate of each feature's density (John and Langley, 1995)."""

from dataclasses import dataclass

import numpy as np

from vocab.topics.arrays import Floats, sigmoid

_POINTS = 200


@dataclass(frozen=True)
class KernelBayes:
    """Each feature's log odds, tabulated at some of its values."""

    prior: float
    points: list[list[float]]
    log_odds: list[list[float]]

    @classmethod
    def fit(cls, features: Floats, correctness: Floats) -> "KernelBayes":
        """A candidate counts as a topic by its degree of correctness, and as none by the rest."""
        points, log_odds = [], []
        for values in features.T:
            # Topics are rare and extreme, so the table must be as fine among them as among the rest.
            steps = np.linspace(0, 1, _POINTS // 2)
            at = np.unique([np.quantile(each, steps) for each in (values, values[correctness > 0])])
            ratio = _density(values, correctness, at) / _density(values, 1 - correctness, at)
            points.append(at.tolist())
            log_odds.append(np.log(ratio).tolist())
        return cls(float(np.log(correctness.sum() / max((1 - correctness).sum(), 1e-9))), points, log_odds)

    def logits(self, features: Floats) -> Floats:
        tables = zip(features.T, self.points, self.log_odds, strict=True)
        return np.asarray(self.prior + sum(np.interp(values, at, odds) for values, at, odds in tables))

    def probabilities(self, features: Floats) -> Floats:
        return sigmoid(self.logits(features))


def _density(values: Floats, weights: Floats, at: Floats) -> Floats:
    """With WEKA's kernel width: the range of the values over the root of their weight."""
    values, weights = values[weights > 0], weights[weights > 0]
    if not len(values):
        return np.ones(len(at))
    width = max(np.ptp(values) / np.sqrt(weights.sum()), 1e-9)
    # Values far closer than the width share a kernel.
    centres, numbers = np.unique(np.round(values / width, 1), return_inverse=True)
    kernels = np.exp(-0.5 * (at[:, None] / width - centres) ** 2)
    span = max(np.ptp(at), width)
    # One more observation, spread evenly, keeps the odds finite where a class has no values.
    return np.asarray(
        (kernels @ np.bincount(numbers, weights) / (width * np.sqrt(2 * np.pi)) + 1 / span)
        / (weights.sum() + 1)
    )
