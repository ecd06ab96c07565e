"""For one defect: whether it matters, and what to do next."""

from collections.abc import Iterator
from typing import Any

from castwell.core.display import say
from castwell.core.errors import InputError
from castwell.core.pile import Pile
from castwell.core.pile.sections import Circle
from castwell.core.reasons import Message
from castwell.core.result import SectionLoss
from castwell.structure import messages
from castwell.structure.coring import BEYOND_M, core_for
from castwell.structure.resistance import resistance_at
from castwell.structure.result import Core, LostCover, Resistance
from castwell.structure.section import STRENGTH_PER_CEMENT, half_sides_m

DEEPEST_PIT_M = 3.0
"""Down to here, digging round a pile is usually cheaper than coring it, and shows more of its outside."""
WORTH_CORING = 0.5
"""If a core is likelier to miss than to hit, another test comes first."""
SLENDEREST_LOGGED_M = 0.6
"""A thinner pile seldom has access tubes, and has no room for two cored holes inside its cage."""
_SIDES = {
    "+along": "the end at the positive side of the width",
    "-along": "the end at the negative side of the width",
    "+across": "the face at the positive side of the thickness",
    "-across": "the face at the negative side of the thickness",
}


def appraise(pile: Pile, loss: SectionLoss | None, top_m: float, bottom_m: float, depth_error: float) -> dict[str, Any]:
    """The fields of a `FollowUp` for a defect between these depths, which may be off by ``depth_error`` of them."""
    resistance, remarks = None, [messages.NOT_SIZED()]
    if loss and loss.form == "base":
        remarks = [messages.SOFT_BASE(share=loss.share)]
    elif loss:
        try:
            resistance = resistance_at(pile, loss, top_m, bottom_m)
            remarks = [*_remarks(resistance, loss)]
        except InputError as error:
            remarks = [Message(code=error.code, weight="note", text=error.cause, advice=error.advice)]
    core = core_for(pile, loss, top_m, bottom_m * (1 + depth_error)) if loss else None
    steps = tuple(_steps(pile, loss, core, top_m, bottom_m * (1 + depth_error)))
    return {"loss": loss, "resistance": resistance, "core": core, "steps": steps, "remarks": tuple(remarks)}


def _steps(pile: Pile, loss: SectionLoss | None, core: Core | None, top_m: float, bottom_m: float) -> Iterator[Message]:
    can_be_dug = bottom_m <= DEEPEST_PIT_M and not pile.profile([top_m, bottom_m]).casing.any()
    dig = messages.DIG(depth_m=bottom_m + BEYOND_M)
    if core is None or loss is None:
        yield dig if can_be_dug else messages.CORE_OR_LOG(depth_m=bottom_m + BEYOND_M)
        return
    said = {"where": place_words(pile, core), "depth_m": core.depth_m, "chance": core.chance}
    if core.chance >= WORTH_CORING:
        yield messages.CORE(**said)
        if loss.form == "weak":
            yield messages.TEST_THE_CORE(depths_m=(top_m, bottom_m))
        return
    if can_be_dug and (loss.form == "rim" or core.azimuth_deg is not None):
        yield dig
    elif min(half_sides_m(pile.section)) < SLENDEREST_LOGGED_M / 2:
        yield messages.PROVE_OR_REPLACE()
    else:
        yield messages.LOG_THE_COVER() if loss.form == "rim" else messages.LOG_THE_SECTION()
    yield messages.CORE_UNLIKELY(**said) if core.worth_naming else messages.OUT_OF_REACH()


def place_words(pile: Pile, core: Core) -> str:
    if core.azimuth_deg is None:
        return "at the centre"
    if isinstance(pile.section, Circle):
        return f"{say(core.distance_m, 'small')} from the centre, towards {round(core.azimuth_deg) % 360}°"
    along, across = (say(each, "small") for each in core.place_m)
    return f"{along} along the width and {across} across the thickness, from the centre"


def _remarks(found: Resistance, loss: SectionLoss) -> Iterator[Message]:
    compression, bending = found.compression_kn.as_built / found.compression_kn.design, found.bending_knm
    if bending.design > 0:
        yield messages.KEEPS(compression=compression, bending=bending.as_built / bending.design)
    else:
        yield messages.KEEPS_AXIAL(compression=compression)
    if used := found.utilisation:
        least, most = used.interval
        yield messages.CARRIES() if most <= 1 else messages.MAY_NOT_CARRY() if least <= 1 else messages.DOES_NOT_CARRY()
        if used.design > 1:
            yield messages.DESIGN_DOES_NOT_CARRY()
    if loss.form == "unknown":
        yield messages.PLACE_ASSUMED()
    elif loss.form == "weak":
        yield messages.STRENGTH_ASSUMED(left=max(1 - STRENGTH_PER_CEMENT * loss.share, 0))
    if (cover := found.cover) and loss.form != "unknown":
        if bare := round(cover.bare_bars.as_built):
            yield messages.BARS_BARE(where=_where(cover), bare=bare, count=found.bar_count)
        else:
            yield messages.COVER_LOST(where=_where(cover)) if cover.share else messages.COVER_KEPT()


def _where(cover: LostCover) -> str:
    if cover.arc_deg:
        return "clockwise from {:.0f}° to {:.0f}°".format(*cover.arc_deg)
    if 0 < len(cover.sides) < len(_SIDES):
        return " and ".join(f"on {_SIDES[side]}" for side in cover.sides)
    return "all round" if cover.share else "on the bars' inner side"
