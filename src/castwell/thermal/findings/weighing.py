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
from castwell.thermal.as_built.priors import TOE_SD_M, Zone
from castwell.thermal.findings import indications, remarks
from castwell.thermal.findings.indications import Indication, Reading
from castwell.thermal.io.record import runs
from castwell.thermal.model.features import Form
from castwell.thermal.model.trained import PileModel
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.coverage import Coverage
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.result import AsBuilt, CageProfile, Defect, Sensitivity

Outcome = Literal["defect", "suspect", "slight", "explained", "nothing"]
Judged = tuple[Defect, Outcome]

# The fit's need, in standard deviations. These were set on simulated piles, apart from those that are scored.
# One wire, or one reading, tells the fit less, so less is asked of it there.
NEEDED: dict[Form, float] = {"cage": 4.0, "panel": 4.0, "axis": 2.5, "probe": 2.0}  # for an alarm to be a defect
MORE_IF_FAINT = 3.0  # for a fainter indication to count
SUSPECTED_ALONE, NEEDED_ALONE = 4.0, 5.0  # for a serious loss that the network barely sees, or not at all
SLIGHT_LOSS = 0.03  # less is a remark, unless it takes the cover: a bore varies by as much
SERIOUS_LOSS = 0.10  # an alarm that may be this large is never put down to ordinary causes
MOST_FROM_BOULDER = 0.12  # no simulated boulder was read as a loss of more than 9 %
MOST_COOLED_K = 7.0  # ground that seems to have been colder than this may be soil in the pile
SURE = 0.85  # a probability that simulated boulders seldom reach
LEAST_LONG_LOSS = {"neck": 0.10, "weak_concrete": 0.15}  # trucks from two plants can differ by a tenth in their heat
_LONG_LOSS_SD = 0.15  # of a long loss, beyond the fit's own uncertainty: its shape is not known
_REREAD_SLIP_M, _REREAD_STEP_M = 0.1, 0.2  # the network reads a pile again if the fit moves a wire or a step this far
_NEAR_TOE_M = 1.0  # a defect this near to the toe makes the concrete seem to end short
_FIRST_ROUNDS, _LATER_ROUNDS = 3, 1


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
    reading = _read_and_fit(model, fit, history, coverage)
    form = indications.form(fit.model.cage, history)
    indicated, said = _weighed(fit, reading.indications if reading else [], form)
    zones = fit.zones
    found = _with_any_long_loss(fit, indicated)
    if form != "probe" and (found != indicated or _unexplained(fit, found)) and _ground_was_warmed(fit, zones):
        found = _with_any_long_loss(fit, indicated)
    found = _with_short_base(fit, found)

    def named(outcome: Outcome) -> tuple[Defect, ...]:
        return tuple(sorted((each for each, how in found if how == outcome), key=lambda defect: defect.top_m))

    said += [messages.SLIGHT(defect=each, **each.values) for each in named("slight")]
    said += [remarks.unexplained(each) for each in _unexplained(fit, found)]
    defects = tuple(
        each.model_copy(update={"ruled_out": remarks.ruled_out(fit.model.cage, _boulder_is_tried(each, form))})
        for each in named("defect")
    )
    if reading is not None:
        for defect in defects:  # the network measures to the bore's wall or a neck; soil at the cage leaves no cover
            if defect.kind != "weak_concrete" and defect.position in ("cage", "whole section"):
                levels = reading.proposed.depth_m
                reading.proposed.cover_m[(levels >= defect.top_m) & (levels <= defect.bottom_m)] = 0
    again = shape.resimulated_c(fit, history)
    built = shape.as_built(fit, history, again, reading.proposed if reading else None, defects)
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


