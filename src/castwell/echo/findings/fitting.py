"""The fitted wave model's say: the profile against the design, the necks that it needs, and long gentle losses."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import binary_dilation, label

from castwell.echo.design import PileDesign, Speed
from castwell.echo.findings.found import EchoFindings
from castwell.echo.model.inference import SHALLOW_M, SIZED_OVER_M, TraceReading
from castwell.echo.processing.profile import cell_edges, fit_profile
from castwell.echo.processing.trace import Trace
from castwell.echo.recording import Array
from castwell.echo.result import ImpedanceProfile, Reflector

# These were set on simulated piles.
_NEEDED, _NEEDED_IF_UNSURE = 1.0, 8.0  # the fall in chi-square that a neck must bring; and if the network is unsure
_EXPLAINED = 0.0  # the trace speaks against a neck that brings less than this
_GENTLE, _GENTLE_M = 0.86, 1.2  # a sound shaft's roughness seldom stays under this ratio for this long
_GENTLE_BLUR_M = 1.0  # such a loss has no sharp top
_IN_NECK = -0.03  # the logarithm of the ratio, under which a cell belongs to the neck beside it


def fit_shaft(found: EchoFindings, said: TraceReading, trace: Trace, design: PileDesign, sure: float) -> None:
    """Fit a bar from the network's reading. A neck stays a defect only if the bar needs it, and the bar may add a loss.

    ``sure`` is the probability from which the network is sure of a neck.
    The network doesn't know the design's changes of diameter, so where there are any, the fit starts from the design.
    """
    speed, recorded_ms = found.speed, min(trace.time_ms[-1], said.time_ms[-1])
    end_ms = found.toe_ms or min(speed.time_ms(design.length_m or np.inf), recorded_ms)
    edges_ms = cell_edges(trace, design.span_m, end_ms)
    middles_ms, edges_m = (edges_ms[1:] + edges_ms[:-1]) / 2, speed.depth_m(edges_ms)
    low, read, high = (np.interp(middles_ms, said.time_ms, each) for each in said.profile.T)
    planned = np.zeros_like(read)
    for depth_m, step in design.steps:
        planned += np.log(step) * _filled(edges_m, depth_m, np.inf)
    start, cells = _with_necks(np.zeros_like(read) if design.steps else read, found, edges_m)
    layers_ms = [speed.time_ms(top) for top in design.layers_m]
    found.fit = fit = fit_profile(trace, design.span_m, edges_ms, planned + start, found.toe_echo, layers_ms)

    ratio, depth = np.exp(fit.log_impedance - planned), speed.depth_m(middles_ms)
    curves = {"depth_m": depth, "ratio": ratio, "low": ratio * np.exp(low - read), "high": ratio * np.exp(high - read)}
    found.profile = ImpedanceProfile.model_validate(
        {name: values.round(3).tolist() for name, values in curves.items()} | {"explained": fit.explained}
    )
    defects: list[Reflector] = []
    suspects: list[Reflector] = []
    for neck in (*found.defects, *found.suspects):
        judged = neck
        if neck in cells:
            judged = _judged(neck, fit.gain(binary_dilation(cells[neck]), planned + start.clip(0)), sure)
        (defects if neck in found.defects and judged.fit in ("needed", None) else suspects).append(judged)
    seen = (depth > SHALLOW_M) & (middles_ms < end_ms - trace.pulse_ms)
    suspects += _gentle_losses(np.where(seen, ratio, 1), edges_m, list(cells.values()), speed)
    found.defects, found.suspects = defects, sorted(suspects, key=lambda neck: neck.top_m)


def _filled(edges_m: Array, top_m: float, bottom_m: float) -> Array:
    """The share of each cell that lies between two depths."""
    return np.diff(edges_m.clip(top_m, bottom_m)) / edges_m[1]


def _with_necks(start: Array, found: EchoFindings, edges_m: Array) -> tuple[Array, dict[Reflector, Array]]:
    """The logarithm of each cell's ratio, with every sized neck at its full size; and the cells of each neck."""
    shares = {}
    for neck in (*found.defects, *found.suspects):
        if neck.impedance_ratio:
            shares[neck] = share = _filled(edges_m, neck.top_m, max(neck.bottom_m, neck.top_m + SIZED_OVER_M))
            start = np.where(share > 0, np.minimum(start, -np.log1p(share * (1 / neck.impedance_ratio - 1))), start)
    runs, _ = label(start < _IN_NECK)
    return start, {neck: (share > 0) | np.isin(runs, runs[(share > 0) & (runs > 0)]) for neck, share in shares.items()}


def _judged(neck: Reflector, gain: float, sure: float) -> Reflector:
    least = _NEEDED if (neck.probability or 0) >= sure else _NEEDED_IF_UNSURE
    return neck.model_copy(update={"fit": "needed" if gain > least else "explained" if gain < _EXPLAINED else "open"})


def _gentle_losses(ratio: Array, edges_m: Array, necks: list[Array], speed: Speed) -> Iterator[Reflector]:
    """Long stretches under the design's section, apart from the cells of the necks that were found."""
    runs, count = label(ratio < _GENTLE)
    for own in (runs == number for number in range(1, count + 1)):
        top, bottom = edges_m[:-1][own][0], edges_m[1:][own][-1]
        if bottom - top >= _GENTLE_M and not any((own & cells).any() for cells in necks):
            yield Reflector(
                kind="neck",
                top_m=top,
                bottom_m=bottom,
                time_ms=speed.time_ms(top),
                top_interval=speed.interval(top, _GENTLE_BLUR_M, _GENTLE_BLUR_M),
                impedance_ratio=ratio[own].min(),
                fit="gentle",
            )
