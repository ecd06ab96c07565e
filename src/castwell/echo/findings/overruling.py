"""The engineer's toe and picks, in place of castwell's own. What they replace is kept on record."""

from collections.abc import Callable
from functools import partial

from castwell.core.display import say
from castwell.echo import messages
from castwell.echo.config import Echo, Pick
from castwell.echo.design import PICK_TOLERANCE, PileDesign
from castwell.echo.findings.found import EchoFindings
from castwell.echo.processing.trace import Trace
from castwell.echo.result import Overruled, Reflector

_PICK_REACH_M = 0.75  # a pick and an echo this close are one: about the length of an impact


def pick_toe(found: EchoFindings, echo: Echo, trace: Trace, design: PileDesign) -> None:
    """The engineer's toe, or their word that there is none."""
    toe, own, speed = echo.toe_ms or 0, found.toe_ms, found.speed
    if toe > trace.time_ms[-1]:
        raise messages.TOE_AFTER_END(None, "echo.toe", end_ms=trace.time_ms[-1])
    if 0 < toe < trace.pulse_ms:
        raise messages.TOE_IN_IMPACT(None, "echo.toe")
    if own and found.length_interval:
        short = found.length_interval[1] < max(design.length_m or design.required_m or 0, echo.limits.min_length_m or 0)
        if abs(toe / own - 1) > PICK_TOLERANCE or (short and toe > own + trace.step_ms):
            which = "a faint toe" if found.faint_toe else "the toe"
            what = f"{which} at {own:.2f} ms ({say(speed.depth_m(own), 'length')})"
            instead = f"the toe at {toe:g} ms" if toe else "no toe"
            facts = {"reason": echo.toe_reason, "bad_news": short and not 0 < toe < own}
            found.overruled.append(Overruled(time_ms=own, found=what, instead=instead, **facts))
    found.toe_ms, found.toe_errors_ms, found.faint_toe = toe or None, (0, 0), False
    found.early_chance = found.ends_above_chance = 0.0


def apply_picks(found: EchoFindings, echo: Echo) -> None:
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