def _read_and_fit(
    model: PileModel | None, fit: Inversion, history: TemperatureHistory, seen: Coverage
) -> Reading | None:
    """Run the fit with room for each alarm. If it moves a wire or a step, the network reads the pile again."""
    pile, cage = fit.model.pile, fit.model.cage
    if model is None:
        fit.run([], _FIRST_ROUNDS)
        return None
    reading = indications.read(model, pile, cage, history, seen)
    fit.prior.expect(np.interp(fit.model.nodes_m, reading.proposed.depth_m, reading.proposed.radius_m))
    for each in reading.indications:
        if each.alarm:
            fit.suppose(each.zone, each.defect.loss)
    fit.run(reading.alarms, _FIRST_ROUNDS)
    if np.abs(fit.sides.slip_m).max() > _REREAD_SLIP_M or np.abs(fit.moved_m).max(initial=0) > _REREAD_STEP_M:
        reading = indications.read(model, shape.moved_pile(fit), cage, shape.corrected(fit, history), seen)
        if reading.alarms or fit.zones:
            fit.run(reading.alarms, _LATER_ROUNDS)
    return reading


def _weighed(fit: Inversion, proposals: list[Indication], form: Form) -> tuple[list[Judged], list[Message]]:
    """The indications that stand, for which the fit keeps room; and what is said of ordinary causes."""
    needed, outcomes, boulders = NEEDED[form], {}, []
    for each in proposals:
        need = _need(fit, each.zone, needed)
        if need >= needed and _boulder_is_tried(each.defect, form):
            need = min(need, causes.need(fit, each.zone, boulder=True))
            if need < needed:
                boulders.append(each.zone)
        outcomes[each.zone] = _outcome(each, need, form, each.zone in boulders)
    kept = [each for each in proposals if outcomes[each.zone] not in ("explained", "nothing")]
    if {each.zone for each in kept} != set(fit.zones):
        fit.run([each.zone for each in kept], _LATER_ROUNDS)
    said = []
    for zone, outcome in outcomes.items():
        if outcome == "explained":
            said.append(remarks.explained(zone, "boulder" if zone in boulders else causes.cause(fit, zone)))
        elif outcome == "suspect" and zone in boulders:
            said.append(messages.MAYBE_BOULDER(depths_m=(zone.top_m, zone.bottom_m)))
    return [(each.defect, outcomes[each.zone]) for each in kept], said


def _boulder_is_tried(defect: Defect, form: Form) -> bool:
    """It takes several wires and many ages to tell a boulder from a small defect.

    The network has learnt boulders too, and tells them better than the fit does. So where it is sure, that stands.
    """
    return form in ("cage", "panel") and defect.loss < MOST_FROM_BOULDER and defect.probability < SURE


def _need(fit: Inversion, zone: Zone, needed: float) -> float:
    """A soft toe takes too much for a linear test. If it fails that, the pile is fitted with its toe free instead."""
    need, zones, kept = causes.need(fit, zone), fit.zones, fit.state
    if need >= needed or zone.kind != "soft_toe" or zone not in zones:
        return need
    fit.run([each for each in zones if each != zone], 2 * _LATER_ROUNDS)
    toe = causes.toe(fit)
    fit.state = kept
    fit.run(zones, _LATER_ROUNDS)
    return max(need, toe.short_m / float(np.hypot(toe.sd_m, TOE_SD_M)))


def _outcome(indication: Indication, need: float, form: Form, boulder: bool = False) -> Outcome:
    """``boulder`` says that of the ordinary causes only a boulder fits. That alone never ends an alarm that matters."""
    defect, needed = indication.defect, NEEDED[form]
    serious = defect.loss_interval[1] >= SERIOUS_LOSS
    slight = defect.loss < SLIGHT_LOSS and defect.position == "core" and not serious
    if need >= (needed if indication.alarm else needed + MORE_IF_FAINT):
        if slight:
            return "slight"
        return "defect" if indication.doubt else "suspect"
    if indication.alarm and (serious or (boulder and not slight)):
        return "suspect"
    if not indication.doubt:
        return "suspect" if defect.loss >= SERIOUS_LOSS and need >= SUSPECTED_ALONE else "nothing"
    # A probe's few readings fit an ordinary cause whether or not there is a defect.
    return "suspect" if need >= needed or (form == "probe" and defect.loss >= SERIOUS_LOSS) else "explained"


