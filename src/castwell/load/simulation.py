"""Simulating a described pile's test: the ``[simulate.load]`` table of a pile file."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from castwell.core.descriptions import Description, between, fold_key, validate
from castwell.core.pile import PileFile, read_pile_file
from castwell.core.units import Share
from castwell.load import messages
from castwell.load.checking import describe
from castwell.load.config import Load, LoadTest, Minutes, Movement
from castwell.load.io.spt import read_boreholes
from castwell.load.model.springs import DIMENSIONS, Springs, peak_kn, springs_of
from castwell.load.physics.laws import FAMILIES
from castwell.load.physics.transfer import Array, PileResponse, Places, end_movements
from castwell.load.processing.bidirectional import buoyant_weight
from castwell.load.processing.ground import survey

Factor = Annotated[float, Field(ge=0.05, le=10)]
_READ_AT = np.array([1, 5, 15, 30, 60]) / 60  # shares of a hold


class SimulatedLoading(Description):
    """All that the engineer would not know of the ground, and how the pile is loaded.

    ``shaft`` and ``base`` are multiples of the strengths that the SPT suggests. ``cycles`` are each cycle's largest
    load. ``creep`` is the share of a step's settlement that comes in the last log cycle of its hold.
    """

    cycles: tuple[Load, ...] = Field((), max_length=10)
    steps: int = Field(8, ge=2, le=50)
    hold_min: Annotated[Minutes, between(1, 1e4, "min")] = Field(60.0, alias="hold")
    family: Literal["hyperbolic", "exponential", "trilinear", "tabulated", "power"] = "hyperbolic"
    shaft: Factor = 1.0
    base: Factor = 1.0
    soft_toe_mm: Movement = Field(0.0, alias="soft_toe")
    creep: Annotated[Share, Field(le=0.1)] = 0.015
    noise_mm: Movement = Field(0.01, alias="noise")
    seed: int = Field(0, ge=0)


class Simulated(NamedTuple):
    """The readings, with metric units in their headings; and the true base resistance under the largest load."""

    readings: pd.DataFrame
    base_kpa: float


def simulate(pile: PileFile | Path | str) -> Simulated:
    """A maintained-load test, with a pair of gauges at each of the file's ``gauge_depths``.

    Unloading and reloading follow Masing's rule: the first loading, turned about and doubled.

    Parameters
    ----------
    pile
        A pile file with ``spt`` or ``toe_n``, or its path. Its ``[simulate.load]`` table gives the true ground.

    Returns
    -------
    The readings, as a table that `check` reads, and the true base resistance in kPa under the largest load.
    """
    file = pile if isinstance(pile, PileFile) else read_pile_file(pile)
    test, plan = file.section("load", LoadTest), _plan(file)
    design = test.pile_as_tested(file.pile)
    holes = tuple(read_boreholes(test.spt, design.columns)) if test.spt else ()
    setting = describe(test, design, survey(holes, test, design))
    if setting.toe_blows is None or setting.toe_soil == "rock":
        raise messages.NO_SOIL(file.path, "load")
    if (pulled := test.direction == "tension") and test.steel_area_m2:
        setting = replace(setting, stiffness_mn=1e3 * test.steel_modulus_gpa * test.steel_area_m2)
    slices = setting.slices(100)
    median = springs_of(setting, slices, np.zeros((1, DIMENSIONS)), FAMILIES[plan.family], plain=True)
    piles = replace(
        median,
        shaft_kpa=plan.shaft * median.shaft_kpa,
        base_kpa=plan.base * median.base_kpa,
        gap_mm=median.gap_mm + plan.soft_toe_mm,
    )
    far = 200 * design.diameter_m
    ends, weight = end_movements(far, 300), buoyant_weight(design, test) if setting.cell_m or pulled else 0.0
    if test.upper_cell_m:
        return _two_levels(piles, test.upper_cell_m, weight, plan)
    down = piles.free(reversed(range(100)), ends) if pulled else piles.down(ends)
    up, lifted = piles.up(ends) if setting.cell_m else None, weight if pulled else 0.0
    most = min(peak_kn(down, far) + lifted, peak_kn(up, far) + weight if up else np.inf)
    wanted = plan.cycles or (test.limits.proof_kn or 2 * (test.working_kn or most / 2.5),)
    peaks = [min(peak, float(np.floor(most))) for peak in np.maximum.accumulate(wanted)]
    schedule = _schedule(peaks, plan)

    def read(response: PileResponse, quantity: Array, less_kn: float = 0.0) -> Array:
        def first(load: Array) -> Array:
            return Places(response.force_kn[-1], np.maximum(load - less_kn, 1e-6))(quantity)[0]

        load, peak, falling = (schedule[name].to_numpy() for name in ("load_kN", "peak", "falling"))
        back = 2 * first((peak - load) / 2 + less_kn)
        again = 2 * first(np.minimum(load, peak) / 2 + less_kn) - 2 * first(peak / 2 + less_kn)
        return np.where(load >= peak, first(load), first(peak) + np.where(falling, -back, again)) * (load + peak > 0)

    rng, count = np.random.default_rng(plan.seed), len(schedule)
    crept = 1 + plan.creep * np.log10(schedule["share"].to_numpy())
    name = "cell_bottom_mm" if up else "uplift_mm" if pulled else "settlement_mm"
    moving = {name: read(down, down.movement_mm[-1], lifted)}
    moving |= {"cell_top_mm": read(up, up.movement_mm[-1], weight)} if up else {}
    table = schedule[["time_min", "load_kN"]].round(1)
    for name, moved in moving.items():
        table[name] = (moved * crept + rng.normal(0, plan.noise_mm, count) * (np.arange(count) > 0)).round(2)
    for level, depth in test.gauge_depths.items():
        side, edges = (
            (up, slices.edges_m[: slices.loaded + 1])
            if up and depth < setting.cell_m
            else (down, slices.edges_m[slices.loaded :][::-1])
        )
        order = np.argsort(edges)
        force = np.array([np.interp(depth, edges[order], each[order]) for each in np.array(side.force_kn)[:, 0].T])
        strain = (
            1e3 * read(side, force[None], weight if side is up else lifted) / setting.stiffness_at(np.array([depth]))
        )
        bending = rng.normal(0, 0.05)
        for letter, sign in (("A", 1), ("B", -1)):
            table[f"{level}{letter}_microstrain"] = (strain * (1 + sign * bending) + rng.normal(0, 0.5, count)).round(1)
    return Simulated(
        table, float(Places(down.force_kn[-1], np.array(peaks[-1:]))(down.force_kn[0])[0, 0]) / setting.toe_area_m2
    )


def _two_levels(piles: Springs, upper_m: float, weight_kn: float, plan: SimulatedLoading) -> Simulated:
    """Three stages, each until a length has moved a twentieth of the diameter. A length keeps what it has moved.

    The lower cell pushes the bottom down. With that cell open, the upper pushes the middle down. With it closed, the
    upper lifts the top against the other two. The upper cell stands at the slices' nearest joint.
    """
    setting, lower = piles.setting, piles.slices.loaded
    upper, far = int(np.abs(piles.slices.edges_m[1:lower] - upper_m).argmin()) + 1, 50 * setting.pile.diameter_m
    ends = end_movements(2 * far, 300)
    bottom, middle, top = (
        piles.down(ends),
        piles.free(reversed(range(upper, lower)), ends),
        piles.free(range(upper), ends),
    )
    both_up, both_down = piles.up(ends), replace(piles, slices=piles.slices._replace(loaded=upper)).down(ends)
    stages = [  # each plate's response, and the joint of it that the plate is at
        ("lower", {"lower_cell_bottom": (bottom, -1)}, {"upper_cell_top": (both_up, upper)}),
        ("upper", {"upper_cell_bottom": (middle, -1)}, {"upper_cell_top": (top, -1)}),
        (
            "upper",
            {"upper_cell_bottom": (both_down, -1), "lower_cell_bottom": (both_down, upper - lower - 1)},
            {"upper_cell_top": (top, -1)},
        ),
    ]
    rows = [
        dict.fromkeys(
            ("lower_cell_load", "upper_cell_load", "lower_cell_bottom", "upper_cell_top", "upper_cell_bottom"), 0.0
        )
    ]
    for number, (cell, downward, upward) in enumerate(stages):
        plates = {name: (*each, 0.0) for name, each in downward.items()} | {
            name: (*each, weight_kn) for name, each in upward.items()
        }
        most, before = min(peak_kn(response, far) + less for response, _, less in plates.values()), rows[-1]
        for load in most * np.arange(1, plan.steps + 1) / plan.steps:
            row = before | {f"{cell}_cell_load": load}
            for name, (response, joint, less) in plates.items():
                moved = float(
                    Places(response.force_kn[-1], np.array([max(load - less, 1e-6)]))(response.movement_mm[joint])[0, 0]
                )
                row[name] = before[name] + moved if number == 2 and name in downward else max(before[name], moved)
            rows.append(row)
        rows.append(rows[-1] | {f"{cell}_cell_load": 0.0})
    table = pd.DataFrame(rows).round(2).rename(columns=lambda name: name + ("_kN" if name.endswith("load") else "_mm"))
    largest = np.array([table["lower_cell_load_kN"].max()])
    return Simulated(table, float(Places(bottom.force_kn[-1], largest)(bottom.force_kn[0])[0, 0]) / setting.toe_area_m2)


def _plan(file: PileFile) -> SimulatedLoading:
    tables = file.tables.get("simulate", {})
    own: object = (
        next((table for key, table in tables.items() if fold_key(key) == "load"), {})
        if isinstance(tables, dict)
        else tables
    )
    return validate({"simulate.load": own}, SimulatedLoading, file.path, "simulate.load")


def _schedule(peaks: list[float], plan: SimulatedLoading) -> pd.DataFrame:
    """A row for each reading. ``peak`` is the largest load before it, and ``share`` how much of its hold has passed."""
    rows, clock, step = [(0.0, 0.0, 0.0, False, 1.0)], 0.0, peaks[-1] / plan.steps
    for before, peak in pairwise([0.0, *peaks]):
        for load in [*np.arange(step, peak - step / 4, step), peak]:
            shares = _READ_AT if load >= before else _READ_AT[2:3]
            rows += [
                (clock + share * plan.hold_min, load, before, False, share if load >= before else 1) for share in shares
            ]
            clock = rows[-1][0]
        for load in peak * np.array([0.75, 0.5, 0.25, 0]):
            clock += plan.hold_min / 4
            rows.append((clock, load, peak, True, 1))
    return pd.DataFrame(rows, columns=["time_min", "load_kN", "peak", "falling", "share"])
