"""Forces along the pile, and from them the shaft's and the base's curves."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from castwell.core.display import say
from castwell.core.reasons import Message
from castwell.load import messages
from castwell.load.config import LoadTest
from castwell.load.model.case import PileInGround
from castwell.load.processing.curve import Curve
from castwell.load.processing.gauges import GaugeLevels
from castwell.load.recording import Array
from castwell.load.result import BaseResistance, BaseStep, Gauges, LevelForces, Telltale, Transfer


class Side(NamedTuple):
    """The pile on one side of the load: its far end, its curve in gross loads, and what makes those net."""

    end_m: float
    curve: Curve
    added_kn: float


class _Run(NamedTuple):
    """From the load outward, the load first: arrays of (station, step). ``force_kn`` includes any residual load."""

    names: list[str]
    depth_m: Array
    force_kn: Array
    strain: Array
    start_mm: Array
    end_m: float

    def shortening(self, depth_m: float) -> Array:
        """In mm, between the load and a depth. Strain runs straight between the levels that were read."""
        reach, wanted = np.abs(self.depth_m - self.depth_m[0]), abs(depth_m - self.depth_m[0])
        places = np.union1d(reach[reach < wanted], [wanted])
        if self.end_m == 0 and self.depth_m[-1] > 0:  # at a free head, the strain is zero
            reach, strains = np.append(reach, self.depth_m[0]), np.pad(self.strain, ((0, 1), (0, 0)))
        else:
            strains = self.strain
        found = [np.interp(places, reach[~np.isnan(each)], each[~np.isnan(each)]) for each in strains.T]
        return 1e-3 * np.trapezoid(found, places)


def reduce(
    levels: GaugeLevels,
    setting: PileInGround,
    slope: float,
    sides: list[Side],
    telltales: dict[str, Curve],
    test: LoadTest,
    notes: list[Message],
) -> tuple[Gauges, BaseResistance | None]:
    """``slope`` is how the secant ``EA`` changes with each microstrain. The first of the ``sides`` runs downward."""
    strain, residual = levels.microstrain, np.array([test.residual_kn.get(name, 0.0) for name in levels.names])
    softening = 1 + slope * strain / setting.stiffness_mn
    induced = 1e-3 * setting.stiffness_at(levels.depth_m)[:, None] * softening * strain
    force = induced + residual[:, None]
    runs = [_run(levels, setting, slope, side, force) for side in sides]
    shaft = sorted((each for run in runs for each in _transfers(run, setting)), key=lambda each: each.top_m)
    checks = [
        each for run, side in zip(runs, sides, strict=True) for each in _telltales(run, side, levels, telltales, test)
    ]
    notes += _doubts(levels, induced, shaft, checks, test)
    gauges = Gauges(
        load_kn=tuple(levels.load_kn),
        levels=tuple(
            LevelForces(
                name=name, depth_m=depth, gauges=used, microstrain=_listed(e), force_kn=_listed(q), residual_kn=r
            )
            for name, depth, used, e, q, r in zip(
                levels.names, levels.depth_m, levels.gauges, strain, force, residual, strict=True
            )
        ),
        faults=levels.faults,
        shaft=tuple(shaft),
        telltales=tuple(checks),
    )
    if test.direction != "compression":
        return gauges, None
    return gauges, _base(runs[0], levels.load_kn, setting, telltales.get("TOE"), residual[-1], notes)


def at_loads(curve: Curve, load_kn: Array) -> Array:
    """The movement when each load was first held; NaN beyond the curve's readings."""
    read = ~np.isnan(curve.movement_mm)
    load, first = np.unique(np.maximum.accumulate(curve.load_kn[read]), return_index=True)
    if len(load) < 2:
        return np.full(len(load_kn), np.nan)
    return np.where(load_kn <= 1.02 * load[-1], np.interp(load_kn, load, curve.movement_mm[read][first]), np.nan)


def _listed(values: Iterable[float]) -> tuple[float | None, ...]:
    return tuple(None if np.isnan(value) else value for value in values)


