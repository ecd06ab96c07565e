"""What the record and the findings say against a pile, or against the test. Each rule gives its messages."""

from collections import Counter
from typing import Any

import numpy as np

from castwell.core.display import say, span
from castwell.core.limits import Limit
from castwell.core.names import capitalised
from castwell.core.reasons import Message, Wording
from castwell.echo import messages
from castwell.echo.config import Echo, EchoLimits
from castwell.echo.design import PICK_TOLERANCE, POSSIBLE_M_S, STATED_TOLERANCE, PileDesign, Speed
from castwell.echo.findings.found import EchoFindings
from castwell.echo.findings.scope import TALL_M
from castwell.echo.model.inference import DOUBTED
from castwell.echo.processing.screening import infer_signal
from castwell.echo.processing.trace import StackedBlows, Trace
from castwell.echo.recording import Recording
from castwell.learning.prior import Span

# Sizes are against the impact. The first two were set on simulated records, to pass all but the plainly bad ones.
MOST_SCATTER = 0.35  # of a typical blow from the others: as large as the echo of a severe neck
MOST_NOISE = 0.01  # more than this hides the toe of an ordinary pile
RECORD_BEYOND_TOE = 1.15  # toe times: the slowest usual wave, in a pile that was bored a little deep
RECORD_ADVISED = 2.2  # toe times: enough for the toe's repeat
PULSES_TO_TOE = 2.2  # with fewer, the toe's echo starts before the impact has ended
CONTACT_OVER_PULSE = 1.6  # the least that a push lasts, in widths at half height
BEYOND_TRAINING = 1.25  # the model is trusted this far beyond the ranges that it was trained on
EARLY_WITHOUT_TOE = 0.6  # with no echo to go by, the chance of an early toe must be plainly over even to mean anything
ENDS_ABOVE = 0.1  # a greater chance than this that the pile ends above the required depth is a doubt
SLENDER = 20  # diameters: in stiff ground, the toe's echo fades beyond about this length
_SUSPECTED: dict[str | None, Wording] = {"explained": messages.NECK_NOT_NEEDED, "gentle": messages.GENTLE_LOSS}


def stands_in_for_toe(found: EchoFindings, design: PileDesign) -> bool:
    """Whether the depth that the test must reach is all that is asked, since no plain toe is seen or to be expected."""
    if not design.required_m or found.plain_toe:
        return False
    return design.length_m is None or design.length_m >= max(SLENDER * design.diameter_m, design.required_m)


def unreadable(stacked: StackedBlows) -> list[Message]:
    """Why there is no trace to read, if there is none."""
    if stacked.trace is not None:
        return [] if stacked.trace.scatter < MOST_SCATTER else [messages.SCATTERED()]
    counts = Counter(cause for cause in stacked.rejected.values() if cause != "a copy")
    cause, count = counts.most_common(1)[0]
    what = {"no blow": "without an impact", "double hit": "hit twice"}.get(cause, cause)
    share = f" ({count} of {counts.total()} blows)" if counts.total() > 1 else ""
    return [messages.NO_GOOD_BLOW(cause=cause, what=what, share=share, remedy=messages.REMEDIES[cause])]


def poor_record(trace: Trace, design: PileDesign, found: EchoFindings, limits: EchoLimits) -> list[Message]:
    """Faults of the test that explain a missing toe, and too few blows."""
    end_ms, toe_ms, said = trace.time_ms[-1], found.speed.time_ms(design.length_m or 0), []
    lost = found.toe_ms is None and not stands_in_for_toe(found, design)
    if lost and end_ms < RECORD_BEYOND_TOE * toe_ms + trace.pulse_ms:
        said.append(messages.ENDS_EARLY(end_ms=end_ms, wanted_ms=RECORD_ADVISED * toe_ms))
    if lost and trace.noise > MOST_NOISE:
        said.append(messages.NOISY())
    if len(trace.blows) < (limits.min_blows or 0):
        said.append(messages.FEW_BLOWS(blows=len(trace.blows), least=limits.min_blows))
    return said


