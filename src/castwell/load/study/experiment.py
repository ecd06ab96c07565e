"""The paper's experiments: learning rates, hidden nodes, activations, random splits, importances and hyperbolas."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from castwell.core.display import track
from castwell.load.model.features import PAPER_INPUTS
from castwell.load.model.perceptron import ACTIVATIONS
from castwell.load.physics.hyperbolas import PUBLISHED, Hyperbola, Kind
from castwell.load.physics.transfer import Array
from castwell.load.training import prior
from castwell.load.training.descent import (
    LANES,
    STEPPED,
    TEST,
    Descent,
    Roles,
    TrainedPerceptrons,
    split,
    train_together,
)
from castwell.load.training.evaluation import r_squared
from castwell.load.training.refining import Points, points_of

PILES, POINTS = 86, 1137
HIDDEN = (5, 10, 15, 20, 25, 30, 35, 40)
RATES = {"stepped": STEPPED} | {f"{rate:g}": (rate,) for rate in STEPPED}


class Scored(NamedTuple):
    """Each network's R² on the 85 % that it learnt from, and on the 15 % that it did not."""

    trained: TrainedPerceptrons
    roles: Roles
    training: Array
    testing: Array


@dataclass(frozen=True)
class BaseStudy:
    """``splits`` are by point, as in the paper, and by pile. The sweeps split by point."""

    points: Points
    bidirectional: np.ndarray
    splits: dict[str, Scored]
    rates: dict[str, Scored]
    hidden: dict[int, Scored]
    activations: dict[tuple[str, str], Scored]
    hyperbolas: dict[Kind, Hyperbola]

    @property
    def typical(self) -> int:
        """The network of the split by point whose test R² is the median."""
        testing = self.splits["point"].testing
        return int(np.argsort(testing)[len(testing) // 2])

    def of_kind(self, kind: Kind) -> np.ndarray:
        return self.bidirectional == (kind == "bidirectional")


def simulate_piles(seed: int) -> list[prior.GaugedTest]:
    """As many piles and points as the paper has."""
    rng = np.random.default_rng(seed)
    steps = 8 + rng.multinomial(POINTS - 8 * PILES, np.full(PILES, 1 / PILES))
    return [prior.LoadPrior(rng).test(int(count)) for count in steps]


def run_experiment(
    tests: Sequence[prior.GaugedTest], *, splits: int, loops: int, centred: bool, seed: int
) -> BaseStudy:
    """Rates and activations are compared by the paper's own descent, over ``loops``. The rest may be ``centred``."""
    points, rng = points_of(tests), np.random.default_rng(seed)
    by_point = split(np.arange(len(points.pile)), splits, rng)
    few = by_point[:LANES]  # the sweeps share these splits, and their starting weights
    literal = Descent(loops, centred=False, checks=48)
    usual = Descent(min(loops, Descent.loops)) if centred else literal
    jobs: dict[tuple[str, Any], tuple[Roles, Descent]] = {
        ("splits", "point"): (by_point, usual),
        ("splits", "pile"): (split(points.pile, splits, rng), usual),
        **{("rates", name): (few, replace(literal, rates=rates)) for name, rates in RATES.items()},
        **{("hidden", nodes): (few, replace(usual, hidden=nodes)) for nodes in HIDDEN},
        **{
            ("activations", (name, way)): (few, replace(descent, activation=name))
            for name in ACTIVATIONS
            for way, descent in (("paper", literal), ("centred", Descent(min(loops, Descent.loops))))
        },
    }
    found: dict[str, dict[Any, Scored]] = {}
    for (sweep, key), (roles, descent) in track(jobs.items(), "Training", len(jobs)):
        trained = train_together(points.inputs, points.base_kpa, roles, descent, seed)
        with np.errstate(all="ignore"):  # some activations diverge at the paper's rates
            predicted = trained.networks.predict(points.inputs, descent.activation)
            scores = (r_squared(points.base_kpa, predicted, where) for where in (roles != TEST, roles == TEST))
            found.setdefault(sweep, {})[key] = Scored(trained, roles, *(np.fmax(each, -1) for each in scores))
    bidirectional = np.array([test.case.setting.cell_m > 0 for test in tests])[points.pile]
    hyperbolas = {
        kind: published.refitted(points.inputs[rows, 1], points.applied_kpa[rows])
        for kind, published in PUBLISHED.items()
        if (rows := bidirectional == (kind == "bidirectional")).any()
    }
    return BaseStudy(points, bidirectional, **found, hyperbolas=hyperbolas)


def summary(outcome: BaseStudy) -> dict[str, float | None]:
    """Medians over the splits, unless the name says otherwise."""
    figures: dict[str, Any] = {"piles": outcome.points.pile.max() + 1, "points": len(outcome.points.pile)}
    for by, scored in outcome.splits.items():
        low, middle, high = np.quantile(scored.testing, (0.05, 0.5, 0.95))
        figures[f"by_{by}_training_r2"] = np.median(scored.training)
        figures |= {f"by_{by}_test_r2": middle, f"by_{by}_test_r2_5th": low, f"by_{by}_test_r2_95th": high}
    figures |= {f"rate_{name}_training_r2": np.median(each.training) for name, each in outcome.rates.items()}
    figures |= {f"hidden_{nodes}_test_r2": np.median(each.testing) for nodes, each in outcome.hidden.items()}
    figures |= {f"{name}_{way}_test_r2": np.median(each.testing) for (name, way), each in outcome.activations.items()}
    shares = outcome.splits["point"].trained.networks.importances().mean(0)
    figures |= {f"importance_{name}": share for name, share in zip(PAPER_INPUTS, shares, strict=True)}
    for kind, hyperbola in outcome.hyperbolas.items():
        figures |= {f"{kind}_offset": hyperbola.offset, f"{kind}_slope": hyperbola.slope}
    return {name.lower().replace(" ", "_"): round(float(value), 4) for name, value in figures.items()}
