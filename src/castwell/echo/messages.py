"""The words of every reason, note and error of an echo test."""

from castwell.core.reasons import Refusal, doubt, fault, note, scope

NEXT_TOO_SHORT = note(
    "echo.next_too_short",
    "Compare the length with the rig's record. A parallel seismic test, or a core through the toe, would settle it.",
)

# The record
REMEDIES = {
    "clipped": "lower the gain or strike more gently",
    "double hit": "let the hammer rebound clear of the head",
    "inconsistent": "grind the head to sound concrete and bed the sensor firmly",
    "no blow": "check the sensor, its cable and the trigger, and record from before the impact",
    "left out": "no blow is left to read",
}
NO_GOOD_BLOW = doubt("echo.no_good_blow", "The record is {what}, test again{share}: {remedy}.")
SCATTERED = doubt("echo.scattered", f"The blows don't agree with each other. Test again: {REMEDIES['inconsistent']}.")
DISSENT = doubt(
    "echo.dissent",
    "The blows disagree. Alone, blows {blows:list} show this: {shown}",
    "Are all of one test of this pile?",
)
LEFT_OUT_SHOWS = note("echo.left_out_shows", "Alone, the blows that the engineer left out show this: {shown}")
ENDS_EARLY = doubt(
    "echo.ends_early", "The record ends {end_ms:.1f} ms after the impact. Test again, recording {wanted_ms:.0f} ms."
)
NOISY = doubt("echo.noisy", "The record is noisy. Test again with more blows, and with the plant nearby stopped.")
BLUNT = doubt("echo.blunt", "The impact lasts too long for this pile. Test again with a lighter or harder hammer.")
UNKNOWN_SIGNAL = doubt(
    "echo.unknown_signal",
    "The record could be acceleration or velocity.",
    'Say which, as in signal = "velocity" or --signal velocity.',
)
UNTRAINED = doubt(
    "echo.untrained",
    "The {name}, {value}, is outside the {known} that the model knows. Have the trace read by an engineer.",
)
FEW_BLOWS = doubt("echo.few_blows", "Only {blows} of the {least} blows that are specified were good. Test again.")
REJECTED = note("echo.rejected", "Blows not used: {causes}.")
ONE_BLOW = note("echo.one_blow", "With one blow, a second hit of the hammer can't be told from an echo.")
SIGNAL_INFERRED = note(
    "echo.signal_inferred",
    "The signal was taken to be {signal}, from the impact's shape.",
    "If it isn't, give `signal`.",
)
YOUNG = note("echo.young", "The concrete was only {days:.1f} days old, so its wave may be slow and its echoes weak.")
OVERRIDES = note("echo.overrides", "Set by the engineer: {what}.")

# The length
SHORT = fault(
    "echo.short",
    "The pile ends, or is broken through, at {length_m:length} ({interval_m:length}). "
    "Its {design_m:length} would need a wave speed of {speed_m_s:speed}.",
)
LATE_TOE = doubt(
    "echo.late_toe",
    "The toe's echo is late: the pile is {length_m:length} long, or its wave speed is only {speed_m_s:speed}. "
    "Check its log, and the concrete's strength.",
)
FAINT_TOE = doubt(
    "echo.faint_toe", "The toe's echo is too faint to be sure of. More blows or a heavier hammer may bring it out."
)
NO_TOE = doubt("echo.no_toe", "No toe echo is visible, so the length is unproven and the deeper shaft unseen.", "{how}")
HOW_TO_SET_DEPTH = "If a test of the upper shaft will do, give `required_depth` or `required_diameters`."
TOE_EXPECTED = note(
    "echo.toe_expected",
    "This pile is only {diameters:.0f} diameters long, so a set depth can't stand in for its toe's echo.",
)
MAY_BE_SHORT = doubt(
    "echo.may_be_short",
    "The pile may be short or broken, but no echo shows it for certain. Check it with another test.",
)
NO_DESIGN_LENGTH = doubt(
    "echo.no_design_length",
    "No design length is given, so this echo could be from a break.",
    "Give the pile's length, or a min_length.",
)
OFF_DESIGN = doubt(
    "echo.off_design",
    "The echo gives a length of {length_m:length} ({interval_m:length}), against a design of {design_m:length}. "
    "That would need a wave speed of {speed_m_s:speed}.",
    "Check the pile's log, or calibrate the wave speed on a pile of known length.",
)
KNOWN_MISFITS = doubt(
    "echo.known_misfits",
    "The length of {design_m:length} is given as known, but it would need a wave speed of {speed_m_s:speed}, where "
    "{usual_m_s:speed} is to be expected. So the pile sets no wave speed, for itself or for the site.",
    "Check its length. If this concrete really carries such a wave, give `wave_speed`.",
)
SPEED_DISPUTED = doubt(
    "echo.speed_disputed",
    "The design length of {design_m:length} would need a fast wave, of {speed_m_s:speed}, and the site's piles of "
    "known length give no speed that can be trusted.",
    "Check the lengths that are marked as known.",
)
NO_SPEED = note("echo.no_speed", "The length is given as known, but no plain toe measures the wave speed.")
ODD_SPEED = doubt(
    "echo.odd_speed",
    "The stated wave speed of {speed_m_s:speed} is outside the {usual_m_s:speed} of sound concrete.",
    "Check `wave_speed` and its unit.",
)

