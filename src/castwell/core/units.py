"""Quantities as engineers type them, turned into the metric numbers that castwell works in.

``degC`` and ``degF`` are temperatures. ``K`` and ``delta_degF`` are always differences of temperature: where one is
asked for, "36 °F" means 20 K, and where a temperature is asked for, "20 K" is refused.
"""

import math
import re
import unicodedata
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BeforeValidator

from castwell.core.errors import InputError

if TYPE_CHECKING:
    import pint

# The units of a building site only. Pint's full list is slow to load, and has no room for "MM", "C" or "Hrs".
# No two of these differ only in letter case, so all are in lower case. Plurals need no entry.
_DEFINITIONS = """
metre = [length] = m = meter
millimetre = 1e-3 metre = mm = millimeter
micrometre = 1e-6 metre = um = μm = micrometer = micron
centimetre = 1e-2 metre = cm = centimeter
kilometre = 1e3 metre = km = kilometer
inch = 0.0254 metre = in = inches
foot = 12 inch = ft = feet
yard = 3 foot = yd
litre = 1e-3 metre ** 3 = l = liter
cubic_yard = yard ** 3 = cy
second = [time] = s = sec
millisecond = 1e-3 second = ms = msec
microsecond = 1e-6 second = us = μs
minute = 60 second = min
hour = 60 minute = h = hr
day = 24 hour = d
week = 7 day = wk
gpm = 231 * inch ** 3 / minute
hertz = 1 / second = hz
khz = 1e3 hertz
gravity = 9.80665 metre / second ** 2
mph = 5280 * foot / hour
knot = 1852 * metre / hour = kt
kilogram = [mass] = kg
gram = 1e-3 kilogram = g
tonne = 1e3 kilogram = t = mt
pound = 0.45359237 kilogram = lb = lbm
pcy = pound / yard ** 3
pcf = pound / foot ** 3
kelvin = [temperature] = k
degc = kelvin; offset: 273.15 = c = celsius
degf = 5 / 9 * kelvin; offset: 233.15 + 200 / 9 = f = fahrenheit
newton = kilogram * metre / second ** 2 = n
kilonewton = 1e3 newton = kn
meganewton = 1e6 newton = mn
giganewton = 1e9 newton = gn
lbf = 4.4482216152605 newton
kip = 1e3 lbf
short_ton = 2000 pound
kgf = 9.80665 newton
tf = 1e3 kgf
knm = kilonewton * metre
mnm = meganewton * metre
pascal = newton / metre ** 2 = pa
kpa = 1e3 pascal
mpa = 1e6 pascal
gpa = 1e9 pascal
bar = 1e5 pascal
psi = lbf / inch ** 2
ksi = 1e3 psi
psf = lbf / foot ** 2
ksf = 1e3 psf
tsf = 2000 psf
joule = newton * metre = j
kj = 1e3 joule
mj = 1e6 joule
cal = 4.184 joule
kcal = 1e3 cal
btu = 1055.05585262 joule
kbtu = 1e3 btu
watt = joule / second = w
kw = 1e3 watt
milliwatt = 1e-3 watt = mw
mole = [substance] = mol
degree = [angle] = deg
radian = 57.29577951308232 degree = rad
percent = 0.01
microstrain = 1e-6
"""

