"""Long round piles with no defect, where heat flows only outwards. Many are solved side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from castwell.concrete.mix import Mix
from castwell.thermal.physics.meshes import Mesh
from castwell.thermal.physics.pile import SoilBed, heat_reach_m
from castwell.thermal.physics.stack import Array, Stack, graded_hours, mix_rows, resample

_CONCRETE_RINGS, _SOIL_RINGS = 14, 14


@dataclass(frozen=True)
class Cylinder:
    """An endless pile in one soil; or if ``flat``, an endless wall that is twice ``radius_m`` thick."""

    radius_m: float
    mix: Mix
    soil: SoilBed
    placing_c: float
    ground_c: float
    flat: bool = False


def solve_cylinders(cylinders: Sequence[Cylinder], radii_m: Sequence[float], hours: Array) -> Array:
    """Temperatures as (radius, cylinder, time)."""
    radius = np.array([cylinder.radius_m for cylinder in cylinders])
    inner = np.sin(np.linspace(0, 1.2, _CONCRETE_RINGS + 1)) / np.sin(1.2)
    outer = np.cumsum(1.35 ** np.arange(_SOIL_RINGS))
    reach = max(heat_reach_m(hours.max()), 1.0)
    edges = np.vstack([inner[:, None] * radius, radius + reach * outer[:, None] / outer[-1]])
    concrete = (np.arange(len(edges) - 1) < _CONCRETE_RINGS)[:, None, None]
    inside, outside = np.array(
        [
            [
                (c.mix.conductivity_w_mk, c.mix.capacity_mj_m3k, c.mix.heat_mj_m3, c.placing_c),
                (c.soil.conductivity_w_mk, c.soil.capacity_mj_m3k, 0, c.ground_c),
            ]
            for c in cylinders
        ]
    ).transpose(1, 2, 0)
    k, capacity, heat, start = (np.where(concrete, a, b) for a, b in zip(inside, outside, strict=True))
    stack = Stack(
        Mesh(edges, 1, np.ones(len(cylinders)), flat=cylinders[0].flat),
        across=k,
        along=k,
        capacity=capacity,
        heat=heat,
        start_c=start,
        mixes=mix_rows([cylinder.mix for cylinder in cylinders]),
        age_h=[-cylinder.mix.delay_h for cylinder in cylinders],
    )
    steps = graded_hours(max(hours.max(), 1), 1.5)
    return resample(stack.march(np.diff(steps), np.outer(radii_m, np.ones(len(cylinders)))), steps, hours)
