r"""Stress along a member that stays straight, in concrete that stiffens, creeps and shrinks.

In each step, a point with the compliance :math:`C`, whose strain would grow by :math:`\Delta\varepsilon_0` through
temperature, shrinkage and the creep of earlier stress, gains

.. math:: \Delta\sigma = \frac{(1 - R)\,\Delta\bar\varepsilon - \Delta\varepsilon_0}{(1 - \nu)\,C}, \qquad
          \Delta\bar\varepsilon = \frac{\int \Delta\varepsilon_0 / C \, dA}{\int dA / C}

where :math:`R` is the external restraint. Tension is positive.
"""

from functools import partial

import numpy as np

from castwell.concrete.compiled import compiled
from castwell.concrete.creep import RETARDATION_D, chain_weight, creep_pace, creep_scale
from castwell.concrete.strength import CLASSES, Solid, mean_strength
from castwell.concrete.vector_maths import Number, f32
from castwell.slab.physics.arrays import Array, Singles
from castwell.slab.physics.heat import Heating


@partial(compiled, allocates=False)
def _accumulate(
    free: Singles,
    modulus: Singles,
    pace: Singles,
    chain: tuple[Singles, Singles, Singles],
    creep_per_mpa: Number,
    area: Singles,
    restraint: Singles,
    stress: Singles,
    scratch: tuple[Singles, ...],
) -> None:
    """Strains are in millionths. ``owed`` is the creep that each unit of the chain still has to come."""
    retardation, spent, lag = chain
    points = np.uint64(len(area))
    owed, gained, strain, stiffness, added = scratch
    for step in range(len(free)):
        for i in range(points):
            strain[i], stiffness[i] = free[step, i], 0
        for unit in range(len(retardation)):
            slow, gone, late = retardation[unit], spent[step, unit], lag[step, unit]
            for i in range(points):
                weight = creep_per_mpa * chain_weight(pace[step, i], slow)
                stiffness[i] += weight * (f32(1) - late)
                gained[unit, i] = weight * late
                strain[i] += gone * owed[unit, i]
        force, total = f32(0), f32(1e-20)
        for i in range(points):
            stiffness[i] = modulus[step, i] / (f32(1) + modulus[step, i] * stiffness[i])
            force += stiffness[i] * area[i] * strain[i]
            total += stiffness[i] * area[i]
        for i in range(points):
            added[i] = stiffness[i] * ((f32(1) - restraint[i]) * force / total - strain[i])
            stress[step + 1, i] = stress[step, i] + added[i]
        for unit in range(len(retardation)):
            left = f32(1) - spent[step, unit]
            for i in range(points):
                owed[unit, i] = left * owed[unit, i] + gained[unit, i] * added[i] + f32(1e-20)  # never subnormal


def stress_mpa(heating: Heating, solid: Solid, area: Array, restraint: Array, *, creep: bool = True) -> Singles:
    """The stress, shaped like the temperature. ``area`` and ``restraint`` are given for each (row, lane)."""
    temperature, age = (array.reshape(len(array), -1) for array in (heating.temperature_c, heating.age_h))
    free = np.diff(1e6 * (solid.expansion_per_k * temperature + solid.shrinkage(age)), axis=0)
    since = np.maximum(age, f32(solid.sets_h))
    midway = (since[1:] + since[:-1]) / 2
    solid_share = np.diff(since, axis=0) / np.maximum(np.diff(age, axis=0), f32(1e-9))
    modulus = 1e-6 * solid.modulus_mpa * np.sqrt(solid.growth(midway)) * solid_share
    pace = creep_pace(midway / 24, CLASSES[solid.rate].creep_power)

    steps = np.diff(heating.time_h)[:, None] / (24 * RETARDATION_D)
    chain = tuple(array.astype(f32) for array in (RETARDATION_D, -np.expm1(-steps), -np.expm1(-steps) / steps))
    creep_per_mpa = f32(creep * 1e6 * creep_scale(mean_strength(solid.specified_mpa)) / solid.modulus_mpa)
    stress = np.zeros_like(temperature)
    fields = (array.astype(f32, copy=False) for array in (free, modulus, pace))
    scratch = (*np.zeros((2, len(RETARDATION_D), area.size), f32), *np.zeros((3, area.size), f32))
    _accumulate(*fields, chain, creep_per_mpa, area.ravel().astype(f32), restraint.ravel().astype(f32), stress, scratch)
    return stress.reshape(heating.temperature_c.shape) / f32(1 - solid.poisson)
