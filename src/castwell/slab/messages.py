"""The words for what is found in a pour, and for input that is refused."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from castwell.core.display import say
from castwell.core.reasons import Refusal, doubt, fault, note, scope

if TYPE_CHECKING:
    from castwell.slab.physics.crack_width import Bars

LIMIT_NAMES = {
    "peak_temperature": "peak temperature",
    "difference": "core to surface difference",
    "cracking": "chance of cracking",
    "crack_width": "crack width",
    "steel": "least steel",
    "frost": "risk of frost",
}
CURVE = (
    "The chance of cracking comes from a published curve (Japan Concrete Institute, 2008), not from cracks that "
    "castwell's authors observed."
)
EVEN_CHANCE = "The published method lets stress reach strength, which is about an even chance of cracking."
PREDICTED = {
    "pass": "The pour as planned meets every limit, with the model's measured error allowed for.",
    "marginal": "The prediction breaks no limit, but leaves doubt.",
    "fail": "The pour as planned is predicted to fail.",
}
FORECAST = {
    "pass": "The forecast from them meets every limit, with its error allowed for.",
    "marginal": "The forecast from them breaks no limit, but leaves doubt.",
    "fail": "The forecast from them is that the pour will fail.",
}
MEASURED = {
    "pass": "The readings meet the limits so far.",
    "marginal": "The readings break no limit, but leave doubt.",
    "fail": "The readings show that the pour has failed.",
}


def chance(probability: float) -> str:
    if probability < 0.001 or 0.99 < probability < 1:
        return "under 0.1 %" if probability < 0.5 else "over 99 %"
    return f"{round(100 * probability, 1 if probability < 0.1 else 0):g} %"


def joined(words: Iterable[str]) -> str:
    """Distinct words as "a, b and c"."""
    *first, last = dict.fromkeys(words)
    return f"{', '.join(first)} and {last}" if first else last


def bars_in_words(bars: "Bars") -> str:
    layers = f"{bars.layers} layers of " if bars.layers > 1 else ""
    spacing = f", {say(bars.spacing_m, 'small')} apart" if bars.spacing_m else ""
    size = say(bars.diameter_m, "small", 0 if say(1, "small").endswith("mm") else 2)
    return f"{layers}{size} bars in each face{spacing}, under {say(bars.cover_m, 'small')} of cover"


# A change that would pass
CHANGE = "{doing}. This aims at the {aims}."
KEEP_ON = "keep the {covers} on until day {day}"
INSULATE = "add {thickness} of blanket ({added}) to the {faces}"
INSULATE_NOW = "add {thickness} of blanket ({added}) to the {faces} within two hours"
PLACE_AT = "place at {placing}"
LESS_BINDER = "use {binder} of binder, if a trial shows the strength"
BLEND = "use {share} of {kind} in {binder} of binder, if a trial shows the strength"
IN_LIFTS = "place in {count} lifts of {height}, {days} days apart"
PIPES = "lay {diameter} pipes {spacing} apart, in circuits of {length} that each take {flow} of water at {inlet}"
REINFORCE = "hold cracks to {width} with {bars}"

# The input
NO_POUR = Refusal("slab.no_pour", "name a pour file, or describe the pour. This lacks, for example: {options}")
NO_HEAT = Refusal(
    "slab.no_heat", 'give the binder content, as in binder = "340 kg/m3", or its 28-day heat.', key="concrete.binder"
)
NO_COLUMN = Refusal("slab.no_column", "no column or option gives the {name}.")
NO_COLUMNS = Refusal("slab.no_columns", "the table lacks the columns {names:list}.")
COLUMNS_NOT_USED = note("slab.columns_not_used", "These columns were not used: {names:list}.")
BAD_CELL = Refusal("slab.bad_cell", "{name} is {value}, and must be {wanted}.")
TOO_MANY_ROWS = Refusal("slab.too_many_rows", "this has {rows:,} rows, and the limit is {most:,}.")
NAME_TAKEN = Refusal("slab.name_taken", 'another pour is called "{name}", and its report would be replaced.')
OUT_IS_INPUT = Refusal("slab.out_is_input", "this is an input.", "Give --out another name.")
NOT_A_FOLDER = Refusal("slab.not_a_folder", "this is a file, where a folder is needed.")
BAD_SEED = Refusal("slab.bad_seed", "this must be from 0 to 2147483647.")
NO_COVER = Refusal("slab.no_cover", "there is nothing to strip.", "Give formwork or insulation too.", "cover")
NO_SUCH_FACE = Refusal(
    "slab.no_such_face",
    "this {shape} meets the air only at its {faces}.",
    'Name those faces, as in "{face}".',
    "cover.faces",
)
OFF_BEFORE_ON = Refusal("slab.off_before_on", "this cover goes on at {on_h:g} h, so it must come off later than that.")
OFF_BEFORE_LAST_LIFT = Refusal(
    "slab.off_before_last_lift",
    "the covers come off before the last lift is placed, at {placed_h:age}.",
    "Their `off` counts from the start of the first lift.",
)
NOT_WEATHER = Refusal("slab.not_weather", "this is not an EPW or TMY3 weather file as it was downloaded.")
BAD_WEATHER_VALUE = Refusal(
    "slab.bad_weather_value", '"{value}" is not a number.', "Use the file as it was downloaded."
)
NO_WEATHER_THEN = Refusal(
    "slab.no_weather_then",
    "this has no air temperatures for the start of the pour, on {day}.",
    "Check the `start`, or give the weather as a forecast.",
    "start",
)
WEATHER_FILLED = note(
    "slab.weather_filled", "The weather file lacks the {name} for {hours} hours, which are filled in from those nearby."
)
WEATHER_LACKS = note("slab.weather_lacks", "The weather file has no {name}, so {instead} is taken.")
WEATHER_ENDS = note(
    "slab.weather_ends",
    "The weather file ends {after_h:age} after the start. Its last day carries on, so a later winter is left out.",
)
NOT_PUBLISHED = Refusal(
    "slab.not_published",
    "the published method covers only a slab on soil in one lift, without pipes, and with air and concrete from 0 to "
    "50 °C.",
)
NO_SUCH_METHOD = Refusal("slab.no_such_method", 'the method is "default" or "published", not "{method}".')
OUTSIDE_SURROGATE = Refusal("slab.outside_surrogate", "outside the surrogate's range: {why}")
NO_LIMIT_TO_LEARN = Refusal(
    "slab.no_limit", "no heat passes in this slab, which the surrogate can't say.", "Run `castwell slab limit`."
)
DAMAGED_SURROGATE = Refusal("slab.damaged_surrogate", "this surrogate is damaged.", "Run `castwell slab study` again.")

# The allowed heat
NO_HEAT_PASSES = note("slab.no_heat_passes", "No heat passes: whatever the binder, the limit on the {name} is broken.")
LESS_FAILS = note("slab.less_fails", "Less heat than {heat_mj_m3:heat} fails too.")
PLACED_COLD = note(
    "slab.placed_cold", "The concrete is placed colder than the ground or air, which warm its faces first."
)
UNBOUNDED = note("slab.unbounded", "No limit was found: {heat_mj_m3:heat}, more than any concrete gives, still passes.")
TOO_LEAN = note(
    "slab.too_lean",
    "That is too little binder for structural concrete. Change the covers, the kind of binder or the pour.",
)
FREEZES_AT_LIMIT = note(
    "slab.freezes_at_limit", "Even at this heat the young concrete freezes, so the pour fails. Add covers or heating."
)
COVERED_LONG = note(
    "slab.covered_long", "A mix at this limit stays covered for long.", "Give a stripping time to get its own limit."
)
OUTSIDE_PAPER = note("slab.outside_paper", "The published limit is outside the range that its paper studied.")

# The prediction
WILL_FREEZE = fault("slab.will_freeze", "The concrete is predicted to freeze at {time_h:age}, while it is young.")
DAILY_STRESS = doubt(
    "slab.daily_stress",
    "Hour by hour, stress near the faces of the young concrete reaches {ratio:ratio} times the strength at "
    "{time_h:age}.",
)
NEVER_STRIPPED = doubt(
    "slab.never_stripped",
    "The pour meets the limits only while it stays covered. No day within {days} days is safe for stripping.",
)
STRIP_DAY = note("slab.strip_day", "The {covers} may come off on day {day}, as far as temperature and cracking go.")
NO_STRIP_DAY = note("slab.no_strip_day", "No day for taking off the {covers} lets this pour pass as it stands.")
LEFT_ON = note("slab.left_on", "The prediction leaves the {covers} on.")
SHALLOW_CRACKS = note(
    "slab.shallow_cracks",
    "At {time_h:age}, the daily cycle of the weather takes stress near the faces to {ratio:ratio.1} times the "
    "strength. Shade or cover the faces against shallow cracks.",
)
NOT_COOLED = note("slab.not_cooled", "The core has not cooled after three years, where the analysis ends.")
NO_CHANGE = note(
    "slab.no_change",
    "No change that was tried passes: of the covers, the placing temperature, the binder, the steel, lifts or pipes. "
    "Consider joints, a slip layer under the member, or other limits.",
)
NOTHING_NOW = note(
    "slab.nothing_now",
    "No change to the covers brings this pour within its limits. Tell the engineer now. Keep the covers on, cool any "
    "concrete that is still to be placed, and give any pipes more or colder water.",
)
OTHER_FACE = note(
    "slab.other_face",
    "The {face} has no sensor and is not judged, but its difference from the core reaches {difference_k:difference}, "
    "above the limit. Cover it, or give it a sensor.",
)
_STEEL = (
    "each face needs {needed_mm2_m:steel} of steel, so that the bars don't yield at a crack. It has {has_mm2_m:steel}."
)
TOO_LITTLE_STEEL = fault("slab.too_little_steel", "As predicted, " + _STEEL)
MAYBE_TOO_LITTLE_STEEL = doubt("slab.maybe_too_little_steel", "With the model's error allowed for, " + _STEEL)
BARS_FOUND = note("slab.bars_found", "The crack width needs {bars}, and the plan takes these.")
NO_SPACING = note(
    "slab.no_spacing",
    "No spacing of these bars is enough, so the closest is taken.",
    "Give a larger `bar`, or more `layers`.",
)
BARS_NEEDED = note("slab.bars_needed", "These bars are enough at a spacing of {spacing_m:small} or less.")
WIDTH_NOT_CHANCE = note(
    "slab.width_not_chance",
    "The bars control the cracks, so their width is judged, and the limit on the chance of cracking is not.",
)
WATER = note(
    "slab.water",
    "The water runs until the concrete is {off_h:age} old, and leaves at up to {outlet_c:temperature}. The core then "
    "rebounds by {rebound_k:difference}.",
)
WATER_SHOCK = note(
    "slab.water_shock",
    "The core is up to {gap_k:difference.0} warmer than the water at the inlet. Stress round a pipe is not calculated: "
    "start the water as soon as concrete covers the pipes, and don't restart it cold.",
)

# The forecast
FORECAST_PEAK = note(
    "slab.forecast",
    "Fitted to the readings, the peak is {peak_c:temperature} at {time_h:age} (90 %: {interval_c:temperature}).",
)
FORECAST_STRIPPING = note("slab.forecast_stripping", "The day to strip lies from day {first} to day {last} (90 %).")
POOR_FIT = note(
    "slab.poor_fit",
    "No likely mix and covers follow the readings, which the best fit misses by {misfit_k:difference}. So the plan's "
    "own prediction is judged.",
    "Check the mix, when each cover went `on` and came `off`, and where the sensors are.",
)
WILL_REACH = note(
    "slab.will_reach",
    "Warning: the {name} may reach its limit at {time_h:age}, which is {left_h:age} after the last reading.",
)

# The scope
PLAN_ONLY = scope("slab.scope.predicted", "This is a prediction for the first {until_h:age}. No readings were judged.")
SO_FAR = scope(
    "slab.scope.so_far",
    "The readings so far run to hour {until_h:.0f}, {stage}. What follows is predicted.",
)
LOGGED_TO_THE_END = scope(
    "slab.scope.complete", "The readings run to hour {until_h:.0f}, when temperature control could end."
)
FACES_NOT_LOGGED = scope(
    "slab.scope.faces", "No sensor is logged on the {faces}, so the difference there is only predicted."
)

# The readings
BEFORE_THE_PEAK = note("slab.before_the_peak", "The core has not passed its peak.")
UNDER_CONTROL = note("slab.under_control", "The pour is still under temperature control.")
NO_SURFACE = doubt(
    "slab.no_surface",
    "No surface sensor was logging beside the core's.",
    'Name one under `[readings]`, as in surface = "T2".',
)
LIFT_NOT_LOGGED = doubt(
    "slab.lift_not_logged",
    "Lift {lift} is in place, and no sensor in its core is logged.",
    "Put the lift's number in its sensors' names, as in \"core {lift}\", or give their `heights`.",
)
NO_SUCH_HEIGHT = Refusal(
    "slab.no_such_height",
    '"{name}" is no sensor in the concrete, or its height is above the top. The log has: {names:list.20}.',
    key="readings.heights",
)
GAP = doubt(
    "slab.gap",
    'The sensor "{sensor}" has no readings from {from_h:age} to {to_h:age}.',
    "Add the missing readings, or list the sensor under `set_aside` if it has failed.",
)
SPARE = note(
    "slab.spare", 'The sensor "{sensor}" has no readings from {from_h:age} to {to_h:age}. "{spare}" stands in for it.'
)
FROZEN = fault(
    "slab.frozen",
    'The sensor "{sensor}" fell below freezing at {time_h:age}, while the concrete was young, and reached '
    "{lowest_c:temperature}.",
)
LATE_FROST = doubt(
    "slab.late_frost",
    'The sensor "{sensor}" fell below freezing at {time_h:age}, before the concrete had a week\'s maturity, and '
    "reached {lowest_c:temperature}.",
    "Inspect that face.",
)
_WIRING = "Check which sensor is which, their unit, and the `start` of the pour."
WARMER_THAN_CORE = doubt(
    "slab.warmer_than_core",
    'The sensor "{sensor}" is {by_k:difference} warmer than the core on average, while the cement heats the core.',
    _WIRING,
)
COLDER_THAN_AIR = doubt(
    "slab.colder_than_air",
    'The surface sensor "{sensor}" is {by_k:difference} colder than the air on average, while the core is warm.',
    _WIRING,
)
SAME_AS_CORE = doubt(
    "slab.same_as_core",
    "The surface is never more than {found_k:difference} colder than the core, where {expected_k:difference} is "
    "predicted. Its sensors may lie too deep.",
    _WIRING,
)
NEVER_WARMS = doubt(
    "slab.never_warms",
    "The core has warmed by only {found_k:difference}, where at least {expected_k:difference} is predicted. The "
    "sensor may not be in the core, or the concrete may not be hardening.",
    _WIRING,
)
UNLIKE_PLACING = doubt(
    "slab.unlike_placing",
    "The core reads {found_c:temperature} at {time_h:age}, which concrete placed at {placing_c:temperature} "
    "does not explain.",
    "Check the `placing_temperature`, the log's unit, and the `start` of the pour.",
)
OTHER_WEATHER = doubt(
    "slab.other_weather",
    "The air averaged {found_c:temperature} over the last day, and the prediction takes {expected_c:temperature}.",
    "Bring `[weather]` up to date, or check the air sensor.",
)
ABOVE_PREDICTION = doubt(
    "slab.above_prediction",
    "The {name} reached {found}, against {expected} predicted. Don't rely on the prediction.",
)
RUNNING_AWAY = doubt(
    "slab.running_away",
    'At the sensor "{sensor}", the {name} is rising faster than predicted. At this pace it reaches its limit at '
    "{time_h:age}. Check the covers and any pipes now.",
    "If a cover was taken off, give its `off`.",
)
COLD_FACE = doubt(
    "slab.cold_face",
    'In the day after {time_h:age}, the sensor "{sensor}" was colder than the planned covers explain. The prediction '
    "doesn't allow for that.",
    "Give each cover's true `on` and `off`, and log the air.",
)
NO_AIR = note("slab.no_air", "Whether control may end can't be told without a day of readings from an air sensor.")
_ABOVE_AIR = "At {time_h:age} the core is {above_k:difference} above the last day's mean air, and "
CONTROL_MAY_END = note("slab.control_may_end", _ABOVE_AIR + "has met the temperature rule for ending control.")
CONTROL_GOES_ON = note("slab.control_goes_on", _ABOVE_AIR + "must stay under control.")

# Reading a pour's log
HOW_TO_USE_SENSORS = "List each as `core`, `surface` or `air` under `[readings]`."
SCREENED = note("slab.screened", 'Readings of "{name}" that were error codes or lone spikes were left out: {count}.')
_OR_SET_ASIDE = "Check the sensor. If it has failed, list it under `set_aside`."
DEAD_SENSOR = doubt("slab.dead_sensor", 'The sensor "{name}" has no usable reading.', _OR_SET_ASIDE)
STUCK_SENSOR = doubt(
    "slab.stuck_sensor",
    'The sensor "{name}" seems stuck: it reads {value_c:temperature} from {first_h:age} to {last_h:age}.',
    _OR_SET_ASIDE,
)
STUCK_AIR = note(
    "slab.stuck_air",
    'The sensor "{name}" reads {value_c:temperature} from {first_h:age} to {last_h:age}, which was left out.',
)
FAILED_SENSOR = doubt(
    "slab.failed_sensor", 'The sensor "{name}" has given nothing but error codes since {time_h:age}.', _OR_SET_ASIDE
)
NO_TIMES = Refusal(
    "slab.no_times",
    'the table needs a column "time" of clock times, or "time_h" of hours since the start.',
    key="columns",
)
NO_START = Refusal(
    "slab.no_start",
    "these are clock times, so the pour needs a start.",
    "Give it as start = 2026-03-02T07:00:00.",
    "start",
)
YEARS_LATER = Refusal("slab.years_later", "this reading is years after the start.", "Check the start and the dates.")
NO_SUCH_SENSOR = Refusal(
    "slab.no_such_sensor", 'no sensor is called "{name}". The log has: {names:list.20}.', key="readings"
)
NO_CORE = Refusal(
    "slab.no_core",
    'no sensor is called "core". The log has: {names:list.20}.',
    'Name it under [readings], as in core = "T1".',
    "readings.core",
)
NO_CORE_READINGS = Refusal(
    "slab.no_core_readings",
    "the core has no readings after the start of the pour.",
    "Check the start and the dates.",
    "start",
)
TOO_MANY_SENSORS = Refusal("slab.too_many_sensors", "this has {count} sensors, and the limit is {most}.")
