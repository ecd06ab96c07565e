"""Simulated tests over the paper's range: long, wide piles through soft clay into sand."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from castwell.core.pile import Pile
from castwell.load.model.case import Case, Setting, Steps
from castwell.load.model.springs import DIMENSIONS, peak_kn, springs_of
from castwell.load.physics.laws import FAMILIES, HYPERBOLIC, Family
from castwell.load.physics.transfer import Array, Places, Response, end_movements

RANGES = {
    "diameter_m": (1.0, 2.5),
    "length_m": (40.0, 99.0),
    "modulus_gpa": (24.0, 42.0),
    "toe_blows": (20.0, 100.0),
    "cell_to_toe_m": (1.5, 30.0),
    "head_movement_mm": (12.0, 120.0),
    "cell_movement_mm": (6.0, 60.0),
}
MOST_STRESS_KPA, _MOST_LOAD_KN = 30e3, 107e3
_UNFAMILIAR = [family for family in FAMILIES.values() if family is not HYPERBOLIC]


class Known(NamedTuple):
    """A test as it was read, and the true base resistance at each of its steps."""

    case: Case
    base_kpa: Array


def draw_test(rng: np.random.Generator, *, unfamiliar: bool = False, steps: int | None = None) -> Known:
    """A pile loaded in equal steps until it has moved far enough, or its concrete or the rig can take no more.

    An ``unfamiliar`` one has t-z and q-z curves of a family that castwell neither fits nor trains on.
    """
    setting = draw_setting(rng)
    family: Family = _UNFAMILIAR[rng.integers(len(_UNFAMILIAR))] if unfamiliar else HYPERBOLIC
    piles = springs_of(setting, setting.slices(32), rng.standard_normal((1, DIMENSIONS)), family)
    far = _log_uniform(rng, *RANGES["cell_movement_mm" if setting.cell_m else "head_movement_mm"])
    ends = end_movements(far, 120)
    down, up = piles.down(ends), piles.up(ends) if setting.cell_m else None
    rig = min(MOST_STRESS_KPA * setting.pile.area_m2, _MOST_LOAD_KN / (2 if up else 1))
    count = steps or int(rng.integers(7, 20))
    load = min(rig, *(peak_kn(each, far) for each in (down, up) if each)) * np.arange(1, count + 1) / count

    def read(response: Response, joint: int) -> Array:
        movement = Places(response.force_kn[-1], load)(response.movement_mm[joint])[0]
        return np.maximum(movement * (1 + 0.004 * rng.standard_normal(count)) + rng.normal(0, 0.05, count), 0.01)

    shown = load * (1 + rng.normal(0, 0.01) + 0.003 * rng.standard_normal(count))
    case = Case(setting, Steps(shown, read(down, -1)), up and Steps(shown, read(up, -1)), read(down, 0))
    return Known(case, Places(down.force_kn[-1], load)(down.force_kn[0])[0] / setting.toe_area_m2)


def draw_setting(rng: np.random.Generator) -> Setting:
    """As in the paper, a quarter are barrettes, and the wider a pile, the likelier its test is bidirectional."""
    length = rng.uniform(*RANGES["length_m"])
    if rng.random() < 0.25:
        width, thickness = rng.uniform(1.8, 2.8), rng.uniform(0.6, 1.2)
        diameter = np.sqrt(4 / np.pi * width * thickness)
        pile = Pile.trusted(diameter_m=diameter, design_length_m=length, width_m=width, thickness_m=thickness)
    else:
        pile = Pile.trusted(diameter_m=_log_uniform(rng, *RANGES["diameter_m"]), design_length_m=length)
    bidirectional = rng.random() < np.interp(pile.diameter_m, [1, 2], [0.1, 0.7])
    toe_blows = float(np.clip(50 * np.exp(0.35 * rng.standard_normal()), *RANGES["toe_blows"]))
    soft_m = rng.uniform(6, 30)
    return Setting(
        pile,
        stiffness_mn=1e3 * rng.uniform(*RANGES["modulus_gpa"]) * pile.area_m2,
        stiffness_known=rng.random() < 0.7,
        cell_m=length - min(rng.uniform(*RANGES["cell_to_toe_m"]), 0.4 * length) if bidirectional else 0.0,
        toe_blows=toe_blows,
        profile=_draw_profile(rng, length, soft_m, toe_blows),
        grouted_m=(max(length - rng.uniform(10, 45), soft_m), length) if rng.random() < 0.25 else None,
        sleeved_m=(0.0, rng.uniform(5, 26)) if rng.random() < 0.15 else None,
    )


def without_telltale(test: Known) -> Known:
    return Known(replace(test.case, toe_mm=None), test.base_kpa)


def _draw_profile(rng: np.random.Generator, length_m: float, soft_m: float, toe_blows: float) -> tuple[Array, Array]:
    """Soft clay; then sands and stiff clays, in layers, that grow denser down to the toe."""
    depth = np.append(np.arange(1.0, length_m - 1, 2), length_m)
    share = np.clip((depth - soft_m) / (length_m - soft_m), 0, 1) ** rng.uniform(0.5, 2)
    first = rng.uniform(8, 20)
    layers = np.exp(0.25 * rng.standard_normal(40))[np.cumsum(rng.random(len(depth)) < 0.25) % 40]
    firm = (first + (toe_blows - first) * share) * layers * np.exp(0.12 * rng.standard_normal(len(depth)))
    blows = np.where(depth < soft_m, rng.uniform(0, 3), np.minimum(firm, 100))
    return depth, np.append(blows[:-1], toe_blows)


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
