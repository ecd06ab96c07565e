"""A fitted pile as the result gives it: its shape, its temperatures, and its readings with the wires put right."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from castwell.core.pile import Pile
from castwell.learning.calibration import NORMAL_90
from castwell.thermal.as_built import causes
from castwell.thermal.as_built.forward import FIELDS, FIRST_WIRE, SCALARS, Fields, soil_w_mk
from castwell.thermal.as_built.inversion import Inversion
from castwell.thermal.io.record import runs
from castwell.thermal.model.features import KNOTS_H
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.result import AsBuilt, Bulge, Defect, optional

# The fit is sure of the jumps that it has placed, so its own uncertainty is too small. These make the intervals hold
# nine radii in ten, in simulated piles apart from those that are scored.
_STRETCH = {"cage": 1.25, "axis": 1.15, "panel": 1.9}
_MODEL_SD_M = 0.003  # of the radius: what a round pile on a coarse mesh can't show
_PROPOSED_SHARE = {"inclusion": 0.9, "neck": 0.5, "soft_toe": 0.5, "weak_concrete": 0.5}  # the network's, in a defect
_LONG_M = 7.0  # the tallest defect that the network was trained on
_IN_DEFECT_SD = 0.2  # of the radius that a defect takes
_COVER_SD_M = 0.005  # of the least cover, beyond that of the radius and of one wire's path
_LEAST_BULGE, _SMALLEST_BULGE_M = 0.05, 0.03  # the extra radius that is worth a word: as a share, and at least


class Proposed(NamedTuple):
    """The network's radius and least cover at its levels. Either is NaN where it has none."""

    depth_m: Array
    radius_m: Array
    cover_m: Array


def _in_time(values: Array, ages_h: Array, hours: Array) -> Array:
    """From the fit's ages, on the last axis, to other hours."""
    return values @ np.array([np.interp(hours, ages_h, row) for row in np.eye(len(ages_h))])


def resimulated_c(fit: Inversion, history: TemperatureHistory) -> Array:
    """The fitted pile's temperatures, like the history's hourly ones, and NaN after the last hour that is fitted.

    The round pile is solved again, and each wire's departures from it are added. No sensor's own offset is.
    """
    model, sides, used = fit.model, fit.sides, history.hours <= KNOTS_H[-1]
    hours, wires = history.hours[used], FIRST_WIRE + np.arange(len(history.wires))[:, None]
    solved = model.wires(fit.fields, fit.scalars[: fit.solved], hours)
    whole = fit.linear[fit.nearest] @ fit.scalars[fit.solved + 1 :]
    added = sides.late_k + sides.lasting_k + sides.local_k + whole
    temperature = np.full(history.hourly_c.shape, np.nan, "f4")
    temperature[..., used] = solved.at(history.depth_m + fit.hang_m + sides.slip_m, wires)
    temperature[..., used] += _in_time(added, model.ages_h, hours)
    return temperature


def corrected(fit: Inversion, history: TemperatureHistory) -> TemperatureHistory:
    """The readings as they would be if each wire hung level with the rest."""
    moved, ages = fit.sides.moved_k, fit.model.ages_h
    hourly, knots = (_in_time(moved, ages, hours).astype("f4") for hours in (history.hours, KNOTS_H))
    return replace(history, hourly_c=history.hourly_c - hourly, knots_c=history.knots_c - knots)


def slips_m(fit: Inversion) -> Array:
    """How much lower than stated each wire hangs."""
    return fit.sides.slip_m.mean(1) + fit.hang_m


def moved_pile(fit: Inversion) -> Pile:
    """The pile with each planned step where the fit finds it."""
    pile, steps = fit.model.pile, fit.model.steps_m
    found = np.maximum.accumulate(np.clip(steps + fit.moved_m, 0, pile.length_m))

    def moved(depth_m: float) -> float:
        return float(next((new for old, new in zip(steps, found, strict=True) if abs(old - depth_m) < 0.01), depth_m))

    ends = ({"top_m": moved(part.top_m), "bottom_m": moved(part.bottom_m)} for part in pile.segments)
    parts = tuple(part.model_copy(update=end) for part, end in zip(pile.segments, ends, strict=True))
    return pile.model_copy(update={"segments": parts})


