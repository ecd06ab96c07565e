from dataclasses import replace

import numpy as np
import pytest

from castwell.echo.physics.hammer import Mode, pulse, respond
from verification.echo import SENSOR, S, free_bar


@pytest.mark.parametrize("seed", range(5))
def test_any_pile_is_passive_and_indifferent_to_how_it_is_cut(seed):
    rng = np.random.default_rng(seed)
    edges, impedance, shear = (
        np.append(0, np.cumsum(rng.uniform(0.02, 4, 8))),
        rng.uniform(0.05, 2, 8),
        rng.uniform(0, 500, 8),
    )
    whole = free_bar(edges, impedance, shear_m_s=shear, toe_shear_m_s=rng.uniform(0, 2000), damping=0.01)
    halves = np.sort([*edges, *(edges[1:] + edges[:-1]) / 2])
    cut = replace(whole, edges_m=halves, impedance=impedance.repeat(2), shear_m_s=shear.repeat(2))
    assert (whole.mobility(S).real > 0).all()
    assert cut.mobility(S) == pytest.approx(whole.mobility(S), rel=1e-6)


def test_acceleration_is_the_velocitys_slope_and_ringing_has_its_frequency():
    bar, mode = free_bar([0, 60], [1]), (Mode(2000, 0.02, 0.5),)
    velocity = respond(bar, pulse(SENSOR.time_ms, 0.5, 0.6), SENSOR, mode)
    acceleration = respond(bar, pulse(SENSOR.time_ms, 0.5, 0.6), replace(SENSOR, signal="acceleration"), mode)
    assert np.gradient(velocity, 1e-5)[:1000] == pytest.approx(acceleration[:1000], abs=0.02 * acceleration.max())
    assert np.abs(np.fft.rfft(velocity[200:1200])).argmax() == 20
