"""Telling the shape of the hammer's push from a neck just below the head."""

import numpy as np
import pytest

from castwell.echo.physics.bar import Bar
from castwell.echo.physics.hammer import Sensor, pulse, respond
from castwell.echo.processing.reflectogram import Peaks
from castwell.echo.processing.trace import stack
from castwell.echo.recording import Recording
from castwell.echo.training.evaluation import check_case
from castwell.echo.training.prior import SimulatedEcho

UNLIKE, ALIKE = [0.85, 0.95, 1.05, 1.15], [1, 1, 1, 1]


def struck(contact_ms, stretches, hump=0.0, hump_at=0.5, top=1.5, ratio=1.0, measured=False):
    """A pile of 14 m with a neck 0.8 m tall, and a push with a second hump that starts at some share of it."""
    edges = np.array([0, top, top + 0.8, 14])
    bar, sensor = Bar(0.6, 4000, edges, np.array([1, ratio, 1]), np.full(3, 150), 250), Sensor(0.02, 1500)
    contacts = contact_ms * np.array(stretches)[:, None]
    second = pulse(sensor.time_ms, 2 + hump_at * contacts, 0.5 * contacts)
    force = pulse(sensor.time_ms, 2, contacts, 1.5) + hump * second
    blows = respond(bar, force, sensor)
    blows += np.random.default_rng(0).normal(0, 2e-3 * blows.max(), blows.shape)
    return SimulatedEcho(bar, 14, [], Recording(blows, sensor.step_ms, sensor.signal, -3 * force if measured else None))


def may_be_impact(case, time_ms):
    return Peaks(stack(case.recording).trace).may_be_impact(time_ms)


def test_only_an_echo_keeps_its_time_in_blows_of_unlike_widths():
    assert not may_be_impact(struck(1.8, UNLIKE, ratio=0.5), 0.75)
    assert may_be_impact(struck(1.8, UNLIKE, hump=0.5, hump_at=0.65), 0.75)


@pytest.mark.parametrize("stretches", [ALIKE, [1]])
def test_like_blows_prove_no_echo_until_the_push_is_over(stretches):
    assert may_be_impact(struck(1.8, stretches, ratio=0.5), 0.75)
    assert not may_be_impact(struck(0.8, stretches, ratio=0.5), 0.75)


def test_a_measured_force_tells_a_late_hump_from_a_neck():
    humped, necked = struck(1.8, ALIKE, 0.6, 0.9, measured=True), struck(1.8, ALIKE, ratio=0.5, measured=True)
    assert may_be_impact(humped, 1.17) and not may_be_impact(necked, 0.75)
    assert check_case(humped).verdict != "anomaly" and check_case(necked).verdict == "anomaly"


@pytest.mark.parametrize("contact_ms", [1.6, 2.2, 2.8])
@pytest.mark.parametrize("stretches", [UNLIKE, ALIKE])
def test_a_push_with_two_humps_condemns_no_sound_pile(contact_ms, stretches):
    for hump, hump_at in ((0.4, 0.5), (0.8, 0.2), (1.3, 0.15), (0.5, 0.6)):
        assert check_case(struck(contact_ms, stretches, hump, hump_at)).verdict != "anomaly"


@pytest.mark.parametrize("top", [0.6, 1.0, 1.4, 1.9])
@pytest.mark.parametrize("contact_ms", [0.8, 1.8])
def test_a_shallow_neck_is_never_clear_whatever_the_push(top, contact_ms):
    for hump in (0, 0.8):
        assert check_case(struck(contact_ms, ALIKE, hump, 0.2, top, 0.55)).verdict != "clear"


def test_a_harder_hammer_settles_a_neck_that_merged_with_the_impact():
    soft, hard = (check_case(struck(contact_ms, ALIKE, ratio=0.55)) for contact_ms in (1.8, 0.8))
    assert (soft.verdict, hard.verdict) == ("inconclusive", "anomaly")
    assert soft.values_of("echo.shallow_echo")["top_m"] == pytest.approx(1.5, abs=0.3)
