"""A scorer over named features: a linear part, and a hidden layer that may be empty."""

from dataclasses import dataclass

import numpy as np

from vocab.topics.arrays import Features, Floats


@dataclass(frozen=True)
class Network:
    features: tuple[str, ...]
    means: Floats
    scales: Floats
    weights: Floats
    bias: float
    hidden_weights: Floats
    """A row for each feature, and a column for each unit."""
    hidden_biases: Floats
    output_weights: Floats

    def logits(self, features: Features) -> Floats:
        return self.apply(standardise(feature_matrix(features, self.features), self.means, self.scales))

    def apply(self, inputs: Floats) -> Floats:
        hidden = np.maximum(inputs @ self.hidden_weights + self.hidden_biases, 0)
        return np.asarray(inputs @ self.weights + hidden @ self.output_weights + self.bias, np.float64)


def feature_matrix(features: Features, names: tuple[str, ...]) -> Floats:
    return np.array([features[name] for name in names], np.float32).T


def standardise(matrix: Floats, means: Floats, scales: Floats) -> Floats:
    # A text or a vocabulary unlike those in training must not carry the scores off with one feature.
    return np.asarray(((matrix - means) / scales).clip(-6, 6))
