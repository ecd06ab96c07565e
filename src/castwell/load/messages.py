"""The words for what a load check finds, and for what it refuses."""

from typing import NamedTuple

from castwell.core.reasons import Refusal, doubt, fault, note, scope


class MovementWords(NamedTuple):
    """What the head's movement is called, what the pile did, how it gave way, and the kind of test."""

    noun: str
    moved: str
    gave: str
    test: str


WORDS = {
    "compression": MovementWords("settlement", "settled", "plunged", "Head-down"),
    "tension": MovementWords("uplift", "rose", "pulled out", "Tension"),
    None: MovementWords("movement", "moved", "gave way", "Axial"),
}

SCOPE = scope(
    "load.scope",
    "The verdict covers this pile under loads up to {load_kn:force}{held}. A defect would have shown only if it made "
    "the pile fail or break a limit under those loads.",
)

NEXT_STEP = note(
    "load.next_step",
    "Give the designer the measured resistance. An integrity test would show whether the shaft is whole, and a load "
    "test of a neighbour whether the ground is the cause.",
)

# Failure and the limits
PLUNGE = fault(
    "load.plunge", "The pile {gave} to {moved_mm:movement} under {load_kn:force}. It had to carry {needed_kn:force}."
)
FAILED = fault(
    "load.failed",
    "The pile had moved {moved_mm:movement} at {load_kn:force}, which counts as failure. It had to carry "
    "{needed_kn:force}.",
)
YIELDED = fault(
    "load.yielded",
    "The pile passed Davisson's line at {load_kn:force}, and the test showed only {carried_kn:force} of the proof "
    "load of {proof_kn:force}.",
)
FAILED_BETWEEN = doubt(
    "load.failed_between",
    "The pile held {held_kn:force} and {gave} under {load_kn:force}, so the test does not show whether it can carry "
    "{needed_kn:force}.",
)
FAILED_UNJUDGED = doubt(
    "load.failed_unjudged",
    "The pile failed under {load_kn:force}, and the load that it had to carry is not stated.",
    "Give `working_load` or `proof_load`.",
)
ONE_SIDE_FAILED = doubt(
    "load.one_side_failed",
    "The pile failed on one side of its cell, when the test had shown only {carried_kn:force} of twice its working "
    "load.",
    "Give `proof_load`, if the specification asks for less.",
)
NO_LIMITS = doubt(
    "load.no_limits", "Nothing was judged, because no limits were given.", "Add them under [load.limits]."
)
PROOF_NOT_APPLIED = doubt(
    "load.proof_not_applied", "The test showed {carried_kn:force} of the proof load of {proof_kn:force}."
)
HOLD_TOO_SHORT = doubt(
    "load.hold_too_short",
    "The readings show the proof load held for {held_min:.0f} of the {least_min:minutes} required.",
)
CUT_SHORT = doubt(
    "load.cut_short",
    "The record ends under {load_kn:force}, sooner than the stages before it did, and the pile was not unloaded.",
    "Add the rest of the readings. If the stage was meant to be short, give `proof_load` and `min_hold`.",
)
STILL_MOVING = doubt(
    "load.still_moving",
    "The pile was still moving at {creep_mm_h:creep} when its hold at {load_kn:force} ended.",
    "If the specification allows that, give its `max_creep`.",
)
RATE_ROSE = note(
    "load.rate_rose",
    "The movement quickened during the hold at {load_kn:force}. It reached {peak_mm_h:creep} after "
    "{after_min:minutes}, and ended at {creep_mm_h:creep}.",
)
PAST_DAVISSON = note("load.past_davisson", "The pile passed Davisson's line at {load_kn:force}, below its proof load.")
NO_LIMIT_ON = note("load.no_limit_on", "No limit on {name} was given, so that was not judged.")

