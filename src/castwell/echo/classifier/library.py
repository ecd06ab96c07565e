"""A site's confirmed piles. They are saved as spectra, labels and settings, and the classifier is fitted afresh."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from castwell.core.display import say
from castwell.core.names import name_key
from castwell.core.pile import PileFile
from castwell.core.result import checking
from castwell.core.tables import Column, read_table
from castwell.echo import messages
from castwell.echo.checking import stack_with_overrides
from castwell.echo.classifier.learners import Classifier, Names, Settings, Validation, cross_predict
from castwell.echo.classifier.spectra import spectra
from castwell.echo.config import Echo
from castwell.echo.design import as_tested
from castwell.echo.io import read_recording
from castwell.echo.recording import Array
from castwell.learning import archive

KIND, VERSION = "site classifier", 1  # the version covers the spectra's bins and window
_TRUSTED = 0.8  # of each class's blows must be told rightly, in piles that were held out
LIKE = 0.15  # like piles differ in diameter and in length by no more than this share


class Sample(NamedTuple):
    """One pile's size, and the spectra of its good blows; there may be none."""

    pile: str
    size_m: tuple[float, float | None]
    amplitudes: Array


def read_sample(file: PileFile) -> Sample:
    echo = file.section("echo", Echo)
    recording = read_recording(echo, file.pile)
    with checking(file.path, file.pile.units):
        design, trace = as_tested(file.pile, echo), stack_with_overrides(recording, echo).trace
    amplitudes = np.empty((0, 0)) if trace is None else spectra(trace)
    return Sample(file.pile.name, (design.diameter_m, design.length_m), amplitudes)


def read_labels(path: Path, piles: Collection[str]) -> dict[str, str]:
    """The class of each of the ``piles`` that has one, from a table with the columns ``pile`` and ``label``."""
    spelt = {name_key(name): name for name in piles}
    pile = Column("pile", "text", ("pile (?:name|no|id)", "name"))
    table = read_table(path, [pile, Column("label", "text", ("class", "defect", "finding", "condition"))])
    labels: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for row, (name, label) in enumerate(zip(table.text["pile"], table.text["label"], strict=True)):
        if not isinstance(name, str):
            raise messages.NO_NAME(path, table.place(row))
        if isinstance(label, str):
            name, label = normalize("NFC", name), normalize("NFC", label)
            if name not in piles and name_key(name) not in spelt:
                raise messages.NO_RECORD(path, table.place(row), pile=name)
            name = name if name in piles else spelt[name_key(name)]
            label = spellings.setdefault(label.casefold(), label)
            if labels.setdefault(name, label) != label:
                raise messages.TWO_LABELS(path, table.place(row), pile=name, first=labels[name], second=label)
    if not labels:
        raise messages.NO_LABEL(path)
    return labels


@dataclass(frozen=True)
class Library:
    """``reference`` names a pile that is known to be sound."""

    settings: Settings = field(default_factory=Settings)
    samples: Mapping[str, Sample] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    reference: str | None = None

    def with_piles(self, samples: list[Sample], labels: Mapping[str, str]) -> "Library":
        """With these confirmed piles added, or replaced if they are there already."""
        added = {sample.pile: sample for sample in samples}
        named = {name: labels[name] for name in added}
        grown = replace(self, samples={**self.samples, **added}, labels={**self.labels, **named})
        for sample in samples:
            if not len(sample.amplitudes):
                raise messages.NOTHING_TO_LEARN(pile=sample.pile)
            if unlike := grown.unlike(sample):
                raise messages.UNLIKE_PILE(pile=sample.pile, why=unlike)
        return grown

    def unlike(self, sample: Sample) -> str | None:
        """How a pile's size differs from the library's, if it does."""
        for n, (name, kind) in enumerate((("diameter", "small"), ("length", "length"))):
            sizes, own = [size for each in self.samples.values() if (size := each.size_m[n])], sample.size_m[n]
            if sizes and own and abs(own / np.median(sizes) - 1) > LIKE:
                return f"its {name} is {say(own, kind)}, and theirs {say(float(np.median(sizes)), kind)}"
        return None

    def blows(self) -> tuple[Array, Names, Names]:
        """Every blow's spectrum, label and pile."""
        piles = [name for name, sample in self.samples.items() for _ in sample.amplitudes]
        amplitudes = np.vstack([sample.amplitudes for sample in self.samples.values()])
        return amplitudes, np.array([self.labels[name] for name in piles]), np.array(piles)

    def train(self) -> Classifier:
        if self.reference is not None and self.reference not in self.samples:
            raise messages.NO_REFERENCE(pile=self.reference)
        amplitudes, labels, _ = self.blows()
        if len(labels) < 3:
            raise messages.FEW_TO_LEARN()
        return Classifier(self.settings, amplitudes, labels)

    def validate(self, by: Validation = "pile") -> dict[str, float | None]:
        """The share of blows classed rightly, in all and in each class; None where there is nothing to tell apart."""
        amplitudes, labels, piles = self.blows()
        if len(set(labels)) < 2:
            return {f"accuracy by {by}": None}
        right = cross_predict(self.settings, amplitudes, labels, piles, by) == labels
        by_class = {f"of {label}": float(right[labels == label].mean()) for label in np.unique(labels)}
        return {f"accuracy by {by}": float(right.mean()), **by_class}

    def caution(self) -> list[str]:
        """Why its classes may not be trusted yet."""
        counts = Counter(self.labels.values())
        if len(counts) < 2:
            return []
        if lone := [label for label, count in counts.items() if count == 1]:
            return [f"A class with one pile can't be validated by pile. Confirm another of: {', '.join(lone)}."]
        _, *by_class = self.validate().values()
        worst = min(share or 0 for share in by_class)
        return [f"By pile, one class is told rightly only {100 * worst:.0f} % of the time."] if worst < _TRUSTED else []

    def save(self, path: Path) -> None:
        piles = [
            {"pile": name, "size_m": each.size_m, "label": self.labels[name]} for name, each in self.samples.items()
        ]
        arrays = {str(n): each.amplitudes for n, each in enumerate(self.samples.values())}
        card = {"settings": asdict(self.settings), "piles": piles, "reference": self.reference}
        archive.save(path, arrays, card, kind=KIND, version=VERSION)


def load_library(path: Path) -> Library:
    arrays, card = archive.load(path, kind=KIND, version=VERSION)
    samples, labels = {}, {}
    for number, each in enumerate(card["piles"]):
        name = each["pile"]
        samples[name], labels[name] = Sample(name, tuple(each["size_m"]), arrays[str(number)]), each["label"]
    return Library(Settings(**card["settings"]), samples, labels, card["reference"])
