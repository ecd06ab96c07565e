"""A pile's thermal report, as blocks."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from castwell.core.display import label, number, say, showing, span, values
from castwell.core.names import capitalised, listed
from castwell.report.blocks import Banner, Block, Bullets, Heading, Plot, Report, Table, Text, provenance_rows
from castwell.thermal.checking import Analysis
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.report import as_built, figures
from castwell.thermal.result import KIND_NAMES, Defect, Screened, ThermalResult, at_age

_POSITIONS = {"core": "in the core", "cage": "at the cage", "cover": "in the cover", "whole section": "whole section"}

_METHOD = (
    "Setting cement warms the pile, and soil, slurry or weak concrete warms it less. A neural network points to the "
    "cool spots. A heat-conduction model of the whole pile is then fitted to the readings, and gives its shape as "
    "built. A cool spot is called a defect only if the ground, the trucks, the bore and the wires' places can't "
    "explain it. The network was trained, and all probabilities and 90 % intervals were checked, on simulated piles "
    "only. The result supports an engineer's judgement, and claims conformity with no standard."
)
_SIZES = {
    "round": "The radius as built is that of a circle with the concrete's area.",
    "panel": "The thickness as built is a mean over the panel's width.",
}
_MOST_ROWS = 16
_LEGS = (
    "The stretches of fibre that were taken as wires, and whether each runs down or up. Each loop should start and end "
    "at a step from the air's temperature, and be symmetric about its turn at the toe."
)
_SNAPSHOT = (
    "Setting cement warms the pile, and soil, slurry or weak concrete warms it less. These readings are from a probe, "
    "and got only the effective-radius analysis, which turns each depth's mean temperature into a radius. It can't "
    "tell a neck from a change of soil or mix, and it barely sees the core. The result supports an "
    "engineer's judgement, and claims conformity with no standard."
)


def report(analysis: Analysis) -> Report:
    with showing(analysis.pile.units):
        return _report(analysis)


def _report(analysis: Analysis) -> Report:
    pile, result, history = analysis.pile, analysis.result, analysis.history
    blocks: list[Block] = [
        Banner(
            result.verdict,
            f"{result.summary} {result.scope}",
            [each.text for each in result.weighing("fault", "doubt")],
        ),
        defect_table(analysis),
    ]
    printed = {each.code for each in result.overrides}
    if remarks := [each.text for each in result.weighing("note") if each.code not in printed]:
        blocks += [Heading("Remarks"), Bullets(remarks)]
    blocks += _overrides(result)
    if history is not None:
        blocks += _temperatures(analysis, history)
    blocks += [
        *_limits(analysis),
        *_unseen(analysis),
        *_inputs(analysis),
        Heading("Method", general=True),
        Text(_SNAPSHOT if result.snapshot and result.as_built is None else _METHOD),
    ]
    cast = f", cast {pile.cast:%Y-%m-%d %H:%M}" if pile.cast else ""
    size = f"{pile.section} × {say(pile.length_m, 'length')}"
    return Report(f"Pile {pile.name}", f"Thermal integrity profile. {size}{cast}", blocks)


def defect_table(analysis: Analysis) -> Table:
    def row(mark: str, defect: Defect) -> list[str]:
        side = "all round" if defect.azimuth_deg is None else f"{round(defect.azimuth_deg) % 360}°"
        off_axis = f", {say(defect.distance_m, 'small')} off the axis" if defect.kind == "inclusion" else ""
        if analysis.cage.layout == "axis":
            side, off_axis = "not known", ""
        if defect.place_m is not None:
            side, off_axis = f"{say(defect.place_m[0], 'length')} along, {say(defect.place_m[1], 'small')} across", ""
        return [
            mark,
            KIND_NAMES[defect.kind],
            span(defect.top_m, defect.bottom_m, "length"),
            side,
            _POSITIONS[defect.position] + off_axis,
            f"{100 * defect.loss:.0f} %{defect.loss_range}",
            say(defect.volume_m3, "volume", 2),
            "over 99 %" if defect.probability > 0.99 else f"{100 * defect.probability:.0f} %",
        ]

    rows = [row(str(n), defect) for n, defect in enumerate(analysis.result.defects, 1)]
    rows += [row("?", suspect) for suspect in analysis.result.suspects]
    side = "From the centre" if analysis.cage.layout == "panel" else "Azimuth"
    return Table(rows, ["No.", "Kind", "Depth", side, "Position", "Loss (90 % interval)", "Volume", "Probability"])


def override_table(result: ThermalResult) -> Table:
    rows = [
        (each.what, each.reason or "None given.", " ".join(each.found) or "Nothing there.") for each in result.overrides
    ]
    return Table(rows, ["Override", "Reason", "What castwell had found"])


def _overrides(result: ThermalResult) -> list[Block]:
    if result.unaided is None:
        return []
    return [
        Heading("The engineer's overrides"),
        override_table(result),
        Text(" ".join([f"Without them, the verdict is {result.unaided.verdict}.", *result.unaided.reasons])),
    ]


def _temperatures(analysis: Analysis, history: TemperatureHistory) -> list[Block]:
    result = analysis.result
    caption = "Missing cement shows as a local dip. Both ends are cool in a sound pile too."
    if analysis.cage.layout == "cage":
        caption += " A cage off centre warms one side as it cools the other."
    if analysis.cage.layout == "panel":
        caption += " A wire near a joint is always cooler, so the faces show each wire less its own median."
    if result.as_built:
        misfit = say(result.as_built.misfit_k, "difference", 2)
        caption += f" Dots are readings. Lines are the pile as built, simulated again: they differ by {misfit} rms."
    if figures.hatched(result):
        caption += " Hatched depths were not judged."
    blocks: list[Block] = [Heading("Temperature by depth"), Plot(figures.profiles(analysis, history), caption)]
    blocks += [Heading("Defects")] if result.defects else []
    for n, defect in enumerate(result.defects, 1):
        caption = f"Defect {n}: {defect}. The shape drawn is the simplest with that loss and position."
        if not defect.placed:
            caption += " One wire on the axis can't tell on which side it is."
        if defect.ruled_out:
            caption += f" These were tried in its place, and don't give the readings: {listed(defect.ruled_out)}."
        blocks.append(Plot(as_built.section(analysis, history, defect), caption))
    blocks += _shape(analysis)
    if history.probe:
        return [*blocks, _heat(analysis)]
    caption = "The fit is a sound pile of this size, with the mix and the soil free to vary."
    if result.look_again_h is not None:
        caption += " Beyond the last reading it is a forecast."
    return [
        *blocks,
        Heading("Temperature through time"),
        Plot(figures.histories(analysis, history), caption),
        _heat(analysis),
    ]


def _shape(analysis: Analysis) -> list[Block]:
    built, effective = analysis.result.as_built, analysis.result.effective_radius
    blocks: list[Block] = []
    if built:
        caption = (
            f"The shape that gives the readings holds {say(built.volume_m3[-1], 'volume')}. Its width is exaggerated."
        )
        if figures.hatched(analysis.result):
            caption += " At the hatched depths it is assumed, not measured."
        blocks += [Heading("The pile as built"), Plot(as_built.beside_the_logs(analysis, built), caption)]
    if not (built or effective):
        return blocks
    layout = analysis.cage.layout
    caption = _SIZES["panel" if layout == "panel" else "round"] if built else ""
    if effective:
        caption += (
            f" The effective radius is √(V/πL) × T / (the mean T), in °C{at_age(effective.time_h)}, for the "
            f"{'placed' if effective.volume_given else 'design'} volume of {say(effective.volume_m3, 'volume')} and a "
            f"mean of {say(effective.mean_c, 'temperature')}. It reads a change of soil or mix as a change of radius."
        )
    figure = as_built.radius_and_cover(analysis)
    heading = {"cage": "Radius and cover", "panel": "Thickness and cover", "axis": "Radius"}[layout]
    offset = "" if layout == "axis" else ", and the cage's largest offset"
    about = Text(f"The table gives the least value in each length{offset}.")
    return [*blocks, Heading(heading), Plot(figure, caption.strip()), about, _by_depth(analysis)]


def _by_depth(analysis: Analysis) -> Table:
    """The least radius and cover, and the largest offset, in each of a few lengths."""
    pile, result, steel = analysis.pile, analysis.result, analysis.thermal.steel_m
    built, effective = result.as_built, result.effective_radius
    unit = 1 / float(values(1, "length"))
    step = unit * next(each for each in (1, 2, 5, 10, 20, 50) if each * unit * _MOST_ROWS >= pile.length_m)
    tops = np.arange(0, pile.length_m - 0.25 * step, step)
    fine = np.linspace(0, pile.length_m, 1000)

    def column(depth_m: ArrayLike, metres: ArrayLike, extreme: np.ufunc = np.fmin) -> list[str]:
        row = np.searchsorted(tops, depth_m, "right").clip(1) - 1
        found = (extreme.reduce(np.array(metres, float)[row == n], initial=np.nan) for n in range(len(tops)))
        return ["–" if np.isnan(each) else number(each, "small") for each in found]

    size = "Design half thickness" if analysis.cage.layout == "panel" else "Design radius"
    columns = {size: column(fine, analysis.cage.edge_m(pile, fine))}
    if built:
        columns["As built"] = column(built.depth_m, result.where_seen(built.depth_m, built.radius_m))
    if effective:
        columns["Effective"] = column(effective.depth_m, np.array(effective.radius_m, float))
    if (source := built or effective) and analysis.cage.layout != "axis":
        columns["Cover"] = column(source.depth_m, np.maximum(np.array(source.cover_m, float) - steel, 0))
        columns["Offset"] = column(source.depth_m, result.where_seen(source.depth_m, source.offset_m), np.fmax)
    ends = [f"{end:g}" for end in values(np.append(tops, pile.length_m), "length").round(1)]
    lengths = [f"{top}–{bottom}" for top, bottom in pairwise(ends)]
    header = [f"Depth ({label('length')})", *(f"{name} ({label('small')})" for name in columns)]
    return Table(list(zip(lengths, *columns.values(), strict=True)), header)


def _heat(analysis: Analysis) -> Table:
    peak, mix, rows = analysis.result.peak, analysis.result.mix, []
    if peak:
        where = say(peak.depth_m, "length") + ("" if peak.time_h is None else f", {peak.time_h:g} h")
        rows.append(("Highest reading", f"{say(peak.measured_c, 'temperature')} at {where}"))
    if peak and peak.core_c is not None and peak.core_interval:
        within = span(*peak.core_interval, "temperature", 0)
        rows.append(("Highest in the core, estimated", f"{say(peak.core_c, 'temperature', 0)} ({within})"))
    if mix:
        cement = f"for {'the stated' if mix.cement_given else 'an assumed'} {say(mix.cement_kg_m3, 'binder')} of cement"
        low, high = (number(heat, "specific_heat") for heat in mix.q_max_interval)
        rows += [
            ("Final heat, Qmax", f"{say(mix.q_max_kj_kg, 'specific_heat')} ({low} to {high}), {cement}"),
            ("Time parameter, τ", "{:.1f} h ({:.1f} to {:.1f})".format(mix.tau_h, *mix.tau_interval)),
            ("Shape parameter, β", "{:.2f} ({:.2f} to {:.2f})".format(mix.beta, *mix.beta_interval)),
            ("Misfit", f"{say(mix.misfit_k, 'difference', 2)} rms"),
        ]
    return Table(rows)


def _limits(analysis: Analysis) -> list[Block]:
    rows = [
        (capitalised(limit.title), limit.amount(limit.limit), limit.found(), limit.outcome)
        for limit in analysis.result.limits
    ]
    body = Table(rows, ["Quantity", "Limit", "Worst value", "Outcome"]) if rows else Text("No limit was checked.")
    return [Heading("The specification's limits"), body]


def _unseen(analysis: Analysis) -> list[Block]:
    result = analysis.result
    items = [f"{span(part.top_m, part.bottom_m, 'length')}: {part.why}." for part in result.unseen]
    items = items or ["Working sensors reached every depth from the head to the toe."]
    if result.smallest_loss:
        items.append("An inclusion that is smaller than the scope says may have been missed. A thin one must be wider.")
    if result.snapshot and result.as_built is None:
        items.append("A defect in the core, or a small one between the tubes, barely changes the effective radius.")
    items.append("Faults that leave the cement in place, such as a crack or a cold joint, give no thermal signal.")
    rows = [(each.cause.capitalize(), each.wire, _depths(each), f"{each.readings:,}") for each in result.screened]
    dropped = (
        Table(rows, ["Screened out", "Wire", "Depths", "Readings"]) if rows else Text("No reading was screened out.")
    )
    return [Heading("What could not be seen"), Bullets(items), dropped]


def _depths(screened: Screened) -> str:
    depths = screened.depths_m
    if len(depths) > 4:
        return f"{len(depths)} sensors from {span(depths[0], depths[-1], 'length', 2)}"
    return ", ".join([*(number(depth, "length", 2) for depth in depths[:-1]), say(depths[-1], "length", 2)])


def _inputs(analysis: Analysis) -> list[Block]:
    pile, cage, history, concrete = analysis.pile, analysis.cage, analysis.history, analysis.pile.concrete
    rows = [("Section and length", f"{pile.section}, {say(pile.length_m, 'length', 2)}")]
    if analysis.result.head_m:
        side = "below" if analysis.result.head_m > 0 else "above"
        rows.append(("Head as tested", f"{say(abs(analysis.result.head_m), 'length', 2)} {side} the pile's own"))
    for part in pile.segments:
        what = (
            f"{say(part.diameter_m or pile.diameter_m, 'small')}{', cased' if part.casing else ''}, in {part.surround}"
        )
        rows.append((f"From {span(part.top_m, part.bottom_m, 'length', 2)}", what))
    given = [("Cement", concrete.cement_kg_m3, "binder"), ("Placing temperature", concrete.placing_c, "temperature")]
    for name, value, kind in [*given, ("Volume placed", concrete.volume_m3, "volume")]:
        rows.append((name, "not given" if value is None else say(value, kind)))
    wired = {
        "cage": f"a cage {say(2 * cage.radius_m, 'small')} across the wires, least cover {say(cage.cover_m, 'small')}",
        "panel": f"wires on its faces, with {say(cage.cover_m, 'small')} of cover",
        "axis": "one wire, on the axis",
    }[cage.layout]
    rows.append(("Wiring", wired if cage.length_m is None else f"{wired}, down to {say(cage.length_m, 'length')}"))
    if trucks := analysis.known.trucks:
        rows.append(
            ("Concreting log", f"{len(trucks)} trucks, {say(sum(each.volume_m3 for each in trucks), 'volume')}")
        )
    if analysis.result.instrument:
        rows.append(("Instrument", analysis.result.instrument))
    if history is not None:
        places = ["the axis" if np.isnan(turn) else f"{np.degrees(turn):.0f}°" for turn in cage.azimuth_rad]
        if cage.places_m is not None:
            places = [f"({number(at.real, 'length', 2)}, {say(at.imag, 'length', 2)})" for at in cage.places_m]
        rows.append(("Wires", ", ".join(f"{wire} at {at}" for wire, at in zip(history.wires, places, strict=True))))
        every = f", every {60 * history.interval_h:.0f} min" if np.isfinite(history.interval_h) else ""
        when = "{:.1f} to {:.1f} h after the pour".format(*history.span_h)
        if history.snapshot:
            when, every = "read once" + at_age(history.time_h(0)), ""
        elif history.probe:
            when, every = f"read by a probe at {listed([f'{hour:g}' for hour in history.hours])} h", ""
        apart = say(history.spacing_m, "length", 2)
        rows.append(("Readings", f"{history.alive.sum()} sensors {apart} apart, {when}{every}"))
    blocks: list[Block] = [Heading("Inputs"), Table([*rows, *provenance_rows(analysis.result.provenance)])]
    if analysis.courses:
        return [Heading("The fibre"), Plot(figures.fibre(analysis.courses), _LEGS), *blocks]
    return blocks
