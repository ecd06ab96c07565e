"""The words for what any method may find: its limits, its account of the inputs, and the files that it refuses."""

from castwell.core.reasons import Refusal, doubt, fault, note

LIMIT_BREACHED = fault("limit.breached", "The {name} is {value}, against a limit of {limit}.")
LIMIT_TOO_CLOSE = doubt("limit.too_close", "The {name} is {value}, and may be {other}, against a limit of {limit}.")
LIMIT_UNTESTED = doubt("limit.untested", "The {name} has not been tested against its limit of {limit}. {why}", "{how}")

UNEXPLAINED = doubt(
    "input.unexplained",
    "These {what} were not used, and may belong to this test: {names:list}.",
    "{how} If they don't belong, list them under `set_aside`.",
)
SET_ASIDE = note("input.set_aside", "The engineer set these {what} aside: {names:list}.")

_PLACED = (
    "The concrete placed is {placed_m3:volume}, which is {share:share} of the {design_m3:volume} that the pile holds"
)
_CHECK_VOLUME = "Check the delivery tickets, the volume's unit, and the pile's diameter and length."
VOLUME_SHORT = fault("volume.short", _PLACED + ". That can't fill it.", _CHECK_VOLUME)
VOLUME_LOW = doubt("volume.low", _PLACED + ". Part of it may be narrow or empty.", _CHECK_VOLUME)
VOLUME_OVER = doubt("volume.over", _PLACED + ". Concrete may have run into a cavity.", _CHECK_VOLUME)

# Piles
NO_ZONE = Refusal(
    "pile.no_zone", '"{name}" is not a time zone.', 'Write one such as "Europe/London" or "America/Chicago".'
)
TWO_SECTIONS = Refusal("pile.two_sections", "give either a diameter or, for a barrette, both width and thickness.")
BAD_NAME = Refusal("pile.bad_name", "a name is one line of at most {most} characters.")
NO_TIME_OF_DAY = Refusal(
    "pile.no_time_of_day", "write the date and time at which the pour ended as 2026-03-02T14:00:00, not {value}."
)
LAYER_TOP = Refusal("pile.layer_top", "give a layer either its top or its top_elevation.")
LAYER_NEEDS_HEAD = Refusal(
    "pile.layer_needs_head",
    "a layer is given by its elevation, so give the pile's head_elevation too.",
    key="head_elevation",
)
SEGMENT_UPWARD = Refusal("pile.segment_upward", "bottom must be deeper than top. Depth runs down from the pile head.")
SEGMENT_BELOW_TOE = Refusal(
    "pile.segment_below_toe", "segment {number} ends at {bottom_m:g} m, below the toe at {toe_m:g} m.", key="segment"
)
SEGMENTS_OVERLAP = Refusal(
    "pile.segments_overlap", "segments {first} and {second} overlap.", "Describe each depth once.", "segment"
)
VOLUME_UNLIKELY = Refusal(
    "pile.volume_unlikely",
    "concrete.volume is {placed_m3:.3g} m3, but the pile holds {design_m3:.3g} m3.",
    "Check the units.",
    "concrete.volume",
)
NO_LENGTH = Refusal(
    "pile.no_length", "pile {name} has no length.", 'Give one, as in length = "12 m" or --length "12 m".', "length"
)
NOT_ROUND = Refusal("pile.not_round", "this is a barrette, and the {method} model was trained on round piles only.")
NO_HEAD_LEVEL = Refusal(
    "pile.no_head_level",
    "this test gives its head_elevation, so give the pile's own head_elevation too.",
    key="head_elevation",
)
HEAD_UNLIKELY = Refusal(
    "pile.head_unlikely", "head_elevation puts the tested head {lost_m:g} m below the pile's.", "Check both."
)
TESTED_EARLY = Refusal("pile.tested_early", "tested ({tested}) is before the pile was cast ({cast}).")
NO_TABLE = Refusal("pile.no_table", "there is no [{name}] table.")
TABLE_TWICE = Refusal("pile.table_twice", "this table is given twice.")