def distrust(
    recording: Recording, trace: Trace, design: PileDesign, speed: Speed, ranges: dict[str, Span]
) -> list[Message]:
    """Why the model's reading can neither clear the pile nor condemn it."""
    said, (briefest, longest) = [], ranges["contact_ms"]
    if trace.pulse_ms >= min(speed.time_ms(design.length_m or np.inf) / PULSES_TO_TOE, longest / CONTACT_OVER_PULSE):
        said.append(messages.BLUNT())
    if not (recording.signal or infer_signal(recording.blows, recording.step_ms)[1]):
        said.append(messages.UNKNOWN_SIGNAL())
    for name, value, (low, high), kind in (
        ("diameter" if design.span_m == design.diameter_m else "width", design.span_m, ranges["diameter_m"], "small"),
        ("length", design.length_m, ranges["length_m"], "length"),
        ("impact's length", 2 * trace.pulse_ms, (0.7 * briefest, longest), "echo_time"),
    ):
        if value is not None and not low / BEYOND_TRAINING <= value <= high * BEYOND_TRAINING:
            said.append(messages.UNTRAINED(name=name, value=say(value, kind), known=span(low, high, kind)))
    return said


def length(found: EchoFindings, design: PileDesign, echo: Echo, retest: bool) -> list[Message]:
    """The toe against the design. A break right through echoes as a toe does, so only a length can clear a pile."""
    said, speed, length_m, design_m = [], found.speed, found.length_m, design.length_m
    if speed.source == "stated" and not POSSIBLE_M_S[0] <= speed.m_s <= POSSIBLE_M_S[1]:
        said.append(messages.ODD_SPEED(speed_m_s=speed.m_s, usual_m_s=POSSIBLE_M_S))
    misfits = echo.length_is == "known" and speed.source != "measured"
    if misfits and not found.plain_toe:
        said.append(messages.NO_SPEED())
    if stands_in_for_toe(found, design):
        early = length_m and design_m and length_m < speed.shortest_m(design_m)
        if early or found.ends_above_chance > ENDS_ABOVE or found.early_chance > EARLY_WITHOUT_TOE:
            said.append(messages.MAY_BE_SHORT())
        return said
    if design.required_m and design_m and design_m < SLENDER * design.diameter_m and not found.plain_toe:
        said.append(messages.TOE_EXPECTED(diameters=design_m / design.diameter_m))
    if found.faint_toe:
        said.append(messages.FAINT_TOE())
    elif length_m and design_m and found.length_interval:
        (low, high), needed = found.length_interval, speed.m_s * design_m / length_m
        facts = {"length_m": length_m, "interval_m": (low, high), "design_m": design_m, "speed_m_s": needed}
        if misfits:
            said.append(messages.KNOWN_MISFITS(usual_m_s=speed.plausible_m_s(), **facts))
        if length_m < speed.shortest_m(design_m):
            return [*said, messages.SHORT(**facts)]
        if high < design_m:
            return [*said, messages.OFF_DESIGN(**facts)]
        if speed.disputed and needed > (1 + STATED_TOLERANCE) * speed.m_s:
            said.append(messages.SPEED_DISPUTED(**facts))
        if low > design_m:
            said.append(messages.LATE_TOE(**facts))
    if found.early_chance > (DOUBTED if length_m else EARLY_WITHOUT_TOE):
        said.append(messages.MAY_BE_SHORT())
    if length_m and not (design_m or echo.limits.min_length_m):
        said.append(messages.NO_DESIGN_LENGTH())
    if not (length_m or retest):
        slender = not design.required_m and (design_m or np.inf) >= SLENDER * design.diameter_m
        said.append(messages.NO_TOE(how=messages.HOW_TO_SET_DEPTH if slender else ""))
    return said


def shaft(found: EchoFindings) -> list[Message]:
    """What was found, suspected or explained above the toe."""
    said = [messages.NECK(neck=capitalised(neck), top_m=neck.top_m) for neck in found.defects]
    if found.plain_toe and found.mildest_neck is None and not found.defects:
        said.append(messages.BLIND())
    said += [messages.BULGE(bulge=bulge, top_m=bulge.top_m) for bulge in found.bulges]
    said += [messages.DESIGNED_STEP(top_m=step.top_m) for step in found.designed]
    if ringing := found.oscillation:
        odd = messages.OSCILLATION if found.defects else messages.ODD_RINGING
        said.append((messages.RINGING if ringing.suits_diameter else odd)(ringing=ringing))
    for neck in found.suspects:
        wording = _SUSPECTED.get(neck.fit, messages.POSSIBLE_NECK) if neck.impedance_ratio else messages.SHALLOW_ECHO
        said.append(wording(neck=neck, top_m=neck.top_m))
    for each in found.overruled:
        reason = (each.reason or "").strip().rstrip(".")
        wording = messages.NO_REASON if each.bad_news and not reason else messages.OVERRULED
        said.append(wording(found=each.found, instead=each.instead, reason=f": {reason}" if reason else ""))
    return said


