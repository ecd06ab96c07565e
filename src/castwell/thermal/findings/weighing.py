"""Which indications are defects. One is named only if the fit needs it, after the ordinary causes were tried."""

from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Literal

import numpy as np

from castwell.core.reasons import Message
from castwell.learning.calibration import NORMAL_90
from castwell.thermal import messages
from castwell.thermal.as_built import causes, shape
from castwell.thermal.as_built.inversion import Inversion
from castwell.thermal.as_built.priors import Zone
from castwell.thermal.findings import indications, remarks
from castwell.thermal.findings.indications import Indication, Reading
from castwell.thermal.model.trained import PileModel
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.coverage import Coverage, runs
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.result import AsBuilt, CageProfile, Defect, Sensitivity

Outcome = Literal["defect", "suspect", "slight", "explained", "nothing"]

# The fit's need, in standard deviations. These were set on simulated piles, apart from those that are scored.
NEEDED, NEEDED_IF_FAINT = 4.0, 7.0  # for an alarm of the network's to be a defect, and for a fainter indication
SUSPECTED_ALONE, NEEDED_ALONE = 4.0, 6.0  # for a long loss that only the fit sees
SLIGHT_LOSS = 0.03  # less is a remark, unless it takes the cover: a bore varies by as much
SERIOUS_LOSS = 0.10  # an alarm this large is never put down to ordinary causes, and a long loss must reach it
_LONG_LOSS_SD = 0.15  # of a long loss, beyond the fit's own uncertainty: its shape is not known
_REREAD_SLIP_M, _REREAD_STEP_M = 0.1, 0.2  # the network reads a pile again if the fit moves a wire or a step this far
_FIRST_PLAN, _LATER_PLAN = (3, 3, 3), (3,)


@dataclass(frozen=True)
class Findings:
    """``history`` has each wire where the fit finds it. ``messages`` are the fit's doubts and remarks."""

    defects: tuple[Defect, ...] = ()
    suspects: tuple[Defect, ...] = ()
    smallest_loss: Sensitivity | None = None
    cage: CageProfile | None = None
    as_built: AsBuilt | None = None
    resimulated_c: Array | None = None
    history: TemperatureHistory | None = None
    messages: list[Message] = field(default_factory=list)


def without_fit(reading: Reading) -> Findings:
    """In a record that can't be trusted, a defect is only suspected."""
    return Findings(suspects=tuple(each.defect for each in reading.indications if each.doubt))


def find(model: PileModel | None, fit: Inversion, history: TemperatureHistory, coverage: Coverage) -> Findings:
    """Fit the pile with room for each indication, keep those that it needs, and look for what the network can't see.

    With no ``model``, the result has the pile as built and no defects.
    """
    pile, cage = fit.model.pile, fit.model.cage
    reading = model and indications.read(model, pile, cage, history, coverage)
    if reading:
        fit.prior.expect(np.interp(fit.model.nodes_m, reading.proposed.depth_m, reading.proposed.radius_m))
    fit.run([each.zone for each in reading.indications] if reading else [], _FIRST_PLAN)
    moved = np.abs(fit.sides.slip_m).max() > _REREAD_SLIP_M or np.abs(fit.moved_m).max(initial=0) > _REREAD_STEP_M
    if model and moved:
        reading = indications.read(model, shape.moved_pile(fit), cage, shape.corrected(fit, history), coverage)
        if (zones := [each.zone for each in reading.indications]) or fit.zones:
            fit.run(zones, _LATER_PLAN)
    proposals = reading.indications if reading else []
    judged = {each.zone: (each.defect, _outcome(each, causes.need(fit, each.zone), fit)) for each in proposals}
    kept = {zone: pair for zone, pair in judged.items() if pair[1] not in ("explained", "nothing")}
    if len(kept) < len(judged):
        fit.run(list(kept), _LATER_PLAN)
    said = [remarks.explained(zone, causes.cause(fit, zone)) for zone, (_, how) in judged.items() if how == "explained"]
    found = _with_short_base(fit, _with_long_loss(fit, list(kept.values())))

    def named(outcome: Outcome) -> tuple[Defect, ...]:
        return tuple(sorted((each for each, how in found if how == outcome), key=lambda defect: defect.top_m))

    said += [messages.SLIGHT(defect=each, **each.values) for each in named("slight")]
    zones = [Zone(each.kind, each.top_m, each.bottom_m) for each, _ in found]
    said += [remarks.unexplained(each) for each in causes.unexplained(fit, zones)]
    tried = remarks.ruled_out(cage)
    defects = tuple(each.model_copy(update={"ruled_out": tried}) for each in named("defect"))
    if reading is not None:
        for defect in defects:  # the network measures to the bore's wall or a neck; soil at the cage leaves no cover
            if defect.kind != "weak_concrete" and defect.position in ("cage", "whole section"):
                levels = reading.proposed.depth_m
                reading.proposed.cover_m[(levels >= defect.top_m) & (levels <= defect.bottom_m)] = 0
    again = shape.resimulated_c(fit, history)
    built = shape.as_built(fit, history, again, reading.proposed if reading else None)
    return Findings(
        defects=defects,
        suspects=named("suspect"),
        smallest_loss=reading.smallest_loss if reading else None,
        cage=reading.profile if reading else None,
        as_built=built,
        resimulated_c=again,
        history=shape.corrected(fit, history),
        messages=said + remarks.of_pile(fit, built),
    )