WHICH_DIRECTION = doubt(
    "load.which_direction",
    "The test could be in compression or in tension, since {why}.",
    'Give `direction = "compression"` or `direction = "tension"`.',
)
TENSION_TAKEN = note("load.tension_taken", "The test was taken to be in tension, since {why}.")
DIRECTION_DISPUTED = doubt(
    "load.direction_disputed",
    "The test is said to be in compression, but {why}.",
    "Correct `direction`, or say what the column is under [columns].",
)
STEEL_UNKNOWN = note(
    "load.steel_unknown",
    "The elastic line is that of the uncracked pile, so a cracked pile crosses it early.",
    "Give `steel_area` to allow for the lengthening of the steel.",
)

# A specified schedule
AS_SPECIFIED = note("load.as_specified", "The test was run as specified by {name}, in {count} stages.")
STAGES_MISSED = doubt(
    "load.stages_missed",
    "These stages of {name} were not applied: {stages:list.8}.",
    'If the engineer accepts that, list each under `set_aside`, as in "stage 4".',
)
STAGE_SHORT = doubt(
    "load.stage_short",
    "Stage {number} was held for {held_min:.0f} of the {least_min:minutes} specified.",
    'If the engineer accepts that, list "stage {number}" under `set_aside`.',
)
STAGE_UNSETTLED = doubt(
    "load.stage_unsettled",
    "Stage {number} ended with the pile moving at {rate_mm_h:creep}, where {most_mm_h:creep} was specified.",
    STAGE_SHORT.advice,
)
STAGE_UNTIMED = doubt(
    "load.stage_untimed",
    "Stage {number} has too few timed readings to show that it ran as specified.",
    STAGE_SHORT.advice,
)
STAGES_DEPART = doubt("load.stages_depart", "Another {count} stages were not run as specified.")
STAGE_NOT_APPLIED = doubt("load.stage_not_applied", "The stage was not applied in full.")
DEPARTURE_ACCEPTED = note(
    "load.departure_accepted", "The engineer accepted that {stages:list} did not run as specified."
)
STAGES_ADDED = note("load.stages_added", "The test has stages that {name} does not: {loads:list.8}.")
STAGES_EXCUSED = note(
    "load.stages_excused", "The pile failed, so these stages could not run as specified: {stages:list.8}."
)

# Why a limit was not tested
LOAD_NOT_REACHED = doubt("load.not_reached", "The test's curve ends at {load_kn:force}.")
NOT_UNLOADED = doubt("load.not_unloaded", "The pile was not read after unloading.")
UNLOADED_FROM_MORE = doubt(
    "load.unloaded_from_more", "The pile was unloaded only from {load_kn:force}, beyond the load that it had to carry."
)
HEAD_NOT_LOADED = doubt("load.head_not_loaded", "A bidirectional test does not load the head.")
NO_TIMED_HOLD = doubt(
    "load.no_timed_hold", "The hold at {load_kn:force} has too few timed readings, or lasted under {least_min:minutes}."
)

