"""The ground at the pile, from its borehole, and the usual SPT rules for the base of a bored pile.

Decourt's silt is the clayey kind, which is the weaker. The manual says how far each rule's constants were checked.
"""

from typing import NamedTuple

import numpy as np

from castwell.core.names import listed, name_key
from castwell.core.pile import Pile
from castwell.core.reasons import Message
from castwell.load import messages
from castwell.load.config import LoadTest, SoilName
from castwell.load.recording import Array, Borehole
from castwell.load.result import Formula, ToeGround

_NEAR_M = 3.0  # an SPT further than this from a zone says nothing of it


class Rule(NamedTuple):
    """Each N is capped at `MOST_BLOWS`, and averaged over a zone about the toe.

    A zone is (diameters, metres) above the toe and below it. Where sources differ on it, the lower mean is taken.
    """

    title: str
    kpa_per_blow: dict[str, float]
    zones: tuple[tuple[tuple[float, float], tuple[float, float]], ...]


MOST_BLOWS = 50.0
"""O'Neill and Reese's cap, and that of open programs for TCVN's Japanese form. None was found for the other rules."""
_TCVN = (((4, 0), (1, 0)), ((1, 0), (4, 0)))
RULES = {
    "meyerhof": Rule("Meyerhof (1976), bored", {"sand": 400 / 3}, (((10, 0), (4, 0)),)),
    "decourt_quaresma": Rule(
        "Decourt-Quaresma (1978, 1996)", {"sand": 200, "silt": 120, "clay": 102}, (((0, 1), (0, 1)),)
    ),
    "oneill_reese": Rule("O'Neill and Reese (1999)", {"sand": 57.5, "clay": 9 * 6.25}, (((0, 0), (2, 0)),)),
    "tcvn_meyerhof": Rule("TCVN 10304:2014, Meyerhof's form", {"sand": 120}, _TCVN),
    "tcvn_japanese": Rule("TCVN 10304:2014, Japanese form", {"sand": 150, "clay": 6 * 6.25}, _TCVN),
}


class GroundSurvey(NamedTuple):
    """``profile`` holds depths below the pile's head, and N at each; ``refusal`` marks those that met refusal."""

    ground: ToeGround | None
    toe_soil: SoilName
    profile: tuple[Array, Array] | None
    refusal: np.ndarray | None
    notes: list[Message]


def survey(holes: tuple[Borehole, ...], test: LoadTest, pile: Pile) -> GroundSurvey:
    """What the borehole, and anything that the engineer stated, say of this pile's ground."""
    notes: list[Message] = []
    hole, toe_blows, soil, profile = choose_hole(holes, test.borehole, notes), test.toe_blows, test.toe_soil, None
    description = None
    if hole is not None:
        head_m = head_depth(hole, test, pile, notes)
        energy = np.nan_to_num(hole.energy, nan=0.6) if test.energy_ratio is None else test.energy_ratio
        profile = hole.depth_m - head_m, hole.blows * energy / 0.6
        toe = pile.length_m + head_m + 0.01
        for (top, bottom, kind), words in zip(hole.strata, hole.descriptions, strict=True):
            if soil is None and top <= toe < bottom:
                soil, description = kind, " ".join(words.split())[:200]
        if toe_blows is None:
            toe_blows = _at_toe(profile, hole.refusal, pile, notes)
    if hole is None and toe_blows is None:
        return GroundSurvey(None, soil or "sand", None, None, notes)
    if soil is None and toe_blows is not None and test.direction != "tension":
        notes.append(messages.SAND_ASSUMED())
    soil = soil or "sand"
    formulas = []
    for name, rule in (
        RULES.items()
        if toe_blows is not None and test.installation == "bored" and test.direction == "compression"
        else ()
    ):
        blows = _by_rule(rule, profile, pile) if profile and test.toe_blows is None else min(toe_blows or 0, MOST_BLOWS)
        if blows is not None and (factor := test.spt_factors.get(name, rule.kpa_per_blow.get(soil))):
            formulas.append(Formula(name=rule.title, blows=blows, base_kpa=factor * blows))
    ground = ToeGround(
        borehole=hole.name if hole else None,
        tests=len(hole.blows) if hole else 0,
        refusals=int(hole.refusal.sum()) if hole else 0,
        toe_n=toe_blows,
        toe_soil=soil,
        toe_description=description,
        formulas=tuple(formulas),
    )
    return GroundSurvey(ground, soil, profile, hole.refusal if hole else None, notes)


def _by_rule(rule: Rule, profile: tuple[Array, Array], pile: Pile) -> float | None:
    capped, means = (profile[0], np.minimum(profile[1], MOST_BLOWS)), []
    for zone in rule.zones:
        above, below = (pile.diameter_m * diameters + metres for diameters, metres in zone)
        means.append(mean_blows(capped, pile.length_m - above, pile.length_m + below))
    return min((each for each in means if each is not None), default=None)


def mean_blows(profile: tuple[Array, Array], top_m: float, bottom_m: float) -> float | None:
    """The mean of the line through the tests. None if no test is near."""
    depth, blows = profile
    if not ((depth > top_m - _NEAR_M) & (depth < bottom_m + _NEAR_M)).any():
        return None
    return float(np.interp(top_m + (bottom_m - top_m) * (np.arange(200) + 0.5) / 200, depth, blows).mean())


def choose_hole(holes: tuple[Borehole, ...], wanted: str | None, notes: list[Message]) -> Borehole | None:
    names = listed([hole.name[:30] for hole in holes])
    if wanted is not None:
        named = [h for h in holes if h.name == wanted] or [h for h in holes if name_key(h.name) == name_key(wanted)]
        if not named:
            raise messages.NO_SUCH_HOLE(None, "load.borehole", name=wanted, holes=names or "none")
        holes = tuple(named)
    holes = tuple(hole for hole in holes if len(hole.blows)) or holes[:1]
    if len(holes) > 1:
        notes.append(messages.WHICH_BOREHOLE(count=len(holes), names=[hole.name[:30] for hole in holes]))
        return None
    notes += holes[0].messages if holes else ()
    return holes[0] if holes and len(holes[0].blows) else None


def head_depth(hole: Borehole, test: LoadTest, pile: Pile, notes: list[Message]) -> float:
    """How far the head lies below the top of the borehole."""
    if test.head_depth_m is not None:
        return test.head_depth_m
    if hole.ground_level_m is not None and pile.head_elevation_m is not None:
        depth = hole.ground_level_m - pile.head_elevation_m
        notes.append(messages.HEAD_DEPTH(depth_m=depth))
        return depth
    return max((s.bottom_m for s in pile.segments if s.surround != "soil"), default=0.0) * -1


def _at_toe(profile: tuple[Array, Array], refusal: np.ndarray, pile: Pile, notes: list[Message]) -> float | None:
    depth, top, bottom = profile[0], pile.length_m, pile.length_m + pile.diameter_m
    blows = mean_blows(profile, top, bottom) if depth[-1] >= top - 1 else None
    if blows is None:
        notes.append(messages.NO_SPT_AT_TOE(depth_m=top))
    elif depth[-1] < bottom - 0.5:
        notes.append(messages.SHORT_BOREHOLE())
    if blows is not None and (mean_blows((depth, refusal.astype(float)), top, bottom) or 0) > 0:
        notes.append(messages.REFUSAL_AT_TOE())
    return blows
