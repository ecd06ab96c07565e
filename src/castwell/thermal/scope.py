"""A thermal verdict's headline: what was found, over which depths and hours, and what would have shown."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from castwell.core.display import span
from castwell.core.pile import Pile
from castwell.core.reasons import Message
from castwell.core.result import Unseen
from castwell.thermal import messages
from castwell.thermal.cage import Cage
from castwell.thermal.result import ThermalResult, at_age

if TYPE_CHECKING:  # it loads numba, which an unchanged job does not need
    from castwell.concrete.mix import Mix

_WORTH_SAYING = 0.015  # of the section: how much coarser the widest gap between wires must be than the usual one


def of_result(result: ThermalResult, pile: Pile, cage: Cage, mix: "Mix | None", probe: bool) -> list[Message]:
    """With no smallest loss, the record could not be searched for defects."""
    smallest, depths = result.smallest_loss, _depths(result.cage_length_m or pile.length_m, result.unseen)
    if smallest is None:
        only_radius = result.snapshot and result.effective_radius is not None
        return [messages.RADIUS_ONLY(depths=depths) if only_radius else messages.NOT_ASSESSED()]
    when = (messages.BY_PROBE if probe else messages.BY_WIRES)(age_h=result.age_h or 0)
    side = {"axis": "at the edge", "cage": "at the cage", "panel": "at a face"}[cage.layout]
    said = [messages.ASSESSED(depths=depths, when=when, side=side, height_m=1, **dict(smallest))]
    if smallest.between_wires is not None and smallest.between_wires > smallest.at_cage + _WORTH_SAYING:
        below_cage = cage.length_m is not None and result.cage_length_m is None
        wording = messages.BELOW_THE_CAGE if below_cage else messages.BETWEEN_WIRES
        said.append(wording(loss=smallest.between_wires, length_m=cage.length_m))
    toe_m = result.as_built.thinnest_toe_m if result.as_built else None
    if not any(defect.kind == "soft_toe" for defect in result.defects + result.suspects):
        said.append(messages.BASE_UNSEEN() if toe_m is None else messages.THINNEST_TOE(thickness_m=toe_m))
    return said if mix is not None else [*said, messages.NO_STATED_HEAT()]


def summary(result: ThermalResult, pile: Pile) -> str:
    """The sentences that stand under the verdict. ``pile`` runs from the head as it was tested."""
    said, effective = [_outcome(result)], result.effective_radius
    if result.snapshot and effective and result.as_built is None:
        radius = np.array(effective.radius_m, float)
        share = radius / pile.profile(effective.depth_m).radius_m - 1
        at = np.nanargmin(share)
        narrowest = {"depth_m": effective.depth_m[at], "radius_m": radius[at], "off": abs(share[at])}
        said.append(messages.NARROWEST(**narrowest, side="under" if share[at] < 0 else "over"))
    if result.cage_length_m is not None:
        said.append(messages.OVER_THE_CAGE(length_m=result.cage_length_m))
    if result.look_again_h is not None:
        said.append(messages.STILL_WARMING(again_h=result.look_again_h))
    return " ".join(map(str, said))


def _outcome(result: ThermalResult) -> Message:
    if count := len(result.defects):
        return messages.DEFECTS_FOUND(count=count) if count > 1 else messages.DEFECT_FOUND()
    if any(limit.status == "breached" for limit in result.limits):
        return messages.BREACH()
    if result.verdict == "anomaly":
        return messages.NOT_FILLED()
    if result.peak is None:
        return messages.UNREAD()
    if result.snapshot and result.smallest_loss is None:
        return messages.A_SNAPSHOT(when=at_age(result.peak.time_h))
    if result.verdict != "clear":
        return messages.UNDECIDED()
    return messages.NONE_LEFT() if result.dismissed else messages.NO_DEFECT()


def _depths(length_m: float, unseen: Sequence[Unseen]) -> list[str]:
    """The lengths between those that were not seen."""
    top, seen = 0.0, []
    blind = sorted((part.top_m, part.bottom_m) for part in unseen if not part.in_part)
    for start, end in [*(part for part in blind if part[0] < length_m), (length_m, length_m)]:
        if start > top + 0.05:
            seen.append(span(top, start, "length"))
        top = max(top, end)
    return seen or ["no depth"]
