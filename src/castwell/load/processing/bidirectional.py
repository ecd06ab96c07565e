"""Bidirectional tests: the net load in each direction, and the equivalent top-down curve by construction."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from castwell.core.pile import Pile
from castwell.core.reasons import Message
from castwell.load import messages
from castwell.load.config import Cell, LoadTest
from castwell.load.model.case import PileInGround
from castwell.load.model.springs import shaft_kpa
from castwell.load.processing.criteria import plunge
from castwell.load.processing.curve import Curve, Loading, trace
from castwell.load.recording import WANDER, Array, Movements, TwoCells

CONCRETE_KN_M3, WATER_KN_M3 = 24.0, 9.81
CLOSED_MM = 0.2
"""If the pile below an idle cell is pushed down this far, the cell is passing load on."""


class Directions(NamedTuple):
    """Each length's own first loading. ``up`` is net of the weight that the cell lifts.

    With cells at two levels, ``middle`` is the length between them, pushed down by the difference of their loads.
    """

    up: Curve
    down: Curve
    weight_kn: float
    middle: Curve | None = None

    @property
    def lengths(self) -> list[Curve]:
        return [self.up, *([self.middle] if self.middle else []), self.down]


def directions(moved: Movements, history: Loading, test: LoadTest, pile: Pile, notes: list[Message]) -> Directions:
    assert moved.up_mm is not None
    weight, middle = buoyant_weight(pile, test), None
    if (cells := moved.cells) is None:
        up, down = history.curve(moved.up_mm), history.curve(moved.down_mm)
    else:
        up = _top(cells, moved.up_mm, moved)
        down = _first_loading(cells.lower_kn, moved.down_mm, moved, "bottom")
        middle = _middle(cells, moved, notes)
    if up.load_kn.max() <= weight:
        raise messages.UNDER_WEIGHT(weight_kn=weight)
    return Directions(Curve(np.maximum(up.load_kn - weight, 0), up.movement_mm), down, weight, middle)


def buoyant_weight(pile: Pile, test: LoadTest) -> float:
    """In kN, of what the test lifts: the pile above its highest cell, or in tension the whole of it."""
    if test.weight_kn is not None:
        return test.weight_kn
    length = test.upper_cell_m or test.cell_m or pile.length_m
    depth = length * (np.arange(200) + 0.5) / 200
    area = np.pi * pile.profile(depth).radius_m ** 2
    water = (pile.water_table_m or 0) if test.water_table_m is None else test.water_table_m
    return float(length * np.mean(area * (CONCRETE_KN_M3 - WATER_KN_M3 * (depth > water))))


def _first_loading(load_kn: Array, movement_mm: Array, moved: Movements, which: str) -> Curve:
    """Of one length, from the readings in which it was loaded."""
    rows = np.flatnonzero(load_kn > WANDER * moved.load_kn.max())
    if len(rows) == 0:
        advice = "Load the upper cell while the lower is open, or read the lower's load." if which == "middle" else ""
        raise messages.LENGTH_UNTESTED(which=which, advice=advice)
    minutes = None if moved.minutes is None else np.append(np.nan, moved.minutes[rows])
    own = Movements(np.append(0, load_kn[rows]), np.append(0, movement_mm[rows]), minutes=minutes, held=moved.held)
    return trace(own).curve(own.down_mm)


def _top(cells: TwoCells, up_mm: Array, moved: Movements) -> Curve:
    """The lower cell has lifted it already. Up to that movement it is only reloaded, so a chord stands for that."""
    load, lifted = _first_loading(cells.upper_kn, up_mm, moved, "top")
    new = lifted > up_mm[: np.argmax(cells.upper_kn > WANDER * moved.load_kn.max())].max()
    new[[0, -1]] = True
    return Curve(load[new], lifted[new])


def _middle(cells: TwoCells, moved: Movements, notes: list[Message]) -> Curve:
    """It carries the upper cell's load less the lower's, and its movement counts from when it is first pushed down.

    A lower cell that reads no load may be open, or closed with no gauge on it. It is closed if the pile below it moves.
    """
    wander = WANDER * moved.load_kn.max()
    net = cells.upper_kn - cells.lower_kn
    start = max(int(np.argmax(net > wander)) - 1, 0)
    pushed = cells.middle_mm - cells.middle_mm[start]
    idle = cells.lower_kn <= wander
    spell = np.cumsum(np.diff(idle, prepend=False))  # each run of readings with the lower cell idle, or not
    below = moved.down_mm - pd.Series(moved.down_mm).groupby(spell).cummin().to_numpy()
    closed = pd.Series(idle & (net > wander) & (below > CLOSED_MM)).groupby(spell).cummax().to_numpy() & (net > wander)
    if closed.any():
        notes.append(messages.LOWER_CELL_CLOSED(count=closed.sum()))
    return _first_loading(np.where(closed, 0, net), pushed, moved, "middle")


def two_level_top_down(both: Directions, setting: PileInGround, upper_m: float) -> Curve:
    r"""Load the head, and work up from each measured point of the bottom length.

    .. math:: m = s + f Q (1 - c) + f k q, \qquad q = R(m), \qquad s' = s + f (Q + c q)

    A length of flexibility :math:`f` in mm/kN stands on a force :math:`Q` in kN, and its bottom has moved :math:`s` mm.
    Its friction is centred a share :math:`c` of the way down it. Its mean movement is what it was in the test when its
    plate had moved :math:`m`, so it resists with the measured :math:`R(m)`, and its top moves :math:`s'`. Here
    :math:`k` is :math:`c` for the middle length, which was pushed from above, and :math:`1 - c` for the top one. Beyond
    its test, a length resists no more.
    """
    assert both.middle is not None
    load, settled = _rising(both.down)
    for length, top, bottom in ((both.middle, upper_m, setting.cell_m), (both.up, 0.0, upper_m)):
        (resisted, moved), centroid = _rising(length), _centroid_m(setting, top, bottom)
        above, below = setting.flexibility(top, centroid), setting.flexibility(centroid, bottom)
        reach = np.maximum.accumulate(moved - (above if top else below) * resisted)
        own = np.interp(settled + below * load, reach, resisted) * (load > 0)
        settled, load = settled + (above + below) * load + above * own, load + own
    return Curve(load, settled)


def _rising(curve: Curve) -> Curve:
    return Curve(curve.load_kn, np.maximum.accumulate(np.maximum(curve.movement_mm, 0)))


def top_down(both: Directions, setting: PileInGround) -> Curve:
    """Add the two loads at equal movement, as far as both were measured; then add the shortening.

    Loaded at its head, the length L above the cell shortens by (Qdown L + Qup zc)/EA, where zc is the depth of the
    centroid of its shaft's resistance. In the test it shortened by Qup (L − zc)/EA, which the movement holds already.
    The resistance is taken to follow the SPT, or else to be even, over the length that is in soil and not sleeved.
    """
    rising = [_rising(both.up), _rising(both.down)]
    reach = min(each.movement_mm[-1] for each in rising)
    if reach <= 0:
        raise messages.NEVER_MOVED(what="one of the cell's plates")
    moved = np.unique(np.concatenate([each.movement_mm for each in rising]))
    moved = moved[(moved > 0) & (moved <= reach)]
    up, down = (np.array([each.load_at(movement) for movement in moved], dtype=float) for each in rising)
    centroid = _centroid_m(setting, 0, setting.cell_m)
    upper, lower = setting.flexibility(0, centroid), setting.flexibility(centroid, setting.cell_m)
    return Curve(np.append(0, up + down), np.append(0, moved + down * (upper + lower) + up * (upper - lower)))


def carried_kn(both: Directions, failure_mm: float, diameter_m: float) -> tuple[float, float]:
    """What the lengths carried together, each before it failed; and the share of them that did."""
    carried, failed = zip(*(_carried(side, failure_mm, diameter_m) for side in both.lengths), strict=True)
    return float(sum(carried)), sum(failed) / len(failed)


def failed_kn(both: Directions, moved: Movements, failure_mm: float, diameter_m: float) -> dict[Cell | None, float]:
    """The largest load in each cell that made a length fail. A single cell has no name."""
    pushed: dict[Cell | None, tuple[Array, list[Curve]]] = {None: (moved.load_kn, both.lengths)}
    if moved.cells:
        *above, bottom = both.lengths
        pushed = {"lower": (moved.cells.lower_kn, [bottom]), "upper": (moved.cells.upper_kn, above)}
    return {
        cell: float(load.max())
        for cell, (load, sides) in pushed.items()
        if any(_carried(side, failure_mm, diameter_m)[1] for side in sides)
    }


def _carried(side: Curve, failure_mm: float, diameter_m: float) -> tuple[float, bool]:
    """What one length carried before it failed, and whether it did."""
    gave, far = plunge(side, diameter_m), side.load_at(failure_mm)
    return min(far or np.inf, gave.held_kn if gave else side.load_kn.max()), bool(gave or far)


def _centroid_m(setting: PileInGround, top_m: float, bottom_m: float) -> float:
    slices = setting.slices(400)
    grip = slices.perimeter_m * (1 - slices.sleeved) * (shaft_kpa(slices.blows) if setting.profile else 1)
    middles = (slices.edges_m[1:] + slices.edges_m[:-1]) / 2
    within = (middles > top_m) & (middles < bottom_m)
    return float(np.average(middles[within], weights=grip[within] + 1e-9))
