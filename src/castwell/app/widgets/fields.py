"""Which keys of a job's files the forms offer, and what they call them."""

from collections.abc import Mapping
from typing import NamedTuple


class Field(NamedTuple):
    """``kind`` is one of `core.display`'s, or "date", "datetime", "count", "flag" or "file"; None for text."""

    key: str
    label: str
    kind: str | None = None
    choices: Mapping[str, str] | None = None


class Rows(NamedTuple):
    """A list of tables, each a ``noun``. If ``named``, one table of the first field's names and the second's values."""

    key: str
    noun: str
    fields: tuple[Field, ...]
    named: bool = False


class Pair(NamedTuple):
    """A list of two values."""

    key: str
    fields: tuple[Field, Field]


class Folded(NamedTuple):
    """What few piles need, under the title ``key``. It starts unfolded if it has a value."""

    key: str
    parts: tuple[Field | Rows, ...]
    note: str = ""


Part = Field | Rows | Pair | Folded


def _named(*words: str) -> dict[str, str]:
    return {word: word.capitalize() for word in words}


_ORDERS = {"day_first": "Day first", "month_first": "Month first"}
_BARRETTE = Folded(
    "A barrette",
    (Field("width", "Width", "small"), Field("thickness", "Thickness", "small")),
    "Both sides, in place of a diameter.",
)
_SEGMENT = (
    Field("top", "From depth", "length"),
    Field("bottom", "To depth", "length"),
    Field("diameter", "Its diameter", "small"),
    Field("casing", "Cased", "flag", {"True": "Yes", "False": "No"}),
    Field("surround", "Stands in", None, _named("soil", "water", "air")),
)
_SEGMENTS = Folded("A casing, a socket, or a stretch in water or air", (Rows("segment", "stretch", _SEGMENT),))
_LEG = (
    Field("wire", "Name of the leg"),
    Field("top", "Fibre at its top", "length"),
    Field("bottom", "Fibre at its bottom", "length"),
    Field("top_depth", "Depth of its top", "length"),
    Field("channel", "Channel", "count"),
)
_FIBRE = Folded(
    "Optical fibre",
    (Rows("thermal.fibre", "leg", _LEG),),
    "A leg runs once down or up the cage. Give the distance along the fibre at each of its ends.",
)
_CELL = Folded(
    "A bidirectional test",
    (
        Field("load.cell_depth", "Depth of the cell", "length"),
        Field("load.water_table", "Depth of the water table", "length"),
        Field("load.buoyant_weight", "Buoyant weight above the cell", "force"),
    ),
)
_GAUGE = (Field("name", "Gauge or level, as in the file"), Field("depth", "Its depth", "length"))
_GAUGES = Folded("Strain gauges", (Rows("load.gauge_depths", "gauge", _GAUGE, named=True),))
OF_ONE_PILE = (
    *("cast", "head_elevation", "position", "concrete.volume", "echo.head_elevation", "echo.length_is"),
    *(_CELL.key, _GAUGES.key, _FIBRE.key),
)
PILE_FIELDS: dict[str, tuple[Part, ...]] = {
    "Pile": (
        Field("diameter", "Diameter", "small"),
        Field("length", "Length", "length"),
        Field("cast", "End of the pour", "datetime"),
        Field("head_elevation", "Head elevation", "length"),
        Pair("position", (Field("x", "x, or easting", "length"), Field("y", "y, or northing", "length"))),
        Field("concrete.cement", "Cement content", "binder"),
        Field("concrete.placing_temperature", "Placing temperature", "temperature"),
        Field("concrete.volume", "Volume placed", "volume"),
        _BARRETTE,
        _SEGMENTS,
    ),
    "Thermal test": (
        Field("thermal.cover", "Cover to the wires", "small"),
        Field("thermal.cage_diameter", "Or cage diameter", "small"),
        Field("thermal.wires", "Number of wires", "count"),
        Field("thermal.depth_unit", "Depths with no unit", None, {"m": "m", "ft": "ft"}),
        Field("thermal.temperature_unit", "Temperatures with no unit", None, {"degC": "°C", "degF": "°F"}),
        Field("thermal.date_order", "Order of dates", None, _ORDERS),
        Field("thermal.first_depth", "First sensor's depth", "length"),
        Field("thermal.spacing", "Sensors' spacing", "length"),
        Field("thermal.limits.max_temperature", "Highest temperature allowed", "temperature"),
        Field("thermal.limits.min_cover", "Least cover allowed", "small"),
        Field("thermal.sensors", "Table of the sensors' places", "file"),
        _FIBRE,
    ),
    "Echo test": (
        Field("echo.signal", "Signal", None, {"acceleration": "Acceleration", "velocity": "Velocity"}),
        Field("echo.wave_speed", "Wave speed", "speed"),
        Field(
            "echo.length_is", "The length is", None, {"design": "As designed", "known": "Known, and gives the speed"}
        ),
        Field("echo.sample_interval", "Time between samples", "echo_time"),
        Field("echo.tested", "Tested on", "date"),
        Field("echo.head_elevation", "Head elevation as tested", "length"),
    ),
    "Load test": (
        Field("load.working_load", "Working load", "force"),
        Field("load.limits.max_settlement", "Settlement allowed at it", "movement"),
        Field("load.limits.proof_load", "Proof load", "force"),
        Field("load.limits.max_settlement_at_proof", "Settlement allowed at proof", "movement"),
        Field("load.limits.max_residual_settlement", "Allowed after unloading", "movement"),
        Field("load.axial_stiffness", "Axial stiffness, EA", "stiffness"),
        Field("load.date_order", "Order of dates", None, _ORDERS),
        Field("load.spt", "SPT log or AGS file", "file"),
        Field("load.borehole", "Borehole, if it has several"),
        Field("load.head_depth", "Head below the borehole's top", "length"),
        _CELL,
        _GAUGES,
    ),
}
POUR_FIELDS = {
    "Member": (
        Field("name", "Name"),
        Field("shape", "Shape", None, _named("slab", "wall", "cap", "column")),
        Field("base", "Cast on", None, _named("soil", "rock", "concrete", "air")),
        Field("thickness", "Thickness", "length"),
        Field("length", "Length", "length"),
        Field("width", "Width of a cap or column", "length"),
        Field("height", "Height of a wall", "length"),
        Field("start", "Start of the pour", "datetime"),
    ),
    "Concrete": (
        Field("concrete.binder", "Binder", "binder"),
        Field("concrete.strength", "Cylinder strength", "stress"),
        Field("concrete.placing_temperature", "Placing temperature", "temperature"),
    ),
    "Limits": (
        Field("limits.max_temperature", "Peak temperature", "temperature"),
        Field("limits.max_difference", "Core to surface", "difference"),
        Field("limits.cracking_probability", "Chance of cracking, such as 5 %"),
    ),
    "Readings": (Field("readings.file", "A logger's file in this job", "file"),),
}
READING_FIELDS = (
    Field("timezone", "Time zone, such as Europe/London"),
    Field("job.date_order", "Order of the schedule's dates", None, _ORDERS),
)
