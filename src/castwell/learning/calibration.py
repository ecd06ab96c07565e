"""Making a model's confidence mean what it says, on cases that it was not trained on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy  # which loads each of its modules on first use
from numpy.typing import ArrayLike, NDArray

COVERAGE = 0.9
NORMAL_90 = 1.645  # the half-width of a 90 % interval, in standard deviations


def logistic_fit(facts: ArrayLike, happened: ArrayLike, ridge: Any = 0.1, expected: Any = 0.0) -> NDArray[np.float64]:
    """Coefficients c such that expit(facts @ c) is the chance that it happens. An intercept is a column of ones.

    ``ridge`` is how firmly the coefficients are drawn to their ``expected`` values. Each may have its own of both.
    """
    x, y = np.asarray(facts, float), np.asarray(happened, float)
    coefficients = np.zeros(x.shape[1])
    for _ in range(40):
        chance = scipy.special.expit(x @ coefficients)
        curvature = (x.T * chance * (1 - chance)) @ x + ridge * np.eye(x.shape[1])
        coefficients += 0.7 * np.linalg.solve(curvature, x.T @ (y - chance) - ridge * (coefficients - expected))
    return coefficients


def score_odds(scored: Sequence[tuple[float, Any]]) -> list[float]:
    """The intercept and the slope that turn a score into log odds, from pairs of a score and whether it was right."""
    score, right = np.reshape(scored, (-1, 2)).T
    return logistic_fit(np.column_stack([np.ones(len(score)), score]), right).tolist()


def interval_stretch(points: ArrayLike, truth: ArrayLike) -> float:
    """The factor by which (low, middle, high) intervals must grow about their middles to hold 90 % of the truths."""
    low, middle, high = np.asarray(points, float).T
    error = np.asarray(truth, float) - middle
    return float(
        np.quantile(np.abs(error) / np.maximum(np.where(error < 0, middle - low, high - middle), 1e-6), COVERAGE)
    )
