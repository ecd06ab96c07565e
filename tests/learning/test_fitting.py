import numpy as np
import pytest
from scipy.optimize import least_squares

from castwell.learning.fitting import most_probable


@pytest.mark.parametrize("truth", [(0.5, -1.0, 0.3), (2.0, 1.5, -2.0), (-1.5, 2.5, 1.0)])
def test_the_fit_of_a_heat_curve_is_scipys(truth):
    hours = np.linspace(4, 72, 12)

    def curve(u):
        heat, tau, beta = np.exp(0.3 * np.asarray(u)) * [40, 15, 1]
        return heat * np.exp(-((tau / hours) ** beta)) / 0.2

    def linearised(u):
        return curve(u) - curve(truth), np.array([curve(u + step) - curve(u) for step in 1e-6 * np.eye(3)]) / 1e-6

    found = most_probable(linearised, np.zeros(3))
    exact = least_squares(lambda u: np.append(linearised(u)[0], u), np.zeros(3))
    assert found.scores == pytest.approx(exact.x, abs=1e-3)
    assert found.cost == pytest.approx(2 * exact.cost, rel=1e-4)
    assert found.covariance == pytest.approx(np.linalg.inv(exact.jac.T @ exact.jac), rel=0.01)