def _unexplained(fit: Inversion, found: list[Judged]) -> list[causes.Unexplained]:
    named = [Zone(each.kind, each.top_m, each.bottom_m) for each, how in found if how != "slight"]
    return causes.unexplained(fit, named)


def _ground_was_warmed(fit: Inversion, zones: list[Zone]) -> bool:
    """Try ground whose temperature changes along the pile, with these zones only. The fit keeps it if it is plain.

    Such ground is rare, and bends a fit that has no room for it. The first hours tell it from a loss of cement.
    """
    before, kept = fit.zones, fit.state
    fit.suppose_warmed()
    fit.run(zones, _FIRST_ROUNDS)
    changes_k = [change for _, change in causes.warmed_lengths(fit)]
    if changes_k and min(changes_k) > -MOST_COOLED_K:
        return True
    fit.state = kept
    fit.run(before, _LATER_ROUNDS)
    return False


def _with_any_long_loss(fit: Inversion, found: list[Judged]) -> list[Judged]:
    """Look for a weak length or a neck that is too long to make a dip for the network to see."""
    for search in (causes.lean_length, causes.narrow_length):
        if (zone := search(fit)) and (longer := _with_long_loss(fit, zone, found)):
            return longer
    return found


def _with_long_loss(fit: Inversion, zone: Zone, found: list[Judged]) -> list[Judged] | None:
    """Try a long loss. If it stands, it takes the place of any part that was seen of it. If not, the result is None."""
    before, kept = fit.zones, fit.state
    fit.suppose_long(zone)
    fit.run([zone, *before], _FIRST_ROUNDS)
    need = causes.need(fit, zone)
    if need >= SUSPECTED_ALONE:
        fit.run(fit.zones, 2 * _LATER_ROUNDS)  # so long a loss comes to its full size slowly
    if need < SUSPECTED_ALONE or (defect := _long_defect(fit, zone, need)) is None:
        fit.state = kept
        fit.run(before, _LATER_ROUNDS)
        return None
    if need < NEEDED_ALONE:
        return [*found, (defect, "suspect")]
    within = [each for each, _ in found if each.top_m < defect.bottom_m and defect.top_m < each.bottom_m]
    parts = [each for each in within if each.kind == defect.kind and each.loss < defect.loss_interval[1]]
    ends = [end for each in (defect, *parts) for end in (each.top_m, each.bottom_m)]
    defect = defect.model_copy(update={"top_m": min(ends), "bottom_m": max(ends)})
    return [*(pair for pair in found if pair[0] not in parts), (defect, "defect")]


def _long_defect(fit: Inversion, zone: Zone, need: float) -> Defect | None:
    """The length in a zone that has lost a third as much as its worst metre, if that loss is serious."""
    nodes, lost = fit.model.nodes_m, causes.lost_share(fit) * zone.near(fit.model.nodes_m)
    own = ~fit.within(each for each in fit.zones if each != zone) | ~zone.near(nodes)
    lost = np.interp(nodes, nodes[own], lost[own]) if own.any() else 0 * lost  # any other defect has its own size
    smooth = np.convolve(lost, np.ones(3) / 3, "same")
    worst = int(smooth.argmax())
    if (loss := min(float(smooth[worst]), 1.0)) < LEAST_LONG_LOSS[zone.kind]:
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
        volume_m3=(lost * fit.model.area_m2(fit.design.radius_m) * fit.lengths_m)[run].sum(),
    )


def _with_short_base(fit: Inversion, found: list[Judged]) -> list[Judged]:
    """Concrete that ends above the stated toe is a suspect, unless something was found near there already."""
    base, pile = causes.toe(fit), fit.model.pile
    near = any(each.bottom_m > pile.length_m - _NEAR_TOE_M for each, how in found if how != "slight")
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
        volume_m3=height * fit.model.area_m2(fit.design.radius_m)[-1],
    )
    return [*found, (toe, "suspect")]


def _chance(margin_sd: float) -> float:
    """Even odds at the threshold. Unlike the network's probabilities, this one is not calibrated."""
    return min(NormalDist().cdf(margin_sd), 0.99)
