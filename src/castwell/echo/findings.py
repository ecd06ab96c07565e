"""From the network's reading of a trace, and the engineer's picks, to the toe and what lies above it."""

from dataclasses import dataclass, field

import numpy as np

from castwell.core.result import Unseen
from castwell.echo import messages
from castwell.echo.config import Echo, Pick
from castwell.echo.design import PICK_TOLERANCE, PileDesign, Speed
from castwell.echo.model import features, inference
from castwell.echo.model.inference import SHALLOW_M, TOE_GIVEN
from castwell.echo.model.trained import EchoModel
from castwell.echo.processing.reflectogram import Peaks
from castwell.echo.processing.trace import Trace
from castwell.echo.recording import Array
from castwell.echo.result import Oscillation, Reach, Reflector, Repeat

DOUBTED = 1 / 3  # a neck this likely is a suspect
_NEAR_HEAD_M, _DOUBTED_NEAR_HEAD = 2.0, 0.1  # an odd impact can hide a neck here, and a look costs little
_BULGE = 0.8  # a bulge this likely is reported
_SURE = 0.9
_SEVERE = 1 / 3  # a soft hammer's lingering push looks like a shallow neck, but seldom one this severe
_HALF, TALL_M = 0.5, 1.0  # the neck by which depths count as seen
_PICK_REACH_M = 0.75


@dataclass
class EchoFindings:
    """A ``faint_toe`` is more likely right than not, but too unsure to judge the pile by.

    ``early_chance`` is the chance that the toe is too early for the design length, wherever it was picked.
    """

    speed: Speed
    toe_ms: float | None = None
    toe_echo: float | None = None
    length_interval: tuple[float, float] | None = None
    faint_toe: bool = False
    early_chance: float = 0.0
    defects: list[Reflector] = field(default_factory=list)
    suspects: list[Reflector] = field(default_factory=list)
    bulges: list[Reflector] = field(default_factory=list)
    designed: list[Reflector] = field(default_factory=list)
    repeats: list[Repeat] = field(default_factory=list)
    oscillation: Oscillation | None = None
    unseen: list[Unseen] = field(default_factory=list)
    seen_from_m: float = 0.0
    seen_to_m: float = 0.0
    mildest_neck: float | None = None
    reach: list[Reach] = field(default_factory=list)

    @property
    def length_m(self) -> float | None:
        return None if self.toe_ms is None else self.speed.depth_m(self.toe_ms)


def find(model: EchoModel, trace: Trace, design: PileDesign, echo: Echo, speed: Speed) -> EchoFindings:
    expected_m = design.length_m and design.length_m * Speed().m_s / speed.m_s  # the network knows the usual speed only
    view, peaks = features.view(trace, design.diameter_m, expected_m), Peaks(trace)
    said = inference.read(model.weights, view["velocity"][None], view["facts"][None])[0]
    found = EchoFindings(speed)
    _place_toe(found, model, said, peaks, design, echo)
    found.oscillation = peaks.oscillation(design.diameter_m, found.speed)
    _sort_reflectors(found, model, said, design, peaks)
    for pick in echo.picks:
        _apply(found, pick)
    found.repeats = _repeats(found, peaks)
    _mark_unseen(found, model, said, view["facts"], design)
    return found


def _place_toe(
    found: EchoFindings, model: EchoModel, said: inference.TraceReading, peaks: Peaks, design: PileDesign, echo: Echo
) -> None:
    """A toe with a plain peak is put on that peak, where the engineer can check it."""
    if echo.toe_ms is not None:
        if echo.toe_ms > peaks.trace.time_ms[-1]:
            raise messages.TOE_AFTER_END(None, "echo.toe", end_ms=peaks.trace.time_ms[-1])
        if 0 < echo.toe_ms < peaks.trace.pulse_ms:
            raise messages.TOE_IN_IMPACT(None, "echo.toe")
        toe = low = high = echo.toe_ms
    else:
        toe, (low, high) = said.toe.time_ms[1], model.calibration.toe_interval(said.toe)
        toe = (peaks.crest(toe, 0.015 * toe) or toe) * (said.toe.chance > TOE_GIVEN)
        found.faint_toe = TOE_GIVEN < said.toe.chance < model.calibration.toe_chance
        if design.length_m:
            earliest = found.speed.time_ms(found.speed.shortest_m(design.length_m))
            found.early_chance = 1 - float(np.interp(earliest, said.time_ms, said.toe_later))
    if not toe:
        return
    found.toe_ms, found.toe_echo = toe, peaks.size(toe)
    if echo.length_is == "known" and design.length_m and not found.faint_toe:
        measured, (slowest, fastest) = 2e3 * design.length_m / toe, found.speed.plausible_m_s()
        if slowest <= measured <= fastest:
            found.speed, found.early_chance = Speed(measured, PICK_TOLERANCE / 2, "measured"), 0.0
    errors = (found.speed.depth_m(max(gap, 0)) for gap in (toe - low, high - toe))
    found.length_interval = found.speed.interval(found.speed.depth_m(toe), *errors)


