"""The study's report."""

import numpy as np
from matplotlib.figure import Figure

from castwell.echo.classifier.learners import LEARNERS
from castwell.echo.classifier.spectra import BIN_HZ, BINS, first_peaks
from castwell.echo.study.experiment import COPIES, PUBLISHED, StudyRow, StudyTables
from castwell.echo.study.piles import BLOWS, KINDS
from castwell.report.blocks import Block, Heading, Plot, Report, Table, Text
from castwell.report.style import ACCENT, INK, MUTED, new_figure, styled

_NAMES = ["Tree", "Linear SVM", "Quadratic SVM", "Fine kNN", "Medium kNN"]
_CLASSES = {"defect": "4, by defect", "position": "9, by position"}
_BEST = StudyRow("defect", "bands", 5)


def summary(outcome: StudyTables) -> list[dict[str, str | int | float]]:
    """A line for each row of the tables, and each source of its figures."""
    return [
        {**row._asdict(), "validated": by, **dict(zip(LEARNERS, np.round(values, 1).tolist(), strict=True))}
        for row, published in PUBLISHED.items()
        for by, values in [
            ("paper", published),
            *((f"by {by}", outcome.accuracy[by, row].mean(0)) for by in ("blow", "pile")),
        ]
    ]


def report(outcome: StudyTables, scatter: float) -> Report:
    sites = len(next(iter(outcome.accuracy.values())))
    setting = (
        f"Sites simulated: {sites}. Each has {COPIES} copies of the paper's four piles, with {BLOWS} blows at each of "
        f"its nine sensor positions. Between piles, length and wave speed vary by {2 * scatter:g} %, the section by "
        f"{3 * scatter:g} %, the soil by {10 * scatter:g} % and the defect's depth by {0.1 * scatter:g} m. "
        "A position is imitated by the shapes of two modes of the head, and by a new resonance of the sensor's putty."
    )
    blocks: list[Block] = [
        Text(_finding(outcome)),
        Plot(_accuracies(outcome), "Telling the four kinds of pile apart, by the features that the paper found best."),
        Heading("The simulation"),
        Text(setting),
        Heading("Peaks and bands"),
        Plot(_spectra(outcome), "The mean spectrum of each pile of the first site, and the bands."),
        _band_table(outcome),
        Heading("Accuracy as published, %"),
        _table({row: np.array([each]) for row, each in PUBLISHED.items()}),
    ]
    ways = {
        "blow": "Five folds over the blows on one pile of each kind, as in the paper: each test pile was trained on.",
        "pile": "Two piles of each kind teach, and a third is tested. This is what a new pile can expect.",
    }
    for by, words in ways.items():
        shares = 100 * outcome.confusion[by] / outcome.confusion[by].sum(1, keepdims=True)
        rows = [[kind.name, *(f"{share:.0f}" for share in row)] for kind, row in zip(KINDS, shares, strict=True)]
        blocks += [
            Heading(f"Accuracy by {by}, %"),
            Text(f"{words} Figures are the mean over the sites ± its standard error." if sites > 1 else words),
            _table({row: outcome.accuracy[by, row] for row in PUBLISHED}),
            Text("What the quadratic SVM on band means called each kind, in per cent of its blows:"),
            Table(rows, ["True kind", *(kind.name for kind in KINDS)]),
        ]
    return Report("The spectral classifier, redone", "Simulated copies of the paper's 3 m piles", blocks)


def _finding(outcome: StudyTables) -> str:
    blow, pile = (outcome.accuracy[by, _BEST].mean(0).max() for by in ("blow", "pile"))
    return (
        f"The paper's best classifier named the defect on {max(PUBLISHED[_BEST]):.0f} % of blows. Validated as it was, "
        f"the best here does on {blow:.0f} %. On piles that it was not trained on, the best does on {pile:.0f} %."
    )


@styled
def _accuracies(outcome: StudyTables) -> Figure:
    figure = new_figure(2.6)
    axes, places = figure.subplots(), np.arange(len(_NAMES))
    bars = [("as published", MUTED, np.array(PUBLISHED[_BEST]))]
    bars += [
        (f"by {by}", colour, outcome.accuracy[by, _BEST].mean(0)) for by, colour in (("blow", ACCENT), ("pile", INK))
    ]
    for shift, (name, colour, heights) in enumerate(bars, -1):
        axes.bar_label(axes.bar(places + 0.26 * shift, heights, 0.24, color=colour, label=name), fmt="{:.0f}")
    axes.set_xticks(places, _NAMES)
    axes.set(ylim=(0, 110), ylabel="Accuracy (%)")
    axes.grid(False, axis="x")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _table(accuracies: dict[StudyRow, np.ndarray]) -> Table:
    def cell(values: np.ndarray) -> str:
        error = f" ± {values.std(ddof=1) / np.sqrt(len(values)):.1f}" if len(values) > 1 else ""
        return f"{values.mean():.1f}{error}"

    rows = [
        [_CLASSES[row.classes], f"{row.peaks} {row.features}", *map(cell, each.T)] for row, each in accuracies.items()
    ]
    return Table(rows, ["Classes", "Features", *_NAMES])


def _band_table(outcome: StudyTables) -> Table:
    rows, nth_peaks = [], first_peaks(outcome.first.amplitudes, 5).T
    for n, (peaks, (low, high)) in enumerate(zip(nth_peaks, outcome.bands, strict=True), 1):
        ends = BIN_HZ * np.array([(np.nanmin(peaks), np.nanmax(peaks)), (low, high)])
        spans = (f"{first:.0f} to {last:.0f} Hz" for first, last in ends)
        rows.append([str(n), *spans, f"{100 * np.mean((peaks >= low) & (peaks <= high)):.0f} %"])
    return Table(rows, ["Peak", "Its range", "Band", "Blows that peak in it"])


@styled
def _spectra(outcome: StudyTables) -> Figure:
    figure, site = new_figure(3.4), outcome.first
    axes, hertz = figure.subplots(), BIN_HZ * np.arange(BINS)
    for number, kind in enumerate(KINDS):
        for copy in range(COPIES):
            mean = site.amplitudes[(site.defect == kind.name) & (site.copy == copy)].mean(0)
            axes.plot(hertz, mean, color=f"C{number}", ls="-", lw=0.9, label=None if copy else kind.name)
    for low, high in BIN_HZ * outcome.bands:
        axes.axvspan(low, high, color="#e6e9ee", zorder=0)
    axes.set(
        xlim=(0, 3500), yscale="log", ylim=(0.02, None), xlabel="Frequency (Hz)", ylabel="Amplitude of the velocity"
    )
    axes.yaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside lower center", ncols=4)
    return figure