def _outcome(indication: Indication, need: float, fit: Inversion) -> Outcome:
    defect = indication.defect
    if need >= (NEEDED if indication.alarm else NEEDED_IF_FAINT):
        if defect.loss < SLIGHT_LOSS and defect.position == "core":
            return "slight"
        return "defect" if indication.doubt else "suspect"
    if (indication.alarm and defect.loss >= SERIOUS_LOSS) or (indication.doubt and need >= NEEDED):
        return "suspect"
    return "explained" if indication.doubt else "nothing"


def _with_long_loss(fit: Inversion, found: list[tuple[Defect, Outcome]]) -> list[tuple[Defect, Outcome]]:
    """Try the fit's own likeliest long loss. If it stands, it takes the place of any small part that was seen of it."""
    if (zone := causes.long_loss(fit)) is None:
        return found
    before = fit.zones
    within = [each for each in before if each.kind != "soft_toe" and zone.overlaps(each)]
    zone = Zone(zone.kind, min(each.top_m for each in [zone, *within]), max(each.bottom_m for each in [zone, *within]))
    fit.run([*(each for each in before if each not in within), zone], 2 * _LATER_PLAN)
    need, defect = causes.need(fit, zone), None
    if need >= SUSPECTED_ALONE:
        defect = _long_defect(fit, zone, need)
    parts = [pair for pair in found if Zone(pair[0].kind, pair[0].top_m, pair[0].bottom_m) in within]
    seen_m = sum(each.bottom_m - each.top_m for each, how in parts if how == "defect")
    if defect is None or 2 * seen_m > defect.bottom_m - defect.top_m:
        fit.run(before, _LATER_PLAN)
        return found
    outcome: Outcome = "defect" if need >= NEEDED_ALONE else "suspect"
    stays = [
        (each, how)
        for each, how in found
        if (each, how) not in parts or (how == "defect" and (outcome != how or each.kind == "inclusion"))
    ]
    return [*stays, (defect, outcome)]


def _long_defect(fit: Inversion, zone: Zone, need: float) -> Defect | None:
    """The length in a zone that has lost a third as much as its worst metre, if that loss is serious."""
    nodes, lost = fit.model.nodes_m, causes.lost_share(fit) * zone.near(fit.model.nodes_m)
    smooth = np.convolve(lost, np.ones(3) / 3, "same")
    worst = int(smooth.argmax())
    if (loss := min(float(smooth[worst]), 1.0)) < SERIOUS_LOSS:
        return None
    run = next(run for run in runs(smooth > loss / 3) if run.start <= worst < run.stop)
    half = NORMAL_90 * loss * np.hypot(1 / need, _LONG_LOSS_SD)
    return Defect(
        kind=zone.kind,
        top_m=max(nodes[run][0] - fit.model.step_m / 2, 0),
        bottom_m=min(nodes[run][-1] + fit.model.step_m / 2, fit.model.pile.length_m),
        probability=_chance(need - SUSPECTED_ALONE),
        loss=loss,
        loss_interval=(max(loss - half, 0), min(loss + half, 1)),
        azimuth_deg=None,
        distance_m=0,
        position="cover" if zone.kind == "neck" else "whole section",
        volume_m3=(lost * fit.model.area_m2(fit.design[0]) * fit.lengths_m)[run].sum(),
    )


def _with_short_base(fit: Inversion, found: list[tuple[Defect, Outcome]]) -> list[tuple[Defect, Outcome]]:
    """Concrete that ends above the stated toe is a suspect, unless something was found near there already."""
    base, pile = causes.base(fit), fit.model.pile
    near = any(each.bottom_m > pile.length_m - 1 for each, how in found if how != "slight")
    if near or base.thinnest_m is None or base.short_m < base.allowed_m:
        return found
    height = min(base.short_m, pile.length_m / 2)
    toe = Defect(
        kind="soft_toe",
        top_m=pile.length_m - height,
        bottom_m=pile.length_m,
        probability=_chance((base.short_m - base.allowed_m) / base.sd_m),
        loss=1,
        loss_interval=(0.3, 1),  # a thicker layer over part of the base would read the same
        azimuth_deg=None,
        distance_m=0,
        position="whole section",
        volume_m3=height * fit.model.area_m2(fit.design[0])[-1],
    )
    return [*found, (toe, "suspect")]


def _chance(margin_sd: float) -> float:
    """Even odds at the threshold. Unlike the network's probabilities, this one is not calibrated."""
    return min(NormalDist().cdf(margin_sd), 0.99)