# The shaft
NECK = fault("echo.neck", "{neck}.")
POSSIBLE_NECK = doubt("echo.possible_neck", "Possible {neck}. Check this depth with another test.")
NECK_NOT_NEEDED = doubt(
    "echo.neck_not_needed",
    "Possible {neck}. A wave model matches the trace without it, so the ground or a bulge may have made this echo. "
    "Check this depth with another test.",
)
GENTLE_LOSS = doubt(
    "echo.gentle_loss",
    "The fitted wave model shows a {neck}. A soft layer can look alike. Check these depths with another test.",
)
SHALLOW_ECHO = doubt(
    "echo.shallow_echo",
    "Ringing, the hammer's own push, or a shallow reflector at {top_m:length}. Strike with a lighter or harder "
    "hammer, or expose the head and look at it.",
)
BLIND = doubt("echo.blind", "A neck could be missed at any depth. Test again with more blows and a harder hammer.")
ODD_RINGING = doubt(
    "echo.odd_ringing",
    "{ringing} A head of this size rings at another frequency. Look at the head, and the sensor's bed.",
)
RINGING = note(
    "echo.ringing", "{ringing} A head of this size does ring so; look at it if trimming may have cracked it."
)
OSCILLATION = note("echo.oscillation", "{ringing}")
BULGE = note("echo.bulge", "A {bulge}. A bulge is no defect.")
DESIGNED_STEP = note("echo.designed_step", "The echo from {top_m:length} is the design's change of diameter.")

# The engineer's picks
OVERRULED = note("echo.overruled", "castwell found {found}. The engineer reads {instead}{reason}.")
NO_REASON = doubt(
    "echo.no_reason",
    "castwell found {found}. The engineer reads {instead}, and gives no reason.",
    "Give the pick a `reason`, or the toe a `toe_reason`.",
)

# A site's piles together
_SHARED = "{piles} of {neighbours} neighbours show the same echo at {place}{layer}."
SHARED_GROUND = note(
    "echo.shared_ground", f"The echo from {{top_m:length}} is the ground. {_SHARED} A wave model needs no loss there."
)
SHARED_LOSS = doubt(
    "echo.shared_loss",
    f"Possible {{neck}}. {_SHARED} It may be the ground or a casing's end, but piles also neck together in a soft "
    "layer. Check one of them with another test.",
    "If the piles are wider above this depth, give that as a [[segment]].",
)
SHARED_BULGE = note("echo.shared_bulge", f"The bulge at {{top_m:length}} goes with the ground. {_SHARED}")

# What the verdict covers
ASSESSED = scope(
    "echo.assessed",
    "The shaft was assessed from {depths_m:length}. In simulations, a neck {tall_m:length} tall shows there nine times "
    "in ten if it takes {loss:share} of the impedance. A loss that tapers over many metres can be missed.",
)
REQUIRED_SEEN = scope(
    "echo.required_seen",
    "Down to the required {depth_m:length}, a neck of that height shows if it takes {loss:share}. "
    "A milder one can be missed.",
)
NOT_ASSESSED = scope("echo.not_assessed", "No depth was assessed well enough to rule out a neck.")
SHORTFALL = scope("echo.shortfall", "A shortfall of {shortfall_m:length} would have shown.")
LENGTH_KNOWN = scope("echo.length_known", "The length was given as known, and not tested.")
LENGTH_UNVERIFIED = scope("echo.length_unverified", "The length was not verified.")
NO_PLAIN_TOE = doubt("echo.no_plain_toe", "No plain toe echo was seen.")
NOT_REACHED = doubt(
    "echo.not_reached",
    "Below {depth_m:length} at the slowest wave speed, a neck's echo could be too weak to find, or was not recorded.",
    "More blows or a heavier hammer may reach deeper.",
)
NOT_READ = doubt("echo.not_read", "The record can't be relied on.")
NOT_SIZED = doubt("echo.not_sized", "Not every neck could be found and sized.")

