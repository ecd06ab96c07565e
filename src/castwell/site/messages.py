"""The words for what concerns a job: its files, its schedule, its record and its reports."""

from castwell.core.reasons import Refusal, doubt, fault, note, scope

_IGNORE = "list it under `ignore` in job.toml"
_SETTLE = f"Put that right, name it in the schedule's column for its test, or {_IGNORE}."

# Why a file was not used. A doubt keeps `clear` from the piles that it may belong to.
FILE_BAD_NAME = doubt("file.bad_name", "{file} was not used: its name has letters that can't be read.", "Rename it.")
FILE_UNREADABLE = doubt("file.unreadable", "{file} was not used: it can't be read ({why}).", _SETTLE)
FILE_LINK = doubt("file.link", "{file} was not used: it is a link to a folder.", f"Copy the files in, or {_IGNORE}.")
FILE_UNLISTED = doubt(
    "file.unlisted", "{file} was not used: this folder can't be opened.", f"Allow that, or {_IGNORE}."
)
FILE_PACKED = doubt("file.packed", "{file} was not used: its files are packed.", f"Unpack it, and {_IGNORE}.")
FILE_MISPLACED = doubt(
    "file.misplaced",
    "{file} was not used: it describes a pile, a pour or limits, but is not among the job's own files.",
    f"Move it to the job's own folder, with a name that ends in .toml, or {_IGNORE}.",
)
FILE_UNKNOWN = doubt("file.unknown", "{file} was not used: it was not recognised as a test's readings.", _SETTLE)
FILE_TWO_METHODS = doubt("file.two_methods", "{file} was not used: it could be {methods} readings.", _SETTLE)
FILE_TWO_PILES = doubt("file.two_piles", "{file} was not used: it could belong to {piles}.", _SETTLE)
FILE_NO_PILE = doubt(
    "file.no_pile",
    "{file} was not used: it names no pile of this job.",
    f"Put its pile's name in its name, add that pile to the schedule, or {_IGNORE}.",
)
FILE_NO_POUR = doubt(
    "file.no_pour",
    "{file} was not used: it may be a pour's log, but names no pour of this job.",
    f"Put its pour's name in its name, give it under [readings] in the pour's file, or {_IGNORE}.",
)
FILE_OTHER_PILE = doubt("file.other_pile", "{file} was not used: it may be of another pile than {pile}.", _SETTLE)
FILE_SAME_CONTENT = doubt("file.same_content", "{file} was not used: {other} has the very same content.", _SETTLE)
FILE_OTHER_READINGS = doubt(
    "file.other_readings", "{file} was not used: {name} names other readings.", f"Add it to those, or {_IGNORE}."
)
FILE_OTHER_SCHEDULE = doubt(
    "file.other_schedule",
    "{file} was not used: it gives another size or limit, too little concrete or a defect for {piles:list.5}.",
    f"Bring that into the schedule or the findings, or give the table as `schedule` in job.toml. Or {_IGNORE}.",
)
FILE_BAD_TABLE = doubt(
    "file.bad_table",
    "{file} was not used: it is a second table of piles, and can't be compared with the job.",
    f"In it, {{cause}} {{advice}} Or {_IGNORE}.",
)
FILE_BAD_FINDINGS = doubt("file.bad_findings", "Findings from another test could not be read.", "{cause} {advice}")
FILE_NO_ROW = doubt(
    "file.no_row",
    "{file} was not used: it gives findings or limits, but for no pile or pour of this job.",
    "Correct the name in it. Limits for all belong in job.toml, or in a specification.",
)
FILE_LIKE_NAME = doubt(
    "file.like_name",
    "{file} gives findings or limits for another pile, but may be meant for this one.",
    "Give its pile's `name` in it.",
)
FILE_OWNER_GONE = doubt(
    "file.owner_gone",
    "{file} was not used: it was given to {name}, which the job lacks.",
    "Give it to another, or correct it under [[job.file]] in job.toml.",
)
_AS_SCHEDULE = "If it is the newer, give it as `schedule` in job.toml."
FILE_MORE_PILES = note(
    "file.more_piles",
    "{file} was not used: it is a second table of piles, and also lists {piles:list.5}.",
    _AS_SCHEDULE,
)
FILE_SAME_PILES = note("file.same_piles", "{file} was not used: it is a second table of the same piles.", _AS_SCHEDULE)
FILE_COPY = note("file.copy", "{file} was not used: it is a copy of {other}.")
FILE_OWN = note("file.own", "{file} was not used: castwell wrote it.")
FILE_NO_TEST = note("file.no_test", "{file} was not used: it holds no test's readings.")
FILES_UNEXPLAINED = doubt(
    "job.unexplained_files",
    "These files were not used, and may belong here: {files:list.5}.",
    "{how}",
)
FILES_SET_ASIDE = note("job.files_set_aside", "The engineer set these files aside: {files:list}.")
MORE_UNUSED = note("job.more_unused", "{count} more files were not used.")
UNTESTED = note("job.untested", "No readings were matched to {piles}.")
OTHER_PILES = note("job.other_piles", "{file} has {what} of piles that this job lacks: {piles:list}.")
FINDINGS_NO_DEPTH = note("job.findings_no_depth", "{file} shows no defect in {piles:list}, but gives no depths.")

