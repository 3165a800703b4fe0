"""Fits a `Ranker` by Newton boosting. Unlike scikit-learn's boosters, it can go on from stored trees."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit
from sklearn.tree import ExtraTreeRegressor

from node.describe.facts.hmm.decoding import Floats
from node.describe.facts.ranker import DEPTH, Ranker

_TREES = 200
_RATE = 0.08
_SHRINKAGE = 2.0
_MEASURES_TRIED = 0.3


def boost(
    measures: list[str], matrix: Floats, right: NDArray[np.bool_], seed: int, base: Ranker | None = None
) -> Ranker:
    """`measures` must begin with those of `base`."""
    base = base or Ranker(measures, [], [], [], round(float(logit((right.sum() + 1) / (len(right) + 2))), 3))
    if not len(right):
        return base
    tested, thresholds, leaves = list(base.tested), list(base.thresholds), list(base.leaves)
    scores, random = base.scores(matrix), np.random.default_rng(seed)
    features = matrix.astype(np.float32)
    splitter = np.random.RandomState(seed)
    for _ in range(_TREES):
        gradient = right - expit(scores)
        # Most candidates are plainly wrong after a few trees. A weighted sample of those does as well.
        chance = np.clip(10 * np.abs(gradient), 0.02, 0.7)
        rows = np.flatnonzero(random.random(len(right)) < chance)
        if len(rows) < 4:
            continue
        weight = 1 / chance[rows]
        curvature = np.maximum(expit(scores[rows]) * expit(-scores[rows]), 0.01) * weight
        tree = ExtraTreeRegressor(
            max_depth=DEPTH, min_samples_leaf=3, max_features=_MEASURES_TRIED, random_state=splitter
        )
        tree.fit(features[rows], gradient[rows] * weight / curvature, curvature, check_input=False)
        shape = tree.tree_
        sums = shape.weighted_n_node_samples
        values = (_RATE * shape.value[:, 0, 0] * sums / (sums + _SHRINKAGE)).round(4)
        scores += values[shape.apply(features)]
        level, tests, limits = [0], [], []
        for _ in range(DEPTH):  # A leaf above the last level stands for both of its children.
            tests += [max(0, int(shape.feature[node])) for node in level]
            limits += [float(f"{shape.threshold[node]:.4g}") for node in level]
            children = ((shape.children_left[node], shape.children_right[node], node) for node in level)
            level = [
                node if left < 0 else child for left, right_, node in children for child in (left, right_)
            ]
        tested.append(tests)
        thresholds.append(limits)
        leaves.append(values[level].tolist())
    return Ranker(measures, tested, thresholds, leaves, base.bias, base.calibration)
