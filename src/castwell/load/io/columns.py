"""The columns of a load test's record, under the names that testing firms give them."""

from typing import Any

from castwell.core.loggers.clocks import CLOCK_NAMES
from castwell.core.tables import Column

_MOVES = (
    "(?:settlement|settle|displacement|disp|movement|deflection|setzung|tassement|asiento|cedimento|độ lún|chuyển vị)"
)
_TOTAL, _MEAN = "(?:total|cumulative|accumulated|cum|gross|tổng)", "(?:mean|average|avg|ave|trung bình)"
_TIME = "time|zeit|temps|tiempo|tempo|thời gian"
_LOADS = (
    "(?:applied|test|head|pile|total|axial|gross|gross cell|cell|o cell) (?:load|force)|load applied",
    "force|(?:prüf)?last|kraft|charge|carga|carico|tải trọng(?: thí nghiệm)?|q|p",
    "jack (?:load|force)",
    "(?:target|nominal) load",
)
_SHARES = r"(?:the )?(?:s?wl|dv?l|(?:safe |specified )?working(?: load)?|design(?: load)?|service(?: load)?|p?tk)"

_MEANS = f"{_MEAN} (?:pile )?(?:head )?{_MOVES}|{_MOVES} {_MEAN}"
_DIAL = f"(?:dial(?: gau?ges?)?|gau?ges?|lvdt|dg|đồng hồ|messuhr|comparateur|{_MOVES}|s|g|d)(?: readings?)?"
_GAUGE = r"((?:gl|sg|vwsg|vw|level|lvl|l|strain|gau?ge) \d+(?: [a-h](?![a-z]))?)(?: strain)?"


def _number(key: str, unit: str | None, *synonyms: str, **more: Any) -> Column:
    return Column(key, "number", synonyms, unit, required=False, **more)


LOAD = _number("load", "kN", *_LOADS)
LOAD_CELL = _number("measured_load", "kN", "load cell(?: load| reading)?|actual load|load (?:actual|measured)")
SHARE = _number(
    "load_share", None, rf"(?:(?:applied |test )?load|tải trọng)? [(\[]?(?:%|percent) (?:of )?{_SHARES}[)\]]?"
)
"""In per cent of the working load."""

SETTLEMENT = _number("settlement", "mm", _MEANS, f"(?:pile )?(?:head|top) {_MOVES}", _MOVES, "head", "s")
TOTAL = _number("total_settlement", "mm", f"{_TOTAL} (?:{_MEAN} )?(?:head )?{_MOVES}|{_MOVES} {_TOTAL}")
UP = _number("cell_top", "mm", f"(?:cell top|top plate|upper plate|upward|up)(?: {_MOVES})?")
DOWN = _number("cell_bottom", "mm", f"(?:cell bottom|bottom plate|lower plate|downward|down)(?: {_MOVES})?")
_FOUR = ("dial 1", "dial 2", "dial 3", "dial 4")
DIALS = _number("dial", "mm", rf"{_DIAL} (?:#|no)? (\d+|(?<=[\s_])[a-d])", family=True, examples=_FOUR)
STRAINS = _number("strain", "microstrain", _GAUGE, default_unit="microstrain", family=True)
CLOCK = Column("time", "time", (f"{CLOCK_NAMES}|uhrzeit|heure|giờ", _TIME), required=False)
ELAPSED = _number("elapsed", "min", "elapsed time|time elapsed", _TIME, "t")
HELD = _number("held", "min", "hold(?:ing)?(?: time)?", "time held", "duration")
TOE = _number("toe", "mm", f"(?:pile )?(?:toe|tip|base)(?: (?:{_MOVES}|telltale))?")
TELLTALES = _number("telltale", "mm", r"((?:tt|tell tale) \d+)", family=True)

PRESSURE = _number(
    "pressure", "MPa", "(?:jack|gau?ge|hydraulic|oil|pump|ram) pressure|pressure (?:gau?ge)?(?: reading)?"
)
UPLIFT = _number("uplift", "mm", f"(?:{_MEAN} |{_TOTAL} )?(?:head )?(?:uplift|heave|extension)(?: {_MOVES})?")
PULL = _number("tension", "kN", "(?:applied )?(?:tension|tensile|uplift|pull(?: out)?)(?: load| force)")

LOWER_LOAD, UPPER_LOAD = (
    _number(f"{n}_cell_load", "kN", f"{n} (?:o )?cell(?: load| force)?") for n in ("lower", "upper")
)
LOWER_TOP, LOWER_BOTTOM, UPPER_TOP, UPPER_BOTTOM = (
    _number(f"{level}_cell_{side}", "mm", f"{level} (?:o )?cell (?:{side}|{way}(?:ward)?)(?: plate)?(?: {_MOVES})?")
    for level in ("lower", "upper")
    for side, way in (("top", "up"), ("bottom", "down"))
)
TWO_CELLS = (LOWER_LOAD, UPPER_LOAD, LOWER_BOTTOM, UPPER_TOP, UPPER_BOTTOM)

LOADS = (LOAD, LOAD_CELL, SHARE, PRESSURE, PULL, LOWER_LOAD, UPPER_LOAD)
MOVEMENTS = (SETTLEMENT, TOTAL, UP, DOWN, DIALS, UPLIFT, LOWER_TOP, LOWER_BOTTOM, UPPER_TOP, UPPER_BOTTOM)
TIMES = (CLOCK, ELAPSED, HELD)
COLUMNS = (*LOADS, *MOVEMENTS, TOE, TELLTALES, STRAINS, *TIMES)
