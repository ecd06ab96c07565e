"""The sentences of a thermal check. Those about reading its files are in `io.messages`."""

from castwell.core.reasons import Refusal, doubt, fault, note, scope

# What was found

DEFECT = fault("thermal.defect", "{defect}.")
SUSPECT = doubt("thermal.suspect", "Possible {defect}.", "Check this depth with another test.")
SLIGHT = note("thermal.slight", "A slight {defect}. It leaves the cover whole, and is too small to count as a defect.")
UNEXPLAINED = doubt(
    "thermal.unexplained",
    "From {depths_m:length} the readings are {misfit_k:difference} from those of the pile that fits them best. Neither "
    "an ordinary cause nor a usual defect explains them.",
    "Look for heating, cooling or flowing water there, or check this depth with another test.",
)

# What the fit of the whole pile explains

CAUSES = {
    "ground": "a change of ground",
    "truck": "a cooler or later truck",
    "bore": "a wider bore nearby",
    "wire": "a wire that hangs off its depths",
    "cage": "a cage that lies off centre",
    "boulder": "a boulder against the bore",
}
EXPLAINED = note("thermal.explained", "The cool spot from {depths_m:length} needs no defect. It fits {cause}.")
MAYBE_BOULDER = note(
    "thermal.maybe_boulder",
    "The cool spot from {depths_m:length} may also be a boulder against the bore. The readings can't tell which it is.",
    "Compare it with the drilling log.",
)
WIRE_HANGS = note("thermal.wire_hangs", "Wire {wire} hangs {by_m:length.2} {way}. The check allows for that.")
MUDLINE_MOVED = note("thermal.mudline_moved", "The mudline is at {found_m:length}, not {stated_m:length}.")
STEP_MOVED = note(
    "thermal.step_moved",
    "The change of diameter, casing or water level that was stated at {stated_m:length} shows at {found_m:length}.",
    "Check it against the pile's record.",
)
LONGER = note("thermal.longer", "The concrete goes at least {by_m:length} below the stated toe.")
BULGE = note(
    "thermal.bulge",
    "The pile bulges by {extra_m:small} from {depths_m:length}, and takes {volume_m3:volume} more there. This is no "
    "defect.",
)
WARMED_GROUND = note(
    "thermal.warmed_ground",
    "From {depths_m:length} the ground was probably up to {by_k:difference} {way} than elsewhere before the pour.",
    "Look for a main, a tunnel or lost slurry at that depth.",
)
GROUNDWATER = note(
    "thermal.groundwater",
    "From {depths_m:length} the pile cools faster than it would in still ground. Groundwater probably flows there.",
)

# What would settle a breached limit

NEXT_TOO_HOT = note(
    "thermal.next_too_hot", "Have a core from the hottest depth tested for its strength and for delayed expansion."
)
NEXT_TOO_THIN = note(
    "thermal.next_too_thin",
    "Ask the designer whether the cover and the size will do. Near the head, expose the pile and measure them.",
)

# Piles and records that can't be judged

