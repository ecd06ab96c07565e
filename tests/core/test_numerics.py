"""Each tool against SciPy's."""

import numpy as np
import pytest
from scipy import interpolate, ndimage, optimize, special

from castwell.core import numerics


def test_the_logistic_function_holds_to_both_extremes():
    x = np.array([-np.inf, -1000, -40, -1, 0, 3, 1000, np.inf])
    np.testing.assert_allclose(numerics.expit(x), special.expit(x), rtol=1e-13)


@pytest.mark.parametrize(("edge", "mode"), [("edge", "nearest"), ("symmetric", "reflect")])
@pytest.mark.parametrize(("count", "size", "percent"), [(4, 5, 50), (50, 21, 30), (9, 4, 100), (100_003, 7, 50)])
def test_a_running_percentile(edge, mode, count, size, percent):
    values = np.random.default_rng(0).normal(size=count).astype("f4")
    expected = ndimage.percentile_filter(values, percent, size, mode=mode)
    np.testing.assert_array_equal(numerics.running_percentile(values, size, percent, edge), expected, strict=True)


@pytest.mark.parametrize("count", [2, 3, 4, 40])
def test_a_spline_within_and_beyond_its_knots(count):
    knots = np.cumsum(np.random.default_rng(1).uniform(0.2, 3, count))
    wanted = np.append(np.linspace(knots[0] - 1, knots[-1] + 1, 57), knots)
    expected = interpolate.CubicSpline(knots, np.eye(count))(wanted)
    np.testing.assert_allclose(numerics.spline_weights(knots, wanted), expected, atol=1e-10)


def test_least_squares_follows_a_curved_valley_in_as_few_calls():
    calls = []

    def valley(x):
        calls.append(x)
        return np.array([10 * (x[1] - x[0] ** 2), 1 - x[0], 0.1 * x[1]]), np.array(
            [[-20 * x[0], 10], [-1, 0], [0, 0.1]]
        )

    start = np.array([-1.2, 1])
    found, count = numerics.least_squares(valley, start, 1e-9, 60), len(calls)
    expected = optimize.least_squares(lambda x: valley(x)[0], start, lambda x: valley(x)[1], ftol=1e-9, x_scale=1.0)
    np.testing.assert_allclose(found.x, expected.x, rtol=1e-5)
    assert found.cost == pytest.approx(expected.cost) and count <= expected.nfev + 3


def test_least_squares_steps_back_from_where_the_model_fails():
    def root(x):
        with np.errstate(invalid="ignore"):
            return np.sqrt(x - 1) - 0.1, np.diag(0.5 / np.sqrt(x - 1))

    assert numerics.least_squares(root, np.array([3.0]), 1e-9, 60).x == pytest.approx([1.01])
