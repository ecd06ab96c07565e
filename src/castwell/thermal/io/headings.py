"""What the heading of a column of temperatures says: its unit, and perhaps its wire, its place on it, or its time."""

import re
from functools import lru_cache
from typing import NamedTuple

from castwell.core.errors import InputError
from castwell.core.loggers.channels import WIRE, read_channel, split_unit, trimmed
from castwell.core.tables.cells import duration_h
from castwell.core.units import is_unit, parse

COMPASS = ("north", "east", "south", "west")

_GAP = r"[ _#.:,/@-]*"
_WIRES = re.compile(
    rf"(?:{WIRE}|w){_GAP}(?:(?:no|nr){_GAP})?(\d{{1,9}})(?![.,]?\d)|{WIRE}[ _-]([a-z]+)(?![a-z])"
    r"|(?![stz])([a-z])(?![a-z])"
)
_NUMBERED = re.compile(rf"(?:sensor|sens|node|channel|probe|ch|tc|no|[stn#]){_GAP}(?:no{_GAP})?(\d{{1,9}})")
_NUMBER = r"[+-]?\d{1,9}(?:[.,]\d{1,18})?"
_QUANTITY = re.compile(
    rf"(?:(?P<up>elevation|elev|el|level|rl)\.?|depth|at|z|d|t|age|time)?[ _=:(]*(?P<number>{_NUMBER})"
    r"[ _]?\(?(?P<unit>[a-z]{1,8}|['\"])?\)?"
)
_CLOCK = re.compile(r"\d.*\d[ t,_]+\d\d?[:.]\d\d.*|\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}")


class Meaning(NamedTuple):
    """All that one heading says.

    Attributes
    ----------
    warm
        Whether it speaks of temperature, by the word or by a unit.
    sensor
        The sensor's number along its wire.
    bare
        A number alone, whose meaning depends on the rest of the table.
    names
        What else a table of sensors may call it.
    """

    unit: str | None = None
    warm: bool = False
    wire: str | None = None
    depth_m: float | None = None
    elevation_m: float | None = None
    sensor: int | None = None
    bare: float | None = None
    hours: float | None = None
    clock: str | None = None
    names: tuple[str, ...] = ()

    @property
    def has_place(self) -> bool:
        return (self.depth_m, self.elevation_m, self.sensor) != (None, None, None) or bool(self.names)

    @property
    def has_time(self) -> bool:
        return self.hours is not None or self.clock is not None

    @property
    def is_plain(self) -> bool:
        """Whether it says no more than "temperature"."""
        return self == Meaning(self.unit, self.warm)


@lru_cache(maxsize=4096)
def read_heading(heading: str, wires: tuple[str, ...] = ()) -> Meaning | None:
    """None for a heading that names no temperature, wire, sensor or time. ``wires`` are labels known to be wires'."""
    if not 0 < len(heading) <= 200:
        return None
    _, text, unit, warm, serials = read_channel(heading)
    said, worded = Meaning(unit, warm, names=serials), "t" in split_unit(heading)[0]
    if not text:
        return said if serials or worded else None
    if text.isdecimal() and len(text) < 10 and not serials and worded:
        return said._replace(sensor=int(text))
    return _described(said, text, wires) or (said if serials else None)


def _described(said: Meaning, text: str, wires: tuple[str, ...]) -> Meaning | None:
    for label in (*wires, *COMPASS):
        if re.match(rf"{re.escape(label.lower())}(?![a-z0-9.])", text) and not label.isdecimal():
            return _placed(said._replace(wire=label), text[len(label) :])
    if alone := _along(said, text):
        return alone
    if len(text) == 1 and text.isalpha():
        return said._replace(wire=text.upper())
    if found := _WIRES.match(text):
        return _placed(said._replace(wire=found[found.lastindex or 0].upper()), text[found.end() :])
    return None


def _placed(said: Meaning, rest: str) -> Meaning | None:
    """A wire's heading, with what follows its label. A whole number there is a sensor's."""
    if not (rest := trimmed(trimmed(rest).removeprefix("-"))):
        return said
    if rest.isdecimal() and len(rest) < 10:
        return said._replace(sensor=int(rest))
    return _along(said, rest)


def _along(said: Meaning, text: str) -> Meaning | None:
    """A sensor's number, a depth, an elevation or a time."""
    if found := _NUMBERED.fullmatch(text):
        return said._replace(sensor=int(found[1]))
    if found := _QUANTITY.fullmatch(text):
        number, unit = found["number"], found["unit"]
        if unit is None:
            return said._replace(bare=float(number.replace(",", "."))) if found.start("number") == 0 else None
        try:
            if is_unit(unit, "m"):
                metres = parse(f"{number} {unit}", "m")
                return said._replace(elevation_m=metres) if found["up"] else said._replace(depth_m=metres)
            return said._replace(hours=parse(f"{number} {unit}", "h"))
        except InputError:
            return None
    if (hours := duration_h(text)) is not None:
        return said._replace(hours=hours, clock=text)
    return said._replace(clock=text) if _CLOCK.fullmatch(text) else None
