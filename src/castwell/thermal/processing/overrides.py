"""The engineer's overrides: what they do to the readings and the findings, and the record of each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from castwell.core.display import span
from castwell.core.reasons import Message
from castwell.thermal import messages
from castwell.thermal.config import Dismissal, Thermal
from castwell.thermal.io.record import Readings, wire_key
from castwell.thermal.processing.known import Known
from castwell.thermal.processing.screening import keep
from castwell.thermal.result import Defect, ThermalOverride, ThermalResult, Unaided

SLACK_M = 0.35  # a finding's ends move by up to a level as more readings come in
_ROUNDED_M = 0.051  # a depth that was typed from a report, which gives a tenth of a metre
_NEAR_GROUND_M = 1.5  # a change of ground shows this far along the pile


def applied(readings: Readings, thermal: Thermal) -> Readings:
    """The readings without the sensors that were left out, and with each shifted wire at its new depths.

    Sensors are left out by the depths in their file. They keep their places, as dead ones do.
    """
    lost, moved = np.zeros(len(readings.wire), bool), np.zeros(len(readings.wire))
    for each in thermal.leave_out:
        top, bottom = each.depths_m
        own = _on_wire(readings, each.wire) & (readings.depth_m > top - _ROUNDED_M)
        if not (own := own & (readings.depth_m < bottom + _ROUNDED_M)).any():
            raise messages.NO_SENSOR_THERE(depths=_where(top, bottom))
        lost |= own
    for shift in thermal.shifts:
        moved += shift.down_m * _on_wire(readings, shift.wire)
    if lost[readings.sensor].all():
        raise messages.ALL_LEFT_OUT()
    return replace(keep(readings, ~lost[readings.sensor]), depth_m=readings.depth_m + moved)


def marked(known: Known, thermal: Thermal, readings: Readings) -> Known:
    """What is known, with the changes of ground that the engineer marked and the wires that are in their places."""
    shifted = {wire_key(shift.wire) for shift in thermal.shifts}
    fixed = tuple(wire for wire in readings.wires if wire_key(wire) in shifted)
    return replace(known, ground_changes_m=tuple(each.depth_m for each in thermal.ground_changes), fixed_wires=fixed)


def _on_wire(readings: Readings, wire: str | None) -> np.ndarray:
    if wire is None:
        return np.ones(len(readings.wire), bool)
    labels = [*map(wire_key, readings.wires)]
    if wire_key(wire) not in labels:
        raise messages.NO_SUCH_WIRE(wire=wire, wires=readings.wires)
    return readings.wire == labels.index(wire_key(wire))


def dismissing(result: ThermalResult, dismissals: Sequence[Dismissal]) -> ThermalResult:
    """The result without the defects, suspects and doubts that lie wholly within dismissed depths."""

    def stays(defect: Defect) -> bool:
        return not any(_covers(each, (defect.top_m, defect.bottom_m), defect.loss) for each in dismissals)

    def stands(message: Message) -> bool:
        if message.weight not in ("fault", "doubt") or "depths_m" not in message.values:
            return True
        return not any(_covers(each, message.values["depths_m"], message.values.get("loss")) for each in dismissals)

    return result.adding(
        messages=tuple(filter(stands, result.messages)),
        defects=tuple(filter(stays, result.defects)),
        suspects=tuple(filter(stays, result.suspects)),
        dismissed=tuple(each for each in result.defects + result.suspects if not stays(each)),
    )


def _covers(dismissal: Dismissal, depths_m: Sequence[float], loss: float | None) -> bool:
    within = dismissal.top_m - SLACK_M <= depths_m[0] and depths_m[1] <= dismissal.bottom_m + SLACK_M
    return within and (dismissal.up_to is None or round(loss or 0, 4) <= dismissal.up_to)


def recorded(result: ThermalResult, unaided: ThermalResult, thermal: Thermal) -> ThermalResult:
    """The result with each override beside what castwell found there ``unaided``."""

    def found(
        top: float, bottom: float, wire: str | None = None, weights: Sequence[str] = ("fault", "doubt")
    ) -> list[str]:
        def concerns(values: dict) -> bool:
            wires = [wire_key(each) for each in (values.get("wire"), *values.get("wires", ())) if each]
            if wire is not None and wires:
                return wire_key(wire) in wires
            return "depths_m" in values and values["depths_m"][0] < bottom and values["depths_m"][1] > top

        return [each.text for each in unaided.messages if each.weight in weights and concerns(each.values)]

    made = []
    for out in thermal.leave_out:
        which = "all wires" if out.wire is None else f"wire {out.wire}"
        said = messages.LEFT_OUT(wires=which, depths=_where(*out.depths_m))
        made.append((said, out.reason, found(*out.depths_m, out.wire)))
    for shift in thermal.shifts:
        said = messages.SHIFTED(wire=shift.wire, by_m=abs(shift.down_m), way="down" if shift.down_m > 0 else "up")
        made.append((said, shift.reason, found(0, 0, shift.wire, ("fault", "doubt", "note"))))
    for change in thermal.ground_changes:
        near = found(change.depth_m - _NEAR_GROUND_M, change.depth_m + _NEAR_GROUND_M)
        made.append((messages.GROUND_MARKED(depth_m=change.depth_m), change.reason, near))
    for each in thermal.dismissals:
        cap = "" if each.up_to is None else f" with a loss of up to {100 * each.up_to:.0f} %"
        said = messages.DISMISSED(depths=_where(each.top_m, each.bottom_m), cap=cap)
        made.append((said, each.reason, found(each.top_m, each.bottom_m)))
    overrides = tuple(
        ThermalOverride(code=said.code, what=said.text, reason=reason, found=there) for said, reason, there in made
    )
    before = Unaided(verdict=unaided.verdict, reasons=[each.text for each in unaided.weighing("fault", "doubt")])
    notes = [said for said, *_ in made]
    if unaided.verdict != result.verdict:
        notes.append(messages.OVERRULED(verdict=unaided.verdict))
    return result.adding(*notes, overrides=overrides, unaided=before)


def _where(top_m: float, bottom_m: float) -> str:
    if np.isinf(bottom_m):
        return "" if np.isinf(top_m) else messages.FROM_DOWN(depth_m=top_m).text
    return f" from {span(max(top_m, 0), bottom_m, 'length')}"
