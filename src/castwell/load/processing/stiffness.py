"""The pile's axial stiffness from its own gauges. A load in kN over a microstrain is an ``EA`` in GN."""

from typing import NamedTuple

import numpy as np

from castwell.core.display import say
from castwell.load.model.case import PileInGround
from castwell.load.processing.criteria import straight
from castwell.load.processing.curve import spread
from castwell.load.processing.gauges import GaugeLevels
from castwell.load.recording import Array
from castwell.load.result import StiffnessTrial

LEAST_MICROSTRAIN = 300
"""Below this, the shaft between the load and a gauge is seldom fully mobilised."""
_SCATTER, _DRIFT, _MODULUS_GPA = 0.05, 0.15, (15, 60)


class Tangents(NamedTuple):
    microstrain: Array
    stiffness_mn: Array


def tangents(load_kn: Array, microstrain: Array) -> Tangents:
    """The change of load over the change of strain, against the mean strain of each step."""
    read = np.flatnonzero(~np.isnan(microstrain))
    read = read[spread(len(read), 25)]
    load, strain = load_kn[read], microstrain[read]
    rise = np.diff(strain)
    return Tangents(((strain[1:] + strain[:-1]) / 2)[rise > 0], 1e3 * np.diff(load)[rise > 0] / rise[rise > 0])


def tangent_method(levels: GaugeLevels, setting: PileInGround) -> StiffnessTrial:
    """Once the shaft above a gauge is spent, each further load reaches it whole, and the tangent is the pile's own.

    If the tangents follow a e + b, the secant that turns a strain e into a force is a e/2 + b. Of the levels that
    converge, the softest is taken, since any shaft that is still gaining only stiffens a level.
    """
    trials = []
    for name, depth, strain in zip(levels.names, levels.depth_m, levels.microstrain, strict=True):
        points = tangents(levels.load_kn, strain)
        tail = Tangents(*(each[-max(len(each) // 2, 4) :] for each in points))
        trials.append(_converge(name, tail, np.nanmax(strain, initial=0), depth, setting, 0.5, _SCATTER))
    converged = [trial for trial in trials if trial.stiffness_mn is not None]
    if converged:
        top = np.nanmax(levels.microstrain)
        return min(converged, key=lambda trial: (trial.stiffness_mn or 0) + trial.slope * top)
    return trials[int(np.argmax(np.nanmax(levels.microstrain, axis=1, initial=0)))]


def secant_method(levels: GaugeLevels, setting: PileInGround) -> StiffnessTrial:
    """Load over strain, at a level with next to no shaft between it and the load."""
    free = max((s.bottom_m for s in setting.pile.segments if s.surround != "soil"), default=0.0)
    if setting.cell_m or levels.depth_m[0] > free + max(2.0, setting.pile.diameter_m):
        return StiffnessTrial(status="not applicable", why="every level has shaft resistance between it and the load")
    strain = levels.microstrain[0]
    upper = strain > max(np.nanmax(strain, initial=0) / 3, 0)
    points = Tangents(strain[upper], 1e3 * levels.load_kn[upper] / strain[upper])
    return _converge(levels.names[0], points, np.inf, levels.depth_m[0], setting, 1, _SCATTER / 2)


def _converge(
    level: str, points: Tangents, reached: float, depth_m: float, setting: PileInGround, bend: float, scatter: float
) -> StiffnessTrial:
    """``bend`` turns the slope of the points into that of the secant."""
    strain, stiffness = points
    if len(strain) < 4:
        return StiffnessTrial(status="did not converge", level=level, why="it needs at least 4 steps of rising strain")
    line, mean = straight(strain, stiffness), stiffness.mean()
    left = np.sqrt(np.square(stiffness - line.intercept - line.slope * strain).sum() / (len(strain) - 2))
    main = setting.stiffness_mn / float(setting.stiffness_at(np.array([depth_m]))[0])
    modulus = 1e-3 * main * mean / setting.pile.area_m2
    ends = f"{say(stiffness.min(), 'stiffness')} and {say(stiffness.max(), 'stiffness')}"
    causes = {
        f"its last {len(strain)} values scatter between {ends}": left > scatter * mean,
        f"its last {len(strain)} values are still drifting, between {ends}": abs(line.slope) * np.ptp(strain)
        > _DRIFT * mean,
        f"the strain reached only {reached:.0f} microstrain": reached < LEAST_MICROSTRAIN,
        f"it gives a modulus of {say(1e3 * modulus, 'stress', 0)}": not _MODULUS_GPA[0] <= modulus <= _MODULUS_GPA[1],
    }
    if why := next((cause for cause, holds in causes.items() if holds), None):
        return StiffnessTrial(status="did not converge", level=level, why=why)
    softens = line.slope < -3 * left / np.sqrt(np.square(strain - strain.mean()).sum())
    return StiffnessTrial(
        status="converged",
        level=level,
        stiffness_mn=main * (line.intercept if softens else mean),
        slope=main * bend * line.slope if softens else 0,
        why=f"its last {len(strain)} values lie within {100 * left / mean:.1f} % of a line",
    )
