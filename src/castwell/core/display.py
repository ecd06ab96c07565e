"""Metric values as the user reads them, in SI or US units.

The system is a context, since a result's sentences are written deep inside a method:

>>> with showing("us"):
...     say(6.1, "length"), span(0.05, 0.075, "small")
('20.0 ft', '2.0 to 3.0 in')
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from castwell.core.units import convert

System = Literal["si", "us"]


class Shown(NamedTuple):
    """A unit as `convert` knows it, as it is printed, and its usual number of decimals."""

    unit: str
    label: str
    decimals: int


class Kind(NamedTuple):
    """The unit that castwell holds a quantity in, and the two that it shows it in."""

    held: str
    si: Shown
    us: Shown


KINDS = {
    "length": Kind("m", Shown("m", "m", 1), Shown("ft", "ft", 1)),
    "small": Kind("m", Shown("mm", "mm", 0), Shown("in", "in", 1)),
    "movement": Kind("mm", Shown("mm", "mm", 1), Shown("in", "in", 3)),
    "area": Kind("m2", Shown("m2", "m²", 2), Shown("ft2", "ft²", 1)),
    "small_area": Kind("m2", Shown("mm2", "mm²", 0), Shown("in2", "in²", 2)),
    "volume": Kind("m3", Shown("m3", "m³", 1), Shown("yd3", "yd³", 1)),
    "speed": Kind("m/s", Shown("m/s", "m/s", 0), Shown("ft/s", "ft/s", 0)),
    "wind": Kind("m/s", Shown("m/s", "m/s", 1), Shown("mph", "mph", 0)),
    "echo_time": Kind("ms", Shown("ms", "ms", 2), Shown("ms", "ms", 2)),
    "mobility": Kind("mm/s/kN", Shown("mm/s/kN", "mm/s per kN", 3), Shown("in/s/kip", "in/s per kip", 4)),
    "spring": Kind("MN/m", Shown("MN/m", "MN/m", 0), Shown("kip/in", "kip/in", 0)),
    "temperature": Kind("degC", Shown("degC", "°C", 1), Shown("degF", "°F", 1)),
    "difference": Kind("K", Shown("K", "K", 1), Shown("delta_degF", "°F", 1)),
    "binder": Kind("kg/m3", Shown("kg/m3", "kg/m³", 0), Shown("lb/yd3", "lb/yd³", 0)),
    "heat": Kind("MJ/m3", Shown("MJ/m3", "MJ/m³", 0), Shown("Btu/ft3", "Btu/ft³", 0)),
    "specific_heat": Kind("kJ/kg", Shown("kJ/kg", "kJ/kg", 0), Shown("Btu/lb", "Btu/lb", 0)),
    "resistance": Kind("m2 K/W", Shown("m2 K/W", "m² K/W", 2), Shown("ft2 degF h/Btu", "ft² °F h/Btu", 1)),
    "conductivity": Kind("W/m/K", Shown("W/m/K", "W/(m K)", 1), Shown("Btu/h/ft/degF", "Btu/(h ft °F)", 2)),
    "heat_capacity": Kind("MJ/m3/K", Shown("MJ/m3/K", "MJ/(m³ K)", 2), Shown("Btu/ft3/degF", "Btu/(ft³ °F)", 1)),
    "stress": Kind("MPa", Shown("MPa", "MPa", 1), Shown("psi", "psi", 0)),
    "force": Kind("kN", Shown("kN", "kN", 0), Shown("kip", "kip", 0)),
    "moment": Kind("kN m", Shown("kN m", "kN·m", 0), Shown("kip ft", "kip·ft", 0)),
    "stiffness": Kind("MN", Shown("GN", "GN", 1), Shown("kip", "kip", 0)),
    "creep": Kind("mm/h", Shown("mm/h", "mm/h", 2), Shown("in/h", "in/h", 4)),
    "hours": Kind("h", Shown("h", "h", 0), Shown("h", "h", 0)),
    "minutes": Kind("min", Shown("min", "min", 0), Shown("min", "min", 0)),
    "percent": Kind("%", Shown("%", "%", 1), Shown("%", "%", 1)),
    "ratio": Kind("", Shown("", "", 2), Shown("", "", 2)),
    "count": Kind("", Shown("", "", 0), Shown("", "", 0)),
    "pressure": Kind("kPa", Shown("kPa", "kPa", 0), Shown("kip/ft2", "ksf", 2)),
    "crack": Kind("mm", Shown("mm", "mm", 2), Shown("in", "in", 3)),
    "steel": Kind("mm2/m", Shown("mm2/m", "mm²/m", 0), Shown("in2/ft", "in²/ft", 2)),
    "power": Kind("kW", Shown("kW", "kW", 1), Shown("kBtu/h", "kBtu/h", 0)),
    "flow": Kind("l/min", Shown("l/min", "l/min", 0), Shown("gpm", "gal/min", 1)),
}

_SYSTEM: ContextVar[System] = ContextVar("system", default="si")


@contextmanager
def showing(system: System) -> Iterator[None]:
    """Within this block, quantities are shown in ``system``."""
    token = _SYSTEM.set(system)
    try:
        yield
    finally:
        _SYSTEM.reset(token)


def current_system() -> System:
    return _SYSTEM.get()


def shown(kind: str) -> Shown:
    return KINDS[kind].us if _SYSTEM.get() == "us" else KINDS[kind].si


def label(kind: str) -> str:
    """The unit, for an axis or a column's heading."""
    return shown(kind).label


def values(metric: ArrayLike, kind: str) -> NDArray[np.float64]:
    """Metric values in the unit shown, for plotting."""
    held, unit = KINDS[kind].held, shown(kind).unit
    return np.asarray(metric, dtype=np.float64) if held == unit else convert(metric, held, unit)


def number(metric: float, kind: str, decimals: int | None = None) -> str:
    """A value in the unit shown, without that unit."""
    places = shown(kind).decimals if decimals is None else decimals
    return f"{float(values(metric, kind)):z.{places}f}"


def say(metric: float, kind: str, decimals: int | None = None) -> str:
    return f"{number(metric, kind, decimals)} {label(kind)}".rstrip()


def span(low: float, high: float, kind: str, decimals: int | None = None) -> str:
    return f"{number(low, kind, decimals)} to {say(high, kind, decimals)}"


def age(hours: float) -> str:
    """In hours for the first days, and then in days."""
    if hours < 48 or (hours < 96 and hours % 24):
        return f"{hours:.0f} h"
    return f"{round(hours / 24, 1 if hours < 240 else 0):g} days"


Item = TypeVar("Item")


def track(items: Iterable[Item], description: str, total: int) -> Iterable[Item]:
    """``items``, with a progress bar on standard error if that is a terminal."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    if total < 2 or not console.is_terminal:
        return items
    return progress.track(items, description, total, console=console, transient=True, refresh_per_second=2)