_JUDGE_OTHERWISE = "Judge this pile by its temperature profiles and effective radius, or by another test."
UNTRAINED = {
    name: doubt(f"thermal.untrained_{name.split('_')[0]}", text, _JUDGE_OTHERWISE)
    for name, text in {
        "diameter_m": "The diameter is {value:small}, and the model knows {known:small.0}.",
        "width_m": "The width is {value:length}, and the model knows {known:length}.",
        "thickness_m": "The thickness is {value:small}, and the model knows {known:small.0}.",
        "length_m": "The length is {value:length}, and the model knows {known:length.0}.",
        "wires": "The number of wires round the cage is {value:count}, and the model knows {known:count}.",
        "spacing_m": "The sensors' spacing is {value:small}, and the model knows {known:small.0}.",
        "cover_m": "The cover to the wires is {value:small}, and the model knows {known:small.0}.",
        "interval_h": "The time between readings is {value:.3g} h, and the model knows {known:hours}.",
    }.items()
}
UNTRAINED_FORM = doubt(
    "thermal.untrained_form", "The model was trained only on logged wires round a circular cage.", _JUDGE_OTHERWISE
)
NOTHING_READ = doubt(
    "thermal.nothing_read",
    "No usable reading is left in the time asked for.",
    "Check the cast time, the logger and its wires.",
)
LATE_START = doubt(
    "thermal.late_start",
    "The readings start {start_h:hours} after the pour, too late to see the concrete warm.",
    "Use another test.",
)
TOO_SHORT = doubt("thermal.too_short", "The readings cover only {record_h:hours.1} after the pour.", "Keep logging.")
GAP = doubt(
    "thermal.gap", "The readings have a gap of {gap_h:hours} while the concrete was warming.", "Use another test."
)
NO_FIT = doubt(
    "thermal.no_fit",
    "Too few readings from the buried shaft are left to fit its warming.",
    "Check the logger and the depths.",
)
_WARMED = "The concrete has warmed by only {rise_k:difference} in {end_h:hours}."
NOT_YET_WARM = doubt("thermal.not_yet_warm", _WARMED, "Keep logging.")
NEVER_WARM = doubt("thermal.never_warm", _WARMED, "Check that the wires are in the concrete, and that it has set.")
MISPLACED_LEGS = doubt(
    "thermal.misplaced_legs",
    "On channel {channel} the pile's head shows {offset_m:length} further {way} than was stated, so the legs don't "
    "line up.",
    "Check the distances under `fibre` with `castwell thermal fibre`.",
)
MISFIT = doubt(
    "thermal.misfit",
    "No mix and soil give this pile's temperature history: the best fit is {misfit_k:difference} off.",
    "Check the cast time, the units and the diameter, and whether the pile was heated or cooled.",
)
UNLIKELY_START = doubt(
    "thermal.unlikely_start",
    "The readings imply concrete placed at {placing_c:temperature.0} in ground at {ground_c:temperature.0}, unlike "
    "any that the model knows.",
    "Check the units and the cast time.",
)
WARM_WIRE = doubt(
    "thermal.warm_wire",
    "Wire {wire} peaks {apart_k:difference.0} above the others, all the way down.",
    "If it runs down the axis, name it as `central`.",
)
COOL_WIRE = doubt(
    "thermal.cool_wire",
    "Wire {wire} peaks {apart_k:difference.0} below the others, all the way down.",
    "Check that it lies in the concrete.",
)
SNAPSHOT = doubt(
    "thermal.snapshot",
    "A probe's readings can clear a pile only if they were taken from {known_h:hours} after the pour. These {when}, so "
    "this pile got the effective-radius analysis and no more.",
    "Give the time of the readings, read the pile again, or use another test.",
)
UNLIKELY_PROBE = doubt(
    "thermal.unlikely_probe",
    "No usual mix and ground give this pile's {reading_c:temperature.0} at {time_h:hours} after the pour.",
    "Check the cast time, the units, the diameter and the cement content.",
)
EARLY_SNAPSHOT = doubt(
    "thermal.early_snapshot",
    "The only readings are from {time_h:g} h after the pour, before the concrete has warmed.",
    "Read it again.",
)

# Why a pile with no defect is still not clear

_HEAT = (
    "all over for its size and {mix}: it fits a heat of {heat_kj_kg:specific_heat} of cement, where "
    "{expected_kj_kg:specific_heat} is expected."
)
TOO_WARM = doubt(
    "thermal.too_warm", f"The pile is too warm {_HEAT}", "Check the diameter, the cement content and the units."
)
TOO_COOL = doubt(
    "thermal.too_cool",
    f"The pile is too cool {_HEAT} It may be short of cement or of diameter, or cooled by groundwater.",
    "Check the delivery tickets, the volume placed and the cubes.",
)
BLIND = doubt(
    "thermal.blind", "The working sensors miss {blind_m:length} of the pile.", "Check those depths with another test."
)
SHORT_OF_TOE = doubt(
    "thermal.short_of_toe", "The working sensors stop {short_m:length} above the toe.", "Check it with another test."
)
SHORT_OF_CAGE = doubt(
    "thermal.short_of_cage",
    "The working sensors stop {short_m:length} above the end of the cage.",
    "Check the cage's length and the sensors' depths.",
)
BELOW_TOE = doubt(
    "thermal.below_toe",
    "Sensors reach {deepest_m:length}, below the toe at {toe_m:length}, and were not used.",
    "Check the pile's length and the sensors' depths.",
)
_COULD_MISS = "This record could miss a loss of {at_cage:share} at the cage, or {in_core:share} in the core."
COARSE_SO_FAR = doubt("thermal.coarse_so_far", _COULD_MISS, "Keep logging.")
COARSE = doubt("thermal.coarse", _COULD_MISS, "Use another test, and more wires or a central one in the next pile.")

