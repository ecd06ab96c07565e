"""What can be told of raw blows: whether each is there, where it peaks, and whether it was clipped or copied."""

from typing import NamedTuple

import numpy as np

from castwell.echo.recording import Array, Signal

_LONGEST_IMPACT_MS = 4.0
_STOPS_IN_MS = 1.5  # beyond two widths of the first pulse: as long as a soft hammer goes on pushing
_SAME = 1 - 1e-7  # the correlation of a blow with its copy, after rounding. No two real blows are so alike
_UNSURE = (0.85, 1.02)  # of `_stopping`: in simulations, both signals come between these


class Impact(NamedTuple):
    """The first pulse of a blow, in samples. ``width`` is at half height, judged from the rising side."""

    centre: float
    width: float
    height: float  # with its sign


def find_impact(values: Array, onset: int, step_ms: float) -> Impact | None:
    """The first large pulse from ``onset`` on. An echo or a ringing head may be larger, so the largest won't do."""
    near = values[: onset + int(_LONGEST_IMPACT_MS / step_ms)]
    size = np.abs(near)
    start = int(np.argmax(size > 0.35 * size.max()))
    pulse = near * np.sign(near[start])
    fallen = pulse[start:] < 0.8 * np.maximum.accumulate(pulse[start:])
    if not fallen.any():
        return None
    end = start + int(fallen.argmax())
    peak = start + int(pulse[start:end].argmax())
    below = np.flatnonzero(pulse[:peak] < 0.5 * pulse[peak])
    if len(below) == 0:
        return None
    half = below[-1] + (0.5 * pulse[peak] - pulse[below[-1]]) / (pulse[below[-1] + 1] - pulse[below[-1]])
    cap = np.maximum(pulse[below[-1] : end] - 0.8 * pulse[peak], 0)
    centre = below[-1] + cap @ np.arange(len(cap)) / cap.sum()
    return Impact(float(centre), float(2 * (centre - half)), float(near[peak]))


def onsets(blows: Array) -> list[int]:
    """The sample at which each blow, less its mean, first reaches a quarter of its largest value."""
    size = np.abs(blows)
    return (size > 0.25 * size.max(1, keepdims=True)).argmax(1).tolist()


def infer_signal(blows: Array, step_ms: float) -> tuple[Signal, bool]:
    """What was measured, and whether that is plain.

    The head stops about as fast as it started. So the integral of an acceleration soon comes back to zero. That of a
    velocity is the head's movement, which the ground takes longer to undo.
    """
    level, signs = blows - np.median(blows, 1, keepdims=True), []
    for blow, onset in zip(level, onsets(level), strict=True):
        if first := find_impact(blow, onset, step_ms):
            signs.append(_stopping(blow, onset, first, step_ms))
    stopping = float(np.median(signs or [0]))
    return "acceleration" if stopping > np.mean(_UNSURE) else "velocity", not _UNSURE[0] < stopping < _UNSURE[1]


def _stopping(blow: Array, onset: int, first: Impact, step_ms: float) -> float:
    """The share of its first peak that a blow's integral loses soon after it."""
    start = max(int(first.centre - 2 * first.width), 0)
    push = (blow - np.median(blow[: onset * 5 // 8 + 1]))[start : onset + int(1.5 * _LONGEST_IMPACT_MS / step_ms)]
    push, peak = push / first.height, int(first.centre) - start
    integral = np.cumsum(push)
    highest = np.maximum.accumulate(integral)
    falling = np.flatnonzero(integral[peak:] < 0.8 * highest[peak:])
    height = highest[peak + falling[0] if len(falling) else -1]
    if height <= 0:
        return 0.0
    risen = int(np.argmax(integral > 0.8 * height))
    return float(1 - integral[risen : risen + peak + int(_STOPS_IN_MS / step_ms)].min() / height)


def copies(blows: Array) -> Array:
    """Which blows repeat an earlier one, in whatever unit. Blows that agree so well would seem to have no noise."""
    return np.tril(np.abs(np.atleast_2d(np.corrcoef(blows))) > _SAME, -1).any(1)


def clipped(blows: Array) -> list[bool]:
    """Which blows dwell at the limit of the instrument's range for longer than a rounded peak would.

    A converter's filter can leave a clipped top rippling, with few samples at the limit itself. Such a blow gives
    itself away by reaching the same limit with both signs, or the limit that another blow was clipped at.
    """
    plain, reach = np.array([_is_clipped(blow) for blow in blows]), np.abs(blows).max(1)
    return (plain | (np.abs(reach - reach[plain, None]) < 2e-5 * reach).any(0)).tolist()


def _is_clipped(blow: Array) -> bool:
    high, low, middle = blow.max(), blow.min(), blow.mean()
    reach = max(high - middle, middle - low)
    for rail in (high, low):
        size = abs(rail - middle)
        gap = np.abs(blow - rail)
        if size < 0.5 * reach or reach == 0:
            continue
        at_rail = int(np.count_nonzero(gap <= 2e-5 * size))
        both = abs(high + low) < 2e-4 * size
        if at_rail < 3 and not both:
            continue
        lobe = np.count_nonzero(gap < 0.5 * size)
        steps = np.abs(np.diff(blow))
        rounding = max(steps[steps > 0].min() / size, 2e-5)
        if at_rail >= 3 and at_rail > 1 + lobe * min(2.5 * np.sqrt(rounding), 0.4):
            return True
        if both and np.count_nonzero(gap < 0.05 * size) >= max(0.45 * lobe, 4):
            return True
    return False
