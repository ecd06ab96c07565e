"""Holding a pile against the user's specification."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from castwell.core.display import span
from castwell.core.limits import Limit, limit_reasons
from castwell.core.pile import Pile
from castwell.core.reasons import Interval, Message
from castwell.thermal import messages
from castwell.thermal.cage import Array, Cage
from castwell.thermal.config import Thermal
from castwell.thermal.io.record import runs
from castwell.thermal.processing.coverage import FARTHEST_FROM_END_M
from castwell.thermal.processing.fit import Fit
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.result import AsBuilt, EffectiveRadius, Peak, ThermalResult

LONGEST_UNTESTED_M = 0.7  # two levels of sensors: their neighbours would show a neck between them
FELT_M = 0.6  # how far beyond its ends an indication cools the wires
STEP_BLUR_M = 0.3  # one level of sensors: this near to a planned step, the narrower size is the design
_FINE_M = 0.05
_BAR_COVER = "cover to the centre bar"
NEAREST_TO_PEAK_H = 3.0  # this near to its peak, a pile is within a few tenths of a kelvin of it


def held(
    result: ThermalResult, pile: Pile, thermal: Thermal, cage: Cage, history: TemperatureHistory | None, fit: Fit | None
) -> ThermalResult:
    """The result with each limit, the reasons that follow, and the lengths that the limits leave out.

    A fit shows a neck only where one was looked for. So a record that could not be searched for defects is held against
    the effective radius in its place.
    """
    given, effective = thermal.limits, result.effective_radius
    built = result.as_built if result.smallest_loss else None
    dismissed = [(max(each.top_m - FELT_M, 0), min(each.bottom_m + FELT_M, pile.length_m)) for each in result.dismissed]
    plain = {"min_radius": given.min_radius_m, "max_radius_loss": given.max_radius_loss, "min_cover": given.min_cover_m}
    named = {
        "min_effective_radius": given.min_effective_m,
        "max_effective_radius_loss": given.max_effective_loss,
        "min_effective_cover": given.min_effective_cover_m,
    }
    of_built, of_effective = [], []
    if built is not None and history is not None:
        of_built = _on_shape(_as_built(built, result, history), plain, pile, cage, thermal, dismissed)
        of_built = [_beside_defects(each, result, cage) if each.key == "min_cover" else each for each in of_built]
    for wanted in (named,) if built is not None else (plain, named):
        of_effective += _on_shape(_effective(effective), wanted, pile, cage, thermal, dismissed)
    limits = (*_on_peak(given.max_c, result.peak, history, fit), *of_built, *of_effective)
    said = limit_reasons(limits)
    if of_effective and effective and effective.left_out_m:
        said.append(messages.RADIUS_LEAVES_OUT(depths=[span(*part, "length") for part in effective.left_out_m]))
    if any(each.name == _BAR_COVER for each in limits):
        said.append(messages.COVER_TO_THE_BAR())
    if dismissed and (of_built or of_effective):
        said.append(messages.LIMITS_LEAVE_OUT(depths=[span(*part, "length") for part in dismissed]))
    return result.adding(*said, limits=limits)


def _beside_defects(cover: Limit, result: ThermalResult, cage: Cage) -> Limit:
    """A limit on cover can't be met beside a defect whose reach the shape as built doesn't show.

    That shape counts weak concrete as concrete. And one wire on the axis can't tell how near a defect comes to it.
    """
    weak = [each for each in result.defects + result.suspects if each.kind == "weak_concrete"]
    hidden = result.defects if cage.layout == "axis" else [each for each in weak if each.position != "core"]
    if cover.lacking or not hidden:
        return cover
    return cover.model_copy(update={"lacking": messages.WEAK_AT_CAGE(depths_m=(hidden[0].top_m, hidden[0].bottom_m))})


def _on_peak(
    limit_c: float | None, peak: Peak | None, history: TemperatureHistory | None, fit: Fit | None
) -> list[Limit]:
    """The highest temperature at the wires and in the core. A reading can breach it early, but not meet it."""
    if limit_c is None:
        return []
    name = "peak temperature at the wires"
    wires = Limit(name=name, key="max_temperature", kind="temperature", limit=limit_c, value=None)
    core = wires.model_copy(update={"name": "peak temperature in the core"})
    if peak is None or history is None:
        return [wires, core]
    measured = {"value": peak.measured_c, "depth_m": peak.depth_m, "time_h": peak.time_h}
    if history.probe:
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
    if peak.core_interval:
        estimated["at_best"], estimated["at_worst"] = peak.core_interval
    return [wires.model_copy(update=measured | {"lacking": at_wires}), core.model_copy(update=estimated)]


class _Shape(NamedTuple):
    """A radius and a cover by depth, each as (estimate, low, high), NaN where there is none."""

    radius: str
    cover: str
    depth_m: Array
    radius_m: Array
    cover_m: Array
    left_out_m: Sequence[Interval] = ()


def _as_built(built: AsBuilt, result: ThermalResult, history: TemperatureHistory) -> _Shape:
    radius = result.where_seen(built.depth_m, [built.radius_m, built.radius_low_m, built.radius_high_m])
    cover = np.array([built.cover_m, built.cover_low_m, built.cover_high_m], float)
    to_a_sensor = np.abs(np.array(built.depth_m)[:, None] - history.depth_m[history.alive.any(0)]).min(1)
    radius[:, to_a_sensor > history.spacing_m / 2 + _FINE_M] = np.nan
    return _Shape("radius", "cover", np.array(built.depth_m), radius, cover)


def _effective(effective: EffectiveRadius | None) -> _Shape:
    profiles = (effective.depth_m, effective.radius_m, effective.cover_m) if effective else ((), (), ())
    depth, radius, cover = np.array(profiles, float)
    left_out = effective.left_out_m if effective else ()
    return _Shape(
        "effective radius",
        "cover by effective radius",
        depth,
        np.tile(radius, (3, 1)),
        np.tile(cover, (3, 1)),
        left_out,
    )


def _on_shape(
    shape: _Shape,
    given: Mapping[str, float | None],
    pile: Pile,
    cage: Cage,
    thermal: Thermal,
    dismissed: Sequence[Interval],
) -> list[Limit]:
    """The limits that are ``given`` by key: on the radius, on its loss, and on the cover.

    A cage that is meant to be short is judged to its end, and along any wire below it.
    """
    (radius_key, min_radius_m), (loss_key, max_loss), (cover_key, min_cover_m) = given.items()
    depth, reach = shape.depth_m, cage.length_m or pile.length_m
    along = partial(_along, depth_m=depth, left_out_m=(*shape.left_out_m, *dismissed), length_m=reach)
    name = "half thickness" if cage.layout == "panel" and shape.radius == "radius" else shape.radius
    design = np.min([cage.edge_m(pile, depth + off) for off in (-STEP_BLUR_M, 0, STEP_BLUR_M)], axis=0)
    held = []
    if min_cover_m:
        on_axis = cage.layout == "axis"
        cover_m = _round_the_bar(shape.radius_m, design) if on_axis else shape.cover_m
        cover = along(shape.cover, cover_key, "least", min_cover_m, np.maximum(cover_m - thermal.steel_m, 0))
        held.append(_of_the_bar(cover, thermal) if on_axis else cover)
    if min_radius_m is not None:
        held.append(along(name, radius_key, "least", min_radius_m, shape.radius_m))
    if max_loss is not None:
        lost = 100 * (1 - shape.radius_m / design)
        held.append(along(f"loss of {name}", loss_key, "most", 100 * max_loss, lost))
    return held


def _round_the_bar(radius_m: Array, design_m: Array) -> Array:
    """The cover to a centre bar is the radius. One wire can't tell the side, so at worst all the loss is on one."""
    estimate, low, high = radius_m
    return np.array([estimate, np.minimum(low, 2 * low - design_m), high])