COPIED_WIRES = doubt(
    "thermal.copied_wires",
    "Wires {wires:list} have the same readings, or the same noise, so they can't be separate wires.",
    "Export each wire's own readings again.",
)
SILENCED = doubt(
    "thermal.silenced",
    "Neighbouring sensors on wire {wire}, from {depths_m:length}, read nothing like concrete and were not used. They "
    "may be faulty, or lie in water or soil.",
    "Check this depth with another test. If the sensors are faulty, list them under `leave_out`.",
)

# Why a limit has not been tested

NO_PEAK = doubt("thermal.no_peak", "A probe's readings don't show the peak temperature.")
PEAK_UNKNOWN = doubt("thermal.peak_unknown", "The record doesn't show whether the peak was read.")
BEFORE_PEAK = doubt(
    "thermal.before_peak",
    "The concrete is still warming, and is forecast to reach {forecast_c:temperature.0}.",
    "Log to {until_h:hours}.",
)
PEAK_NOT_READ = doubt("thermal.peak_not_read", "Nothing was read near the peak, at about {peak_h:hours}.")
WEAK_AT_CAGE = doubt("thermal.weak_at_cage", "The cover may not be sound concrete from {depths_m:length}.")
NO_WIRE_AT_COVER = doubt(
    "thermal.no_wire_at_cover",
    "One wire on the axis can't show the cover to the cage.",
    'Check the cover another way. Then give this pile min_cover = "0 mm", which takes that limit off it.',
)
DEPTHS_NOT_READ = doubt(
    "thermal.depths_not_read", "Nothing was read from {depths_m:length}.", "Check those depths with another test."
)

# What a verdict covers

ASSESSED = scope(
    "thermal.assessed",
    "Assessed from {depths:list}, {when}. In simulated piles, an inclusion "
    "{height_m:length} tall is found nine times in ten if it takes {at_cage:share} of the section {side}, or "
    "{in_core:share} in the core.",
)
BY_WIRES = scope("thermal.by_wires", "until {age_h:hours} after the pour")
BY_PROBE = scope("thermal.by_probe", "by a probe {age_h:hours} after the pour, which sees less than logged wires do")
BELOW_THE_CAGE = scope(
    "thermal.below_the_cage",
    "Below the cage's end at {length_m:length}, one wire is left, and it must take {loss:share}.",
)
BETWEEN_WIRES = scope("thermal.between_wires", "Where a wire is or may be missing, it must take {loss:share}.")
THINNEST_TOE = scope("thermal.thinnest_toe", "A soft toe {thickness_m:length.2} thick would have shown.")
HEAD_UNSEEN = scope(
    "thermal.head_unseen",
    "The head was not assessed: the fibre was taken to enter the pile where it turns warm, which can hide a "
    "defect there.",
)
BASE_UNSEEN = scope("thermal.base_unseen", "The base was not assessed.")
NO_STATED_HEAT = scope(
    "thermal.no_stated_heat", "The mix's heat was not measured, so a weakness of the whole length can't be seen."
)
RADIUS_ONLY = scope(
    "thermal.radius_only", "Only the effective radius was assessed, from {depths:list}. It barely sees the core."
)
RADIUS_LEAVES_OUT = scope("thermal.radius_leaves_out", "The effective radius leaves out {depths:list}.")
LIMITS_LEAVE_OUT = scope(
    "thermal.limits_leave_out", "The limits on radius and cover leave out the dismissed {depths:list}."
)
COVER_TO_THE_BAR = scope(
    "thermal.cover_to_the_bar", "The limit on cover was held against the centre bar. Any cage's cover was not assessed."
)
NOT_ASSESSED = scope("thermal.not_assessed", "No depth could be assessed for defects.")