def limits(stated: EchoLimits, design: PileDesign, found: EchoFindings | None, blows: int) -> list[Limit]:
    """The specification's limits. ``found`` is None if the record can't be relied on."""
    held = []

    def hold(key: str, name: str, kind: str, least: float, outcome: dict[str, Any]) -> None:
        held.append(Limit(name=name, key=key, kind=kind, bound="least", limit=least, **outcome))

    unread = {"value": None, "lacking": messages.NOT_READ()}
    if depth_m := design.to_reach_m:
        hold("", "depth reached", "length", depth_m, _reached(found, depth_m) if found else unread)
    if stated.min_length_m is not None:
        hold("min_length", "length", "length", stated.min_length_m, _length(found) if found else unread)
    if (ratio := stated.min_impedance_ratio) is not None:
        hold("min_impedance_ratio", "least impedance ratio", "ratio", ratio, _ratio(found) if found else unread)
    if stated.min_blows is not None:
        hold("min_blows", "number of good blows", "count", stated.min_blows, {"value": blows})
    return held


def _reached(found: EchoFindings, least_m: float) -> dict[str, Any]:
    """A test that falls short is no fault of the pile. The depth counts at the slowest wave speed.

    A plain toe doesn't vouch for the shaft, since its echo can be far stronger than a neck's.
    """
    reached = found.speed.interval(found.seen_to_m)[0] if found.mildest_neck else 0
    if found.length_m and found.seen_to_toe:
        reached = max(found.length_m, least_m)
    lacking = messages.NOT_REACHED(depth_m=reached) if reached < least_m else None
    return {"value": reached, "at_best": max(reached, least_m), "lacking": lacking}


def _length(found: EchoFindings) -> dict[str, Any]:
    if found.length_interval is None or found.faint_toe:
        return {"value": None, "lacking": messages.NO_PLAIN_TOE()}
    if found.speed.source == "measured":
        return {"value": found.length_m}
    low, high = found.length_interval
    return {"value": found.length_m, "at_worst": low, "at_best": high * (1 + PICK_TOLERANCE)}


def _ratio(found: EchoFindings) -> dict[str, Any]:
    """With no neck found, the worst is the mildest that would have shown."""
    unsure = found.mildest_neck is None or found.suspects or any(not neck.impedance_ratio for neck in found.defects)
    cover = {"tested_m": (found.seen_from_m, found.seen_to_m), "lacking": messages.NOT_SIZED() if unsure else None}
    if not (sized := [neck for neck in found.defects if neck.impedance_ratio]):
        return {"value": None if found.defects else 1, "at_worst": found.mildest_neck, **cover}
    worst = min(sized, key=lambda neck: neck.impedance_ratio or 1)
    at_worst = worst.ratio_interval and worst.ratio_interval[0]
    return {"value": worst.impedance_ratio, "depth_m": worst.top_m, "at_worst": at_worst, **cover}


def scope(found: EchoFindings, design: PileDesign, shortfall_m: float | None) -> list[Message]:
    """The depths that were assessed, and the smallest neck and shortfall that would have shown."""
    shaft = [messages.NOT_ASSESSED()]
    if found.mildest_neck is not None and found.seen_to_m > found.seen_from_m:
        depths = (found.seen_from_m, found.seen_to_m)
        shaft = [messages.ASSESSED(depths_m=depths, tall_m=TALL_M, loss=1 - found.mildest_neck)]
        if found.mildest_required and design.to_reach_m and not _reached(found, design.to_reach_m)["lacking"]:
            shaft.append(messages.REQUIRED_SEEN(depth_m=design.to_reach_m, loss=1 - found.mildest_required))
    if found.speed.source == "measured":
        return [*shaft, messages.LENGTH_KNOWN()]
    return [*shaft, messages.SHORTFALL(shortfall_m=shortfall_m) if shortfall_m else messages.LENGTH_UNVERIFIED()]
