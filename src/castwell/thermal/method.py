"""Thermal profiling, as the layers above see it. The solvers and matplotlib are imported only when they are needed."""

from typing import TYPE_CHECKING

from castwell.core.lazy import later
from castwell.report.method import Method, SiteSteps, Strip
from castwell.thermal.config import inputs
from castwell.thermal.processing import peer_comparison
from castwell.thermal.result import ThermalResult, at_age, optional

if TYPE_CHECKING:
    from castwell.thermal.checking import Analysis

_MOST_DEPTHS = 300


def _strip(analysis: "Analysis") -> Strip | None:
    if (history := analysis.history) is None:
        return None
    time, profiles = analysis.profiles()
    thinned = slice(None, None, -(-len(history.depth_m) // _MOST_DEPTHS))
    lines = {f"wire {wire}": optional(line[thinned]) for wire, line in zip(history.wires, profiles, strict=True)}
    depth = tuple(history.depth_m[thinned].tolist())
    return Strip(title=f"Temperature{at_age(time)}", kind="temperature", depth_m=depth, lines=lines)


THERMAL = Method(
    name="thermal",
    result=ThermalResult,
    analyse=later("castwell.thermal.checking:analyse"),
    report=later("castwell.thermal.report.pages:report"),
    strip=_strip,
    inputs=inputs,
    claims=later("castwell.thermal.io:claims"),
    piles_per_worker=30,
    site=SiteSteps(peer_comparison.review),
)
