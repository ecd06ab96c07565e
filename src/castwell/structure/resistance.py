"""The resistance that a defect leaves a pile's section, beside the design's."""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from castwell.core.pile import Pile
from castwell.core.pile.sections import Circle
from castwell.core.pile.structure import DesignLoad, Structure, strength_in_name
from castwell.core.result import SectionLoss
from castwell.structure import messages
from castwell.structure.interaction import Materials, Surface, surface
from castwell.structure.result import AgainstDesign, Diagram, Envelope, Forces, LostCover, Resistance
from castwell.structure.section import Array, DesignSection, Left, bare_bars, intact, shapes_of

_JUST_ABOVE_M = 0.001
_COVER_RAYS, _COVER_STEPS = 144, 40
_SIDES = {1: "+along", -1: "-along", 1j: "+across", -1j: "-across"}
_EVERY_FEW = 4  # of an envelope's points are kept in a result


class Damaged(NamedTuple):
    """A section with one size of defect: each shape that it may have, and the least that any of them resists."""

    shapes: list[Left]
    bare: list[Array]
    surface: Surface


def resistance_at(pile: Pile, loss: SectionLoss, top_m: float, bottom_m: float) -> Resistance:
    """The resistance of the section at a defect, as designed and as built.

    The defect is taken to have its worst size at all of its depths. The governing depth is that of the highest
    utilisation; or with no loads, that of the weakest section.

    Parameters
    ----------
    pile
        With its bars and its concrete's strength in ``[structure]``, and its loads if they are known.
    loss
        What the defect takes, as a finding's ``section_loss()`` gives it.
    top_m, bottom_m
        Its depths below the pile's own head.

    Raises
    ------
    InputError
        If the bars or the strength are not given, or the bars don't fit.

    Examples
    --------
    >>> bars = {"bar_count": 12, "bar_diameter": "25 mm", "concrete_strength": "C30/37"}
    >>> pile = Pile.model_validate({"diameter": "1 m", "length": "15 m", "structure": bars})
    >>> pocket = SectionLoss(form="pocket", share=0.15, interval=(0.1, 0.2), place_m=(0.3, 0.0))
    >>> found = resistance_at(pile, pocket, 6.0, 7.0)
    >>> round(found.compression_kn.as_built / found.compression_kn.design, 2), found.cover.bare_bars.as_built
    (0.72, 1.0)
    """
    given = pile.structure
    strength = given.concrete_mpa or strength_in_name(pile.concrete.name)
    counts = [given.bar_count, *(cage.bar_count for cage in given.lower_cages if not cage.bar_diameter_m)]
    if given.bar_count is None or (any(counts) and given.bar_diameter_m is None):
        raise messages.NO_BARS()
    if strength is None:
        raise messages.NO_STRENGTH()
    by_section: dict[DesignSection, list[float]] = {}
    for depth in _depths_m(pile, top_m, bottom_m):
        by_section.setdefault(DesignSection.of(pile, depth), []).append(depth)
    if not all(section.bars_fit for section in by_section):
        raise messages.BARS_DONT_FIT()
    return max(
        (_of_section(section, given, strength, loss, tuple(depths)) for section, depths in by_section.items()),
        key=lambda each: (each.utilisation.interval[1] if each.utilisation else 0, -each.compression_kn.as_built),
    )


def _depths_m(pile: Pile, top_m: float, bottom_m: float) -> list[float]:
    """A defect's ends, and each side of every change between them."""
    given = pile.structure
    changes = [cage.top_m for cage in given.lower_cages] + [load.depth_m for load in given.loads]
    changes += [end for part in pile.segments for end in (part.top_m, part.bottom_m)] + [given.bars_to_m or 0.0]
    within = [depth for depth in changes if top_m < depth < bottom_m]
    ends = (top_m, max(bottom_m - _JUST_ABOVE_M, top_m))
    return sorted({*ends, *within, *(depth - _JUST_ABOVE_M for depth in within)})


def forces_at(given: Structure, depths_m: Sequence[float]) -> list[Forces]:
    """Each load case at each of these depths, without repeats."""
    cases: list[list[DesignLoad]] = [
        sorted((load for load in given.loads if load.case == name), key=lambda load: load.depth_m)
        for name in dict.fromkeys(load.case for load in given.loads)
    ]
    if given.axial_kn is not None or given.moment_knm is not None:
        cases.append([DesignLoad.trusted(axial_kn=given.axial_kn or 0.0, moment_knm=given.moment_knm or 0.0)])
    found: dict[tuple[str, int, int], Forces] = {}
    for case in cases:
        at, *both = np.transpose([(load.depth_m, load.axial_kn, load.moment_knm) for load in case])
        # Loads that share a depth and a case are alternatives, and each is taken along the whole pile.
        alone = [[load.axial_kn, load.moment_knm] for load in case if (at == load.depth_m).sum() > 1]
        for depth in depths_m:
            for axial, moment in ([float(np.interp(depth, at, each)) for each in both], *alone):
                forces = Forces(case=case[0].case, depth_m=round(depth, 2), axial_kn=axial, moment_knm=abs(moment))
                found.setdefault((forces.case, round(axial), round(moment)), forces)
    return list(found.values())


