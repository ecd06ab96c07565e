"""The head's settlement from its several dials."""

import numpy as np
import pandas as pd

from castwell.core.reasons import Message
from castwell.core.tables import InputTable
from castwell.load import messages
from castwell.load.io.columns import DIALS
from castwell.load.recording import Array


def read_dials(table: InputTable) -> pd.DataFrame:
    """Each dial that was read, counting up as the pile moves. NaN where one is at the end of its travel."""
    dials = pd.DataFrame(table.families.get(DIALS.key, {})).dropna(axis=1, how="all")
    if dials.empty:
        return dials
    moved = dials - dials.bfill().iloc[0]
    travel = moved.abs().max()
    if travel.min() < 0.25 * travel.median() and dials[travel.idxmin()].count() > 0.9 * dials.count().max():
        raise messages.DIAL_STUCK(table.path, name=f"dial {travel.idxmin()}")
    dials *= np.where(moved.sum() < 0, -1, 1)
    return dials.mask(pd.DataFrame({name: _stuck(dials, name) for name in dials}))


def mean_of_dials(dials: pd.DataFrame, table: InputTable, notes: list[Message]) -> Array:
    """A dial that is missing, or at the end of its travel, is taken to move as the rest do."""
    if dials.empty:
        raise messages.DIALS_EMPTY(table.path)
    notes.append(messages.MEAN_OF_DIALS(count=dials.shape[1]))
    read = dials.notna().any(axis=1)
    for name, lost in dials[read].isna().items():
        if lost.any():
            place = table.place(int(lost.idxmax()))
            notes.append(messages.DIAL_LOST(name=str(name).upper(), count=lost.sum(), place=place))
    common = _together(dials[read])
    apart = dials[read].sub(common, axis=0).ffill().bfill()
    return (common + apart.mean(axis=1)).reindex(dials.index).to_numpy()


def _together(dials: pd.DataFrame) -> pd.Series:
    """The sum of each row's mean change, over the dials that were read both in it and before it."""
    return dials.diff().mean(axis=1).fillna(0).cumsum()


def _stuck(dials: pd.DataFrame, name: object) -> pd.Series:
    """The rows in which a dial stood still while the others moved by a millimetre and a tenth of their travel."""
    others = _together(dials.drop(columns=[name]))
    runs = others.groupby(dials[name].diff().ne(0).cumsum())
    return runs.transform("max") - runs.transform("min") > max(1, 0.1 * np.ptp(others.to_numpy()))