# The record against physics
_UNITS = "Check the units in the headings and the keys. If they are right, set `units_confirmed = true`."
TOO_STIFF = doubt(
    "load.too_stiff",
    "The pile moved {moved_mm:movement} under {load_kn:force}, which is what only {length_m:length} of its concrete "
    "would shorten. Soil can't hold a pile so stiffly.",
    _UNITS,
)
OVERSTRESSED = doubt(
    "load.overstressed",
    "The load of {load_kn:force} is a stress of {stress_mpa:stress} on the pile, which can bear about "
    "{strength_mpa:stress}.",
    _UNITS,
)
FAR_BEYOND = doubt(
    "load.far_beyond", "The largest load, {load_kn:force}, is {times:.1f} times the {name} load that is stated.", _UNITS
)
SLOW_STAGES = doubt("load.slow_stages", "By the record's times, a usual stage lasted {hours:hours}.", _UNITS)
LOOSE_LIMIT = doubt(
    "load.loose_limit",
    "The limit of {limit_mm:movement} is more than the {failure_mm:movement} at which the pile has failed.",
    _UNITS,
)
UNITS_CONFIRMED = note("load.units_confirmed", "{what} The engineer confirmed the units.")
_DIALS = "The dials differ: {low} moved {low_mm:movement}, and {high} moved {high_mm:movement}."
DIALS_DISAGREE = doubt(
    "load.dials_disagree", _DIALS, "Find out which is wrong, and list it under `set_aside`, or correct its unit."
)
DIALS_DIFFER = note("load.dials_differ", _DIALS + " A limit on movement must hold for the larger too.")
TELLTALE_OUTRUNS = doubt(
    "load.telltale_outruns",
    "The telltale {name} moved {moved_mm:movement}, and the point that was loaded only {loaded_mm:movement}.",
    "Check that the columns are not swapped, or list the telltale under `set_aside`.",
)
RECOVERED_TOO_MUCH = doubt(
    "load.recovered_too_much",
    "When the load came off, the pile came back {moved_mm:movement} beyond where it began.",
    "Check whether a dial was reset, or its reference beam moved, and correct the readings.",
)
_LOADS = "The {used} gave {used_kn:force}, where the {other} gave {other_kn:force}."
LOAD_READS_HIGH = doubt(
    "load.load_reads_high", _LOADS, "Check both calibrations, and list the wrong column under `set_aside`."
)
LOADS_DIFFER = note("load.loads_differ", _LOADS + " The {used} was used.")
OVER_REACTION = doubt(
    "load.over_reaction",
    "The largest load, {load_kn:force}, is more than the reaction's capacity of {reaction_kn:force}.",
    _UNITS,
)
CALIBRATION_LAPSED = doubt(
    "load.calibration_lapsed",
    "The calibration of {instrument} ran out on {until}, before the test on {tested}.",
    "Have it calibrated again, and give the new certificate.",
)
REMARK_OF_MISHAP = doubt(
    "load.remark_of_mishap",
    'The remark on {place} says "{text}".',
    'If the readings allow for that, or it does not matter, list "{place}" under `set_aside`.',
)
REMARK_OF_FAILURE = doubt(
    "load.remark_of_failure",
    'The remark on {place} says "{text}", and the readings show no failure.',
    'Add any readings that are missing. If the pile did not fail, list "{place}" under `set_aside`.',
)
LOWER_CELL_CLOSED = note(
    "load.lower_cell_closed",
    "In {count} readings the lower cell passed on a load that was not read. The middle length does not use them.",
)

# What was assumed in reading
TOTAL_USED = note("load.total_used", "Of two columns of settlement, the total was used.")
RESULT_ROWS = note("load.result_rows", "Rows of results were left out: {count}, the first on {place}.")
SUMMARY_SHEET = note("load.summary_sheet", "The movements in {name} only sum up the readings, and were not used.")
MEAN_OF_DIALS = note("load.mean_of_dials", "The movement is the mean of {count} dials.")
DIAL_LOST = note(
    "load.dial_lost",
    "Dial {name} is stuck or unread in {count} rows, from {place}. There it was taken to move as the others did.",
)
NO_ZERO = note("load.no_zero", "The first reading is under load, so movements are taken to count from zero before it.")
SEATING_LOAD = note(
    "load.seating_load",
    "The readings count from those under the first, small load, which was taken for a seating load.",
)
ROWS_UNREAD = note("load.rows_unread", "Rows with no movement were left out: {count}, the first on {place}.")
FROM_PRESSURE = note("load.from_pressure", "The load is the jack's pressure {how}.")
CELL_UNREAD = note(
    "load.cell_unread", "The load cell is unread in {count} rows, from {place}. There the {other} stood in for it."
)
BLANK_LOAD = note("load.blank_load", "A blank load was taken as the one above it, first on {place}.")
STRAINS_EMPTY = note("load.strains_empty", "The columns of strains in {name} are empty.")
BARRETTE = note("load.barrette", "The barrette's diameter is taken as that of equal area, {diameter_m:small}.")
CONSTRUCTED = note(
    "load.constructed", "The criteria and the movements are read from the top-down curve by construction."
)