# The schedule.
ROW_NO_NAME = note("schedule.no_name", "{file}: {place} names no pile, and was left out.")
ROW_NO_PILE = note("schedule.no_pile", '{file}: {place} ("{text}") is no pile, and was left out.')
SCHEDULE_NOTE = note("schedule.note", "{file}: {note}")
CELL_LEFT_OUT = note("schedule.cell_left_out", '{file}: "{text}" in the column "{heading}" was not used.', "{why}")
COLUMNS_UNUSED = note("schedule.unused_columns", "{file}: These columns were not used: {columns:list}.")
SHEETS_UNUSED = note("schedule.unused_sheets", "{file}: These sheets were not used: {sheets:list}.")
SHEET_OF_PILE = doubt(
    "schedule.sheet_of_pile",
    'The schedule\'s sheet "{sheet}" was not used, and may hold readings of this pile.',
    "Move it to a file of its own, or hide it if it holds none.",
)
COLUMNS_SET_ASIDE = note("schedule.columns_set_aside", "{file}: The engineer set these columns aside: {columns:list}.")
LIMIT_UNKNOWN = doubt(
    "schedule.unknown_limit",
    'The schedule\'s column "{heading}" reads as a limit, but was not understood.',
    'Under [columns] in job.toml, give it the name of a limit, or "ignore".',
)
DEFECT_IN_SCHEDULE = doubt(
    "schedule.tells_of_defect",
    'The schedule\'s column "{heading}" says "{text}", which was not followed up.',
    'Enter that as a finding, with its depth. Or name the column "ignore" under [columns] in job.toml.',
)
_SETTLE_LINE = 'Then take the line out, or write "{key}" = "ignore" under [columns] in job.toml.'
LIMIT_IN_A_LINE = doubt(
    "table.limit_in_a_line",
    '{file}, {place}, reads as a limit, which was not applied: "{text}".',
    f"If it is one, give it in job.toml or a specification. {_SETTLE_LINE}",
)
DEFECT_IN_A_LINE = doubt(
    "table.defect_in_a_line",
    '{file}, {place}, may tell of a defect, which was not followed up: "{text}".',
    f"If it does, enter it as a finding, with its pile and depth. {_SETTLE_LINE}",
)
LINE_SET_ASIDE = note("table.line_set_aside", '{file}, {place}: The engineer set this line aside: "{text}".')
LIMITS_UNTESTED = scope("schedule.untested_limits", "No {method} test was made, so the limits on one were not tested.")
BUILT_SMALLER = note("schedule.built_smaller", "Its {size} as built is {built}, against {design} as designed.")
OVERRIDDEN = note("schedule.overridden", "Its own file gives its {size} as {own}, and the schedule as {row}.")

