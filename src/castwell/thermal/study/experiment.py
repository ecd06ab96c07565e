"""The experiment itself: simulate, split 80-10-10, train both networks, and test them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from castwell.thermal.physics.stack import Array, Device
from castwell.thermal.sections import messages
from castwell.thermal.sections.assess import assess_sections
from castwell.thermal.sections.evaluation import noisy_sections
from castwell.thermal.sections.network import ESTIMATES
from castwell.thermal.sections.problem import KNOWN, section_truth, trimmed_circle
from castwell.thermal.sections.solver import simulate_sections
from castwell.thermal.study.features import paper_features
from castwell.thermal.study.perceptron import CLASSIFIER, REGRESSOR, Perceptron, fit

PERCENTILES = (10, 25, 50, 75, 90)
SEARCHED = ((375, 188, 38), (750, 375, 75), (1500, 750, 150), (3000, 1500, 300))
FEWEST, MOST = 500, 1_000_000


@dataclass(frozen=True)
class Trial:
    """The experiment with one number of probes. The tables are of the test sections, but for the correlations."""

    probes: int
    table: pd.DataFrame
    truth: pd.DataFrame
    said: pd.DataFrame
    castwell: pd.DataFrame
    classifier: Perceptron
    regressor: Perceptron
    input_correlation: pd.DataFrame
    output_correlation: pd.DataFrame
    search: pd.DataFrame | None

    @property
    def positives(self) -> pd.Series:
        return self.said["probability"] > 0.5


def run_experiment(
    count: int,
    seed: int,
    work: Path,
    *,
    probes: Sequence[int] = (8, 9),
    epochs: int = 150,
    folds: int = 0,
    searched: Sequence[tuple[int, ...]] | None = None,
    device: Device = "cpu",
) -> list[Trial]:
    """With ``folds``, the classifier's sizes are chosen among ``searched`` by cross-validation on the training set.

    Checkpoints are kept in ``work``, so a run that was stopped goes on, and one that finished trains nothing again.
    """
    if not FEWEST <= count <= MOST:
        raise messages.STUDY_SIZE(fewest=FEWEST, most=MOST)
    if (folds or searched) and not 2 <= folds <= 20:
        raise messages.STUDY_FOLDS()
    searched = searched or SEARCHED
    table, temperature = noisy_sections(count, seed, device)
    truth = section_truth(table)
    train, check, test = np.split(np.arange(count), [count * 8 // 10, count * 9 // 10])
    flags, targets = truth[["defective"]].to_numpy("f4"), truth[ESTIMATES].to_numpy("f4")
    trials = []
    for number in probes:
        few, many = paper_features(temperature[:, :number], table)
        x, wide, name = few.to_numpy(), many.to_numpy(), f"{count}-{seed}-{epochs}-{number}"
        design, search = replace(CLASSIFIER, epochs=epochs), None
        if folds:
            search = _search(x[train], flags[train], searched, folds, epochs, seed, work / f"search-{name}")
            design = replace(design, sizes=searched[int(search["accuracy"].argmax())])
        saved = work / f"classifier-{name}-{_label(design.sizes)}.checkpoint"
        classifier = fit(design, (x[train], flags[train]), (x[check], flags[check]), seed, saved)
        passed = check[classifier.predict(x[check])[:, 0] > 0.5]
        passed = passed if len(passed) > 1 else check
        regressor = fit(
            replace(REGRESSOR, epochs=epochs),
            (wide[train], targets[train]),
            (wide[passed], targets[passed]),
            seed,
            saved.with_name(saved.name.replace("classifier", "regressor")),
        )
        said = pd.DataFrame(regressor.predict(wide[test]), test, ESTIMATES)
        said["probability"] = classifier.predict(x[test])[:, 0]
        ranks, outputs = many.rank(), truth[ESTIMATES].rank()
        both = np.corrcoef(outputs.T, ranks.T)[: len(ESTIMATES), len(ESTIMATES) :]
        trial = Trial(
            probes=number,
            table=table.iloc[test],
            truth=truth.iloc[test],
            said=said,
            castwell=assess_sections(temperature[test, :number], table[KNOWN].iloc[test]),
            classifier=classifier,
            regressor=regressor,
            input_correlation=pd.DataFrame(np.corrcoef(ranks[few.columns].T), few.columns, few.columns),
            output_correlation=pd.DataFrame(both, ESTIMATES, many.columns),
            search=search,
        )
        trials.append(trial)
    return trials


def layer_sizes(text: str) -> tuple[int, ...]:
    """From text such as "3000-1500-300"."""
    if not re.fullmatch(r"[1-9]\d{0,3}(-[1-9]\d{0,3}){0,7}", text):
        raise messages.STUDY_LAYERS(text=text)
    return tuple(map(int, text.split("-")))


def _label(sizes: tuple[int, ...]) -> str:
    return "-".join(map(str, sizes))


def _search(
    x: Array, y: Array, searched: Sequence[tuple[int, ...]], folds: int, epochs: int, seed: int, work: Path
) -> pd.DataFrame:
    """Each fold is scored by a network that was trained, and stopped, on the other folds alone."""
    rows = []
    for sizes in searched:
        scores = []
        for number, held in enumerate(np.array_split(np.arange(len(x)), folds)):
            rest = np.setdiff1d(np.arange(len(x)), held)
            check, train = np.split(rest, [len(rest) // 9])
            saved = work / f"{_label(sizes)}-{number}-of-{folds}.checkpoint"
            design = replace(CLASSIFIER, sizes=sizes, epochs=epochs)
            network = fit(design, (x[train], y[train]), (x[check], y[check]), seed, saved)
            scores.append(np.mean((network.predict(x[held]) > 0.5) == (y[held] > 0)))
        rows.append((_label(sizes), np.mean(scores), np.std(scores, ddof=1)))
    return pd.DataFrame(rows, columns=["sizes", "accuracy", "deviation"])


def regression_scores(trial: Trial) -> pd.DataFrame:
    """MAE, RMSE and R² on the sections that the classifier called defective, rightly or not."""
    truth = trial.truth.loc[trial.positives, ESTIMATES]
    error = trial.said.loc[trial.positives, ESTIMATES] - truth
    return pd.DataFrame(
        {"MAE": error.abs().mean(), "RMSE": (error**2).mean() ** 0.5, "R²": 1 - (error**2).mean() / truth.var(ddof=0)}
    )


def percentile_sections(trial: Trial) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The true positives at the `PERCENTILES` of relative error in area: as they are, and as they were predicted.

    The networks give no direction for the cage's shift, so it keeps its true one.
    """
    right = trial.positives & trial.truth["defective"]
    error = (trial.said["area_m2"] / trial.truth["area_m2"])[right].sort_values()
    rows = error.index[[p * len(error) // 100 for p in PERCENTILES if len(error)]]
    real, said = trial.table.loc[rows].reset_index(drop=True), trial.said.loc[rows].reset_index(drop=True)
    centroid, radius = said["x_m"].to_numpy() + 1j * said["y_m"].to_numpy(), real["radius_m"].to_numpy()
    circles = [_circle(*pair) for pair in zip(said["area_m2"] / radius**2, np.abs(centroid) / radius, strict=True)]
    size, distance = np.reshape(circles, (-1, 2)).T
    predicted = real.assign(
        defect_radius_ratio=size,
        defect_distance_ratio=distance,
        defect_angle_rad=np.angle(centroid),
        cage_shift_m=said["cage_shift_m"].clip(0),
    )
    return real, predicted


def _circle(area: float, out: float) -> Array:
    """The radius and the distance of the circle whose part inside the unit circle comes nearest to this one."""
    start = np.clip([np.sqrt(max(area, 0) / np.pi), out], 0.01, 0.99)
    return least_squares(lambda x: np.array(trimmed_circle(x[0], x[1])) - [area, out], start, bounds=(0, 1.5)).x


def resimulation_errors(real: pd.DataFrame, predicted: pd.DataFrame, probes: int) -> pd.DataFrame:
    """How the predicted sections' temperatures differ from the real ones', in kelvin."""
    a, b = (simulate_sections(table).to_numpy()[:, :probes] for table in (real, predicted))
    statistics = {
        "peak": lambda t: t.max((1, 2)),
        "mean": lambda t: t.mean((1, 2)),
        "largest difference between probes": lambda t: np.ptp(t, axis=1).max(1),
    }
    return pd.DataFrame({name: of(b) - of(a) for name, of in statistics.items()})