# Stiffness and strain gauges
STIFFNESS_ASSUMED = note(
    "load.stiffness_assumed",
    "The axial stiffness is assumed: {stiffness_mn:stiffness}, from a modulus of {modulus_mpa:stress.0}. Davisson's "
    "line rests on it, and so does any force from a gauge.",
    "Give `axial_stiffness` if it is known.",
)
TANGENT_UNSETTLED = note("load.tangent_unsettled", "The tangent stiffness did not converge: at {level}, {why}.")
STIFFNESS_DIFFERS = note(
    "load.stiffness_differs",
    "The {method} method gives a stiffness of {found_mn:stiffness}, where {used_mn:stiffness} was used.",
)
LOWER_STAGE_ONLY = note(
    "load.lower_stage_only", "The forces from the gauges are those of the stage in which the lower cell was loaded."
)
GAUGES_TWICE = note("load.gauges_twice", "Two tables have {names:list}. The first was used.")
GAUGE_DROPPED = note("load.gauge_dropped", "{gauge} was dropped{partners}: {why}.")
GAUGE_IN_DOUBT = note("load.gauge_in_doubt", "{gauge} is in doubt, and was kept: {why}.")
FORCE_OVER_LOAD = note(
    "load.force_over_load",
    "The force at {names:list} exceeds the load applied: the stiffness is too high, or the level is faulty.",
)
FORCE_GROWS = note(
    "load.force_grows",
    "The force grows away from the load from {names:list}. A gauge, a change of section or residual load may be why.",
)
TELLTALE_DIFFERS = note(
    "load.telltale_differs",
    "The strains sum to {by_strain_mm:movement}, where the telltale {name} gives {by_telltale_mm:movement}. The forces "
    "are therefore less sure.",
)
NO_LEVEL_AT_TOE = note(
    "load.no_level_at_toe", "The gauges did not measure the base: no sound level is near enough to the toe."
)
BASE_OVER_LOAD = note(
    "load.base_over_load", "The gauges did not measure the base: the force at {level} is more than was applied."
)

# The ground and the estimates
SPT_BLANK = note(
    "load.spt_blank",
    "The SPT has no result at {depths:list.8}, which was left out.",
    'If it met refusal, write "R" or "50/75".',
)
SPT_ROWS_EMPTY = note("load.spt_rows_empty", "SPT rows with no depth and no result were left out: {places:list.8}.")
ENERGY_ODD = note("load.energy_odd", "The SPT's energy ratio of {ratio:g} % can't be right, and was not used.")
WHICH_BOREHOLE = note(
    "load.which_borehole", "No SPT was used: there are {count} boreholes ({names:list}).", "Choose one with `borehole`."
)
HEAD_DEPTH = note(
    "load.head_depth", "By their elevations, the pile's head is {depth_m:length} below the top of the borehole."
)
SAND_ASSUMED = note("load.sand_assumed", "The toe is taken to be in sand.", "If it is not, give `toe_soil`.")
NO_SPT_AT_TOE = note(
    "load.no_spt_at_toe", "The borehole has no SPT near the toe, at {depth_m:length}.", "Give a deeper log, or `toe_n`."
)
SHORT_BOREHOLE = note(
    "load.short_borehole", "The borehole ends less than a diameter below the toe, so its last N stands for the rest."
)
REFUSAL_AT_TOE = note(
    "load.refusal_at_toe",
    "The SPT met refusal at the toe. A refusal is scaled to a full drive, and counted as 50 to 100.",
)
NO_GROUND = note(
    "load.no_ground", "The base was not estimated, since the ground is not described.", "Give `spt` or `toe_n`."
)
TOE_IN_ROCK = note(
    "load.toe_in_rock", "The base was not estimated: the toe is in rock, which the load-transfer model does not cover."
)
NO_MODEL_FITS = note(
    "load.no_model_fits",
    "The base was not estimated: no load-transfer model of such a pile follows this curve.",
    "Check the pile's stiffness and its SPT, and say if it is `grouted` or `sleeved`.",
)
UNLIKE_NEIGHBOURS = note(
    "load.unlike_neighbours", "The pile did not behave as the gauges of {names:list} suggest, so they were not used."
)
CURVE_SAYS_LITTLE = note(
    "load.curve_says_little",
    "The curve says little about the base, which may carry anything from {interval_kpa:pressure}. A level of strain "
    "gauges within {within_m:length} of the toe would measure it. {telltale}",
)
TELLTALE_HELPS = "A telltale to the toe would narrow the interval by about {} %."
TELLTALE_NO_HELP = "A telltale alone would not settle it."
NETWORK_DECLINES = note("load.network_declines", "The network gave no estimate of the base: {why}.")