def _of_the_bar(cover: Limit, thermal: Thermal) -> Limit:
    """With one wire on the axis, the steel is taken to be a centre bar. Cover to a stated cage can't be shown."""
    if not (thermal.cage_length_m or thermal.cage_diameter_m or thermal.azimuths or (thermal.wires or 1) > 1):
        return cover.model_copy(update={"name": _BAR_COVER})
    unknown = dict.fromkeys(("value", "depth_m", "at_best", "at_worst", "tested_m"))
    return cover.model_copy(update=unknown | {"lacking": messages.NO_WIRE_AT_COVER()})


def _along(
    name: str,
    key: str,
    bound: Literal["least", "most"],
    limit: float,
    by_depth: Array,
    *,
    depth_m: Array,
    left_out_m: Sequence[Interval],
    length_m: float,
) -> Limit:
    """A least length, or a largest loss in per cent, against its worst depth. ``by_depth`` is as in `_Shape`.

    The ends and the lengths ``left_out_m`` by the method are no gap in the test. Any other length with no value is.
    """
    known, kind = ~np.isnan(by_depth[0]), "small" if bound == "least" else "percent"
    fine = np.arange(FARTHEST_FROM_END_M, length_m - FARTHEST_FROM_END_M, _FINE_M)
    untested = np.ones(len(fine), bool)
    for top, bottom in left_out_m:
        known &= (depth_m < top) | (depth_m > bottom)
        untested &= (fine < top) | (fine > bottom)
    if not known.any():
        return Limit(name=name, key=key, kind=kind, bound=bound, limit=limit, value=None)
    untested &= np.abs(fine[:, None] - depth_m[known]).min(1) > np.diff(depth_m).max(initial=0) / 2 + 0.01
    gap = max((fine[run] for run in runs(untested)), key=len, default=fine[:0])
    lacking = messages.DEPTHS_NOT_READ(depths_m=gap[[0, -1]]) if _FINE_M * len(gap) > LONGEST_UNTESTED_M else None
    depth, values = depth_m[known], by_depth[:, known]
    worst = values.argmin(1) if bound == "least" else values.argmax(1)
    value, at_worst, at_best = values[range(3), worst]
    found = {"value": value, "depth_m": depth[worst[0]], "tested_m": tuple(depth[[0, -1]]), "lacking": lacking}
    bounds = {"at_best": at_best, "at_worst": at_worst} if at_best != at_worst else {}
    return Limit(name=name, key=key, kind=kind, bound=bound, limit=limit, **found, **bounds)
