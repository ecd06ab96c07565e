"""What the fit explains, said plainly."""

import numpy as np

from castwell.core.reasons import Message
from castwell.thermal import messages
from castwell.thermal.as_built import causes, shape
from castwell.thermal.as_built.causes import Cause, Unexplained
from castwell.thermal.as_built.forward import soil_w_mk
from castwell.thermal.as_built.inversion import Inversion
from castwell.thermal.as_built.priors import Zone
from castwell.thermal.cage import Cage
from castwell.thermal.io.record import runs
from castwell.thermal.result import AsBuilt

_SLIP_M, _STEP_M, _DEEPER_M = 0.12, 0.25, 0.25  # smaller moves of a wire, a step or the toe are within a tape's error
_CLEARLY_SD = 3.0
_FLOWING_W_MK, _FLOWING_M = 4.5, 0.85  # no still ground conducts so well over such a length


def ruled_out(cage: Cage, boulder: bool) -> tuple[str, ...]:
    """The ordinary causes that are tried in the place of a defect."""
    tried = {"cage": cage.layout != "axis", "boulder": boulder}
    return tuple(words for cause, words in messages.CAUSES.items() if tried.get(cause, True))


def explained(zone: Zone, cause: Cause) -> Message:
    return messages.EXPLAINED(depths_m=(zone.top_m, zone.bottom_m), cause=messages.CAUSES[cause], by=cause)


def unexplained(length: Unexplained) -> Message:
    return messages.UNEXPLAINED(depths_m=(length.top_m, length.bottom_m), misfit_k=length.misfit_k)


def of_pile(fit: Inversion, built: AsBuilt) -> list[Message]:
    """Wires, planned steps and a toe that are not where they were said to be; bulges; and unusual ground."""
    said, model, sd = [], fit.model, fit.scalar_sd
    for (wire, slip), own_sd in zip(built.slips_m.items(), fit.sides.slip_sd_m, strict=True):
        if abs(slip) > max(_SLIP_M, _CLEARLY_SD * own_sd):
            said.append(messages.WIRE_HANGS(wire=wire, by_m=abs(slip), way="low" if slip > 0 else "high"))
    step_sd = sd[fit.solved - len(model.steps_m) : fit.solved]
    for number in np.flatnonzero(np.abs(fit.moved_m) > np.maximum(_STEP_M, _CLEARLY_SD * step_sd)):
        wording = messages.MUDLINE_MOVED if number == shape.mudline(fit) else messages.STEP_MOVED
        said.append(wording(found_m=model.steps_m[number] + fit.moved_m[number], stated_m=model.steps_m[number]))
    if fit.whole.toe_m > _DEEPER_M:
        said.append(messages.LONGER(by_m=fit.whole.toe_m))
    said += [
        messages.BULGE(depths_m=(each.top_m, each.bottom_m), **each.model_dump(include={"extra_m", "volume_m3"}))
        for each in built.bulges
    ]
    for zone, change_k in causes.warmed_lengths(fit):
        way = "warmer" if change_k > 0 else "cooler"
        said.append(messages.WARMED_GROUND(depths_m=(zone.top_m, zone.bottom_m), by_k=abs(change_k), way=way))
    flowing = (soil_w_mk(fit.whole, fit.along) > _FLOWING_W_MK) & (fit.design.exposed == 0) & fit.read.any(1)
    lengths = (model.nodes_m[run][[0, -1]] for run in runs(flowing))
    return said + [messages.GROUNDWATER(depths_m=each) for each in lengths if np.ptp(each) > _FLOWING_M]
