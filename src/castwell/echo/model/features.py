"""What the network sees of a trace.

Time is counted in cells a third of a pulse wide, so that echoes look alike whatever the hammer. Cells are stretched
when that many would not reach past the toe.
"""

from typing import NamedTuple

import numpy as np
from scipy import fft

from castwell.echo.processing.trace import Trace, echo_band, smooth
from castwell.echo.recording import USUAL_SPEED_M_S, Array
from castwell.learning.archive import Arrays
from castwell.learning.layers import Tensor

CELLS, FINE = 96, 4  # each cell holds FINE samples
BEFORE = 5  # cells before the impact
SAMPLES = CELLS * FINE
INPUTS = 7 * FINE + 20

_STORED = 448  # samples, so that filters have room beyond the last cell
_REACH = 1.42  # design toe times
_TIMES = (np.arange(_STORED) - BEFORE * FINE) / FINE
SAMPLE_CELLS = _TIMES[:SAMPLES]
"""The time of each sample after the impact, in cells."""
CELL_TIMES = SAMPLE_CELLS.reshape(CELLS, FINE).mean(1)


class ViewFacts(NamedTuple):
    """The columns of a view's ``facts``. ``design_ms`` is 0 where the length is unknown."""

    cell_ms: Tensor
    pulse_ms: Tensor
    diameter_m: Tensor
    design_ms: Tensor
    end_ms: Tensor
    noise: Tensor


def view(trace: Trace, diameter_m: float, design_m: float | None) -> Arrays:
    """The trace on the network's clock, and the `ViewFacts` that go with it."""
    end_ms = float(trace.time_ms[-1])
    design_ms = 2e3 * (design_m or 0) / USUAL_SPEED_M_S
    deepest_ms = 2e3 * np.clip(55 * diameter_m, 25, 65) / USUAL_SPEED_M_S
    span_ms = min(_REACH * design_ms + trace.pulse_ms if design_m else deepest_ms, end_ms)
    cell_ms = max(trace.pulse_ms / 3, span_ms / (CELLS - BEFORE))
    blur = 0.4 * cell_ms / FINE / trace.step_ms
    velocity = smooth(trace.velocity, blur) if blur > 1 else trace.velocity
    return {
        "velocity": np.interp(cell_ms * _TIMES, trace.time_ms, velocity).astype("f4"),
        "facts": np.array(ViewFacts(cell_ms, trace.pulse_ms, diameter_m, design_ms, end_ms, trace.noise), "f4"),
    }


def without_ringing(velocity: Array, facts: Array) -> tuple[Array, Array]:
    """Traces (pile, sample) with the head's strongest mode damped, and that mode's turn per sample.

    The mode is the damped sinusoid, near the frequency that the diameter gives, that best matches the acceleration
    after the impact. A filter cancels its pole.
    """
    cell_ms, pulse_ms, diameter_m, *_ = facts.T[..., None]
    rate = np.diff(velocity, axis=1, prepend=velocity[:, :1])
    since = FINE * (_TIMES - 1.2 * pulse_ms / cell_ms)
    turns = 2 * np.pi * fft.rfftfreq(1024)
    expected = np.minimum(2e-3 * np.pi * 0.45 * USUAL_SPEED_M_S / diameter_m * cell_ms / FINE, 2.5)
    decays = expected[..., None] * np.array([0.035, 0.06, 0.1, 0.17])[:, None]
    windows = (since[:, None] > 0) * np.exp(-decays * np.maximum(since[:, None], 0))
    match = np.abs(fft.rfft((rate[:, None] * windows).astype("f4"), 1024)) * np.sqrt(decays)
    match *= (np.abs(turns / expected - 1) < 0.3)[:, None]
    decay, turn = np.unravel_index(match.reshape(len(match), -1).argmax(1), match.shape[1:])
    mode, loss = np.maximum(turns[turn], turns[1])[:, None], decays[np.arange(len(match)), decay]
    s = 2j * np.pi * fft.rfftfreq(512)
    notch = ((s + loss) ** 2 + mode**2) / (s**2 + 1.2 * mode * s + mode**2 + loss**2)
    return np.cumsum(fft.irfft(fft.rfft(rate, 512) * notch, 512)[:, :_STORED], 1), mode


def extract(velocity: Array, facts: Array) -> Array:
    """The network's input (cell, pile, `INPUTS`) for a batch of views."""
    cell_ms, pulse_ms, diameter_m, design_ms, end_ms, noise = facts.T[..., None]
    calm, mode = without_ringing(velocity, facts)
    fine, soft = smooth(calm, 1.5), smooth(calm, FINE)
    band = echo_band(calm, 2.5 * FINE)
    floor = 2 * noise + 3e-4
    waves = [
        3 * velocity,
        3 * calm,
        np.arcsinh(20 * (velocity - smooth(velocity, FINE))),
        np.arcsinh(15 * (fine - smooth(calm, 5 * FINE))),
        0.5 * np.arcsinh(band / floor),
        0.5 * np.arcsinh(FINE * np.gradient(soft, axis=1) / floor),
        0.5 * np.arcsinh(2 * (fine - soft) / floor),
    ]
    recorded = cell_ms * _TIMES < end_ms
    cells = [(wave * recorded)[:, :SAMPLES].reshape(-1, CELLS, FINE) for wave in waves]
    time_ms, known = cell_ms * np.maximum(CELL_TIMES, 0), design_ms > 0
    along = known * time_ms / np.maximum(design_ms, 1e-3)
    slow = [
        time_ms < end_ms,
        known,
        np.minimum(along, 2.5),
        *(2 * np.exp(-(((along - centre) / 0.1) ** 2)) for centre in (0.85, 1, 1.15)),
        known * np.tanh(5 * (along - 1)),
        np.log(time_ms + 0.2) - 1,
        np.tanh(time_ms - 0.7),
        np.exp(-time_ms / pulse_ms / 2) * 2,
        np.log(time_ms / diameter_m + 0.5) - 1.5,
        CELL_TIMES / 45 - 1,
        CELL_TIMES < 0,
        2 * np.log(pulse_ms / 0.55),
        2 * np.log(3 * cell_ms / pulse_ms),
        2 * np.log(diameter_m / 0.7),
        0.7 * np.log(floor / 3e-3),
        np.log(mode / 0.6),
        known * np.log(np.maximum(design_ms, 1e-3) / pulse_ms / 14),
        np.log(end_ms / 25),
    ]
    inputs = np.concatenate([*cells, np.stack(np.broadcast_arrays(*slow), -1)], -1, dtype="f4")
    return np.ascontiguousarray(inputs.transpose(1, 0, 2))
