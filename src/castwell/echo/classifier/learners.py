"""The paper's five classifiers, trained on spectra, and their validation."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from castwell.core.errors import require_extra
from castwell.echo import messages
from castwell.echo.classifier.spectra import BINS, Features, applies, band_means, find_bands, first_peaks
from castwell.echo.recording import Array

Learner = Literal["tree", "linear_svm", "quadratic_svm", "fine_knn", "medium_knn"]
Validation = Literal["pile", "blow"]
Names = NDArray[np.str_]
LEARNERS: tuple[Learner, ...] = get_args(Learner)
FOLDS = 5


@dataclass(frozen=True)
class Settings:
    """The paper's best were band means, but on piles that were not trained on, the peaks do far better."""

    features: Features = "peaks"
    peaks: int = 5
    learner: Learner = "quadratic_svm"


def _sklearn() -> Any:
    """scikit-learn is an extra, and loads each of its modules on first use. A classifier's file opens without it."""
    return require_extra("sklearn", "classifier")


def _estimator(learner: Learner, blows: int, features: int) -> Any:
    """The paper names MATLAB's presets and no settings; these are the usual meanings of those names."""
    sklearn = _sklearn()
    return {
        "tree": sklearn.tree.DecisionTreeClassifier(
            max_leaf_nodes=101, min_samples_split=min(10, max(blows // 4, 2)), random_state=0
        ),
        "linear_svm": sklearn.svm.SVC(kernel="linear"),
        "quadratic_svm": sklearn.svm.SVC(kernel="poly", degree=2, gamma=1 / features, coef0=1, C=features),
        "fine_knn": sklearn.neighbors.KNeighborsClassifier(1),
        "medium_knn": sklearn.neighbors.KNeighborsClassifier(min(10, blows)),
    }[learner]


class Classifier:
    """Bands, scales and a classifier, all from these blows alone. ``peaks`` are the blows' own, if already found."""

    def __init__(self, settings: Settings, amplitudes: Array, labels: Names, peaks: Array | None = None) -> None:
        peaks = first_peaks(amplitudes, settings.peaks) if peaks is None else peaks
        if np.isnan(peaks[:, -1]).mean() > 0.5:
            raise messages.FEW_PEAKS(peaks=settings.peaks)
        self.settings, self.bands = settings, find_bands(peaks)
        complete = ~np.isnan(peaks[:, -1])
        self._gates = [self.bands, *(find_bands(peaks[complete & (labels == each)]) for each in set(labels[complete]))]
        self._scaler = _sklearn().preprocessing.StandardScaler().fit(self._features(amplitudes, peaks))
        self.points = self.place(amplitudes, peaks)
        several = len(set(labels)) > 1
        estimator = _estimator(settings.learner, *self.points.shape) if several else _sklearn().dummy.DummyClassifier()
        self._estimator = estimator.fit(self.points, labels)

    def _features(self, amplitudes: Array, peaks: Array | None) -> Array:
        if self.settings.features == "bands":
            return band_means(amplitudes, self.bands)
        return np.nan_to_num(first_peaks(amplitudes, self.settings.peaks) if peaks is None else peaks, nan=BINS)

    def applies(self, amplitudes: Array) -> NDArray[np.bool_]:
        """Which blows pass the gate, with the site's bands or with one class's: a rare class lies outside the 80 %."""
        return np.logical_or.reduce([applies(amplitudes, bands) for bands in self._gates])

    def place(self, amplitudes: Array, peaks: Array | None = None) -> Array:
        """Each blow's features, in standard deviations of the training's."""
        return self._scaler.transform(self._features(amplitudes, peaks))

    def predict(self, amplitudes: Array, peaks: Array | None = None) -> Names:
        return self._estimator.predict(self.place(amplitudes, peaks))


def cross_predict(settings: Settings, amplitudes: Array, labels: Names, piles: Names, by: Validation = "pile") -> Names:
    """Each blow's class, from a classifier that never saw its pile; or, as in the paper, never saw that one blow.

    The other blows on a pile give its class away, so validation by blow flatters.
    """
    if by == "blow":
        splitter = _sklearn().model_selection.KFold(min(FOLDS, len(labels)), shuffle=True, random_state=0)
        folds = [test for _, test in splitter.split(labels)]
    else:
        ordered = list(dict.fromkeys(piles[np.argsort(labels, kind="stable")]))  # so that the folds share each class
        count = min(2 * FOLDS, len(ordered))
        folds = [np.flatnonzero(np.isin(piles, ordered[fold::count])) for fold in range(count)]
    peaks, said = first_peaks(amplitudes, settings.peaks), labels.copy()
    for test in folds:
        rest = np.setdiff1d(np.arange(len(labels)), test)
        trained = Classifier(settings, amplitudes[rest], labels[rest], peaks[rest])
        said[test] = trained.predict(amplitudes[test], peaks[test])
    return said
