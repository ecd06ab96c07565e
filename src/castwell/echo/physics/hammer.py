"""Blows on a pile, as a sensor on its head feels them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import fft

from castwell.echo.physics.bar import Bar, Spectrum
from castwell.echo.physics.solid import SolidResponse
from castwell.echo.recording import Array, Signal

_WRAP = 9.0  # a complex frequency damps what wraps round the transform by e to this power


class Mode(NamedTuple):
    """A damped vibration across the head, which a bar lacks. ``size`` is against the bar's own mobility."""

    hertz: float
    damping: float
    size: Array | float = 1.0

    def denominator(self, s: Spectrum) -> Spectrum:
        turn = 2 * np.pi * self.hertz
        return (s / turn) ** 2 + 2 * self.damping * s / turn + 1


@dataclass(frozen=True)
class Sensor:
    """``mount`` is the resonance of the sensor on its putty; ``high_pass_hz`` its own low cut, of second order."""

    step_ms: float
    samples: int
    signal: Signal = "acceleration"
    band_hz: float = 8000.0
    mount: Mode | None = None
    high_pass_hz: float = 0.0

    @property
    def time_ms(self) -> Array:
        return self.step_ms * np.arange(self.samples)


def pulse(time_ms: Array, start_ms: Array | float, contact_ms: Array | float, power: float = 2.0) -> Array:
    """A hammer's force with a peak of one: a half sine to some power."""
    phase = (time_ms - start_ms) / contact_ms
    touching = (phase > 0) & (phase < 1)
    force = np.zeros(phase.shape)
    force[touching] = np.sin(np.pi * phase[touching]) ** power
    return force


def respond(pile: Bar | SolidResponse, force: Array, sensor: Sensor, ringing: tuple[Mode, ...] = ()) -> Array:
    """The head's velocity or acceleration, times the nominal impedance, under ``force`` (..., sample).

    The force's Laplace transform is multiplied by the pile's mobility, with any ``ringing`` added, and by the sensor's
    own response. With the force in N, dividing by `Bar.nominal_impedance` gives m/s or m/s².
    """
    size = fft.next_fast_len(int(1.5 * sensor.samples), real=True)
    decay = _WRAP / (size * sensor.step_ms * 1e-3)
    band = min(sensor.band_hz, 330 / sensor.step_ms)
    hertz = fft.rfftfreq(size, sensor.step_ms * 1e-3)
    s = decay + 2j * np.pi * hertz[hertz < 1.55 * band]
    instrument = np.exp((s / (2 * np.pi * band)) ** 6) * (s if sensor.signal == "acceleration" else 1)
    if sensor.mount:
        instrument /= sensor.mount.denominator(s)
    if sensor.high_pass_hz:
        instrument *= (s / (2 * np.pi * sensor.high_pass_hz)) ** 2 / Mode(sensor.high_pass_hz, 0.7).denominator(s)
    head = pile.mobility(s) + sum(mode.size * (s / (2 * np.pi * mode.hertz) / mode.denominator(s)) for mode in ringing)
    fade = np.exp(-1e-3 * decay * sensor.time_ms)
    push = fft.rfft(force * fade, size)[..., : len(s)]
    return fft.irfft(push * head * instrument, size)[..., : sensor.samples] / fade
