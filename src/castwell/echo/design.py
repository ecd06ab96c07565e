"""What a trace is read against: the pile's design as it stood when it was struck, and its wave speed."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from castwell.core.display import say
from castwell.core.pile import Pile
from castwell.echo import messages
from castwell.echo.config import Echo
from castwell.echo.recording import USUAL_SPEED_M_S, Amount
from castwell.learning.calibration import NORMAL_90

ASSUMED_TOLERANCE = 0.10  # sound concrete carries 3600 to 4400 m/s
STATED_TOLERANCE = 0.05  # a speed from like piles or from cores
PICK_TOLERANCE = 0.03  # what a pick and an ordinary pile's length may be off by, beyond the wave speed
USUAL_M_S = (3300.0, 4400.0)  # sound concrete, from a week old; a known length must give a speed within this
POSSIBLE_M_S = (3000.0, 4600.0)  # and a stated speed must lie within this
_PILE_TO_PILE = 0.025  # the least scatter of speeds on one site, with that of the picks
_OUTLIER = 0.08  # a known pile this far from the median of three or more is of another length or another concrete


class PileDesign(NamedTuple):
    """Depths run from the head as tested. ``steps`` are the depth and the area ratio of each change of diameter.

    ``diameter_m`` is that of a circle with the head's area. ``span_m`` is the head's widest, which sets its ringing.
    ``required_m`` is the depth that the test must reach, and ``layers_m`` are the boring log's boundaries.
    """

    diameter_m: float
    length_m: float | None
    steps: list[tuple[float, float]]
    span_m: float
    required_m: float | None = None
    layers_m: tuple[float, ...] = ()

    @property
    def to_reach_m(self) -> float | None:
        """The required depth, or the toe's if that is less."""
        return self.required_m and min(self.required_m, self.length_m or np.inf)


def as_tested(pile: Pile, echo: Echo) -> PileDesign:
    pile = echo.pile_as_tested(pile)
    length = pile.design_length_m
    if length is None and echo.length_is == "known":
        raise messages.NO_LENGTH_TO_KNOW(None, "echo.length_is")
    ends = {depth for part in pile.segments for depth in (part.top_m, part.bottom_m)}
    depths = [0.0, *sorted(depth for depth in ends if depth > 0 and (length is None or depth < length))]
    radii = pile.profile(depths).radius_m.tolist()
    changes = zip(depths[1:], pairwise(radii), strict=True)
    steps = [(depth, (below / above) ** 2) for depth, (above, below) in changes if below != above]
    span = max(2 * radii[0], pile.width_m or 0, pile.thickness_m or 0)
    required = echo.required_diameters * pile.diameter_m if echo.required_diameters else echo.required_m
    return PileDesign(2 * radii[0], length, steps, span, required, tuple(top for top, _ in pile.strata() if top))


class Speed(NamedTuple):
    """``tolerance`` is the half-width of its 90 % interval, as a share.

    An assumed speed is ``disputed`` if the site's piles of known length contradict it, or each other.
    """

    m_s: float = USUAL_SPEED_M_S
    tolerance: float = ASSUMED_TOLERANCE
    source: Literal["assumed", "stated", "site", "measured"] = "assumed"
    disputed: bool = False

    def __str__(self) -> str:
        how = {"assumed": "an assumed", "stated": "the stated", "site": "the site's", "measured": "its measured"}
        return f"{how[self.source]} {say(self.m_s, 'speed')}"

    def depth_m(self, time_ms: Amount) -> Amount:
        return self.m_s * time_ms / 2e3

    def time_ms(self, depth_m: float) -> float:
        return 2e3 * depth_m / self.m_s

    def interval(self, value: float, below: float = 0.0, above: float = 0.0) -> tuple[float, float]:
        """Of a value that goes with the speed, and has these errors of its own."""
        spread = value * self.tolerance
        return max(value - float(np.hypot(spread, below)), 0), value + float(np.hypot(spread, above))

    def at_slowest(self) -> "Speed":
        """The low end of its interval, at which a record reaches least deep."""
        return self._replace(m_s=self.m_s * (1 - self.tolerance))

    def plausible_m_s(self) -> tuple[float, float]:
        """What a pile of known length may measure, where this speed is expected."""
        spread = self.tolerance + PICK_TOLERANCE
        low, high = POSSIBLE_M_S if self.source == "stated" else USUAL_M_S
        if self.source == "assumed":
            return low, high
        return max(self.m_s * (1 - spread), low), min(self.m_s * (1 + spread), high)

    def shortest_m(self, design_m: float) -> float:
        """Any length below this is shorter than the speed can explain."""
        return design_m / (1 + self.tolerance) / (1 + PICK_TOLERANCE)


def choose_speed(echo: Echo, site: Speed | None) -> Speed:
    """The pile's own stated speed, or else the site's, or else the usual one."""
    speed = Speed(echo.speed_m_s, STATED_TOLERANCE, "stated") if echo.speed_m_s else site or Speed()
    return speed if echo.speed_tolerance is None else speed._replace(tolerance=echo.speed_tolerance)


def concrete_of(pile: Pile) -> str:
    """Piles share a site's wave speed only if they are of one concrete."""
    return (pile.concrete.name or "").strip().casefold()


def site_speed(measured_m_s: Sequence[float]) -> Speed:
    """The speed to expect of another pile, from those measured. If they disagree widely, they tell nothing."""
    centre = float(np.median(measured_m_s))
    gaps = np.array(measured_m_s) / centre - 1
    if len(gaps) > 2 and np.median(np.abs(gaps)) < _OUTLIER / 2:
        gaps = gaps[np.abs(gaps) < _OUTLIER]
    scatter = max(_PILE_TO_PILE, np.sqrt(np.sum(gaps**2) / max(len(gaps) - 1, 1)))
    tolerance = float(NORMAL_90 * scatter * np.sqrt(1 + 1 / len(gaps)))
    return Speed(centre, tolerance, "site") if tolerance < ASSUMED_TOLERANCE else Speed(disputed=True)