# Refusals of a record
_UNIT, _IN_ORDER = "Check the column's unit.", "Give the readings in the order that they were taken."
NO_RECORD = Refusal("load.no_record", "no file of this test has loads and settlements.", key="load.readings")
TWO_RECORDS = Refusal("load.two_records", "{names} each hold movements.", "Join them into one table, or keep only one.")
TOO_MANY = Refusal("load.too_many", "there are {count:,} {what}, and the limit is {most:,}.")
SHARES_ONLY = Refusal("load.shares_only", "its loads are shares, so give working_load.", key="load.working_load")
SHARES_SMALL = Refusal("load.shares_small", "no load is over 10 % of the working load.", "Write 150 for 150 %.")
NO_RAM_AREA = Refusal(
    "load.no_ram_area", "its load is a jack's pressure.", "Give `ram_area` or `jack_calibration`.", "load.ram_area"
)
CALIBRATION_ODD = Refusal(
    "load.calibration_odd", "a jack's calibration needs two rows, and loads that rise with pressure."
)
CALIBRATION_HALF_ROW = Refusal(
    "load.calibration_half_row", "this row lacks its pressure or its load.", "Fill it in, or delete the row."
)
PAST_CALIBRATION = Refusal(
    "load.past_calibration", "this pressure is over a tenth beyond the jack's calibration.", _UNIT
)
NO_LOAD = Refusal("load.no_load", "this reading has no load.")
NO_READING = Refusal("load.no_reading", "no row has both a load and a movement.")
LOAD_HUGE = Refusal("load.load_huge", "this load is over 1000 MN.", _UNIT)
LOAD_TINY = Refusal("load.load_tiny", "no load is as much as 1 kN.", _UNIT)
LOAD_REVERSED = Refusal(
    "load.load_reversed", "this load has the other sign.", "Give compression and tension as two tests."
)
LOAD_SPIKE = Refusal("load.load_spike", "this load is far above the rest, yet moved the pile no more.")
LOAD_FALLS = Refusal("load.load_falls", "the load only falls from here.", _IN_ORDER)
TIME_ODD = Refusal("load.time_odd", "this time is below zero, or beyond belief.")
HOURS_OR_CLOCK = Refusal(
    "load.hours_or_clock",
    "the times look like hours and minutes with a point between them, and 8.30 h would be read as 8 h 18 min.",
    'Write them as 8:30, under the heading "Time"; or give them in minutes.',
)
NO_HEADER = Refusal("load.no_header", "no row is a header with the columns load and settlement.")
TIME_BACKWARD = Refusal("load.time_backward", "the time runs backward here.", _IN_ORDER)
CLOCK_BACKWARD = Refusal(
    TIME_BACKWARD.code, TIME_BACKWARD.cause, f"{_IN_ORDER} Use a 24-hour clock, and dates if 12 hours passed unread."
)
MOVEMENT_HUGE = Refusal("load.movement_huge", "this movement is over 3 m.", _UNIT)
MOVEMENT_TINY = Refusal(
    "load.movement_tiny",
    "the head moved only {moved_mm:movement.3}, less than the concrete must shorten.",
    "Check the units of the load and the settlement.",
)
NEVER_MOVED = Refusal("load.never_moved", "{what} never moved under load.", "Check the column of its movement.")
NOT_ZEROED = Refusal("load.not_zeroed", "this looks like a dial's own reading.", "Put its reading at no load above it.")
GOES_BACK = Refusal(
    "load.goes_back",
    "the pile seems to move back here, though no load came off.",
    "Give the total movement since the test began, from a reading at no load, and allow for any dial that was reset.",
)
STANDS_STILL = Refusal(
    "load.stands_still",
    "the movement stays at {moved_mm:movement} from {loads_kn:force}.",
    "If the dial reached the end of its travel, delete the rows from there on.",
)
DIALS_EMPTY = Refusal("load.dials_empty", "the dials' columns are empty.")
DIAL_STUCK = Refusal(
    "load.dial_stuck", "{name} barely moved beside the others.", "If it stuck, list it in `set_aside`."
)
NO_CELL_DEPTH = Refusal("load.no_cell_depth", "this is a bidirectional test.", "Give `cell_depth`.", "load.cell_depth")
NO_PLATES = Refusal("load.no_plates", "a bidirectional test needs the columns cell_top and cell_bottom.")
NO_UPPER_CELL = Refusal(
    "load.no_upper_cell",
    "this test has two cells.",
    "Give `cell_depth` and `upper_cell_depth`.",
    "load.upper_cell_depth",
)
NO_TWO_CELLS = Refusal("load.no_two_cells", "a test with cells at two levels needs the columns {names:list}.")
LENGTH_UNTESTED = Refusal("load.length_untested", "no stage loads the {which} length of the pile alone.", "{advice}")
UNDER_WEIGHT = Refusal("load.under_weight", "the cell never lifts the weight above it, {weight_kn:force}.", _UNIT)