def mudline(fit: Inversion) -> int | None:
    """Which planned step is the one from water or air into the ground."""
    entering = np.flatnonzero(np.diff(fit.model.lengths.exposed) < 0)
    return int(entering[-1]) if len(entering) else None


def as_built(
    fit: Inversion,
    history: TemperatureHistory,
    resimulated: Array,
    proposed: Proposed | None,
    defects: Sequence[Defect],
) -> AsBuilt:
    """The fit's pile. In a defect, which the fit takes as round, the network's radius and cover count too."""
    model, along, whole = fit.model, fit.along, fit.whole
    nodes, inside = model.nodes_m, model.nodes_m < model.pile.length_m
    radius, sd = _radius(fit)
    moved, cover_sd = _walls(fit)
    ring, reach = ~model.cage.central, model.cage.reach_m(model.pile, nodes)
    sensor = np.abs(nodes[:, None] - history.depth_m).argmin(1)
    covers = np.where(history.alive[:, sensor] & ring[:, None], radius + moved - reach, np.nan)
    cover, cover_sd = np.fmin.reduce(covers, 0), np.sqrt(sd**2 + cover_sd**2 + _COVER_SD_M**2)
    if proposed is not None:
        flawed = fit.within(fit.zones, 0.15)
        told_radius, told_cover = (
            np.interp(nodes, proposed.depth_m, each, np.nan, np.nan) for each in (proposed.radius_m, proposed.cover_m)
        )
        for zone in (zone for zone in fit.zones if zone.height_m < _LONG_M):
            apart = np.nan_to_num(told_radius - radius) * zone.near(nodes)
            share = _PROPOSED_SHARE["inclusion" if history.probe else zone.kind]
            radius, sd = radius + share * apart, np.hypot(sd, apart / 2)
        cover = np.where(flawed & ~np.isnan(cover), np.fmin(cover, told_cover), cover)
    if model.cage.layout == "panel":
        radius = _less_soil(radius, nodes, model.cage.edge_m(model.pile, nodes), defects)
    low = radius - NORMAL_90 * sd
    if history.probe or model.cage.layout == "axis":  # one wire or one reading can take a neck for weak concrete
        low = np.minimum(low, fit.radius_m() * causes.cement_left(fit).clip(0) ** (1 / model.power))
    area, offset = model.area_m2(radius), _offset_m(fit)[sensor]
    step = mudline(fit)

    def listed(values: Array) -> tuple[float, ...]:
        return tuple(values[inside].tolist())

    return AsBuilt(
        depth_m=listed(nodes),
        radius_m=listed(radius),
        radius_low_m=listed(np.maximum(low, 0)),
        radius_high_m=listed(radius + NORMAL_90 * sd),
        volume_m3=listed(np.cumsum(area * fit.lengths_m) - area * fit.lengths_m / 2),
        offset_m=listed(np.abs(offset)),
        offset_azimuth_deg=listed(np.degrees(np.angle(offset)) % 360),
        wall_m={history.wires[wire]: listed(np.maximum(radius + moved[wire], 0)) for wire in np.flatnonzero(ring)},
        cover_m=optional(np.maximum(cover, 0)[inside]),
        cover_low_m=optional(np.maximum(cover - NORMAL_90 * cover_sd, 0)[inside]),
        cover_high_m=optional(np.maximum(cover + NORMAL_90 * cover_sd, 0)[inside]),
        soil_conductivity_w_mk=listed(soil_w_mk(whole, along)),
        placing_c=listed(whole.placing_c + along.placing_k),
        delay_h=listed(along.delay_h),
        cement_share=listed(np.maximum(1 + along.cement + along.weak, 0)),
        misfit_k=np.sqrt(np.nanmean((history.hourly_c - resimulated)[history.alive] ** 2)),
        slips_m=dict(zip(history.wires, slips_m(fit).tolist(), strict=True)),
        mudline_m=None if step is None else max(model.steps_m[step] + fit.moved_m[step], 0),
        bulges=_bulges(fit),
        thinnest_toe_m=causes.toe(fit).thinnest_m,
    )


