"""The resistance of sound and damaged sections, against fib's structuralcodes and against hand calculations.

    python -m verification.structure

structuralcodes is given exact polygons, with a hole at each bar. castwell is given only what a test would tell it: the
share that is lost and its centroid.
"""

from functools import cache

import numpy as np
from shapely import LineString, Point, box

from castwell.core.pile import Pile
from castwell.core.result import SectionLoss
from castwell.structure.resistance import resistance_at
from castwell.structure.section import DesignSection

_ROUND, _PANEL = {"diameter": "1.2 m"}, {"width": "2.8 m", "thickness": "0.8 m"}
SECTIONS = {
    "round, sound": (_ROUND, 16, 30, None),
    "round, pocket in the core": (_ROUND, 16, 30, ("pocket", 0.15, 0.0, 0.25)),
    "round, pocket at the cage": (_ROUND, 16, 30, ("pocket", 0.48, 0.0, 0.3)),
    "round, neck on one side": (_ROUND, 16, 30, ("rim", -0.07, 0.0, 0.52)),
    "round, C70, pocket at the cage": (_ROUND, 16, 70, ("pocket", 0.48, 0.0, 0.3)),
    "round, plain, pocket": (_ROUND, 0, 30, ("pocket", 0.48, 0.0, 0.3)),
    "barrette, sound": (_PANEL, 28, 30, None),
    "barrette, pocket at a face": (_PANEL, 28, 30, ("pocket", 0.8, 0.3, 0.33)),
}
"""The outline, the bars, the strength in MPa; and a circle's x, y and radius, which is soil or is all that is left."""
_BAR_M, _STEEL_MPA = 0.032, 500


def pile_of(outline, bars, strength_mpa, **keys):
    structure = {"bar_count": bars, "bar_diameter": f"{_BAR_M} m", "concrete_strength": f"{strength_mpa} MPa"}
    structure |= {"steel_strength": f"{_STEEL_MPA} MPa"} | keys
    return Pile.model_validate(outline | {"length": "20 m", "structure": structure})


def _reference(pile, circle):
    """The section as structuralcodes takes it, in millimetres; and the loss that a test would report."""
    from structuralcodes.geometry import CompoundGeometry, PointGeometry, SurfaceGeometry
    from structuralcodes.materials.basic import GenericMaterial
    from structuralcodes.materials.concrete import ConcreteEC2_2004
    from structuralcodes.materials.constitutive_laws import ElasticPlastic, UserDefined
    from structuralcodes.sections import BeamSection

    if pile.width_m:
        whole = box(-500 * pile.width_m, -500 * pile.thickness_m, 500 * pile.width_m, 500 * pile.thickness_m)
    else:
        whole = Point(0, 0).buffer(500 * pile.diameter_m, 24)
    concrete, loss = whole, SectionLoss(form="pocket", share=0, interval=(0, 0))
    if circle:
        form, x, y, radius = circle
        disc = Point(1e3 * x, 1e3 * y).buffer(1e3 * radius, 16)
        concrete = whole - disc if form == "pocket" else whole & disc
        lost = whole - concrete
        share, place = lost.area / whole.area, (lost.centroid.x / 1e3, lost.centroid.y / 1e3)
        loss = SectionLoss(form=form, share=share, interval=(share, share), place_m=place)
    soil, yields = whole - concrete, _STEEL_MPA / 1.15
    covered = GenericMaterial(7850, ElasticPlastic(2e5, yields, eps_su=1.0))
    bare = GenericMaterial(7850, UserDefined([-1.0, 0.0, yields / 2e5, 1.0], [0.0, 0.0, yields, yields]))
    bars = [PointGeometry(Point(0, 0), 0.1, covered)]  # a thread, as it can't analyse plain concrete
    for bar in 1e3 * DesignSection.of(pile, 5).bars_m():
        centre = Point(bar.real, bar.imag)
        bars.append(
            PointGeometry(centre, 1e3 * _BAR_M, bare if centre.buffer(500 * _BAR_M).intersects(soil) else covered)
        )
        concrete -= centre.buffer(500 * _BAR_M * np.sqrt(np.pi / 2), 1)  # a square of the bar's area
    material = ConcreteEC2_2004(pile.structure.concrete_mpa, gamma_c=1.65, alpha_cc=0.85)
    parts = [SurfaceGeometry(part, material, concrete=True) for part in getattr(concrete, "geoms", [concrete])]
    return BeamSection(CompoundGeometry([*parts, *bars])), loss


