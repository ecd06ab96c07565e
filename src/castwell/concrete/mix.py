"""A mix as the heat solvers see it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from castwell.concrete.kinetics import heat_share, log_youth, youth


@dataclass(frozen=True)
class Mix:
    """Concrete whose cement releases Q = Qmax exp(-(τ/tₑ)^β) by an equivalent age tₑ at 20 °C.

    A retarder holds the start back by ``delay_h`` of equivalent age. A ``slow_share`` of the heat, such as
    that of slag, comes with ``slow_ratio`` times τ. The defaults are those of an ordinary pile mix.
    """

    cement_kg_m3: float = 380.0
    q_max_kj_kg: float = 350.0
    tau_h: float = 15.0
    beta: float = 1.0
    activation_kj_mol: float = 38.0
    delay_h: float = 0.0
    slow_share: float = 0.0
    slow_ratio: float = 4.0
    conductivity_w_mk: float = 2.3
    capacity_mj_m3k: float = 2.35

    @property
    def heat_mj_m3(self) -> float:
        """The final heat of a cubic metre."""
        return self.cement_kg_m3 * self.q_max_kj_kg / 1e3

    @property
    def slow_power(self) -> float:
        """``slow_ratio`` to the power β, as `castwell.concrete.kinetics.heat_share` takes it."""
        return self.slow_ratio**self.beta

    def released_kj_kg(self, age_h: ArrayLike) -> NDArray[np.float64]:
        """The heat out of a kilogram of cement at each equivalent age."""
        age = np.asarray(age_h, dtype=float) - self.delay_h
        young = youth(log_youth(age, self.tau_h), self.beta)
        return self.q_max_kj_kg * heat_share(young, self.slow_share, self.slow_power)