# The pile file
NO_LENGTH_TO_KNOW = Refusal(
    "echo.no_length_to_know", "the length is marked as known, but the pile has none.", "Give it.", "length"
)
NEEDS_REASON = Refusal("echo.needs_reason", "give your reason, for the report.")
NO_SUCH_BLOW = Refusal("echo.no_such_blow", 'there is no blow "{name}". The blows are {blows:list}.')
TOE_AFTER_END = Refusal("echo.toe_after_end", "the record ends {end_ms:.1f} ms after the impact.", key="echo.toe")
TOE_IN_IMPACT = Refusal("echo.toe_in_impact", "this time lies within the impact itself.", key="echo.toe")
PICK_OUTSIDE = Refusal("echo.pick_outside", "a {kind} must lie {where}.", key="echo.pick")
NOT_MOTION = Refusal("echo.not_motion", 'write a velocity or an acceleration, such as "0.5 mm/s" or "2 g", not {text}.')
MANY_FILES = Refusal("echo.many_files", "these are {count} files, and the limit for one pile is {most}.")
BELOW_TOE = Refusal("echo.below_toe", "a defect lies below the toe at {length_m:length}.")
SENSOR_OFF_HEAD = Refusal("echo.sensor_off_head", "on this head, the sensor must be {allowed_m:small} from the hammer.")
MANY_READINGS = Refusal("echo.many_readings", "the readings name many files.", "Give --out.")

# Any record
_AGAIN, _INTERVAL = "Export the record again.", "echo.sample_interval"
MANY_BLOWS = Refusal("echo.many_blows", "a pile's blows are limited to {blows}, with {samples:,} samples in all.")
BAD_RATE = Refusal(
    "echo.bad_rate",
    "this is no pile record: it has a sample every {step_ms:.3g} ms, and a hammer blow needs one every {least_ms} "
    "to {most_ms} ms.",
    "If its times are wrong, give sample_interval.",
    _INTERVAL,
)
FEW_SAMPLES = Refusal("echo.few_samples", "this is no pile record: it has only {count} samples.")
NOT_FINITE = Refusal("echo.not_finite", "some samples are not finite numbers.", _AGAIN)
UNLIKE_FILES = Refusal("echo.unlike_files", "its sampling rate or its signal differs from that of {first}.")
SCALED_TWICE = Refusal(
    "echo.scaled_twice", "its columns state their units.", "Delete signal_scale and force_scale.", "echo.signal_scale"
)
OTHER_SIGNAL = Refusal("echo.other_signal", 'signal is "{stated}", but the unit is that of {found}.', key="echo.signal")
SOME_FORCES = note("echo.some_forces", "Only some of the files hold the hammer's force, so no force was used.")
LAST_BLOW_CUT = note("echo.last_blow_cut", "A blow that the end of the file cuts short was left out.")

# Instruments' files
DAMAGED = Refusal("echo.damaged", "this {form} file is damaged or cut short.", "Copy or export it again.")
COMPRESSED = Refusal("echo.compressed", "this WAV file is compressed, which blurs echoes.", "Record it as PCM.")
NO_CHANNEL = Refusal("echo.no_channel", "there is no channel {channel}: the file has {count}.", key="echo.channel")
SILENT = Refusal("echo.silent", "this is no pile record: the sensor's channel is silent.")
WHICH_CHANNEL = Refusal(
    "echo.which_channel",
    "the file has {count} different channels.",
    "Give the sensor's as channel, and the hammer's, if any, as force_channel.",
    "echo.channel",
)
SAMPLE_FORMAT = Refusal(
    "echo.sample_format", "{form} samples of format {number} can't be read.", "Export integers or floats."
)
TWO_INTERVALS = Refusal(
    "echo.two_intervals",
    "its headers disagree on the time between samples: {steps_us:list} µs. Every depth depends on it.",
    'Give the true one as sample_interval, such as "20 us".',
    _INTERVAL,
)
DEAD_TRACES = note(
    "echo.dead_traces", "The file marks these traces as dead or auxiliary, and not as blows: {traces:list}."
)
NO_SETTING = Refusal("echo.no_setting", "the header doesn't give {name}.", _AGAIN)
PET_EDITED = Refusal("echo.pet_edited", "PET writes whole numbers.", "Export the record again, and don't edit it.")
MISCOUNTED = Refusal("echo.miscounted", "{what} has {count} {of}, where the header says {stated:.0f}.", _AGAIN)
BLOWS_MISSING = note("echo.blows_missing", "The file holds only {count} of the {stated} blows that its header lists.")
ZBL_SIZE = Refusal("echo.zbl_size", "a ZBL export must have from 1 to {most:,} samples and lines.")
SNC_PAIRS = Refusal("echo.snc_pairs", "each trace needs both its t_ and its s_ column.")
MIXED_RATES = Refusal(
    "echo.mixed_rates", "its traces have different sampling rates.", "Save one pile's blows in a file."
)

