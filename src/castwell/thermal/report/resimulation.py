"""The pile as castwell believes it to be, solved in 3-D. It illustrates the report and never moves a verdict."""

import numpy as np
from scipy.optimize import brentq

from castwell.thermal.checking import Analysis
from castwell.thermal.physics.flaws import Flaw, Pocket, Rim, Wedge
from castwell.thermal.physics.pile import Batch, BuiltPile, Solution, Weather, solve_pile
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.fit import Fit
from castwell.thermal.result import CageProfile, Defect
from castwell.thermal.simulation import linings


def as_flaw(defect: Defect, radius_m: float) -> Flaw:
    """The simplest shape with this defect's loss and centroid."""
    azimuth = np.radians(defect.azimuth_deg or 0)

    def shaped(shape: Pocket | Rim | Wedge) -> Flaw:
        return Flaw(defect.kind, defect.top_m, defect.bottom_m, shape, azimuth, cement_lost=defect.loss)

    if defect.kind == "weak_concrete" or defect.loss > 0.9:
        return shaped(Wedge())
    if defect.kind != "inclusion":
        bite = radius_m * (1 - np.sqrt(1 - defect.loss))
        push = defect.distance_m * defect.loss / (1 - defect.loss)  # the centroids of what is lost and left balance
        return shaped(Rim(radius_m, bite, min(push / bite, 1)))

    def pocket(distance: float) -> Flaw:
        def surplus(size: float) -> float:
            return shaped(Pocket(size, distance)).measure(radius_m).loss - defect.loss

        return shaped(Pocket(brentq(surplus, 0, radius_m + distance, xtol=1e-3), distance))

    # The wall trims a pocket, so that its centre lies further out than the centroid of what it takes.
    tries = [pocket(distance) for distance in np.linspace(defect.distance_m, radius_m, 8)]
    return min(tries, key=lambda flaw: abs(abs(flaw.measure(radius_m).centroid_m) - defect.distance_m))


def cage_offset_m(profile: CageProfile | None, depth_m: Array) -> Array:
    if profile is None:
        return np.zeros(len(depth_m), complex)
    offset = np.array(profile.offset_m, float) * np.exp(1j * np.radians(np.array(profile.offset_azimuth_deg, float)))
    return np.interp(depth_m, profile.depth_m, np.nan_to_num(offset))


def resimulate(analysis: Analysis, fit: Fit, end_h: float) -> Solution:
    """With the fitted mix and soil at every depth, the cage's offset, and the defects found."""
    pile, cage, result, cylinder = analysis.pile, analysis.cage, analysis.result, fit.cylinder
    built = BuiltPile(
        length_m=pile.length_m,
        bore_m=lambda azimuth, depth: pile.profile(depth).radius_m + fit.overbreak_m,
        batches=[Batch(cylinder.mix, cylinder.placing_c)],
        ground_c=lambda depth: np.full_like(depth, cylinder.ground_c),
        layers=[cylinder.soil],
        linings=linings(pile),
        flaws=[as_flaw(defect, float(pile.profile(defect.top_m).radius_m)) for defect in result.defects],
        weather=Weather(cylinder.ground_c, swing_k=0, water_c=cylinder.ground_c),
    )

    def wires(depth: Array) -> Array:
        return cage_offset_m(result.cage, depth) + cage.direction[:, None] * cage.reach_m(pile, depth)

    return solve_pile(built, wires, end_h, refinement=1.0)
