"""The figures of the pile as built: beside its logs, against its limits, and in section at a defect."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from castwell.core.display import label, say, values
from castwell.report.style import ACCENT, ALARM, DOUBT, INK, MUTED, new_figure, styled
from castwell.thermal.cage import Array
from castwell.thermal.checking import Analysis
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.report import shapes
from castwell.thermal.report.figures import COLOURS, at_least, depth_panels, down, name_defects, wire_profiles
from castwell.thermal.result import AsBuilt, Defect, at_age

_CONCRETE = "#dfe3e8"
_SOILS = {
    "rock": "#b9b4c7",
    "gravel": "#e3c08a",
    "sand": "#f3e3a3",
    "silt": "#d5d9b0",
    "clay": "#c8a48c",
    "peat": "#8a7358",
}
_NEAR_M = 1.8  # of the profiles that are drawn above and below a defect
_MOST_LABELS = 16  # of trucks


def _draw(axes: Axes, metres: object, depth_m: ArrayLike, colour: str, style: str = "-", name: str = "") -> None:
    axes.plot(values(np.array(metres, float), "small"), down(depth_m), style, color=colour, label=name)


def _band(axes: Axes, low: object, high: object, depth_m: ArrayLike, name: str = "") -> None:
    bounds = values(np.array([low, high], float), "small")
    axes.fill_betweenx(down(depth_m), *bounds, color=ACCENT, alpha=0.18, lw=0, label=name)


@styled
def beside_the_logs(analysis: Analysis, built: AsBuilt) -> Figure:
    """The ground, two upright cuts through the pile, and its volume from the toe up."""
    panel = analysis.cage.layout == "panel"
    cuts = {"Along its width": 1, "Across its thickness": 1j} if panel else {"West to east": 1j, "South to north": 1}
    if analysis.cage.layout == "axis":
        cuts = {"The shaft": 1}
    figure, (ground, *sides, volume) = depth_panels(analysis, [1.1, *[1] * len(cuts), 1.4], 4.8)
    _ground(ground, analysis, built)
    depth = np.linspace(0, analysis.pile.length_m, 400)
    walls, design = (shapes.outline_m(analysis, depth, 73, as_built) for as_built in (True, False))
    wires, cased = shapes.wires_m(analysis, depth), analysis.pile.profile(depth).casing
    wires[analysis.cage.ring[:, None] & (depth > (analysis.cage.length_m or np.inf))] = np.nan
    for axes, (title, way) in zip(sides, cuts.items(), strict=True):
        first = axes is sides[0]
        wall, planned, cage = ((places / way).real for places in (walls, design, wires.T))
        ends = wall.min(1), wall.max(1)
        if panel and way == 1j:  # each face's mean
            ends = wall[:, :36].mean(1), wall[:, 36:72].mean(1)
        axes.fill_betweenx(down(depth), *values(ends, "small"), facecolor=_CONCRETE, edgecolor=INK, lw=1, zorder=0.4)
        for side, extreme in enumerate((np.fmin, np.fmax)):
            named = first and not side
            _draw(axes, extreme.reduce(planned, 1), depth, MUTED, "--", "design" if named else "")
            _draw(axes, extreme.reduce(cage, 1), depth, ACCENT, "-", "wires" if named else "")
            if cased.any():
                steel = values(np.where(cased, extreme.reduce(planned, 1), np.nan), "small")
                axes.plot(steel, down(depth), "-", color=INK, lw=2.6, label="casing" if named else "")
        for _, defect, sort in shapes.marked(analysis.result):
            inner, outer = shapes.defect_m(analysis, defect, 361)
            inside = (np.append(inner, outer)[np.tile(abs(outer - inner) > 1e-4, 2)] / way).real
            if defect.kind == "inclusion" and len(inside):
                across, height = values([inside.min(), inside.max()], "small"), down([defect.top_m, defect.bottom_m])
                axes.fill_betweenx(height, *across, color=COLOURS[sort], alpha=0.6, lw=0)
        widest = 1.25 * float(values(max(np.abs(wall).max(), np.abs(planned).max()), "small"))
        axes.set(title=title, xlabel=label("small"), xlim=(-widest, widest))
        axes.grid(False)
    name_defects(sides[0], analysis)
    _volumes(volume, analysis, built)
    figure.legend(loc="outside lower center", ncols=7)
    return figure


def _ground(axes: Axes, analysis: Analysis, built: AsBuilt) -> None:
    """The boring log's strata, behind the conductivity that the fit found."""
    strata, toe = analysis.known.strata, analysis.pile.length_m
    for stratum, bottom in zip(strata, [*(each.top_m for each in strata[1:]), toe], strict=False):
        axes.axhspan(
            *down([stratum.top_m, bottom]), color=_SOILS.get(stratum.soil, "#e4e4e4"), alpha=0.6, lw=0, zorder=0.3
        )
    around = analysis.pile.profile(built.depth_m)
    fitted = values(analysis.result.where_seen(built.depth_m, built.soil_conductivity_w_mk), "conductivity")
    axes.plot(np.where(around.water | around.air, np.nan, fitted), down(built.depth_m), color="#8a5a2b")
    axes.set(title="The ground", xlabel=f"Fitted conductivity\n({label('conductivity')})")
    axes.set_xlim(0, max(axes.get_xlim()[1], float(values(3.5, "conductivity"))))


