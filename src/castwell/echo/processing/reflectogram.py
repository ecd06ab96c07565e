"""The trace as an engineer reads it: filtered, amplified, and measured peak by peak."""

from typing import NamedTuple

import numpy as np

from castwell.echo.config import Echo
from castwell.echo.design import Speed
from castwell.echo.processing.trace import Trace, echo_band, smooth
from castwell.echo.recording import Array
from castwell.echo.result import Oscillation

_HALVING = 187.4  # a Gaussian filter of this many ms, divided by a frequency in Hz, halves that frequency
_HEAD_MODE = (0.3, 0.65)  # the range of the head's first radial mode, as f D / c
_FOOT, _FALL = 0.08, 1.5  # an impact starts at this share of its peak, and may take this many rise times to end
_FAINTEST = 0.18  # the echo of the mildest neck, against the impact
_UNLIKE, _BETTER = 0.04, 1.35  # blows this unlike in width can be compared; and one fit must be this much better
_LEAST_SWING, _EVEN = 0.1, 0.35  # ringing starts with this share of the impact, and its peaks' gaps vary by this share
_FAINTEST_SWING, _SWING_OVER_NOISE = 0.01, 3  # it ends with a swing under either of these
_SLOWEST_MS, _SLOWEST_MS_PER_M = 1.1, 0.8  # a period longer than both, for this diameter, is a neck's and no ringing
_ONE_SIDED, _ONE_SIDED_NOISE = 3, 6  # a swing is one blow's if it is this many times the other's, and the noise more
_PLAIN = 10  # times the noise: a peak whose top can be timed


class Display(NamedTuple):
    """Zero-phase Gaussian filters, which add no side lobes, and a gain that grows to ``gain`` at ``toe_ms``."""

    pulse_ms: float
    toe_ms: float
    low_pass_hz: float
    high_pass_hz: float
    gain: float = 1.0

    def amplification(self, time_ms: Array) -> Array:
        return self.gain ** np.clip(time_ms / self.toe_ms, 0, 1)

    def apply(self, time_ms: Array, velocity: Array) -> Array:
        """The slow trend is taken from after the impact, which would otherwise dig a trough on either side."""
        step = time_ms[1] - time_ms[0]
        if self.low_pass_hz:
            velocity = smooth(velocity, _HALVING / self.low_pass_hz / step)
        if self.high_pass_hz:
            sigma, after = _HALVING / self.high_pass_hz / step, time_ms > 1.5 * self.pulse_ms
            trend = smooth(velocity * after, sigma) / smooth(after * 1.0, sigma).clip(1e-3)
            velocity = velocity - trend * np.clip(time_ms / (1.5 * self.pulse_ms), 0, 1)
        return velocity * self.amplification(time_ms) / velocity[..., np.abs(time_ms).argmin(), None]


def choose_display(trace: Trace, echo: Echo, toe_ms: float, oscillation: Oscillation | None) -> Display:
    """Ringing is tamed, the trend removed, and the gain raised until an echo or the noise stands high enough."""
    ringing_hz = oscillation.frequency_hz if oscillation and oscillation.suits_diameter else np.inf
    low_pass = round(min(1400 / trace.pulse_ms, 0.55 * ringing_hz), -1)
    high_pass = round(min(700 / toe_ms, 70 / trace.pulse_ms))
    display = Display(
        trace.pulse_ms,
        toe_ms,
        low_pass if echo.low_pass_hz is None else echo.low_pass_hz,
        high_pass if echo.high_pass_hz is None else echo.high_pass_hz,
    )
    if echo.gain is not None:
        return display._replace(gain=echo.gain)
    along = trace.time_ms / toe_ms
    inside = (along > 0.3) & (along < 1.1)
    size = np.abs(display.apply(trace.time_ms, trace.velocity)[inside]).clip(1e-4)
    room = np.exp(np.min(np.log(0.6 / size) / along[inside].clip(max=1), initial=5))
    return display._replace(gain=float(f"{np.clip(min(room, 0.03 / trace.noise), 1, 100):.2g}"))


