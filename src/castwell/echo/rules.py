"""What the record and the findings say against a pile, or against the test. Each rule gives its messages."""

from collections import Counter

from castwell.core.display import say, span
from castwell.core.limits import Limit
from castwell.core.names import capitalised
from castwell.core.reasons import Message
from castwell.echo import messages
from castwell.echo.config import EchoLimits
from castwell.echo.design import PICK_TOLERANCE, PileDesign, Speed
from castwell.echo.findings import DOUBTED, EchoFindings
from castwell.echo.processing.screening import infer_signal
from castwell.echo.processing.trace import StackedBlows, Trace
from castwell.echo.recording import Recording
from castwell.learning.prior import Span

# Sizes are against the impact. The first two were set on simulated records, to pass all but the plainly bad ones.
MOST_SCATTER = 0.35  # of a typical blow from the others: as large as the echo of a severe neck
MOST_NOISE = 0.01  # more than this hides the toe of an ordinary pile
RECORD_BEYOND_TOE = 1.15  # toe times: the slowest usual wave, in a pile that was bored a little deep
PULSES_TO_TOE = 2.2  # with fewer, the toe's echo starts before the impact has ended
CONTACT_OVER_PULSE = 1.6  # the least that a push lasts, in widths at half height
BEYOND_TRAINING = 1.25  # the model is trusted this far beyond the ranges that it was trained on
EARLY_WITHOUT_TOE = 0.6  # with no echo to go by, the chance of an early toe must be plainly over even to mean anything


def unreadable(stacked: StackedBlows) -> list[Message]:
    """Why there is no trace to read, if there is none."""
    if stacked.trace is not None:
        return [] if stacked.trace.scatter < MOST_SCATTER else [messages.SCATTERED()]
    counts = Counter(stacked.rejected.values())
    cause, count = counts.most_common(1)[0]
    what = {"no blow": "without an impact", "double hit": "hit twice"}.get(cause, cause)
    share = f" ({count} of {counts.total()} blows)" if counts.total() > 1 else ""
    return [messages.NO_GOOD_BLOW(cause=cause, what=what, share=share, remedy=messages.REMEDIES[cause])]


def poor_record(trace: Trace, design: PileDesign, found: EchoFindings, limits: EchoLimits) -> list[Message]:
    """Faults of the test that explain a missing toe, and too few blows."""
    end_ms, toe_ms, said = trace.time_ms[-1], found.speed.time_ms(design.length_m or 0), []
    if found.toe_ms is None and end_ms < RECORD_BEYOND_TOE * toe_ms + trace.pulse_ms:
        said.append(messages.ENDS_EARLY(end_ms=end_ms, wanted_ms=2.2 * toe_ms))
    if found.toe_ms is None and trace.noise > MOST_NOISE:
        said.append(messages.NOISY())
    if len(trace.blows) < (limits.min_blows or 0):
        said.append(messages.FEW_BLOWS(blows=len(trace.blows), least=limits.min_blows))
    return said


def distrust(
    recording: Recording, trace: Trace, design: PileDesign, speed: Speed, ranges: dict[str, Span]
) -> list[Message]:
    """Why the model's reading can neither clear the pile nor condemn it."""
    said, (briefest, longest) = [], ranges["contact_ms"]
    if trace.pulse_ms >= min(speed.time_ms(design.length_m or 200) / PULSES_TO_TOE, longest / CONTACT_OVER_PULSE):
        said.append(messages.BLUNT())
    if not (recording.signal or infer_signal(recording.blows, recording.step_ms)[1]):
        said.append(messages.UNKNOWN_SIGNAL())
    for name, value, (low, high), kind in (
        ("diameter", design.diameter_m, ranges["diameter_m"], "small"),
        ("length", design.length_m, ranges["length_m"], "length"),
        ("impact's length", 2 * trace.pulse_ms, (0.7 * briefest, longest), "echo_time"),
    ):
        if value is not None and not low / BEYOND_TRAINING <= value <= high * BEYOND_TRAINING:
            said.append(messages.UNTRAINED(name=name, value=say(value, kind), known=span(low, high, kind)))
    return said


def length(found: EchoFindings, design: PileDesign, limits: EchoLimits) -> list[Message]:
    """The toe against the design. A break right through echoes as a toe does, so only a length can clear a pile."""
    said, length_m, design_m = [], found.length_m, design.length_m
    if found.faint_toe:
        said.append(messages.FAINT_TOE())
    elif length_m and design_m:
        facts = {"length_m": length_m, "speed_m_s": found.speed.m_s * design_m / length_m}
        if length_m < found.speed.shortest_m(design_m):
            return [messages.SHORT(interval_m=found.length_interval, design_m=design_m, **facts)]
        if length_m > found.speed.longest_m(design_m):
            said.append(messages.LATE_TOE(**facts))
    if found.early_chance > (DOUBTED if length_m else EARLY_WITHOUT_TOE):
        said.append(messages.MAY_BE_SHORT())
    if length_m and not (design_m or limits.min_length_m):
        said.append(messages.NO_DESIGN_LENGTH())
    return said


def shaft(found: EchoFindings) -> list[Message]:
    """What was found, suspected or explained above the toe."""
    said = [messages.NECK(neck=capitalised(neck), top_m=neck.top_m) for neck in found.defects]
    if found.toe_ms and found.mildest_neck is None and not (found.defects or found.faint_toe):
        said.append(messages.BLIND())
    said += [messages.BULGE(bulge=bulge, top_m=bulge.top_m) for bulge in found.bulges]
    said += [messages.DESIGNED_STEP(top_m=step.top_m) for step in found.designed]
    if ringing := found.oscillation:
        odd = messages.OSCILLATION if found.defects else messages.ODD_RINGING
        said.append((messages.RINGING if ringing.suits_diameter else odd)(ringing=ringing))
    for neck in found.suspects:
        wording = messages.SHALLOW_ECHO if neck.impedance_ratio is None else messages.POSSIBLE_NECK
        said.append(wording(neck=neck, top_m=neck.top_m))
    return said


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
