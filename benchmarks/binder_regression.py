"""Heat from a mix: `fit-mix` on each measured binder, the regression fitted to them all, and the field members.

No member is used in the regression's fit. But its form and limestone's conductivity were chosen with them in view, so
that choice is made again without each member in turn, which is then scored.
"""

import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from castwell.concrete.binders import CALIBRATED, FLY_ASH_LIME, Binder, Calibration, Cement
from castwell.concrete.calorimeter_file import read_record
from castwell.concrete.calorimetry import fit_mix, heat_errors
from castwell.concrete.kinetics import ageing_rate
from castwell.concrete.mix import Mix
from castwell.slab.prediction.simulation import solve

sys.path.insert(0, str(Path(__file__).parents[1]))
from verification import slab_field

FOLDER = Path(__file__).parents[2] / "shared/data/thermal/calorimetry"
GHENT = Cement(c2s=0.09, c3a=0.079, c4af=0.116, so3=0.031, mgo=0.009)  # by Bogue's equations, from its oxides
BINDERS = {
    **{f"gruyaert2011-slag-{slag}": Binder(slag=slag / 100, water_ratio=0.5, cement=GHENT) for slag in (0, 50, 85)},
    "smilauer2025-122-cemI-52.5R-cizkovice": Binder(water_ratio=0.5, cement=Cement(blaine_m2_kg=397)),
    "smilauer2025-116-cemI-52.5R-ladce": Binder(water_ratio=0.45, cement=Cement(blaine_m2_kg=415)),
}
CURVES = {name: read_record(FOLDER / f"{name}.csv") for name in BINDERS}


def residual(values):
    """Each binder weighs the same, and each curve counts in shares of its own final heat."""
    return np.concatenate(
        [
            heat_errors(BINDERS[name].mix(350, Calibration(*values)), curve) / curve.heat_kj_kg[-1] / len(curves) ** 0.5
            for name, curves in CURVES.items()
            for curve in curves
        ]
    )


def at_three_days(mix, curve):
    heat = mix.released_kj_kg(72 * ageing_rate(curve.temperature_c, mix.activation_kj_mol))
    return heat / np.interp(72, curve.time_h, curve.heat_kj_kg) - 1


def of_2005(binder):
    """The regression of Schindler and Folliard, for cement and fly ash."""
    c, ash, lime, water = binder.cement, binder.fly_ash, binder.fly_ash_lime, binder.water_ratio
    heat = (c.heat_kj_kg * (1 - ash) + 1800 * lime * ash) * min(1.031 * water / (0.194 + water) + 0.5 * ash, 1)
    tau = 66.78 * c.c3a**-0.154 * c.c3s**-0.401 * c.blaine_m2_kg**-0.804 * c.so3**-0.758 * np.exp(9.5 * ash * lime)
    beta = 181.4 * c.c3a**0.146 * c.c3s**0.227 * c.blaine_m2_kg**-0.535 * c.so3**0.558
    activation = 22.1 * c.c3a**0.3 * c.c4af**0.25 * c.blaine_m2_kg**0.35 * (1 - 1.05 * ash * (1 - lime / 0.4))
    return Mix(350, heat, tau * ageing_rate(21.1, activation), beta, activation)


REGRESSIONS = {
    "2005": of_2005,
    "2012": lambda binder: binder.mix(350, Calibration(1, 1, 1, 1)),
    "2012, fitted to calorimetry": lambda binder: binder.mix(350),
}


def member_errors(regression, limestone_w_mk):
    """(peak or its time, member)."""
    errors = []
    peaks, times = (
        dict(zip(*slab_field.measured(of), strict=True)) for of in (slab_field.peaks, slab_field.peak_times)
    )
    for name, (*_, cement, ash, water, kind, stone) in slab_field.ALABAMA.items():
        pour, whole = slab_field.alabama(name), cement + ash
        mix = regression(Binder(ash / whole, 0, water / whole, FLY_ASH_LIME[kind.lower()]))
        conductivity = limestone_w_mk if stone == "limestone" else pour.mix.conductivity_w_mk
        mix = replace(mix, cement_kg_m3=pour.mix.cement_kg_m3, conductivity_w_mk=conductivity)
        run = solve(replace(pour, mix=mix), until_h=120)
        errors.append((run.core_c.max() - peaks[name], run.time_h[run.core_c.argmax()] - times[name]))
    return np.transpose(errors)


def members():
    print("\nThe seven Alabama members: mean absolute error of the peak and of its time")
    found = {each: member_errors(REGRESSIONS[each[0]], each[1]) for each in product(REGRESSIONS, (2.3, 2.9))}
    for (name, conductivity), errors in found.items():
        print(
            "{:<28} limestone {} W/(m K) {:5.1f} K {:5.1f} h".format(name, conductivity, *np.abs(errors).mean(axis=1))
        )
    sizes = np.abs(list(found.values()))
    best = (sizes[:, 0].sum(axis=1, keepdims=True) - sizes[:, 0]).argmin(axis=0)
    left_out = sizes[best, :, np.arange(len(best))].mean(axis=0)
    print("{:<50} {:5.1f} K {:5.1f} h".format("each left out of the choice among these", *left_out))


if __name__ == "__main__":
    print("Error of the heat at three days              fit-mix  regression")
    for name, curves in CURVES.items():
        fitted, estimated = fit_mix(FOLDER / f"{name}.csv", Mix()).mix, BINDERS[name].mix(350)
        for curve in curves:
            errors = f"{at_three_days(fitted, curve):+7.1%} {at_three_days(estimated, curve):+11.1%}"
            print(f"{name:<38} {curve.temperature_c:2.0f} °C {errors}")
    refitted = least_squares(residual, [1, 1, 1, 1, 0, 0, 0, 0, 0]).x.round(3).tolist()
    print("\nThe regression's factors, fitted again:", *refitted, "\nAs castwell has them:", *CALIBRATED)
    members()
