"""The paper's tables, validated by blow, as it did, and by pile."""

from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np

from castwell.core.display import track
from castwell.echo.classifier.learners import LEARNERS, Classifier, Names, Settings, cross_predict
from castwell.echo.classifier.spectra import Bands, Features, find_bands, first_peaks
from castwell.echo.recording import Array
from castwell.echo.study import piles

COPIES = 3


class StudyRow(NamedTuple):
    classes: Literal["position", "defect"]
    features: Features
    peaks: int


PUBLISHED = {
    StudyRow("position", "peaks", 5): (72.5, 85.9, 81.9, 82.6, 61.7),
    StudyRow("position", "peaks", 4): (66.4, 75.8, 75.2, 73.2, 60.4),
    StudyRow("position", "peaks", 3): (67.1, 75.8, 74.5, 69.1, 62.4),
    StudyRow("position", "bands", 5): (67.1, 87.2, 87.9, 85.2, 73.2),
    StudyRow("defect", "peaks", 5): (73.2, 71.1, 91.9, 87.9, 71.1),
    StudyRow("defect", "peaks", 4): (75.8, 62.4, 79.2, 86.6, 71.8),
    StudyRow("defect", "peaks", 3): (71.8, 63.1, 81.9, 77.9, 69.1),
    StudyRow("defect", "bands", 5): (75.8, 83.2, 93.3, 93.3, 84.6),
}
"""The accuracies of the paper's Tables 2 and 3, in per cent, in the order of `LEARNERS`."""


class SimulatedSite(NamedTuple):
    """Each blow's spectrum, its class either way, and which of the sets of four piles it is from."""

    amplitudes: Array
    defect: Names
    position: Names
    copy: Array


class StudyTables(NamedTuple):
    """Accuracies in per cent, (site, learner), by way of validation and row; and the first site, with its bands."""

    accuracy: dict[tuple[str, StudyRow], Array]
    confusion: dict[str, Array]
    first: SimulatedSite
    bands: Bands


def simulate_site(rng: np.random.Generator, scatter: float = 1.0) -> SimulatedSite:
    rows = []
    for copy in range(COPIES):
        for kind in piles.KINDS:
            bar = piles.cast(kind, rng, scatter)
            for place in range(kind.positions):
                rows += [(blow, kind.name, f"{kind.name} {place}", copy) for blow in piles.strike(bar, place, rng)]
    return SimulatedSite(*map(np.array, zip(*rows, strict=True)))


def run_experiment(sites: int = 5, seed: int = 1, scatter: float = 1.0) -> StudyTables:
    """By blow: five folds within one pile of each kind, as in the paper. By pile: two sets teach, one tests."""
    accuracy, names = defaultdict(list), np.array([kind.name for kind in piles.KINDS])
    confusion = {by: np.zeros((len(names), len(names))) for by in ("blow", "pile")}
    simulated = [simulate_site(np.random.default_rng([seed, number]), scatter) for number in range(sites)]
    for site in track(simulated, "Classifying", sites):
        for row in PUBLISHED:
            labels, peaks = getattr(site, row.classes), first_peaks(site.amplitudes, row.peaks)
            for learner in LEARNERS:
                settings, said = Settings(row.features, row.peaks, learner), {by: labels.copy() for by in confusion}
                for own in (site.copy == copy for copy in range(COPIES)):
                    said["blow"][own] = cross_predict(settings, site.amplitudes[own], labels[own], labels[own], "blow")
                    taught = Classifier(settings, site.amplitudes[~own], labels[~own], peaks[~own])
                    said["pile"][own] = taught.predict(site.amplitudes[own], peaks[own])
                for by, answers in said.items():
                    accuracy[by, row].append(100 * np.mean(answers == labels))
                    if row.classes == "defect" and settings == Settings("bands"):
                        confusion[by] += (labels == names[:, None]).astype(int) @ (answers[:, None] == names)
    tables = {key: np.reshape(values, (sites, -1)) for key, values in accuracy.items()}
    return StudyTables(tables, confusion, simulated[0], find_bands(first_peaks(simulated[0].amplitudes, 5)))