# One verdict for a pile or a pour.
NO_READINGS = doubt("pile.no_readings", "No readings were matched to this pile.")
TEST_AWAITED = doubt("pile.test_awaited", "The {method} test is planned, but no readings of it were matched.")
TEST_REFUSED = doubt("pile.refused", "{what}: the data could not be used.", "{cause} {advice}")
TEST_FAILED = doubt("pile.failed", "castwell failed on the {method} test, through a fault of its own ({error}).")
STALE_PICKS = doubt(
    "pile.stale_picks", "{what}: the engineer's picks were made on an earlier record.", "Clear them, or pick anew."
)
FOUND_ELSEWHERE = fault("pile.found_elsewhere", "{source}: {what}.")
FINDING_TOO_DEEP = doubt(
    "pile.finding_too_deep", "A finding at {depth_m:length} lies far below the toe.", "Check its depth and its pile."
)
_MISTAKE = "If that was a mistake, such as a file of another pile, withdraw it from the record."
_EARLIER = "An earlier {test}"
RETEST_DIFFERS = doubt(
    "record.retest_differs",
    _EARLIER + " showed this: {found} The retest ({now:list.2}) is clear, and nobody has decided between them.",
    "Accept the pile to rely on the retest, or reject it to rely on the earlier test.",
)
RETEST_ACCEPTED = note("record.retest_accepted", _EARLIER + " showed this: {found} {by} has accepted the retest.")
RETEST_REJECTED = fault("record.retest_rejected", _EARLIER + " showed this: {found} {by} relies on it, not the retest.")
BAD_TEST_STANDS = fault("record.bad_test_stands", _EARLIER + " showed this, and no retest clears it: {found}", _MISTAKE)
SUSPECT_STANDS = doubt(
    "record.suspect_stands", _EARLIER + " showed this, and its readings have gone: {found}", _MISTAKE
)
LIMIT_GONE = doubt(
    "record.limit_gone",
    "An earlier result of this {test} showed this: {found} What it was held against is no longer given.",
    "Give {keys:list} again, or accept the pile without it.",
)
OTHER_NAME = doubt(
    "record.other_name",
    "These readings were checked before under the name {name}, and the record holds a defect under that name.",
    "If it is the same pile, give it that name again, or record the defect under this one. If not, accept the pile.",
)
FINDING_GONE = fault(
    "record.finding_gone",
    "The record holds this from {source}, though the job's files no longer do: {what}.",
    "If it was a mistake, withdraw it from the record.",
)
DOUBT_ACCEPTED = note("record.doubt_accepted", "{doubt} {by} has accepted the pile in that knowledge.")
PILES_GONE = note(
    "record.piles_gone",
    "The history has bad news, an outcome or a decision for names that the job lacks: {names:list}.",
)
LOG_REFUSED = doubt("pour.log_refused", "The pour's log could not be used.", "{cause} {advice}")

