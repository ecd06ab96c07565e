"""Holding a pile against the user's specification."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from castwell.core.display import span
from castwell.core.limits import Limit, limit_reasons
from castwell.core.pile import Pile
from castwell.core.reasons import Interval, Message
from castwell.thermal import messages
from castwell.thermal.config import Limits, Thermal
from castwell.thermal.processing.coverage import FARTHEST_FROM_END_M, runs
from castwell.thermal.processing.fit import Fit
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.result import CageProfile, EffectiveRadius, Peak, ThermalResult

LONGEST_UNTESTED_M = 0.7  # two levels of sensors: their neighbours would show a neck between them
FELT_M = 0.6  # how far beyond its ends an indication cools the wires
NEAREST_TO_PEAK_H = 3.0  # this near to its peak, a pile is within a few tenths of a kelvin of it


def held(
    result: ThermalResult, pile: Pile, thermal: Thermal, history: TemperatureHistory | None, fit: Fit | None
) -> ThermalResult:
    """The result with each limit, the reasons that follow, and the lengths that the limits leave out."""
    practice, dismissed = (
        result.effective_radius,
        [(each.top_m - FELT_M, each.bottom_m + FELT_M) for each in result.dismissed],
    )
    on_shape = _on_shape(thermal.limits, pile, practice, result.cage, dismissed)
    limits = (*_on_peak(thermal.limits.max_c, result.peak, history, fit), *on_shape)
    said = limit_reasons(limits)
    if on_shape and practice and practice.left_out_m:
        said.append(messages.RADIUS_LEAVES_OUT(depths=[span(*part, "length") for part in practice.left_out_m]))
    if on_shape and dismissed:
        said.append(
            messages.LIMITS_LEAVE_OUT(depths=[span(*np.clip(part, 0, pile.length_m), "length") for part in dismissed])
        )
    return result.adding(*said, limits=limits)


def _on_peak(
    limit_c: float | None, peak: Peak | None, history: TemperatureHistory | None, fit: Fit | None
) -> list[Limit]:
    """The highest temperature at the wires and in the core. A reading can breach it early, but not meet it."""
    if limit_c is None:
        return []
    wires = Limit(name="peak temperature at the wires", kind="temperature", limit=limit_c, value=None)
    core = wires.model_copy(update={"name": "peak temperature in the core"})
    if peak is None or history is None:
        return [wires, core]
    measured = {"value": peak.measured_c, "depth_m": peak.depth_m, "time_h": peak.time_h}
    if history.snapshot:
        return [wires.model_copy(update=measured | {"lacking": messages.NO_PEAK()})]
    end, read = history.span_h[1], history.hours[history.read_share > 0.5]
    measured["tested_until_h"] = round(end, 4)
    if fit is None or peak.core_c is None:
        return [wires.model_copy(update=measured | {"lacking": messages.PEAK_UNKNOWN()}), core]

    def still_to_come(curve_c: np.ndarray, so_far_c: float) -> Message:
        more, when = curve_c.max() - curve_c[: int(end) + 1].max(), max(float(curve_c.argmax()), end)
        return messages.BEFORE_PEAK(forecast_c=so_far_c + more, until_h=6 * np.ceil((when + NEAREST_TO_PEAK_H) / 6))

    at_wires = in_core = None
    if max(fit.peak_h, peak.time_h or 0) >= history.hours[-1]:
        at_wires = still_to_come(fit.wire_c, peak.measured_c)
    elif np.abs(read - fit.peak_h).min() > NEAREST_TO_PEAK_H:
        at_wires = messages.PEAK_NOT_READ(peak_h=fit.peak_h)
    if fit.core_c.argmax() >= history.hours[-1]:
        in_core = still_to_come(fit.core_c, peak.core_c)
    estimated = {"value": peak.core_c, "tested_until_h": round(end, 4), "lacking": in_core}
    return [wires.model_copy(update=measured | {"lacking": at_wires}), core.model_copy(update=estimated)]


def _on_shape(
    limits: Limits,
    pile: Pile,
    practice: EffectiveRadius | None,
    cage: CageProfile | None,
    dismissed: Sequence[Interval],
) -> list[Limit]:
    """The limits on radius and cover."""
    depth, left_out = (practice.depth_m, (*practice.left_out_m, *dismissed)) if practice else ((), ())
    radius = np.array(practice.radius_m if practice else (), float)
    held = []
    if limits.min_cover_m is not None:
        if cage is not None:
            held.append(_along(pile, "cover", "least", limits.min_cover_m, cage.depth_m, cage.cover_m, dismissed))
        cover = practice.cover_m if practice else ()
        held.append(_along(pile, "cover by effective radius", "least", limits.min_cover_m, depth, cover, left_out))
    if limits.min_radius_m is not None:
        held.append(_along(pile, "effective radius", "least", limits.min_radius_m, depth, radius, left_out))
    if limits.max_radius_loss is not None:
        lost = 100 * (1 - radius / pile.profile(depth).radius_m)
        held.append(
            _along(pile, "loss of effective radius", "most", 100 * limits.max_radius_loss, depth, lost, left_out)
        )
    return held


def _along(
    pile: Pile,
    name: str,
    bound: Literal["least", "most"],
    limit: float,
    depth_m: Sequence[float],
    by_depth: Sequence[float | None] | np.ndarray,
    left_out_m: Sequence[Interval] = (),
) -> Limit:
    """A least length, or a largest loss in per cent, against its worst depth.

    The ends and the lengths ``left_out_m`` by the method are no gap in the test. Any other length with no value is.
    """
    depth, values, kind = np.array(depth_m), np.array(by_depth, float), "small" if bound == "least" else "percent"
    for top, bottom in left_out_m:
        values[(depth >= top) & (depth <= bottom)] = np.nan
    missing = np.isnan(values)
    if missing.all():
        return Limit(name=name, kind=kind, bound=bound, limit=limit, value=None)
    worst = np.nanargmin(values) if bound == "least" else np.nanargmax(values)
    fine = np.arange(FARTHEST_FROM_END_M, pile.length_m - FARTHEST_FROM_END_M, 0.05)
    untested = np.abs(fine[:, None] - depth[~missing]).min(1) > np.diff(depth).min(initial=pile.length_m) / 2 + 0.01
    for top, bottom in left_out_m:
        untested &= (fine < top) | (fine > bottom)
    gap = max((fine[run] for run in runs(untested)), key=len, default=fine[:0])
    lacking = messages.DEPTHS_NOT_READ(depths_m=gap[[0, -1]]) if 0.05 * len(gap) > LONGEST_UNTESTED_M else None
    found = {"value": values[worst], "depth_m": depth[worst], "tested_m": tuple(depth[~missing][[0, -1]])}
    return Limit(name=name, kind=kind, bound=bound, limit=limit, lacking=lacking, **found)
