"""Classing new piles: the gate, the vote of the blows, the reference pile, and groups that are like no known class."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.cluster.hierarchy import fclusterdata
from scipy.spatial.distance import cdist

from castwell.core.reasons import Number, Record
from castwell.echo.classifier.learners import Classifier
from castwell.echo.classifier.library import Library, Sample
from castwell.echo.recording import Array

_AGREEMENT = 0.6  # of a pile's blows must vote for its class
_ROOM = 2.0  # how much farther than a confirmed pile lies from its class a new pile may lie


class Classing(Record):
    """What the site's classifier says of a pile. It is no verdict.

    ``agreement`` is the share of blows that voted for the label. ``reference_distance`` is over 1 for a pile that is
    farther from the reference pile than one of its class should be. Piles that share a ``new_group`` are like each
    other and like no confirmed pile.
    """

    pile: str
    version: int = 1
    status: Literal["classified", "new", "inconclusive"]
    label: str | None = None
    agreement: Number | None = None
    reference_distance: Number | None = None
    new_group: int | None = None
    why: str = ""

    def cells(self) -> list[str]:
        """The pile, its class, the agreement, its likeness to the reference and the reason, for a table."""
        agreement = "" if self.agreement is None else f"{100 * self.agreement:.0f} %"
        far = self.reference_distance
        likeness = "" if far is None else f"{'unlike' if far > 1 else 'like'} ({far:.1f})"
        name = self.label or (f"new group {self.new_group}" if self.new_group else self.status)
        return [self.pile, name, agreement, likeness, self.why]


def classify(library: Library, samples: Sequence[Sample]) -> list[Classing]:
    trained = library.train()
    known = {name: trained.place(sample.amplitudes) for name, sample in library.samples.items()}
    centres = np.array([np.median(points, 0) for points in known.values()])
    reach = _reach(library, known, centres)
    classings, strangers = [], {}
    for sample in samples:
        if (unlike := library.unlike(sample)) or not len(sample.amplitudes):
            why = f"The classifier doesn't apply: {unlike or 'it has no good blow'}."
            classings.append(Classing(pile=sample.pile, status="inconclusive", why=why))
            continue
        centre = np.median(trained.place(sample.amplitudes), 0)
        distances = dict(zip(known, np.linalg.norm(centres - centre, axis=1) / reach, strict=True))
        classing = _vote(trained, sample, min(distances.values()))
        if classing.status == "new":
            strangers[len(classings)] = centre
        if library.reference is not None:
            classing = classing.model_copy(update={"reference_distance": round(float(distances[library.reference]), 2)})
        classings.append(classing)
    points = list(strangers.values())
    groups = fclusterdata(points, 2 * reach, "distance", method="average") if len(points) > 1 else [1]
    numbers = {group: n for n, group in enumerate(dict.fromkeys(groups), 1)}
    for place, group in zip(strangers, groups, strict=False):
        classings[place] = classings[place].model_copy(update={"new_group": numbers[group]})
    return classings


def _reach(library: Library, known: dict[str, Array], centres: Array) -> float:
    """How far a pile may lie from a confirmed one and be of its class.

    It is judged from each confirmed pile's nearest classmate or, until there are classmates, from the blows' scatter.
    """
    labels = np.array([library.labels[name] for name in known])
    apart = np.where((labels == labels[:, None]) & ~np.eye(len(labels), dtype=bool), cdist(centres, centres), np.inf)
    nearest = apart.min(1)[np.isfinite(apart.min(1))]
    scatter = [np.median(cdist(points, [centre])) for points, centre in zip(known.values(), centres, strict=True)]
    return _ROOM * max(float(np.median(nearest)) if len(nearest) else 0, float(np.median(scatter)), 0.05)


def _vote(trained: Classifier, sample: Sample, distance: float) -> Classing:
    passed = trained.applies(sample.amplitudes)
    if passed.mean() < 0.5:
        why = "The classifier doesn't apply: its spectrum peaks outside the site's bands. Confirm one of its group."
        return Classing(pile=sample.pile, status="new", why=why)
    if distance > 1:
        return Classing(pile=sample.pile, status="new", why="It is like no confirmed pile. Confirm one of its group.")
    label, votes = Counter(trained.predict(sample.amplitudes[passed]).tolist()).most_common(1)[0]
    if (agreement := votes / passed.sum()) < _AGREEMENT:
        why = "Its blows disagree on its class."
        return Classing(pile=sample.pile, status="inconclusive", agreement=agreement, why=why)
    return Classing(pile=sample.pile, status="classified", label=label, agreement=agreement)