# Refusals.
NO_PATH = Refusal("job.no_path", "name a job's folder, a schedule, a pile file or a readings file.")
NO_FOLDER = Refusal("job.no_folder", "there is no such file or folder.")
EMPTY_JOB = Refusal("job.empty", "there is no {wanted} here.", "`castwell init` writes both to start from.")
BARE_FILE = Refusal(
    "job.bare_file", "a bare readings file needs --diameter and --length; or name its pile file instead."
)
TOO_MANY_FILES = Refusal("job.too_many_files", "a job may have {files:,} files, in folders {depth} deep.")
TWO_SCHEDULES = Refusal(
    "job.two_schedules",
    "{one} and {other} could each be the schedule.",
    'Say which under [job] in job.toml: schedule = "{one}".',
    "job.schedule",
)
NAME_TWICE = Refusal("job.name_twice", '{other} has the name "{name}" too.', "Give each its own.", "name")
ONE_NAME = Refusal("job.one_name", "one name can't be given to all the piles of a job.", key="name")
NO_SUCH_PILE = Refusal("job.no_such_pile", 'this job has no pile "{name}".')
ORDER_IN_DOUBT = Refusal(
    "job.order_in_doubt",
    "{one} and {other} seem to be two tests, and their order is in doubt.",
    'Put "{word}" in the name of the later one.',
)
TWO_SPECIFICATIONS = Refusal(
    "job.two_specifications",
    "{one} and {other} could each be the specification.",
    "Say which under [job].",
    "job.specification",
)
NO_SPECIFICATION = Refusal(
    "job.no_specification", 'there is no specification "{name}", here or in {saved}.', key="job.specification"
)
NOT_A_LIMIT = Refusal("job.not_a_limit", "this is no limit that castwell knows. A specification holds only limits.")
JOB_KEY = Refusal("job.key_misplaced", "this key belongs under [job].")
BAD_COLUMNS = Refusal(
    "job.bad_columns", 'write a line for each column, in quotes: "Tiefe" = "depth (m)".', key="columns"
)
HALF_A_WORD = Refusal("job.half_a_word", "give both what the file `holds` ({kinds:list}) and whom it is `of`.")
FINDING_UPWARD = Refusal("finding.upward", "bottom must not be above top. Depth runs down from the pile head.")
FINDING_NO_SHOWS = Refusal(
    "finding.no_shows", "this finding doesn't say what it shows.", 'Write defect, sound or remark in a column "shows".'
)
NO_FINDINGS = Refusal(
    "finding.no_columns",
    "this table has no row of findings.",
    "It needs the columns pile, source, top and shows. If it holds none, list it under `ignore` in job.toml.",
)
SCHEDULE_TOO_LARGE = Refusal("schedule.too_large", "the limit for a table of piles is {limit_mb} MB.")
SCHEDULE_TOO_LONG = Refusal("schedule.too_long", "the table has {rows:,} rows, and the limit is {limit:,}.")
COLUMN_TWICE = Refusal("schedule.column_twice", '"{one}" and "{other}" name the same column.', "Rename one.")
ROW_TWICE = Refusal("schedule.row_twice", '"{name}" is on {other} too.', "Give each pile one row.")
BAD_CELL = Refusal("schedule.bad_cell", 'in the column "{heading}", {cause}')
FORMULA_ERROR = Refusal("schedule.formula_error", '"{text}" is the error of a formula.')
DATE_ORDER = Refusal(
    "schedule.date_order",
    'in the column "{heading}", {cause}',
    "The key is date_order, under [job] in job.toml.",
    "job.date_order",
)
LEVELS_DISAGREE = Refusal(
    "schedule.levels_disagree",
    "the length is {length_m:.4g} m, but the levels of head and toe are {apart_m:.4g} m apart.",
)
NO_MEMORY = Refusal("job.no_memory", "there is not enough memory for the {method} test of {pile}.")
NOT_READINGS = Refusal("job.not_readings", "this is no file of readings.")
UNREADABLE = Refusal("job.unreadable", "the file can't be read ({why}).")

NOT_A_HISTORY = Refusal("history.foreign", "this is not a castwell history.")
NEWER_HISTORY = Refusal("history.newer", "a newer castwell wrote this history.", "Upgrade castwell to open it.")
BAD_HISTORY = Refusal("history.unusable", "the history can't be used ({why}).")
UNWRITABLE_HISTORY = Refusal("history.unwritable", "the history can't be written to.")
DAMAGED_HISTORY = Refusal("history.damaged", 'the history is damaged: it holds a file named "{name}".')
NO_HISTORY = Refusal("history.none", "this needs the job's history, and the job was checked without one.")
NO_NAME = Refusal("record.no_name", "say who makes this entry in the record.")
NO_GROUNDS = Refusal("record.no_grounds", "{pile} is {standing}.", "Give the grounds or the conditions in a comment.")
NO_REASON = Refusal("record.no_reason", "say why the record is changed.")
NO_SOURCE = Refusal("record.no_source", "say how this was confirmed, such as by coring.")
NO_KIND = Refusal("record.no_kind", "say what kind of defect it is, such as a neck.")
NO_DEPTH = Refusal("record.no_depth", "give the defect's depth.")
NO_BOTTOM = Refusal("record.no_bottom", "give the depth down to which the concrete was sound too.")
BAD_DEPTHS = Refusal("record.bad_depths", "the depths must run downward, within the pile.")
RECORDED = Refusal("record.twice", "this outcome of {pile} has been recorded.")
NO_ENTRY = Refusal("record.no_entry", "the record of {name} has no entry {number} in force.")
STILL_IN_FILES = Refusal(
    "record.still_in_files", "entry {number} comes from the job's files, which still hold it.", "Change them first."
)
OTHER_KIND = Refusal("record.other_kind", "entry {number} is no {kind}.")