# Refusals of a key, a gauge or a borehole
BELOW_TOE = Refusal("load.below_toe", "{what} is not above the toe, at {toe_m:length}.")
WHICH_CELL = Refusal(
    "load.which_cell",
    "stage {number} does not fit the test's cells.",
    'With cells at two levels, give each stage `cell = "lower"` or `cell = "upper"`. Otherwise give none.',
)
SHARE_OF_NOTHING = Refusal("load.share_of_nothing", 'the schedule has a stage of "{formula}".', "Give `{name}`.")
NO_PROOF_LOAD = Refusal("load.no_proof_load", "the limits at the proof load need `proof_load`.")
MODULUS_ODD = Refusal("load.modulus_odd", "this is a modulus of {gpa:.3g} GPa.", "Check the number and its unit.")
NO_SUCH_POINT = Refusal(
    "load.no_such_point",
    "point {number} can't be fitted: the curve has points 1 to {last}, and a fitted one must have moved under load.",
)
NO_POINTS = Refusal("load.no_points", "Keep at least one point.", "A line needs three.")
NO_SUCH_GAUGE = Refusal("load.no_such_gauge", "there is no {name}. The levels are: {levels:list}.")
LEVELS_MEET = Refusal("load.levels_meet", "{a} and {b} have one depth.", "Name a level's gauges {a}A, {a}B and so on.")
NO_SUCH_HOLE = Refusal("load.no_such_hole", 'there is no borehole "{name}". Those in `spt` with SPTs are: {holes}.')
NO_SPTS = Refusal("load.no_spts", "this AGS file has no SPTs: its ISPT group is missing or empty.")
SPT_DEPTH = Refusal("load.spt_depth", "this SPT has no depth from 0 to 1000 m.")
SPT_UNREAD = Refusal("load.spt_unread", '"{text}" is no plain SPT result.', "Write one such as 23, 50/75 mm or R.")
NO_SOIL = Refusal("load.no_soil", "a simulation needs soil at the toe.", "Give `spt` or `toe_n`.")
OUT_OF_RANGE = Refusal("load.out_of_range", "this must be from {low} to {high}.")
FILE_EXISTS = Refusal("load.file_exists", "this file exists.", "Choose another name.")
