"""Options that several commands share."""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from castwell.core.errors import InputError


def within(low: float, high: float | None = None) -> Parameter:
    """The range of an option that is a plain number: ``Annotated[int, within(1, 15)]``."""
    return Parameter(validator=validators.Number(gte=low, lte=high))


def _is_not_zero(_: type, jobs: int) -> None:
    if jobs == 0:
        raise ValueError("Give a number of cores, or -1 for all.")


Count = Annotated[int, within(1)]
Json = Annotated[bool, Parameter("--json", help="Print JSON instead of a table.", show_default=False)]
Seed = Annotated[int, within(0), Parameter(help="The same seed gives the same result.")]
Jobs = Annotated[int, Parameter(help="How many cores to use; -1 for all.", validator=_is_not_zero)]
Units = Annotated[Literal["si", "us"] | None, Parameter(help="The units to show results in.")]


def refusals() -> ModuleType:
    """`cli.messages`, which is slow to import, and so is left until something is refused."""
    return import_module("castwell.cli.messages")


def quantity(text: str | None, unit: str, option: str) -> float | None:
    """An option such as "24 h", in ``unit``."""
    from castwell.core.units import parse

    try:
        return None if text is None else parse(text, unit)
    except InputError as error:
        raise error.at(None, option) from error


def bounded(text: str, unit: str, option: str, low: float, high: float) -> float:
    """A `quantity` within physical bounds, which catch a slip of the unit."""
    value = quantity(text, unit, option)
    if value is None or not low <= value <= high:
        raise refusals().OUT_OF_BOUNDS(None, option, value=text, low=low, high=high, unit=unit)
    return value


def protect_readings(out: Path, overwrite: bool, what: str = "readings") -> None:
    """Before simulated readings are written to ``out``."""
    if out.exists() and not overwrite:
        raise refusals().REAL_READINGS(out, what=what)
