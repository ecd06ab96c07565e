"""The words for what any method may find: its limits, its account of the inputs, and the files that it refuses."""

from castwell.core.reasons import doubt, fault, note

LIMIT_BREACHED = fault("limit.breached", "The {name} is {value}, against a limit of {limit}.")
LIMIT_TOO_CLOSE = doubt("limit.too_close", "The {name} is {value}, and may be {other}, against a limit of {limit}.")
LIMIT_UNTESTED = doubt("limit.untested", "The {name} has not been tested against its limit of {limit}. {why}", "{how}")

UNEXPLAINED = doubt(
    "input.unexplained",
    "These {what} were not used, and may belong to this test: {names:list}.",
    "{how} If they don't belong, list them under `set_aside`.",
)
SET_ASIDE = note("input.set_aside", "The engineer set these {what} aside: {names:list}.")
