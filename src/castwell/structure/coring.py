"""Where to core a defect, and the chance of hitting it."""

from functools import cache

import numpy as np

from castwell.core.pile import Pile
from castwell.core.pile.sections import Circle, Section
from castwell.core.result import SectionLoss
from castwell.structure.result import Core
from castwell.structure.section import Array, DesignSection, half_sides_m, to_edge_m

CORE_RADIUS_M = 0.05
BEYOND_M = 0.5
"""How far a core goes on below a defect: a little more than the spacing of sensors, which bounds a depth's error."""
_STEP_M = 0.01
_NINE_IN_TEN = 2.146  # standard deviations of each part, for a distance in a plane
_HALF_INTERVAL = 1.645  # standard deviations, for a 90 % interval
_ON_AXIS_M = 0.025
_BAND_ANGLES = 60
_STILL_HIT = 0.5  # of the necks and soft toes that are really another kind of defect
_NEARNESS = 0.02  # the chance that is given up to drill a diameter nearer to the defect's middle


@cache
def _draws() -> Array:
    """Three pairs of standard normal variables, each as a complex number, at 512 points that are evenly spread."""
    even = (0.5 + np.sqrt([2, 3, 5, 7, 11, 13])[:, None] * np.arange(1, 513)) % 1
    return np.sqrt(-2 * np.log(even[:3])) * np.exp(2j * np.pi * even[3:])


def core_for(pile: Pile, loss: SectionLoss, top_m: float, bottom_m: float) -> Core | None:
    """The place on the head from which a core is likeliest to hit a defect. None if the test can't place it.

    The defect's size is drawn from its interval, its centroid from its error, and the core's drift from the pile's
    ``core_drift``. A draw is a hit if the core's axis is in the defect, and the core has not run into the cage.
    A neck or a soft toe that is really another kind of defect is hit half the time, and any other of a mistaken kind is
    missed.

    Parameters
    ----------
    pile, loss
        The pile, and what the defect takes, as a finding's ``section_loss()`` gives it.
    top_m, bottom_m
        The defect's depths below the pile's own head.
    """
    if loss.form == "unknown":
        return None
    section = DesignSection.of(pile, top_m)
    outline, centroid = section.outline, complex(*loss.place_m)
    size, misplaced, strayed = _draws()
    least, most = np.log(np.maximum(loss.interval, 1e-3))
    share = np.minimum(np.exp((least + most) / 2 + size.real * (most - least) / (2 * _HALF_INTERVAL)), 1.0)
    a, b = half_sides_m(outline)
    true_centroid = centroid + loss.place_error * (a * misplaced.real + 1j * b * misplaced.imag)
    drift = pile.structure.core_drift * top_m / _NINE_IN_TEN * strayed

    clear_m = section.inset_m + section.bar_diameter_m / 2 + CORE_RADIUS_M
    places = _places(outline, centroid, clear_m)
    reached = places[:, None] + drift
    inside = to_edge_m(outline, reached) >= min(clear_m, min(a, b) / 2)
    chances = (inside & _in_defect(outline, loss.form, share, true_centroid, reached)).mean(1)
    best = int((chances - _NEARNESS * np.abs(places - centroid) / outline.diameter_m).argmax())
    place = complex(places[best])
    hit = (1 - loss.mistaken) * chances[best] + (_STILL_HIT * loss.mistaken if loss.form in ("rim", "base") else 0.0)
    return Core(
        place_m=(place.real, place.imag),
        distance_m=abs(place),
        azimuth_deg=np.degrees(np.angle(place)) % 360 if place else None,
        depth_m=np.ceil(10 * (bottom_m + BEYOND_M) - 1e-6) / 10,
        chance=round(loss.probability * hit, 2),
    )


def _places(outline: Section, centroid_m: complex, clear_m: float) -> Array:
    """Inside the cage: out from the axis towards the defect; or in a barrette, a grid beside it."""
    a, b = (max(half - clear_m, 0) for half in half_sides_m(outline))
    if isinstance(outline, Circle):
        out = np.append(0, np.arange(_ON_AXIS_M + _STEP_M / 2, a, _STEP_M))
        return out * np.exp(1j * np.angle(centroid_m))
    along = np.unique(np.clip(centroid_m.real + np.linspace(-0.3, 0.3, 13), -a, a))
    return (along[:, None] + 1j * np.linspace(-b, b, 15)).ravel().round(2)


def _in_defect(outline: Section, form: str, share: Array, centroid_m: Array, place_m: Array) -> Array:
    """For (place, draw). Weak concrete fills the section, and a pocket is a circle about its centroid.

    A neck is a band of even depth along the edge. A test can't tell that from a crescent, which a core reaches more
    easily. Soil under part of a base is a band too, since the first concrete pushes it to the wall.
    """
    if form == "weak":
        return np.ones(place_m.shape, bool)
    if form == "pocket":
        return np.abs(place_m - centroid_m) ** 2 <= share * outline.area_m2 / np.pi
    if not isinstance(outline, Circle):
        return to_edge_m(outline, place_m) <= share * outline.thickness_m
    radius_m = outline.diameter_m / 2
    inner, half_angle = _band(share, np.abs(centroid_m) / radius_m)
    return (np.abs(place_m) >= inner * radius_m) & (np.abs(np.angle(place_m * centroid_m.conj())) <= half_angle)


def _band(share: Array, centroid: Array) -> tuple[Array, Array]:
    r"""The inner radius :math:`r` and the half angle :math:`h` of a band, in a circle of unit radius.

    Its share is :math:`s = (1 - r^2) h/\pi`, and its centroid lies at :math:`2 (1 - r^3) \sin h/(3 \pi s)`. This is
    the longest band whose centroid is as far out as the given one, or as far out as any band's can be.
    """
    turn = np.linspace(1, share, _BAND_ANGLES)  # h/π, from a ring to a sector
    inner = np.sqrt(1 - np.minimum(share / turn, 1))
    centroids = 2 * (1 - inner**3) * np.sin(np.pi * turn) / (3 * np.pi * share)
    found = (centroids >= np.minimum(centroid, centroids.max(0))).argmax(0), np.arange(len(share))
    return inner[found], np.pi * turn[found]