# Applied in order to a unit in lower case, to give what pint reads.
_SPELLINGS = (
    (r"(?:°|^\*|\bdeg(?:rees?)?\.?|^o)[ _]?(?:(c)(?:elsius)?|(f)(?:ahrenheit)?)\b", r" deg\1\2"),
    (r"^(m|ft)[ .]?(?:a?\.?o\.?d|a?m?sl|a?[cp]d|ahd|rl|nh?n|nap|ngf|navd ?(?:88)?|ngvd)\.?$", r"\1"),  # above a datum
    (r"^ft[ -]in$", "foot"),  # a heading over cells such as 40' 6"
    (r"°", "degree"),
    (r"%", "percent"),
    (r"^(?:μ|u|micro[ _-]?)(?:ε|e|strains?)$", "microstrain"),
    (r"^(?:\"|''|”|′′)$", "inch"),
    (r"^['′]$", "foot"),
    (r"\.$", ""),
    (r"^cu(?:bic)?\.? +([a-z]+)$", r"\g<1>3"),
    (r"[ _]per[ _]", "/"),
    (r"^(kgf?|t|[km]?n|lbf?)_((?:[cm]?m|ft|in)2)$", r"\1/\2"),  # a pressure, in a heading that can hold no stroke
    (r"^mg(?= ?/ ?m\^?3$)", "tonne"),  # no soil or concrete is weighed in milligrams
    (r"/ ?(m|m3|kg) ?(k|deg[cf])$", r"/\1/\2"),
    (r"/ ?(k?g)[ _]?(hr?)$", r"/\1/\2"),
    (r"−", "-"),
    (r"(?<=[a-z])(?:\^|\*\*)?(-?[1-4])", r"^\1"),
    (r"[·⋅.*]|-(?=[a-z])", " "),
    (r"/([^/()]+)", r"/(\1)"),
)
_WELL_FORMED = re.compile(r"(?:[a-zμ_ /()]|\^-?[1-4])+")
_FEET_AND_INCHES = re.compile(
    r"(\d+) *(?:ft\.?|feet|foot|['′’])[ -]*(\d+(?:\.\d+)?)(?:[ -](\d\d?)/([1-9]\d?))? *(?:in\.?|inch|inches|[\"″”]|'')",
    re.I,
)
_TEMPERATURES = ("degc", "degf")
_TONS = 'Write "tonne" or "short ton", or use kg, kN or kip.'
_EXAMPLES = {
    "m": 'a length, such as "1200 mm" or "48 in"',
    "m3": 'a volume, such as "12.5 m3" or "16 yd3"',
    "h": 'a duration, such as "24 h" or "2 days"',
    "degC": 'a temperature, such as "21 degC" or "70 degF"',
    "K": 'a temperature difference, such as "20 K" or "35 degF"',
    "kg/m3": 'a mass per volume, such as "380 kg/m3" or "650 lb/yd3"',
    "kN": 'a force, such as "5000 kN", "5 MN", "500 tonnes" or "1100 kip"',
    "kN m": 'a moment, such as "900 kN m" or "650 kip ft"',
    "Hz": 'a frequency, such as "200 Hz" or "2 kHz"',
    "percent": 'a share, such as "6 %" or 0.06',
}


def parse(text: str, unit: str) -> float:
    """The size of a typed quantity in ``unit``.

    >>> parse("1 200 mm", "m"), round(parse("70 °F", "degC"), 1)
    (1.2, 21.1)
    """
    if both := _FEET_AND_INCHES.fullmatch(text.strip()):
        return parse(f"{12 * float(both[1]) + float(both[2]) + int(both[3] or 0) / int(both[4] or 1)} in", unit)
    digits, given = split_number(text)
    point, comma = read_number(digits, "."), read_number(digits, ",")
    value = comma if point is None else point
    if value is None:
        raise _refusal("no_number", f'"{text}" is not a number with a unit.', unit)
    if not given:
        raise _refusal("missing", f"{text} has no unit.", unit)
    if "," in digits and comma not in (None, value):
        raise InputError(
            f'"{text}" is ambiguous.',
            code="unit.ambiguous",
            advice=f'Write "{value:g} {given}" or "{comma:g} {given}".',
        )
    return float(f"{float(convert(value, given, unit)):.13g}")  # so that "1200 mm" equals "1.2 m" exactly


def convert(values: ArrayLike, from_unit: str, to_unit: str) -> NDArray[np.float64]:
    """``values`` in another unit of the same kind."""
    scale, offset = _conversion(from_unit, to_unit)
    converted = np.asarray(values, dtype=np.float64) * scale
    converted += offset
    return converted


@lru_cache(4096)  # a refusal is slow to word, and headings repeat
def is_unit(text: str, like: str | None = None) -> bool:
    """Whether ``text`` is a known unit and, if ``like`` is given, one that converts to it."""
    try:
        _conversion(text, like or text)
    except InputError:
        return False
    return True


def _refusal(code: str, cause: str, unit: str) -> InputError:
    """These are worded here, since `core.messages` needs this module to show its values."""
    wanted = _EXAMPLES.get(unit, f'a quantity such as "2 {unit}"')
    return InputError(cause, code=f"unit.{code}", advice=f"Write {wanted}.")


@cache
def _registry() -> "pint.UnitRegistry":
    import pint

    return pint.UnitRegistry(_DEFINITIONS.splitlines())


def _unit(text: str) -> Any:
    name = unicodedata.normalize("NFKC", text.replace("º", "°").replace("˚", "°")).lower().strip()
    name = re.sub(r"\bmetric[ _]tons?\b", "tonne", re.sub(r"\b(?:short|us)[ _]tons?\b", "short_ton", name))
    if re.search(r"\btons?\b", name):
        raise InputError('a "ton" may be short, long or metric.', code="unit.ton", advice=_TONS)
    unknown = InputError(f'"{text}" is not a unit that castwell knows.', code="unit.unknown")
    if len(name) > 40:
        raise unknown
    for pattern, replacement in _SPELLINGS:
        name = re.sub(pattern, replacement, name).strip()
    if not _WELL_FORMED.fullmatch(name):
        raise unknown
    try:
        return _registry().parse_units(name)
    except Exception as error:  # pint's parser also lets assertion, token and type errors through
        raise unknown from error