NOTHING_CHOSEN = Refusal("issue.nothing_chosen", "no pile or pour fits this choice: {chosen}.")
CLOSING_IS_WHOLE = Refusal(
    "issue.closing_is_whole", "a closing report covers the whole job, so choose no piles for it."
)
NO_SIGNERS = Refusal(
    "issue.no_signers",
    "an issued report names its author and its checker.",
    "Give both, here or under [job] in job.toml.",
)
INCOMPLETE = Refusal("issue.incomplete", "the report would lack what can't be read. {problem}")
REVISION_ISSUED = Refusal("issue.revision_taken", 'revision "{revision}" has been issued.', "Give this one another.")
NO_REVISION = Refusal("issue.no_revision", 'no revision "{revision}" has been issued.')
FOLDER_TAKEN = Refusal("issue.folder_taken", "this folder holds another report.", "Choose another.")
MAY_BE_SIGNED = Refusal(
    "issue.may_be_signed", "this file is not as it was issued, and may be signed.", "Choose another folder."
)
REPORT_UNWRITABLE = Refusal(
    "report.unwritable", "the report can't be written ({why}).", "Close it if it is open, or choose another folder."
)
READINGS_CHANGED = Refusal(
    "report.readings_changed", "the {method} readings of {pile} have changed since their check.", "Run it again."
)
LOGO_TOO_LARGE = Refusal("report.logo_too_large", "a logo may have {millions:.0f} million pixels.", key="job.logo")
NO_LOGO = Refusal("report.no_logo", "the logo must be a PNG, JPEG, GIF or BMP picture.", key="job.logo")

# What the app and `castwell init` write.
NOT_EMPTY = Refusal("edit.not_empty", "this folder is not empty.", "Give the example a new one.")
TEXT_CHANGED = Refusal(
    "edit.text_changed", "the file has changed since you opened it.", "Copy your text, and open it again."
)
TEXT_TOO_LONG = Refusal("edit.too_long", "the file would be over its limit of {limit_mb} MB.")
TANGLED = Refusal("edit.tangled", "this can't be written without disturbing the file's other keys.", "Edit it as text.")
NO_TABLE = Refusal("edit.no_table", "this must be a table of keys and values.")
NAME_TAKEN = Refusal("edit.name_taken", 'this job already has the {what} "{name}".', key="name")
TOO_DEEP = Refusal("edit.too_deep", "{depth_m:length} is far below the toe, at {toe_m:length}.", "Check the depth.")
NAMED_ELSEWHERE = Refusal("edit.named_elsewhere", "{where} names this file.", "Take it out there first.")
NO_SUCH_FILE = Refusal("edit.no_such_file", "this file is no longer there, or can't be read.")
UNFIT_NAME = Refusal("upload.unfit_name", "a job can't hold a file with this name.", "Rename it.")
TOO_NESTED = Refusal("upload.too_nested", "a job's folders may be {depth} deep.")
OTHER_HISTORY = Refusal(
    "upload.history", "a history can't be added to a job.", "To work on that job, open its own folder."
)
FOLDER_THERE = Refusal("upload.folder_there", "the job has a folder with this name.", "Rename the file.")
NOT_PLACED = Refusal("upload.not_placed", "the file can't be put in place ({why}).", "Close it if it is open.")
