"""The heats at which the published stress stays within the tensile strength."""

from functools import partial

import numpy as np
import pandas as pd

from castwell.slab import messages
from castwell.slab.published.constants import PUBLISHED, Constants
from castwell.slab.published.response import Slabs, respond
from castwell.slab.published.stress import stress_ratio
from castwell.slab.search import Band, passing_band

RATES = ("fast", "normal", "slow")
ACCEPTED = {
    "thickness_m": (0.5, 6.0),
    "surface_w_m2k": (0.1, 100.0),
    "air_c": (0.0, 50.0),
    "placing_c": (0.0, 50.0),
    "strength_class": (15.0, 100.0),
}
STUDIED = {
    "thickness_m": (1.0, 2.0),
    "surface_w_m2k": (3.0, 23.0),
    "air_c": (5.0, 35.0),
    "placing_c": (5.0, 35.0),
    "strength_class": (25.0, 45.0),
}
"""The paper's range, in which the concrete is also never warmer than the air."""

LADDER = (0, 10, 40, 80, 130, 200, 320, 520, 1000)
_BATCH = 256  # slabs whose temperatures fit the processor's cache


def checked(table: pd.DataFrame, ranges: dict[str, tuple[float, float]] = ACCEPTED) -> pd.DataFrame:
    """The paper's six inputs, as numbers within ``ranges`` and a rate's name. A rate may be given as 1, 2 or 3."""
    if missing := [name for name in (*ranges, "rate") if name not in table]:
        raise messages.NO_COLUMNS(names=missing)
    clean = {}
    for name, (low, high) in ranges.items():
        clean[name] = values = pd.to_numeric(table[name], errors="coerce").to_numpy(float, na_value=np.nan)
        _refuse(table, name, ~((values >= low - 1e-9) & (values <= high + 1e-9)), f"a number from {low:g} to {high:g}")
    codes, written = pd.factorize(table["rate"], use_na_sentinel=False)
    rates = np.array([rate_name(rate) for rate in written], dtype=object)[codes]
    _refuse(table, "rate", ~np.isin(rates, RATES), "fast, normal or slow")
    return pd.DataFrame(clean | {"rate": rates})


def rate_name(written: object) -> str:
    """A rate as castwell spells it. The paper numbers them."""
    text = str(written).strip().lower().removesuffix(".0")
    return dict(zip("123", RATES, strict=True)).get(text, text)


def _refuse(table: pd.DataFrame, name: str, wrong: np.ndarray, wanted: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise messages.BAD_CELL(None, f"row {table.index[row]}", name=name, value=table[name].iloc[row], wanted=wanted)


def outside_study(table: pd.DataFrame) -> np.ndarray:
    """Which of some `checked` slabs lie outside the paper's range."""
    beyond = [~table[name].between(low - 1e-9, high + 1e-9) for name, (low, high) in STUDIED.items()]
    return np.any([*beyond, table["placing_c"] > table["air_c"] + 1e-9], axis=0)


def as_slabs(table: pd.DataFrame, constants: Constants) -> Slabs:
    """`checked` slabs as arrays."""
    rates = np.array([[(rate := getattr(constants, name)).k, rate.x, rate.s] for name in RATES])
    own = rates[pd.Categorical(table["rate"], RATES).codes]
    return Slabs(*(table[name].to_numpy() for name in ACCEPTED), *own.T)


def published_band(table: pd.DataFrame, constants: Constants = PUBLISHED, *, refinement: int = 1) -> Band:
    """For each row, the 28-day heats in MJ/m³ that pass. ``refinement`` divides every cell and time step."""
    slabs = as_slabs(checked(table), constants)
    layers = np.maximum(np.round(slabs.thickness_m / constants.layer_m), 2).astype(int)
    found = np.empty((3, len(table)))
    for count in np.unique(layers):
        alike = np.flatnonzero(layers == count)
        for rows in np.array_split(alike, -(-len(alike) * refinement**2 // _BATCH)):
            batch = Slabs(*(values[rows] for values in slabs))
            usage = partial(stress_ratio, respond(batch, int(count), constants, refinement), batch, constants)
            found[:, rows] = passing_band(usage, len(rows), LADDER)
    return Band(*found)
