"""What is said of a pile's temperature files."""

from castwell.core.reasons import Refusal, note

# Tables

WIRES_NAMED = note("thermal.wires_named", "Wires are named after their tables: {names:list.20}.")
HOW_TO_USE_COLUMNS = 'Say what each is under `[columns]`, as in "Kabel 5" = "wire 5 (degC)".'
HOW_TO_USE_SENSORS = "Give their wires and depths in the table of `sensors`."
REPEATED_HOUR = note("thermal.repeated_hour", "Traces from the hour that the clocks repeated were left out: {count}.")
FIBRE_BREAK = note(
    "thermal.fibre_break",
    "Wire {wire} lost {count:,} readings to noise, as beyond a break, from {start_m:length} along the fibre.",
)
NO_CAST = Refusal(
    "thermal.no_cast",
    "the readings have clock times, but the pile has no cast time.",
    "Give the end of the pour, as in cast = 2026-03-02T14:00:00.",
    "cast",
)
FIBRE_FOR_A_TABLE = Refusal(
    "thermal.fibre_for_a_table",
    "`fibre` describes fibre-optic traces, and this is a table.",
    "Leave it out.",
    key="thermal.fibre",
)
NO_HEAD_ELEVATION = Refusal(
    "thermal.no_head_elevation",
    'this gives elevations, so give the pile\'s too, as in head_elevation = "102.5 m".',
    key="head_elevation",
)
SENSORS_WITHOUT_DEPTHS = Refusal(
    "thermal.sensors_without_depths", 'a table of sensors needs a column "depth (m)" or "elevation (m)".'
)
SENSOR_INCOMPLETE = Refusal(
    "thermal.sensor_incomplete",
    "a cell is empty.",
    "Fill it in, or delete the row of a sensor that is not in the pile.",
)
SENSOR_TWICE = Refusal("thermal.sensor_twice", 'the sensor "{name}" is listed twice.', "Delete one of them.")
TABLES_TOO_LARGE = Refusal(
    "thermal.tables_too_large", "a pile's tables may have {most} MB in all.", "Export a reading every 15 min."
)
TABLE_UNTIMED = Refusal("thermal.table_untimed", "this table has no times, and the pile's others do.")
NO_WIRE_COLUMN = Refusal(
    "thermal.no_wire_column", "each depth and time has several rows, but no column was recognised as the wire."
)
NO_TIME_COLUMN = Refusal(
    "thermal.no_time_column", "each sensor is read several times, but no column was recognised as the time."
)
HEADINGS_OF_DAY = Refusal(
    "thermal.headings_of_day", "the headings could be times of day.", 'Add their dates, or write them as "12.5 h".'
)
BAD_HEADING = Refusal("thermal.bad_heading", "the heading {why}", "{fix}")
TOO_MANY_SENSORS = Refusal(
    "thermal.too_many_sensors", "this names over {most:,} sensors.", "Check which column is the depth."
)
TOO_DEEP = Refusal("thermal.too_deep", "this depth is beyond {most_m:length.0}.", "Check the column's unit.")
COMMENTED_ROW = Refusal("thermal.commented_row", "this row of readings starts with #.", "Delete the row, or the #.")
NO_DEPTH_COLUMN = Refusal("thermal.no_depth_column", "no column was recognised as the depth.")
_UNPLACED = "thermal.sensors_unplaced", "the sensors ({names:list.5}) have no depths."
_NAME_A_TABLE = 'Under [thermal], name a table of each sensor, wire and depth, as in sensors = "sensors.csv"'
NAMED_UNPLACED = Refusal(*_UNPLACED, f"{_NAME_A_TABLE}.", "thermal.sensors")
NUMBERED_UNPLACED = Refusal(
    *_UNPLACED, f'{_NAME_A_TABLE}, or give first_depth and spacing, such as "0.15 m" and "0.3 m".', "thermal.sensors"
)
NONE_LISTED = Refusal(*_UNPLACED, "{table} lists none of them once. Add them.", "thermal.sensors")
NAME_THE_COLUMNS = (
    "These columns could not be placed. Say what each is, in the pile file or once for the job:\n[columns]\n{lines}\n"
    "Each may be time, elapsed (h), wire, sensor, depth (m), elevation (m), temperature (degC), or ignore; or, for one "
    "of several columns of temperatures, such as wire 2 (degC), sensor 7 (degF) or wire 2 at 1.5 m (degC)."
)
NO_TABLE = Refusal("thermal.no_table", "this is no table of temperatures that castwell knows.")
NO_ROW_COLUMNS = Refusal("thermal.no_row_columns", "no column gives the readings' times or depths.")
SHEET_UNREAD = Refusal("thermal.sheet_unread", "no column of this sheet was recognised as temperatures.")
NO_TEMPERATURE_COLUMN = Refusal("thermal.no_temperature_column", "no column was recognised as temperatures.")
BARE_HEADINGS = Refusal(
    "thermal.bare_headings",
    "no column was recognised as temperatures.",
    "For headings that are bare numbers, give depth_unit, or else first_depth and spacing.",
)

