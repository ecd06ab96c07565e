"""Mass concrete members whose temperatures are published. Every member gets castwell's defaults and the same rules.

Alabama: the same days of Greensboro's typical year, since the real weather is unknown; forms left on; a bare top; the
difference from the core to 25 mm inside the middle of a side. Caps have a formed soffit, the others are solved as
columns, and where the report gives two fly ashes or aggregates, those of the mix ticket hold.

USBR: the reported mean and highest air as a daily swing; plywood forms; a default blanket where there were blankets;
silica fume counted as cement.
"""

from dataclasses import replace
from functools import cache
from importlib.resources import files

import numpy as np

from castwell.slab import simulate
from castwell.slab.config import LimitsDescription, PourDescription
from castwell.slab.io.pour_file import plan
from castwell.slab.prediction.pour import Cover
from verification.table import CASES

# Shape; width and depth in ft; forms; start; °C when placed; cement, fly ash and water in lb/yd³; the ash; the stone.
ALABAMA = {
    "Albertville cap": ("cap", 6.5, 6.5, "plywood", "2015-07-31T06:00", 29.4, 427, 140, 280, "F", "limestone"),
    "Scottsboro pedestal": ("column", 10, 12.5, "steel", "2015-09-03T10:20", 35, 496, 124, 295, "F", "limestone"),
    "Scottsboro cap": ("cap", 6.5, 7.5, "plywood", "2015-09-18T11:00", 35, 496, 124, 295, "F", "limestone"),
    "Birmingham column": ("column", 4.5, 4.5, "plywood", "2016-01-21T09:55", 16.1, 480, 120, 270, "C", "limestone"),
    "Brewton cap": ("cap", 6, 6.5, "plywood", "2016-07-15T06:00", 23.3, 427, 107, 267, "C", "limestone"),
    "Harpersville wall": ("column", 4, 10, "plywood", "2015-08-24T10:20", 29.4, 425, 110, 267, "C", "limestone"),
    "Elba cap": ("cap", 5, 5.5, "plywood", "2015-12-18T11:00", 22.2, 440, 110, 275, "F", "gravel"),
}
_ALBERTVILLE_CEMENT = {"c3s": 0.609, "c3a": 0.054, "so3": 0.0279, "blaine": "448.9 m2/kg"}
# Thickness and height in ft; the day; °F when placed, and of the mean and the highest air; covers; the mix in lb/yd³.
_USBR = {
    "Stony Gorge wall": (6, 12, "2008-04-24", 52, 63, 89.6, ["plywood"], 529, 176, 280),
    "Deer Creek buttress": (6.5, 10, "2008-04-25", 57, 50, 73.4, ["plywood", "blanket"], 781, 183, 310),
}


def _pour(described, placing, cement, fly_ash, water, /, **concrete):
    binder = cement + fly_ash
    mix = {"binder": f"{binder} lb/yd3", "fly_ash": fly_ash / binder, "water_ratio": water / binder}
    concrete = {"placing_temperature": placing, "strength": "30 MPa", **mix, **concrete}
    return plan(PourDescription.model_validate(described | {"concrete": concrete})).pour


def alabama(name, **concrete):
    shape, width, depth, forms, start, placed_c, *mix, ash, stone = ALABAMA[name]
    described = {
        **({"shape": "cap", "base": "air"} if shape == "cap" else {"shape": shape}),
        "width": f"{width} ft",
        "thickness": f"{depth} ft",
        "start": start,
        "sensor_depth": "25 mm",
        "weather": {"file": str(files("pvlib") / "data" / "723170TYA.CSV")},
        "cover": [{"material": forms}],
    }
    return _pour(described, f"{placed_c} degC", *mix, fly_ash_class=ash, aggregate=stone, **concrete)


def _usbr(name):
    thickness, height, day, placed_f, mean_f, high_f, covers, *mix = _USBR[name]
    described = {
        "shape": "wall",
        "thickness": f"{thickness} ft",
        "height": f"{height} ft",
        "start": f"{day}T09:00",
        "weather": {"low": f"{2 * mean_f - high_f} degF", "high": f"{high_f} degF"},
        "cover": [{"material": material} for material in covers],
    }
    return _pour(described, f"{placed_f} degF", *mix)


@cache
def _run(name):
    if name == "Deer Creek adiabatic test":
        described = {"thickness": "1 m", "base": "air", "weather": {"air": "62 degF"}}
        pour = _pour(described, "62 degF", *_USBR["Deer Creek buttress"][-3:])
        return simulate(replace(pour, covers=(Cover("calorimeter", ("top", "bottom"), 1e9),))).hourly
    if name == "Albertville with its own cement":
        return simulate(alabama("Albertville cap", cement=_ALBERTVILLE_CEMENT)).hourly
    return simulate(alabama(name) if name in ALABAMA else _usbr(name)).hourly


def peaks(labels):
    return [run.core_c[run.time_h <= 28 * 24].max() for run in map(_run, labels)]


def peak_times(labels):
    return [run.time_h[run.core_c.argmax()] for run in map(_run, labels)]


def differences(labels):
    return [(run.core_c - run.surface_c["sides"]).max() for run in map(_run, labels)]


def differences_to_the_coldest_face(labels):
    return [_run(name).difference_k.max() for name in labels]


def differences_to_the_top(labels):
    """To 6 in below it, at the ages that the report lists."""
    return [
        np.interp([12, 24, 48, 72, 168], run.time_h, run.core_c - run.at(run.pour.member.up_m - 0.1524)).max()
        for run in map(_run, labels)
    ]


def after_a_week(labels):
    return [np.interp(168, run.time_h, run.core_c) for run in map(_run, labels)]


def measured(function):
    cases = (case for case in CASES if case.function == f"slab_field.{function.__name__}")
    values = {name: value for case in cases for name, value in zip(case.labels, case.expected, strict=True)}
    return list(values), np.array(list(values.values()))


def rise_allowance_used():
    names, seen = measured(peaks)
    placed = np.array([_run(name).pour.placing_c for name in names])
    return (
        100
        * (((seen - placed) / (peaks(names) - placed)).max() - 1)
        / LimitsDescription.model_validate({}).rise_allowance
    )


def difference_allowance_used():
    names, seen = measured(differences)
    return 100 * ((seen / differences(names)).max() - 1) / LimitsDescription.model_validate({}).difference_allowance
