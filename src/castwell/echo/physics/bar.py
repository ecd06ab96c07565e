r"""A pile as a bar of uniform cells on springs and dashpots, solved exactly at each frequency.

With :math:`s` the Laplace variable, the displacement in a cell obeys

.. math:: E(s) A u'' = (\rho A s^2 + c s + k) u

The shaft's soil gives :math:`k = 2.75 G` and :math:`c = 2 \pi r \rho_s V_s` per metre, the usual constants for
Novak's plane-strain reaction. The toe stands on Lysmer's spring :math:`4 G r / (1 - \nu)` and dashpot
:math:`3.4 r^2 \rho_s V_s / (1 - \nu)`. Concrete damps every frequency by the same ratio :math:`\zeta`, which makes
:math:`E \propto s^{4 \zeta / \pi}`; the wave speed is that at 1 kHz. One-dimensional theory holds for waves several
diameters long.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from castwell.concrete.compiled import compiled
from castwell.echo.recording import CONCRETE_KG_M3, Array

Spectrum = NDArray[np.complex128]

SOIL_KG_M3, SOIL_POISSON = 1800.0, 0.35
SHAFT_SPRING = 2.75  # per metre, times the soil's shear modulus
_REFERENCE_RAD_S = 2000 * np.pi


@dataclass(frozen=True)
class Bar:
    """A pile as built. Arrays have an entry for each cell between ``edges_m``, from the head down.

    Attributes
    ----------
    impedance
        ρcA over that of the design section.
    shear_m_s, toe_shear_m_s
        The ground's shear-wave speed; zero in air or water.
    speed_ratio
        The wave speed over ``speed_m_s``, for weak concrete.
    contact
        The share of the shaft's radiation damping that acts; a smeared or gapped shaft has less.
    poisson
        If not zero, lateral inertia slows short waves, to first order as in Rayleigh and Love's bar.
    """

    diameter_m: float
    speed_m_s: float
    edges_m: Array
    impedance: Array
    shear_m_s: Array
    toe_shear_m_s: float
    damping: float = 0.01
    speed_ratio: Array | float = 1.0
    contact: float = 1.0
    poisson: float = 0.0

    @property
    def nominal_impedance(self) -> float:
        """Of the design section, in N s/m."""
        return CONCRETE_KG_M3 * self.speed_m_s * np.pi * self.diameter_m**2 / 4

    @property
    def dashpots(self) -> Array:
        """Of the shaft in each cell, in N s/m per metre."""
        perimeter = np.pi * self.diameter_m * np.sqrt(self.impedance / self.speed_ratio)
        return self.contact * perimeter * SOIL_KG_M3 * self.shear_m_s

    @property
    def toe_support(self) -> tuple[float, float]:
        """Lysmer's spring in N/m, and his dashpot in N s/m."""
        common = SOIL_KG_M3 * self.toe_shear_m_s * self.diameter_m / 2 / (1 - SOIL_POISSON)
        return 4 * common * self.toe_shear_m_s, 3.4 * common * self.diameter_m / 2

    def echo_ms(self, depth_m: Array | float) -> Array:
        """The time that a wave takes to reach each depth and return."""
        crossings = np.cumsum(2e3 * np.diff(self.edges_m) / (self.speed_m_s * self.speed_ratio))
        return np.interp(np.asarray(depth_m), self.edges_m, np.append(0, crossings))

    def mobility(self, s: Spectrum) -> Spectrum:
        """The head's velocity over its force, times the nominal impedance, at each complex frequency (1/s)."""
        lateral_s = self.poisson * self.diameter_m / 2 / np.sqrt(2) / self.speed_m_s
        give = compliance(s, self.damping) * (1 - (s * lateral_s) ** 2)
        rigidity = self.nominal_impedance * self.speed_m_s
        stiffness = self.impedance * self.speed_ratio
        terms = np.empty((len(stiffness), 3))  # of the squared wave number, by powers of s
        terms[:, 0] = SHAFT_SPRING * SOIL_KG_M3 * self.shear_m_s**2 / (rigidity * stiffness)
        terms[:, 1] = self.dashpots / (rigidity * stiffness)
        terms[:, 2] = (self.speed_m_s * self.speed_ratio) ** -2.0
        spring, dashpot = self.toe_support
        head = _climb(np.diff(self.edges_m), stiffness, terms, s, give, (spring + dashpot * s) * give / rigidity)
        return s * give / (self.speed_m_s * head)


def compliance(s: Spectrum, damping: float) -> Spectrum:
    """The concrete's compliance over that at 1 kHz, at each complex frequency (1/s)."""
    return (s / _REFERENCE_RAD_S) ** (-4 * damping / np.pi)


@compiled
def _climb(
    heights: Array, stiffness: Array, terms: Array, s: Spectrum, compliance: Spectrum, toe: Spectrum
) -> Spectrum:
    """Force over displacement at the head, from that at the toe.

    A cell's transfer matrix holds cosh x and sinh(x)/x, which are power series in x². Crossing each cell in strides
    with |x| ≤ 1.5 makes seven terms exact to 4e-9, and the loop over frequencies needs no root and no exponential.
    """
    moved, force = np.ones_like(s), toe.copy()
    fastest, softest = np.abs(s).max(), np.abs(compliance).max()
    for cell in range(len(heights) - 1, -1, -1):
        spring, dashpot, mass = terms[cell]
        largest = np.sqrt((spring + fastest * (dashpot + fastest * mass)) * softest)
        strides = int(largest * heights[cell] / 1.5) + 1
        stride = heights[cell] / strides
        give, hold = stride / stiffness[cell], stiffness[cell] / stride
        for _ in range(strides):
            for n in range(len(s)):
                z = (spring + s[n] * (dashpot + s[n] * mass)) * compliance[n] * stride**2
                even = 1 / 720 + z * (1 / 40_320 + z * (1 / 3_628_800 + z * (1 / 479_001_600)))
                odd = 1 / 5040 + z * (1 / 362_880 + z * (1 / 39_916_800 + z * (1 / 6_227_020_800)))
                cosh = 1 + z * (1 / 2 + z * (1 / 24 + z * even))
                sinhc = 1 + z * (1 / 6 + z * (1 / 120 + z * odd))
                below = moved[n]
                moved[n] = cosh * below + sinhc * give * force[n]
                force[n] = cosh * force[n] + sinhc * z * hold * below
    return force / moved
