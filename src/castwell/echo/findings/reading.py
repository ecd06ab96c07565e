"""From the network's reading of a trace to the toe and what lies above it."""

from typing import Literal

import numpy as np

from castwell.echo.config import Echo
from castwell.echo.design import PICK_TOLERANCE, PileDesign, Speed
from castwell.echo.findings.fitting import fit_shaft
from castwell.echo.findings.found import EchoFindings
from castwell.echo.findings.overruling import apply_picks, pick_toe
from castwell.echo.findings.scope import mark_unseen
from castwell.echo.model import features, inference
from castwell.echo.model.inference import DOUBTED, SHALLOW_M, TraceReading
from castwell.echo.model.trained import EchoModel
from castwell.echo.processing.reflectogram import Peaks
from castwell.echo.processing.trace import Trace
from castwell.echo.result import Reflector, Repeat

# Chances are the network's, as calibrated. These thresholds were set on simulated piles.
_TOE_NAMED = 0.55  # on solids, a less likely toe is wrong as often as it is right
_LIKELY = 0.6  # a defect, if the fit needs it. Less likely ones add more false alarms than necks on poor records
_NEAR_HEAD_M, _DOUBTED_NEAR_HEAD = 2.0, 0.1  # an odd impact can hide a neck here, and a look costs little
_DOUBTED_WITHOUT_TOE = 0.15  # no toe's echo vouches for the shaft, so less will do
_BULGE = 0.8  # a bulge this likely is reported
_SURE = 0.9  # a neck within the impact itself must be this likely
_SEVERE = 1 / 3  # a soft hammer's lingering push looks like a shallow neck, but seldom one this severe
_STEP_SLACK_M, _STEP_SLACK = 0.2, 0.08  # how far a built step may be from the design's, in depth and in ratio
_CREST_REACH = 0.015  # of its time: how far a toe may be moved to stand on a plain peak
_AT_TOE, _BLUR = 0.3, 0.25  # widths of the impact: an echo this near the toe's is part of it; the error of a top
_LEAST_REPEAT = 0.004  # against the impact: a sound shaft's roughness echoes as much


def find(model: EchoModel, trace: Trace, design: PileDesign, echo: Echo, speed: Speed) -> EchoFindings:
    """The network reads the trace, the fitted wave model has its say, and the engineer has the last word."""
    expected_m = design.length_m and design.length_m * Speed().m_s / speed.m_s  # the network knows the usual speed only
    view, peaks = features.view(trace, design.span_m, expected_m), Peaks(trace)
    said = inference.read(model.weights, view["velocity"][None], view["facts"][None])[0]
    found = EchoFindings(speed)
    _read_toe(found, model, said, peaks, design)
    own_toe_ms = found.toe_ms
    if echo.toe_ms is not None:
        pick_toe(found, echo, trace, design)
    if found.toe_ms:
        found.toe_echo = peaks.size(found.toe_ms)
    if echo.length_is == "known":
        _measure_speed(found, design)
    found.oscillation = peaks.oscillation(design.span_m, found.speed)
    deepest_ms = max(own_toe_ms or np.inf, found.toe_ms or np.inf)  # what the engineer's toe hides is kept on record
    _sort_reflectors(found, model, said, design, peaks, deepest_ms)
    fit_shaft(found, said, trace, design, model.calibration.neck_chance)
    apply_picks(found, echo)
    found.repeats = _repeats(found, peaks)
    mark_unseen(found, model, said, view["facts"], design)
    return found


def _read_toe(found: EchoFindings, model: EchoModel, said: TraceReading, peaks: Peaks, design: PileDesign) -> None:
    """A toe with a plain peak is put on that peak, where the engineer can check it."""
    speed = found.speed

    def chance_before(time_ms: float) -> float:
        return 1 - float(np.interp(time_ms, said.time_ms, said.toe_later))

    found.early_chance = chance_before(speed.time_ms(speed.shortest_m(design.length_m))) if design.length_m else 0.0
    found.ends_above_chance = chance_before(speed.at_slowest().time_ms(design.required_m)) if design.required_m else 0.0
    if said.toe.chance > _TOE_NAMED:
        (_, middle, _), (low, high) = said.toe.time_ms, model.calibration.toe_interval(said.toe)
        found.toe_ms = toe = peaks.crest(middle, _CREST_REACH * middle) or middle
        found.faint_toe = said.toe.chance < model.calibration.toe_chance
        found.toe_errors_ms = max(toe - low, 0), max(high - toe, 0)


