"""The axial force and the moment that a reinforced section resists together, by plane sections."""

from typing import NamedTuple

import numpy as np

from castwell.core.pile.structure import Structure
from castwell.structure.section import Array, DesignSection, Left, cells_of, edge_m, half_sides_m, to_edge_m

STEEL_MODULUS_MPA = 200_000.0
DIRECTIONS, _STRIPS, _FORCES = 48, 96, 121
MOST_UTILISATION = 9.99
_AXIS_DEPTHS = np.concatenate(
    [np.geomspace(1e-4, 0.1, 16)[:-1], np.linspace(0.1, 1, 37), 1 + np.geomspace(0.03, 1e4, 24)]
)
"""Of the neutral axis, over the section's depth."""


class Materials(NamedTuple):
    """Design strengths, the concrete's parabola and rectangle, and the factor on the whole resistance."""

    concrete_mpa: float
    steel_mpa: float
    peak_strain: float
    crushing_strain: float
    power: float
    factor: float

    @classmethod
    def of(cls, given: Structure, cylinder_mpa: float) -> "Materials":
        """The strains are those of Eurocode 2 (2004), as fib's structuralcodes has them. They end at 90 MPa."""
        peak, crushing, power, high = 2e-3, 3.5e-3, 2.0, min(cylinder_mpa, 90)
        if high > 50:
            brittle = ((90 - high) / 100) ** 4
            crushing, power = 2.6e-3 + 35e-3 * brittle, 1.4 + 23.4 * brittle
            peak = min(2e-3 + 0.085e-3 * (high - 50) ** 0.53, crushing)
        concrete = given.long_term_factor * cylinder_mpa / given.concrete_factor
        return cls(concrete, given.steel_mpa / given.steel_factor, peak, crushing, power, given.resistance_factor)

    def concrete_stress_mpa(self, strain: Array) -> Array:
        return self.concrete_mpa * (1 - (1 - np.clip(strain / self.peak_strain, 0, 1)) ** self.power)


class Surface(NamedTuple):
    """The moments that are resisted at each axial force: in the weakest direction, and along the real axis.

    Compression is positive. The weakest moment is negative where that force can't be carried along the design axis.
    """

    axial_kn: Array
    moment_knm: Array
    along_knm: Array

    def least(self, other: "Surface") -> "Surface":
        """What both resist."""
        moment, along = (np.interp(self.axial_kn, other.axial_kn, each, left=-1, right=-1) for each in other[1:])
        return Surface(self.axial_kn, np.minimum(self.moment_knm, moment), np.minimum(self.along_knm, along))

    def weakest(self) -> tuple[Array, Array]:
        """The forces that are carried along the axis, and the least moment at each."""
        axial, moment = self.axial_kn, self.moment_knm
        if not len(carried := np.flatnonzero(moment > 0)):
            return np.zeros(2), np.zeros(2)

        def end(inner: int, outer: int) -> float:
            if not 0 <= outer < len(axial):
                return float(axial[inner])
            return float(np.interp(0, moment[[outer, inner]], axial[[outer, inner]]))

        first, last = carried[[0, -1]]
        forces = np.r_[end(first, first - 1), axial[first : last + 1], end(last, last + 1)]
        return forces, np.r_[0, moment[first : last + 1].clip(0), 0]

    def bending_knm(self, axial_kn: float, *, along: bool = False) -> float:
        """It is nothing if the axial force alone is too much."""
        forces, _ = self.weakest()
        if not forces[0] <= axial_kn <= forces[-1]:
            return 0.0
        return max(float(np.interp(axial_kn, self.axial_kn, self.along_knm if along else self.moment_knm)), 0.0)

    def utilisation(self, axial_kn: float, moment_knm: float) -> float:
        """What both forces must be divided by to lie within the envelope, rounded up to a hundredth."""
        tried = np.arange(1, round(100 * MOST_UTILISATION) + 1) / 100
        resisted = np.interp(axial_kn / tried, *self.weakest(), left=-1, right=-1)
        return float(tried[resisted >= abs(moment_knm) / tried].min(initial=MOST_UTILISATION))


