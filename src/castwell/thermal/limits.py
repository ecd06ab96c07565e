"""Holding a pile against the user's specification."""

import numpy as np

from castwell.core.limits import Limit, limit_reasons
from castwell.core.pile import Pile
from castwell.core.reasons import Message
from castwell.thermal import messages
from castwell.thermal.config import Limits
from castwell.thermal.result import CageProfile, EffectiveRadius, Peak


def hold(
    limits: Limits, pile: Pile, peak: Peak, practice: EffectiveRadius | None, cage: CageProfile | None, snapshot: bool
) -> tuple[tuple[Limit, ...], list[Message]]:
    """Each limit against its worst value, and the reasons that follow."""
    held, unjudged = [], []
    if limits.max_c is not None and snapshot and peak.measured_c <= limits.max_c:
        unjudged.append(messages.NO_PEAK())
    elif limits.max_c is not None:
        for where, value in (("at the wires", peak.measured_c), ("in the core", peak.core_c)):
            if value is not None:
                held.append(
                    Limit(name=f"peak temperature {where}", kind="temperature", limit=limits.max_c, value=value)
                )
    if limits.min_cover_m is not None and cage is not None:
        held += _least("cover", cage.depth_m, np.array(cage.cover_m, float), limits.min_cover_m)
    if practice is None:
        if any(limit is not None for limit in (limits.min_radius_m, limits.max_radius_loss, limits.min_cover_m)):
            unjudged.append(messages.NO_RADIUS())
        return tuple(held), limit_reasons(held) + unjudged
    depth, radius = practice.depth_m, np.array(practice.radius_m, float)
    if limits.min_cover_m is not None:
        held += _least("cover by effective radius", depth, np.array(practice.cover_m, float), limits.min_cover_m)
    if limits.min_radius_m is not None:
        held += _least("effective radius", depth, radius, limits.min_radius_m)
    if limits.max_radius_loss is not None:
        lost = 100 * (1 - radius / pile.profile(depth).radius_m)
        worst, most = int(np.nanargmax(lost)), 100 * limits.max_radius_loss
        held.append(
            Limit(name="loss of effective radius", kind="percent", limit=most, value=lost[worst], depth_m=depth[worst])
        )
    return tuple(held), limit_reasons(held) + unjudged


def _least(name: str, depth_m: tuple[float, ...], values: np.ndarray, limit: float) -> list[Limit]:
    if np.isnan(values).all():
        return []
    worst = int(np.nanargmin(values))
    return [Limit(name=name, kind="small", bound="least", limit=limit, value=values[worst], depth_m=depth_m[worst])]
