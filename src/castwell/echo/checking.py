"""From a pile's blows to its verdict."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from castwell.core.display import say, span
from castwell.core.limits import limit_reasons
from castwell.core.pile import Pile, PileFile, read_pile_file
from castwell.core.reasons import Message
from castwell.core.result import Provenance, Unseen, checking, digests
from castwell.echo import messages, rules
from castwell.echo.config import Echo
from castwell.echo.design import PileDesign, Speed, as_tested, choose_speed, concrete_of
from castwell.echo.findings.reading import find
from castwell.echo.io import read_recording
from castwell.echo.model.trained import EchoModel, load_model
from castwell.echo.processing.mobility import MobilityCurve, mobility_curve, read_mobility
from castwell.echo.processing.profile import ProfileFit
from castwell.echo.processing.reflectogram import Display, choose_display
from castwell.echo.processing.trace import StackedBlows, dissenting_groups, stack
from castwell.echo.recording import Recording
from castwell.echo.result import EchoResult, Processing, Rejected

_YOUNG_H = 7 * 24  # the usual least age for a test
_IN_DOUBT = {messages.MAY_BE_SHORT.code, messages.NO_REASON.code, messages.DISSENT.code}
_UNDECIDED = "This test can neither clear the pile nor show a defect in it."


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
    fit: ProfileFit | None = None


def check(
    pile: PileFile | Path | str, *, model: EchoModel | None = None, site_speeds: Mapping[str, Speed] | None = None
) -> EchoResult:
    """The echo verdict on one pile, read alone.

    Parameters
    ----------
    pile
        A pile file with an ``[echo]`` table, or its path.
    model
        The network that reads the trace, if not the shipped one.
    site_speeds
        Wave speeds by the name of the concrete, "" for none. They serve unless the pile states its own.

    Raises
    ------
    InputError
        If the pile file or a record is refused. A record that is read but is too poor gives ``inconclusive``.
    """
    return analyse(pile, model=model, site_speeds=site_speeds).result


def analyse(
    pile: PileFile | Path | str, *, model: EchoModel | None = None, site_speeds: Mapping[str, Speed] | None = None
) -> EchoAnalysis:
    """Check one pile, and keep the working that a report draws.

    Parameters
    ----------
    pile, model, site_speeds
        As for `check`.

    Returns
    -------
    The result, with the blows, their average and the fitted wave model.
    """
    file = pile if isinstance(pile, PileFile) else read_pile_file(pile)
    echo, speed = file.section("echo", Echo), (site_speeds or {}).get(concrete_of(file.pile))
    with checking(file.path, file.pile.units):
        recording, inputs = read_recording(echo, file.pile), digests([file.path, *echo.files()])
        return analyse_with_dissent(file.pile, echo, recording, model, speed, inputs)


def analyse_with_dissent(
    pile: Pile,
    echo: Echo,
    recording: Recording,
    model: EchoModel | None,
    speed: Speed | None,
    inputs: dict[str, str] | None = None,
) -> EchoAnalysis:
    """Sound blows must not outvote or dilute others that agree on a defect: those may be of another day or pile."""
    analysis = analyse_recording(pile, echo, recording, model=model, site_speed=speed, inputs=inputs)
    result = analysis.result
    if result.verdict == "anomaly":
        return analysis

    def shown_by(blows: Collection[int]) -> Message | None:
        others = tuple(label for n, label in enumerate(recording.all_labels) if n not in blows)
        alone = echo.model_copy(update={"leave_out": others})
        own = analyse_recording(pile, alone, recording, model=model, site_speed=speed).result
        return own.weighing("fault")[0] if own.verdict == "anomaly" and own.blows_used >= min(len(blows), 2) else None

    left_out = _blow_numbers(recording, echo.leave_out)
    if left_out and (shown := shown_by(left_out)):
        result = result.adding(messages.LEFT_OUT_SHOWS(shown=shown))
    for group in dissenting_groups(recording, analysis.stack):
        if shown := shown_by(group):
            dissent = messages.DISSENT(blows=[recording.label(n) for n in group], shown=shown)
            return replace(analysis, result=result.adding(dissent, summary=_UNDECIDED))
    return replace(analysis, result=result)


def stack_with_overrides(recording: Recording, echo: Echo) -> StackedBlows:
    """The blows averaged, with whatever the pile file overrides."""
    out, keep = (_blow_numbers(recording, names) for names in (echo.leave_out, echo.keep))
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
    """As `analyse`, for blows that are already in memory. ``inputs`` are the digests of their files."""
    model, design, speed = model or load_model(echo.model), as_tested(pile, echo), choose_speed(echo, site_speed)
    stacked = stack_with_overrides(recording, echo)
    trace, blows = stacked.trace, len(stacked.impacts)
    common: dict[str, Any] = {
        "pile": pile.name,
        "provenance": Provenance(inputs=inputs or {}, model=model.identifier),
        "diameter_m": design.diameter_m,
        "design_length_m": design.length_m,
        "blows_used": blows,
        "rejected": [Rejected(blow=recording.label(n), cause=cause) for n, cause in sorted(stacked.rejected.items())],
        "overrides": list(echo.overrides()),
        **echo.conditions(pile),
    }
    notes = list(_notes(recording, stacked, echo, common["age_h"]))
    if (unreadable := rules.unreadable(stacked)) or trace is None:
        unseen = [Unseen(top_m=0, bottom_m=design.length_m, why="no usable record")] if design.length_m else []
        common |= {"messages": (*unreadable, messages.NOT_ASSESSED(), *notes), "unseen": unseen} | _speed_fields(speed)
        common |= {"limits": rules.limits(echo.limits, design, None, blows)}
        result = EchoResult(summary="The record can't be read.", retest=True, **common)
        return EchoAnalysis(result, pile, echo, design, recording, stacked)

    found = find(model, trace, design, echo, speed)
    if distrust := rules.distrust(recording, trace, design, speed, model.ranges):
        found.suspects += [defect for defect in found.defects if not defect.by_hand]
        found.defects = [defect for defect in found.defects if defect.by_hand]
    unreliable = bool(distrust) and echo.toe_ms is None  # then only the engineer's own picks can condemn the pile
    held = rules.limits(echo.limits, design, None if unreliable else found, blows)
    poor = rules.poor_record(trace, design, found, echo.limits)
    retest = bool(poor) or any(each.code == messages.BLUNT.code for each in distrust)
    length = rules.length(found, design, echo, retest)
    short = any(each.code == messages.SHORT.code for each in length)
    if unreliable:
        length = [each.model_copy(update={"weight": "doubt"}) if each.weight == "fault" else each for each in length]
    shortfall = None
    if design.length_m and found.plain_toe and found.speed.source != "measured":
        shortfall = design.length_m - found.speed.shortest_m(design.length_m)
    said = [*poor, *distrust, *rules.shaft(found), *length]
    said += limit_reasons(limit for limit in held if limit.kind != "count")  # too few blows are no fault of the pile
    said += [messages.NOT_ASSESSED()] if distrust else rules.scope(found, design, shortfall)

    reach_ms = found.toe_ms or min(found.speed.time_ms(design.length_m or found.seen_to_m), trace.time_ms[-1])
    display = choose_display(trace, echo, reach_ms, found.oscillation)
    curve = mobility_curve(recording, stacked.signal, stacked.impacts)
    filters = {name: getattr(display, name) for name in ("pulse_ms", "low_pass_hz", "high_pass_hz", "gain")}
    result = EchoResult(
        summary="",
        messages=(*said, *notes),
        limits=tuple(held),
        short=short,
        shortfall_seen_m=shortfall,
        retest=retest,
        processing=Processing(signal=stacked.signal, step_ms=recording.step_ms, noise=trace.noise, **filters),
        mobility=curve and read_mobility(curve, recording, design.diameter_m, found.speed.m_s, reach_ms),
        **{name: value for name, value in vars(found).items() if name in EchoResult.model_fields},
        length_m=found.length_m,
        length_interval=found.length_interval,
        clear_to_m=design.required_m if rules.stands_in_for_toe(found, design) else None,
        **_speed_fields(found.speed),
        **common,
    )
    result = result.adding(summary=summary(result))
    return EchoAnalysis(result, pile, echo, design, recording, stacked, display, curve, found.fit)


def _blow_numbers(recording: Recording, names: Sequence[str]) -> list[int]:
    labels = recording.all_labels
    if unknown := [name for name in names if name not in labels]:
        raise messages.NO_SUCH_BLOW(name=unknown[0], blows=labels)
    return [labels.index(name) for name in names]


def _speed_fields(speed: Speed) -> dict[str, Any]:
    return {
        "wave_speed_m_s": speed.m_s,
        "wave_speed_interval": speed.interval(speed.m_s),
        "wave_speed_source": speed.source,
    }


def summary(result: EchoResult) -> str:
    """The headline of a test whose record could be read."""
    if result.verdict == "clear" and result.clear_to_m:
        return f"Clear to {say(result.clear_to_m, 'length')}, the depth required. The pile's length was not verified."
    seen, count = f"No anomaly down to {say(result.seen_to_m or 0, 'length')}.", len(result.defects)
    counted = f"{count} defects were found" if count > 1 else "A defect was found"
    quiet = not (result.suspects or _IN_DOUBT & set(result.codes)) and result.mildest_neck is not None
    if result.length_m is None or result.length_interval is None:
        if count:
            return f"{counted}, and no toe is visible below."
        if result.retest:
            return "The record is not good enough to judge the pile by."
        return seen if quiet else _UNDECIDED
    said = f"The toe {'may echo' if result.faint_toe else 'echoes'} at {result.toe_ms:.2f} ms: "
    said += f"{say(result.length_m, 'length', 2)} ({span(*result.length_interval, 'length')}) "
    said += f"at {Speed(result.wave_speed_m_s, source=result.wave_speed_source)}."
    if count:
        return f"{counted}. {said}"
    if result.faint_toe:
        return f"{seen} {said}" if quiet else said
    return f"No defect was found. {said}" if result.verdict == "clear" else said


def _notes(recording: Recording, stacked: StackedBlows, echo: Echo, age_h: float | None) -> Iterator[Message]:
    if stacked.rejected:
        causes = (f"{recording.label(n)} ({cause})" for n, cause in sorted(stacked.rejected.items()))
        yield messages.REJECTED(causes=", ".join(causes))
    if len(stacked.impacts) == 1 and recording.force_n is None:
        yield messages.ONE_BLOW()
    if recording.signal is None:
        yield messages.SIGNAL_INFERRED(signal=stacked.signal)
    if age_h is not None and age_h < _YOUNG_H:
        yield messages.YOUNG(days=age_h / 24)
    if overrides := list(echo.overrides()):
        yield messages.OVERRIDES(what="; ".join(overrides))
    yield from recording.notes
