"""The network's answer about one pile, in an engineer's terms."""

from dataclasses import dataclass

import numpy as np

from castwell.core.pile import Pile
from castwell.thermal.cage import Cage
from castwell.thermal.model import features, inference, trained
from castwell.thermal.physics.flaws import KINDS
from castwell.thermal.processing.coverage import Coverage
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.result import CageProfile, Defect, Sensitivity, optional

_EVEN = 0.08  # a centroid nearer to the axis than this share of the radius gives no direction


@dataclass(frozen=True)
class Findings:
    defects: tuple[Defect, ...] = ()
    suspects: tuple[Defect, ...] = ()
    smallest_loss: Sensitivity | None = None
    cage: CageProfile | None = None


def find(model: trained.PileModel, pile: Pile, cage: Cage, history: TemperatureHistory, coverage: Coverage) -> Findings:
    """Defects are reported only where a working sensor is near enough to have seen them."""
    sensors = history.depth_m[history.alive.any(0)]
    stretch = max(sensors[0] - 1.5, 0), min(sensors[-1] + 1.5, pile.length_m)
    design = features.design_table(pile, cage, sensors[0], history.spacing_m, stretch)
    survey = features.Survey(history.knots_c, history.depth_m, cage.azimuth_rad, history.spacing_m, design)
    answer, levels, calibration = inference.read_levels(model.weights, survey), survey.levels.depth_m, model.calibration
    alarm, doubt = calibration.thresholds(len(levels))
    candidates = [
        candidate
        for candidate in sorted(inference.candidates(answer, levels), key=lambda candidate: candidate.top_m)
        if candidate.score >= doubt and ((sensors > candidate.top_m - 0.9) & (sensors < candidate.bottom_m + 0.9)).any()
    ]
    gaps = coverage.gap_rad[coverage.seen]
    conditions = trained.conditions(survey, np.quantile(gaps, 0.75) if len(gaps) else 2 * np.pi)
    at_cage, in_core = (calibration.smallest_loss(conditions, distance) for distance in (0.8, 0.0))

    widest = trained.conditions(survey, max(gaps.max(initial=0.1), cage.unlisted_gap_rad))
    between_wires = max(calibration.smallest_loss(widest, 0.8), at_cage)

    nearest = np.abs(levels[:, None] - history.depth_m).argmin(1)
    seen = np.where(coverage.seen[nearest], 1, np.nan)
    offset = answer.offset_m @ [1, 1j] * seen
    read = history.alive[:, nearest].T & ~cage.central
    cover = survey.levels.cover_m + np.fmin.reduce(np.where(read, answer.cover_change_m, np.nan), 1)
    defects = tuple(_defect(c, calibration, pile, cage) for c in candidates if c.score >= alarm)
    for defect in defects:  # the network measures to the bore's wall or a neck; soil at the cage leaves no cover at all
        if defect.kind != "weak_concrete" and defect.position in ("cage", "whole section"):
            cover[(levels >= defect.top_m) & (levels <= defect.bottom_m)] = 0
    return Findings(
        defects=defects,
        suspects=tuple(_defect(c, calibration, pile, cage) for c in candidates if c.score < alarm),
        smallest_loss=Sensitivity(at_cage=at_cage, in_core=in_core, between_wires=between_wires),
        cage=CageProfile(
            depth_m=tuple(levels.tolist()),
            offset_m=optional(np.abs(offset)),
            offset_azimuth_deg=optional(np.degrees(np.angle(offset)) % 360),
            cover_m=optional(np.maximum(cover, 0)),
        ),
    )


def _defect(candidate: inference.Candidate, calibration: trained.PileCalibration, pile: Pile, cage: Cage) -> Defect:
    kind, loss = KINDS[candidate.kind], min(candidate.loss[1], 1.0)
    top = float(np.clip(candidate.top_m, 0, pile.length_m - 0.1))
    bottom = pile.length_m if kind == "soft_toe" else float(np.clip(candidate.bottom_m, top + 0.1, pile.length_m))
    middle = np.array([(top + bottom) / 2])
    radius, reach = float(pile.profile(middle).radius_m[0]), float(cage.reach_m(pile, middle)[0])
    out = min(abs(candidate.centroid), 1.0)
    whole = out < _EVEN and (kind in ("weak_concrete", "soft_toe") or loss > 0.8)
    reaches_cage = radius * (out + np.sqrt(loss)) > reach
    return Defect(
        kind=kind,
        top_m=top,
        bottom_m=bottom,
        probability=calibration.chance(candidate),
        loss=loss,
        loss_interval=calibration.loss_interval(candidate),
        azimuth_deg=None if out < _EVEN else np.degrees(np.angle(candidate.centroid)) % 360,
        distance_m=radius * out,
        position="cover" if kind == "neck" else "whole section" if whole else "cage" if reaches_cage else "core",
        volume_m3=loss * np.pi * radius**2 * (bottom - top) * np.clip(candidate.fullness, 0.4, 1),
    )