# Descriptions
KEY_TOO_DEEP = Refusal("toml.too_deep", "a dotted key may have {most} parts, and this has more.")

# Tables
REMARKS = note("table.remarks", "Remarks were left out: {count}, the first on {place}.")
DATE_ORDER = note("table.date_order", 'Dates were read with the {order}: "{example}" is on {date}.')
OTHER_NAME = note("table.other_name", 'The readings name their pile "{name}".')

# Loggers' clocks
SAME_CLOCK = note(
    "clock.same_offset",
    "The times state their offset from UTC ({hours:+g} h), and the cast time was taken to be on the same clock.",
    "If it is not, give the site's timezone.",
)
NO_REPEAT = note(
    "clock.no_repeat",
    "The clocks in {zone} went back at {place}, but no time repeats there.",
    "If the logger's clock did not change, leave the timezone out.",
)
CLOCKS_WENT_BACK = note(
    "clock.went_back", "The clock went back an hour at {place}, and later times were moved on by one."
)
MIDNIGHT = note(
    "clock.midnight", "Midnight is written under the day that has ended, first on {place}, and was read so."
)
SKIPPED_TIME = Refusal(
    "clock.skipped",
    "clocks in {zone} skipped this time.",
    "If the logger's clock did not change, leave the timezone out.",
    "timezone",
)
TIME_OF_DAY = Refusal(
    "clock.time_of_day",
    '"{heading}" could be the time of day or the time since the pour.',
    'Add a column of dates or, under [columns], write "{heading}" = "elapsed"; or "ignore", for a snapshot.',
    "columns",
)

# Loggers' tables
HALF_ROW = note(
    "log.half_row",
    "The file ends in the middle of a row, on {place}, which was left out.",
    "If that row is whole, put a line break after it.",
)
CUT_SHORT = doubt("log.cut_short", HALF_ROW.text, f"Export the record again. {HALF_ROW.advice}")
TOTALS = note("log.totals", "The rows that sum the table up, from {place}, were left out.")
UNIT_IN_TITLE = note("log.unit_in_title", "Temperatures were read in {unit}, as the title above the table says.")
COMMON_DATE_ORDER = note(
    "log.date_order", "Dates were read with the {order}, the only order that suits all the tables."
)
REPEATS = note("log.repeats", "Identical repeated readings were merged: {count}.")
OTHER_SHEETS = note("log.other_sheets", "These sheets of {file} were not used: {names:list.20}.")
HOW_TO_USE_SHEETS = "Give them the headings of the other sheets, or save each as a file of its own."
NO_TEMPERATURES = Refusal("log.empty", "there are no temperatures here.")
NO_TEMPERATURE_UNIT = Refusal(
    "log.no_unit",
    'in the column "{heading}", no unit of temperature is stated.',
    'Add it to the heading, or give temperature_unit = "degC" or "degF".',
    "temperature_unit",
)
SAME_COLUMN = Refusal(
    "table.same_column", '"{first}" and "{second}" name the same column.', "Rename or ignore one.", "columns"
)
READING_LACKS = Refusal("log.reading_lacks", "a temperature has no {what}.", "Fill it in on every row.")
RIVAL_SHEETS = Refusal(
    "log.rival_sheets",
    'the sheets "{first}" and "{second}" both hold {label}.',
    "If they are of different piles or pours, name each after its own. If not, put their rows on one sheet.",
)
TWO_READINGS = Refusal(
    "log.two_readings",
    "this sensor reads {now_c:temperature.2} here and {other_c:temperature.2} on {there}, at the same time.",
    "Delete one of them. {fix}",
)
GIVE_THE_ZONE = "If the clocks went back, give the site's timezone."
TWO_INSTRUMENTS = Refusal(
    "log.two_instruments",
    "this and {other} give the same sensors different readings over the same hours.",
    "Name only this test's files, and give each wire or sensor its own label.",
)
