"""Quantities as engineers type them, turned into the metric numbers that castwell works in.

``degC`` and ``degF`` are temperatures. ``K`` and ``delta_degF`` are always differences of temperature: where one is
asked for, "36 °F" means 20 K, and where a temperature is asked for, "20 K" is refused.
"""

import math
import re
import unicodedata
from functools import cache, lru_cache, partial
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BeforeValidator

from castwell.core.errors import InputError

# The units of a building site only, which leaves room for "MM", "C" and "Hrs". Each line is a name, its size in the
# units above it or its dimension, and its other names. A library of units took a tenth of a short command's time.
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
delta_degc = kelvin = delta_c = delta_celsius
delta_degf = 5 / 9 * kelvin = delta_f = delta_fahrenheit
degc = delta_degc = c = celsius
degf = delta_degf = f = fahrenheit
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
watt = joule / second = w
kw = 1e3 watt
milliwatt = 1e-3 watt = mw
mole = [substance] = mol
degree = [angle] = deg
radian = 57.29577951308232 degree = rad
percent = 0.01
microstrain = 1e-6
dimensionless = 1
"""
_DIMENSIONS = ("[length]", "[time]", "[mass]", "[temperature]", "[substance]", "[angle]")
_FREEZING = {"degc": 0.0, "degf": 32.0}  # the scales of temperature, and what each reads at 0 °C

# Applied in order to a unit in lower case, to give what `_product` reads.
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
    (r"\bsq(?:uare)? +([a-zμ_]+)|([a-zμ_]+) +squared\b", r"\1\2^2"),
    (r"\bcubic +([a-zμ_]+)|([a-zμ_]+) +cubed\b", r"\1\2^3"),
    (r"/([^/()]+)", r"/(\1)"),
)
_WELL_FORMED = re.compile(r"(?:[a-zμ_ /()]|\^-?[1-4])+")
_FEET_AND_INCHES = re.compile(
    r"(\d+) *(?:ft\.?|feet|foot|['′’])[ -]*(\d+(?:\.\d+)?)(?:[ -](\d\d?)/([1-9]\d?))? *(?:in\.?|inch|inches|[\"″”]|'')",
    re.I,
)
_TOKEN = re.compile(r"(?:\^|\*\* ?)-?\d|\d[\d.]*(?:e-?\d+)?|\w+|[/()]")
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


class _Unit(NamedTuple):
    """A size in SI units, the power of each of `_DIMENSIONS`, and for a scale of temperature its reading at 0 °C."""

    size: float
    powers: tuple[int, ...] = (0,) * len(_DIMENSIONS)
    freezing: float | None = None

    def times(self, other: "_Unit", power: int = 1) -> "_Unit":
        powers = tuple(own + power * its for own, its in zip(self.powers, other.powers, strict=True))
        return _Unit(self.size * other.size**power, powers)

    def has(self, dimension: str) -> bool:
        return self.powers[_DIMENSIONS.index(dimension)] != 0


@cache
def _known() -> dict[str, _Unit]:
    known: dict[str, _Unit] = {}
    for line in _DEFINITIONS.strip().splitlines():
        name, size, *others = line.split(" = ")
        if size in _DIMENSIONS:
            unit = _Unit(1.0, tuple(int(size == dimension) for dimension in _DIMENSIONS))
        else:
            unit = _product(_TOKEN.findall(f"{size})"), known)._replace(freezing=_FREEZING.get(name))
        known |= dict.fromkeys([name, *others], unit)
    return {f"{name}s": unit for name, unit in known.items() if len(name) > 1} | known


def _product(tokens: list[str], known: dict[str, _Unit]) -> _Unit:
    """Takes ``tokens`` up to the bracket that ends them. Raises `LookupError` if they don't make a unit.

    In a product, a quotient or a power, a degree is a difference of temperature.
    """
    product = None
    while (token := tokens.pop(0)) != ")":
        power = 1
        if token == "/" and product:
            token, power = tokens.pop(0), -1
        if token == "(":
            factor = _product(tokens, known)
        else:
            factor = _Unit(float(token)) if token[0].isdigit() else known[token]
        if tokens[0][0] in "^*":
            power *= int(tokens.pop(0).lstrip("^* "))
        product = factor if product is None and power == 1 else (product or _Unit(1.0)).times(factor, power)
    if product is None:
        raise LookupError
    return product


def _unit(text: str) -> _Unit:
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
    tokens = _TOKEN.findall(f"{name})")
    try:
        unit = _product(tokens, _known())
    except LookupError as error:
        raise unknown from error
    if tokens:
        raise unknown
    return unit


@lru_cache(maxsize=1024)
def _conversion(from_unit: str, to_unit: str) -> tuple[float, float]:
    """Scale and offset: a value in ``to_unit`` is scale × value + offset."""
    source, target = _unit(from_unit), _unit(to_unit)
    if source.has("[mass]") and not source.has("[time]"):
        weight = source.times(_unit("gravity"))  # what a load in tonnes, or a pressure in kg/cm², means
        source = weight if weight.powers == target.powers else source
    if source.powers != target.powers:
        raise _refusal("wrong_kind", f'"{from_unit}" is the wrong kind of unit.', to_unit)
    scale = float(f"{source.size / target.size:.15g}")  # so that a metre is 1000 mm exactly
    if target.freezing is None:
        return scale, 0.0
    if source.freezing is None:
        raise _refusal("difference", f'"{from_unit}" measures a temperature difference.', "degC")
    return scale, round(target.freezing - scale * source.freezing, 12)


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
