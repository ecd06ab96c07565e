"""A pile's design, as it stood when it was struck."""

from itertools import pairwise
from typing import NamedTuple

from castwell.core.errors import InputError
from castwell.core.pile import Pile
from castwell.echo.config import Echo


class Design(NamedTuple):
    """Depths run from the head as tested. ``steps`` are the depth and the area ratio of each change of diameter."""

    diameter_m: float
    length_m: float | None
    steps: list[tuple[float, float]]


def as_tested(pile: Pile, echo: Echo) -> Design:
    pile.require_round("echo")
    pile = echo.pile_as_tested(pile)
    length = pile.design_length_m
    if length is None and echo.length_is == "known":
        raise InputError("the length is marked as known, but the pile has none. Give it.", place="echo.length_is")
    ends = {depth for part in pile.segments for depth in (part.top_m, part.bottom_m)}
    depths = [0.0, *sorted(depth for depth in ends if depth > 0 and (length is None or depth < length))]
    radii = pile.profile(depths).radius_m.tolist()
    changes = zip(depths[1:], pairwise(radii), strict=True)
    return Design(
        2 * radii[0], length, [(depth, (below / above) ** 2) for depth, (above, below) in changes if below != above]
    )
