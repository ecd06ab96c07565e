"""The most heat that a pour may release, what sets it, and what would move it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from castwell.concrete import strength
from castwell.slab.criteria import Limits, governing, usage
from castwell.slab.messages import LIMIT_NAMES
from castwell.slab.physics.arrays import Array
from castwell.slab.planning import Plan
from castwell.slab.pour import CUBE_OVER_CYLINDER, Pour
from castwell.slab.published.constants import PUBLISHED, Constants
from castwell.slab.published.limit import ACCEPTED, outside_study, published_band
from castwell.slab.result import Allowed, HeatLimit, Method, Sensitivity
from castwell.slab.search import Band, passing_band
from castwell.slab.simulation import simulate
from castwell.slab.stripping import earliest_strip_day
from castwell.slab.wording import SI, Units

LADDER = (0, 10, 30, 55, 85, 120, 170, 260, 520, 1000)
_STRIP_DAYS, _LATE_STRIP_DAYS = (7, 14, 28), (28, 60, 130)
LEANEST_KG_M3 = 200.0
"""Structural concrete is hardly made with less binder."""
NOT_PUBLISHED = "the published method covers only a slab on soil, with air and concrete from 0 to 50 °C."


def default_band(pour: Pour, limits: Limits, ladder: Sequence[float] = LADDER) -> Band:
    """The 28-day heats that meet every limit. The binder content changes, and nothing else does."""
    known: dict[float, float] = {}

    def used(heats: Array, _: object) -> Array:
        for heat in set(heats.flat) - known.keys():
            known[heat] = usage(pour.with_heat(heat), limits)
        return np.array([known[heat] for heat in heats.flat]).reshape(heats.shape)

    return passing_band(used, 1, ladder)


def as_published(pour: Pour) -> dict[str, float | str] | None:
    """The paper's six inputs for a slab on soil: the first week's mean weather, and every top cover left on."""
    air, film, _ = map(float, pour.weather.over_days(0, 7))
    covers = sum(cover.resistance_m2k_w for cover in pour.covers if "top" in cover.faces)
    values = (
        pour.member.up_m,
        1 / (1 / film + covers),
        air,
        pour.placing_c,
        pour.solid.specified_mpa * CUBE_OVER_CYLINDER,
    )
    row = {name: round(value, 6) for name, value in zip(ACCEPTED, values, strict=True)}
    fits = all(low <= row[name] <= high for name, (low, high) in ACCEPTED.items())
    return (
        {**row, "rate": pour.solid.rate} if fits and (pour.member.shape, pour.member.base) == ("slab", "soil") else None
    )


def published_limits(pours: Sequence[Pour], constants: Constants = PUBLISHED) -> list[tuple[Allowed | None, bool]]:
    """Each pour's published limit, if the method covers it, and whether it is outside the paper's range."""
    rows = {number: row for number, pour in enumerate(pours) if (row := as_published(pour))}
    found: list[tuple[Allowed | None, bool]] = [(None, True)] * len(pours)
    if rows:
        table = pd.DataFrame(rows.values())
        band = published_band(table, constants)
        for number, lowest, highest, outside in zip(rows, band.lowest, band.highest, outside_study(table), strict=True):
            found[number] = _allowed(pours[number], lowest, highest), bool(outside)
    return found


def _allowed(pour: Pour, lowest: float, highest: float) -> Allowed:
    """Rounded inward, so that the figures given pass."""
    if not np.isfinite(highest):
        lower = None if np.isnan(lowest) else lowest
        status = "none" if lower is None else "unbounded"
        return Allowed(status=status, heat_mj_m3=None, lowest_heat_mj_m3=lower, binder_kg_m3=None, governs=None)
    return Allowed(
        status="band" if lowest > 0 else "limit",
        heat_mj_m3=math.floor(10 * highest) / 10,
        lowest_heat_mj_m3=min(math.ceil(10 * lowest), math.floor(10 * highest)) / 10,
        binder_kg_m3=math.floor(1e3 * highest / pour.heat_kj_kg),
        governs="cracking",
    )


def find_limit(
    plan: Plan,
    *,
    method: Method = "default",
    sensitivity: bool = True,
    constants: Constants = PUBLISHED,
    units: Units = SI,
    published: tuple[Allowed | None, bool] | None = None,
) -> HeatLimit:
    """The allowed heat of one pour. ``published`` is its entry of `published_limits`, if that is at hand."""
    pour, limits = plan.pour, plan.given.limits
    beside, outside = published or published_limits([pour], constants)[0]
    notes = ["The published limit is outside the range that its paper studied."] if beside and outside else []
    extra: dict[str, object] = {}
    if method == "published":
        if beside is None:
            raise plan.error(NOT_PUBLISHED)
        allowed = beside
    else:
        allowed, day = _default_limit(pour, limits)
        if pour.has_untimed_covers and day is None and plan.given.surface_w_m2k is None:
            pour, allowed, day = _strippable(pour, limits) or (pour, allowed, day)
        extra = {"cracking_probability": limits.probability, "published": beside, "earliest_strip_day": day}
        if plan.pour.has_untimed_covers and allowed.heat_mj_m3 and (day is None or day > max(_STRIP_DAYS)):
            notes.insert(0, "A mix at this limit stays covered for long. Give a stripping time to get its own limit.")
        if allowed.heat_mj_m3 and simulate(pour.with_heat(allowed.heat_mj_m3)).hourly.freezes_h is not None:
            notes.insert(0, "Even at this heat the young concrete freezes, so the pour fails. Add covers or heating.")
    moved = _sensitivities(pour, limits, allowed, method, constants, units) if sensitivity else ()
    notes = [*_explanations(pour, allowed, units), *notes]
    found = {"name": pour.name, "method": method, "sensitivity": moved, "notes": notes}
    return HeatLimit.model_validate(dict(allowed) | extra | found)


def _default_limit(pour: Pour, limits: Limits) -> tuple[Allowed, int | None]:
    """With the earliest day to strip a mix at the limit."""
    lowest, highest, kindest = (float(value[0]) for value in default_band(pour, limits))
    allowed = _allowed(pour, lowest, highest)
    if allowed.status != "unbounded":
        at_edge = pour.with_heat(kindest if np.isnan(highest) else highest)
        allowed = allowed.model_copy(update={"governs": governing(at_edge, limits)})
    binder = allowed.binder_kg_m3
    return allowed, None if binder is None else earliest_strip_day(pour.with_binder(binder), limits)


def _strippable(pour: Pour, limits: Limits) -> tuple[Pour, Allowed, int | None] | None:
    """Where the limit holds only if the covers never come off: the best limit with covers that do."""
    on_h = max(cover.on_h for cover in pour.last_covers)
    timed = {day: pour.stripped_at(24.0 * day) for day in _LATE_STRIP_DAYS if 24 * day > on_h}
    heats = {day: np.nan_to_num(default_band(each, limits).highest[0]) for day, each in timed.items()}
    if not any(heats.values()):
        return None
    best = max(heats, key=heats.__getitem__)
    allowed, day = _default_limit(timed[best], limits)
    return timed[best], allowed, day or best


def _explanations(pour: Pour, allowed: Allowed, units: Units) -> Iterator[str]:
    colder = pour.placing_c < max(pour.ground_c, float(pour.weather.over_days(0, 1).air_c)) - 3
    cause = " The concrete is placed colder than the ground or the air, which warm its faces first." * colder
    if allowed.status == "none":
        name = LIMIT_NAMES[allowed.governs or "cracking"]
        yield f"No heat passes: whatever the binder content, the limit on the {name} is broken.{cause}"
    if allowed.lowest_heat_mj_m3:
        yield f"Less heat than {units(allowed.lowest_heat_mj_m3, 'heat')} fails too.{cause}"
    if allowed.status == "unbounded":
        yield f"No limit was found: {units(LADDER[-1], 'heat')}, far more than any concrete releases, still passes."
    if allowed.binder_kg_m3 is not None and allowed.binder_kg_m3 < LEANEST_KG_M3:
        yield "That is too little binder for structural concrete. Change the covers, the kind of binder or the pour."


def _variants(pour: Pour, limits: Limits, method: Method, units: Units) -> Iterator[tuple[str, str, Pour, Limits]]:
    member, solid, weather = pour.member, pour.solid, pour.weather
    side = "across_m" if member.shape == "wall" else "up_m"
    step = 0.25 if member.thickness_m >= 0.75 else -0.25
    resized = replace(member, **{side: getattr(member, side) - step})
    yield (
        "thickness",
        f"{units(abs(step), 'length')} {'less' if step > 0 else 'more'}",
        replace(pour, member=resized),
        limits,
    )

    five = units(5, "difference")
    shift, word = (-5, "cooler") if pour.placing_c >= 10 else (5, "warmer")
    yield "placing temperature", f"{five} {word}", replace(pour, placing_c=pour.placing_c + shift), limits
    colder = replace(weather, record=weather.record._replace(air_c=weather.record.air_c - 5))
    yield "air and ground", f"{five} colder", replace(pour, weather=colder, ground_c=pour.ground_c - 5), limits
    yield "insulation", f"{units(0.5, 'resistance')} more", pour.insulated(0.5), limits

    old, new = solid.specified_mpa, solid.specified_mpa + 5
    tensile = solid.tensile_mpa * strength.tensile_strength(new) / strength.tensile_strength(old)
    modulus = solid.modulus_mpa * strength.modulus(new) / strength.modulus(old)
    stronger = replace(solid, specified_mpa=new, tensile_mpa=tensile, modulus_mpa=modulus)
    yield "strength", f"{units(5, 'stress')} more", replace(pour, solid=stronger), limits
    if method == "published":
        other = replace(solid, rate="slow" if solid.rate == "normal" else "normal")
        yield "rate", other.rate, replace(pour, solid=other), limits
        return

    for day in _STRIP_DAYS if pour.covers else ():
        if max(cover.on_h for cover in pour.last_covers) < 24 * day != pour.last_covers[0].off_h:
            yield "stripping", f"on day {day}", pour.stripped_at(24.0 * day), limits
    yield "hydration", "half as fast", replace(pour, mix=replace(pour.mix, tau_h=2 * pour.mix.tau_h)), limits
    windier = replace(weather, record=weather.record._replace(film_w_m2k=weather.record.film_w_m2k * 1.5))
    yield "wind", "film coefficient × 1.5", replace(pour, weather=windier), limits
    held = min(float(member.restraint_at(np.zeros(1), solid.modulus_mpa)[0]) + 0.1, 1)
    yield "restraint", f"{held:.2f} throughout", replace(pour, member=replace(member, restraint=held)), limits
    calmer = replace(solid, expansion_per_k=0.9 * solid.expansion_per_k)
    yield "thermal expansion", "10 % less", replace(pour, solid=calmer), limits
    doubled = limits.model_copy(update={"probability": min(2 * limits.probability, 1)})
    yield "allowed chance of cracking", "doubled", pour, doubled


def _sensitivities(
    pour: Pour, limits: Limits, allowed: Allowed, method: Method, constants: Constants, units: Units
) -> list[Sensitivity]:
    """One change at a time, with the largest effect first."""
    base, variants = allowed.heat_mj_m3, list(_variants(pour, limits, method, units))
    if method == "published":
        answers = [answer for answer, _ in published_limits([variant[2] for variant in variants], constants)]
    else:
        answers = [_nearby(changed, held, base) for _, _, changed, held in variants]
    moved = []
    for (name, change, _, _), answer in zip(variants, answers, strict=True):
        if answer is not None:
            heat = answer.heat_mj_m3
            shift = None if heat is None or base is None else heat - base
            moved.append(Sensitivity(input=name, change=change, heat_mj_m3=heat, shift_mj_m3=shift))
    return sorted(moved, key=lambda each: -abs((each.heat_mj_m3 or 0) - (base or 0)))


def _nearby(pour: Pour, limits: Limits, heat: float | None) -> Allowed:
    """The upper limit, sought first near a known one."""
    band = default_band(pour, limits, (0.7 * heat, 1.4 * heat)) if heat else None
    if band is None or not np.isfinite(band.highest[0]):
        band = default_band(pour, limits)
    return _allowed(pour, band.lowest[0], band.highest[0])
