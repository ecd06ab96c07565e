"""From a pile's blows to its verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from castwell.core.display import say, showing, span
from castwell.core.errors import InputError
from castwell.core.names import capitalised
from castwell.core.pile import Pile, PileFile, read_pile_file
from castwell.core.reasons import Message
from castwell.core.result import Provenance, Unseen, Verdict, digests
from castwell.echo import rules
from castwell.echo.config import Echo
from castwell.echo.design import PileDesign, Speed, as_tested, choose_speed, concrete_of
from castwell.echo.findings import TALL_M, EchoFindings, find
from castwell.echo.io import read_recording
from castwell.echo.model.trained import EchoModel, load_model
from castwell.echo.processing.mobility import MobilityCurve, mobility_curve, read_mobility
from castwell.echo.processing.reflectogram import Display, choose_display
from castwell.echo.processing.trace import StackedBlows, stack
from castwell.echo.recording import Recording
from castwell.echo.result import EchoResult, Processing, Rejected

_FOUND = (
    *("toe_ms", "toe_echo", "faint_toe", "length_m", "length_interval", "seen_to_m", "mildest_neck"),
    *("reach", "oscillation", "unseen", "defects", "suspects", "bulges", "repeats"),
)
_YOUNG_H = 7 * 24


@dataclass(frozen=True)
class EchoAnalysis:
    """A result, with the working that its report draws."""

    result: EchoResult
    pile: Pile
    echo: Echo
    design: PileDesign
    recording: Recording
    stack: StackedBlows
    display: Display | None = None
    mobility: MobilityCurve | None = None


def check(
    pile: PileFile | Path | str, *, model: EchoModel | None = None, site_speeds: Mapping[str, Speed] | None = None
) -> EchoResult:
    """The echo verdict on a pile file.

    ``site_speeds`` are by the name of the concrete, "" for none, and serve unless the pile states its own.
    """
    return analyse(pile, model=model, site_speeds=site_speeds).result


def analyse(
    pile: PileFile | Path | str, *, model: EchoModel | None = None, site_speeds: Mapping[str, Speed] | None = None
) -> EchoAnalysis:
    """As `check`, with what a report needs."""
    file = pile if isinstance(pile, PileFile) else read_pile_file(pile)
    echo = file.section("echo", Echo)
    recording, inputs = read_recording(echo, file.pile), digests([file.path, *echo.files()])
    speed = (site_speeds or {}).get(concrete_of(file.pile))
    try:
        with showing(file.pile.units):
            analysis = analyse_recording(file.pile, echo, recording, model=model, site_speed=speed, inputs=inputs)
            return _with_dissent(analysis, model, speed)
    except InputError as error:
        raise InputError(str(error), file.path) from error


def _with_dissent(analysis: EchoAnalysis, model: EchoModel | None, speed: Speed | None) -> EchoAnalysis:
    """Sound blows must not outvote others that agree on a defect: those may be of another day, or another pile."""
    result, pile, echo, recording = analysis.result, analysis.pile, analysis.echo, analysis.recording
    if result.verdict == "anomaly" or echo.leave_out or echo.keep:
        return analysis
    groups: dict[str, tuple[Echo, Recording]] = {}
    outvoted = [n for n, cause in analysis.stack.rejected.items() if cause in ("inconsistent", "double hit")]
    if len(outvoted) > 2:
        others = tuple(recording.label(n) for n in range(len(recording.blows)) if n not in outvoted)
        groups["the blows that were not used"] = echo.model_copy(update={"leave_out": others}), recording
    if 1 < len(files := echo.files()) < len(recording.blows):
        alone = (echo.model_copy(update={"readings": (path,)}) for path in files)
        groups |= {f"the blows of {each.readings[0].name}": (each, read_recording(each, pile)) for each in alone}
    for which, (told, blows) in groups.items():
        own = analyse_recording(pile, told, blows, model=model, site_speed=speed).result
        if own.verdict == "anomaly" and own.blows_used > 1:
            reason = f"The blows disagree. Alone, {which} show this: {own.reasons[0]} Are all of one test of this pile?"
            summary = "This test can neither clear the pile nor show a defect in it."
            doubted = {
                "summary": summary,
                "messages": (Message(code="uncoded", weight="doubt", text=reason), *result.messages),
            }
            return replace(analysis, result=result.model_copy(update=doubted))
    return analysis


def stack_as_told(recording: Recording, echo: Echo) -> StackedBlows:
    """The blows averaged, with whatever the pile file overrides."""
    out, keep = (_places(recording, names) for names in (echo.leave_out, echo.keep))
    return stack(recording, leave_out=out, keep=keep, align=echo.align, median=echo.average == "median")


def analyse_recording(
    pile: Pile,
    echo: Echo,
    recording: Recording,
    *,
    model: EchoModel | None = None,
    site_speed: Speed | None = None,
    inputs: dict[str, str] | None = None,
) -> EchoAnalysis:
    """The analysis of blows that are already in memory."""
    model, design, speed = model or load_model(), as_tested(pile, echo), choose_speed(echo, site_speed)
    stacked = stack_as_told(recording, echo)
    trace, blows = stacked.trace, len(stacked.impacts)
    common: dict[str, Any] = {
        "pile": pile.name,
        "provenance": Provenance(inputs=inputs or {}, model=model.identifier),
        "diameter_m": design.diameter_m,
        "design_length_m": design.length_m,
        "blows_used": blows,
        "rejected": [Rejected(blow=recording.label(n), cause=cause) for n, cause in sorted(stacked.rejected.items())],
        "overrides": echo.overrides(),
        **echo.conditions(pile),
    }
    unreadable = rules.no_blows(stacked) if trace is None else rules.disagreement(trace)
    if trace is None or unreadable:
        unseen = [Unseen(top_m=0, bottom_m=design.length_m, why="no usable record")] if design.length_m else []
        common |= {"reasons": unreadable, "unseen": unseen, "notes": recording.notes} | _speed_fields(speed)
        result = EchoResult(verdict="inconclusive", summary="The record can't be read.", retest=True, **common)
        return EchoAnalysis(result, pile, echo, design, recording, stacked)

    found = find(model, trace, design, echo, speed)
    blunt = rules.blunt_impact(trace, design, speed, model.ranges)
    distrust = blunt + rules.unknown_signal(recording) + rules.outside_training(trace, design, model.ranges)
    if distrust:  # then only the engineer's own picks can condemn the pile
        found.suspects += [defect for defect in found.defects if defect.probability is not None]
        found.defects = [defect for defect in found.defects if defect.probability is None]
    held, breaches, unjudged = rules.hold(echo.limits, found, blows)
    short, poor = rules.shortness(found, design), rules.bad_record(trace, design, found)
    poor += rules.too_few(echo.limits, blows)
    faults = [f"{capitalised(defect)}." for defect in found.defects]
    questions, retest = poor + distrust + rules.open_questions(found, design) + unjudged, bool(poor or blunt)
    questions += rules.no_design_length(found, design, echo.limits)
    (questions if distrust and echo.toe_ms is None else faults).extend(short + breaches)
    if found.toe_ms is None and not retest:
        questions.append("No toe echo is visible, so the length is unproven and the deeper shaft unseen.")
    verdict: Verdict = "anomaly" if faults else "inconclusive" if questions else "clear"

    reach_ms = found.toe_ms or min(found.speed.time_ms(design.length_m or found.seen_to_m), trace.time_ms[-1])
    display = choose_display(trace, echo, reach_ms, found.oscillation)
    curve = mobility_curve(recording, stacked.signal, stacked.impacts)
    filters = {name: getattr(display, name) for name in ("pulse_ms", "low_pass_hz", "high_pass_hz", "gain")}
    shortfall = design.length_m - found.speed.shortest_m(design.length_m) if design.length_m else None
    shortfall = shortfall if found.toe_ms and not found.faint_toe and found.speed.source != "measured" else None
    result = EchoResult(
        verdict=verdict,
        summary=_summary(verdict, found, shortfall, retest),
        reasons=(*faults, *questions),
        limits=tuple(held),
        notes=(*_notes(found, recording, stacked, echo, common["age_h"]), *recording.notes),
        short=bool(short),
        shortfall_seen_m=shortfall,
        retest=retest,
        processing=Processing(signal=stacked.signal, step_ms=recording.step_ms, noise=trace.noise, **filters),
        mobility=curve and read_mobility(curve, recording, design.diameter_m, found.speed.m_s, reach_ms),
        **{name: getattr(found, name) for name in _FOUND},
        **_speed_fields(found.speed),
        **common,
    )
    return EchoAnalysis(result, pile, echo, design, recording, stacked, display, curve)


def _places(recording: Recording, names: Sequence[str]) -> list[int]:
    labels = [recording.label(n) for n in range(len(recording.blows))]
    if unknown := [name for name in names if name not in labels]:
        raise InputError(f'there is no blow "{unknown[0]}". The blows are {", ".join(labels[:30])}.')
    return [labels.index(name) for name in names]


def _speed_fields(speed: Speed) -> dict[str, Any]:
    return {
        "wave_speed_m_s": speed.m_s,
        "wave_speed_interval": speed.interval(speed.m_s),
        "wave_speed_source": speed.source,
    }


def _summary(verdict: Verdict, found: EchoFindings, shortfall_m: float | None, retest: bool) -> str:
    seen = f"No anomaly down to {say(found.seen_to_m, 'length')}."
    counted = f"{len(found.defects)} defects were found" if len(found.defects) > 1 else "A defect was found"
    if found.length_m is None or found.length_interval is None:
        if verdict == "anomaly":
            return f"{counted}, and no toe is visible below."
        if retest:
            return "The record is not good enough to judge the pile by."
        if found.suspects or found.early_chance > 0.6 or found.mildest_neck is None:
            return "This test can neither clear the pile nor show a defect in it."
        return seen
    said = f"The toe echoes at {found.toe_ms:.2f} ms: {say(found.length_m, 'length', 2)}"
    said += f" ({span(*found.length_interval, 'length')}) at {rules.speed_words(found.speed)}."
    if found.faint_toe:
        quiet = verdict == "inconclusive" and not found.suspects and found.mildest_neck is not None
        return f"{seen} " * quiet + said.replace("toe echoes", "toe may echo")
    if verdict != "clear":
        return f"{counted}. " * bool(found.defects) + said
    said = f"No defect was found. {said}"
    if shortfall_m is not None:
        said += f" At that speed, a shortfall of {say(shortfall_m, 'length')} would have shown."
    if found.mildest_neck is not None:
        said += (
            f" In simulated tests like this one, a neck {say(TALL_M, 'length')} tall is found nine times in ten if it "
            f"takes {100 * (1 - found.mildest_neck):.0f} % of the impedance."
        )
    return said


def _notes(
    found: EchoFindings, recording: Recording, stacked: StackedBlows, echo: Echo, age_h: float | None
) -> list[str]:
    notes = [f"A {bulge}. A bulge is no defect." for bulge in found.bulges]
    notes += [
        f"The echo from {say(each.top_m, 'length')} is the design's change of diameter." for each in found.designed
    ]
    if found.oscillation and (found.oscillation.suits_diameter or found.defects):
        suits = " A head of this size does ring so; look at it if trimming may have cracked it."
        notes.append(f"{found.oscillation}{suits * found.oscillation.suits_diameter}")
    if stacked.rejected:
        causes = ", ".join(f"{recording.label(n)} ({cause})" for n, cause in sorted(stacked.rejected.items()))
        notes.append(f"Blows not used: {causes}.")
    if len(stacked.impacts) == 1 and recording.force_n is None:
        notes.append("With one blow, a second hit of the hammer can't be told from an echo.")
    if recording.signal is None:
        notes.append(
            f"The signal was taken to be {stacked.signal}, from the impact's shape. If it isn't, give `signal`."
        )
    if age_h is not None and age_h < _YOUNG_H:
        notes.append(f"The concrete was only {age_h / 24:.1f} days old, so its wave may be slow and its echoes weak.")
    if echo.length_is == "known" and found.speed.source != "measured":
        notes.append("The length is marked as known, but gave no plausible wave speed.")
    if overrides := echo.overrides():
        notes.append(f"Set by the engineer: {'; '.join(overrides)}.")
    return notes
