"""The words for what the app refuses."""

from castwell.core.reasons import Refusal

OUT_OF_BOUNDS = Refusal("form.out_of_bounds", "{label}: {value} is outside {bounds}.", "Check the number and its unit.")
UNNAMED_POUR = Refusal("app.unnamed_pour", "Give the pour a name.")
POUR_EXISTS = Refusal("app.pour_exists", 'This job already has the pour "{name}".')
POUR_GONE = Refusal("app.pour_gone", "This pour is no longer in the job.")
UNSAVED_SLIDERS = Refusal(
    "app.unsaved_sliders", "The control plan is of the pour as saved.", "First save the sliders, or undo them."
)
HALF_A_PAIR = Refusal("form.half_a_pair", "Give both {first} and {second}, or neither.")
UNNAMED_ROW = Refusal("form.unnamed_row", "Give each {noun} a name of its own, and a value.")
CHANGED_MEANWHILE = Refusal(
    "form.changed_meanwhile",
    "{label} was changed{to} since you opened this, in another window or by someone else.",
    "Save again to put yours in its place.",
)

NO_KIND = Refusal("app.no_kind", "Say what the file is.")
NO_OWNER = Refusal("app.no_owner", "Say which {what} these readings are of.")
UNKNOWN_PILE = Refusal(
    "app.unknown_pile", 'This job has no pile "{name}".', "{hint} If it is a new pile, add it first."
)
RETEST_OR_MORE = Refusal("app.retest_or_more", "{pile} has such readings already.", "Say whether this is a retest.")
GONE = Refusal("app.gone", "{what} is no longer in the job.")
JOB_UNREAD = Refusal("app.job_unread", "First put this right: {why}")
PILE_TAKEN = Refusal("app.pile_taken", 'This job already has the pile "{name}".')
BARE_PILE = Refusal("app.bare_pile", "A new pile needs a name and a diameter.")
NO_CHOICE = Refusal("app.no_choice", "Choose a decision.")
RESULTS_CHANGED = Refusal(
    "app.results_changed", "This pile's results have just changed.", "Look at them again, and then decide."
)
FINDING_IN_TABLE = Refusal("app.finding_in_table", "This finding comes from a table of findings.", "Change it there.")
BARE_FINDING = Refusal("app.bare_finding", "Give the test and the depth.")
NOTHING_FOUND = Refusal("app.nothing_found", "Say what was found.")
UNSIGNED = Refusal("app.unsigned", "Give your name and the reason. Both stay in the record.")
JOB_CHANGED = Refusal(
    "app.job_changed", "The job has changed since you opened this.", "Close it, and look at the site again."
)
NOTHING_PICKED = Refusal("app.nothing_picked", "Choose the {what} that the report covers.")
NO_SIGNERS = Refusal("app.no_signers", "An issued report names its author and its checker.")

TOO_LARGE = Refusal("upload.too_large", "the limit for one file is {limit_mb} MB.")
NO_REPORT = Refusal("download.no_report", "there is no such report.")
BAD_PORT = Refusal("serve.bad_port", "a port is a number up to 65535.")
PORT_TAKEN = Refusal("serve.port_taken", "port {port} is taken, or not allowed.", "Give another.")
