"""Strength, stiffness and autogenous shrinkage against equivalent age, after the fib Model Code 2010.

Two things differ from the Model Code. Growth starts at setting, not at mixing. It stops at 28 days of equivalent age,
because concrete that hardens hot gains little after that.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Rate = Literal["fast", "normal", "slow"]
Aggregate = Literal["limestone", "granite", "basalt", "gravel"]
MATURE_H = 28 * 24.0


class CementClass(NamedTuple):
    """The Model Code's coefficients for the growth of strength, the age in creep, and autogenous shrinkage."""

    s: float
    creep_power: int
    shrinkage: float


class Stone(NamedTuple):
    """What an aggregate gives its concrete: usual values, to be replaced by measured ones where they matter."""

    conductivity_w_mk: float
    expansion_per_k: float
    modulus_factor: float


CLASSES: dict[Rate, CementClass] = {
    "fast": CementClass(0.20, 1, 600e-6),  # 42.5 R, 52.5
    "normal": CementClass(0.25, 0, 700e-6),  # 32.5 R, 42.5 N
    "slow": CementClass(0.38, -1, 800e-6),  # 32.5 N
}
STONES: dict[Aggregate, Stone] = {
    "limestone": Stone(2.9, 9e-6, 0.9),
    "granite": Stone(2.6, 10e-6, 1.0),
    "basalt": Stone(2.0, 10e-6, 1.2),
    "gravel": Stone(3.0, 12e-6, 1.0),
}


def mean_strength(specified_mpa: float) -> float:
    """The mean cylinder strength that goes with a specified one (5.1-1)."""
    return specified_mpa + 8


def tensile_strength(specified_mpa: float) -> float:
    """The mean tensile strength at 28 days, in MPa (5.1-3)."""
    if specified_mpa <= 50:
        return float(0.3 * specified_mpa ** (2 / 3))
    return float(2.12 * np.log1p(0.1 * mean_strength(specified_mpa)))


def modulus(specified_mpa: float) -> float:
    """The tangent modulus at 28 days with a quartzite aggregate, in MPa (5.1-21)."""
    return float(21500 * (mean_strength(specified_mpa) / 10) ** (1 / 3))


def usual_binder(specified_mpa: float, blended: float) -> float:
    """The binder in kg/m³ that a strength usually needs, with this share of slag and fly ash.

    A rule of thumb for mixes with a water reducer: 305 kg/m³ for 30 MPa, and a fifth more with 70 % of slag.
    """
    return (110 + 6.5 * specified_mpa) * (1 + 0.5 * max(blended - 0.3, 0))


@dataclass(frozen=True)
class Solid:
    """Concrete as the stress analysis sees it. Strengths and the modulus are those at 28 days."""

    specified_mpa: float
    tensile_mpa: float
    modulus_mpa: float
    rate: Rate = "normal"
    sets_h: float = 8.0
    expansion_per_k: float = 1e-5
    poisson: float = 0.2

    def growth(self, age_h: ArrayLike) -> NDArray[np.floating]:
        r"""Compressive strength over that at 28 days: :math:`\exp[s (1 - \sqrt{(28 - t_s)/(t_e - t_s)})]` (5.1-51).

        Above a mean strength of 60 MPa, every cement has the fast one's s. The modulus grows as the square root
        (5.1-57). Tensile strength grows as the power 2/3, as it does with the strength at 28 days.
        """
        s = CLASSES["fast" if mean_strength(self.specified_mpa) > 60 else self.rate].s
        solid_for = np.clip(np.asarray(age_h) - self.sets_h, 0.01, MATURE_H - self.sets_h)
        return np.exp(s * (1 - np.sqrt((MATURE_H - self.sets_h) / solid_for)))

    def shrinkage(self, age_h: ArrayLike) -> NDArray[np.floating]:
        """Autogenous shrinkage as a strain, which is negative (5.1-76, 78 and 79)."""
        tenth = mean_strength(self.specified_mpa) / 10
        final = CLASSES[self.rate].shrinkage * (tenth / (6 + tenth)) ** 2.5
        return final * np.expm1(-0.2 * np.sqrt(np.asarray(age_h) / 24))
