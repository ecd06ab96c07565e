"""Fitting a physical model whose unknowns have normal priors.

SciPy's `least_squares` finds the same, but to load `scipy.optimize` takes a tenth of the time of a pile's check.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_DAMPINGS = np.append(0, np.geomspace(0.01, 1e10, 300))
_POOR, _GOOD = 0.25, 0.75  # a step's gain over the one expected: the usual bounds for a trust region
_LEAST_GAIN = 2e-3  # of the cost
_MOST_TRIALS = 30


class Posterior(NamedTuple):
    """The most probable scores, their covariance, and the readings' errors there."""

    scores: Array
    covariance: Array
    errors: Array

    @property
    def cost(self) -> float:
        """Chi-square, with the prior's."""
        return float(self.errors @ self.errors + self.scores @ self.scores)


def most_probable(linearised: Callable[[Array], tuple[Array, Array]], start: Array) -> Posterior:
    r"""The scores u that minimise :math:`e(u) \cdot e(u) + u \cdot u`, by the method of Levenberg and Marquardt.

    A score is an unknown's distance from its usual value, in prior standard deviations. For some scores,
    ``linearised`` gives each reading's error e over its standard deviation, and their slopes as (score, reading).

    Examples
    --------
    One reading of 3, as uncertain as the prior, moves the score half way and halves its variance:

    >>> found = most_probable(lambda u: (u - 3, np.ones((1, 1))), np.zeros(1))
    >>> found.scores.round(6).tolist(), found.covariance.tolist()
    ([1.5], [[0.5]])
    """

    def at(scores: Array) -> tuple[Posterior, Array]:
        errors, slopes = linearised(scores)
        covariance = np.linalg.inv(slopes @ slopes.T + np.eye(len(scores))).astype(float)
        return Posterior(scores, covariance, errors), slopes

    (best, slopes), longest = at(start), max(float(np.linalg.norm(start)), 1.0)
    for _ in range(_MOST_TRIALS):
        variances, axes = np.linalg.eigh(best.covariance)
        steps = -((slopes @ best.errors + best.scores) @ axes / (1 / variances + _DAMPINGS[:, None])) @ axes.T
        step = steps[np.argmax(np.linalg.norm(steps, axis=1) <= longest)]
        expected = best._replace(scores=best.scores + step, errors=best.errors + step @ slopes)
        trial, new_slopes = at(expected.scores)
        gain, hoped = best.cost - trial.cost, best.cost - expected.cost
        if gain > 0:
            best, slopes = trial, new_slopes
        if gain < _POOR * hoped:
            longest = float(np.linalg.norm(step)) / 4
        elif gain <= _LEAST_GAIN * best.cost:
            break
        elif gain > _GOOD * hoped:
            longest = max(longest, 2 * float(np.linalg.norm(step)))
    return best
