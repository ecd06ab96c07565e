"""From a pour's temperatures to the strains that are restrained in it, and to the cracks that its bars then allow."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from castwell.slab.physics import crack_width as code
from castwell.slab.physics.arrays import Array
from castwell.slab.physics.crack_width import CREEP, EARLY_D, MATURE_D, Bars
from castwell.slab.prediction.pour import Pour
from castwell.slab.prediction.simulation import PourSimulation
from castwell.slab.prediction.weather import YEAR_H

YOUNG_MODULUS = 0.7
"""That of a cooling lift over that of the older concrete which holds it (CIRIA C660, as recalled)."""
SEASONAL_K = (10.0, 20.0)
"""The usual fall from a winter's pour and from a summer's to the coldest in service (CIRIA C660, as recalled)."""
WIDEST_SPACING_M = 0.3
"""The most that is usual between the bars of a thick member's face."""


class RestrainedStrains(NamedTuple):
    """What is restrained, with creep allowed for, in the lift where that is most.

    Attributes
    ----------
    drop_k, seasonal_k, difference_k
        From the peak to the mean air; from that air to the coldest in service; and from the core to the coldest face.
    internal, early, late
        Of a face by the core; from outside, once the peak has gone; and from outside, over the member's life.
    """

    drop_k: float
    seasonal_k: float
    difference_k: float
    restraint: float
    internal: float
    early: float
    late: float


class Widths(NamedTuple):
    """The widest cracks, and the least steel in each face that doesn't yield when one forms."""

    early_mm: float
    late_mm: float
    least_mm2_m: float

    @property
    def widest_mm(self) -> float:
        return max(self.early_mm, self.late_mm)


def restrained(
    simulation: PourSimulation, bars: Bars, rise_allowance: float = 0, difference_allowance: float = 0
) -> RestrainedStrains:
    r"""The strains of CIRIA C660, with the temperatures raised by their allowances.

    .. math:: \varepsilon_r = K_1 R \, (\alpha T_1 + \varepsilon_{ca} + \alpha T_2 + \varepsilon_{cd})

    The last two terms are long-term. A later lift is also held by the concrete below it, with
    :math:`R = 1/(1 + 0.7 A_{new}/A_{old})`, but only for what it is warmer than that concrete at its peak.
    """
    pour, run = simulation.pour, simulation.hourly
    solid, member, expansion = pour.solid, pour.member, pour.solid.expansion_per_k
    air_c = float(pour.weather.over_days(0, 28).air_c)
    seasonal = _seasonal_k(pour, air_c) if bars.seasonal_k is None else bars.seasonal_k
    lasting = expansion * seasonal + code.drying_shrinkage(solid, _drying_size_m(pour), bars.humidity)
    difference = (1 + difference_allowance) * max(each.max() for each in simulation.differences_k.values())
    internal = CREEP * code.INTERNAL_RESTRAINT * expansion * max(difference, 0)
    found = []
    for number, (lift, base_m) in enumerate(zip(pour.lifts, pour.joints_m, strict=False)):
        core = run.lift_core_c(number)
        at = int(np.nanargmax(core))
        peak_c = core[at] + rise_allowance * max(core[at] - pour.placing_c - lift.warmer_k, 0)
        outer = joint = float(member.restraint_at(np.array([base_m]), solid.modulus_mpa)[0])
        drop, own = max(peak_c - air_c, 0), 0.0
        if number:
            joint = max(outer, 1 / (1 + YOUNG_MODULUS * lift.share * member.up_m / base_m))
            below_c = run.mean_c(run.heating.temperature_c[at : at + 1], run.section.height_m < base_m)[0]
            own = float(np.clip(peak_c - below_c, 0, drop))
        thermal = expansion * (joint * own + outer * (drop - own))
        early = CREEP * (thermal + joint * code.autogenous_shrinkage(solid, EARLY_D))
        late = CREEP * (thermal + joint * code.autogenous_shrinkage(solid, MATURE_D) + outer * lasting)
        found.append(RestrainedStrains(drop, seasonal, difference, joint, internal, early, late))
    return max(found, key=lambda each: each.late)._replace(early=max(each.early for each in found))


