"""The heat limits of a table of slabs, as an array."""

import numpy as np
import pandas as pd

from castwell.core.display import track
from castwell.core.errors import InputError
from castwell.slab.inputs import KEYS, plan_from
from castwell.slab.limit import default_band
from castwell.slab.physics.arrays import Array
from castwell.slab.published.constants import PUBLISHED, Constants
from castwell.slab.published.limit import checked, published_band
from castwell.slab.result import Method

_OPTIONS = {"thickness_m": "thickness", "surface_w_m2k": "surface", "air_c": "air", "placing_c": "placing"}


def heat_limit(
    table: pd.DataFrame, method: Method = "default", *, probability: float = 0.05, constants: Constants = PUBLISHED
) -> Array:
    """The largest 28-day heat that passes, in MJ/m³, for each slab on soil.

    Parameters
    ----------
    table
        The columns ``thickness_m``, ``surface_w_m2k`` (the top's heat transfer coefficient once it is covered),
        ``air_c``, ``placing_c``, ``strength_class`` (B, in MPa) and ``rate`` (fast, normal or slow).
    method
        ``published`` lets elastic stress reach the tensile strength. ``default`` holds the chance of cracking to
        ``probability`` and the temperatures to castwell's default limits, with the model's error allowed for.
    constants
        The published method's. The default method takes its three rates and its pace of placing from them.

    Returns
    -------
    NaN where no heat passes, and infinity where 1000 MJ/m³ still does. Less heat than the limit can fail too, where
    cold concrete meets hot ground: `find_limit` gives both ends of such a band.
    """
    if method == "published":
        return published_band(table, constants).highest
    if method != "default":
        raise InputError(f'the method is "default" or "published", not "{method}".')
    limits = []
    for label, row in track(zip(table.index, checked(table).to_dict("records"), strict=True), "Slabs", len(table)):
        options = {name: f"{row[column]:.10g} {KEYS[name].unit}" for column, name in _OPTIONS.items()}
        others = {
            "strength_class": row["strength_class"],
            "rate": row["rate"],
            "probability": f"{100 * probability:g} %",
        }
        try:
            plan = plan_from(None, options | others, constants)
        except InputError as error:
            raise InputError(str(error), place=f"row {label}") from None
        limits.append(default_band(plan.pour, plan.given.limits).highest[0])
    return np.array(limits, dtype=float)
