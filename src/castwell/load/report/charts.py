"""Design charts: the base resistance that a movement of the load will mobilise, before any test."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from castwell.core.display import label, say, span, values
from castwell.load.model.case import Case, Estimate, PileInGround, Steps
from castwell.load.model.springs import DIMENSIONS, springs_of
from castwell.load.model.trained import LoadModel
from castwell.load.physics.hyperbolas import PUBLISHED, Hyperbola
from castwell.load.physics.transfer import Array, Places, end_movements
from castwell.load.summary import section
from castwell.report.blocks import Block, Bullets, Plot, Report, Table
from castwell.report.style import new_figure, styled

_POINTS, _PILES = 20, 1000


class ChartLine(NamedTuple):
    """One pile. ``network`` is along the paper's hyperbola, or None for the reason ``refusal``."""

    setting: PileInGround
    steps: Steps
    transfer: Estimate
    network: Estimate | None
    refusal: str | None

    def as_json(self) -> dict[str, Any]:
        def kpa(found: Estimate) -> dict[str, list[float]]:
            return {f"{name}_kpa": each.astype(float).round(1).tolist() for name, each in found._asdict().items()}

        steps = {name: each.round(2).tolist() for name, each in self.steps._asdict().items()}
        answers = {"network": self.network and kpa(self.network), "load_transfer": kpa(self.transfer)}
        return {"to_toe_m": round(self.setting.to_toe_m, 4), **steps, **answers, "refusal": self.refusal}


def along(hyperbola: Hyperbola, setting: PileInGround) -> Case:
    """The test that a pile would give if it followed this hyperbola."""
    movement = hyperbola.reach_mm * np.arange(1, _POINTS + 1) / _POINTS
    return Case(setting, Steps(setting.pile.area_m2 * hyperbola.stress_kpa(movement), movement))


def line(setting: PileInGround, model: LoadModel) -> ChartLine:
    case = along(PUBLISHED["bidirectional" if setting.cell_m else "head_down"], setting)
    refusal = model.refusal(case)
    network = None if refusal else model.estimate(case)
    return ChartLine(setting, case.down, _by_transfer(setting, case.down.movement_mm), network, refusal)


def _by_transfer(setting: PileInGround, movement_mm: Array) -> Estimate:
    """Over the piles that the prior allows. It needs no hyperbola, and has no range."""
    normal = np.random.default_rng(0).standard_normal((_PILES, DIMENSIONS))
    response = springs_of(setting, setting.slices(30), normal).down(end_movements(movement_mm[-1], 40))
    kpa = Places(response.movement_mm[-1], movement_mm)(response.force_kn[0]) / setting.toe_area_m2
    return Estimate(np.quantile(kpa, 0.05, axis=0), kpa.mean(0), np.quantile(kpa, 0.95, axis=0))


HEADER = ("Load to toe", "Movement", "Load, by the hyperbola", "Base, by the network", "Base, by load transfer")


def rows(lines: Sequence[ChartLine]) -> list[list[str]]:
    def cell(found: Estimate | None, n: int) -> str:
        if found is None:
            return "outside its range"
        return f"{say(found.mean[n], 'pressure')} ({span(found.low[n], found.high[n], 'pressure').rsplit(' ', 1)[0]})"

    return [
        [
            say(each.setting.to_toe_m, "length"),
            say(each.steps.movement_mm[n], "movement"),
            say(each.steps.load_kn[n], "force"),
            cell(each.network, n),
            cell(each.transfer, n),
        ]
        for each in lines
        for n in range(3, _POINTS, 4)
    ]


def notes(lines: Sequence[ChartLine], model: LoadModel) -> list[str]:
    refusals = dict.fromkeys(f"The network gave no line: {each.refusal}." for each in lines if each.refusal)
    return [
        f"These are estimates, with 90 % intervals in brackets. One is from {model.evidence}, given the load of the "
        "paper's hyperbola, which is the mean of piles in the Mekong Delta. The other is from load-transfer "
        "simulations in ground whose N rises evenly to the toe.",
        *refusals,
    ]


def report(lines: Sequence[ChartLine], model: LoadModel) -> Report:
    setting = lines[0].setting
    caption = "Each line is a distance from the load to the toe. Shading is the first line's 90 % interval."
    blocks: list[Block] = [Plot(_figure(lines), caption), Bullets(notes(lines, model)), Table(rows(lines), HEADER)]
    kind = "Bidirectional" if setting.cell_m else "Head-down"
    return Report(
        "Base resistance", f"{kind} test. {section(setting.pile)}, with an N of {setting.blows:g} at the toe", blocks
    )


@styled
def _figure(lines: Sequence[ChartLine]) -> Figure:
    figure = new_figure(4.0)
    panels = dict(
        zip(("Network, on the paper's hyperbola", "Load transfer"), figure.subplots(1, 2, sharey=True), strict=True)
    )
    for number, each in enumerate(lines):
        moved = values(np.append(0, each.steps.movement_mm), "movement")
        for axes, found in zip(panels.values(), (each.network, each.transfer), strict=True):
            if found is not None:
                low, mean, high = values(np.pad(np.array(found), ((0, 0), (1, 0))), "pressure")
                name = say(each.setting.to_toe_m, "length") if found is each.transfer else None
                axes.plot(moved, mean, "-", color=f"C{number}", label=name)
                axes.fill_between(moved, low, high, color="C0", alpha=0 if number else 0.12, lw=0)
    for name, axes in panels.items():
        axes.set(title=name, xlabel=f"Movement of the load ({label('movement')})", xlim=(0, moved[-1]))
    figure.axes[0].set(ylabel=f"Base resistance ({label('pressure')})", ylim=(0, None))
    figure.legend(loc="outside lower center", ncols=6)
    return figure
