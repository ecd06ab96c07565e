"""The words of sharing."""

from castwell.core.reasons import Refusal, note

NO_OUTCOMES = Refusal(
    "share.no_outcomes",
    "no pile of this job has a confirmed outcome.",
    "Record one with `castwell confirm`, or name the piles that you want to share.",
)
NOTHING_TO_SHARE = Refusal("share.nothing", "the pile {pile} has no test that can be shared.")
FILE_EXISTS = Refusal("share.file_exists", "this file exists already.", "Choose another name, or delete it.")
TOO_MUCH = Refusal(
    "share.too_much", "this is more than a shared file may hold: {what}.", "Share fewer piles in each file."
)
DAMAGED = Refusal("share.damaged", "this is not a whole file from `castwell share`: {why}.")
NEWER = Refusal(
    "share.newer", "this file has format {found}, and this castwell reads format {known}.", "Install a later castwell."
)
NO_FILES = Refusal("share.no_files", "this folder holds no file from `castwell share`.", "Their names end in .zip.")

LEFT_OUT = note("share.left_out", "{pile}: The {method} test is not shared, as {why}.")
OTHER_VERDICT = note(
    "share.other_verdict",
    "{pile}: The shared {method} test is {shared}, where the job has {original}. It is judged alone and with the "
    "shipped model, so its neighbours and any model of your own no longer count.",
)
NO_OUTCOME = note(
    "share.no_outcome", "No outcome is confirmed for {piles:list}, so these can't be scored as right or wrong."
)
