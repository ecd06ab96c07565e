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
FAILED_ROWS = note("table.failed_rows", "Rows hold only the errors of formulas: {count}, the first on {place}.")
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

# Files
FOLDER = Refusal("file.folder", "this is a folder, where a file is needed.")
NO_FILE = Refusal("file.missing", "there is no such file.")
FILE_TOO_LARGE = Refusal("file.too_large", "the file has {size_mb:.0f} MB, and the limit for its kind is {most} MB.")
EMPTY_FILE = Refusal("file.empty", "the file is empty.")
UNREADABLE = Refusal("file.unreadable", "this can't be read ({why}).")
NO_TEXT = Refusal("file.no_text", "this is not text in UTF-8, UTF-16 or Windows-1252.", "Save it as UTF-8 text.")
UNWRITABLE = Refusal(
    "file.unwritable", "the file can't be written ({why}).", "Close it if it is open, or choose another folder."
)
OUTSIDE = Refusal("file.outside", "this leads outside the job's folder, where the app doesn't go.", "Copy the file in.")
TOO_MANY_FILES = Refusal("file.too_many", "a pile may have {most:,} files of readings, and this gives more.")
EMPTY_FOLDER = Refusal("file.empty_folder", "this folder holds no file of readings ({endings:list}).")
NO_MATCH = Refusal("file.no_match", "no file matches this pattern.")
NO_FONT = note(
    "install.no_font",
    'No font on this computer has the character "{letter}", so figures show a box in its place.',
    "Install a font for that language, and delete matplotlib's list of fonts.",
)

# Keys
KEY_MISSING = Refusal("key.missing", "this key is missing.")
KEY_EMPTY = Refusal("key.empty", "this is empty.")
NEEDS_TABLE = Refusal("key.needs_table", "this must be a table of keys and values.")
NEEDS_LIST = Refusal("key.needs_list", "this must be a list.", "For a list of tables, double the brackets: [[...]].")
KEY_INVALID = Refusal("key.invalid", "{why}")
KEY_MISSPELT = Refusal("key.unknown", "this key is unknown.", 'Did you mean "{near}"?')
KEY_UNKNOWN = Refusal("key.unknown", "this key is unknown.", "The keys here are: {known:list.99}.")
KEY_TWICE = Refusal("key.twice", 'the key "{name}" is given twice.')
NO_FILE_NAME = Refusal("key.no_file_name", 'write a file name in quotes, such as "P001.csv".')
BACKSLASH = Refusal(
    "key.backslash", "in double quotes, a backslash starts a special character.", "Write the path with / instead."
)
OUT_OF_RANGE = Refusal(
    "key.out_of_range", "{value:g} {unit} is outside {low:g} to {high:g} {unit}.", "Check the number and its unit."
)
NESTED = Refusal("toml.nested", "this is not valid TOML: its brackets are nested too deeply.")
BAD_TOML = Refusal(
    "toml.invalid", "`{text}` is not valid TOML ({why}).", 'Text and quantities go in straight quotes: length = "12 m".'
)
BAD_TOML_PATH = Refusal(BAD_TOML.code, BAD_TOML.cause, "Write paths with /.")

