"""Concrete's laws against fib's library and laboratory measurements."""

import numpy as np

from castwell.concrete import creep, strength
from castwell.concrete.binders import Binder, Cement
from castwell.concrete.calorimetry import fit_mix
from castwell.concrete.mix import Mix
from castwell.concrete.strength import Solid
from verification.tools import SHARED

_SOLIDS = [Solid(mpa, 1, 1, rate, sets_h=0) for mpa, rate in ((30, "slow"), (30, "normal"), (30, "fast"), (60, "slow"))]
_CEMENTS = {"Čížkovice": ("122-cemI-52.5R-cizkovice", 0.5, 397), "Ladce": ("116-cemI-52.5R-ladce", 0.45, 415)}


def tensile_strength():
    return [strength.tensile_strength(specified) for specified in (30, 50, 70)]


def modulus():
    return [strength.modulus(specified) for specified in (30, 50, 70)]


def growth():
    return [solid.growth(72) for solid in _SOLIDS]


def shrinkage():
    return [1e6 * solid.shrinkage(168) for solid in _SOLIDS]


def creep_coefficient():
    return [
        creep.creep_scale(strength.mean_strength(solid.specified_mpa))
        * np.log1p(25 * creep.creep_pace(3, strength.CLASSES[solid.rate].creep_power))
        for solid in _SOLIDS
    ]


def chain_error():
    """Against the logarithm itself, or against 1 while that is smaller."""
    lasted, errors = np.geomspace(0.01, 1000, 60), []
    for pace in creep.creep_pace([0.5, 2, 28, 365], 0):
        chain = -np.expm1(-lasted[:, None] / creep.RETARDATION_D) @ creep.chain_weight(pace, creep.RETARDATION_D)
        exact = np.log1p(pace * lasted)
        errors.append(100 * np.max(np.abs(chain - exact) / np.maximum(exact, 1)))
    return max(errors)


def _heats(mixes, labels):
    """For labels such as "Ladce 3 days"."""
    return [mixes[name].released_kj_kg(24 * int(days)) for name, days, _ in map(str.split, labels)]


def fitted_heat(labels):
    folder = SHARED / "data" / "thermal" / "calorimetry"
    fits = {name: fit_mix(folder / f"smilauer2025-{file}.csv", Mix()).mix for name, (file, _, _) in _CEMENTS.items()}
    return _heats(fits, labels)


def estimated_heat(labels):
    """With the default chemistry."""
    mixes = {
        name: Binder(water_ratio=water, cement=Cement(blaine_m2_kg=blaine)).mix(350)
        for name, (_, water, blaine) in _CEMENTS.items()
    }
    return _heats(mixes, labels)
