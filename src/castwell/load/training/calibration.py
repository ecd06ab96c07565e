"""Setting a trained network's intervals and ranges, and whether it leads the load-transfer fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from castwell.learning.archive import Arrays, Card
from castwell.learning.calibration import interval_stretch
from castwell.learning.layers import sigmoid
from castwell.load.model import network
from castwell.load.model.fit import fit
from castwell.load.model.trained import Box, LoadCalibration, LoadModel
from castwell.load.physics.transfer import Array
from castwell.load.training.batches import steps_of
from castwell.load.training.evaluation import score
from castwell.load.training.unfamiliar import UnfamiliarLoadPrior

_BOUNDED = ("diameter_m", "length_m", "modulus_mpa", "toe_n", "to_toe_m", "load_kn", "movement_mm")


def calibrate(weights: Arrays, card: Card, piles: Arrays, held: int, rng: np.random.Generator) -> LoadModel:
    """Calibrate on the first ``held`` rows of a data set, which must not have been trained on.

    The network is compared with the fit on piles that follow laws which neither knows, as real ones do.
    """
    testing = steps_of(piles, slice(held))
    stretch = interval_stretch(sigmoid(np, network.logits(np, weights, testing["features"])), testing["share"])
    boxes = boxes_of({name.removeprefix("fact."): values for name, values in piles.items()}, _BOUNDED)
    model = LoadModel(weights, LoadCalibration("curve", stretch, True, boxes), card)
    tests = [UnfamiliarLoadPrior(rng).test().without_telltale() for _ in range(min(held // 10, 400))]
    ways = {"network": model.estimate, "fit": lambda case: fit(case).base()}
    r2 = {name: score([t.base_kpa for t in tests], [way(t.case) for t in tests])["r2"] for name, way in ways.items()}
    return LoadModel(weights, replace(model.calibration, leads=r2["network"] > r2["fit"]), card | {"r2_by_pile": r2})


def boxes_of(facts: dict[str, Array], names: Sequence[str]) -> list[Box]:
    """The range of these facts, for each kind of test among some piles."""
    kinds = [facts["bidirectional"] == kind for kind in np.unique(facts["bidirectional"])]
    return [
        {
            name: [float(f"{end(facts[name][rows]):.3g}") for end in (np.min, np.max)]
            for name in ("bidirectional", *names)
        }
        for rows in kinds
    ]
