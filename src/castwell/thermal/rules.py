"""The reasons for which a pile with no defect is still not called clear, and the thresholds that decide them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from castwell.concrete.mix import Mix
from castwell.core.pile import Pile
from castwell.core.reasons import Message
from castwell.thermal import messages
from castwell.thermal.cage import Cage, usual_wires
from castwell.thermal.io.record import Course, Readings
from castwell.thermal.model.features import KNOTS_H, Form, median
from castwell.thermal.model.trained import MARGIN, PileModel
from castwell.thermal.processing import screening
from castwell.thermal.processing.coverage import FARTHEST_FROM_END_M, Coverage
from castwell.thermal.processing.effective_radius import EARLIEST_H
from castwell.thermal.processing.fit import Fit, typical_wires
from castwell.thermal.processing.history import ERRATIC, FIXED_ERROR, OUTSIDE, TemperatureHistory
from castwell.thermal.processing.legs import offset_m
from castwell.thermal.result import Sensitivity

# About the poorest records that the network was trained on.
EARLIEST_END_H, SHORTEST_RECORD_H, LATEST_START_H, LONGEST_GAP_H = 10.0, 8.0, 24.0, 22.0
WARMING_H = 48.0  # any mix that will set has warmed by then
LEAST_RISE_K = 3.0  # some twenty times a sensor's error
MOSTLY_READ = 0.5  # the share of the sensors that must have been read, for an hour not to be part of a gap
LATEST_SET_H = 16.0  # a longer delay takes an unusual dose of retarder
LARGEST_FIBRE_OFFSET_M = 0.3  # one level of the network

MISFIT_K, MISFIT_OF_RISE = 0.25, 0.02  # their sum is well above the misfit of sound simulated piles
PLACING_C, GROUND_C = (2.0, 45.0), (-8.0, 42.0)  # what a site can have, widened by the fit's error
ODD_WIRE_K, ODD_WIRE_OF_RISE = 1.0, 0.3  # a shifted cage cools one side about as much as it warms the other
WHOLE_WIRE = 0.7  # the share of its sensors that a wire needs, to be compared with the rest
HEAT_KJ_KG = (215.0, 620.0)  # what a binder for piles can plausibly release
STATED_HEAT = (0.75, 1.45)  # the same, as shares of a mix file's
CEMENT_KG_M3 = (320.0, 500.0)  # a lean pile mix and a rich one
LARGEST_PROBE_SD = 3.0  # how far the mix, its placing and the ground may together lie from the usual ones
LEAST_DIFFERENCE_K = 0.03  # rms between two wires: under the noise of any two instruments
SHARED_NOISE = 0.3  # correlation of the signs of two wires' noise; at most 0.18 in 150 simulated piles
SHARED_NOISE_SD = 6.0  # and how far beyond chance it must be, which matters in a short record
SUDDEN_HEAT_K = 0.5  # a third difference in time of the wires' mean: over twice what one sensor's noise gives
FEWEST_PAIRS = 10  # of readings: fewer may agree by chance
LONGEST_NOISE_STEP_H = 2.1  # between readings further apart, the concrete's own changes hide the noise

BLIND_SHARE, BLIND_M = 0.1, (1.5, 3.0)  # of the length; and the least and the most that this share comes to
FARTHEST_BELOW_TOE_M = 0.5  # a bore may be dug about this much too deep
SAME_DEPTH_M = 0.02  # depths that differ by less have only been rounded
CAGE_ABOVE_TOE_M = 0.1  # where the toe is taken to be, below sensors that pass the stated one
WIDEST_AUGERED_M = 0.92  # across: 36 in, the largest usual auger
COARSEST: dict[Form, tuple[float, float]] = {
    "cage": (0.10, 0.5),
    "panel": (0.10, 0.5),
    "axis": (0.35, 0.5),
    "probe": (0.25, 1.0),
}
"""The losses, at the edge and in the core, that a clear pile must have been able to show. One wire on the axis and
one reading by probe can never see as finely as a logged cage, and the scope says what they could see."""
CORE_IN_SIGHT_M = 0.6
"""The radius up to which that figure for the core holds. Beyond it the figure grows in step, because little heat from
the middle of a wide shaft reaches its cage, however good the record."""


def outside_training(pile: Pile, cage: Cage, history: TemperatureHistory, model: PileModel) -> list[Message]:
    """Piles unlike any that the network was trained on."""
    forms: list[Form] = [cage.layout, "probe"] if history.probe else [cage.layout]
    if not all(map(model.calibration.knows, forms)):
        return [messages.UNTRAINED_FORM()]
    ranges = model.ranges | {"diameter_m": model.ranges.get(f"{cage.layout}_diameter_m", model.ranges["diameter_m"])}
    values = {"length_m": pile.length_m, "spacing_m": max(history.spacing_m, 0.1), "interval_h": history.interval_h}
    if cage.layout == "panel":
        values |= {"width_m": 2 * cage.half_width_m, "thickness_m": 2 * (cage.radius_m + cage.cover_m)}
    else:
        values = {"diameter_m": pile.diameter_m} | values
    if cage.layout != "axis":
        values |= {"wires": (~cage.central).sum(), "cover_m": cage.cover_m}
    if cage.layout == "cage":  # a cage that stops above a socket may still be narrow enough for it, as in the training
        narrowest = min([pile.diameter_m, *(part.diameter_m or pile.diameter_m for part in pile.segments)])
        values["cover_m"] = min(cage.cover_m, max(narrowest / 2 - cage.radius_m, ranges["cover_m"][1]))
    return [
        messages.UNTRAINED[name](value=value, known=ranges[name])
        for name, value in values.items()
        if np.isfinite(value) and not ranges[name][0] / MARGIN <= value <= ranges[name][1] * MARGIN
    ]


def too_little(history: TemperatureHistory, fit: Fit | None) -> list[Message]:
    """Records from which nothing can be read."""
    start, end = history.span_h
    if start > LATEST_START_H:
        return [messages.LATE_START(start_h=start)]
    if end - start < SHORTEST_RECORD_H or end < EARLIEST_END_H:
        return [messages.TOO_SHORT(record_h=history.span_h)]
    first_days = history.hours[(history.hours <= WARMING_H) & (history.read_share > MOSTLY_READ)]
    if (gap := np.diff(first_days, append=min(end, WARMING_H)).max(initial=0)) > LONGEST_GAP_H:
        return [messages.GAP(gap_h=gap)]
    if fit is None:
        return [messages.NO_FIT()]
    if fit.rise_k < LEAST_RISE_K:
        wording = messages.NOT_YET_WARM if end < WARMING_H else messages.NEVER_WARM
        return [wording(rise_k=max(fit.rise_k, 0), end_h=end)]
    return []


def ill_timed(history: TemperatureHistory) -> list[Message]:
    """A probe must have been lowered at a known time, while the concrete was warm."""
    hours = history.hours
    if ((hours >= EARLIEST_END_H) & (hours <= KNOTS_H[-1])).any():
        return []
    if hours[-1] < EARLIEST_H:
        return [messages.EARLY_SNAPSHOT(time_h=hours[-1])]
    when = "have no time" if np.isnan(hours[-1]) else f"are from {hours[-1]:g} h"
    return [messages.SNAPSHOT(when=when, known_h=(EARLIEST_END_H, KNOTS_H[-1]))]


def unlikely_probe(history: TemperatureHistory, fit: Fit | None) -> list[Message]:
    """A few readings fit some mix or other, so it is the mix and the ground that must be plausible."""
    if fit is None:
        return [messages.NO_FIT()]
    if fit.rise_k >= LEAST_RISE_K and fit.oddness <= LARGEST_PROBE_SD + np.sqrt(len(history.hours) - 1):
        return []
    reading_c = median(history.hourly_c[..., -1].ravel(), 0)
    return [messages.UNLIKELY_PROBE(reading_c=reading_c, time_h=history.hours[-1])]


def misplaced_legs(courses: Sequence[Course]) -> list[Message]:
    """Distances that are all off one way put the legs that run down too deep, and those that run up too high."""
    return [
        messages.MISPLACED_LEGS(channel=course.channel, offset_m=abs(offset), way="along" if offset > 0 else "back")
        for course in courses
        if abs(offset := offset_m(course)) > LARGEST_FIBRE_OFFSET_M
    ]


def misfit(fit: Fit) -> list[Message]:
    """Temperatures that hydrating concrete doesn't give."""
    placing, ground = fit.cylinder.placing_c, fit.cylinder.ground_c
    if fit.estimate.misfit_k > MISFIT_K + MISFIT_OF_RISE * fit.rise_k:
        return [messages.MISFIT(misfit_k=fit.estimate.misfit_k)]
    if not (PLACING_C[0] <= placing <= PLACING_C[1] and GROUND_C[0] <= ground <= GROUND_C[1]):
        return [messages.UNLIKELY_START(placing_c=placing, ground_c=ground)]
    return []


