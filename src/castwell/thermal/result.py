"""What a thermal check says."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from castwell.core.display import say
from castwell.core.reasons import Interval, Number, Record
from castwell.core.result import Finding, Result, SectionLoss
from castwell.thermal.physics.flaws import KINDS, Kind

KIND_NAMES = {kind: kind.replace("_", " ") for kind in KINDS}
_FORMS: dict[Kind, Any] = {"inclusion": "pocket", "neck": "rim", "soft_toe": "base", "weak_concrete": "weak"}
PLACE_ERROR, MISTAKEN = 0.12, 0.1
"""The error of a defect's centroid, over the radius; and how often it is not as reported. They are set so that cores
hit simulated defects as often as is said. Check them with benchmarks/core_hits.py when the model changes."""
SHAFT_AGES_H = (12, 16, 20, 24, 28, 32, 36, 42, 48, 56, 64, 72, 84, 96)


def optional(values: NDArray[np.floating]) -> tuple[float | None, ...]:
    return tuple(None if np.isnan(value) else value for value in values.tolist())


def at_age(time_h: float | None) -> str:
    """Such as " at 24 h"; nothing for a snapshot whose time is not known."""
    return "" if time_h is None else f" at {time_h:g} h"


class Defect(Finding):
    """``loss`` is the share of the design section's cement that is missing at the worst depth.

    The position is that of the missing part's centroid. A defect that lies evenly about the axis has no azimuth.
    In a panel the centroid is ``place_m``, along the width and across the thickness from the centre, and the azimuth
    runs from the first of those directions towards the second. ``ruled_out`` are the ordinary causes that the fit
    tried in its place. A lone central wire can't tell on which side a defect is, so that one is not ``placed``.
    """

    kind: Kind
    probability: Number
    loss: Number
    loss_interval: Interval
    azimuth_deg: Number | None
    distance_m: Number
    position: Literal["core", "cage", "cover", "whole section"]
    volume_m3: Number
    place_m: Interval | None = None
    placed: bool = True
    ruled_out: tuple[str, ...] = ()

    @property
    def values(self) -> dict[str, Any]:
        """What a message about it carries, so that the engineer can dismiss it."""
        return {"depths_m": (self.top_m, self.bottom_m), "loss": self.loss}

    def section_loss(self) -> SectionLoss:
        centroid = 0j if self.azimuth_deg is None else self.distance_m * np.exp(1j * np.radians(self.azimuth_deg))
        return SectionLoss(
            form=_FORMS[self.kind] if self.placed or self.kind in ("soft_toe", "weak_concrete") else "unknown",
            share=self.loss,
            interval=self.loss_interval,
            place_m=self.place_m or (centroid.real, centroid.imag),
            place_error=PLACE_ERROR,
            mistaken=MISTAKEN,
            probability=self.probability,
        )

    @property
    def loss_range(self) -> str:
        """The interval in words, to follow the loss. It is empty if it has no width."""
        low, high = (round(100 * each) for each in self.loss_interval)
        return "" if low == high else f" ({low} to {high} %)"

    def __str__(self) -> str:
        towards = "" if self.azimuth_deg is None else f", towards {round(self.azimuth_deg) % 360}°"
        if self.place_m is not None and self.azimuth_deg is not None:
            along, across = say(self.place_m[0], "length"), say(self.place_m[1], "small")
            towards = f", {along} along and {across} across from the centre"
        return f"{super().__str__()}{towards}, taking {100 * self.loss:.0f} % of the section's cement{self.loss_range}"


class Sensitivity(Record):
    """The smallest soil inclusion, 1 m tall, that is found nine times in ten in simulated piles like this one.

    ``between_wires`` is ``at_cage`` where the working wires lie furthest apart.
    """

    at_cage: Number
    in_core: Number
    between_wires: Number | None = None


class CageProfile(Record):
    """By depth: the cage's offset from the axis, and the least cover outside any wire. Null where nothing was read."""

    depth_m: tuple[Number, ...]
    offset_m: tuple[Number | None, ...]
    offset_azimuth_deg: tuple[Number | None, ...]
    cover_m: tuple[Number | None, ...]


class Bulge(Record):
    """A length that is wider than the pile about it, by ``extra_m`` of radius at most. It is no defect."""

    top_m: Number
    bottom_m: Number
    extra_m: Number
    volume_m3: Number


