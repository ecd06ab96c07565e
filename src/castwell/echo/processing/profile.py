"""An impedance profile: the bar whose simulated trace best matches the measured one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from castwell.echo.checking import EchoAnalysis
from castwell.echo.physics.bar import Bar
from castwell.echo.physics.hammer import Mode, Sensor, pulse, respond
from castwell.echo.processing.reflectogram import Display
from castwell.echo.processing.trace import Trace, smooth
from castwell.echo.recording import Array

_MOST_CELLS, _LAYERS = 36, 3


class ImpedanceProfile(NamedTuple):
    """``fitted`` is the model's reflectogram, and ``explained`` its share of the measured echoes' variance."""

    edges_m: Array
    impedance: Array
    time_ms: Array
    fitted: Array
    explained: float


def fit_profile(analysis: EchoAnalysis) -> ImpedanceProfile | None:
    """Fit the impedance by depth, the soil, the toe, the damping, the hammer and the head's ringing.

    The fit starts from the check's findings, and frees the shaft last. Many profiles echo alike, since soil and
    section trade against each other, so it prefers the least change from those findings. Without a toe, the bar goes
    on downward.
    """
    result, trace, display = analysis.result, analysis.stack.trace, analysis.display
    if trace is None or display is None:
        return None
    speed, diameter, width = result.wave_speed_m_s, analysis.design.diameter_m, trace.pulse_ms
    length = speed * display.toe_ms / 2e3
    edges, start = _starting_shaft(analysis, length, max(speed * width / 4e3, length / _MOST_CELLS))
    time_ms, measured = _window(trace, display)
    sensor = Sensor(time_ms[1] - time_ms[0], len(time_ms), "velocity", band_hz=3e3 / width)
    middles, target = (edges[1:] + edges[:-1]) / 2, display.apply(time_ms, measured)
    ringing_hz = result.oscillation.frequency_hz if result.oscillation else 0.45 * speed / diameter
    toe_shear = 1500 if (result.toe_echo or 0) < 0 else 250
    guess = np.log([*[150] * _LAYERS, toe_shear, 2 * width, 2, ringing_hz, 0.08, 1, 1, 1, 1, 0.01])
    freedom = np.array([*[1.2] * _LAYERS, 1.5, 0.5, 0.6, 0.25, 1.2, 0.03, 0.3, 1.5, 1, 1.2])
    weight = np.where(time_ms < 1.5 * width, 0.4, 1.0) * np.sqrt(sensor.step_ms / width)
    error = 0.03 * np.abs(target[time_ms > 1.5 * width]).max(initial=0.1) + trace.noise * display.gain

    def model(values: Array) -> Array:
        *shear, toe, contact, power, hertz, damping, stretch, delay, size, drift, loss = np.exp(values[: len(guess)])
        soil, impedance = np.interp(middles, np.linspace(0, length, _LAYERS), shear), np.exp(values[len(guess) :])
        depths = edges * stretch
        depths[-1] += 0 if result.toe_ms else length
        force = pulse(time_ms, width * np.log(delay) - contact / 2, contact, power)
        bar, ringing = Bar(diameter, speed, depths, impedance, soil, toe, loss), Mode(hertz, damping, np.log(size))
        velocity = respond(bar, force, sensor, (ringing,))
        return display.apply(time_ms, velocity + 0.3 * np.log(drift) * np.cumsum(force) / force.sum())

    def misfit(values: Array) -> Array:
        change = values[len(guess) :] - start
        steps = np.diff(change, prepend=0) / 0.05
        priors = [(values[: len(guess)] - guess) / freedom, change / 0.15, steps / (1 + steps**2) ** 0.25]
        return np.concatenate([(model(values) - target) * weight / error, *priors])

    first, reach = np.append(guess, start), np.append(1.5 * freedom, np.full(len(start), 2.0))
    ground = _minimise(lambda values: misfit(np.append(values, start)), guess, guess, reach[: len(guess)])
    best = _minimise(misfit, np.append(ground, start), first, reach)
    fitted, echoes = model(best), time_ms > 1.5 * width
    explained = 1 - np.sum((fitted - target)[echoes] ** 2) / max(np.sum(target[echoes] ** 2), 1e-12)
    return ImpedanceProfile(edges, np.exp(best[len(guess) :]), time_ms, fitted, float(max(explained, 0)))


def _minimise(misfit: Callable[[Array], Array], start: Array, middle: Array, reach: Array) -> Array:
    return least_squares(misfit, start, bounds=(middle - reach, middle + reach), max_nfev=20, ftol=2e-3).x


def _starting_shaft(analysis: EchoAnalysis, length_m: float, cell_m: float) -> tuple[Array, Array]:
    """Cells with an edge at each end of each finding, and the logarithm of their impedance."""
    result = analysis.result
    found = [
        (r.top_m, max(r.bottom_m, r.top_m + 0.3), r.impedance_ratio or 1) for r in (*result.defects, *result.bulges)
    ]
    found += [(depth, length_m, ratio) for depth, ratio in analysis.design.steps]
    ends = np.array([0, length_m, *(depth for part in found for depth in part[:2])]).clip(0, length_m)
    even = np.linspace(0, length_m, int(length_m / cell_m) + 2)
    edges = np.unique(np.append(ends, even[np.abs(even[:, None] - ends).min(1) > 0.4 * cell_m]))
    middles = (edges[1:] + edges[:-1]) / 2
    return edges, sum(
        (np.log(ratio) * (middles > top) * (middles < bottom) for top, bottom, ratio in found), 0 * middles
    )


def _window(trace: Trace, display: Display) -> tuple[Array, Array]:
    """The trace to a little beyond the toe, at about ten samples to a pulse."""
    stride = max(int(trace.pulse_ms / trace.step_ms / 10), 1)
    count = np.searchsorted(trace.time_ms, 1.2 * display.toe_ms + 3 * trace.pulse_ms)
    return trace.time_ms[:count:stride], smooth(trace.velocity, stride / 3)[:count:stride]
