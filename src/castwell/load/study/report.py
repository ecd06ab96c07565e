"""The study's report."""

import numpy as np
from matplotlib.figure import Figure

from castwell.core.names import capitalised
from castwell.core.pile import Pile
from castwell.load.model.case import PileInGround
from castwell.load.model.features import PAPER_INPUTS, paper_inputs
from castwell.load.model.perceptron import ACTIVATIONS
from castwell.load.physics.hyperbolas import PUBLISHED, Hyperbola, Kind
from castwell.load.report.charts import along
from castwell.load.study.experiment import BaseStudy, Scored
from castwell.load.summary import section
from castwell.load.training.descent import TEST
from castwell.report.blocks import Block, Heading, Plot, Report, Table, Text
from castwell.report.style import ACCENT, DOUBT, INK, MUTED, new_figure, styled

_PUBLISHED_IMPORTANCE = {"load": "10.5 %", "displacement": "28.3 %"}
_CHARTED: dict[Kind, tuple[list[tuple[float, ...]], tuple[int, ...]]] = {
    "head_down": ([(1.0,), (1.2,), (1.5,)], (50, 60, 70, 80)),
    "bidirectional": ([(1.5,), (2.8, 0.8), (2.0, 1.0)], (5, 10, 15, 20)),
}
_TITLES = {"head_down": "Head-down", "bidirectional": "Bidirectional"}


def report(outcome: BaseStudy, simulated: bool) -> Report:
    points, splits = outcome.points, outcome.splits
    count, loops = len(splits["point"].testing), splits["point"].trained.loops[-1]
    source = "simulated piles, since the paper's own are not public" if simulated else "piles of your own"
    spread = [(f"By {by}", _spread(each.training), _spread(each.testing)) for by, each in splits.items()]
    activations = [
        (name, *(_spread(outcome.activations[name, way].testing) for way in ("paper", "centred")))
        for name in ACTIVATIONS
    ]
    shares = 100 * splits["point"].trained.networks.importances()
    importances = [
        (capitalised(name), f"{each.mean():.1f} ± {each.std():.1f} %", _PUBLISHED_IMPORTANCE.get(name, ""))
        for name, each in zip(PAPER_INPUTS, shares.T, strict=True)
    ]
    equations = [
        (_TITLES[kind], _equation(each), _equation(PUBLISHED[kind])) for kind, each in outcome.hyperbolas.items()
    ]
    blocks: list[Block] = [
        Text(
            f"The data are {len(points.pile):,} points of {points.pile.max() + 1} {source}. Each split had up to "
            f"{loops:,.0f} loops. Tables give the median R² over the splits, with its 5th and 95th centiles."
        ),
        Heading(f"{count} random splits"),
        Text("A split by point tests on piles that were trained on. A split by pile shows what a new pile can expect."),
        Table(
            [*spread, ("The paper, by point: most common (range)", "0.96 (0.91 to 0.98)", "0.89 (0.80 to 0.96)")],
            ["Split", "Training", "Test"],
        ),
        Plot(_distributions(outcome), "R² over the splits. Values off the scale are counted in its lowest bar."),
        Plot(_scatter(outcome), "The split by point whose test R² is the median."),
        Heading("Learning rates and hidden nodes"),
        Plot(
            _sweeps(outcome),
            "Medians over the splits. The rates are compared by the paper's own descent, from weights between 0 and 1.",
        ),
        Heading("Activations"),
        Text("Test R². From the paper's starting weights, a rate may be too large for an activation; −1 is the floor."),
        Table(activations, ["Activation", "The paper's descent", "Centred descent"]),
        Heading("Garson's importances"),
        Table(importances, ["Input", "Mean ± standard deviation", "The paper, where its text gives one"]),
        Heading("Hyperbolas"),
        Plot(_hyperbolas(outcome), "The load over the pile's area."),
        Table(equations, ["Test", "P/A in t/m², fitted here", "The paper's"]),
        Heading("Design charts"),
        Plot(
            _charts(outcome),
            "The median of the networks along the fitted hyperbolas, for an N of 50 and a modulus of 33 GPa. "
            "Each line is a distance from the load to the toe.",
        ),
    ]
    return Report("The base-resistance network, redone", "Five inputs, one hidden layer, and one output", blocks)


def _spread(r2: np.ndarray) -> str:
    return "{1:.3f} ({0:.2f} to {2:.2f})".format(*np.quantile(r2, (0.05, 0.5, 0.95)))


def _equation(hyperbola: Hyperbola) -> str:
    return f"{hyperbola.scale:g} D / ({hyperbola.offset:.3g} + {hyperbola.slope:.2f} D)"


