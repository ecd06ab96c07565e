"""What a thermal verdict covers: the depths and the time, and the smallest defect that would have shown."""

from collections.abc import Sequence

from castwell.core.display import span
from castwell.core.pile import Pile
from castwell.core.reasons import Message
from castwell.core.result import Unseen
from castwell.thermal import messages
from castwell.thermal.result import EffectiveRadius, Sensitivity

_WORTH_SAYING = 0.015  # of the section: how much coarser the widest gap between wires must be than the usual one


def of_record(pile: Pile, unseen: Sequence[Unseen], end_h: float, smallest: Sensitivity | None) -> list[Message]:
    """With no ``smallest``, the record could not be searched for defects."""
    if smallest is None:
        return [messages.NOT_ASSESSED()]
    said = [messages.ASSESSED(depths=_depths(pile, unseen), end_h=end_h, height_m=1, **dict(smallest))]
    if smallest.between_wires is not None and smallest.between_wires > smallest.at_cage + _WORTH_SAYING:
        said.append(messages.BETWEEN_WIRES(loss=smallest.between_wires))
    return said


def of_snapshot(pile: Pile, unseen: Sequence[Unseen], practice: EffectiveRadius | None) -> list[Message]:
    return [messages.RADIUS_ONLY(depths=_depths(pile, unseen)) if practice else messages.NOT_ASSESSED()]


def _depths(pile: Pile, unseen: Sequence[Unseen]) -> list[str]:
    """The lengths between those that were not seen."""
    top, seen = 0.0, []
    blind = sorted((part.top_m, part.bottom_m) for part in unseen if not part.in_part)
    for start, end in [*blind, (pile.length_m, pile.length_m)]:
        if start > top + 0.05:
            seen.append(span(top, start, "length"))
        top = max(top, end)
    return seen or ["no depth"]
