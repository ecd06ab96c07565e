"""The reasons for which a pile with no defect is still not called clear. Each says what to do next."""

from collections.abc import Sequence

import numpy as np

from castwell.concrete.mix import Mix
from castwell.core.display import KINDS, number, say, span
from castwell.core.pile import Pile
from castwell.thermal.cage import Cage
from castwell.thermal.findings import Findings
from castwell.thermal.io.record import Course
from castwell.thermal.model.features import median
from castwell.thermal.model.trained import MARGIN
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.coverage import Coverage, runs
from castwell.thermal.processing.fit import Fit
from castwell.thermal.processing.history import OUTSIDE, TemperatureHistory
from castwell.thermal.processing.legs import offset_m

SHORTEST_H, LATEST_START_H, LONGEST_GAP_H, LEAST_RISE_K = 10.0, 24.0, 22.0, 3.0
FARTHEST_FROM_TOE_M, FARTHEST_BELOW_TOE_M = 0.8, 0.5
LATEST_SET_H = 16.0
LARGEST_FIBRE_OFFSET_M = 0.3
HEAT_KJ_KG = (215.0, 620.0)  # what a binder for piles can plausibly release
STATED_HEAT = (0.75, 1.45)  # the same, as shares of a mix file's
COARSEST_LOSS = {"at_cage": 0.10, "in_core": 0.5}


def outside_training(
    pile: Pile, cage: Cage, history: TemperatureHistory, ranges: dict[str, tuple[float, float]]
) -> list[str]:
    """Piles unlike any that the network was trained on."""
    values = {
        "diameter_m": ("The diameter is", pile.diameter_m, "small"),
        "length_m": ("The length is", pile.length_m, "length"),
        "wires": ("The number of wires round the cage is", (~cage.central).sum(), ""),
        "spacing_m": ("The sensors' spacing is", max(history.spacing_m, 0.1), "small"),
        "cover_m": ("The cover to the wires is", cage.cover_m, "small"),
        "interval_h": ("The time between readings is", history.interval_h, " h"),
    }

    def against(value: float, low: float, high: float, kind: str) -> str:
        if kind in KINDS:
            return f"{say(value, kind)}, and the model knows {span(low, high, kind, 0)}"
        return f"{value:.3g}{kind}, and the model knows {low:g} to {high:g}{kind}"

    return [
        f"{what} {against(value, low, high, kind)}. "
        "Judge this pile by its temperature profiles and effective radius, or by another test."
        for name, (what, value, kind) in values.items()
        for low, high in [ranges[name]]
        if np.isfinite(value) and not low / MARGIN <= value <= high * MARGIN
    ]


def too_little(history: TemperatureHistory, fit: Fit | None) -> list[str]:
    """Records from which nothing can be read."""
    start, end = history.span_h
    if start > LATEST_START_H:
        return [
            f"The readings start {start:.0f} h after the pour, too late to see the concrete warm. Use another test."
        ]
    if end - start < SHORTEST_H - 2 or end < SHORTEST_H:
        return [f"The readings cover only {start:.1f} to {end:.1f} h after the pour. Keep logging."]
    first_days = history.hours[(history.hours <= 48) & (history.read_share > 0.5)]
    if (gap := np.diff(first_days, append=min(end, 48)).max(initial=0)) > LONGEST_GAP_H:
        return [f"The readings have a gap of {gap:.0f} h while the concrete was warming. Use another test."]
    if fit is None:
        return ["Too few readings from the buried shaft are left to fit its warming. Check the logger and the depths."]
    if fit.rise_k < LEAST_RISE_K:
        advice = "Keep logging." if end < 48 else "Check that the wires are in the concrete, and that it has set."
        return [f"The concrete has warmed by only {say(max(fit.rise_k, 0), 'difference')} in {end:.0f} h. {advice}"]
    return []