def _less_soil(half_m: Array, nodes_m: Array, design_m: Array, defects: Sequence[Defect]) -> Array:
    """A panel's mean half thickness, less its defects. The fit's comes from the inner wires, and misses a joint."""
    usual = np.median(half_m)
    for defect in (each for each in defects if each.kind != "weak_concrete"):
        within = (nodes_m >= defect.top_m) & (nodes_m <= defect.bottom_m)
        half_m = np.where(within, np.minimum(half_m, np.maximum(usual - defect.loss * design_m, 0)), half_m)
    return half_m


def _radius(fit: Inversion) -> tuple[Array, Array]:
    """The radius of a circle with the concrete's area, and its standard deviation. Weak concrete is still concrete."""
    model, bore, nodes = fit.model, fit.radius_m(), fit.model.nodes_m
    soil = fit.within(zone for zone in fit.zones if zone.kind != "weak_concrete")
    left = np.where(soil, causes.cement_left(fit).clip(0, 1.2), 1)
    radius = np.maximum(bore, 0) * left ** (1 / model.power)
    slopes = Fields(*np.zeros((FIELDS, len(nodes))))
    slopes.radius_m[:], slopes.neck_m[:], slopes.weak[:] = 1 - fit.design.cased, 1, soil * bore / model.power
    scalars = np.zeros((len(nodes), len(fit.scalars)))
    near = np.exp(-(((nodes[:, None] - model.steps_m - fit.moved_m) / model.step_m) ** 2))
    scalars[:, SCALARS : fit.solved] = near * np.diff(model.lengths.radius_m) / model.step_m
    taken = np.maximum(fit.design.radius_m - radius, 0) * soil
    own = _MODEL_SD_M * fit.prior.size * (1 - 0.7 * fit.design.cased)
    sd = _STRETCH[model.cage.layout] * fit.spread(np.array(slopes), scalars)
    return radius, np.sqrt(sd**2 + own**2 + (_IN_DEFECT_SD * taken) ** 2)


def _walls(fit: Inversion) -> tuple[Array, Array]:
    """At each node, how far the wall beside each wire lies beyond the mean radius; and the usual uncertainty."""
    sides, depth, nodes = fit.sides, fit.wires.depth_m, fit.model.nodes_m
    moved = sides.wall_m - sides.path_m - sides.astray_m
    moved -= moved[fit.model.cage.ring].mean(0)
    return np.array([np.interp(nodes, depth, each) for each in moved]), np.interp(nodes, depth, sides.cover_sd_m.min(0))


def _offset_m(fit: Inversion) -> Array:
    """The cage's offset at each sensor's depth, as north + i·east: the shift that best gives each wire's path."""
    direction, path = fit.model.cage.direction, fit.sides.path_m
    basis = np.column_stack([direction.real, direction.imag, np.abs(direction)])
    weights = fit.wires.read.any(2) + 0.01
    normal = np.einsum("wd,wi,wj->dij", weights, basis, basis) + 0.02 * np.eye(3)
    return np.linalg.solve(normal, ((weights * path).T @ basis)[..., None])[:, :2, 0] @ [1, 1j]


def _bulges(fit: Inversion) -> tuple[Bulge, ...]:
    """The lengths that are plainly wider than the narrower part of the open bore."""
    model, nodes, bore = fit.model, fit.model.nodes_m, fit.radius_m()
    read = np.convolve(fit.read.any(1), np.ones(3), "same") > 0  # sparse sensors lie at every second node
    plain = (fit.design.cased < 0.5) & read & ~fit.within(fit.zones)
    if not plain.any():
        return ()
    extra = np.maximum(fit.along.radius_m - np.quantile(fit.along.radius_m[plain], 0.25), 0) * plain
    least = max(_LEAST_BULGE * model.narrowest_m, _SMALLEST_BULGE_M * fit.prior.size)
    volume, half = (model.area_m2(bore) - model.area_m2(bore - extra)) * fit.lengths_m, model.step_m / 2
    return tuple(
        Bulge(
            top_m=max(nodes[run][0] - half, 0),
            bottom_m=min(nodes[run][-1] + half, model.pile.length_m),
            extra_m=extra[run].max(),
            volume_m3=volume[run].sum(),
        )
        for run in runs(extra > least / 2)
        if extra[run].max() > least
    )
