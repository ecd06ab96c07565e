"""A pour's thermal control plan, as blocks."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np

from castwell.core.display import age, say
from castwell.report.blocks import (
    Banner,
    Block,
    Bullets,
    Heading,
    Plot,
    Report,
    Signatures,
    Table,
    Text,
    provenance_rows,
)
from castwell.slab.checking import Analysis
from castwell.slab.messages import CURVE, joined
from castwell.slab.prediction.pour import Pour
from castwell.slab.report import figures
from castwell.slab.report.terminal import limit_table

_METHOD = (
    "castwell solves the flow of heat through the section, with cement that hydrates faster where it is hotter, and "
    "then the stress along the member, with creep, autogenous shrinkage and external restraint. It doesn't model "
    "cooling pipes, drying, frost or reinforcement. The allowance for its error is {rise:.0f} % of the temperature "
    "rise, and {difference:.0f} % of the difference and the stress. The default allowances come from its "
    "errors on a few published field members, whose figures are second-hand. No stress was checked against "
    "a measurement. {curve} The plan supports an engineer's judgement, and claims conformity with no standard."
)


def report(analysis: Analysis) -> Report:
    """The control plan, in the units being shown."""
    result, pour, limits = analysis.result, analysis.pour, analysis.plan.given.limits
    places = figures.sensor_places(analysis.simulation.hourly)
    sensors = [[str(number), place.name, place.where] for number, place in enumerate(places, 1)]
    reasons, remarks = ([each.text for each in result.weighing(*own)] for own in (("fault", "doubt"), ("note",)))
    blocks: list[Block] = [Banner(result.verdict, f"{result.summary} {result.scope}", reasons)]
    notes: list[Block] = [Heading("Notes"), Bullets(remarks)] if remarks else []
    if result.changes:
        blocks += [Heading("Changes that would pass"), Text("Any one of these is enough.")]
        blocks.append(Bullets([change.text for change in result.changes]))
    blocks += [
        Heading("Limits"),
        limit_table(result),
        Heading("Control measures"),
        Table(list(_measures(analysis))),
        Heading("Sensors"),
        Table([*sensors, ["", "air", "in the shade beside the pour"]], ["No.", "Name in the log", "Position"]),
        Text("Fit a spare beside each sensor. Log every hour from the start of the pour until control ends."),
        Plot(figures.section(analysis, places), "The section when its core is hottest, and the sensors."),
        Heading("Temperatures"),
        *_measured(analysis),
        Plot(figures.temperatures(analysis), "Predicted, until control ends."),
        Heading("Stress and cracking"),
        Plot(
            figures.stresses(analysis),
            f"In the mean weather, until the core has cooled. Stress reaches {result.stress_ratio:.2f} of the tensile "
            f"strength with creep, which is what is judged, and {result.elastic_stress_ratio:.2f} without.",
        ),
        *notes,
        Heading("Basis of the prediction"),
        Table([*_basis(analysis), *provenance_rows(result.provenance)]),
        Text(
            _METHOD.format(rise=100 * limits.rise_allowance, difference=100 * limits.difference_allowance, curve=CURVE)
        ),
        Heading("Signatures"),
        Signatures([("Prepared by", ""), ("Accepted by", "")]),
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


def _measures(analysis: Analysis) -> Iterator[tuple[str, str]]:
    pour, result, limits = analysis.pour, analysis.result, analysis.plan.given.limits
    yield (
        "Placing temperature",
        f"{say(pour.placing_c, 'temperature')}. Check each load; a warmer pour needs a new plan.",
    )
    yield "Binder", f"{say(pour.mix.cement_kg_m3, 'binder')}, releasing {say(pour.heat_mj_m3, 'heat')} in 28 days"
    for cover in pour.covers:
        on = f"on by {age(cover.on_h)}" if cover.on_h else "on from the start"
        off = f"off at {_when(pour, cover.off_h)}" if cover.off_h else "left on"
        yield (
            f"{cover.name.capitalize()} on the {joined(cover.faces)}",
            f"{say(cover.resistance_m2k_w, 'resistance')}, {on}, {off}",
        )
    if bare := [face for face in pour.member.faces if not any(face in cover.faces for cover in pour.covers)]:
        yield "Not covered", f"the {joined(bare)}"
    if pour.covers:
        day = result.earliest_strip_day
        safe = f"{_when(pour, 24.0 * day)}. Strength for loads and props is a separate check." if day else "none"
        yield "Earliest safe stripping", safe
    difference, peak = say(limits.difference_k, "difference"), say(limits.peak_c, "temperature")
    expected = f" This is expected at {_when(pour, np.ceil(result.control_ends_h))}." if result.control_ends_h else ""
    waits = ", and no sooner than the covers may come off" if pour.covers else ""
    yield "Control ends", f"When the core is cooling and is within {difference} of the mean daily air{waits}.{expected}"
    yield (
        f"If the difference nears {difference}",
        "Add insulation to the coldest face and close gaps against the wind. Don't strip, and use no cold water.",
    )
    yield (
        f"If the core nears {peak}",
        "Tell the engineer. Cool any concrete still to be placed. Don't remove insulation to cool the core.",
    )


def _measured(analysis: Analysis) -> Iterator[Block]:
    if measured := analysis.result.measured:
        error = measured.peak_error_k or 0
        compared = f"{say(abs(error), 'difference')} {'above' if error > 0 else 'below'}"
        caption = f"Lines are predicted, and dots measured. So far the predicted peak is {compared} the measured one."
        yield Plot(figures.temperatures(analysis, analysis.readings), caption)


def _basis(analysis: Analysis) -> Iterator[tuple[str, str]]:
    pour, given = analysis.pour, analysis.plan.given.concrete
    mix, solid, member = pour.mix, pour.solid, pour.member
    blend = [
        f"{100 * share:.0f} % {name}" for name, share in (("fly ash", given.fly_ash), ("slag", given.slag)) if share
    ]
    source = f"estimated for Portland cement{' with ' + joined(blend) if blend else ''}"
    if given.mix or given.rate:
        source = f"from {given.mix.name}" if given.mix else f"the published {given.rate} rate"
    yield (
        "Hydration",
        f"{source}: {mix.q_max_kj_kg:.0f} kJ/kg in all, "
        f"τ {mix.tau_h:.1f} h, β {mix.beta:.2f}, {mix.activation_kj_mol:.0f} kJ/mol",
    )
    yield (
        "Thermal properties",
        f"{mix.conductivity_w_mk:g} W/(m K), {mix.capacity_mj_m3k:g} MJ/(m³ K), "
        f"expansion {1e6 * solid.expansion_per_k:g} × 10⁻⁶/K",
    )
    specified, tensile, modulus = (
        say(value, "stress") for value in (solid.specified_mpa, solid.tensile_mpa, round(solid.modulus_mpa, -2))
    )
    yield "At 28 days", f"specified strength {specified}, tensile strength {tensile}, modulus {modulus}"
    low, high = member.restraint_at(np.array([0.0, member.up_m]), solid.modulus_mpa)
    yield "External restraint", f"{low:.2f}" if low == high else f"{low:.2f} at the base, {high:.2f} at the top"
    yield "Placing", f"over {age(pour.duration_h)}" if pour.duration_h else "all at once"
    air = pour.weather.hourly(np.arange(168.0)).air_c
    span = " to ".join(dict.fromkeys(say(value, "temperature") for value in (air.min(), air.max())))
    sky = f", with the wind and sun of {pour.weather.source}" if pour.weather.source else ", in shade"
    yield "Air in the first week", f"{span}{sky}"
    if member.base != "air":
        yield "Ground at the start", say(pour.ground_c, "temperature")
    yield "Analysed for", age(analysis.result.analysed_until_h)