class Peaks:
    """The peaks and troughs of a trace, against its impact."""

    def __init__(self, trace: Trace) -> None:
        self.trace, width = trace, trace.pulse_ms / trace.step_ms
        self.sharp = smooth(trace.velocity, 0.12 * width)
        self.band = echo_band(trace.velocity, width)
        self.impact = float(self.band[np.abs(trace.time_ms).argmin()])
        self.band = self.band / self.impact
        self.noise = trace.noise / self.impact

    def size(self, time_ms: float) -> float:
        """The largest swing, with its sign, within half a pulse of a time."""
        near = self.band[np.abs(self.trace.time_ms - time_ms) <= 0.5 * self.trace.pulse_ms + self.trace.step_ms]
        return float(near[np.abs(near).argmax()]) if len(near) else 0.0

    def in_one_of_two_blows(self, time_ms: float) -> bool:
        """Whether a swing may be a second hit of the hammer, which two blows are too few to vote out."""
        trace = self.trace
        if len(trace.blows) != 2:
            return False
        near = np.abs(trace.time_ms - time_ms) <= trace.pulse_ms
        small, large = np.sort(np.ptp(echo_band(trace.blows, trace.pulse_ms / trace.step_ms)[:, near], axis=1))
        return bool(large > _ONE_SIDED * small + _ONE_SIDED_NOISE * trace.noise)

    def may_be_impact(self, time_ms: float) -> bool:
        """Whether a swing comes while the hammer may still be pushing, and nothing shows that it is an echo.

        Until an echo returns, the head's velocity follows the force, so a measured force settles it. Without one,
        a feature of the push comes later in a longer blow, and an echo doesn't. So blows of unlike widths show an echo
        if they agree better as they are than when each is stretched to the same width.
        """
        trace = self.trace
        if trace.force is not None:
            force, velocity = (np.interp(time_ms, trace.time_ms, each) for each in (trace.force, trace.velocity))
            return bool(force > max(_FAINTEST, 0.5 * velocity))
        if time_ms > _FALL * self._rise_ms(trace.velocity, _FOOT):
            return False
        widths = np.array([self._rise_ms(blow, 0.5) for blow in trace.blows])
        widths /= widths.mean()
        if np.ptp(widths) < _UNLIKE:
            return True
        near = np.abs(trace.time_ms - time_ms) < 0.7 * trace.pulse_ms
        blows, times = smooth(trace.blows, 0.1 * trace.pulse_ms / trace.step_ms), trace.time_ms[near]
        stretched = [np.interp(width * times, trace.time_ms, blow) for width, blow in zip(widths, blows, strict=True)]
        return bool(np.std(stretched, 0).mean() < _BETTER * blows[:, near].std(0).mean())

    def _rise_ms(self, velocity: Array, level: float) -> float:
        """From when a velocity last passed a level to the impact's peak."""
        time = self.trace.time_ms
        last = np.flatnonzero((time < 0) & (velocity < level)).max(initial=0)
        return -float(np.interp(level, velocity[last : last + 2], time[last : last + 2]))

    def crest(self, time_ms: float, reach_ms: float) -> float | None:
        """The time from the impact's peak to a peak or trough that stands clear of the noise within this reach."""
        size = self.size(time_ms)
        if abs(size) < _PLAIN * self.noise:
            return None
        level = self.sharp - smooth(self.sharp, 1.5 * self.trace.pulse_ms / self.trace.step_ms)  # a slope moves a peak
        impact = self._summit(level, 0, 0.3 * self.trace.pulse_ms) or 0.0
        echo = self._summit(level * np.sign(size), time_ms + impact, reach_ms)
        return None if echo is None else echo - impact

    def _summit(self, values: Array, time_ms: float, reach_ms: float) -> float | None:
        times, step = self.trace.time_ms, self.trace.step_ms
        near = np.flatnonzero(np.abs(times - time_ms) <= reach_ms + step)
        if len(near) < 3 or (top := near[values[near].argmax()]) in (near[0], near[-1]):
            return None
        before, at, after = values[top - 1 : top + 2]
        return float(times[top] + 0.5 * step * (before - after) / (before - 2 * at + after))

    def oscillation(self, diameter_m: float, speed: Speed) -> Oscillation | None:
        """Evenly spaced peaks that start right after the impact."""
        time, turns = self.trace.time_ms, np.diff(np.sign(np.diff(self.sharp)))
        tops, dips = (
            np.flatnonzero((turns == turn) & (time[1:-1] > 0.3 * self.trace.pulse_ms)) + 1 for turn in (-2, 2)
        )
        if len(dips) < 2 or len(tops := tops[tops > dips[0]]) < 2:
            return None
        swings = self.sharp[tops] - self.sharp[dips[np.searchsorted(dips, tops) - 1]]
        gaps = np.diff(time[tops], prepend=0)
        regular = (np.abs(gaps / gaps[1] - 1) < _EVEN) & (swings > max(_FAINTEST_SWING, _SWING_OVER_NOISE * self.noise))
        count = int(np.argmin(np.append(regular, False)))
        if count < 2 or swings[0] < _LEAST_SWING or gaps[1] > max(_SLOWEST_MS, _SLOWEST_MS_PER_M * diameter_m):
            return None
        period = float(np.median(gaps[1:count]))
        return Oscillation(
            frequency_hz=round(1e3 / period),
            size=swings[0],
            depth_m=speed.depth_m(period),
            until_m=speed.depth_m(time[tops[count - 1]]),
            suits_diameter=_HEAD_MODE[0] < 1e3 / period * diameter_m / speed.m_s < _HEAD_MODE[1],
        )