# Tables that are refused
IN_COLUMN = 'in the column "{heading}", {cause}'
_AS_ISO = "Write it as 2026-03-02 14:00."
CELL_NO_TIME = Refusal("cell.no_time_of_day", '"{cell}" has no time of day.', _AS_ISO)
CELL_NO_DATE = Refusal(
    "cell.no_date",
    '"{cell}" is not a date with a time.',
    f'{_AS_ISO} For time since the start, put its unit in the heading, as in "time (h)".',
)
CELL_IMPOSSIBLE_DATE = Refusal("cell.impossible_date", '"{cell}" is not a possible date and time.', _AS_ISO)
CELL_OTHER_ORDER = Refusal("cell.other_date_order", '"{cell}" can\'t be read with the {order}, as {source}.', _AS_ISO)
CELL_TWO_DATES = Refusal(
    "cell.two_dates",
    '"{cell}" could be {first} or {second}.',
    'Give the date order, "day_first" or "month_first", or write dates with the year first.',
    key="date_order",
)
CELL_UNIT = Refusal("cell.unit", '"{cell}" can\'t be read: {why}', "{fix}")
PLAIN_NUMBER = Refusal("cell.not_plain", "a plain number is needed.")
NO_UNIT = Refusal(
    "table.no_unit", "no unit is stated.", 'Add it to the heading, as in "{heading} ({unit})".', key="columns"
)
CELL_NO_DURATION = Refusal(
    "cell.no_duration",
    '"{cell}" is no plain time.',
    'Write it as 1:30:00, or end the heading with "(hh:mm)" or "(mm:ss)".',
)
CELL_NO_NUMBER = Refusal("cell.no_number", '"{cell}" is not a number.', "Correct it, or leave the cell empty.")
CELL_TWO_NUMBERS = Refusal(
    "cell.two_numbers", '"{cell}" could be {small:g} or {large:g}.', "Write {small:.4f} or {large:g}."
)
NO_ROWS = Refusal("table.no_rows", "there are no rows below the header.")
MISALIGNED = Refusal(
    "table.misaligned", "the cells don't line up with the header's {count} columns.", "Look for a stray separator."
)
ENDS_IN_A_ROW = Refusal(
    "table.cut_short", "the file ends in the middle of a row.", "Export it again, or delete this line."
)
OPEN_QUOTE = Refusal("table.open_quote", "a quotation mark is never closed, or the line is too long for a table.")
LONG_LINE = Refusal("table.long_line", "this is no table: it has a line of over {most} kB.")
NO_WORKBOOK = Refusal(
    "workbook.damaged", "this is not a workbook, or it is damaged or locked.", "Save it again as xlsx or CSV."
)
FORMULA = Refusal("workbook.formula", "the formula in cell {cell} has no value yet.", "Open the workbook, and save it.")
UNPACKS = Refusal("workbook.too_large", "the workbook unpacks to more than {most} MB.", "Save the table as CSV.")
FAR_CELL = Refusal("workbook.far_cell", "a sheet reaches as far as cell {cell}.", "Save the table alone, or as CSV.")
NO_ROWS_OF_PILE = Refusal("table.other_piles", 'no row is for the pile "{pile}". The piles are: {names:list.20}.')
SEVERAL_SHEETS = Refusal(
    "workbook.several_sheets", "several sheets hold such a table ({names:list}).", "Put the rows on one sheet."
)
NO_HEADER = Refusal("table.no_header", "none of the first {rows} rows is a header with these columns: {names:list}.")
NO_COLUMN = Refusal("table.no_column", 'no column is named "{name}".')
NAME_THE_COLUMNS = (
    'The columns are: {present}. Say which is which under [columns], with lines such as "{own}" = "{ours}".'
)

# The ground
AGS_FIELDS = Refusal("ags.fields", "this row has {count} fields, and its heading {wanted}.")
AGS_QUOTE = Refusal("ags.quote", "a quotation mark is never closed.")
AGS_HEADING_TWICE = Refusal("ags.heading_twice", "the heading {name} stands twice.", "Delete one of its columns.")
NO_STRATA = Refusal(
    "boring.no_strata", "no stratum is described here.", "An AGS file needs its GEOL group.", "boring_log"
)
BAD_STRATUM = Refusal(
    "boring.bad_stratum", "a stratum needs a top from 0 to {deepest_m:length.0}, and a hole may have {most} of them."
)
NO_SUCH_BOREHOLE = Refusal(
    "boring.no_such_hole", 'there is no borehole "{name}". There are: {names:list}.', key="borehole"
)
WHICH_BOREHOLE = Refusal(
    "boring.which_hole", "there are several boreholes: {names:list}.", 'Choose one, as in borehole = "BH1".', "borehole"
)