def misplaced_legs(courses: Sequence[Course]) -> list[str]:
    """Distances that are all off one way put the legs that run down too deep, and those that run up too high."""
    return [
        f"On channel {course.channel} the pile's head shows {say(abs(offset), 'length')} "
        f"{'further along' if offset > 0 else 'further back'} than `fibre` says, so the legs don't line up. "
        "Check their distances with `castwell thermal fibre`."
        for course in courses
        if abs(offset := offset_m(course)) > LARGEST_FIBRE_OFFSET_M
    ]


def misfit(fit: Fit) -> list[str]:
    """Temperatures that hydrating concrete doesn't give."""
    cylinder = fit.cylinder
    if fit.estimate.misfit_k > 0.25 + 0.02 * fit.rise_k:
        return [
            "No mix and soil give this pile's temperature history: the best fit is "
            f"{say(fit.estimate.misfit_k, 'difference')} off. "
            "Check the cast time, the units and the diameter, and whether the pile was heated or cooled."
        ]
    if not (-2 <= cylinder.placing_c <= 45 and -8 <= cylinder.ground_c <= 42):
        return [
            f"The readings imply concrete placed at {say(cylinder.placing_c, 'temperature', 0)} in ground at "
            f"{say(cylinder.ground_c, 'temperature', 0)}, unlike any that the model knows. "
            "Check the units and the cast time."
        ]
    return []


def odd_wire(cage: Cage, history: TemperatureHistory, fit: Fit) -> list[str]:
    """One wire apart from the rest all the way down. A shifted cage would cool one side as it warms the other."""
    ring = np.flatnonzero(~cage.central & (history.alive[:, fit.plain].mean(1) > 0.7))
    peaks = median(np.fmax.reduce(history.hourly_c[ring][:, fit.plain], 2), 1)
    if len(ring) < 3 or abs(skew := peaks.max() + peaks.min() - 2 * np.median(peaks)) < 1 + 0.3 * fit.rise_k:
        return []
    odd = peaks.argmax() if skew > 0 else peaks.argmin()
    advice = "If it runs down the axis, name it as `central`." if skew > 0 else "Check that it lies in the concrete."
    apart = f"{say(abs(peaks[odd] - np.median(peaks)), 'difference', 0)} {'above' if skew > 0 else 'below'}"
    return [f"Wire {history.wires[ring[odd]]} peaks {apart} the others, all the way down. {advice}"]


def wrong_heat(fit: Fit, stated: Mix | None) -> list[str]:
    """A fault that is the same at every depth leaves no trace in the profile, only in the heat."""
    estimate = fit.estimate
    low, high = HEAT_KJ_KG if stated is None else np.multiply(STATED_HEAT, stated.q_max_kj_kg)
    if not estimate.cement_given:  # then a lean mix or a rich one will do
        low, high = low * 320 / estimate.cement_kg_m3, high * 500 / estimate.cement_kg_m3
    if low <= estimate.q_max_kj_kg <= high:
        return []
    found = (
        f"for its size and {'mix' if estimate.cement_given else 'any usual mix'}: it fits a heat of "
        f"{say(estimate.q_max_kj_kg, 'specific_heat')} of cement, where {number(low, 'specific_heat')} to "
        f"{number(high, 'specific_heat')} is expected."
    )
    if estimate.q_max_kj_kg > high:
        return [f"The pile is too warm all over {found} Check the diameter, the cement content and the units."]
    return [
        f"The pile is too cool all over {found} It may be short of cement or of diameter, or cooled by groundwater. "
        "Check the delivery tickets, the volume placed and the cubes."
    ]


def level_means(history: TemperatureHistory, cage: Cage) -> Array:
    """The mean of the ring's wires as (depth, hour), NaN where fewer than half were read."""
    ring = history.hourly_c[~cage.central]
    read = (~np.isnan(ring)).sum(0)
    return np.where(2 * read >= read.max(), np.nansum(ring, 0) / np.maximum(read, 1), np.nan)