# Notes and summaries

LATE_SET = note(
    "thermal.late_set", "The concrete lay dormant for {delay_h:hours} longer than usual.", "Check the cast time."
)
DEEPER_TOE = note(
    "thermal.deeper_toe",
    "Sensors reach {deepest_m:length.2}, below the stated toe at {toe_m:length.2}, so the pile was taken to be "
    "{length_m:length.2} long.",
    "Check the pile's length and the sensors' depths.",
)
WIRES_ASSUMED = note(
    "thermal.wires_assumed",
    "Azimuths assume that the {count} wires that were read are all there were.",
    "If not, give `wires`.",
)
WIRES_UNREAD = note(
    "thermal.wires_unread",
    "There are no readings from wire {wires:list.40}.",
    "If it was logged, add its file to `readings`.",
)
COOLER_THAN_PEERS = note(
    "thermal.cooler_than_peers",
    "It runs {cooler_k:difference} cooler than {peers} piles of the same mix and size {when}, allowing for placing "
    "temperature. About {cement:share} less cement would do that; so would a narrower bore, a retarder or groundwater.",
    "Check its delivery tickets, its volume and its cubes.",
)
COOL_PILES = note("thermal.cool_piles", "Cooler than other piles of the same mix and size: {piles:list}.")
NARROWEST = note(
    "thermal.narrowest",
    "The effective radius is least at {depth_m:length}: {radius_m:small}, which is {off:share} {side} the design.",
)
NO_DEFECT = note("thermal.no_defect", "No defect was found.")
OVER_THE_CAGE = note("thermal.over_the_cage", "This covers the cage, down to {length_m:length}, and nothing below it.")
NONE_LEFT = note("thermal.none_left", "No defect was found, other than what the engineer dismissed.")
DEFECT_FOUND = note("thermal.defect_found", "A defect was found.")
DEFECTS_FOUND = note("thermal.defects_found", "{count} defects were found.")
BREACH = note("thermal.breach", "A limit of the specification is breached.")
UNDECIDED = note("thermal.undecided", "This test can neither clear the pile nor show a defect in it.")
UNREAD = note("thermal.unread", "Nothing could be read.")
A_SNAPSHOT = note("thermal.a_snapshot", "This is a snapshot{when}.")
NOT_FILLED = note("thermal.not_filled", "Too little concrete was placed.")
STILL_WARMING = note("thermal.still_warming", "The concrete is still warming: look again at {again_h:hours}.")

# Slender piles, read with their neighbours

_SHARED = "{piles} of {neighbours} neighbouring piles are about as cool at that level"
_CORE_ONE = "Test one of them another way. If it is sound, dismiss this in each pile, or mark the change of ground."
SHARED_GROUND = note(
    "thermal.shared_ground",
    f"The cool spot from {{depths_m:length}} is taken to be the ground. {_SHARED}, and ground explains their readings.",
)
LOGGED_GROUND = note(
    "thermal.logged_ground",
    f"The cool spot from {{depths_m:length}} is taken to be the ground. {_SHARED}, and a change of ground is recorded "
    "there.",
)
SHARED_LOSS = doubt(
    "thermal.shared_loss",
    f"Possible {{defect}}. {_SHARED}. That may be the ground, or they may all have necked in one layer.",
    _CORE_ONE,
)
SHARED_DEFECT = note(
    "thermal.shared_defect", f"The loss from {{depths_m:length}} is too large to be the ground, though {_SHARED}."
)
AS_COOL_AS_A_LOSS = doubt(
    "thermal.as_cool_as_a_loss",
    "From {depths_m:length} the pile is about as cool as {piles} of {neighbours} neighbouring piles, which may have "
    "necked at that level.",
    _CORE_ONE,
)
NOT_SHARED = doubt(
    "thermal.not_shared",
    "A change of ground would explain the cool spot from {depths_m:length}, but none of {neighbours} neighbouring "
    "piles shows one at that level.",
    "Check this depth with another test, and check the heads' elevations.",
)
PILES_IN_GROUND = note("thermal.piles_in_ground", "A cool spot that they share is the ground: {piles:list}.")
PILES_SHARE_LOSS = note("thermal.piles_share_loss", "They share a cool spot that may be a loss: {piles:list}.")

