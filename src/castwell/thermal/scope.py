"""What a thermal verdict covers: the depths and the time, and the smallest defect that would have shown."""

from collections.abc import Sequence

from castwell.concrete.mix import Mix
from castwell.core.display import span
from castwell.core.pile import Pile
from castwell.core.reasons import Message
from castwell.core.result import Unseen
from castwell.thermal import messages
from castwell.thermal.cage import Cage
from castwell.thermal.result import ThermalResult

_WORTH_SAYING = 0.015  # of the section: how much coarser the widest gap between wires must be than the usual one


def of_result(result: ThermalResult, pile: Pile, cage: Cage, mix: Mix | None) -> list[Message]:
    """With no smallest loss, the record could not be searched for defects."""
    smallest, depths = result.smallest_loss, _depths(pile, result.unseen)
    if smallest is None:
        only_radius = result.snapshot and result.effective_radius is not None
        return [messages.RADIUS_ONLY(depths=depths) if only_radius else messages.NOT_ASSESSED()]
    when = (
        f"{'at' if result.snapshot else 'until'} {result.age_h:.0f} h after the pour" if result.age_h else "at one time"
    )
    side = "at the edge" if cage.layout == "axis" else "at the cage"
    said = [messages.ASSESSED(depths=depths, when=when, side=side, height_m=1, **dict(smallest))]
    if smallest.between_wires is not None and smallest.between_wires > smallest.at_cage + _WORTH_SAYING:
        said.append(messages.BETWEEN_WIRES(loss=smallest.between_wires))
    toe_m = result.as_built.thinnest_toe_m if result.as_built else None
    if not any(defect.kind == "soft_toe" for defect in result.defects + result.suspects):
        said.append(messages.BASE_UNSEEN() if toe_m is None else messages.THINNEST_TOE(thickness_m=toe_m))
    return said if mix is not None else [*said, messages.NO_STATED_HEAT()]


def _depths(pile: Pile, unseen: Sequence[Unseen]) -> list[str]:
    """The lengths between those that were not seen."""
    top, seen = 0.0, []
    blind = sorted((part.top_m, part.bottom_m) for part in unseen if not part.in_part)
    for start, end in [*blind, (pile.length_m, pile.length_m)]:
        if start > top + 0.05:
            seen.append(span(top, start, "length"))
        top = max(top, end)
    return seen or ["no depth"]
