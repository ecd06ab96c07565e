"""The limits that a pour is held against, and how much of each it uses."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike
from pydantic import field_validator

from castwell.core.descriptions import Description, between
from castwell.core.keys import key
from castwell.core.units import Share, Temperature, TemperatureDifference
from castwell.slab.physics.arrays import Array
from castwell.slab.pour import Pour
from castwell.slab.simulation import Simulation, simulate

Name = Literal["peak_temperature", "difference", "cracking"]
Verdict = Literal["pass", "marginal", "fail"]


class Limits(Description):
    """The specification's limits, the cracking curve, and the allowances for the model's error.

    The allowances are shares of the predicted temperature rise and of the predicted difference and stress. They come
    from the field members in ``docs/verification.md``.
    """

    peak_c: Annotated[Temperature, between(30, 100, "degC")] = key("max_temperature", "Peak temperature", 70.0)
    """Of the hottest part of the core."""
    difference_k: Annotated[TemperatureDifference, between(5, 80, "K")] = key("max_difference", "Core to surface", 19.0)
    """The core less the coldest sensor near a face that meets the air."""
    probability: Annotated[Share, between(0.001, 1, "")] = key(
        "cracking_probability", "Chance of cracking", 0.05, option="probability"
    )
    """The most that is allowed, until the core has cooled."""
    rise_allowance: Share = key("rise_allowance", "Allowance on the rise", 0.36, group="Allowances")
    """For the model's error, as a share of the predicted rise."""
    difference_allowance: Share = key("difference_allowance", "Allowance on the difference", 0.2, group="Allowances")
    """For the model's error, as a share of the predicted difference and stress."""
    curve_scale: float = key("curve_scale", "Cracking curve's scale", 0.92, ge=0.3, le=3, group="Allowances")
    """Of the curve that turns stress over strength into a chance."""
    curve_shape: float = key("curve_shape", "Cracking curve's shape", 4.29, ge=1, le=20, group="Allowances")
    """Its exponent."""

    @field_validator("probability", mode="before")
    @classmethod
    def _is_no_bare_one(cls, value: object) -> object:
        if re.fullmatch(r"1([.,]0*)?", str(value).strip()):
            raise ValueError('write "1 %", or "100 %" to accept cracks.')
        return value

    def probability_at(self, stress_ratio: ArrayLike) -> Array:
        r"""The chance of a crack, :math:`1 - \exp[-(I/0.92)^{-4.29}]`, where the index I is strength over stress.

        This is the curve of the Japan Concrete Institute's 2008 guidelines, as recalled.
        """
        return -np.expm1(-((self.curve_scale * np.maximum(stress_ratio, 0)) ** self.curve_shape))

    @property
    def stress_ratio(self) -> float:
        """The stress over strength at which the chance of a crack is the one allowed."""
        if self.probability == 1:
            return np.inf
        return float((-np.log1p(-self.probability)) ** (1 / self.curve_shape) / self.curve_scale)


class Held(NamedTuple):
    """A predicted extreme against its limit. ``upper`` allows for the model's error. Cracking is in stress ratios."""

    value: float
    upper: float
    limit: float
    time_h: float
    usage: float
    """Above 1 where ``upper`` breaks the limit."""


def hold(simulation: Simulation, limits: Limits) -> dict[Name, Held]:
    """Each limit with the worst that the simulation reaches.

    The chance of cracking is taken in the mean weather, since the skin of any mature concrete goes through the daily
    cycle too. `daily_stress` guards young concrete against that cycle.
    """
    found = dict(_held(simulation, limits))
    return {name: found[name] for name in get_args(Name) if name in found}


def _held(simulation: Simulation, limits: Limits) -> Iterator[tuple[Name, Held]]:
    """The quickest to solve come first."""
    mean, allowance, ratio = simulation.mean, limits.difference_allowance, limits.stress_ratio
    yield "cracking", _extreme(mean.time_h, mean.stress_ratio.max(axis=(1, 2)), ratio, allowance)
    time, placing_c = simulation.time_h, simulation.pour.placing_c
    yield "peak_temperature", _extreme(time, simulation.core_c, limits.peak_c, limits.rise_allowance, placing_c)
    yield "difference", _extreme(time, simulation.difference_k, limits.difference_k, allowance)


def _extreme(time_h: Array, values: Array, limit: float, allowance: float, start: float = 0.0) -> Held:
    """The allowance and the usage count from ``start``."""
    value = float(values.max())
    upper = value + allowance * max(value - start, 0)
    used = (upper - start) / (limit - start) if limit > start else 2 + upper / limit
    return Held(value, upper, limit, float(time_h[values.argmax()]), used)


def daily_stress(simulation: Simulation, limits: Limits) -> Held:
    """The first week's stress under the skin, hour by hour, against the strength itself, unless cracks are accepted."""
    week = simulation.hourly.first_week
    return _extreme(week.time_h, week.ratio_under_the_skin, max(limits.stress_ratio, 1.0), 0.0)


def _usages(simulation: Simulation, limits: Limits) -> Iterator[tuple[Name, float]]:
    yield from ((name, held.usage) for name, held in _held(simulation, limits))
    if not simulation.pour.weather.is_steady:
        yield "cracking", daily_stress(simulation, limits).usage


def passes(pour: Pour, limits: Limits) -> bool:
    """Whether every limit is met with the model's error allowed for, and no young concrete freezes."""
    simulation = simulate(pour)
    return all(used <= 1 for _, used in _usages(simulation, limits)) and simulation.hourly.freezes_h is None


def governing(pour: Pour, limits: Limits) -> Name:
    """The limit that is used most."""
    return max(_usages(simulate(pour), limits), key=lambda pair: pair[1])[0]


def usage(pour: Pour, limits: Limits) -> float:
    """Up to 1 where the pour meets every limit."""
    return max(used for _, used in _usages(simulate(pour), limits))
