"""What a logger's heading says of its channel: its name, its unit of temperature, and whether it can matter."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from castwell.core.limits import account, is_set_aside
from castwell.core.reasons import Message
from castwell.core.units import is_unit, read_number, split_number

Role = Literal["core", "surface", "air"]

WIRE = "(?:thermal ?)?(?:wire|cable|string|tube|leg)"
DEGREES = r"(?:°|(?<![\w*])\*|\bdeg(?:rees?)?\.?|(?<=_)deg)[ _]?(?:(c)(?:elsius)?|(f)(?:ahrenheit)?)\b"
OTHER_RECORDS = re.compile(r"diameter|volume|truck|ticket|slump|load|settlement|strain|blow|heat|\bms\b|_ms")
"""Found among the headings of schedules, deliveries, calorimeters and other tests, which may hold temperatures too."""

_UNIT = re.compile(rf"[(\[] ?(?:{DEGREES}|([cf])) ?[)\]]|(?:\bin )?{DEGREES}")
_LETTER = re.compile(r"(.*?)(?:[ _,/:-]+|(?<=temp)|(?<=temperature))([cf])((?<=_.) \d+)?")
_TAKES_A_LETTER = re.compile(rf"(?:.*[^a-z])?(?:{WIRE}|w|sensor|probe|channel|ch)|")
_TEMPERATURE = re.compile(r"(?<![a-z])(?:concrete[ _]?)?temp(?:erature)?s?\.?(?![a-z])|^t(?![ _]?\d+$)(?=[ _@(]|$)")

# HOBOware: Temp, °F (LGR S/N: 10173910, SEN S/N: 10173910, LBL: W1 0.5 m), or T-Type for a thermocouple.
_HOBOWARE = re.compile(
    r"(?:.{0,30}\btemp(?:erature)?\.?|[a-z]-type)[,;]? ?\(?[°*]?(?P<unit>[cf])\)? \(lgr s/n: ?(?P<logger>\w+)"
    r"(?:[,;] sen s/n: ?(?P<sensor>[\w-]+))?(?:[,;] lbl: ?(?P<label>.*))?\)",
    re.IGNORECASE,
)
# HOBOconnect: Ch: 1 - Temperature (°C). BoxCar: Temperature (*F) c:1.
_NUMBERED = re.compile(r"ch: ?(\d+) - (temperature .*)|(temp.*\)) c: ?(\d+)", re.IGNORECASE)

_ROLES: dict[Role, set[str]] = {
    "air": {"air", "ambient"},
    "surface": {"top", "side", "sides", "bottom", "soffit", "edge", "surface", "face"},
    "core": {"core", "centre", "center", "middle", "mid"},
}
_QUALIFIER = re.compile(r"[a-z]|north|south|east|west|[ns][ew]|concrete|slab|raft|sensor|probe|tc|ch|max|min|avg|of")

_HOUSEKEEPING = re.compile(
    r"(?<![a-z])(?:batt?(?:ery|v)?|volt(?:s|age)?|rec(?:ord|nbr)?|index|serial|status|flag|alarm|rssi|signal|rh"
    r"|humidity|dew ?(?:pt|point)?|ptemp|(?:panel|logger|board|internal|cjc?|ref(?:erence)?)[ _]?temp(?:erature)?"
    r"|maturity|ttf|strength|diff(?:erence|erential)?|delta|dt|Δt|limit|remarks?|comments?|notes?|azimuth)(?![a-z])",
    re.IGNORECASE,
)
_NO_CONCRETE = re.compile(r"#|no\.?|id|average|avg|mean|min|max|range|std ?(?:dev)?|total|(?:ground|soil)[ _]?\d*")
_OTHER_QUANTITY = re.compile(
    r"(?:.*[^a-z])?(?:time|hours|minutes|days|age|elapsed|radius|angle|offset|power|wind|speed)|[xy]|cover"
)
_OTHER_UNIT = re.compile(r"[(\[](?![nsewk]\W)([^()\[\]]+)[)\]]$|[^\d ][_,] ?(?!in$)([^_, ]{2,}|[mhv%])$")
_LIKELY_READINGS = (-40.0, 250.0)  # from the coldest air in °C to the hottest concrete in °F


class Channel(NamedTuple):
    """A column of a logger's table.

    Attributes
    ----------
    name
        The heading in lower case, less its unit and the word "temperature"; or the label that the user gave it.
    warm
        Whether the heading speaks of temperature, by the word or by a unit.
    serials
        The names that the logger itself gives the channel, the most exact first.
    """

    heading: str
    name: str
    unit: str | None = None
    warm: bool = False
    serials: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """What a message calls it."""
        return (self.name or self.serials[0]) if self.serials else self.heading

    @property
    def names(self) -> list[str]:
        """All that a user may call it."""
        return [name for name in (self.heading, self.name, split_unit(self.heading)[0], *self.serials) if name]

    def is_among(self, names: Sequence[str]) -> bool:
        """Whether the engineer has listed it, with or without its unit, or by a pattern."""
        return any(is_set_aside(own, names) for own in self.names)


def split_unit(heading: str) -> tuple[str, str | None]:
    """A heading in lower case without its unit of temperature, and that unit."""
    text = unicodedata.normalize("NFKC", heading.replace("º", "°")).lower().replace("−", "-")
    if (found := _UNIT.search(text)) is None:
        return text, None
    rest = text[: found.start()] + " " + text[found.end() :]
    return rest.strip(" ,_/"), f"deg{found[found.lastindex or 0].upper()}"


def trimmed(text: str) -> str:
    """``text`` without the marks or the brackets round it."""
    text = text.strip(" _,:@/")
    return text[1:-1].strip() if re.fullmatch(r"[(\[][^(\[]*[)\]]", text) else text


@lru_cache(maxsize=4096)
def read_channel(heading: str) -> Channel:
    """The channel that a heading describes.

    >>> read_channel("Temp, °F (LGR S/N: 1001, SEN S/N: 2002, LBL: Core)")[1:]
    ('core', 'degF', True, ('1001-Core', 'Core', '2002', '1001'))
    >>> read_channel("T_top_surface_C")[1:4]
    ('top_surface', 'degC', True)
    """
    plain = unicodedata.normalize("NFKC", heading.replace("º", "°"))[:200]
    if found := _HOBOWARE.fullmatch(plain):
        label, logger = found["label"] or "", found["logger"]
        serials = tuple(filter(None, (label and f"{logger}-{label}", label, found["sensor"], logger)))
        return Channel(heading, read_channel(label).name, f"deg{found['unit'].upper()}", True, serials)
    if found := _NUMBERED.fullmatch(plain):
        return Channel(heading, f"ch {found[1] or found[4]}", split_unit(found[2] or found[3])[1], True)
    text, unit = split_unit(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", plain))
    if (found := _LETTER.fullmatch(text)) and not _TAKES_A_LETTER.fullmatch(found[1]):
        lettered = f"deg{found[2].upper()}"
        if unit is None or (unit == lettered and f"_{found[2]}" in text):
            text, unit = found[1] + (found[3] or ""), lettered
    text, words = _TEMPERATURE.subn(" ", text)
    return Channel(heading, trimmed(text), unit, bool(unit or words))


def role_of(name: str, *, alone: bool = True) -> Role | None:
    """Where in a pour a sensor of this name is, if the name says so and, with ``alone``, says nothing else.

    "Top centre" is at a surface, but "core - top" may be a difference, and has no role.
    """
    words = re.findall(r"[^\W\d_]+", name.lower())
    roles = [next((role for role, own in _ROLES.items() if word in own), None) for word in words]
    if alone and not all(role or _QUALIFIER.fullmatch(word) for role, word in zip(roles, words, strict=True)):
        return None
    if not (named := [role for role in roles if role]):
        return None
    agrees = {"air": ("air", "surface"), "surface": ("surface", "core"), "core": ("core",)}[named[0]]
    return named[0] if all(role in agrees for role in named) else None


def is_housekeeping(heading: str) -> bool:
    """Whether a column is the logger's own, such as its battery, or is worked out from others, or is the ground's."""
    channel = read_channel(heading)
    spaced = channel.name if channel.serials else re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading)
    return bool(_HOUSEKEEPING.search(spaced) or _NO_CONCRETE.fullmatch(channel.name))


def could_be_temperature(channel: Channel) -> bool:
    """Whether a heading leaves it open that its column is a temperature of the concrete."""
    if not channel.warm and _OTHER_QUANTITY.fullmatch(channel.name.removesuffix(" since start")):
        return False
    unit = None if channel.unit else _OTHER_UNIT.search(channel.heading.lower())
    return not is_housekeeping(channel.heading) and not (unit and (is_unit(own := unit[1] or unit[2]) or own == "v"))


def holds_temperatures(channel: Channel, cells: Iterable[str]) -> bool:
    """Whether a column with these distinct cells may be temperatures: not words, a constant, or a count of the rows."""
    numbers = [
        read_number(digits.replace(",", "."), ".")
        for digits, rest in map(split_number, cells)
        if digits and (not rest or is_unit(rest, "degC"))
    ]
    values = np.sort([number for number in numbers if number is not None])
    if channel.warm or len(values) < 2:
        return channel.warm and len(values) > 0
    counts_rows = values[0] in (0, 1) and (np.diff(values) == 1).all()
    return not counts_rows and bool(_LIKELY_READINGS[0] <= np.median(values) <= _LIKELY_READINGS[1])


def account_for(
    what: str, unused: Sequence[Channel], set_aside: Sequence[str], how: str, ignored: Sequence[Channel] = ()
) -> list[Message]:
    """`core.limits.account` for channels, which the engineer may call by any of their names, or have ``ignored``."""
    aside = [channel.title for channel in (*unused, *ignored) if channel in ignored or channel.is_among(set_aside)]
    return account(what, [channel.title for channel in (*unused, *ignored)], aside, how)
