"""The words for what the shared commands refuse. An error's place is its option."""

from castwell.core.reasons import Refusal

NO_OPTION = Refusal("option.unknown", "this command has no such option.", "Give --help to see them all.")
MISSPELT_OPTION = Refusal("option.misspelt", "this command has no such option.", "Did you mean {near}?")
BARE_OPTION = Refusal(
    "option.bare", "either its value is missing, or this command has no such option.", "Give --help to see them all."
)
OUT_OF_BOUNDS = Refusal("option.out_of_bounds", "{value} is outside {low:g} to {high:g} {unit}.")
REAL_READINGS = Refusal(
    "option.real_readings", "this file exists, and may hold real {what}.", "Give --out, or --overwrite to replace it."
)
NO_FOLDER = Refusal("option.no_folder", "this can't be a job's folder ({why}).")
ONE_OF = Refusal("option.one_of", "give one of {options:list}.")
TOGETHER = Refusal("option.together", "give {one} and {other} together.")
NO_DECIDER = Refusal("option.no_decider", "say who makes this entry.", "Or give the job an `author`.")
NO_OUTCOME = Refusal("option.no_outcome", "no outcome of {pile} is in force.")
NO_HISTORY = Refusal("option.no_history", "there is no history here yet.", "`castwell check` starts one.")
