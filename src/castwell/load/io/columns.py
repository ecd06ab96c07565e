"""The columns of a load test's record, under the names that testing firms give them."""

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

LOAD = Column("load", "number", _LOADS, "kN", required=False)
LOAD_CELL = Column(
    "measured_load", "number", ("load cell(?: load| reading)?|actual load|load (?:actual|measured)",), "kN", None, False
)
SHARE = Column(
    "load_share",
    "number",
    (rf"(?:(?:applied |test )?load|tải trọng)? [(\[]?(?:%|percent) (?:of )?{_SHARES}[)\]]?",),
    required=False,
)
"""In per cent of the working load."""

SETTLEMENT = Column(
    "settlement",
    "number",
    (
        f"{_MEAN} (?:pile )?(?:head )?{_MOVES}|{_MOVES} {_MEAN}",
        f"(?:pile )?(?:head|top) {_MOVES}",
        _MOVES,
        "head",
        "s",
    ),
    "mm",
    required=False,
)
TOTAL = Column(
    "total_settlement", "number", (f"{_TOTAL} (?:{_MEAN} )?(?:head )?{_MOVES}|{_MOVES} {_TOTAL}",), "mm", None, False
)
UP, DOWN = (
    Column(key, "number", (f"(?:{names})(?: {_MOVES})?",), "mm", required=False)
    for key, names in [
        ("cell_top", "cell top|top plate|upper plate|upward|up"),
        ("cell_bottom", "cell bottom|bottom plate|lower plate|downward|down"),
    ]
)
DIALS = Column(
    "dial",
    "number",
    (
        rf"(?:dial(?: gau?ges?)?|gau?ges?|lvdt|dg|đồng hồ|messuhr|comparateur|{_MOVES}|s|g|d)(?: readings?)?"
        r" (?:#|no)? (\d+|(?<=[\s_])[a-d])",
    ),
    "mm",
    required=False,
    family=True,
    examples=("dial 1", "dial 2", "dial 3", "dial 4"),
)
STRAINS = Column(
    "strain",
    "number",
    (r"((?:gl|sg|vwsg|vw|level|lvl|l|strain|gau?ge) \d+(?: [a-h](?![a-z]))?)(?: strain)?",),
    "microstrain",
    "microstrain",
    required=False,
    family=True,
)
CLOCK = Column("time", "time", ("date (?:and |& )?time|time stamp|clock time|uhrzeit|heure|giờ", _TIME), required=False)
ELAPSED = Column("elapsed", "number", ("elapsed time|time elapsed", _TIME, "t"), "min", required=False)
HELD = Column("held", "number", ("hold(?:ing)?(?: time)?", "time held", "duration"), "min", required=False)

LOADS, MOVEMENTS = (LOAD, LOAD_CELL, SHARE), (SETTLEMENT, TOTAL, UP, DOWN, DIALS)
COLUMNS = (
    *LOADS,
    *MOVEMENTS,
    Column("toe", "number", (f"(?:pile )?(?:toe|tip|base)(?: (?:{_MOVES}|telltale))?",), "mm", required=False),
    Column("telltale", "number", (r"((?:tt|tell tale) \d+)",), "mm", required=False, family=True),
    STRAINS,
    CLOCK,
    ELAPSED,
    HELD,
)
