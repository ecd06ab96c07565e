"""A pour's thermal control plan, as blocks. The report that holds them adds the firm's heading and the signatures."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np

from castwell.core.display import age, current_system, label, say, span, values
from castwell.report.blocks import Banner, Block, Bullets, Heading, Plot, Report, Table, Text, provenance_rows
from castwell.slab.checking import PourAnalysis
from castwell.slab.messages import CURVE, bars_in_words, joined
from castwell.slab.prediction.pour import Pour
from castwell.slab.report import figures, tables

_METHOD = (
    "castwell solves the flow of heat through the section, with cement that hydrates faster where it is hotter. "
    "{cracking} The allowance for its error is {rise:.0f} % of the temperature rise, and {difference:.0f} % of the "
    "difference and the stress. The default allowances come from its errors on a few published field members, whose "
    "figures are second-hand. No stress or crack was checked against a measurement. The plan supports an engineer's "
    "judgement, and claims conformity with no standard."
)
_BY_CHANCE = f"It then finds the stress along the member, with creep, autogenous shrinkage and restraint. {CURVE}"
_BY_WIDTH = (
    "The restrained strains follow CIRIA C660 as recalled, and the crack widths and the least steel follow the "
    "Eurocode 2 approach. Loads on the member are left out."
)


def report(analysis: PourAnalysis) -> Report:
    """The control plan, in the units being shown."""
    result, pour, limits = analysis.result, analysis.planned, analysis.limits
    reasons, remarks = ([each.text for each in result.weighing(*own)] for own in (("fault", "doubt"), ("note",)))
    blocks: list[Block] = [Banner(result.verdict, f"{result.summary} {result.scope}", reasons)]
    if result.changes:
        blocks += [Heading("Changes that would pass"), Text("Any one of these is enough. The smallest comes first.")]
        blocks.append(Bullets([change.text for change in result.changes]))
    blocks += [Heading("Limits"), tables.limits(result)]
    if len(result.faces) > 1:
        blocks.append(tables.faces(result))
    blocks += [
        Heading("Control measures"),
        Table([*_works(analysis), *_actions(analysis)]),
        *_sensors(analysis),
        Heading("Temperatures"),
        *_temperatures(analysis),
        *_cracking(analysis),
    ]
    if remarks:
        blocks += [Heading("Notes"), Bullets(remarks)]
    method = _METHOD.format(
        cracking=_BY_WIDTH if result.cracks else _BY_CHANCE,
        rise=100 * limits.rise_allowance,
        difference=100 * limits.difference_allowance,
    )
    blocks += [
        Heading("Basis of the prediction"),
        Table([*_basis(analysis), *provenance_rows(result.provenance)]),
        Text(method),
    ]
    start = f", starting {pour.start:%Y-%m-%d %H:%M}" if pour.start else ""
    return Report(f"Thermal control plan: {pour.name}", f"{_member(pour)}{start}", blocks)


def _member(pour: Pour) -> str:
    member = pour.member
    size = " × ".join(say(side, "length", 2) for side in (member.across_m, member.up_m) if side)
    where = "" if member.shape == "column" else ", suspended" if member.base == "air" else f", on {member.base}"
    return f"{member.shape.capitalize()}, {size}{'' if member.across_m else ' thick'}{where}"


def _when(pour: Pour, hours: float) -> str:
    return age(hours) + (f" ({pour.start + timedelta(hours=hours):%Y-%m-%d %H:%M})" if pour.start else "")


def _blend(analysis: PourAnalysis) -> str:
    given = analysis.plan.given.concrete
    shares = (("fly ash", given.fly_ash), ("slag", given.slag))
    parts = [f"{100 * share:.0f} % {name}" for name, share in shares if share]
    return f" with {joined(parts)}" if parts else ""


def _works(analysis: PourAnalysis) -> Iterator[tuple[str, str]]:
    """What the contractor builds and does."""
    pour, in_lifts = analysis.planned, len(analysis.planned.lifts) > 1
    placing = say(pour.placing_c, "temperature")
    yield "Placing temperature", f"{placing}. Check each load; a warmer pour needs a new plan."
    binder = say(pour.mix.cement_kg_m3, "binder") + _blend(analysis)
    yield "Binder", f"{binder}, releasing {say(pour.heat_mj_m3, 'heat')} in 28 days"
    if pour.bars:
        yield "Reinforcement", f"At least {bars_in_words(pour.bars)}, in both directions"
    for number, lift in enumerate(pour.lifts if in_lifts else (), 1):
        height, warm = say(lift.share * pour.member.up_m, "length", 2), pour.placing_c + lift.warmer_k
        yield f"Lift {number}", f"{height} high, placed at {say(warm, 'temperature')} from {_when(pour, lift.start_h)}"
    yield from _pipes(analysis)
    for cover in pour.covers:
        on = f"on by {age(cover.on_h)}" if cover.on_h else "on from the start"
        if in_lifts and "top" in cover.faces:
            on += " on each lift in turn"
        off = f"off at {_when(pour, cover.off_h)}" if cover.off_h else "left on"
        thickness = f"{say(cover.thickness_m, 'small')} thick, " if cover.thickness_m else ""
        yield (
            f"{cover.name.capitalize()} on the {joined(cover.faces)}",
            f"{thickness}{say(cover.resistance_m2k_w, 'resistance')}, {on}, {off}",
        )
    if bare := [face for face in pour.member.faces if not any(face in cover.faces for cover in pour.covers)]:
        yield "Not covered", f"The {joined(bare)}"
    if day := analysis.result.earliest_strip_day:
        yield "Earliest safe stripping", f"{_when(pour, 24.0 * day)}. Strength for loads and props is a separate check."


def _pipes(analysis: PourAnalysis) -> Iterator[tuple[str, str]]:
    pour, cooling = analysis.planned, analysis.result.cooling
    if (pipes := pour.pipes) is None or cooling is None:
        return
    layers = "one layer" if cooling.layers == 1 else f"{cooling.layers} evenly spaced layers"
    yield (
        "Cooling pipes",
        f"{say(pipes.diameter_m, 'small')} pipes, {say(pipes.spacing_m, 'length', 2)} apart in {layers}, in circuits "
        f"no longer than {say(pipes.length_m, 'length', 0)}. Test them for leaks before the pour.",
    )
    on = f"from {age(pipes.on_h)}" if pipes.on_h else "as soon as concrete covers a pipe"
    off = f"its lift is {age(cooling.off_h)} old" if len(pour.lifts) > 1 else _when(pour, cooling.off_h)
    yield (
        "Water",
        f"{say(pipes.flow_l_min, 'flow')} in each circuit, at {say(pipes.inlet_c, 'temperature')}. It runs {on}, until "
        f"{off}. A circuit carries off up to {say(cooling.power_kw, 'power')}.",
    )


def _actions(analysis: PourAnalysis) -> Iterator[tuple[str, str]]:
    """When control ends, and what to do near a limit."""
    pour, ends_h, limits = analysis.planned, analysis.result.control_ends_h, analysis.limits
    difference, peak = say(limits.difference_k, "difference"), say(limits.peak_c, "temperature")
    expected = f" This is expected at {_when(pour, np.ceil(ends_h))}." if ends_h else ""
    waits = ", and no sooner than the covers may come off" if pour.covers else ""
    yield "Control ends", f"When the core is cooling and is within {difference} of the mean daily air{waits}.{expected}"
    yield (
        f"If the difference nears {difference}",
        "Add insulation to the coldest face and close gaps against the wind. Don't strip, and put no cold water on it.",
    )
    water = " Raise the flow in the pipes." if pour.pipes else ""
    yield (
        f"If the core nears {peak}",
        f"Tell the engineer. Cool any concrete still to be placed.{water} Don't remove insulation to cool the core.",
    )


def _sensors(analysis: PourAnalysis) -> Iterator[Block]:
    places = figures.sensor_places(analysis)
    rows = [[str(number), place.name, place.where] for number, place in enumerate(places, 1)]
    midway = " Put the core's sensors midway between pipes, near an outlet." if analysis.planned.pipes else ""
    yield Heading("Sensors")
    yield Table([*rows, ["", "air", "in the shade beside the pour"]], ["No.", "Name in the log", "Position"])
    yield Text(f"Fit a spare beside each sensor. Log every hour from the start of the pour until control ends.{midway}")
    yield Plot(figures.section(analysis, places), "The highest temperature that each point reaches, and the sensors.")


def _temperatures(analysis: PourAnalysis) -> Iterator[Block]:
    result, forecast = analysis.result, analysis.forecast
    if forecast:
        yield tables.forecast(forecast, result.earliest_strip_day)
    if result.measured:
        error = result.measured.peak_error_k or 0
        lines = "are fitted to the readings, with the forecast's 90 % interval shaded" if forecast else "are predicted"
        caption = (
            f"Dots are measured. Lines {lines}. So far, the plan's own prediction of the peak is "
            f"{say(abs(error), 'difference')} {'above' if error > 0 else 'below'} the measured one."
        )
        yield Plot(figures.temperatures(analysis, logged=True), caption)
    yield Plot(figures.temperatures(analysis), f"{'Forecast' if forecast else 'Predicted'}, until control ends.")
    if len(result.lifts) > 1:
        yield tables.lifts(result)


def _cracking(analysis: PourAnalysis) -> Iterator[Block]:
    result = analysis.result
    if result.cracks:
        yield Heading("Crack control")
        yield from tables.cracks(result.cracks)
        yield Plot(figures.crack_widths(analysis), "The widest crack that these bars allow at each spacing.")
        return
    yield Heading("Stress and cracking")
    yield Plot(
        figures.stresses(analysis),
        f"In the mean weather, until the core has cooled. Stress reaches {result.stress_ratio:.2f} of the tensile "
        f"strength with creep, which is what is judged, and {result.elastic_stress_ratio:.2f} without.",
    )


def _basis(analysis: PourAnalysis) -> Iterator[tuple[str, str]]:
    pour, given = analysis.planned, analysis.plan.given.concrete
    mix, solid, member = pour.mix, pour.solid, pour.member
    source = f"Estimated for Portland cement{_blend(analysis)}"
    if given.mix or given.rate:
        source = "As given for this mix" if given.mix else f"The published {given.rate} rate"
    later = f"; {100 * mix.slow_share:.0f} % of it comes {mix.slow_ratio:.1f} times later" if mix.slow_share else ""
    yield (
        "Hydration",
        f"{source}: {say(mix.q_max_kj_kg, 'specific_heat')} in all, τ {mix.tau_h:.1f} h, β {mix.beta:.2f}, "
        f"{mix.activation_kj_mol:.0f} kJ/mol{later}",
    )
    per_degree, degree = (1 / 1.8, "°F") if current_system() == "us" else (1, "K")
    yield (
        "Thermal properties",
        f"{say(mix.conductivity_w_mk, 'conductivity')}, {say(mix.capacity_mj_m3k, 'heat_capacity')}, "
        f"expansion {1e6 * per_degree * solid.expansion_per_k:.1f} × 10⁻⁶/{degree}",
    )
    specified, tensile = (say(value, "stress") for value in (solid.specified_mpa, solid.tensile_mpa))
    modulus = f"{float(format(values(solid.modulus_mpa, 'stress'), '.3g')):.0f} {label('stress')}"
    yield "At 28 days", f"Specified strength {specified}, tensile strength {tensile}, modulus {modulus}"
    low, high = member.restraint_at(np.array([0.0, member.up_m]), solid.modulus_mpa)
    yield "External restraint", f"{low:.2f}" if low == high else f"{low:.2f} at the base, {high:.2f} at the top"
    yield "Placing", f"Over {age(pour.duration_h)}" if pour.duration_h else "All at once"
    air = pour.weather.hourly(np.arange(168.0)).air_c
    sky = "with the wind and sun of the site's weather record" if pour.weather.has_sky else "in shade"
    extremes = span(air.min(), air.max(), "temperature") if np.ptp(air) else say(air[0], "temperature")
    yield "Air in the first week", f"{extremes}, {sky}"
    if member.base != "air":
        yield "Ground at the start", say(pour.ground_c, "temperature")
    yield "Analysed for", age(analysis.result.analysed_until_h)