@styled
def _distributions(outcome: BaseStudy) -> Figure:
    figure = new_figure(3.0)
    for axes, part in zip(figure.subplots(1, 2), ("training", "testing"), strict=True):
        found = {by: getattr(scored, part) for by, scored in outcome.splits.items()}
        low = np.clip(np.quantile(np.concatenate(list(found.values())), 0.02), 0, 0.9)
        cumulative = axes.twinx()
        for (by, r2), tone in zip(found.items(), (ACCENT, DOUBT), strict=True):
            name = f"by {by}" if part == "training" else None
            axes.hist(np.maximum(r2, low), np.linspace(low, 1, 36).tolist(), color=tone, alpha=0.55, label=name)
            cumulative.ecdf(np.maximum(r2, low), color=tone, ls="-")
        cumulative.set(ylabel="Cumulative share")
        cumulative.grid(False)
        axes.set(title=part.capitalize(), xlabel="R²", ylabel="Splits")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


@styled
def _scatter(outcome: BaseStudy) -> Figure:
    figure, scored, truth = new_figure(3.4), outcome.splits["point"], outcome.points.base_kpa
    predicted = scored.trained.networks.pick(outcome.typical).predict(outcome.points.inputs)[0]
    testing = scored.roles[outcome.typical] == TEST
    parts = (("Training", ~testing, scored.training), ("Test", testing, scored.testing))
    for axes, (name, rows, r2) in zip(figure.subplots(1, 2, sharex=True, sharey=True), parts, strict=True):
        axes.plot(truth[rows], predicted[rows], ".", ms=3)
        axes.axline((0, 0), slope=1, color=MUTED, lw=0.8)
        axes.set(title=f"{name}: R² {r2[outcome.typical]:.3f}", xlabel="True base (kPa)", ylabel="Predicted (kPa)")
    return figure


@styled
def _sweeps(outcome: BaseStudy) -> Figure:
    figure = new_figure(3.3)
    rates, hidden = figure.subplots(1, 2)
    for name, scored in outcome.rates.items():
        style = {"color": INK, "lw": 2} if name == "stepped" else {}
        rates.plot(scored.trained.loops / 1e6, np.clip(np.median(scored.trained.history, 0), 0, 1), label=name, **style)
    rates.set(title="Learning rates", xlabel="Million loops", ylabel="Training R²")
    runs: list[Scored] = list(outcome.hidden.values())
    for part in ("training", "testing"):
        hidden.plot(list(outcome.hidden), [np.median(getattr(each, part)) for each in runs], "o-", ms=4, label=part)
    hidden.set(title="Hidden nodes", xlabel="Nodes", ylabel="R²")
    for axes in (rates, hidden):
        axes.legend()
    return figure


@styled
def _hyperbolas(outcome: BaseStudy) -> Figure:
    figure = new_figure(3.2)
    for axes, (kind, fitted) in zip(figure.subplots(1, 2), outcome.hyperbolas.items(), strict=False):
        rows = outcome.of_kind(kind)
        moved = outcome.points.inputs[rows, 1]
        axes.plot(moved, outcome.points.applied_kpa[rows] / 1e3, ".", ms=2.5, color=MUTED)
        grid = np.linspace(0, moved.max(), 100)
        axes.plot(grid, fitted.stress_kpa(grid) / 1e3, "-", color=ACCENT, label="fitted here")
        axes.plot(grid, PUBLISHED[kind].stress_kpa(grid) / 1e3, "--", color=INK, label="the paper's")
        axes.set(title=_TITLES[kind], xlabel="Movement of the load (mm)", ylabel="P/A (MPa)")
        axes.legend()
    return figure


@styled
def _charts(outcome: BaseStudy) -> Figure:
    figure, networks = new_figure(2.9 * len(outcome.hyperbolas)), outcome.splits["point"].trained.networks
    panels = figure.subplots(len(outcome.hyperbolas), 3, sharey="row", squeeze=False)
    for row, (kind, hyperbola) in zip(panels, outcome.hyperbolas.items(), strict=True):
        sections, distances = _CHARTED[kind]
        for axes, sides in zip(row, sections, strict=True):
            keys = ["diameter"] if len(sides) == 1 else ["width", "thickness"]
            for distance in distances:
                length = distance if kind == "head_down" else 80
                pile = Pile.model_validate(
                    {k: f"{v} m" for k, v in zip([*keys, "length"], [*sides, length], strict=True)}
                )
                case = along(hyperbola, PileInGround(pile, 33e3 * pile.area_m2, cell_m=length - distance, toe_blows=50))
                base = np.maximum(np.median(networks.predict(paper_inputs(case)), 0), 0)
                axes.plot(case.down.movement_mm, base, label=f"{distance} m")
            axes.set(title=section(pile), xlabel=f"{_TITLES[kind]}: movement (mm)", xlim=(0, None))
        row[0].set(ylabel="Base resistance (kPa)", ylim=(0, None))
        row[0].legend()
    return figure