# Spliced cages, and the engineer's overrides

LAPPED = note("thermal.lapped", "Two cages' wires overlap from {depths_m:length}. One sensor was used at each depth.")
SPLICED = note("thermal.spliced", "The wires of spliced cages were joined: {pairs:list.40}.")
UNEVEN_SPLICE = Refusal(
    "thermal.uneven_splice",
    "the upper cage has the wires {upper:list} and the lower one {lower:list}, and nothing says which continues which.",
    "Give the azimuths of all of them.",
    "thermal.azimuths",
)
LEFT_OUT = note("thermal.left_out", "The engineer left out the sensors of {wires}{depths}.")
FROM_DOWN = note("thermal.from_down", " from {depth_m:length} down")
SHIFTED = note("thermal.shifted", "The engineer moved wire {wire} {way} by {by_m:length.2}.")
GROUND_MARKED = note("thermal.ground_marked", "The engineer marked a change of ground at {depth_m:length}.")
DISMISSED = note("thermal.dismissed", "The engineer dismissed any indication{depths}{cap}.")
OVERRULED = scope("thermal.overruled", "Without the engineer's overrides, the verdict is {verdict}.")
NO_SENSOR_THERE = Refusal(
    "thermal.no_sensor_there",
    "there is no sensor to leave out{depths}.",
    "Use the depths in the file.",
    "thermal.leave_out",
)
ALL_LEFT_OUT = Refusal("thermal.all_left_out", "every reading has been left out.", key="thermal.leave_out")

# A concreting log and a boring log

VOLUME_FROM_LOG = note(
    "thermal.volume_from_log",
    "The volume placed was taken from the concreting log: {total_m3:volume}.",
    "If some of that was not placed, give `volume`.",
)
LOG_SHORT = doubt(
    "thermal.log_short",
    "The concreting log has {total_m3:volume}, but {stated_m3:volume} is said to have been placed.",
    "Look for a missing truck, and check `volume`.",
)
LOG_ENDS_APART = note(
    "thermal.log_ends_apart",
    "The concreting log's last truck is {apart_h:hours.1} from the stated end of the pour.",
    "Check the cast time.",
)
ROSE_TOO_FAST = doubt(
    "thermal.rose_too_fast",
    "By the concreting log, {placed_m3:volume} filled the pile from {depths_m:length}, which takes at least "
    "{needed_m3:volume}. The bore may have closed in there.",
    "Check the soundings, or check this depth with another test.",
)
_LOG = "thermal.concreting_log"
ANOTHERS_LOG = Refusal("thermal.anothers_log", 'this is the log of the pile "{name}".', "Name this pile's own.", _LOG)
NO_TRUCKS = Refusal(
    "thermal.no_trucks",
    "no truck has a volume.",
    'A concreting log needs a column such as "volume (m3)" or "cumulative volume (yd3)".',
    _LOG,
)
TOO_MANY_TRUCKS = Refusal(
    "thermal.too_many_trucks", "this pile has {count} trucks, and the limit is {most}.", "Add a column of piles.", _LOG
)
TRUCK_VOLUME = Refusal(
    "thermal.truck_volume",
    "this truck's volume is missing, negative or over {most_m3:volume.0}.",
    "Write 0 for a truck that was sent away.",
)
TRUCK_TEMPERATURE = Refusal(
    "thermal.truck_temperature", "no fresh concrete is at {temperature_c:temperature}.", "Check the column's unit."
)
TRUCK_TIME = Refusal("thermal.truck_time", '"{text}" is not a time of day.', "Write one such as 14:35 or 2:35 pm.")

# Refusals

