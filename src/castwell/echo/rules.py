"""Why a record may not settle the matter. Each function gives its reasons, with what to do next."""

from collections import Counter

from castwell.core.display import say, span
from castwell.core.limits import Limit
from castwell.echo.config import EchoLimits
from castwell.echo.design import PICK_TOLERANCE, PileDesign, Speed
from castwell.echo.findings import DOUBTED, EchoFindings
from castwell.echo.processing.screening import infer_signal
from castwell.echo.processing.trace import StackedBlows, Trace
from castwell.echo.recording import Recording
from castwell.learning.prior import Span

_MOST_SCATTER, _MOST_NOISE = 0.35, 0.01
_REMEDIES = {
    "clipped": "lower the gain or strike more gently",
    "double hit": "let the hammer rebound clear of the head",
    "inconsistent": "grind the head to sound concrete and bed the sensor firmly",
    "no blow": "check the sensor, its cable and the trigger, and record from before the impact",
    "left out": "no blow is left to read",
}


def no_blows(stacked: StackedBlows) -> list[str]:
    counts = Counter(stacked.rejected.values())
    cause, count = counts.most_common(1)[0]
    what = {"no blow": "without an impact", "double hit": "hit twice"}.get(cause, cause)
    share = f" ({count} of {counts.total()} blows)" * (counts.total() > 1)
    return [f"The record is {what}, test again{share}: {_REMEDIES[cause]}."]


def disagreement(trace: Trace) -> list[str]:
    if trace.scatter < _MOST_SCATTER:
        return []
    return [f"The blows don't agree with each other. Test again: {_REMEDIES['inconsistent']}."]


def bad_record(trace: Trace, design: PileDesign, found: EchoFindings) -> list[str]:
    """Faults of the test that explain a missing toe."""
    speed, end_ms, reasons = found.speed, trace.time_ms[-1], []
    toe_ms = found.toe_ms or speed.time_ms(design.length_m or 0)
    if found.toe_ms is None and end_ms < 1.15 * toe_ms + trace.pulse_ms:
        reasons.append(
            f"The record ends {end_ms:.1f} ms after the impact. Test again, recording {2.2 * toe_ms:.0f} ms."
        )
    if found.toe_ms is None and trace.noise > _MOST_NOISE:
        reasons.append("The record is noisy. Test again with more blows, and with the plant nearby stopped.")
    return reasons


def blunt_impact(trace: Trace, design: PileDesign, speed: Speed, ranges: dict[str, Span]) -> list[str]:
    if trace.pulse_ms < min(speed.time_ms(design.length_m or 200) / 2.2, ranges["contact_ms"][1] / 1.6):
        return []
    return ["The impact lasts too long for this pile. Test again with a lighter or harder hammer."]


def unknown_signal(recording: Recording) -> list[str]:
    if recording.signal or infer_signal(recording.blows, recording.step_ms)[1]:
        return []
    return ['The record could be acceleration or velocity. Say which, as in signal = "velocity" or --signal velocity.']


def outside_training(trace: Trace, design: PileDesign, ranges: dict[str, Span]) -> list[str]:
    """The model is trusted a quarter beyond the ranges that it was trained on."""
    facts = [
        ("diameter", design.diameter_m, ranges["diameter_m"], "small"),
        ("length", design.length_m, ranges["length_m"], "length"),
        ("impact's length", 2 * trace.pulse_ms, (0.7 * ranges["contact_ms"][0], ranges["contact_ms"][1]), "echo_time"),
    ]
    return [
        f"The {name}, {say(value, kind)}, is outside the {span(low, high, kind)} that the model knows. "
        "Have the trace read by an engineer."
        for name, value, (low, high), kind in facts
        if value is not None and not low / 1.25 <= value <= high * 1.25
    ]


def is_short(found: EchoFindings, design: PileDesign) -> bool:
    if found.faint_toe or not (found.length_m and design.length_m):
        return False
    return found.length_m < found.speed.shortest_m(design.length_m)


def shortness(found: EchoFindings, design: PileDesign) -> list[str]:
    if not (is_short(found, design) and found.toe_ms and found.length_interval and design.length_m):
        return []
    return [
        f"The pile ends, or is broken through, at {say(found.speed.depth_m(found.toe_ms), 'length')} "
        f"({span(*found.length_interval, 'length')}). Its {say(design.length_m, 'length')} would need a wave speed of "
        f"{say(2e3 * design.length_m / found.toe_ms, 'speed')}."
    ]


