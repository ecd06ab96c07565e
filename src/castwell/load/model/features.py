"""What the networks see of a test: a row for each step."""

import numpy as np

from castwell.load.model.case import Case, Steps
from castwell.load.model.springs import DIMENSIONS, springs_of
from castwell.load.physics.transfer import Array, PileResponse, Places, end_movements

PAPER_INPUTS = ("load", "displacement", "axial stiffness", "SPT N", "distance to the toe")
_SHARES = np.array([0.2, 0.4, 0.55, 0.7, 0.8, 0.9, 0.95, 1])  # of the largest load, at which the curve is described


def paper_inputs(case: Case) -> Array:
    """The paper's five, in kN, mm, MN, blows and m."""
    setting = case.setting
    return np.column_stack(np.broadcast_arrays(*case.down, setting.stiffness_mn, setting.blows, setting.to_toe_m))


def facts(case: Case) -> dict[str, float]:
    """What decides whether a pile is like those that a network was trained on."""
    setting = case.setting
    return {
        "bidirectional": float(setting.cell_m > 0),
        "diameter_m": setting.pile.diameter_m,
        "length_m": setting.pile.length_m,
        "modulus_mpa": setting.stiffness_mn / setting.pile.area_m2,
        "stiffness_mn": setting.stiffness_mn,
        "toe_n": setting.blows,
        "to_toe_m": setting.to_toe_m,
        "load_kn": float(case.down.load_kn.max()),
        "movement_mm": float(case.down.movement_mm.max()),
    }


def view(case: Case) -> Array:
    """The step, the whole curve and the pile; each also against what the prior's median pile would have done."""
    setting, (load, moved) = case.setting, case.down
    pile, slices = setting.pile, setting.slices(16)
    median = springs_of(setting, slices, np.zeros((1, DIMENSIONS)), plain=True)
    response = median.down(end_movements(float(moved.max()), 32))
    places = Places(response.movement_mm[-1], moved)
    expected, base, toe = (places(q)[0] for q in (response.force_kn[-1], response.force_kn[0], response.movement_mm[0]))
    column = load * setting.flexibility(setting.cell_m, pile.length_m)
    told = np.zeros((3, len(load)))
    if case.toe_mm is not None:
        telltale = np.maximum(case.toe_mm, 0)
        told = np.array(
            [np.log((telltale + 0.1) / (toe + 0.1)), telltale / moved, np.tanh((moved - telltale) / column)]
        )
    own = np.array(
        [
            np.log(case.applied_kpa),
            np.log(moved),
            np.log(moved / column),
            np.arcsinh((moved - 0.7 * column) / (5 * pile.diameter_m)),
            np.log(load / expected),
            np.log(base / expected + 1e-4),
            np.log(base / load + 1e-4),
            np.log(toe + 0.01),
            load / load.max(),
            moved / moved.max(),
            *told,
        ]
    )
    up: Array = np.zeros(2 * len(_SHARES))
    if case.up is not None:
        up = _shape(case.up, median.up(end_movements(float(case.up.movement_mm.max()), 32)))
    below = slice(slices.loaded, None)
    whole = [
        *own[[0, 1, 2, 3, 5, 7, 10, 11, 12], -1],
        *_shape(case.down, response),
        *up[1::2],
        *np.log([pile.diameter_m, pile.length_m, setting.to_toe_m, setting.blows, setting.stiffness_mn / pile.area_m2]),
        pile.section.perimeter_m / pile.diameter_m,
        slices.grouted[below].mean(),
        slices.sleeved[below].mean(),
        *(np.log(part.mean() + 3) for part in np.array_split(slices.blows[below], 3)),
        np.log(len(load)),
        *(setting.cell_m > 0, setting.stiffness_known, setting.profile is None, case.up is None, case.toe_mm is None),
    ]
    return np.column_stack([own.T, np.tile(whole, (len(load), 1))]).astype("f4")


def _shape(steps: Steps, median: PileResponse) -> Array:
    """At shares of the largest load: the share of the largest movement, and the load over the median pile's."""
    load = _SHARES * steps.load_kn.max()
    moved = np.interp(load, np.append(0, np.maximum.accumulate(steps.load_kn)), np.append(0, steps.movement_mm))
    expected = Places(median.movement_mm[-1], moved)(median.force_kn[-1])[0]
    return np.concatenate([moved / steps.movement_mm.max(), np.log(load / expected)])
