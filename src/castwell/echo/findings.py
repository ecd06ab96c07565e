"""From the network's reading of a trace, and the engineer's picks, to the toe and what lies above it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy.ndimage import binary_dilation, label

from castwell.core.display import say
from castwell.core.result import Unseen
from castwell.echo import messages
from castwell.echo.config import Echo, Pick
from castwell.echo.design import PICK_TOLERANCE, PileDesign, Speed
from castwell.echo.model import features, inference
from castwell.echo.model.inference import SHALLOW_M, SIZED_OVER_M, TOE_GIVEN, TraceReading
from castwell.echo.model.trained import EchoModel
from castwell.echo.processing.profile import ProfileFit, cell_edges, fit_profile
from castwell.echo.processing.reflectogram import Peaks
from castwell.echo.processing.trace import Trace
from castwell.echo.recording import Array
from castwell.echo.result import ImpedanceProfile, Oscillation, Overruled, Reach, Reflector, Repeat

# Chances are the network's, as calibrated. These thresholds were set on simulated piles.
DOUBTED = 1 / 3  # a neck this likely is a suspect
_NEAR_HEAD_M, _DOUBTED_NEAR_HEAD = 2.0, 0.1  # an odd impact can hide a neck here, and a look costs little
_DOUBTED_WITHOUT_TOE = 0.15  # no toe's echo vouches for the shaft, so less will do
_BULGE = 0.8  # a bulge this likely is reported
_SURE = 0.9
_SEVERE = 1 / 3  # a soft hammer's lingering push looks like a shallow neck, but seldom one this severe
_HALF, TALL_M = 0.5, 1.0  # the neck by which depths count as seen
_NEEDED = 0.0  # a neck that lowers the fit's chi-square by no more than this is only a suspect
_EXPLAINED = -2.0  # and the trace speaks against one that raises it by this much
_GENTLE, _GENTLE_M = 0.86, 1.2  # a sound shaft's roughness seldom stays under this ratio for this long
_IN_NECK = -0.03  # the logarithm of the ratio, under which a cell belongs to the neck beside it
_PICK_REACH_M = 0.75  # a pick and an echo this close are one: about the length of an impact
_STEP_SLACK_M, _STEP_SLACK = 0.2, 0.08  # how far a built step may be from the design's, in depth and in ratio


@dataclass
class EchoFindings:
    """A ``faint_toe`` is more likely right than not, but too unsure to judge the pile by.

    ``early_chance`` is the chance that the toe is too early for the design length, wherever it was picked;
    ``ends_above_chance`` that it is above the depth that the test must reach.
    """

    speed: Speed
    toe_ms: float | None = None
    toe_echo: float | None = None
    toe_errors_ms: tuple[float, float] = (0, 0)
    faint_toe: bool = False
    early_chance: float = 0.0
    ends_above_chance: float = 0.0
    defects: list[Reflector] = field(default_factory=list)
    suspects: list[Reflector] = field(default_factory=list)
    bulges: list[Reflector] = field(default_factory=list)
    designed: list[Reflector] = field(default_factory=list)
    repeats: list[Repeat] = field(default_factory=list)
    oscillation: Oscillation | None = None
    overruled: list[Overruled] = field(default_factory=list)
    fit: ProfileFit | None = None
    profile: ImpedanceProfile | None = None
    unseen: list[Unseen] = field(default_factory=list)
    seen_from_m: float = 0.0
    seen_to_m: float = 0.0
    mildest_neck: float | None = None
    reach: list[Reach] = field(default_factory=list)

    @property
    def length_m(self) -> float | None:
        return None if self.toe_ms is None else self.speed.depth_m(self.toe_ms)

    @property
    def length_interval(self) -> tuple[float, float] | None:
        errors = map(self.speed.depth_m, self.toe_errors_ms)
        return None if self.length_m is None else self.speed.interval(self.length_m, *errors)


def find(model: EchoModel, trace: Trace, design: PileDesign, echo: Echo, speed: Speed) -> EchoFindings:
    """The network reads the trace, the fitted wave model has its say, and the engineer has the last word."""
    expected_m = design.length_m and design.length_m * Speed().m_s / speed.m_s  # the network knows the usual speed only
    view, peaks = features.view(trace, design.span_m, expected_m), Peaks(trace)
    said = inference.read(model.weights, view["velocity"][None], view["facts"][None])[0]
    found = EchoFindings(speed)
    _read_toe(found, model, said, peaks, design)
    own_toe_ms = found.toe_ms
    if echo.toe_ms is not None:
        _pick_toe(found, echo, trace, design)
    if found.toe_ms:
        found.toe_echo = peaks.size(found.toe_ms)
    if echo.length_is == "known":
        _measure_speed(found, design)
    found.oscillation = peaks.oscillation(design.span_m, found.speed)
    deepest_ms = max(own_toe_ms or np.inf, found.toe_ms or np.inf) if echo.toe_ms else found.toe_ms or np.inf
    _sort_reflectors(found, model, said, design, peaks, deepest_ms)
    _fit(found, said, trace, design)
    _apply_picks(found, echo)
    found.repeats = _repeats(found, peaks)
    _mark_unseen(found, model, said, view["facts"], design)
    return found


def _read_toe(found: EchoFindings, model: EchoModel, said: TraceReading, peaks: Peaks, design: PileDesign) -> None:
    """A toe with a plain peak is put on that peak, where the engineer can check it."""
    speed = found.speed

    def chance_above(depth_m: float) -> float:
        return 1 - float(np.interp(speed.time_ms(depth_m), said.time_ms, said.toe_later))

    found.early_chance = chance_above(speed.shortest_m(design.length_m)) if design.length_m else 0.0
    found.ends_above_chance = chance_above(design.required_m) if design.required_m else 0.0
    if said.toe.chance > TOE_GIVEN:
        (_, middle, _), (low, high) = said.toe.time_ms, model.calibration.toe_interval(said.toe)
        found.toe_ms = toe = peaks.crest(middle, 0.015 * middle) or middle
        found.faint_toe = said.toe.chance < model.calibration.toe_chance
        found.toe_errors_ms = max(toe - low, 0), max(high - toe, 0)


def _pick_toe(found: EchoFindings, echo: Echo, trace: Trace, design: PileDesign) -> None:
    """The engineer's toe, or their word that there is none."""
    toe, own, speed = echo.toe_ms or 0, found.toe_ms, found.speed
    if toe > trace.time_ms[-1]:
        raise messages.TOE_AFTER_END(None, "echo.toe", end_ms=trace.time_ms[-1])
    if 0 < toe < trace.pulse_ms:
        raise messages.TOE_IN_IMPACT(None, "echo.toe")
    if own and found.length_interval:
        short = found.length_interval[1] < max(design.length_m or 0, echo.limits.min_length_m or 0)
        if abs(toe / own - 1) > PICK_TOLERANCE or (short and toe > own + trace.step_ms):
            what = (
                f"{'a faint' if found.faint_toe else 'the'} toe at {own:.2f} ms ({say(speed.depth_m(own), 'length')})"
            )
            instead = f"the toe at {toe:g} ms" if toe else "no toe"
            facts = {"reason": echo.toe_reason, "bad_news": short and not 0 < toe < own}
            found.overruled.append(Overruled(time_ms=own, found=what, instead=instead, **facts))
    found.toe_ms, found.toe_errors_ms, found.faint_toe = toe or None, (0, 0), False
    found.early_chance = found.ends_above_chance = 0.0


