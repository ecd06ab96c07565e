"""Holding a pile against the user's specification."""

import numpy as np

from castwell.core.display import say
from castwell.core.limits import Limit
from castwell.core.pile import Pile
from castwell.thermal.config import Limits
from castwell.thermal.result import CageProfile, EffectiveRadius, Peak


def hold(
    limits: Limits, pile: Pile, peak: Peak, practice: EffectiveRadius | None, cage: CageProfile | None
) -> tuple[tuple[Limit, ...], list[str]]:
    """Each limit against its worst value, and a reason for any limit that nothing could be held against."""
    held, unjudged = [], []
    if limits.max_c is not None:
        for name, value in (
            ("peak temperature at the wires", peak.measured_c),
            ("peak temperature in the core", peak.core_c),
        ):
            if value is not None:
                held.append(Limit(name=name, unit="°C", limit=limits.max_c, value=value, met=value <= limits.max_c))
    if limits.min_cover_m is not None and cage is not None:
        held += _least("cover", cage.depth_m, np.array(cage.cover_m, float), limits.min_cover_m)
    if practice is None:
        if any(limit is not None for limit in (limits.min_radius_m, limits.max_radius_loss, limits.min_cover_m)):
            unjudged.append("The limits on radius and cover need an effective radius, which this record doesn't give.")
        return tuple(held), unjudged
    depth, radius = practice.depth_m, np.array(practice.radius_m, float)
    if limits.min_cover_m is not None:
        held += _least("cover by effective radius", depth, np.array(practice.cover_m, float), limits.min_cover_m)
    if limits.min_radius_m is not None:
        held += _least("effective radius", depth, radius, limits.min_radius_m)
    if limits.max_radius_loss is not None:
        lost = 100 * (1 - radius / pile.profile(depth).radius_m)
        worst, most = int(np.nanargmax(lost)), 100 * limits.max_radius_loss
        value, met = lost[worst], lost[worst] <= most
        held.append(
            Limit(name="loss of effective radius", unit="%", limit=most, value=value, depth_m=depth[worst], met=met)
        )
    return tuple(held), unjudged


def _least(name: str, depth_m: tuple[float, ...], values: np.ndarray, limit: float) -> list[Limit]:
    if np.isnan(values).all():
        return []
    worst = int(np.nanargmin(values))
    return [
        Limit(name=name, unit="m", limit=limit, value=values[worst], depth_m=depth_m[worst], met=values[worst] >= limit)
    ]


def quantity(value: float, unit: str) -> str:
    return f"{value:.1f} %" if unit == "%" else say(value, "small" if unit == "m" else "temperature")


def worst_value(limit: Limit) -> str:
    return quantity(limit.value, limit.unit) + ("" if limit.depth_m is None else f" at {say(limit.depth_m, 'length')}")


def breaches(held: tuple[Limit, ...]) -> list[str]:
    return [
        f"The {limit.name} is {worst_value(limit)}, against a limit of {quantity(limit.limit, limit.unit)}."
        for limit in held
        if not limit.met
    ]
