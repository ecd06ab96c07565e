"""The section at a defect, and its interaction diagram."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from castwell.core.display import label, values
from castwell.core.pile import Pile
from castwell.report.blocks import Block, Plot
from castwell.report.style import ACCENT, ALARM, INK, MUTED, new_figure, styled
from castwell.structure.pages import Sketch, sketch
from castwell.structure.result import Envelope, FollowUp, Resistance
from castwell.structure.section import Array

_CONCRETE, _SOIL, _WEAK = "#eceef1", "#c9a06a", "#ecd9b4"


@styled
def figure(each: FollowUp, pile: Pile) -> list[Block]:
    if (drawn := sketch(each, pile)) is None or each.loss is None:
        return []
    page, caption = new_figure(3.3), "The section from above, with the defect at its estimated size."
    if each.loss.form == "unknown":
        caption += " Its side is not known."
    if each.resistance:
        section, diagram = page.subplots(1, 2)
        _diagram(diagram, each.resistance)
        caption += " Forces inside a curve are resisted, whichever way the pile is bent."
    else:
        section = page.subplots()
    _section(section, drawn, weak=each.loss.form == "weak")
    return [Plot(page, caption)]


def _shown(place_m: Array) -> Array:
    return values([place_m.real, place_m.imag], "small")


def _section(axes: Axes, drawn: Sketch, *, weak: bool) -> None:
    outline = Polygon(_shown(drawn.outline_m).T, facecolor=_CONCRETE, edgecolor=INK)
    axes.add_patch(outline)
    colour, grid = _WEAK if weak else _SOIL, (values(drawn.right_m, "small"), values(drawn.up_m, "small"))
    axes.contourf(*grid, drawn.lost, [0.05 if weak else 0.5, 1.1], colors=[colour]).set_clip_path(outline)
    axes.plot(*_shown(drawn.outline_m), color=INK, linestyle="-")
    axes.fill([], [], color=colour, label="weak concrete" if weak else "defect")
    for places, name, marker, ink, size in (
        (drawn.covered_m, "bar", ".", INK, 5),
        (drawn.bare_m, "bare bar", "x", ALARM, 5),
        (drawn.core_m, "core", "o", ACCENT, 9),
    ):
        if len(places):
            axes.plot(
                *_shown(places), marker, color=ink, ms=size, mew=1.8, mfc=ink if name == "bar" else "none", label=name
            )
    right, up = (f"{name} ({label('small')})" if name else label("small") for name in drawn.axes)
    axes.set(aspect="equal", adjustable="datalim", xlabel=right, ylabel=up, title="The section")
    axes.use_sticky_edges = False
    axes.grid(False)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _diagram(axes: Axes, found: Resistance) -> None:
    def curve(envelope: Envelope) -> Array:
        return np.array([values(envelope.moment_knm, "moment"), values(envelope.axial_kn, "force")])

    diagram = found.diagram
    band = np.hstack([curve(diagram.least_loss), curve(diagram.most_loss)[:, ::-1]])
    axes.plot(*curve(diagram.design), color=MUTED, linestyle="--", label="as designed")
    axes.plot(*curve(diagram.as_built), color=ACCENT, linestyle="-", label="as built")
    axes.fill(*band, color=ACCENT, alpha=0.15, linewidth=0, label="90 % interval")
    if found.loads:
        axial, moment = np.transpose([(load.axial_kn, load.moment_knm) for load in found.loads])
        axes.plot(values(moment, "moment"), values(axial, "force"), "D", color=INK, ms=5, clip_on=False, label="load")
    axes.axhline(0, color=MUTED, linewidth=0.6)
    axes.set(xlabel=f"Moment ({label('moment')})", ylabel=f"Compression ({label('force')})", title="Resistance")
    axes.set_xlim(left=0)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
