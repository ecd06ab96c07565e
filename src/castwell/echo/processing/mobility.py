"""Mobility, the head's velocity over the hammer's force, and what is read from it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import fft

from castwell.echo.recording import CONCRETE_KG_M3, Array, Recording, Signal
from castwell.echo.result import Mobility


class MobilityCurve(NamedTuple):
    """In m/s/N if both channels have units. It runs as far as the hammer's spectrum holds a tenth of its height."""

    hertz: Array
    mobility: Array


def mobility_curve(recording: Recording, signal: Signal, blows: Iterable[int]) -> MobilityCurve | None:
    """|Σ V F*| / Σ |F|² over the blows, or None without a force."""
    if recording.force_n is None:
        return None
    rows, size = list(blows), fft.next_fast_len(4 * recording.blows.shape[1], real=True)
    motion, force = recording.blows[rows], recording.force_n[rows]
    motion = motion - (motion.mean(1, keepdims=True) if signal == "acceleration" else np.median(motion, 1)[:, None])
    hertz = fft.rfftfreq(size, 1e-3 * recording.step_ms)[1:]
    response, push = (fft.rfft(each, size)[:, 1:] for each in (motion, force - np.median(force, 1)[:, None]))
    power = (np.abs(push) ** 2).sum(0)
    strong = np.logical_and.accumulate(power > 0.01 * power.max()) & (hertz > hertz[3] * 0.99)
    if strong.sum() < 16:
        return None
    mobility = np.abs((response * push.conj()).sum(0))[strong] / power[strong]
    if signal == "acceleration":
        mobility /= 2 * np.pi * hertz[strong]
    return MobilityCurve(hertz[strong], mobility)


def read_mobility(
    curve: MobilityCurve, recording: Recording, diameter_m: float, speed_m_s: float, toe_ms: float
) -> Mobility:
    r"""The geometric mean of the mobility is 1/ρcA, and its peaks are c/2L apart.

    The dynamic stiffness :math:`2 \pi f / |V/F|` is taken on the first, straight part. It compares piles on one site,
    and is not a capacity.
    """
    hertz, mobility = curve
    low = hertz <= max(1.5 * hertz[0], 30)
    plateau = (hertz > min(1e3 / toe_ms, hertz[-1] / 2)) & (hertz <= max(0.6 * hertz[-1], hertz[-1] / 2 + hertz[0]))
    levels, spacing = np.log(mobility[plateau]), None
    if (hertz[plateau][-1] - hertz[plateau][0]) * toe_ms > 2e3:  # two ripples at least
        ripple = levels - np.polynomial.Polynomial.fit(hertz[plateau], levels, 2)(hertz[plateau])
        delays_ms = toe_ms * np.linspace(0.4, 1.6, 481)
        waves = np.exp(2e-3j * np.pi * delays_ms[:, None] * hertz[plateau])
        match = np.abs(waves @ (ripple * np.hanning(len(ripple))))
        if 0 < match.argmax() < len(match) - 1 and match.max() > 3 * np.median(match):
            spacing = 1e3 / delays_ms[match.argmax()]
    known = recording.signal_known and recording.force_known
    return Mobility(
        peak_spacing_hz=spacing,
        mobility_mm_s_kn=1e6 * np.exp(levels.mean()) if known else None,
        design_mobility_mm_s_kn=1e6 / (CONCRETE_KG_M3 * speed_m_s * np.pi * diameter_m**2 / 4),
        stiffness_mn_m=1e-6 * np.median(2 * np.pi * hertz[low] / mobility[low]) if known else None,
        stiffness_at_hz=round(np.median(hertz[low])),
    )