def _seasonal_k(pour: Pour, air_c: float) -> float:
    """The usual fall towards 0 °C, or that to the coldest month of a year's weather if this is more."""
    year = pour.weather.record.air_c
    coldest_c = year.reshape(12, -1).mean(axis=1).min() if len(year) == YEAR_H else air_c
    return float(max(np.clip(air_c, *SEASONAL_K), air_c - coldest_c))


def _drying_size_m(pour: Pour) -> float:
    """Twice the section's area over its perimeter in the air."""
    member = pour.member
    level = 2 if member.base == "air" else 1
    if member.across_m is None:
        return 2 * member.up_m / level
    return 2 * member.up_m * member.across_m / (2 * member.up_m + level * member.across_m)


def widths(pour: Pour, bars: Bars, strains: RestrainedStrains) -> Widths:
    """The cracks that these bars allow under these strains.

    Cracks are possible from half the concrete's strain capacity on, and the least steel is then that for its strength
    at three days. From the whole capacity on they are expected, at any age, so it is that for its strength at 28 days.
    """
    solid, thickness = pour.solid, pour.member.thickness_m
    found, least = [], 0.0
    if strains.internal > code.strain_capacity(solid, EARLY_D) / 2:
        least = code.least_steel(thickness, code.tensile_mpa(solid, EARLY_D), bars.yield_mpa, internal=True)
    for strain, age_d in ((strains.early, EARLY_D), (strains.late, MATURE_D)):
        capacity = code.strain_capacity(solid, age_d)
        found.append(code.edge_width_m(bars, thickness, strain, capacity))
        if bars.held_at == "ends" and strain > capacity / 2:
            found[-1] = max(found[-1], code.end_width_m(bars, thickness, solid, age_d))
        if strain > capacity / 2:
            strength = code.tensile_mpa(solid, MATURE_D if strain > capacity else EARLY_D)
            least = max(least, code.least_steel(thickness, strength, bars.yield_mpa))
    early = max(found[0], code.edge_width_m(bars, thickness, strains.internal, code.strain_capacity(solid, EARLY_D)))
    return Widths(1e3 * early, 1e3 * found[1], least)


class WidthCurve(NamedTuple):
    """The widest crack at each spacing of the bars: as predicted, and with the model's error."""

    spacing_m: Array
    width_mm: Array
    worst_mm: Array


def widths_by_spacing(simulation: PourSimulation, rise_allowance: float, difference_allowance: float) -> WidthCurve:
    """For the pour's own bars, from the closest spacing to 300 mm or to their own."""
    pour, bars = simulation.pour, simulation.pour.bars
    assert bars
    own_m = bars.spacing_m or bars.closest_m
    spacings = np.linspace(min(bars.closest_m, own_m), max(WIDEST_SPACING_M, own_m), 41)
    found = (
        np.array([widths(pour, replace(bars, spacing_m=each), strains).widest_mm for each in spacings])
        for strains in (
            restrained(simulation, bars),
            restrained(simulation, bars, rise_allowance, difference_allowance),
        )
    )
    return WidthCurve(spacings, *found)


def spacing_needed(
    pour: Pour, bars: Bars, strains: RestrainedStrains, limit_mm: float, step_m: float = 0.025
) -> float | None:
    """The widest spacing of these bars, in whole steps up to 300 mm, that gives the least steel and meets the limit."""
    for steps in range(round(WIDEST_SPACING_M / step_m), int(np.ceil(bars.closest_m / step_m - 1e-6)) - 1, -1):
        spaced = replace(bars, spacing_m=round(steps * step_m, 6))
        found = widths(pour, spaced, strains)
        if found.widest_mm <= limit_mm and found.least_mm2_m <= spaced.area_mm2_m:
            return spaced.spacing_m
    return None
