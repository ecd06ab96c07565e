"""The levels that a depth plot marks: a pile's casing, water, mudline and socket, and the layers of its ground."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from castwell.core.display import label, values
from castwell.core.pile import Pile

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLOURS = {"pile": "#566070", "water": "#1f6fb2", "ground": "#8a5a2b"}
_LONGEST_NAME = 34


class Level(NamedTuple):
    """``name`` says what begins there, and ``of`` whether that is of the pile, the water or the ground."""

    depth_m: float
    name: str
    of: str

    @property
    def colour(self) -> str:
        return _COLOURS[self.of]


def levels_of(pile: Pile) -> list[Level]:
    """From the head down. Levels at one depth share a line."""
    found = sorted(_levels(pile), key=lambda level: level.depth_m)
    together = ([*same] for _, same in groupby(found, key=lambda level: round(level.depth_m, 1)))
    return [same[0]._replace(name=", ".join(level.name for level in same)) for same in together]


def _levels(pile: Pile) -> Iterator[Level]:
    toe_m = pile.design_length_m or float("inf")
    for segment in pile.segments:
        below = pile.profile(segment.bottom_m + 0.01)
        if segment.casing and not below.casing:
            yield Level(segment.bottom_m, "casing ends", "pile")
        if segment.surround == "water" and (segment.top_m == 0 or not pile.profile(segment.top_m - 0.01).water):
            yield Level(segment.top_m, "water", "water")
        if segment.surround != "soil" and not (below.water or below.air):
            yield Level(segment.bottom_m, "mudline" if segment.surround == "water" else "ground level", "ground")
        if (segment.diameter_m or pile.diameter_m) < pile.diameter_m and segment.bottom_m > toe_m - 0.05:
            yield Level(segment.top_m, "socket", "pile")
    if pile.water_table_m is not None and pile.water_table_m < toe_m:
        yield Level(max(pile.water_table_m, 0), "water table", "water")
    for top_m, layer in pile.strata():
        if top_m < toe_m:
            yield Level(top_m, layer.description[:_LONGEST_NAME], "ground")


def mark_levels(axes: "Axes", pile: Pile, *, named: bool = True, left: bool = False) -> None:
    """Draw the levels across a plot whose vertical axis is depth in the units shown.

    If they are ``named``, each line gets its words, and the right-hand side an axis of elevation. Give that to the last
    plot in a row. The words stand at the right, or at the ``left``.
    """
    for level in levels_of(pile):
        depth = float(values(level.depth_m, "length"))
        axes.axhline(depth, color=level.colour, linewidth=0.7, linestyle=(0, (4, 2)), zorder=1.8)
        if named:
            place = {
                "xycoords": ("axes fraction", "data"),
                "xytext": (2 if left else -2, -1.5),
                "textcoords": "offset points",
            }
            place |= {"xy": (0 if left else 1, depth), "ha": "left" if left else "right", "va": "top"}
            axes.annotate(level.name, fontsize=7, color=level.colour, **place)  # type: ignore[arg-type]
    if named and pile.head_elevation_m is not None:
        head = float(values(pile.head_elevation_m, "length"))
        turned = partial(np.subtract, head)  # a depth to an elevation, and back
        beside = axes.secondary_yaxis("right", functions=(turned, turned))
        beside.set_ylabel(f"Elevation ({label('length')})")