class AsBuilt(Record):
    """The pile that gives the readings, by depth.

    Attributes
    ----------
    radius_m, radius_low_m, radius_high_m
        The radius of a circle with the concrete's area, between 90 % bounds. For a panel, half its mean thickness.
    volume_m3
        The concrete from the head down to each depth.
    offset_m, offset_azimuth_deg
        The cage's offset from the middle of the concrete.
    wall_m
        For each wire round the cage, the distance from the middle of the cage to the wall on that wire's side.
    cover_m, cover_low_m, cover_high_m
        The least concrete outside any wire, between 90 % bounds. Null where no such wire was read.
    soil_conductivity_w_mk, placing_c, delay_h, cement_share
        The ground and the trucks. The delay and the cement are relative to those of the whole pile.
    misfit_k
        The rms gap between the readings of all working sensors and the pile as simulated again.
    slips_m
        How much lower than stated each wire hangs.
    mudline_m
        Where the pile passes from water or air into the ground, if it stands in either.
    thinnest_toe_m
        The thinnest soft toe that would have shown. Null if the base was not assessed.
    """

    depth_m: tuple[Number, ...]
    radius_m: tuple[Number, ...]
    radius_low_m: tuple[Number, ...]
    radius_high_m: tuple[Number, ...]
    volume_m3: tuple[Number, ...]
    offset_m: tuple[Number, ...]
    offset_azimuth_deg: tuple[Number, ...]
    wall_m: dict[str, tuple[Number, ...]]
    cover_m: tuple[Number | None, ...]
    cover_low_m: tuple[Number | None, ...]
    cover_high_m: tuple[Number | None, ...]
    soil_conductivity_w_mk: tuple[Number, ...]
    placing_c: tuple[Number, ...]
    delay_h: tuple[Number, ...]
    cement_share: tuple[Number, ...]
    misfit_k: Number
    slips_m: dict[str, Number]
    mudline_m: Number | None = None
    bulges: tuple[Bulge, ...] = ()
    thinnest_toe_m: Number | None = None


class EffectiveRadius(Record):
    """The effective-radius analysis at one time, in °C: the radius at each depth, and the least cover outside any wire.

    ``left_out_m`` are the lengths to which the method doesn't apply.
    """

    time_h: Number | None
    volume_m3: Number
    volume_given: bool
    mean_c: Number
    depth_m: tuple[Number, ...]
    radius_m: tuple[Number | None, ...]
    cover_m: tuple[Number | None, ...]
    offset_m: tuple[Number | None, ...]
    left_out_m: tuple[Interval, ...] = ()


class MixEstimate(Record):
    """The hydration curve that fits the pile's median temperature. Qmax is per kilogram of ``cement_kg_m3``."""

    cement_kg_m3: Number
    cement_given: bool
    q_max_kj_kg: Number
    q_max_interval: Interval
    tau_h: Number
    tau_interval: Interval
    beta: Number
    beta_interval: Interval
    misfit_k: Number


class Peak(Record):
    """The highest reading, and the fit's estimate of the highest temperature on the axis so far.

    That estimate has no interval if a wire on the axis measured it.
    """

    measured_c: Number
    depth_m: Number
    time_h: Number | None
    core_c: Number | None
    core_interval: Interval | None = None


class Shaft(Record):
    """The median temperature of the buried shaft at `SHAFT_AGES_H`, by which piles are compared.

    From the fit: the placing temperature, the age of the peak, and how much warmer each age would be for each kelvin
    at placing, and for each per cent of cement.
    """

    temperature_c: tuple[Number | None, ...]
    placing_c: Number
    peak_h: Number
    per_placing: tuple[Number, ...]
    per_cement_k: tuple[Number, ...]
    diameter_m: Number
    cover_m: Number


class Screened(Record):
    """Readings that were dropped or mended before the analysis."""

    cause: str
    wire: str
    depths_m: tuple[Number, ...]
    readings: int


class ThermalOverride(Record):
    """What the engineer did and why, and what castwell had ``found`` there by itself."""

    code: str
    what: str
    reason: str
    found: tuple[str, ...]


class Unaided(Record):
    """The verdict without the engineer's overrides."""

    verdict: str
    reasons: tuple[str, ...]


class ThermalResult(Result[Defect]):
    """The thermal verdict on one pile.

    Attributes
    ----------
    defects, suspects
        What was found; and indications too faint, or readings too odd, to be called defects.
    snapshot
        The readings are from one round of a probe, or from several that were too early or too late to search.
    smallest_loss, cage_length_m
        The smallest inclusion that the record would have shown; and the depth of a short cage, if no wire goes on.
    record_h, look_again_h
        The first and last readings' hours after the pour; and when to check again, if the concrete is still warming.
    peak, mix, shaft
        The highest temperatures; the fitted heat of hydration; and the median curve by which piles are compared.
    screened
        The readings that were dropped or mended.
    as_built
        The pile's shape, its ground and its trucks, as the physical fit finds them.
    cage, effective_radius
        The cage's offset and cover by depth; and the radius that the usual method works out from one profile.
    overrides, dismissed, unaided
        The engineer's overrides; the indications that they dismissed; and the verdict without them.
    """

    method: str = "thermal"
    snapshot: bool = False
    smallest_loss: Sensitivity | None = None
    cage_length_m: Number | None = None
    record_h: Interval | None = None
    look_again_h: Number | None = None
    peak: Peak | None = None
    mix: MixEstimate | None = None
    shaft: Shaft | None = None
    screened: tuple[Screened, ...] = ()
    cage: CageProfile | None = None
    as_built: AsBuilt | None = None
    effective_radius: EffectiveRadius | None = None
    overrides: tuple[ThermalOverride, ...] = ()
    dismissed: tuple[Defect, ...] = ()
    unaided: Unaided | None = None

    def where_seen(self, depth_m: Sequence[float], values: object) -> NDArray[np.float64]:
        """Values by depth, on the last axis, with NaN where nothing was read. There the fit knows only the design."""
        depth, seen = np.array(depth_m), np.array(values, float)
        for part in (part for part in self.unseen if not part.in_part):
            seen[..., (depth >= part.top_m) & (depth <= part.bottom_m)] = np.nan
        return seen
