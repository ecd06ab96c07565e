"""The verdict on readings from one time only, as from a probe lowered down tubes.

The network and the fit both read how temperatures change, so a snapshot gets the effective-radius analysis alone. It
can breach the user's limits, and it never clears a pile.
"""

from typing import Any

import numpy as np

from castwell.core.display import say
from castwell.core.pile import Pile
from castwell.core.result import Unseen
from castwell.thermal import limits
from castwell.thermal.cage import Cage
from castwell.thermal.config import Thermal
from castwell.thermal.processing.coverage import coverage
from castwell.thermal.processing.effective_radius import EARLIEST_H, effective_radius
from castwell.thermal.processing.fit import roll_off_m
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.result import EffectiveRadius, Peak, ThermalResult, at_age

_ONLY = (
    "The readings are from one time{when}, so this pile got the effective-radius analysis and no more. That can't "
    "clear a pile: log the temperatures through the first day, or use another test."
)


def judge(
    pile: Pile, thermal: Thermal, cage: Cage, history: TemperatureHistory, peak: Peak, common: dict[str, Any]
) -> ThermalResult:
    """``common`` holds the result's fields that don't depend on the analysis."""
    time, settings = history.time_h(0), thermal.effective_radius
    practice = effective_radius(pile, cage, history, None, settings)
    held, unjudged = limits.hold(thermal.limits, pile, peak, practice, None)
    if thermal.limits.max_c is not None:  # a reading above the limit breaches it, but one below it is not the peak
        held = tuple(limit for limit in held if limit.unit != "°C" or not limit.met)
        unjudged += ["A snapshot doesn't show the peak temperature."] * (peak.measured_c <= thermal.limits.max_c)
    only = _ONLY.format(when="" if time is None else f", {time:g} h after the pour")
    if time is not None and time < EARLIEST_H:
        only = f"The only readings are from {time:g} h after the pour, before the concrete has warmed. Read it again."
    reach = min(roll_off_m(pile), pile.length_m / 2)
    ends = [
        Unseen(top_m=top, bottom_m=top + reach, why=f"cooled by the {name}, whose temperature was not given")
        for name, end, top in (("air", settings.head, 0), ("ground below", settings.toe, pile.length_m - reach))
        if practice and end.apply and end.beyond_c is None
    ]
    breaches = limits.breaches(held)
    lead = "A limit of the specification is breached" if breaches else f"This is a snapshot{at_age(time)}"
    finding = _narrowest(pile, practice) if practice else "It gives no effective radius."
    return ThermalResult(
        verdict="anomaly" if breaches else "inconclusive",
        summary=f"{lead}. {finding}",
        reasons=(*breaches, only, *unjudged),
        snapshot=True,
        unseen=tuple(sorted([*coverage(history, cage, pile.length_m).unseen, *ends], key=lambda part: part.top_m)),
        limits=held,
        peak=peak,
        effective_radius=practice,
        **common | {"provenance": common["provenance"].model_copy(update={"model": None})},
    )


def _narrowest(pile: Pile, practice: EffectiveRadius) -> str:
    radius = np.array(practice.radius_m, float)
    share = radius / pile.profile(practice.depth_m).radius_m - 1
    at = np.nanargmin(share)
    return (
        f"The effective radius is least at {say(practice.depth_m[at], 'length')}: {say(radius[at], 'small')}, which is "
        f"{100 * abs(share[at]):.0f} % {'under' if share[at] < 0 else 'over'} the design."
    )