def bar_azimuth_rad(section: DesignSection, loss: SectionLoss) -> float:
    """How a round cage is turned is not known, so one bar is put where the defect is."""
    return float(np.angle(complex(*loss.place_m))) if isinstance(section.outline, Circle) else 0.0


def _damaged(section: DesignSection, materials: Materials, loss: SectionLoss, shapes: list[Left]) -> Damaged:
    azimuth = bar_azimuth_rad(section, loss)
    bars = section.bars_m(azimuth)
    bare = [np.zeros(len(bars), bool) if loss.form == "weak" else bare_bars(section, bars, left) for left in shapes]
    surfaces = (surface(section, materials, *each, azimuth) for each in zip(shapes, bare, strict=True))
    return Damaged(shapes, bare, reduce(Surface.least, surfaces))


def _compared(figure: Callable[[Damaged], float], states: Sequence[Damaged]) -> AgainstDesign:
    design, *built = map(figure, states)
    return AgainstDesign(design=design, as_built=built[0], interval=(min(built), max(built)))


@lru_cache(1024)  # the app judges the whole job again after each change
def _of_section(
    section: DesignSection, given: Structure, strength_mpa: float, loss: SectionLoss, depths_m: Sequence[float]
) -> Resistance:
    materials = Materials.of(given, strength_mpa)
    sizes = (0.0, loss.share, *loss.interval)
    states = [_damaged(section, materials, loss, shapes_of(section.outline, loss, share)) for share in sizes]
    loads = sorted(
        forces_at(given, depths_m),
        key=lambda load: [-states[n].surface.utilisation(load.axial_kn, load.moment_knm) for n in (3, 1, 0)],
    )
    axial = loads[0].axial_kn if loads else 0.0
    design, as_built, least, most = (_envelope(state.surface) for state in states)

    def utilisation(state: Damaged) -> float:
        return max(state.surface.utilisation(load.axial_kn, load.moment_knm) for load in loads)

    return Resistance(
        depth_m=loads[0].depth_m if loads else depths_m[0],
        concrete_mpa=strength_mpa,
        bar_count=section.bar_count,
        bar_diameter_m=section.bar_diameter_m if section.bar_count else 0.0,
        compression_kn=_compared(lambda state: max(state.surface.weakest()[0][-1], 0), states),
        tension_kn=_compared(lambda state: max(-state.surface.weakest()[0][0], 0), states),
        bending_at_kn=axial,
        bending_knm=_compared(lambda state: state.surface.bending_knm(axial), states),
        bending_along_knm=None
        if isinstance(section.outline, Circle)
        else _compared(lambda state: state.surface.bending_knm(axial, along=True), states),
        loads=tuple(loads),
        utilisation=_compared(utilisation, states) if loads else None,
        cover=_cover(section, loss, states) if section.bar_count > 1 and loss.form != "weak" else None,
        diagram=Diagram(design=design, as_built=as_built, least_loss=least, most_loss=most),
    )


def _envelope(found: Surface) -> Envelope:
    axial, moment = found.weakest()
    kept = np.unique([*range(0, len(axial), _EVERY_FEW), len(axial) - 1, np.abs(axial).argmin()])
    return Envelope(axial_kn=tuple(axial[kept].round(1)), moment_knm=tuple(moment[kept].round(1)))


def _cover(section: DesignSection, loss: SectionLoss, states: Sequence[Damaged]) -> LostCover:
    places, outward = section.bar_line(_COVER_RAYS)
    steps = np.linspace(0, section.cover_m, _COVER_STEPS + 1)
    rays = places[:, None] + outward[:, None] * (section.bar_diameter_m / 2 + steps)

    def left_m(left: Left) -> Array:
        soil = left(rays) < 0.5
        return np.where(soil.any(1), steps[soil.argmax(1)], section.cover_m)

    thin = left_m(states[1].shapes[0]) < left_m(intact)
    where = {}
    if loss.form != "unknown" and thin.any() and not thin.all():
        if isinstance(section.outline, Circle):
            towards = np.angle(outward[thin].sum())
            turns = np.angle(outward[thin] * np.exp(-1j * towards))
            where["arc_deg"] = tuple(np.degrees(towards + np.array([turns.min(), turns.max()])).round() % 360)
        else:
            where["sides"] = tuple(name for side, name in _SIDES.items() if side in outward[thin])
    return LostCover(
        bare_bars=_compared(lambda state: max(bare.sum() for bare in state.bare), states),
        least_m=_compared(lambda state: min(left_m(left).min() for left in state.shapes), states),
        share=thin.mean(),
        **where,
    )
