r"""Crack control by reinforcement in a restrained member.

Equations are those of EN 1992-1-1:2004 and of Annex M of EN 1992-3:2006. The restrained strain and the concrete's
capacity for it are those of CIRIA C660, as recalled. Lengths are in metres, stresses in MPa, and areas of steel are in
mm² for each metre of one face.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from castwell.concrete.strength import Rate, Solid, mean_strength

STEEL_MPA = 200_000.0
CREEP, SUSTAINED = 0.65, 0.8
"""What creep leaves of a restrained stress, and what a lasting load leaves of the tensile strength."""
INTERNAL_RESTRAINT = 0.42
"""Of a face by the core, where the temperature across the section is a parabola."""
EARLY_D, MATURE_D, LIFE_D = 3.0, 28.0, 50 * 365.0

_GROWTH: dict[Rate, float] = {"slow": 0.38, "normal": 0.25, "fast": 0.2}
_DRYING: dict[Rate, tuple[float, float]] = {"slow": (3, 0.13), "normal": (4, 0.12), "fast": (6, 0.11)}


@dataclass(frozen=True)
class Bars:
    """The bars that cross the cracks, in each face. Without ``spacing_m``, a check finds it.

    ``held_at`` is where the member is restrained. The last two describe the long term: a ``seasonal_k`` of None is
    taken from the weather.
    """

    diameter_m: float
    cover_m: float = 0.05
    spacing_m: float | None = None
    layers: int = 1
    yield_mpa: float = 500.0
    bond: Literal["good", "poor"] = "good"
    held_at: Literal["edge", "ends"] = "edge"
    seasonal_k: float | None = None
    humidity: float = 0.7

    @property
    def closest_m(self) -> float:
        """The closest spacing through which concrete can be placed."""
        return max(0.1, 3 * self.diameter_m)

    @property
    def area_mm2_m(self) -> float:
        """At the closest spacing, if none is given."""
        return float(1e6 * self.layers * np.pi * self.diameter_m**2 / 4 / (self.spacing_m or self.closest_m))

    def steel_ratio(self, thickness_m: float) -> float:
        r""":math:`\rho_{p,eff}` (7.10), over the depth :math:`\min[2.5 (h - d), h/2]`. Layers lie two bars apart."""
        to_centre = self.cover_m + self.diameter_m * (self.layers - 0.5)
        return 1e-6 * self.area_mm2_m / min(2.5 * to_centre, thickness_m / 2)

    def crack_spacing_m(self, thickness_m: float) -> float:
        r""":math:`s_{r,max} = 3.4 c + 0.425 k_1 \phi/\rho_{p,eff}` in pure tension (7.11).

        :math:`k_1` is 0.8, or 0.8/0.7 in poor bond. Between bars further apart than :math:`5 (c + \phi/2)`, it is no
        less than :math:`1.3 h` (7.14).
        """
        bond = 0.8 if self.bond == "good" else 0.8 / 0.7
        close = 3.4 * self.cover_m + 0.425 * bond * self.diameter_m / self.steel_ratio(thickness_m)
        wide = (self.spacing_m or 0) > 5 * (self.cover_m + self.diameter_m / 2) + 1e-9
        return max(close, 1.3 * thickness_m) if wide else close


def growth(solid: Solid, age_d: float) -> float:
    r""":math:`\beta_{cc} = \exp[s (1 - \sqrt{28/t})]` (3.2)."""
    return float(np.exp(_GROWTH[solid.rate] * (1 - np.sqrt(MATURE_D / age_d))))


def tensile_mpa(solid: Solid, age_d: float) -> float:
    r""":math:`f_{ctm}(t) = \beta_{cc} f_{ctm}`, up to 28 days (3.4)."""
    return growth(solid, age_d) * solid.tensile_mpa


def modulus_mpa(solid: Solid, age_d: float) -> float:
    r""":math:`E_{cm}(t) = \beta_{cc}^{0.3} E_{cm}` (3.5)."""
    return float(growth(solid, age_d) ** 0.3 * solid.modulus_mpa)


def strain_capacity(solid: Solid, age_d: float) -> float:
    r"""The restrained strain that cracks the concrete: :math:`\varepsilon_{ctu} = (0.8/0.65) f_{ctm}/E_{cm}`."""
    return SUSTAINED / CREEP * tensile_mpa(solid, age_d) / modulus_mpa(solid, age_d)


def autogenous_shrinkage(solid: Solid, age_d: float) -> float:
    r""":math:`\varepsilon_{ca} = 2.5 (f_{ck} - 10) \, 10^{-6} [1 - \exp(-0.2 \sqrt t)]` (3.11 to 3.13)."""
    return float(-2.5e-6 * (solid.specified_mpa - 10) * np.expm1(-0.2 * np.sqrt(age_d)))


def drying_shrinkage(solid: Solid, size_m: float, humidity: float, age_d: float = LIFE_D) -> float:
    r""":math:`\varepsilon_{cd} = \beta_{ds} k_h \varepsilon_{cd,0}` (3.9, 3.10, B.11 and B.12).

    ``size_m`` is :math:`h_0`: twice the area over the perimeter that dries. ``humidity`` is a share.
    """
    first, second = _DRYING[solid.rate]
    basic = 0.85e-6 * (220 + 110 * first) * np.exp(-second * mean_strength(solid.specified_mpa) / 10)
    size = np.interp(size_m, [0.1, 0.2, 0.3, 0.5], [1.0, 0.85, 0.75, 0.7])
    return float(basic * 1.55 * (1 - humidity**3) * size * age_d / (age_d + 0.04 * (1e3 * size_m) ** 1.5))


def thickness_factor(thickness_m: float) -> float:
    """:math:`k`, for the stresses that a thick section holds in itself (7.3.2)."""
    return float(np.interp(thickness_m, [0.3, 0.8], [1.0, 0.65]))


def least_steel(thickness_m: float, strength_mpa: float, yield_mpa: float, *, internal: bool = False) -> float:
    r""":math:`A_{s,min} = k_c k f_{ct,eff} A_{ct}/f_{yk}` (7.1): with less, the bars yield at the first crack.

    External restraint puts half the thickness in tension for each face. ``internal`` restraint stresses a fifth of
    it, with :math:`k_c = 0.5` and :math:`k = 1`.
    """
    tension_m = 0.5 * 0.2 * thickness_m if internal else thickness_factor(thickness_m) * thickness_m / 2
    return 1e6 * tension_m * strength_mpa / yield_mpa


def edge_width_m(bars: Bars, thickness_m: float, strain: float, capacity: float) -> float:
    r""":math:`w_k = s_{r,max} (\varepsilon_r - 0.5 \varepsilon_{ctu})`, under restraint along an edge (7.8, M.3)."""
    return bars.crack_spacing_m(thickness_m) * max(strain - capacity / 2, 0.0)


def end_width_m(bars: Bars, thickness_m: float, solid: Solid, age_d: float) -> float:
    r"""The width of a crack in a member that is held at its ends, which doesn't depend on the strain (7.8, M.1).

    .. math:: w_k = s_{r,max} \, 0.5 \, \alpha_e k f_{ct,eff} [1 + 1/(\alpha_e \rho)]/E_s
    """
    modular, ratio = STEEL_MPA / modulus_mpa(solid, age_d), 1e-6 * bars.area_mm2_m / (thickness_m / 2)
    stress = thickness_factor(thickness_m) * tensile_mpa(solid, age_d) * (modular + 1 / ratio)
    return bars.crack_spacing_m(thickness_m) * 0.5 * stress / STEEL_MPA