def surface(section: DesignSection, materials: Materials, left: Left, bare: Array, azimuth_rad: float = 0.0) -> Surface:
    r"""The section's ultimate forces, for neutral axes at every depth and in `DIRECTIONS` directions.

    .. math:: N = \int \sigma_c \, dA + \sum A_s (\sigma_s - \sigma_c), \qquad
              M = \int \sigma_c z \, dA + \sum A_s (\sigma_s - \sigma_c) z

    :math:`z` is a place as a complex number. It is measured from the design axis, as the pile above delivers its load
    along that axis. The most compressed concrete is at its crushing strain. Where all is compressed, the strains turn
    about the depth that has the peak strain. Concrete carries no tension. Steel yields, and does not harden or break.

    Parameters
    ----------
    left
        The share of the concrete's strength at each place.
    bare
        For each bar, whether it is bare. Such a bar may buckle, so it carries tension only.
    azimuth_rad
        Of the first direction, and of a round cage's first bar.
    """
    cells, bars = cells_of(section.outline), section.bars_m(azimuth_rad)
    even, (a, b) = azimuth_rad + 2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS, half_sides_m(section.outline)
    turn = np.exp(-1j * np.arctan2(a * np.sin(even), b * np.cos(even)))[:, None]  # closest about a barrette's weak axis
    strength = left(cells.place_m)
    kept = strength > 0
    u, area = (cells.place_m[kept] * turn).real, (cells.area_m2 * strength)[kept]

    places = np.concatenate([cells.place_m[to_edge_m(section.outline, cells.place_m) > 0], edge_m(section.outline)])
    solid = (places[left(places) >= (0.5 if strength.min() == 0 else 0) * strength.max()] * turn).real
    top = solid.max(1, keepdims=True, initial=u.min())
    height = np.maximum(top - solid.min(1, keepdims=True, initial=u.max()), cells.size_m)
    strip = ((top - u) / height * _STRIPS).astype(int).clip(0, _STRIPS - 1) + _STRIPS * np.arange(DIRECTIONS)[:, None]
    strip_area, x, y = (
        np.bincount(strip.ravel(), np.tile(weights, DIRECTIONS), DIRECTIONS * _STRIPS).reshape(DIRECTIONS, _STRIPS)
        for weights in (area, area * cells.place_m[kept].real, area * cells.place_m[kept].imag)
    )
    strip_place = (x + 1j * y) / np.maximum(strip_area, 1e-15)

    pivot = 1 - materials.peak_strain / materials.crushing_strain
    slope = np.where(
        _AXIS_DEPTHS <= 1,
        materials.crushing_strain / _AXIS_DEPTHS,
        materials.peak_strain / np.maximum(_AXIS_DEPTHS - pivot, 1e-9),
    )

    def strain(at_m: Array) -> Array:
        """As (direction, neutral axis, place)."""
        return slope[:, None] * (_AXIS_DEPTHS[:, None] - ((top - at_m) / height)[:, None, :])

    strip_u, bar_u = (strip_place * turn).real, (bars * turn).real
    concrete = materials.concrete_stress_mpa(strain(strip_u)) * strip_area[:, None, :]
    bar_strain = strain(bar_u)
    steel = np.clip(STEEL_MODULUS_MPA * bar_strain, -materials.steel_mpa, np.where(bare, 0, materials.steel_mpa))
    steel = np.pi / 4 * section.bar_diameter_m**2 * (steel - left(bars) * materials.concrete_stress_mpa(bar_strain))
    axial = np.maximum.accumulate(concrete.sum(2) + steel.sum(2), 1)
    moment = np.einsum("dks,ds->dk", concrete, strip_place) + steel @ bars

    # Every bar at yield in tension is the limit that the shallowest neutral axis only comes near.
    pull = -materials.steel_mpa * np.pi / 4 * section.bar_diameter_m**2
    axial = np.column_stack([np.full(DIRECTIONS, pull * len(bars)), axial])
    moment = np.column_stack([np.full(DIRECTIONS, pull * bars.sum()), moment])
    ends = axial[0, 0], axial[:, -1].min()
    forces = np.union1d(np.interp(-np.cos(np.linspace(0, np.pi, _FORCES)), (-1, 1), ends), 0.0)
    moments = np.array([np.interp(forces, *curve) for curve in zip(axial, moment, strict=True)])
    return Surface(*(1e3 * materials.factor * each for each in (forces, _nearest(moments), _along(moments))))


def _nearest(moments: Array) -> Array:
    """The moments (direction, force) make a polygon at each force. Its distance from no moment, negative if outside."""
    following = np.roll(moments, -1, 0)
    side = following - moments
    part = np.clip(-(moments * side.conj()).real / np.maximum(np.abs(side) ** 2, 1e-30), 0, 1)
    encloses = np.angle(following * moments.conj()).sum(0) > np.pi
    return np.where(encloses, 1, -1) * np.abs(moments + part * side).min(0)


def _along(moments: Array) -> Array:
    """The nearer of the places where each polygon crosses the real axis."""
    following = np.roll(moments, -1, 0)
    crosses = (moments.imag > 0) != (following.imag > 0)
    at = moments - (following - moments) * moments.imag / np.where(crosses, (following - moments).imag, 1)
    return np.where(crosses, np.abs(at), np.abs(moments).max(0)).min(0)