CAGE_TOO_WIDE = Refusal(
    "thermal.cage_too_wide",
    "the cage doesn't fit a shaft {diameter_m:small} across.",
    "Check its cover or cage_diameter.",
    "thermal.cover",
)
NO_COVER = Refusal(
    "thermal.no_cover",
    "the cover to the wires is not given.",
    'Give it, as in cover = "100 mm", or their cage_diameter. Call a lone wire on the axis "centre".',
    "thermal.cover",
)
CAGE_TOO_LONG = Refusal(
    "thermal.cage_too_long",
    "the cage is {cage_m:length} long, and the pile {pile_m:length}.",
    "Check both.",
    "thermal.cage_length",
)
NO_POSITION = Refusal(
    "thermal.no_position",
    "nothing says where wire {wires:list.40} is in this panel.",
    'Give each from the centre, as in positions = {{ 1 = ["-1.2 m", "0.3 m"] }}.',
    "thermal.positions",
)
OUTSIDE_THE_PANEL = Refusal(
    "thermal.outside_the_panel",
    "wire {wires:list.40} lies outside the {section}.",
    "Positions run from its centre: first along the width, then across the thickness.",
    "thermal.positions",
)
POSITIONS_IN_ROUND = Refusal(
    "thermal.positions_in_round",
    "positions are for a panel, and this pile is round.",
    "Give its cover, and any azimuths.",
    "thermal.positions",
)
TOO_MANY_WIRES = Refusal("thermal.too_many_wires", "the readings name {count} wires, and the limit is {most}.")
NO_SUCH_WIRE = Refusal("thermal.no_such_wire", 'no wire is called "{wire}". The readings have {wires:list.40}.')
NO_AZIMUTH = Refusal("thermal.no_azimuth", "azimuths has no entry for wire {wires:list.40}.", key="thermal.azimuths")
MORE_WIRES = Refusal(
    "thermal.more_wires", "wires = {count}, but the readings have {wires:list.40}.", key="thermal.wires"
)
OUTSIDE_THE_PILE = Refusal(
    "thermal.outside_the_pile",
    "the sensors lie from {sensors_m:length}, but the pile runs from {pile_m:length}.",
    "Depth counts down from the head: check its sign and unit, and the pile's length.",
    "length",
)
OUTSIDE_THE_TIME = Refusal(
    "thermal.outside_the_time",
    "the readings run from {record_h:hours} after the pour, and only the first {last_h:hours} tell anything.",
    "Check the cast time.",
    "cast",
)
NO_MIX = Refusal("thermal.no_mix", "no mix can be fitted to this pile. {why}")
MIX_BEFORE_PEAK = Refusal(
    "thermal.mix_before_peak", "the record stops before the peak, too early to tell Qmax.", "Log to {again_h:g} h."
)
MIX_NEEDS_CEMENT = Refusal(
    "thermal.mix_needs_cement",
    "Qmax is per kilogram of cement.",
    'Give [concrete] cement = "380 kg/m3", or the like.',
    "concrete.cement",
)
BAD_REFINEMENT = Refusal("thermal.bad_refinement", "the refinement must be between {least:g} and {most:g}.")
DEFECT_BELOW_TOE = Refusal("thermal.defect_below_toe", "a defect lies below the toe at {toe_m:g} m.")
TOO_MUCH_TO_SIMULATE = Refusal(
    "thermal.too_much_to_simulate", "that is over {most:,} readings.", "Lengthen the interval or the spacing."
)
PLAN_UNTRAINED = Refusal("thermal.plan_untrained", "the model knows a {name} of {known:small.0}, not {value:small}.")
PLAN_IMPOSSIBLE = Refusal(
    "thermal.plan_impossible",
    "the cover can be at most a third of the diameter or thickness, and the readings must reach 12 h or more.",
)
PLAN_SECTION = Refusal("thermal.plan_section", "give a pile's diameter, or a panel's width and thickness.")
PLAN_UNTRAINED_FORM = Refusal(
    "thermal.plan_untrained_form", "this model was trained only on logged wires round a circular cage."
)
SEVERAL_READINGS = Refusal(
    "thermal.several_readings", "this pile's readings are several files, and one table is written.", "Give --out."
)
MIX_EXISTS = Refusal("thermal.mix_exists", "this file exists.", "Choose another, or give --overwrite.")
MIX_FROM_PILE_ALONE = Refusal(
    "thermal.mix_from_pile_alone", "a pile's mix is fitted from its pile file alone.", "Leave out the other options."
)
NOT_A_PNG = Refusal("thermal.not_a_png", "name a file that ends in .png.")
TRACES_UNDESCRIBED = Refusal(
    "thermal.traces_undescribed", "name a pile file, or the traces with --length and --diameter."
)