@lru_cache(maxsize=1024)
def _conversion(from_unit: str, to_unit: str) -> tuple[float, float]:
    """Scale and offset: a value in ``to_unit`` is scale × value + offset."""
    source, target = _unit(from_unit), _unit(to_unit)
    if "[mass]" in source.dimensionality and "[time]" not in source.dimensionality:
        weight = source * _unit("gravity")  # what a load in tonnes, or a pressure in kg/cm², means
        source = weight if weight.dimensionality == target.dimensionality else source
    if source.dimensionality != target.dimensionality:
        raise _refusal("wrong_kind", f'"{from_unit}" is the wrong kind of unit.', to_unit)
    quantity = _registry().Quantity
    offset = 0.0
    if str(target) in _TEMPERATURES:
        if str(source) not in _TEMPERATURES:
            raise _refusal("difference", f'"{from_unit}" measures a temperature difference.', "degC")
        offset = round(quantity(0.0, source).m_as(target), 12)
    step, target_step = (quantity(1.0, unit) - quantity(0.0, unit) for unit in (source, target))
    return step.m_as(target_step.units), offset


def _validate(value: object, unit: str) -> float:
    return parse(str(value), unit)


def _bare(value: object) -> float | None:
    """``value`` as a float if it is a finite number with no unit."""
    digits, rest = split_number(str(value))
    return None if rest else read_number(digits.replace(",", "."), ".")


def _angle(value: object) -> float:
    bare = _bare(value)
    return _validate(value, "deg") if bare is None else bare


def _share(value: object) -> float:
    bare = _bare(value)
    share = _validate(value, "percent") / 100 if bare is None else bare
    if not 0 <= share <= 1:
        raise _refusal("no_share", f"{value} is not between 0 and 1.", "percent")
    return share


def _strength(value: object) -> float:
    """A class such as C32/40 names the cylinder strength and then the cube strength, in MPa."""
    grade = re.fullmatch(r"l?c ?(\d{1,3}) ?/ ?(\d{1,3})", str(value).strip().lower())
    return min(map(float, grade.groups())) if grade else _validate(value, "MPa")


def in_unit(unit: str) -> BeforeValidator:
    """Makes ``Annotated[float, in_unit("kN")]`` a pydantic field that takes typed text and holds kN."""
    return BeforeValidator(partial(_validate, unit=unit))


Length = Annotated[float, in_unit("m")]
Volume = Annotated[float, in_unit("m3")]
Duration = Annotated[float, in_unit("h")]
Temperature = Annotated[float, in_unit("degC")]
TemperatureDifference = Annotated[float, in_unit("K")]
Density = Annotated[float, in_unit("kg/m3")]
SpecificHeat = Annotated[float, in_unit("kJ/kg")]
Conductivity = Annotated[float, in_unit("W/m/K")]
HeatCapacity = Annotated[float, in_unit("MJ/m3/K")]
MolarEnergy = Annotated[float, in_unit("kJ/mol")]
Strength = Annotated[float, BeforeValidator(_strength)]
Angle = Annotated[float, BeforeValidator(_angle)]
Share = Annotated[float, BeforeValidator(_share)]


_TYPOGRAPHY = str.maketrans("−–\u00a0\u202f\u2009’０１２３４５６７８９．－", "--   '0123456789.-")
_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
_GRAMMARS = {
    mark: re.compile(rf"[+-]? ?(?=[{mark}]?\d)(?:\d*|[1-9]\d?\d?(?:[ '{group}]\d\d\d)+)(?:[{mark}]\d*)?{_EXPONENT}")
    for mark, group in (".,", ",.")
}
_LEADING = re.compile(rf"([+-]? ?[.,]?[0-9](?:[0-9.,]|[ '](?=[0-9]))*{_EXPONENT})\s*(.*)", re.DOTALL)


def split_number(text: str) -> tuple[str, str]:
    """The digits that ``text`` starts with, and the rest. Without a leading number, the first is empty."""
    text = text.translate(_TYPOGRAPHY).strip()
    match = _LEADING.fullmatch(text)
    return (match[1], match[2]) if match else ("", text)


def read_number(digits: str, decimal: str) -> float | None:
    """The value of ``digits`` if ``decimal`` ("." or ",") is its decimal mark; None if it can't be read that way."""
    if not _GRAMMARS[decimal].fullmatch(digits):
        return None
    value = float(re.sub(rf"[^-+0-9eE{decimal}]", "", digits).replace(",", "."))
    return value if math.isfinite(value) else None
