"""The depths that a trace shows, and the mildest neck that would have been found there."""

import numpy as np

from castwell.core.result import Unseen
from castwell.echo.design import PileDesign
from castwell.echo.findings.found import EchoFindings
from castwell.echo.model import features
from castwell.echo.model.inference import SHALLOW_M, TraceReading
from castwell.echo.model.trained import EchoModel
from castwell.echo.recording import Array
from castwell.echo.result import Reach

_HALF, TALL_M = 0.5, 1.0  # the ratio and the height of the neck by which depths count as seen
_FOUND = 0.9  # the least chance of finding it, in simulations
_ABOVE_TOE_M = 0.6  # the least height over which a neck's echo merges with the toe's


def mark_unseen(found: EchoFindings, model: EchoModel, said: TraceReading, facts: Array, design: PileDesign) -> None:
    """By the model's calibrated chance of finding a neck at each time, in a trace as noisy and as faded as this."""
    known = features.ViewFacts(*facts.tolist())
    speed, pulse_ms, end_ms = found.speed, known.pulse_ms, known.end_ms
    depth, tall_ms = speed.depth_m(said.time_ms), speed.time_ms(TALL_M)
    recorded = speed.depth_m(min(end_ms - pulse_ms, said.time_ms[-1]))
    bottom = found.length_m or design.length_m or recorded
    head = min(max(SHALLOW_M, speed.depth_m(pulse_ms)), bottom)
    last = bottom - max(speed.depth_m(pulse_ms), _ABOVE_TOE_M) if found.toe_ms else min(bottom, recorded)
    ratios = np.arange(0.8, _HALF - 0.01, -0.05)
    sure = model.calibration.detection_chance(said, facts, ratios[:, None], tall_ms) >= _FOUND
    seen = sure[-1] & (depth >= head) & (depth <= last)
    faded = (depth > depth[seen].max() if seen.any() else depth >= head) & (depth <= last)
    found.seen_to_m = max(float(depth[faded][0]) if faded.any() else last, head)
    if seen.any():
        head = head if sure[-1][depth >= head][0] else float(depth[seen][0])
        found.mildest_neck = float(ratios[sure[:, seen].all(1).argmax()])
    if found.defects:
        found.seen_to_m = min(found.seen_to_m, found.defects[0].bottom_m)
        why = "seen in part, because little of the wave passes the defect above"
    elif faded.any():
        why = "a neck's echo from here could be too weak to find"
    else:
        why = "an echo from here merges with the toe's" if found.toe_ms else "the record doesn't reach this deep"
    found.seen_to_toe = found.plain_toe and bool(seen.any()) and not (faded.any() or found.defects)
    required = seen & (speed.at_slowest().depth_m(said.time_ms) <= (design.required_m or 0))
    if required.any():
        found.mildest_required = float(ratios[sure[:, required].all(1).argmax()])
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