def odd_wire(cage: Cage, history: TemperatureHistory, fit: Fit) -> list[Message]:
    """One wire apart from the rest all the way down. A shifted cage would cool one side as it warms the other."""
    ring = np.flatnonzero(typical_wires(cage) & (history.alive[:, fit.plain].mean(1) > WHOLE_WIRE))
    if len(ring) < 3:
        return []
    peaks = median(np.fmax.reduce(history.hourly_c[ring][:, fit.plain], 2), 1)
    skew = peaks.max() + peaks.min() - 2 * np.median(peaks)
    if abs(skew) < ODD_WIRE_K + ODD_WIRE_OF_RISE * fit.rise_k:
        return []
    odd, wording = (peaks.argmax(), messages.WARM_WIRE) if skew > 0 else (peaks.argmin(), messages.COOL_WIRE)
    return [wording(wire=history.wires[ring[odd]], apart_k=abs(peaks[odd] - np.median(peaks)))]


def copied_wires(history: TemperatureHistory) -> list[Message]:
    """Wires whose readings are one wire's, even if an offset, a scale or a little noise was added.

    Real wires in a perfect pile also agree closely, but each has noise of its own. Differences along the wire and
    through time remove the concrete's heat and the logger's drift, and leave that noise. They don't remove the
    sudden heat of a fast mix, which comes at another hour in each truck, so those readings are left out.
    """
    field = history.hourly_c[:, :, :: max(round(min(history.interval_h, 24)), 1)]
    rough = np.diff(field, 3, axis=2)
    sudden = np.abs(np.nansum(rough, 0)) > SUDDEN_HEAT_K * (~np.isnan(rough)).sum(0)
    noise = np.nan_to_num(np.sign(np.diff(np.where(sudden, np.nan, rough), axis=1))).reshape(len(field), -1)
    counts = np.abs(noise) @ np.abs(noise).T
    shared = noise @ noise.T > np.maximum(SHARED_NOISE * counts, SHARED_NOISE_SD * np.sqrt(counts))
    shared &= history.interval_h <= LONGEST_NOISE_STEP_H
    sample = field[..., :: 1 + field.shape[2] // 12].reshape(len(field), -1)
    copies: set[int] = set()
    for pair in combinations(range(len(field)), 2):
        apart = sample[pair[0]] - sample[pair[1]]
        apart = apart[~np.isnan(apart)]
        if shared[pair] or (len(apart) >= FEWEST_PAIRS and apart.std() < LEAST_DIFFERENCE_K):
            copies.update(pair)
    return [messages.COPIED_WIRES(wires=[history.wires[wire] for wire in sorted(copies)])] if copies else []


def silenced(history: TemperatureHistory) -> list[Message]:
    """Neighbouring sensors that gave temperatures, and that screening took for faulty.

    Sensors fail one at a time, and a cut wire gives no temperature. Several that are odd together may be right.
    """
    odd = np.zeros(history.alive.shape, bool)
    for each in history.screened:
        if each.cause in (screening.STUCK, ERRATIC, FIXED_ERROR):
            levels = np.abs(history.depth_m[:, None] - each.depths_m).argmin(0)
            odd[history.wires.index(each.wire), levels] = True
    odd &= ~history.alive
    beside = np.pad(odd, ((0, 0), (1, 1)))
    odd &= beside[:, :-2] | beside[:, 2:] | (odd.sum(0) > len(odd) / 2)
    found = {wire: history.depth_m[own][[0, -1]] for wire, own in zip(history.wires, odd, strict=True) if own.any()}
    return [messages.SILENCED(wire=wire, depths_m=at) for wire, at in found.items()]


def wrong_heat(fit: Fit, stated: Mix | None) -> list[Message]:
    """A fault that is the same at every depth leaves no trace in the profile, only in the heat."""
    estimate = fit.estimate
    expected = np.array(HEAT_KJ_KG) if stated is None else np.multiply(STATED_HEAT, stated.q_max_kj_kg)
    if not estimate.cement_given:
        expected *= np.divide(CEMENT_KG_M3, estimate.cement_kg_m3)
    if expected[0] <= estimate.q_max_kj_kg <= expected[1]:
        return []
    wording = messages.TOO_WARM if estimate.q_max_kj_kg > expected[1] else messages.TOO_COOL
    mix = "mix" if estimate.cement_given else "any usual mix"
    return [wording(mix=mix, heat_kj_kg=estimate.q_max_kj_kg, expected_kj_kg=expected)]


def too_broken(coverage: Coverage, pile: Pile) -> list[Message]:
    """Short blind lengths are only listed, but for one at the toe, where a soft base would hide."""
    if coverage.blind_m > np.clip(BLIND_SHARE * pile.length_m, *BLIND_M):
        return [messages.BLIND(blind_m=coverage.blind_m)]
    if coverage.short_of_end_m > FARTHEST_FROM_END_M:
        wording = messages.SHORT_OF_CAGE if coverage.end_m < pile.length_m else messages.SHORT_OF_TOE
        return [wording(short_m=coverage.short_of_end_m)]
    return []


def to_the_deepest_sensor(pile: Pile, readings: Readings) -> tuple[Pile, list[Message]]:
    """A pile is at least as long as its cage. Sensors just below the stated toe are those that show a soft one."""
    depths = readings.depth_m[np.bincount(readings.sensor, minlength=len(readings.wire)) > 0]
    deepest, toe = depths.max(initial=0), pile.length_m
    if not toe + SAME_DEPTH_M < deepest < toe + FARTHEST_BELOW_TOE_M:
        return pile, []
    length = deepest + CAGE_ABOVE_TOE_M
    segments = [
        part.model_copy(update={"bottom_m": length}) if part.bottom_m > toe - SAME_DEPTH_M else part
        for part in pile.segments
    ]
    longer = pile.model_copy(update={"design_length_m": length, "segments": tuple(segments)})
    return longer, [messages.DEEPER_TOE(deepest_m=deepest, toe_m=toe, length_m=length)]


def below_the_toe(history: TemperatureHistory, pile: Pile) -> list[Message]:
    """Either the pile is longer than described, and its toe unjudged, or the sensors' depths are wrong."""
    deepest = max((max(each.depths_m) for each in history.screened if each.cause == OUTSIDE), default=0)
    if deepest < pile.length_m + FARTHEST_BELOW_TOE_M:
        return []
    return [messages.BELOW_TOE(deepest_m=deepest, toe_m=pile.length_m)]


def too_coarse(smallest: Sensitivity | None, form: Form, cage: Cage, look_again_h: float | None) -> list[Message]:
    """A test that would have missed a defect that matters. An augered pile's two or three wires count as one."""
    if form == "cage" and cage.ring.sum() < usual_wires(0) and cage.radius_m + cage.cover_m <= WIDEST_AUGERED_M / 2:
        form = "axis"
    at_cage, in_core = COARSEST[form]
    if form == "cage":
        in_core *= max((cage.radius_m + cage.cover_m) / CORE_IN_SIGHT_M, 1)
    if smallest is None or (smallest.at_cage <= at_cage and smallest.in_core <= in_core):
        return []
    return [(messages.COARSE_SO_FAR if look_again_h else messages.COARSE)(**dict(smallest))]


def wires_assumed(cage: Cage) -> list[Message]:
    """A last wire that left no reading can't be told from one that was never fitted. The scope allows for it."""
    return [messages.WIRES_ASSUMED(count=(~cage.central).sum())] if cage.unlisted_gap_rad else []


def late_set(fit: Fit | None) -> list[Message]:
    """A note, since a retarder can do this too."""
    if fit is None or fit.cylinder.mix.delay_h < LATEST_SET_H:
        return []
    return [messages.LATE_SET(delay_h=fit.cylinder.mix.delay_h)]


def look_again_h(history: TemperatureHistory, fit: Fit | None) -> float | None:
    """When the wires should have passed their peak, to the next 6 h, if the record stops before that."""
    end = history.span_h[1]
    if fit is None or fit.rise_k < LEAST_RISE_K or end < EARLIEST_END_H:
        return max(24.0, 6 * np.ceil(end / 6 + 2)) if end < WARMING_H else None
    if end > min(fit.peak_h + 1, KNOTS_H[-1] - 1) or misfit(fit):
        return None
    return float(min(6 * np.ceil(max(fit.peak_h + 4, end + 6) / 6), KNOTS_H[-1]))
