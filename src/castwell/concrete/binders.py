"""A binder's heat of hydration from what it is made of.

How the chemistry and fly ash move the curve follows Riding, Poole, Folliard, Juenger and Schindler (ACI Materials
Journal 109(2), 2012), as recalled, with usual alkalis. The heat of complete hydration is that of Schindler and Folliard
(same journal, 102(1), 2005). The curve's level, and all that slag does, are fitted to measured calorimetry by
``benchmarks/binder_regression.py``. There is no term for admixtures or silica fume.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castwell.concrete.kinetics import ageing_rate
from castwell.concrete.mix import Mix

FLY_ASH_LIME = {"f": 0.08, "c": 0.25}
"""A usual share of CaO in each class of fly ash."""

_STATED_AT_C = 21.1
_SODA, _ALKALIS = 0.0015, 0.005  # usual shares of Na₂O, and of Na₂O equivalent


class Calibration(NamedTuple):
    """Factors on the published heat, τ, β and activation energy; and how a share s of slag changes each.

    The heat is multiplied by 1 + a s + b s², τ and β by exp(c s), and the energy gains d s in kJ/mol.
    """

    heat: float = 1.018
    tau: float = 1.23
    beta: float = 1.039
    activation: float = 1.112
    slag_heat: float = 0.131
    slag_heat_squared: float = -0.59
    slag_tau: float = 1.293
    slag_beta: float = -0.273
    slag_activation: float = 1.182


CALIBRATED = Calibration()


@dataclass(frozen=True)
class Cement:
    """Bogue compounds and oxides as shares of a Portland cement's mass. The defaults are those of an ordinary one."""

    c3s: float = 0.60
    c2s: float = 0.14
    c3a: float = 0.07
    c4af: float = 0.10
    so3: float = 0.03
    mgo: float = 0.02
    free_lime: float = 0.01
    blaine_m2_kg: float = 390.0

    @property
    def heat_kj_kg(self) -> float:
        """The heat of complete hydration."""
        clinker = 500 * self.c3s + 260 * self.c2s + 866 * self.c3a + 420 * self.c4af
        return clinker + 624 * self.so3 + 1186 * self.free_lime + 850 * self.mgo


@dataclass(frozen=True)
class Binder:
    """``fly_ash`` and ``slag`` are shares of the binder, and ``water_ratio`` is water over binder, all by mass."""

    fly_ash: float = 0.0
    slag: float = 0.0
    water_ratio: float = 0.45
    fly_ash_lime: float = FLY_ASH_LIME["f"]
    cement: Cement = Cement()

    def mix(self, binder_kg_m3: float, fit: Calibration = CALIBRATED) -> Mix:
        """Concrete with this much of the binder.

        The slag replaces a share of a blend of the cement and the fly ash, whose curve the published terms give.
        """
        c, slag, ash = self.cement, self.slag, self.fly_ash / (1 - self.slag)
        portland, lime = 1 - ash, ash * self.fly_ash_lime
        degree = 1.031 * self.water_ratio / (0.194 + self.water_ratio)
        degree += np.exp(-0.0885 - (13.7 * c.c4af + 283 * _ALKALIS) * portland - 9.9 * lime)
        heat = (c.heat_kj_kg * portland + 1800 * lime) * min(degree, 1.0)
        activation = 41.23 + 1416 * (c.c3a + c.c4af) * c.so3 * portland**2 + 29.6 * lime
        activation -= 347 * _ALKALIS + 0.0198 * c.blaine_m2_kg
        tau = np.exp(2.92 + (98.8 * _SODA - 0.757 * c.c3s) * portland + 4.12 * lime)
        beta = np.exp(-0.464 + 3.41 * c.c3a * portland)
        return Mix(
            cement_kg_m3=binder_kg_m3,
            q_max_kj_kg=float(heat * fit.heat * (1 + fit.slag_heat * slag + fit.slag_heat_squared * slag**2)),
            tau_h=float(tau * ageing_rate(_STATED_AT_C, activation) * fit.tau * np.exp(fit.slag_tau * slag)),
            beta=float(beta * fit.beta * np.exp(fit.slag_beta * slag)),
            activation_kj_mol=activation * fit.activation + fit.slag_activation * slag,
        )
