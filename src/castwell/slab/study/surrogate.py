"""The trained CatBoost model as a file, and predictions from it."""

import hashlib
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from castwell.core.errors import InputError, require_extra
from castwell.learning import archive
from castwell.slab import messages
from castwell.slab.allowed_heat import as_published
from castwell.slab.io.pour_file import PourPlan
from castwell.slab.physics.arrays import Array
from castwell.slab.published.limit import STUDIED, checked, outside_study, published_band
from castwell.slab.study.cases import features

_FORMAT: dict[str, Any] = {"kind": "slab surrogate", "version": 1}


class Surrogate:
    """Trees in CatBoost's own binary format, with a card that holds their settings and errors."""

    def __init__(self, model: Any, card: archive.Card) -> None:
        self.model, self.card = model, card

    def predict(self, table: pd.DataFrame) -> Array:
        """The heat limit in MJ/m³ for each row of the paper's six inputs. Rows outside its range are refused."""
        slabs = checked(table, STUDIED)
        if (warmer := outside_study(slabs)).any():
            place = f"row {table.index[warmer.argmax()]}"
            raise messages.BAD_CELL(None, place, name="placing_c", value="above air_c", wanted="no warmer")
        return np.asarray(self.model.predict(features(slabs)), dtype=float)

    def predict_plan(self, plan: PourPlan) -> float:
        """The heat limit of a described slab that has one."""
        if (row := as_published(plan.pour)) is None:
            raise plan.refusal(messages.NOT_PUBLISHED())
        table = pd.DataFrame([row])
        try:
            heat = float(self.predict(table)[0])
        except InputError as error:
            raise plan.refusal(messages.OUTSIDE_SURROGATE(why=error.cause)) from None
        if np.isnan(published_band(table).highest[0]):
            raise plan.refusal(messages.NO_LIMIT_TO_LEARN())
        return heat

    def save(self, path: Path) -> None:
        with tempfile.TemporaryDirectory() as folder:
            self.model.save_model(str(Path(folder, "trees")))
            trees = Path(folder, "trees").read_bytes()
        card = self.card | {"sha256": hashlib.sha256(trees).hexdigest()}
        archive.save(path, {"trees": np.frombuffer(trees, np.uint8)}, card, **_FORMAT)


def load_surrogate(path: Path | str) -> Surrogate:
    """The surrogate that `castwell slab study` saved."""
    catboost = require_extra("catboost", "study")
    arrays, card = archive.load(Path(path), **_FORMAT)
    trees = arrays["trees"].tobytes() if "trees" in arrays else b""
    if hashlib.sha256(trees).hexdigest() != card.get("sha256"):
        raise messages.DAMAGED_SURROGATE(path)
    return Surrogate(catboost.CatBoostRegressor().load_model(blob=trees), card)
