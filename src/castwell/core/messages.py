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
