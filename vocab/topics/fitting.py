"""Fits a `Network` to degrees of correctness."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from vocab.topics.arrays import Floats, sigmoid
from vocab.topics.network import Network, standardise

_ROUNDS = 80
_LINEAR_PENALTY = 10.0
_HIDDEN_PENALTY = 10.0
# How firmly a model that is being adapted holds to what it knew.
_ADAPTING_PENALTY = 30.0


@dataclass(frozen=True)
class Examples:
    """A row for each candidate."""

    features: tuple[str, ...]
    matrix: Floats
    correctness: Floats
    """NaN where it is not known."""
    weights: Floats


def fit(examples: Examples, units: int = 0, seed: int = 0) -> Network:
    means, scales = examples.matrix.mean(axis=0), examples.matrix.std(axis=0) + np.float32(0.01)
    inputs = standardise(examples.matrix, means, scales)
    width = inputs.shape[1]
    cuts = np.cumsum([1, width, width * units, units])
    penalties = np.repeat(
        [0.01, _LINEAR_PENALTY, _HIDDEN_PENALTY, 1, _HIDDEN_PENALTY], [*np.diff([0, *cuts]), units]
    )
    targets = np.nan_to_num(examples.correctness).astype(np.float32)
    weights = (examples.weights * ~np.isnan(examples.correctness)).astype(np.float32)

    def network(parameters: Floats) -> Network:
        bias, linear, hidden, biases, output = np.split(parameters.astype(np.float32), cuts)
        hidden = hidden.reshape(width, units)
        return Network(examples.features, means, scales, linear, float(bias[0]), hidden, biases, output)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        net = network(parameters)
        hidden = np.maximum(inputs @ net.hidden_weights + net.hidden_biases, 0)
        value, errors = _log_loss(
            inputs @ net.weights + hidden @ net.output_weights + net.bias, targets, weights
        )
        back = errors[:, None] * net.output_weights * (hidden > 0)
        slopes = [
            [errors.sum()],
            errors @ inputs,
            (inputs.T @ back).ravel(),
            back.sum(axis=0),
            errors @ hidden,
        ]
        return value + 0.5 * penalties @ parameters**2, np.concatenate(slopes) + penalties * parameters

    start = np.random.default_rng(seed).normal(0, 0.1, len(penalties))
    start[: cuts[1]] = [-4, *[0] * width]
    return network(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ROUNDS}).x)


def adapt(base: Network, examples: Examples) -> Network:
    """Moves the linear part only as far as the examples warrant, so a handful of them does no harm."""
    inputs = np.column_stack(
        [np.ones(len(examples.matrix), np.float32), standardise(examples.matrix, base.means, base.scales)]
    )
    before = base.apply(inputs[:, 1:])
    # What nobody judged keeps its score, or a curator who only ever rejects would lower all of them.
    targets = np.where(np.isnan(examples.correctness), sigmoid(before), examples.correctness)

    def loss(change: Floats) -> tuple[float, Floats]:
        value, errors = _log_loss(before + inputs @ change.astype(np.float32), targets, examples.weights)
        return value + 0.5 * _ADAPTING_PENALTY * change @ change, errors @ inputs + _ADAPTING_PENALTY * change

    change = minimize(
        loss, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": _ROUNDS}
    ).x
    return replace(
        base, bias=base.bias + float(change[0]), weights=(base.weights + change[1:]).astype(np.float32)
    )


def _log_loss(logits: Floats, targets: Floats, weights: Floats) -> tuple[float, Floats]:
    """With its slope at each logit."""
    losses = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits))) - targets * logits
    return float((weights * losses).sum(dtype=np.float64)), (weights * (sigmoid(logits) - targets)).astype(
        np.float32
    )