def no_design_length(found: EchoFindings, design: PileDesign, limits: EchoLimits) -> list[str]:
    """A break right through echoes as a toe does, so only a length to hold it against can clear a pile."""
    if design.length_m or limits.min_length_m or not found.toe_ms:
        return []
    return ["No design length is given, so this echo could be from a break. Give the pile's length, or a min_length."]


def open_questions(found: EchoFindings, design: PileDesign) -> list[str]:
    reasons, speed, ringing = [], found.speed, found.oscillation
    if found.faint_toe:
        reasons.append("The toe's echo is too faint to be sure of. More blows or a heavier hammer may bring it out.")
    elif found.length_m and design.length_m and found.length_m > speed.longest_m(design.length_m):
        reasons.append(
            f"The toe's echo is late: the pile is {say(found.length_m, 'length')} long, or its wave speed is only "
            f"{say(speed.m_s * design.length_m / found.length_m, 'speed')}. Check its log, and the concrete's strength."
        )
    if found.early_chance > (DOUBTED if found.toe_ms else 0.6) and not is_short(found, design):
        reasons.append("The pile may be short or broken, but no echo shows it for certain. Check it with another test.")
    if found.toe_ms and found.mildest_neck is None and not (found.defects or found.faint_toe):
        reasons.append("A neck could be missed at any depth. Test again with more blows and a harder hammer.")
    if ringing and not ringing.suits_diameter and not found.defects:
        reasons.append(
            f"{ringing} A head of this size rings at another frequency. Look at the head, and the sensor's bed."
        )
    for suspect in found.suspects:
        if suspect.impedance_ratio is None:
            depth = say(suspect.top_m, "length")
            reasons.append(
                f"Ringing, the hammer's own push, or a shallow reflector at {depth}. Strike with a lighter or harder "
                "hammer, or expose the head and look at it."
            )
        else:
            reasons.append(f"Possible {suspect}. Check this depth with another test.")
    return reasons


def hold(limits: EchoLimits, found: EchoFindings, blows: int) -> tuple[list[Limit], list[str], list[str]]:
    """The limits against their values; the breaches that are faults of the pile; and those that leave it in doubt."""
    held, faults, doubts = [], [], []
    if (least := limits.min_length_m) is not None:
        if found.length_m is None or found.length_interval is None or found.faint_toe:
            doubts.append(f"The least length of {say(least, 'length', 2)} can't be checked without a plain toe.")
        else:
            met = found.length_m >= least * (1 - 1e-6)
            held.append(Limit(name="least length", unit="m", limit=least, value=found.length_m, met=met))
            said = f"The length of {say(found.length_m, 'length', 2)} is under the limit of {say(least, 'length', 2)}"
            if found.length_interval[1] * (1 + PICK_TOLERANCE) < least:
                faults.append(f"{said}.")
            elif not met:
                doubts.append(
                    f"{said}, by less than the wave speed can explain. Calibrate it on a pile of known length."
                )
    if (least := limits.min_impedance_ratio) is not None:
        ratio, depth = min(
            ((d.impedance_ratio, d.top_m) for d in found.defects if d.impedance_ratio), default=(1, None)
        )
        held.append(
            Limit(name="least impedance ratio", unit="", limit=least, value=ratio, depth_m=depth, met=ratio >= least)
        )
        if ratio < least:
            faults.append(f"The impedance ratio of {ratio:.2f} is under the limit of {least:g}.")
        elif not found.defects and (found.mildest_neck or 0) < least - 1e-6:
            doubts.append(f"A neck just beyond the limit of {least:g} on the impedance ratio could have been missed.")
    if limits.min_blows is not None:
        held.append(
            Limit(name="least good blows", unit="", limit=limits.min_blows, value=blows, met=blows >= limits.min_blows)
        )
    return held, faults, doubts


def too_few(limits: EchoLimits, blows: int) -> list[str]:
    return [f"Only {blows} of the {limits.min_blows} blows that are specified were good. Test again."] * (
        blows < (limits.min_blows or 0)
    )


def speed_words(speed: Speed) -> str:
    how = {"assumed": "an assumed", "stated": "the stated", "site": "the site's", "measured": "its measured"}
    return f"{how[speed.source]} {say(speed.m_s, 'speed')}"