def _run(levels: GaugeLevels, setting: PileInGround, slope: float, side: Side, force: Array) -> _Run:
    beyond = (levels.depth_m - setting.cell_m) * np.sign(side.end_m - setting.cell_m)
    order = [n for n in np.argsort(beyond) if beyond[n] > 0]
    net = np.maximum(levels.load_kn + side.added_kn, 0)
    stiffness = float(setting.stiffness_at(np.array([setting.cell_m]))[0])
    strain = 1e3 * net / stiffness
    strain = strain / np.maximum(1 + slope * strain / setting.stiffness_mn, 0.5)
    return _Run(
        ["cell" if setting.cell_m else "head", *(levels.names[n] for n in order)],
        np.append(setting.cell_m, levels.depth_m[order]),
        np.vstack([net, force[order]]),
        np.vstack([strain, levels.microstrain[order]]),
        at_loads(side.curve, levels.load_kn),
        side.end_m,
    )


def _transfers(run: _Run, setting: PileInGround) -> Iterable[Transfer]:
    """A level within a diameter of the load is too near it to give a shear."""
    for n in range(len(run.names) - 1):
        (top, upper), (bottom, lower) = sorted(zip(run.depth_m[n : n + 2], run.names[n : n + 2], strict=True))
        if n == 0 and bottom - top < max(setting.pile.diameter_m, 2):
            continue
        surface = (bottom - top) * setting.perimeter_at(np.linspace(top, bottom, 41)[1::2]).mean()
        yield Transfer(
            name=f"{upper} to {lower}",
            top_m=top,
            bottom_m=bottom,
            shear_kpa=_listed((run.force_kn[n] - run.force_kn[n + 1]) / surface),
            movement_mm=_listed(run.start_mm - run.shortening((top + bottom) / 2)),
        )


def _telltales(
    run: _Run, side: Side, levels: GaugeLevels, curves: dict[str, Curve], test: LoadTest
) -> Iterable[Telltale]:
    depths = test.telltale_depths | {"HEAD" if side.end_m == 0 else "TOE": side.end_m}
    for name, curve in curves.items():
        if name in depths and min(run.depth_m[0], side.end_m) <= depths[name] <= max(run.depth_m[0], side.end_m):
            measured = run.start_mm - at_loads(curve, levels.load_kn)
            if len(run.names) > 1 and (read := np.flatnonzero(~np.isnan(measured))).size:
                summed = run.shortening(depths[name])[read[-1]]
                yield Telltale(name=name, depth_m=depths[name], by_telltale_mm=measured[read[-1]], by_strain_mm=summed)


def _base(
    run: _Run, load_kn: Array, setting: PileInGround, toe: Curve | None, residual_kn: float, notes: list[Message]
) -> BaseResistance | None:
    """The force at the lowest level, if that is near enough to the toe."""
    above = setting.pile.length_m - run.depth_m[-1]
    if len(run.names) == 1 or above > max(2.0, 1.5 * setting.pile.diameter_m):
        notes.append(messages.NO_LEVEL_AT_TOE())
        return None
    read = ~np.isnan(run.force_kn[-1])
    if read.any() and run.force_kn[-1, read][-1] - residual_kn > 1.05 * run.force_kn[0, read][-1]:
        notes.append(messages.BASE_OVER_LOAD(level=run.names[-1]))
        return None
    moved = run.start_mm - run.shortening(setting.pile.length_m)
    if toe is not None:
        moved = np.where(np.isnan(told := at_loads(toe, load_kn)), moved, told)
    steps = tuple(
        BaseStep(load_kn=load, base_kn=force, base_kpa=force / setting.toe_area_m2, share=force / net, toe_mm=toe_mm)
        for load, net, force, toe_mm in zip(load_kn, run.force_kn[0], run.force_kn[-1], _listed(moved), strict=True)
        if not np.isnan(force) and net > 0
    )
    basis = f"Measured at {run.names[-1]}, {say(above, 'length')} above the toe, so it includes the shaft below that."
    if not setting.stiffness_known:
        basis += " It rests on an assumed stiffness."
    return BaseResistance(source="gauges", status="measured", steps=steps, basis=basis) if steps else None


def _doubts(
    levels: GaugeLevels, induced: Array, shaft: list[Transfer], checks: list[Telltale], test: LoadTest
) -> Iterable[Message]:
    if (over := induced[:, -1] > 1.05 * (levels.load_kn[-1] + test.water_kn)).any():
        yield messages.FORCE_OVER_LOAD(names=np.array(levels.names)[over])
    if rising := [each.name for each in shaft if (each.shear_kpa[-1] or 0) < -10]:
        yield messages.FORCE_GROWS(names=rising)
    for check in checks:
        if abs(check.by_strain_mm - check.by_telltale_mm) > 0.25 * abs(check.by_telltale_mm) + 0.3:
            yield messages.TELLTALE_DIFFERS(**check.model_dump())
