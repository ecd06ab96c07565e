"""The weather round a pour: daily temperatures, or a typical year."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from castwell.core.reasons import Message
from castwell.slab.physics.arrays import Array

LONGEST_H = 3 * 8760
"""No analysis runs longer."""
YEAR_H = 8760
WIND_M_S = 4.0
"""Where none is given."""
_MONTH_H = 30 * 24
_WARMEST_HOUR = 15
_RADIATION_W_M2K = 5.0
_WIND_AT_FACE = 0.7  # of the wind that a forecast or a weather station gives, at 10 m


class Conditions(NamedTuple):
    """The air, the film coefficient of a bare face, and the sunshine on level ground, at each of some times."""

    air_c: Array
    film_w_m2k: Array
    sun_w_m2: Array


def film_coefficient(wind_m_s: Array) -> Array:
    """A bare face's heat loss in W/(m² K): radiation, and 5.6 + 3.95 v up to 5 m/s at the face or 7.6 v^0.78 above."""
    speed = _WIND_AT_FACE * wind_m_s
    return _RADIATION_W_M2K + np.where(speed < 5, 5.6 + 3.95 * speed, 7.6 * speed**0.78)


@dataclass(frozen=True, eq=False)
class SiteWeather:
    """Conditions for each hour of a ``record``, in which the pour starts at ``start_h``.

    A record of a whole year repeats. Any other carries on with its first and last days. ``warmer`` holds
    hours since the start, and how much warmer than the record the air is found to be then.
    """

    record: Conditions
    start_h: float
    source: str | None = None
    messages: tuple[Message, ...] = ()
    warmer: tuple[Sequence[float], Sequence[float]] | None = None

    @classmethod
    def daily(cls, low_c: Sequence[float], high_c: Sequence[float], film_w_m2k: float, start: datetime | None) -> Self:
        """Days whose air swings between a low at 03:00 and a high at 15:00. Without a ``start``, it is at 08:00."""
        hour = np.arange(24 * len(low_c))
        low = np.interp(hour, hour[_WARMEST_HOUR - 12 :: 24], low_c)
        high = np.interp(hour, hour[_WARMEST_HOUR::24], high_c)
        air = low + (high - low) * (1 + np.cos(2 * np.pi * (hour - _WARMEST_HOUR) / 24)) / 2
        record = Conditions(air, np.full(len(air), film_w_m2k), np.zeros(len(air)))
        return cls(record, start.hour + start.minute / 60 if start else 8.0)

    @cached_property
    def has_sky(self) -> bool:
        """Whether faces gain heat from the sun and lose it to the sky."""
        return bool(self.record.sun_w_m2.any())

    @cached_property
    def is_steady(self) -> bool:
        return self.warmer is None and not np.ptp(self.record, axis=1).any()

    def hourly(self, time_h: Array) -> Conditions:
        """The conditions at times since the start of the pour."""
        hours, values = self._between(int(time_h.min(initial=0)) - 1, int(time_h.max(initial=0)) + 3)
        return Conditions(*(np.interp(time_h, hours, value) for value in values))

    def mean(self, time_h: Array, window_h: Array | float = 24.0) -> Conditions:
        """Daily means, averaged again over whatever a centred window has beyond a day. Windows end at a month."""
        hours, sums = self._sums
        half = np.maximum(np.minimum(window_h, _MONTH_H) - 24, 1) / 2
        changes = (np.interp(time_h + half, hours, total) - np.interp(time_h - half, hours, total) for total in sums)
        return Conditions(*(change / (2 * half) for change in changes))

    def over_days(self, first: int, last: int) -> Conditions:
        """The mean conditions between whole days from the start, as single numbers."""
        return Conditions(*np.mean(self._recorded(np.arange(24 * first, 24 * last)), axis=1))

    def _recorded(self, since: np.ndarray) -> list[Array]:
        """Each condition, at whole hours since the one in which the pour starts."""
        length, hour = len(self.record.air_c), int(self.start_h) + since
        if length == YEAR_H:
            held = hour % YEAR_H
        else:
            held = np.where(hour < 0, hour % 24, np.where(hour < length, hour, length - 24 + hour % 24))
        return [values[held] for values in self.record]

    def _between(self, first: int, last: int) -> tuple[Array, Conditions]:
        """The times since the start of these hours of the record, and their conditions with the air made `warmer`."""
        since = np.arange(first, last)
        hours, (air, film, sun) = since.astype(float) - self.start_h % 1, self._recorded(since)
        return hours, Conditions(air + np.interp(hours, *self.warmer) if self.warmer else air, film, sun)

    @cached_property
    def _sums(self) -> tuple[Array, list[Array]]:
        """Hours since the start, for longer than any analysis, and the integrals of the conditions' daily means."""
        hours, values = self._between(-_MONTH_H, LONGEST_H + _MONTH_H)
        day = np.r_[0.5, np.ones(23), 0.5] / 24
        means = (np.convolve(value, day, "same") for value in values)
        return hours, [np.cumsum(mean) - mean / 2 for mean in means]