def _sort_reflectors(
    found: EchoFindings, model: EchoModel, said: inference.TraceReading, design: PileDesign, peaks: Peaks
) -> None:
    speed, calibration, trace = found.speed, model.calibration, peaks.trace
    for each in (*said.necks, *said.bulges):
        chance, neck, top = calibration.chance(each), each.ratio[1] <= 1, speed.depth_m(each.time_ms)
        least = _BULGE if not neck else _DOUBTED_NEAR_HEAD if top < _NEAR_HEAD_M else DOUBTED
        if chance < least or each.time_ms > (found.toe_ms or np.inf) - 0.3 * trace.pulse_ms:
            continue
        blur = speed.depth_m(0.25 * trace.pulse_ms)
        reflector = Reflector(
            kind="neck" if neck else "bulge",
            top_m=top,
            bottom_m=min(top + speed.depth_m(each.height_ms), found.length_m or np.inf),
            time_ms=each.time_ms,
            top_interval=speed.interval(top, blur, blur),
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
            sure = chance >= calibration.neck_chance and not peaks.in_one_of_two_blows(each.time_ms)
            (found.defects if sure else found.suspects).append(reflector)


def _is_blurred(neck: inference.FlawEcho, chance: float, top_m: float, peaks: Peaks) -> bool:
    """Whether the head's ringing or the shape of the hammer's push could have made this echo."""
    if top_m < SHALLOW_M:
        return chance < _SURE or neck.ratio[1] > _SEVERE
    return neck.ratio[1] > _SEVERE and peaks.may_be_impact(neck.time_ms)


def _is_step(reflector: Reflector, depth_m: float, ratio: float) -> bool:
    """Whether a change of diameter in the design explains the echo, in depth and in size."""
    low, high = reflector.top_interval
    mildest = reflector.ratio_interval[1] if reflector.ratio_interval else np.inf
    return low - 0.2 < depth_m < high + 0.2 and (ratio < 1) == (reflector.kind == "neck") and mildest > ratio - 0.08


def _apply(found: EchoFindings, pick: Pick) -> None:
    for group in (found.defects, found.suspects, found.bulges):
        group[:] = [r for r in group if r.by_hand or abs(r.top_m - pick.depth_m) > _PICK_REACH_M]
    if found.oscillation and abs(found.oscillation.depth_m - pick.depth_m) <= _PICK_REACH_M:
        found.oscillation = None
    if pick.kind != "nothing":
        group, depth = found.defects if pick.kind == "neck" else found.bulges, pick.depth_m
        where = {"time_ms": found.speed.time_ms(depth), "top_interval": found.speed.interval(depth)}
        picked = {"kind": pick.kind, "top_m": depth, "bottom_m": depth, "impedance_ratio": pick.impedance_ratio}
        group.append(Reflector.model_validate(picked | where))
        group.sort(key=lambda reflector: reflector.top_m)


def _repeats(found: EchoFindings, peaks: Peaks) -> list[Repeat]:
    """Peaks at whole multiples of an echo's time, as large as a repeat can be, and where nothing else was found."""
    sources = [("neck", neck.time_ms) for neck in found.defects] + [("toe", found.toe_ms or 0)]
    taken = [time for _, time in sources if time] + [bulge.time_ms for bulge in found.bulges]
    repeats = []
    for name, first in ((name, time) for name, time in sources if time):
        size = abs(peaks.size(first))
        for order in (2, 3, 4):
            time, again = order * first, abs(peaks.size(order * first))
            if not max(4 * peaks.noise, 0.3 * size * (size / 2) ** (order - 1), 0.004) < again < 1.5 * size:
                break
            if (
                min(abs(time - other) for other in taken) > peaks.trace.pulse_ms
                and size**order / 2 ** (order - 1) > 0.004
            ):
                repeats.append({"of": name, "order": order, "time_ms": time, "depth_m": found.speed.depth_m(time)})
    return sorted(map(Repeat.model_validate, repeats), key=lambda repeat: repeat.time_ms)


def _mark_unseen(
    found: EchoFindings, model: EchoModel, said: inference.TraceReading, facts: Array, design: PileDesign
) -> None:
    speed, (_, pulse_ms, _, _, end_ms, _) = found.speed, facts.tolist()
    depth, tall_ms = speed.m_s * said.time_ms / 2e3, speed.time_ms(TALL_M)
    recorded = speed.depth_m(min(end_ms - pulse_ms, said.time_ms[-1]))
    bottom = found.length_m or design.length_m or recorded
    head = min(max(SHALLOW_M, speed.depth_m(pulse_ms)), bottom)
    last = bottom - max(speed.depth_m(pulse_ms), 0.6) if found.toe_ms else min(bottom, recorded)
    ratios = np.arange(0.8, _HALF - 0.01, -0.05)
    sure = model.calibration.found(said, facts, ratios[:, None], tall_ms) >= _SURE
    seen = sure[-1] & (depth >= head) & (depth <= last)
    faded = (depth > depth[seen].max() if seen.any() else depth >= head) & (depth <= last)
    found.seen_to_m = max(float(depth[faded][0]) if faded.any() else last, head)
    if seen.any():
        head = head if sure[-1][depth >= head][0] else float(depth[seen][0])
        found.mildest_neck = float(ratios[sure[:, seen].all(1).argmax()])
    why = (
        "a neck's echo from here could be too weak to find"
        if faded.any()
        else "an echo from here merges with the toe's"
    )
    why = why if found.toe_ms or faded.any() else "the record doesn't reach this deep"
    if found.defects:
        found.seen_to_m = min(found.seen_to_m, found.defects[0].bottom_m)
        why = "seen in part, because little of the wave passes the defect above"
    for ratio, row in zip(ratios[::2], sure[::2] & seen & (depth <= found.seen_to_m), strict=True):
        if row.any() and ratio > (found.mildest_neck or 1):
            found.reach.append(Reach(impedance_ratio=ratio, depth_m=depth[row].max()))
    found.seen_from_m = min(head, found.seen_to_m)
    parts = [
        (0, found.seen_from_m, "an echo from here merges with the impact"),
        (found.seen_to_m, bottom, why),
    ]
    found.unseen = [Unseen(top_m=top, bottom_m=end, why=why) for top, end, why in parts if end > top + 0.05]
