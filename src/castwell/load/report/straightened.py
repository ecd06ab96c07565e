"""A criterion in the coordinates that make it straight, in the units being shown."""

from typing import NamedTuple

import numpy as np

from castwell.core.display import values
from castwell.load.processing.curve import Curve
from castwell.load.recording import Array
from castwell.load.result import Criterion


class Straightened(NamedTuple):
    """Each point of the curve, NaN where it can't be fitted; and each fitted line's height at the two ``ends``."""

    x: Array
    y: Array
    names: tuple[str, str]
    logarithmic: bool
    ends: Array
    lines: list[Array]


def straightened(curve: Curve, name: str, criterion: Criterion) -> Straightened:
    """A result has its lines in kN and mm."""
    usable = (curve.load_kn > 0) & (curve.movement_mm > 0)
    q, s = (np.where(usable, each, np.nan) for each in curve)
    force, length = float(values(1, "force")), float(values(1, "movement"))
    x, y, x_scale, y_scale, names = {
        "chin": (s, s / q, length, length / force, ("s", "s / Q")),
        "decourt": (q, q / s, force, force / length, ("Q", "Q / s")),
        "brinch_hansen": (s, np.sqrt(s) / q, length, np.sqrt(length) / force, ("s", "√s / Q")),
        "de_beer": (s, q, length, force, ("s", "Q")),
    }[name]
    ends, logs = np.array([np.nanmin(x), np.nanmax(x)]), name == "de_beer"
    lines = [
        10**each.intercept * ends**each.slope if logs else each.intercept + each.slope * ends
        for each in criterion.lines
    ]
    return Straightened(x_scale * x, y_scale * y, names, logs, x_scale * ends, [y_scale * each for each in lines])