def _volumes(axes: Axes, analysis: Analysis, built: AsBuilt) -> None:
    """A concreting curve. A truck with no sounding is put where the pile as built has held that much."""
    depth = np.linspace(0, analysis.pile.length_m, 400)
    area = np.pi * analysis.pile.profile(depth).radius_m ** 2
    below = built.volume_m3[-1] - np.array(built.volume_m3)
    axes.plot(values(area[::-1].cumsum()[::-1] * depth[1], "volume"), down(depth), "--", color=MUTED)
    axes.plot(values(below, "volume"), down(built.depth_m), "-", color=INK, label="as built")
    trucks = analysis.known.trucks
    placed = np.cumsum([truck.volume_m3 for truck in trucks])
    sounded = np.array([truck.top_m for truck in trucks], float)
    reached = np.where(np.isnan(sounded), np.interp(placed, below[::-1], built.depth_m[::-1]), sounded)
    for name, which, face in (("sounded", ~np.isnan(sounded), DOUBT), ("not sounded", np.isnan(sounded), "white")):
        if which.any():
            style = {"color": DOUBT, "markerfacecolor": face, "ms": 5, "clip_on": False, "label": f"truck, {name}"}
            axes.plot(values(placed[which], "volume"), down(reached[which]), "o", **style)  # type: ignore[arg-type]
    labelled = list(zip(trucks, values(placed, "volume"), down(reached), strict=True))
    for truck, volume, level in labelled[:: 1 + len(trucks) // _MOST_LABELS]:
        axes.annotate(truck.label[:10], (volume, level), (4, -9), textcoords="offset points", fontsize=7, color=DOUBT)
    axes.set(title="Concrete, from the toe up", xlabel=label("volume"), xlim=(0, None))


@styled
def radius_and_cover(analysis: Analysis) -> Figure:
    pile, cage, result, limits = analysis.pile, analysis.cage, analysis.result, analysis.thermal.limits
    figure, (radius, *rest) = depth_panels(analysis, [1] if cage.layout == "axis" else [1, 1, 1], 3.9, named=-1)
    depth, steel = np.linspace(0, pile.length_m, 600), analysis.thermal.steel_m
    design, built, effective = cage.edge_m(pile, depth), result.as_built, result.effective_radius
    _draw(radius, design, depth, MUTED, "--", "design")
    if effective:
        _draw(radius, effective.radius_m, effective.depth_m, INK, name="effective radius")
    if built:
        found, low, high = result.where_seen(built.depth_m, [built.radius_m, built.radius_low_m, built.radius_high_m])
        _draw(radius, found, built.depth_m, ACCENT, name="as built")
        _band(radius, low, high, built.depth_m, "90 % interval")
    losses = (limits.max_radius_loss, limits.max_effective_loss)
    least = [
        limits.min_radius_m,
        limits.min_effective_m,
        *(None if loss is None else design * (1 - loss) for loss in losses),
    ]
    drawn = [(radius, limit) for limit in least]
    widest = float(values(design.max(), "small"))
    title = "Half the thickness" if cage.layout == "panel" else "Radius"
    if rest:
        cover, offset = rest
        _draw(cover, design - cage.reach_m(pile, depth) - steel, depth, MUTED, "--")
        for profile, colour in ((effective, INK), (built, ACCENT)):
            if profile:
                _draw(cover, (np.array(profile.cover_m, float) - steel).clip(0), profile.depth_m, colour)
                _draw(offset, result.where_seen(profile.depth_m, profile.offset_m), profile.depth_m, colour)
        if built:
            low, high = (np.array([built.cover_low_m, built.cover_high_m], float) - steel).clip(0)
            _band(cover, low, high, built.depth_m)
        drawn += [(cover, limits.min_cover_m), (cover, limits.min_effective_cover_m)]
        cover.set(title=f"Least cover to {'the steel' if steel else 'a wire'}", xlabel=label("small"))
        offset.set(title="The cage's offset", xlabel=label("small"))
        offset.set_xlim(0, max(offset.get_xlim()[1], float(values(0.04, "small"))))
    for number, (axes, limit) in enumerate(pair for pair in drawn if pair[1] is not None):
        _draw(axes, np.full_like(depth, limit), depth, ALARM, ":", "" if number else "limit")
    radius.set(title=title, xlabel=label("small"), xlim=at_least(*radius.get_xlim(), 0.2 * widest))
    if rest:
        rest[0].set_xlim(left=-0.04 * rest[0].get_xlim()[1])
    figure.legend(loc="outside lower center", ncols=5)
    return figure


@styled
def section(analysis: Analysis, history: TemperatureHistory, defect: Defect) -> Figure:
    """A defect drawn in its section, beside the readings near it and their re-simulation."""
    figure, cage = new_figure(3.3), analysis.cage
    plan, lines = figure.subplots(1, 2, width_ratios=[1.5 if cage.layout == "panel" else 1, 1.5])
    middle = np.array([(defect.top_m + defect.bottom_m) / 2])

    def on_page(places: Array) -> tuple[Array, Array]:
        return (places.real, places.imag) if cage.layout == "panel" else (places.imag, places.real)

    design = shapes.outline_m(analysis, middle, 145, as_built=False)[0]
    inner, outer = shapes.defect_m(analysis, defect, 1441)
    plan.fill(*on_page(design), facecolor=_CONCRETE, edgecolor=INK)
    plan.fill(
        *on_page(np.append(outer, inner[::-1])),
        color=ALARM,
        alpha=0.3 if defect.kind == "weak_concrete" else 0.75,
        lw=0,
    )
    time, read = analysis.profiles()
    near = (history.depth_m > defect.top_m - _NEAR_M) & (history.depth_m < defect.bottom_m + _NEAR_M)
    colours = wire_profiles(lines, history, read, shapes.resimulated(analysis, time), near)
    size = float(np.abs(design).max())
    cover = (cage.edge_m(analysis.pile, middle) - cage.reach_m(analysis.pile, middle))[0]
    wires = zip(history.wires, shapes.wires_m(analysis, middle)[:, 0], cage.direction, colours, strict=True)
    for wire, place, outward, colour in wires:
        plan.plot(*on_page(place), "o", color=colour, markeredgecolor="white", ms=8)
        tag = place + (cover + 0.14 * size) * outward if outward else place - 0.18 * size
        plan.text(*map(float, on_page(tag)), wire, ha="center", va="center", fontsize=8)
    up = {"cage": ", north up", "panel": ", face + up", "axis": ""}[cage.layout]
    plan.set(aspect="equal", title=f"Section at {say(middle[0], 'length')}{up}")
    plan.margins(*((0.06, 0.45) if cage.layout == "panel" else (0.16, 0.16)))
    plan.set_axis_off()
    lines.axhspan(*down([defect.top_m, defect.bottom_m]), color=ALARM, alpha=0.13, lw=0)
    lines.invert_yaxis()
    lines.set(ylabel=f"Depth ({label('length')})", title=f"Each wire{at_age(time)}")
    return figure
