r"""Cooling pipes as a sink spread through the concrete.

Each pipe cools a cylinder of concrete with the area :math:`\pi b^2` that the spacing gives it. A metre of pipe draws
:math:`(\bar T - T_w)/R`, where :math:`\bar T` is the cylinder's mean temperature and :math:`T_w` the water's. The
resistance :math:`R` is that of the water's film, the pipe's wall and the concrete, in series. The concrete's part is
exact for a cylinder that is heated evenly, and within 2 % of the slowest mode of one that cools.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

WATER_J_LK = 4186.0
"""The heat capacity of a litre."""
_VISCOSITY_M2_S, _WATER_W_MK, _PRANDTL = 1.1e-6, 0.6, 7.7  # at about 17 °C
_LAMINAR_NUSSELT, _TURBULENT_FROM = 3.66, 2300.0
_SECOND_MODE = 3.83**2  # the first zero of J1, squared


class Exchange(NamedTuple):
    """How a grid of pipes trades heat with the concrete.

    Attributes
    ----------
    conductance_w_m3k
        What a cubic metre loses for each kelvin that its mean is above the water.
    transfer_units
        Those of a whole circuit. Water in concrete of one temperature closes 1 − exp(−units) of the gap to it.
    excess, lag_h
        How much warmer than the mean the concrete is between the pipes, as a share of that gap; and how long this
        takes to build up and to fade.
    """

    conductance_w_m3k: float
    transfer_units: float
    excess: float
    lag_h: float


@dataclass(frozen=True)
class Pipes:
    """Circuits of pipe that run along the member, each ``length_m`` long and carrying ``flow_l_min``.

    The water runs from when concrete covers a pipe, and no sooner than ``on_h``, until ``off_h``. Both are ages of
    each lift. Without ``off_h``, the simulation finds it. ``working`` is a factor on the heat that they draw, which
    readings may show.
    """

    spacing_m: float
    vertical_m: float
    inlet_c: float
    flow_l_min: float = 20.0
    length_m: float = 200.0
    diameter_m: float = 0.032
    wall_m: float = 0.003
    wall_w_mk: float = 0.4
    on_h: float = 0.0
    off_h: float | None = None
    working: float = 1.0

    @property
    def capacity_w_k(self) -> float:
        """What a circuit's water carries off for each kelvin that it warms."""
        return WATER_J_LK * self.flow_l_min / 60

    @property
    def resistance_mk_w(self) -> float:
        r"""From the water to the outside of a metre of pipe: :math:`1/(\pi k_w Nu) + \ln(D/d)/(2 \pi k)`.

        The Nusselt number is Gnielinski's in turbulent flow, and 3.66 in laminar flow.
        """
        bore = self.diameter_m - 2 * self.wall_m
        reynolds, nusselt = 4 * self.flow_l_min / 6e4 / (np.pi * bore * _VISCOSITY_M2_S), _LAMINAR_NUSSELT
        if reynolds > _TURBULENT_FROM:
            friction = (0.79 * np.log(reynolds) - 1.64) ** -2 / 8
            nusselt = friction * (reynolds - 1000) * _PRANDTL / (1 + 12.7 * friction**0.5 * (_PRANDTL ** (2 / 3) - 1))
        wall = np.log(self.diameter_m / bore) / (2 * self.wall_w_mk)
        return float((1 / (nusselt * _WATER_W_MK) + wall) / np.pi)

    def exchange(self, area_m2: float, conductivity_w_mk: float, capacity_mj_m3k: float) -> Exchange:
        r"""For pipes that each cool ``area_m2`` of concrete.

        With the pipe's radius :math:`a`, and :math:`c = b^2/(b^2 - a^2)`, the resistance from the pipe to the mean is
        :math:`[c^2 \ln(b/a) - (2c + 1)/4]/(2 \pi k)`, and to the rim :math:`[c \ln(b/a) - 1/2]/(2 \pi k)`.
        """
        rim2, pipe2 = area_m2 / np.pi, self.diameter_m**2 / 4
        spread, logarithm = rim2 / (rim2 - pipe2), np.log(rim2 / pipe2) / 2
        to_mean = (spread**2 * logarithm - (2 * spread + 1) / 4) / (2 * np.pi * conductivity_w_mk)
        to_rim = (spread * logarithm - 0.5) / (2 * np.pi * conductivity_w_mk)
        whole = float(to_mean + self.resistance_mk_w) / self.working
        return Exchange(
            conductance_w_m3k=1 / (whole * area_m2),
            transfer_units=self.length_m / (whole * self.capacity_w_k),
            excess=float(to_rim - to_mean) / whole,
            lag_h=rim2 * capacity_mj_m3k * 1e6 / (_SECOND_MODE * conductivity_w_mk * 3600),
        )