def _measure_speed(found: EchoFindings, design: PileDesign) -> None:
    if found.toe_ms and design.length_m and not found.faint_toe:
        measured, (slowest, fastest) = 2e3 * design.length_m / found.toe_ms, found.speed.plausible_m_s()
        if slowest <= measured <= fastest:
            found.speed, found.early_chance = Speed(measured, PICK_TOLERANCE / 2, "measured"), 0.0


def _sort_reflectors(
    found: EchoFindings, model: EchoModel, said: TraceReading, design: PileDesign, peaks: Peaks, deepest_ms: float
) -> None:
    speed, calibration, trace = found.speed, model.calibration, peaks.trace
    vouched = found.toe_ms and not found.faint_toe
    for each in (*said.necks, *said.bulges):
        chance, neck, top = calibration.chance(each), each.ratio[1] <= 1, speed.depth_m(each.time_ms)
        least = _DOUBTED_NEAR_HEAD if top < _NEAR_HEAD_M else DOUBTED
        if not vouched and top < (design.required_m or 0):
            least = min(least, _DOUBTED_WITHOUT_TOE)
        if chance < (least if neck else _BULGE) or each.time_ms > deepest_ms - 0.3 * trace.pulse_ms:
            continue
        blur = speed.depth_m(0.25 * trace.pulse_ms)
        reflector = Reflector(
            kind="neck" if neck else "bulge",
            top_m=top,
            bottom_m=speed.depth_m(min(each.time_ms + each.height_ms, deepest_ms)),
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
    alike = (ratio < 1) == (reflector.kind == "neck") and mildest > ratio - _STEP_SLACK
    return alike and low - _STEP_SLACK_M < depth_m < high + _STEP_SLACK_M


def _fit(found: EchoFindings, said: TraceReading, trace: Trace, design: PileDesign) -> None:
    """Fit a bar from the network's reading. A neck stays a defect only if the bar needs it, and the bar may add a loss.

    The network doesn't know the design's changes of diameter, so where there are any, the fit starts from the design.
    """
    speed, recorded_ms = found.speed, min(trace.time_ms[-1], said.time_ms[-1])
    end_ms = found.toe_ms or min(speed.time_ms(design.length_m or np.inf), recorded_ms)
    edges = cell_edges(trace, design.span_m, end_ms)
    middles = (edges[1:] + edges[:-1]) / 2
    low, read, high = (np.interp(middles, said.time_ms, each) for each in said.profile.T)

    def filled(top_m: float, bottom_m: float) -> Array:
        return np.diff(edges.clip(speed.time_ms(top_m), speed.time_ms(bottom_m))) / edges[1]

    planned = sum((np.log(ratio) * filled(depth, np.inf) for depth, ratio in design.steps), 0 * middles)
    start, sized = (
        0 * read if design.steps else read,
        [n for n in (*found.defects, *found.suspects) if n.impedance_ratio],
    )
    shares = {neck: filled(neck.top_m, max(neck.bottom_m, neck.top_m + SIZED_OVER_M)) for neck in sized}
    for neck, share in shares.items():
        start = np.where(share > 0, np.minimum(start, -np.log1p(share * (1 / (neck.impedance_ratio or 1) - 1))), start)
    layers_ms = [speed.time_ms(top) for top in design.layers_m]
    found.fit = fit = fit_profile(trace, design.span_m, edges, planned + start, found.toe_echo, layers_ms)
    ratio, depth = np.exp(fit.log_impedance - planned), speed.m_s * middles / 2e3
    found.profile = ImpedanceProfile.model_construct(
        depth_m=_rounded(depth),
        ratio=_rounded(ratio),
        low=_rounded(ratio * np.exp(low - read)),
        high=_rounded(ratio * np.exp(high - read)),
        explained=round(fit.explained, 3),
    )

    runs, _ = label(start < _IN_NECK)
    cells = {neck: (share > 0) | np.isin(runs, runs[(share > 0) & (runs > 0)]) for neck, share in shares.items()}
    judged = {}
    for neck, own in cells.items():
        near = binary_dilation(own)
        with_it, without = (
            np.where(near, each, planned + start) for each in (fit.log_impedance, planned + start.clip(0))
        )
        judged[neck] = _with_fit(neck, fit.misfit_from(without) - fit.misfit_from(with_it))
    necks = [(judged.get(neck, neck), neck in found.defects) for neck in (*found.defects, *found.suspects)]
    found.defects = [neck for neck, sure in necks if sure and neck.fit in ("needed", None)]
    found.suspects = [neck for neck, _ in necks if neck not in found.defects]

    taken = np.any([0 * middles > 0, *cells.values()], 0)
    runs, count = label((ratio < _GENTLE) & (depth > SHALLOW_M) & (middles < end_ms - trace.pulse_ms))
    for own in (runs == number for number in range(1, count + 1)):
        top, bottom = speed.depth_m(edges[:-1][own][0]), speed.depth_m(edges[1:][own][-1])
        if bottom - top >= _GENTLE_M and not (own & taken).any():
            where = {
                "top_m": top,
                "bottom_m": bottom,
                "time_ms": speed.time_ms(top),
                "top_interval": speed.interval(top, 1, 1),
            }
            found.suspects.append(
                Reflector.model_validate(where | {"kind": "neck", "impedance_ratio": ratio[own].min(), "fit": "gentle"})
            )
    found.suspects.sort(key=lambda neck: neck.top_m)


def _rounded(values: Array) -> tuple[float, ...]:
    return tuple(values.round(3).tolist())


def _with_fit(neck: Reflector, gain: float) -> Reflector:
    """``gain`` is how much chi-square falls when the bar is given this neck."""
    return neck.model_copy(update={"fit": "needed" if gain > _NEEDED else "explained" if gain < _EXPLAINED else "open"})


def _apply_picks(found: EchoFindings, echo: Echo) -> None:
    """What a pick takes the place of is kept on record. A bulge never takes a neck's place."""
    speed, own = found.speed, (found.defects, found.suspects, found.bulges)

    def overrule(gone: Callable[[Reflector], bool], instead: str, reason: str | None, still_bad: bool = False) -> None:
        for group in own:
            for each in [each for each in group if not each.by_hand and gone(each)]:
                group.remove(each)
                what = f"a {'possible ' if group is found.suspects else ''}{each}"
                facts = {"reason": reason, "bad_news": each.kind == "neck" and not still_bad}
                found.overruled.append(Overruled(time_ms=each.time_ms, found=what, instead=instead, **facts))

    def near(pick: Pick, time_ms: float) -> bool:
        times = (pick.at_ms(speed.m_s), pick.moved_from_ms)
        return any(at is not None and speed.depth_m(abs(at - time_ms)) <= _PICK_REACH_M for at in times)

    def replaces(pick: Pick, each: Reflector) -> bool:
        return pick.kind in (each.kind, "nothing") and near(pick, each.time_ms)

    for pick in echo.picks:
        time = pick.at_ms(speed.m_s)
        depth, ringing = speed.depth_m(time), found.oscillation
        instead = "nothing there" if pick.kind == "nothing" else f"a {pick.kind} at {say(depth, 'length')}"
        overrule(partial(replaces, pick), instead, pick.reason, pick.kind == "neck")
        if ringing and pick.kind != "bulge" and near(pick, speed.time_ms(ringing.depth_m)):
            what, found.oscillation = f"ringing or a shallow reflector at {say(ringing.depth_m, 'length')}", None
            bad = pick.kind == "nothing" and not ringing.suits_diameter
            found.overruled.append(
                Overruled(time_ms=time, found=what, instead=instead, reason=pick.reason, bad_news=bad)
            )
        if pick.kind == "nothing":
            continue
        if echo.toe_ms and time >= echo.toe_ms:
            raise messages.PICK_OUTSIDE(None, "echo.pick", kind=pick.kind, where="above the toe")
        picked = {"kind": pick.kind, "top_m": depth, "bottom_m": depth, "impedance_ratio": pick.impedance_ratio}
        group = found.defects if pick.kind == "neck" else found.bulges
        group.append(Reflector.model_validate(picked | {"time_ms": time, "top_interval": speed.interval(depth)}))
        group.sort(key=lambda reflector: reflector.top_m)
    if toe_ms := echo.toe_ms:
        overrule(lambda each: each.time_ms > toe_ms - speed.time_ms(_PICK_REACH_M / 2), "the toe", echo.toe_reason)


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


def _mark_unseen(found: EchoFindings, model: EchoModel, said: TraceReading, facts: Array, design: PileDesign) -> None:
    known = features.ViewFacts(*facts.tolist())
    speed, pulse_ms, end_ms = found.speed, known.pulse_ms, known.end_ms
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
        deeper = row.any() and all(depth[row].max() > each.depth_m for each in found.reach)
        if deeper and ratio > (found.mildest_neck or 1):
            found.reach.append(Reach(impedance_ratio=ratio, depth_m=depth[row].max()))
    found.seen_from_m = min(head, found.seen_to_m)
    parts = [
        Unseen(top_m=0, bottom_m=found.seen_from_m, why="an echo from here merges with the impact"),
        Unseen(top_m=found.seen_to_m, bottom_m=bottom, why=why, in_part=bool(found.defects)),
    ]
    found.unseen = [part for part in parts if part.bottom_m > part.top_m + 0.05]
