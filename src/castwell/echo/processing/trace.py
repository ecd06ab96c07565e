"""From raw blows to one averaged velocity trace."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.ndimage import maximum_filter1d

from castwell.echo.processing.screening import Impact, clipped, copies, find_impact, infer_signal, onsets
from castwell.echo.recording import MEDIAN_TO_DEVIATION, Array, Cause, Recording, Signal

LONGEST_MS = 150.0  # after the impact: the repeat of a 150 m pile
_BEFORE = 3.0  # pulse widths kept before the impact
_FINEST = 40  # samples in a pulse width; finer records are thinned
_LEAST_SPLIT = 0.03  # between two camps of blows, against the impact: the echo of a mild or deep neck
_FEWEST_WIDTHS = 4  # of record after the impact
# The screening's thresholds were set on simulated blows, to pass all but the plainly bad ones.
_QUIET = 0.12  # of a blow's peak: the most that the record may vary by when nothing strikes the head
_PRESSING = 0.15  # of its peak: the force above which the hammer touches the head
_ODD_GAP, _ODD_OVER_TYPICAL = 0.08, 3.5  # an odd blow lies this far from the median one, and this many typical gaps
_SECOND_HIT = 0.15  # against the impact
_LIKE_WIDTH = (0.55, 1.8)  # a blow's width over the median width


@dataclass(frozen=True)
class Trace:
    """The blows that were kept, as velocities that peak at one at time zero.

    Attributes
    ----------
    pulse_ms
        The impact's width at half height.
    noise
        The standard deviation that noise has in `echo_band` of the mean, against the impact.
    scatter
        How far a typical blow lies from the others in that band: the largest gap, against the impact.
    force
        The hammer's, if it was measured: aligned, scaled and averaged as the velocities are.
    """

    time_ms: Array
    blows: Array
    velocity: Array
    pulse_ms: float
    noise: float
    scatter: float
    force: Array | None

    @property
    def step_ms(self) -> float:
        return float(self.time_ms[1] - self.time_ms[0])


class StackedBlows(NamedTuple):
    """The trace, if any blow was fit to use; why each other blow was not; and the impact in each that was."""

    trace: Trace | None
    signal: Signal
    rejected: dict[int, Cause]
    impacts: dict[int, Impact]


def smooth(values: Array, sigma: float) -> Array:
    """A Gaussian mean over the last axis, ``sigma`` in samples. The ends carry on as they were heading."""
    line, spectrum, turns = _transform(values, sigma)
    return line + fft.irfft(spectrum * np.exp(-0.5 * (sigma * turns) ** 2))[..., : values.shape[-1]]


def echo_band(values: Array, width: float) -> Array:
    """What has the size of a pulse ``width`` samples wide: neither the soil's slow drag nor fast ringing."""
    _, spectrum, turns = _transform(values, 1.2 * width)
    gain = np.exp(-0.5 * (0.3 * width * turns) ** 2) - np.exp(-0.5 * (1.2 * width * turns) ** 2)
    return fft.irfft(spectrum * gain)[..., : values.shape[-1]]