def _measure_speed(found: EchoFindings, design: PileDesign) -> None:
    if found.toe_ms and design.length_m and not found.faint_toe:
        measured, (slowest, fastest) = 2e3 * design.length_m / found.toe_ms, found.speed.plausible_m_s()
        if slowest <= measured <= fastest:
            found.speed, found.early_chance = Speed(measured, PICK_TOLERANCE / 2, "measured"), 0.0


def _sort_reflectors(
    found: EchoFindings, model: EchoModel, said: TraceReading, design: PileDesign, peaks: Peaks, deepest_ms: float
) -> None:
    speed, calibration, trace = found.speed, model.calibration, peaks.trace
    for each in (*said.necks, *said.bulges):
        chance, neck, top = calibration.chance(each), each.ratio[1] <= 1, speed.depth_m(each.time_ms)
        blur = speed.depth_m(_BLUR * trace.pulse_ms)
        interval = speed.interval(top, blur, blur)
        least = _DOUBTED_NEAR_HEAD if top < _NEAR_HEAD_M else DOUBTED
        if not found.plain_toe and interval[0] < (design.required_m or 0):
            least = min(least, _DOUBTED_WITHOUT_TOE)
        if chance < (least if neck else _BULGE) or each.time_ms > deepest_ms - _AT_TOE * trace.pulse_ms:
            continue
        reflector = Reflector(
            kind="neck" if neck else "bulge",
            top_m=top,
            bottom_m=speed.depth_m(min(each.time_ms + each.height_ms, deepest_ms)),
            time_ms=each.time_ms,
            top_interval=interval,
            impedance_ratio=each.ratio[1],
            ratio_interval=calibration.ratio_interval(each) if neck else None,
            probability=chance,
        )
        if any(_is_step(reflector, depth, ratio) for depth, ratio in design.steps):
            found.designed.append(reflector)
        elif not neck:
            if top > SHALLOW_M or found.oscillation is None:
                found.bulges.append(reflector)
        elif _is_blurred(each, chance, top, peaks):
            found.suspects.append(reflector.model_copy(update={"impedance_ratio": None, "ratio_interval": None}))
        else:
            likely = chance >= min(_LIKELY, calibration.neck_chance) and not peaks.in_one_of_two_blows(each.time_ms)
            (found.defects if likely else found.suspects).append(reflector)


def _is_blurred(neck: inference.FlawEcho, chance: float, top_m: float, peaks: Peaks) -> bool:
    """Whether the head's ringing or the shape of the hammer's push could have made this echo."""
    if top_m < SHALLOW_M:
        return chance < _SURE or neck.ratio[1] > _SEVERE
    return neck.ratio[1] > _SEVERE and peaks.may_be_impact(neck.time_ms)


def _is_step(reflector: Reflector, depth_m: float, ratio: float) -> bool:
    """Whether a change of diameter in the design explains the echo, in depth and in size."""
    low, high = reflector.top_interval
    mildest = reflector.ratio_interval[1] if reflector.ratio_interval else np.inf
    alike = (ratio < 1) == (reflector.kind == "neck") and mildest > ratio - _STEP_SLACK
    return alike and low - _STEP_SLACK_M < depth_m < high + _STEP_SLACK_M


def _repeats(found: EchoFindings, peaks: Peaks) -> list[Repeat]:
    """Peaks at whole multiples of an echo's time, as large as a repeat can be, and where nothing else was found."""
    sources: list[tuple[Literal["neck", "toe"], float]] = [("neck", neck.time_ms) for neck in found.defects]
    if found.toe_ms:
        sources.append(("toe", found.toe_ms))
    taken = [time for _, time in sources] + [bulge.time_ms for bulge in found.bulges]
    repeats = []
    for name, first in sources:
        size = abs(peaks.size(first))
        for order in (2, 3, 4):
            time, again = order * first, abs(peaks.size(order * first))
            expected = size * (size / 2) ** (order - 1)
            if not max(4 * peaks.noise, 0.3 * expected, _LEAST_REPEAT) < again < 1.5 * size:
                break
            if expected > _LEAST_REPEAT and min(abs(time - other) for other in taken) > peaks.trace.pulse_ms:
                repeats.append(Repeat(of=name, order=order, time_ms=time, depth_m=found.speed.depth_m(time)))
    return sorted(repeats, key=lambda repeat: repeat.time_ms)