# Tables of blows
NO_BLOW_COLUMN = Refusal(
    "echo.no_blow_column", "no column holds a blow.", "Name the columns time_ms, blow_1, blow_2 and so on.", "columns"
)
FORCE_COUNT = Refusal(
    "echo.force_count", "there are {blows} blows but {forces} force columns.", "Give each blow its own."
)
MIXED_SIGNALS = Refusal(
    "echo.mixed_signals", "the columns mix velocity, acceleration or signals of no stated kind.", "Keep one."
)
LOST_SAMPLE = Refusal("echo.lost_sample", "a sample is missing.", "Export the record again, or delete its column.")
UNEVEN = Refusal(
    "echo.uneven", "the times don't rise in even steps.", "Look for a lost row, or give sample_interval.", _INTERVAL
)
NO_TIME = Refusal(
    "echo.no_time", "no column holds the time.", 'Add one, or give sample_interval, such as "20 us".', _INTERVAL
)
NOT_TIME = Refusal("echo.not_time", 'the column "{name}" is no time.', "Add one, or give sample_interval.", _INTERVAL)
NO_TIME_UNIT = Refusal(
    "echo.no_time_unit", "the time has no unit.", 'Head its column "time_ms", or give sample_interval.', _INTERVAL
)
TIME_UNIT = note(
    "echo.time_unit", "The time has no unit, and was read in {unit}: the only one that suits a pile record."
)
UNNAMED_BLOWS = note("echo.unnamed_blows", "No heading names a blow, so each column but the time was taken as one.")
HOW_TO_NAME_BLOWS = 'If they are blows, name them under [columns], as in "North" = "blow 7".'
COLUMNS_CUT = note("echo.columns_cut", "Some columns end early, so all were cut to {count} samples.")

# The site's classifier
FEW_PEAKS = Refusal(
    "echo.few_peaks", "most of these spectra have under {peaks} peaks.", "Ask for fewer, or use a harder hammer."
)
NO_NAME = Refusal("echo.no_name", "the pile's name is missing.")
NO_RECORD = Refusal("echo.no_record", "no record was given for pile {pile}.")
TWO_LABELS = Refusal("echo.two_labels", 'pile {pile} is labelled both "{first}" and "{second}".')
NO_LABEL = Refusal(
    "echo.no_label", "no pile has a label.", 'Write one, such as "sound"; "none" and "-" count as empty.'
)
NOTHING_TO_LEARN = Refusal(
    "echo.nothing_to_learn", "pile {pile} has no good blow to learn from.", "Test it again, or drop its label."
)
UNLIKE_PILE = Refusal("echo.unlike_pile", "pile {pile} can't be learnt with the others: {why}.")
NO_REFERENCE = Refusal("echo.no_reference", 'the reference pile, "{pile}", is not among the labelled piles.')
FEW_TO_LEARN = Refusal("echo.few_to_learn", "a classifier needs at least 3 good blows to learn from.")

# The commands
NO_LABELS = Refusal("echo.no_labels", "give piles and their --labels, or a job's folder as --confirmed.")
NO_PILES = Refusal("echo.no_piles", "name a pile file, a folder of them, or a record.")
NO_CLASS = Refusal("echo.no_class", "no pile is confirmed as sound throughout, or as having a defect.")
NO_OUTCOME = Refusal(
    "echo.no_outcome", "no pile here has both an echo test and an outcome.", "Record one with `castwell confirm`."
)
