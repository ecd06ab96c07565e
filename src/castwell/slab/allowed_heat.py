"""The most heat that a pour may release, what sets it, and what would move it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from castwell.concrete import strength
from castwell.core.display import System, say, showing, track
from castwell.core.errors import InputError
from castwell.core.reasons import Message
from castwell.slab import messages
from castwell.slab.config import LimitsDescription
from castwell.slab.io.pour_file import PourPlan
from castwell.slab.io.pour_table import KEYS, plan_from
from castwell.slab.messages import LIMIT_NAMES
from castwell.slab.physics.arrays import Array
from castwell.slab.prediction.pour import CUBE_OVER_CYLINDER, Pour
from castwell.slab.prediction.simulation import simulate
from castwell.slab.published.constants import PUBLISHED, Constants
from castwell.slab.published.limit import ACCEPTED, checked, outside_study, published_band
from castwell.slab.result import Allowed, HeatLimit, LimitShift, Method
from castwell.slab.rules import earliest_strip_day, governing, usage
from castwell.slab.search import Band, passing_band

LADDER = (0, 10, 30, 55, 85, 120, 170, 260, 520, 1000)
_STRIP_DAYS, _LATE_STRIP_DAYS = (7, 14, 28), (28, 60, 130)
_OPTIONS = {"thickness_m": "thickness", "surface_w_m2k": "surface", "air_c": "air", "placing_c": "placing"}
_PLACED_COLD_K = 3.0  # below the ground or the air, from where their warmth may be what stresses the concrete
LEANEST_KG_M3 = 200.0
"""Structural concrete is hardly made with less binder."""


def default_band(pour: Pour, limits: LimitsDescription, ladder: Sequence[float] = LADDER) -> Band:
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
    plain = (pour.member.shape, pour.member.base, len(pour.lifts), pour.pipes) == ("slab", "soil", 1, None)
    fits = all(low <= row[name] <= high for name, (low, high) in ACCEPTED.items())
    return {**row, "rate": pour.solid.rate} if fits and plain else None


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
    plan: PourPlan,
    *,
    method: Method = "default",
    sensitivity: bool = True,
    constants: Constants = PUBLISHED,
    units: System = "si",
    published: tuple[Allowed | None, bool] | None = None,
) -> HeatLimit:
    """The most heat that one pour may release in 28 days, and the binder content that this means.

    Parameters
    ----------
    plan
        The pour, from `read_plan`. Its own binder content is not needed.
    method
        ``default`` holds the pour to its limits. ``published`` lets elastic stress reach the tensile strength.
    sensitivity
        Whether to find the limit again after each of about a dozen changes.
    constants
        Those of the published method.
    units
        Those of the sentences. Numbers are always metric.
    published
        The pour's entry of `published_limits`, if that is at hand.
    """
    pour, limits = plan.pour, plan.given.limits
    beside, outside = published or published_limits([pour], constants)[0]
    said = [messages.OUTSIDE_PAPER()] if beside and outside else []
    extra: dict[str, object] = {}
    if method == "published":
        if beside is None:
            raise plan.refusal(messages.NOT_PUBLISHED())
        allowed = beside
    else:
        allowed, day = _default_limit(pour, limits)
        if pour.has_untimed_covers and day is None and plan.given.surface_w_m2k is None:
            pour, allowed, day = _strippable(pour, limits) or (pour, allowed, day)
        extra = {
            "cracking_probability": None if pour.bars else limits.probability,
            "published": beside,
            "earliest_strip_day": day,
        }
        if plan.pour.has_untimed_covers and allowed.heat_mj_m3 and (day is None or day > max(_STRIP_DAYS)):
            said.insert(0, messages.COVERED_LONG())
        if allowed.heat_mj_m3 and simulate(pour.with_heat(allowed.heat_mj_m3)).hourly.freezes_h is not None:
            said.insert(0, messages.FREEZES_AT_LIMIT())
    with showing(units):
        moved = _sensitivities(pour, limits, allowed, method, constants) if sensitivity else ()
        said = [*_explanations(pour, allowed), *said, *pour.weather.messages]
    found = {"name": pour.name, "method": method, "sensitivity": moved, "messages": said, "notes": [*map(str, said)]}
    return HeatLimit.model_validate(dict(allowed) | extra | found)


def _default_limit(pour: Pour, limits: LimitsDescription) -> tuple[Allowed, int | None]:
    """With the earliest day to strip a mix at the limit."""
    lowest, highest, safest = (float(value[0]) for value in default_band(pour, limits))
    allowed = _allowed(pour, lowest, highest)
    if allowed.status != "unbounded":
        at_edge = pour.with_heat(safest if np.isnan(highest) else highest)
        allowed = allowed.model_copy(update={"governs": governing(at_edge, limits)[0]})
    binder = allowed.binder_kg_m3
    return allowed, None if binder is None else earliest_strip_day(pour.with_binder(binder), limits)


def _strippable(pour: Pour, limits: LimitsDescription) -> tuple[Pour, Allowed, int | None] | None:
    """Where the limit holds only if the covers never come off: the best limit with covers that do."""
    timed = {day: pour.stripped_at(24.0 * day) for day in _LATE_STRIP_DAYS if 24 * day > pour.covered_h}
    heats = {day: np.nan_to_num(default_band(each, limits).highest[0]) for day, each in timed.items()}
    if not any(heats.values()):
        return None
    best = max(heats, key=heats.__getitem__)
    allowed, day = _default_limit(timed[best], limits)
    return timed[best], allowed, day or best


def _explanations(pour: Pour, allowed: Allowed) -> Iterator[Message]:
    if allowed.status == "none":
        yield messages.NO_HEAT_PASSES(name=LIMIT_NAMES[allowed.governs or "cracking"])
    if allowed.lowest_heat_mj_m3:
        yield messages.LESS_FAILS(heat_mj_m3=allowed.lowest_heat_mj_m3)
    around_c = max(pour.ground_c, float(pour.weather.over_days(0, 1).air_c))
    if (allowed.status == "none" or allowed.lowest_heat_mj_m3) and pour.placing_c < around_c - _PLACED_COLD_K:
        yield messages.PLACED_COLD()
    if allowed.status == "unbounded":
        yield messages.UNBOUNDED(heat_mj_m3=LADDER[-1])
    if allowed.binder_kg_m3 is not None and allowed.binder_kg_m3 < LEANEST_KG_M3:
        yield messages.TOO_LEAN()


def _variants(
    pour: Pour, limits: LimitsDescription, method: Method
) -> Iterator[tuple[str, str, Pour, LimitsDescription]]:
    member, solid, weather = pour.member, pour.solid, pour.weather
    side = "across_m" if member.shape == "wall" else "up_m"
    step = 0.25 if member.thickness_m >= 0.75 else -0.25
    resized = replace(member, **{side: getattr(member, side) - step})
    yield (
        "thickness",
        f"{say(abs(step), 'length', 2)} {'less' if step > 0 else 'more'}",
        replace(pour, member=resized),
        limits,
    )

    five = say(5, "difference", 0)
    shift, word = (-5, "cooler") if pour.placing_c >= 10 else (5, "warmer")
    yield "placing temperature", f"{five} {word}", replace(pour, placing_c=pour.placing_c + shift), limits
    colder = replace(weather, record=weather.record._replace(air_c=weather.record.air_c - 5))
    yield "air and ground", f"{five} colder", replace(pour, weather=colder, ground_c=pour.ground_c - 5), limits
    yield "insulation", f"{say(0.5, 'resistance')} more", pour.insulated(0.5), limits

    old, new = solid.specified_mpa, solid.specified_mpa + 5
    tensile = solid.tensile_mpa * strength.tensile_strength(new) / strength.tensile_strength(old)
    modulus = solid.modulus_mpa * strength.modulus(new) / strength.modulus(old)
    stronger = replace(solid, specified_mpa=new, tensile_mpa=tensile, modulus_mpa=modulus)
    yield "strength", f"{say(5, 'stress')} more", replace(pour, solid=stronger), limits
    if method == "published":
        other = replace(solid, rate="slow" if solid.rate == "normal" else "normal")
        yield "rate", other.rate, replace(pour, solid=other), limits
        return

    for day in _STRIP_DAYS if pour.covers else ():
        if pour.covered_h < 24 * day != pour.last_covers[0].off_h:
            yield "stripping", f"on day {day}", pour.stripped_at(24.0 * day), limits
    yield "hydration", "half as fast", replace(pour, mix=replace(pour.mix, tau_h=2 * pour.mix.tau_h)), limits
    windier = replace(weather, record=weather.record._replace(film_w_m2k=weather.record.film_w_m2k * 1.5))
    yield "wind", "film coefficient × 1.5", replace(pour, weather=windier), limits
    held = min(float(member.restraint_at(np.zeros(1), solid.modulus_mpa)[0]) + 0.1, 1)
    yield "restraint", f"{held:.2f} throughout", replace(pour, member=replace(member, restraint=held)), limits
    calmer = replace(solid, expansion_per_k=0.9 * solid.expansion_per_k)
    yield "thermal expansion", "10 % less", replace(pour, solid=calmer), limits
    if pour.bars:
        return
    doubled = limits.model_copy(update={"probability": min(2 * limits.probability, 1)})
    yield "allowed chance of cracking", "doubled", pour, doubled


def _sensitivities(
    pour: Pour, limits: LimitsDescription, allowed: Allowed, method: Method, constants: Constants
) -> list[LimitShift]:
    """One change at a time, with the largest effect first."""
    base, variants = allowed.heat_mj_m3, list(_variants(pour, limits, method))
    if method == "published":
        answers = [answer for answer, _ in published_limits([variant[2] for variant in variants], constants)]
    else:
        answers = [_nearby(changed, held, base) for _, _, changed, held in variants]
    moved = []
    for (name, change, _, _), answer in zip(variants, answers, strict=True):
        if answer is not None:
            heat = answer.heat_mj_m3
            shift = None if heat is None or base is None else heat - base
            moved.append(LimitShift(input=name, change=change, heat_mj_m3=heat, shift_mj_m3=shift))
    return sorted(moved, key=lambda each: -abs((each.heat_mj_m3 or 0) - (base or 0)))


def _nearby(pour: Pour, limits: LimitsDescription, heat: float | None) -> Allowed:
    """The upper limit, sought first near a known one."""
    band = default_band(pour, limits, (0.7 * heat, 1.4 * heat)) if heat else None
    if band is None or not np.isfinite(band.highest[0]):
        band = default_band(pour, limits)
    return _allowed(pour, band.lowest[0], band.highest[0])


def heat_limit(
    table: pd.DataFrame, method: Method = "default", *, probability: float = 0.05, constants: Constants = PUBLISHED
) -> Array:
    """The largest 28-day heat that passes, in MJ/m³, for each slab on soil.

    Parameters
    ----------
    table
        The columns ``thickness_m``, ``surface_w_m2k`` (the top's heat transfer coefficient once it is covered),
        ``air_c``, ``placing_c``, ``strength_class`` (B, in MPa) and ``rate`` (fast, normal or slow).
    method
        ``published`` lets elastic stress reach the tensile strength. ``default`` holds the chance of cracking to
        ``probability`` and the temperatures to castwell's default limits, with the model's error allowed for.
    constants
        The published method's. The default method takes its three rates and its pace of placing from them.

    Returns
    -------
    NaN where no heat passes, and infinity where 1000 MJ/m³ still does. Less heat than the limit can fail too, where
    cold concrete meets hot ground: `find_limit` gives both ends of such a band.
    """
    if method == "published":
        return published_band(table, constants).highest
    if method != "default":
        raise messages.NO_SUCH_METHOD(method=method)
    limits = []
    for label, row in track(zip(table.index, checked(table).to_dict("records"), strict=True), "Slabs", len(table)):
        options = {name: f"{row[column]:.10g} {KEYS[name].unit}" for column, name in _OPTIONS.items()}
        others = {
            "strength_class": row["strength_class"],
            "rate": row["rate"],
            "probability": f"{100 * probability:g} %",
        }
        try:
            plan = plan_from(None, options | others, constants)
        except InputError as error:
            raise error.at(None, f"row {label}: {error.place}") from None
        limits.append(default_band(plan.pour, plan.given.limits).highest[0])
    return np.array(limits, dtype=float)