def cool_stretches(pile: Pile, cage: Cage, history: TemperatureHistory, fit: Fit, found: Findings) -> list[str]:
    """Lengths that no defect accounts for, and that are cooler than any still ground could make sound concrete.

    This catches what the network can't: a fault so long that it has nothing sound to be compared with.
    """
    depth, ground, so_far = history.depth_m, fit.cylinder.ground_c, slice(int(history.span_h[1]) + 1)
    fitted = fit.wire_c[so_far]
    if fitted.argmax() == len(fitted) - 1 and fitted[-1] - ground < 0.9 * (fit.wire_c.max() - ground):
        return []  # while the concrete warms, a late truck is as cool as a fault
    means = level_means(history, cage)
    whole = (~np.isnan(means)).sum(1) > 0.7 * (~np.isnan(means)).sum(1).max()
    rise = np.fmax.reduce(means, 1) - ground
    judged = fit.plain & whole
    for defect in found.defects + found.suspects:
        judged &= (depth < defect.top_m - 1) | (depth > defect.bottom_m + 1)
    if judged.sum() < 4:
        return []
    sound = np.quantile(rise[judged], 0.7)
    floor = 0.88 * sound * (fit.coolest_c[so_far].max() - ground) / (fitted.max() - ground)
    return [
        f"From {span(depth[run][0], depth[run][-1], 'length')} the pile warmed "
        f"{100 - 100 * rise[run].mean() / sound:.0f} % less than elsewhere, which still ground can't explain. "
        "Look for groundwater flow or a change of mix there, or check it with another test."
        for run in runs(judged & (rise < floor))
        if np.ptp(depth[run]) > 0.85
    ]


def too_broken(coverage: Coverage, pile: Pile) -> list[str]:
    """Short blind lengths are only listed, but for one at the toe, where a soft base would hide."""
    if coverage.blind_m > min(max(1.5, 0.1 * pile.length_m), 3.0):
        missed = say(coverage.blind_m, "length")
        return [f"The working sensors miss {missed} of the pile. Check those depths with another test."]
    if coverage.short_of_toe_m > FARTHEST_FROM_TOE_M:
        short = say(coverage.short_of_toe_m, "length")
        return [f"The working sensors stop {short} above the toe. Check it with another test."]
    return []


def below_the_toe(history: TemperatureHistory, pile: Pile) -> list[str]:
    """Either the pile is longer than described, and its toe unjudged, or the sensors' depths are wrong."""
    deepest = max((max(each.depths_m) for each in history.screened if each.cause == OUTSIDE), default=0)
    if deepest < pile.length_m + FARTHEST_BELOW_TOE_M:
        return []
    return [
        f"Sensors reach {say(deepest, 'length')}, below the toe at {say(pile.length_m, 'length')}, and were not used. "
        "Check the pile's length and the sensors' depths."
    ]


def late_set(fit: Fit | None) -> list[str]:
    """A note, since a retarder can do this too."""
    if fit is None or fit.cylinder.mix.delay_h < LATEST_SET_H:
        return []
    return [f"The concrete lay dormant for {fit.cylinder.mix.delay_h:.0f} h longer than usual. Check the cast time."]


def too_coarse(found: Findings, look_again_h: float | None) -> list[str]:
    """A test that would have missed a defect that matters."""
    if found.smallest_loss is None or all(loss <= COARSEST_LOSS[where] for where, loss in found.smallest_loss):
        return []
    advice = "Keep logging." if look_again_h else "Use another test, and more wires or a central one in the next pile."
    return [
        f"This record could miss a loss of {100 * found.smallest_loss.at_cage:.0f} % at the cage, or "
        f"{100 * found.smallest_loss.in_core:.0f} % in the core. {advice}"
    ]


def look_again_h(history: TemperatureHistory, fit: Fit | None) -> float | None:
    """When the wires should have passed their peak, if the record stops before that."""
    end = history.span_h[1]
    if fit is None or fit.rise_k < LEAST_RISE_K or end < SHORTEST_H:
        return max(24.0, 6 * np.ceil(end / 6 + 2)) if end < 48 else None
    if end > min(fit.peak_h + 1, 95) or misfit(fit):
        return None
    return float(min(6 * np.ceil(max(fit.peak_h + 4, end + 6) / 6), 96))