# Fibre-optic traces

NO_TRACE = Refusal("trace.unknown", "this is not a trace from Silixa, AP Sensing, Sensornet or Sensortran.")
LEGS_BEYOND = Refusal(
    "trace.legs_beyond",
    "this trace runs from {reach_m:length}, and the legs in `fibre` from {legs_m:length}.",
    key="thermal.fibre",
)
TRACES_TOO_LARGE = Refusal("trace.too_many", "the traces hold over {most:,} readings.", "One every 15 min is enough.")
NO_LEGS = Refusal(
    "trace.no_legs",
    "these are fibre-optic traces, so say under [thermal] which stretches of the fibre run along the cage.",
    "`castwell thermal fibre` suggests the lines.",
    key="thermal.fibre",
)
NO_CHANNEL = Refusal(
    "trace.no_channel",
    "give leg {leg} of the fibre its channel. The traces' are: {channels:list}.",
    key="thermal.fibre",
)
LEG_SPARSE = Refusal("trace.leg_sparse", "the traces have too few points on the leg from {ends_m:length}.")
LEG_SHORT = Refusal(
    "trace.leg_short", "the leg of wire {wire} is too short to reach into the pile.", key="thermal.fibre"
)
TRACE_EMPTY = Refusal("trace.empty", "this trace has no rows.")
TRACE_CUT = Refusal("trace.cut_short", "this trace is cut short, or a row of it is not numbers.", "Leave the file out.")
TRACE_SIZE = Refusal("trace.size", "a trace may have 2 to {most:,} points, and this has {count:,}.")
TRACE_BACKWARD = Refusal(
    "trace.backward", "the distances along the fibre don't increase, so the file is damaged.", "Leave the file out."
)
TRACE_DATE = Refusal("trace.date", "this trace is dated {date}.", "Check the instrument's clock.")
TRACE_LOGS = Refusal("trace.logs", "this holds {count} logs, where one trace is expected in each file.")
TRACE_CURVES = Refusal("trace.curves", "this log has no temperature along a fibre. Its curves are: {names:list.12}.")
XML_TYPE = Refusal("trace.xml_type", "this XML declares a document type or is not plain text, unlike any instrument's.")
XML_TAGS = Refusal("trace.xml_tags", "this XML has over {most:,} tags and attributes.")
XML_ATTRIBUTE = Refusal("trace.xml_attribute", "this XML has an attribute of over {most} characters.")
XML_DAMAGED = Refusal("trace.xml_damaged", "this XML is damaged or cut short ({why}).", "Leave the file out.")
TRACE_UNTIMED = Refusal(
    "trace.untimed", "this trace is cut short, or states no date and time that can be read.", "Leave the file out."
)
TRACE_BINARY = Refusal(
    "trace.binary", "this AP Sensing trace has no temperatures as text.", "Export the traces as XML."
)
TRACE_RAW = Refusal("trace.raw", "this holds raw intensities, and no temperatures.", "Name the BinaryTemp files.")