@cache
def compared(name):
    """castwell's and structuralcodes' figures: compression, and the least moment at three axial forces."""
    outline, bars, strength, circle = SECTIONS[name]
    section, loss = _reference(pile_of(outline, bars, strength), circle)
    compression = resistance_at(pile_of(outline, bars, strength), loss, 5, 6).compression_kn.as_built
    calculator = section.section_calculator
    # A round section is symmetric about the defect. A barrette is weakest with its neutral axis near its long one.
    fans = [np.arange(-9, 10, 3), np.arange(171, 190, 3)] if "width" in outline else [[90] * 2, [270] * 2, [0] * 2]
    fans, angles = [np.radians(fan) for fan in fans], np.radians(np.unique(fans))

    @cache
    def moment_knm(angle, axial_kn):
        found = calculator.calculate_bending_strength(angle, -1e3 * axial_kn, tol=1e3)
        return found.m_y / 1e6, found.m_z / 1e6

    def carried_kn(angle):
        domain = calculator.calculate_nm_interaction_domain(angle, 1, 1, 1, 16, 8, 10)
        moment = -(domain.m_y * np.cos(angle) + domain.m_z * np.sin(angle)) / 1e6
        return np.interp(0, -moment[moment.argmax() :], -domain.n[moment.argmax() :] / 1e3)

    rows = [(compression, min(map(carried_kn, angles)))]
    for axial in compression * np.array([0.0 if bars else 0.15, 0.3, 0.6]):
        found = resistance_at(pile_of(outline, bars, strength, factored_load=f"{axial} kN"), loss, 5, 6)
        theirs = (LineString([moment_knm(angle, axial) for angle in fan]).distance(Point(0, 0)) for fan in fans)
        rows.append((found.bending_knm.as_built, min(theirs)))
    return np.array(rows)


def against_fib(names):
    """The errors in per cent."""
    return [100 * (own / theirs - 1) for name in names for own, theirs in compared(name)]


def squash_load():
    """16 bars of 32 mm in a pile of 1.2 m. At a strain of 0.002 the steel has 400 MPa."""
    return resistance_at(
        pile_of(_ROUND, 16, 30), SectionLoss(form="rim", share=0, interval=(0, 0)), 5, 6
    ).compression_kn.design


def plain_with_a_face_lost():
    """A plain barrette that has lost a quarter of its thickness."""
    loss = SectionLoss(form="unknown", share=0.25, interval=(0.25, 0.25))
    return resistance_at(pile_of(_PANEL, 0, 30), loss, 5, 6).compression_kn.as_built


def four_bars_in_bending():
    """A section of 1 by 0.6 m with a bar in each corner, under 3000 kN."""
    loss, square = SectionLoss(form="rim", share=0, interval=(0, 0)), {"width": "1 m", "thickness": "0.6 m"}
    return resistance_at(pile_of(square, 4, 30, factored_load="3000 kN"), loss, 5, 6).bending_knm.design


def main():
    headings = ("compression, kN", "bending, kN m", "under 30 %", "under 60 %")
    print(f"{'castwell / structuralcodes':32}" + "".join(f"{heading:>25}" for heading in headings))
    for name in SECTIONS:
        cells = (f"{own:.0f} / {theirs:.0f} ({100 * (own / theirs - 1):+.1f} %)" for own, theirs in compared(name))
        print(f"{name:32}" + "".join(f"{cell:>25}" for cell in cells))
    print(f"largest difference: {np.abs(against_fib(SECTIONS)).max():.1f} %")


if __name__ == "__main__":
    main()
