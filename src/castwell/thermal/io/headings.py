"""What the heading of a column of temperatures says: its unit, and perhaps its wire, its place on it, or its time."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from castwell.core.errors import InputError
from castwell.core.units import is_unit, parse
from castwell.thermal.io import hobo

WIRE = "(?:thermal ?)?(?:wire|cable|string|tube|leg)"
COMPASS = ("north", "east", "south", "west")

DEGREES = r"(?:°|\bdeg(?:rees?)?\.?|(?<=_)deg)[ _]?(?:(c)(?:elsius)?|(f)(?:ahrenheit)?)\b"
_UNIT = re.compile(rf"[(\[] ?(?:{DEGREES}|([cf])) ?[)\]]|(?:\bin )?{DEGREES}")
_TEMPERATURE = re.compile(r"(?<![a-z])(?:concrete[ _]?)?temp(?:erature)?s?\.?(?![a-z])|^t(?![ _]?\d+$)(?=[ _@(]|$)")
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
_DURATION = re.compile(r"(?:(\d{1,3}) ?(?:days?|d),? ?|(\d{1,3})\.)?(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")


class Heading(NamedTuple):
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
        return self == Heading(self.unit, self.warm)


def duration_h(text: str) -> float | None:
    """A time since the start written with colons: 26:30, 26:30:00 or 1 day, 2:30:00."""
    if (found := _DURATION.fullmatch(text.strip())) is None:
        return None
    days, hours, minutes, seconds = (float(part or 0) for part in (found[1] or found[2], *found.groups()[2:]))
    return 24 * days + hours + minutes / 60 + seconds / 3600


def split_unit(heading: str) -> tuple[str, str | None]:
    """A heading in lower case without its unit of temperature, and that unit."""
    text = unicodedata.normalize("NFKC", heading.replace("º", "°")).lower().replace("−", "-")
    if (found := _UNIT.search(text)) is None:
        return text, None
    rest = text[: found.start()] + " " + text[found.end() :]
    return rest.strip(" ,_/"), f"deg{found[found.lastindex or 0].upper()}"


@lru_cache(maxsize=4096)
def read_heading(heading: str, wires: tuple[str, ...] = ()) -> Heading | None:
    """None for a heading that names no temperature, wire, sensor or time. ``wires`` are labels known to be wires'."""
    if not 0 < len(heading) <= 200:
        return None
    if channel := hobo.read_heading(unicodedata.normalize("NFKC", heading)):
        labelled = read_heading(channel.label, wires) or Heading()
        return labelled._replace(unit=channel.unit, warm=True, names=channel.names)
    text, unit = split_unit(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading))
    if unit is None and (short := re.fullmatch(r"(.*(?:\d|temp|temperature|\bt|\dm|\dft))[ _]([cf])", text)):
        text, unit = short[1], f"deg{short[2].upper()}"
    if unit is None and (found := re.fullmatch(r"(temp|temperature)([cf])", text)):
        text, unit = found[1], f"deg{found[2].upper()}"
    text, words = _TEMPERATURE.subn(" ", text)
    said = Heading(unit, bool(unit or words))
    text = _trimmed(text)
    if not text:
        return said if words else None
    if words and text.isdecimal() and len(text) < 10:
        return said._replace(sensor=int(text))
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


def _trimmed(text: str) -> str:
    text = text.strip(" _,:@/")
    return text[1:-1].strip() if re.fullmatch(r"[(\[][^(\[]*[)\]]", text) else text


def _placed(said: Heading, rest: str) -> Heading | None:
    """A wire's heading, with what follows its label. A whole number there is a sensor's."""
    if not (rest := _trimmed(_trimmed(rest).removeprefix("-"))):
        return said
    if rest.isdecimal() and len(rest) < 10:
        return said._replace(sensor=int(rest))
    return _along(said, rest)


def _along(said: Heading, text: str) -> Heading | None:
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