def _transform(values: Array, sigma: float) -> tuple[Array, Array, Array]:
    """The line between the ends; the spectrum of the rest, with room to blur it; and each bin's turn per sample."""
    count = values.shape[-1]
    line = values[..., :1] + (values[..., -1:] - values[..., :1]) / max(count - 1, 1) * np.arange(count)
    half = fft.next_fast_len((count + int(min(4 * sigma, 2 * count))) // 2 + 1, real=True)
    return line, fft.rfft(values - line, 2 * half), np.pi / half * np.arange(half + 1)


def velocities(blows: Array, signal: Signal) -> Array:
    """Each blow's velocity, starting from rest. The head ends at rest too, so an acceleration's mean is its offset."""
    level = blows - blows.mean(1, keepdims=True)
    velocity = np.cumsum(level, 1) - 0.5 * level if signal == "acceleration" else level
    for row, onset in zip(velocity, onsets(level), strict=True):
        row -= row[onset // 2 : onset * 5 // 8 + 1].mean()
        if signal == "acceleration":  # a long wait for the blow would let the integral wander
            row[: onset // 2] = 0
    return velocity


def stack(
    recording: Recording,
    *,
    leave_out: Collection[int] = (),
    keep: Collection[int] = (),
    align: bool = True,
    median: bool = False,
) -> StackedBlows:
    """Screen, integrate, align and average the blows. Those in ``keep`` pass the screening, unless they are copies.

    Without ``align``, the blows are taken to have been triggered alike.
    """
    raw, step = recording.blows, recording.step_ms
    signal = recording.signal or infer_signal(raw, step)[0]
    velocity = velocities(raw, signal)
    level = raw - raw.mean(1, keepdims=True)
    rejected: dict[int, Cause] = {}
    impacts: dict[int, Impact] = {}
    for blow, (onset, cut) in enumerate(zip(onsets(level), clipped(raw), strict=True)):
        impact = find_impact(velocity[blow], onset, step)
        if blow in leave_out:
            rejected[blow] = "left out"
        elif impact is None or not _stands_out(level[blow], impact):
            rejected[blow] = "no blow"
        elif cut and blow not in keep:
            rejected[blow] = "clipped"
        elif recording.force_n is not None and blow not in keep and (fault := _force_fault(recording.force_n[blow])):
            rejected[blow] = fault
        else:
            impacts[blow] = impact
    if not impacts:
        return StackedBlows(None, signal, rejected, impacts)
    for blow in np.array(list(impacts))[copies(raw[list(impacts)])].tolist():
        rejected[blow] = "a copy"
        del impacts[blow]

    if not align:
        centre = float(np.median([impact.centre for impact in impacts.values()]))
        impacts = {blow: impact._replace(centre=centre) for blow, impact in impacts.items()}
    width = float(np.median([impact.width for impact in impacts.values()]))
    stride = max(int(width / _FINEST), 1)
    after = np.median([raw.shape[1] - 1 - impact.centre for impact in impacts.values()])
    offsets = stride * np.arange(-int(_BEFORE * width / stride) - 1, int(min(after, LONGEST_MS / step) / stride))
    source, samples = velocity if stride == 1 else smooth(velocity, stride / 2), np.arange(raw.shape[1])
    aligned = np.array([np.interp(offsets + i.centre, samples, source[blow]) / i.height for blow, i in impacts.items()])
    band = echo_band(aligned, width / stride)
    odd, scatter = _odd_ones(band, offsets / width, np.array([impact.width / width for impact in impacts.values()]))
    rejected |= {blow: cause for blow, cause in zip(impacts, odd, strict=True) if cause and blow not in keep}
    used = np.array([blow not in rejected for blow in impacts])
    impacts = {blow: impact for blow, impact in impacts.items() if blow not in rejected}
    if not impacts:
        return StackedBlows(None, signal, rejected, impacts)
    pulse_ms = step * float(np.mean([impact.width for impact in impacts.values()]))
    average = np.median(aligned[used], 0) if median else aligned[used].mean(0)
    force = None if recording.force_n is None else _mean_force(recording.force_n[list(impacts)], offsets, step)
    trace = Trace(offsets * step, aligned[used], average, pulse_ms, _noise(band[used]), scatter, force)
    return StackedBlows(trace, signal, rejected, impacts)


def dissenting_groups(recording: Recording, stacked: StackedBlows) -> list[list[int]]:
    """Groups of two or more blows that may tell another story than the average does.

    They are the blows that were outvoted; those of each file; and, if the blows that were used fall into two camps at
    some echo, each camp.
    """
    groups = [[blow for blow, cause in stacked.rejected.items() if cause in ("inconsistent", "double hit")]]
    given = [(blow, file) for blow, file in enumerate(recording.files) if stacked.rejected.get(blow) != "left out"]
    groups += [[blow for blow, file in given if file == own] for own in sorted(set(recording.files))]
    if (trace := stacked.trace) is not None and len(trace.blows) > 2 and trace.scatter > _LEAST_SPLIT / 2:
        echoes = echo_band(trace.blows, trace.pulse_ms / trace.step_ms)[:, trace.time_ms > 1.5 * trace.pulse_ms]
        swings = echoes[:, echoes.std(0).argmax()]
        order, used = swings.argsort(), np.array(list(stacked.impacts))
        gaps = np.diff(swings[order])
        if gaps.max() > max(_LEAST_SPLIT, 0.6 * gaps.sum()):
            groups += [camp.tolist() for camp in np.split(used[order], [gaps.argmax() + 1])]
    return [sorted(group) for group in groups if len(group) > 1]


def _mean_force(forces: Array, offsets: Array, step_ms: float) -> Array | None:
    """Each is aligned on its own peak, since the sensor's channel may lag the hammer's."""
    pushes, samples = forces - np.median(forces, 1, keepdims=True), np.arange(forces.shape[1])
    aligned = [
        np.interp(offsets + impact.centre, samples, push) / impact.height
        for push, onset in zip(pushes, onsets(pushes), strict=True)
        if (impact := find_impact(push, onset, step_ms))
    ]
    return np.mean(aligned, 0) if aligned else None


def _force_fault(force: Array) -> Cause | None:
    """A measured force shows a second hit for certain: it rises again after it has let go."""
    push = force - np.median(force)
    peak = np.abs(push).argmax()
    if push[peak] == 0:
        return "no blow"
    if clipped(force[None])[0]:
        return "clipped"
    pressing = np.flatnonzero(push / push[peak] > _PRESSING)
    return "double hit" if np.diff(pressing, prepend=pressing[0]).max() > 0.3 * len(pressing) + 1 else None


def _stands_out(level: Array, impact: Impact) -> bool:
    """Whether the record is quiet before the impact, or else at its end, and goes on long enough after the impact."""
    before = level[: max(int(impact.centre - 1.5 * impact.width), 1)]
    quiet = (before if len(before) >= 16 else level[-len(level) // 8 :]).std() < _QUIET * np.abs(level).max()
    return bool(quiet and 0.7 * impact.width < impact.centre < len(level) - _FEWEST_WIDTHS * impact.width)


def _odd_ones(band: Array, widths: Array, lengths: Array) -> tuple[list[Cause | None], float]:
    """Why each blow differs from the median blow, if it does, and the typical gap. Two blows can't hold a vote.

    ``widths`` is the time of each sample and ``lengths`` the width of each blow, both in median widths of the impact.
    """
    echoes = band[:, widths > 1.5] / band[:, np.argmin(np.abs(widths))].mean().clip(0.1)
    usual = np.median(echoes, 0)
    gaps = echoes - usual
    worst = np.abs(gaps).max(1)
    if len(band) < 3:
        return [None] * len(band), float(2 * worst.max())
    typical = float(np.sort(worst)[len(worst) // 2])
    loud = maximum_filter1d(np.abs(usual), int(4 / (widths[1] - widths[0])))  # large echoes vary with the blow's width
    causes: list[Cause | None] = []
    later = widths[widths > 1.5]
    for gap, size, length in zip(gaps, worst, lengths, strict=True):
        if np.any(np.abs(gap) > np.maximum(max(_ODD_OVER_TYPICAL * typical, _ODD_GAP), 0.5 * loud)):
            alone = gap.max() > 2 * loud[gap.argmax()] and later[gap.argmax()] > 2
            second = size > _SECOND_HIT and gap.max() > -1.5 * gap.min() and alone
            causes.append("double hit" if second else "inconsistent")
        else:
            causes.append(None if _LIKE_WIDTH[0] < length < _LIKE_WIDTH[1] else "inconsistent")
    return causes, typical


def _noise(band: Array) -> float:
    """From the later half of the record: how the blows differ or, if that is less, how the mean itself varies."""
    late = band[:, band.shape[1] // 2 :]
    mean = late.mean(0)
    noise = MEDIAN_TO_DEVIATION * np.median(np.abs(mean))
    if len(band) > 1:
        noise = min(noise, np.sqrt(late.var(0, ddof=1).mean() / len(band)))
    return float(max(noise, 2e-5))
