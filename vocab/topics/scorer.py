"""A logistic regression over named features."""

from dataclasses import dataclass

import numpy as np

from vocab.topics.arrays import Features, Floats


@dataclass(frozen=True)
class Scorer:
    features: tuple[str, ...]
    means: Floats
    scales: Floats
    weights: Floats
    bias: float

    def logits(self, features: Features) -> Floats:
        return self.apply(standardise(feature_matrix(features, self.features), self.means, self.scales))

    def apply(self, inputs: Floats) -> Floats:
        return np.asarray(inputs @ self.weights + self.bias, np.float64)


def feature_matrix(features: Features, names: tuple[str, ...]) -> Floats:
    return np.array([features[name] for name in names], np.float32).T


def standardise(matrix: Floats, means: Floats, scales: Floats) -> Floats:
    # A text or a vocabulary unlike those in training must not carry the scores off with one feature.
    return np.asarray(((matrix - means) / scales).clip(-6, 6))
