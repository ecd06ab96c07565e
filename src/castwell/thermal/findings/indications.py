"""What the network sees in one pile, in an engineer's terms. The fit has not yet had its say."""

from dataclasses import dataclass, replace

import numpy as np

from castwell.core.pile import Pile
from castwell.thermal.as_built.priors import Zone
from castwell.thermal.as_built.shape import Proposed
from castwell.thermal.cage import Cage
from castwell.thermal.model import features, inference, trained
from castwell.thermal.physics.flaws import KINDS
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.coverage import Coverage
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.result import CageProfile, Defect, Sensitivity, optional

_EVEN = 0.08  # a centroid nearer to the axis than this share of the radius gives no direction
_BEYOND_SENSORS_M, _NEAR_SENSOR_M = 1.5, 0.9  # how far past the sensors the network looks, and is believed
_WHOLE_LOSS = 0.8  # an even defect that takes more than this is said to take the whole section
_AT_CAGE, _IN_CORE = 0.8, 0.0  # where the inclusions of the scope lie, as shares of the radius
_USUAL_GAP = 0.75  # the quantile, along the pile, of the widest gap between wires that the scope is given for
_PANEL_LEAST = 0.03  # a simulated inclusion of this loss showed at a face nine times in ten, and one of 2 % did not
_ON_AXIS = 1.3
"""The least loss that is promised in a round cage's core, over the calibration's. Few of its inclusions lie on the very
axis. Simulated ones there showed nine times in ten at 1.25 times its figure, in shafts of 0.7 to 3.3 m."""
_PANEL_CORE = 2.0
"""The least loss that is promised in a panel's core, over that at a face. The calibration doesn't know how far along
the panel a defect lies. Midway between two pairs of wires, a simulated one of 1.6 times that loss just showed."""


@dataclass(frozen=True)
class Indication:
    """A place that the network suspects. An ``alarm`` is likelier than not to be a defect; a ``doubt`` has one
    chance in four. Any other is too faint to mention unless the fit needs it."""

    defect: Defect
    alarm: bool
    doubt: bool

    @property
    def zone(self) -> Zone:
        return Zone(self.defect.kind, self.defect.top_m, self.defect.bottom_m)


@dataclass(frozen=True)
class Reading:
    """The network's answer about a pile."""

    indications: list[Indication]
    smallest_loss: Sensitivity
    offset_m: Array
    proposed: Proposed

    @property
    def alarms(self) -> list[Zone]:
        return [each.zone for each in self.indications if each.alarm]

    @property
    def profile(self) -> CageProfile:
        return CageProfile(
            depth_m=tuple(self.proposed.depth_m.tolist()),
            offset_m=optional(np.abs(self.offset_m)),
            offset_azimuth_deg=optional(np.degrees(np.angle(self.offset_m)) % 360),
            cover_m=optional(np.maximum(self.proposed.cover_m, 0)),
        )


def form(cage: Cage, history: TemperatureHistory) -> features.Form:
    """The kind of test."""
    return "probe" if history.probe else cage.layout


def read(model: trained.PileModel, pile: Pile, cage: Cage, history: TemperatureHistory, coverage: Coverage) -> Reading:
    """Below a short cage, a central wire is read as that of an augered pile."""
    whole = _read(model, pile, cage, history, coverage)
    if cage.layout != "cage" or not (coverage.gap_rad == 0).any():
        return whole
    central, axis = cage.central, Cage.on_axis(pile.diameter_m / 2)
    alone = replace(history, hourly_c=history.hourly_c[central][:1], knots_c=history.knots_c[central][:1])
    lower, end_m = _read(model, pile, axis, alone, coverage), history.depth_m[coverage.gap_rad == 0][0]
    below = [
        each
        for each in lower.indications
        if each.defect.bottom_m > end_m and not any(each.zone.overlaps(other.zone) for other in whole.indications)
    ]
    coarser = max(lower.smallest_loss.at_cage, whole.smallest_loss.between_wires or 0)
    smallest = whole.smallest_loss.model_copy(update={"between_wires": coarser})
    return replace(whole, indications=whole.indications + below, smallest_loss=smallest)


