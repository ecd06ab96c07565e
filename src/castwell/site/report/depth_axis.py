"""A pile's tests on one depth axis, as the report and the app both draw it. Its numbers are in the units shown."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.core.display import label, values
from castwell.core.names import capitalised
from castwell.core.result import Unseen
from castwell.report.method import Strip
from castwell.site.record.entries import Mark

_LOOKS = {  # later ones are drawn over earlier ones
    "unseen": ("Not seen", "#e4e7ed", "/"),
    "sound": ("Sound", "#a9d8c0", "."),
    "remark": ("Remark", "#9cc5e8", "-"),
    "suspect": ("Possible defect", "#f0c36b", "x"),
    "defect": ("Defect", "#c0362c", ""),
}
_THINNEST = 0.012  # of the pile's length, so that a finding at one depth can be seen
_MOST_MARKED, _MOST_KEYED = 14, 8


class LaneBar(NamedTuple):
    """A finding, in the lane of its source."""

    mark: Mark
    lane: int
    ends: tuple[float, float]
    name: str
    colour: str
    hatch: str


class DepthCurves(NamedTuple):
    """One test's curves. Few readings are ``marked`` one by one, and few lines are ``keyed``."""

    title: str
    axis: str
    kind: str | None
    depth: NDArray[np.float64]
    lines: dict[str, NDArray[np.float64]]
    marked: bool
    keyed: bool


class PileTrace(NamedTuple):
    """One test of a pile, to be drawn beside those of other piles. Its numbers are metric."""

    pile: str
    strip: Strip
    head_m: float
    length_m: float
    unseen: tuple[Unseen, ...]


class DepthAxis:
    """A lane for each source's findings, then each method's strip, whose head lies so far below the pile's."""

    def __init__(self, marks: Sequence[Mark], strips: Mapping[str, tuple[Strip, float]], length_m: float) -> None:
        sources = list(dict.fromkeys([*strips, *(mark.source for mark in marks)]))
        deepest = max([length_m, 1, *(mark.bottom_m for mark in marks)])
        highest = min([0, *(head_m for _, head_m in strips.values())])
        self.title = f"Depth below the head ({label('length')})"
        self.toe, self.bottom, self.top = values(
            [length_m, 1.07 * deepest, highest - 0.02 * deepest], "length"
        ).tolist()
        self.lanes = [textwrap.wrap(capitalised(each), 9, max_lines=2, placeholder="…") for each in sources]
        self.bars = [
            LaneBar(mark, sources.index(mark.source), _ends(mark, length_m), *look)
            for shows, look in _LOOKS.items()
            for mark in marks
            if mark.shows == shows
        ]
        self.defects = [bar for bar in self.bars if bar.mark.shows == "defect"]
        self.panels = [_curves(method, strip, head_m) for method, (strip, head_m) in strips.items()]


def _ends(mark: Mark, length_m: float) -> tuple[float, float]:
    return tuple(values([mark.top_m, max(mark.bottom_m, mark.top_m + _THINNEST * length_m)], "length").tolist())


def _curves(method: str, strip: Strip, head_m: float) -> DepthCurves:
    lines = {name: np.array(line, float) for name, line in strip.lines.items()}
    return DepthCurves(
        title=method.capitalize(),
        axis=f"{strip.title} ({label(strip.kind)})" if strip.kind else strip.title,
        kind=strip.kind,
        depth=values(np.add(strip.depth_m, head_m), "length"),
        lines={name: values(line, strip.kind) for name, line in lines.items()} if strip.kind else lines,
        marked=len(strip.depth_m) <= _MOST_MARKED,
        keyed=1 < len(lines) <= _MOST_KEYED,
    )