def _read(model: trained.PileModel, pile: Pile, cage: Cage, history: TemperatureHistory, coverage: Coverage) -> Reading:
    """Defects are reported only where a working sensor is near enough to have seen them."""
    sensors = history.depth_m[history.alive[cage.ring].any(0)]
    sensors = sensors if len(sensors) else history.depth_m
    beyond = _BEYOND_SENSORS_M if sensors[-1] + _BEYOND_SENSORS_M > pile.length_m or not cage.length_m else 0.1
    stretch = max(sensors[0] - _BEYOND_SENSORS_M, 0), min(sensors[-1] + beyond, pile.length_m)
    design = features.design_table(pile, cage, sensors[0], history.spacing_m, stretch)
    survey = features.Survey(
        history.knots_c,
        history.depth_m,
        cage.azimuth_rad,
        history.spacing_m,
        design,
        features.panel_places(cage),
        history.probe,
    )
    answer, levels = inference.read_levels(model.weights, survey), survey.levels.depth_m
    calibration = model.calibration.of(survey.form)
    alarm, doubt = calibration.thresholds(len(levels))
    indications = [
        Indication(_defect(each, calibration, pile, cage), each.score >= alarm, each.score >= doubt)
        for each in sorted(inference.candidates(answer, levels), key=lambda candidate: candidate.top_m)
        if ((sensors > each.top_m - _NEAR_SENSOR_M) & (sensors < each.bottom_m + _NEAR_SENSOR_M)).any()
    ]
    gaps = coverage.gap_rad[coverage.seen & (coverage.gap_rad > 0)]
    if cage.layout == "axis" or not len(gaps):
        gaps = np.array([2 * np.pi])
    conditions = trained.conditions(survey, np.quantile(gaps, _USUAL_GAP))
    at_cage, in_core = (calibration.smallest_loss(conditions, distance) for distance in (_AT_CAGE, _IN_CORE))
    if history.probe:  # it sees no deeper than wires that were logged until then, whose calibration is the surer
        in_core = max(in_core, model.calibration.smallest_loss(conditions, _IN_CORE))
    if cage.layout == "cage":
        in_core = min(_ON_AXIS * in_core, 1.0)
    elif cage.layout == "panel":
        at_cage = max(at_cage, _PANEL_LEAST)
        in_core = max(in_core, min(_PANEL_CORE * at_cage, 1.0))
    widest = trained.conditions(survey, max(gaps.max(), cage.unlisted_gap_rad))
    between_wires = max(calibration.smallest_loss(widest, _AT_CAGE), at_cage)

    nearest = np.abs(levels[:, None] - history.depth_m).argmin(1)
    offset = answer.offset_m @ [1, 1j] * np.where(coverage.seen[nearest], 1, np.nan)
    read = history.alive[:, nearest].T & ~cage.central
    cover = survey.levels.cover_m + np.fmin.reduce(np.where(read, answer.cover_change_m, np.nan), 1)
    radius = survey.levels.radius_m * (answer.radius_share if model.calibration.forms else np.nan)
    smallest = Sensitivity(at_cage=at_cage, in_core=in_core, between_wires=between_wires)
    return Reading(indications, smallest, offset, Proposed(levels, radius, cover))


def _defect(candidate: inference.Candidate, calibration: trained.PileCalibration, pile: Pile, cage: Cage) -> Defect:
    kind, loss = KINDS[candidate.kind], min(candidate.loss[1], 1.0)
    top = float(np.clip(candidate.top_m, 0, pile.length_m - 0.1))
    bottom = pile.length_m if kind == "soft_toe" else float(np.clip(candidate.bottom_m, top + 0.1, pile.length_m))
    middle = np.array([(top + bottom) / 2])
    edge, reach = float(cage.edge_m(pile, middle)[0]), float(cage.reach_m(pile, middle)[0])
    area = np.pi * float(pile.profile(middle).radius_m[0]) ** 2
    share = candidate.centroid / max(abs(candidate.centroid), 1)
    centre, even = edge * share, abs(share) < _EVEN
    out = abs(centre)
    if cage.layout == "panel":
        along, across = np.clip([candidate.centroid.real, candidate.centroid.imag], -1, 1)
        centre, out = complex(along * cage.half_width_m, across * edge), abs(across) * edge
    whole = even and (kind in ("weak_concrete", "soft_toe") or loss > _WHOLE_LOSS)
    reaches_cage = cage.layout != "axis" and out + np.sqrt(loss * area / np.pi) > reach
    return Defect(
        kind=kind,
        top_m=top,
        bottom_m=bottom,
        probability=calibration.chance(candidate),
        loss=loss,
        loss_interval=calibration.loss_interval(candidate),
        azimuth_deg=None if even else np.degrees(np.angle(centre)) % 360,
        distance_m=abs(centre),
        position="cover" if kind == "neck" else "whole section" if whole else "cage" if reaches_cage else "core",
        volume_m3=loss * area * (bottom - top) * np.clip(candidate.fullness, 0.4, 1),
        place_m=(centre.real, centre.imag) if cage.layout == "panel" else None,
        placed=cage.layout != "axis",
    )
