"""The words for what the app's forms refuse."""

from castwell.core.reasons import Refusal

OUT_OF_BOUNDS = Refusal("form.out_of_bounds", "{label}: {value} is outside {bounds}.", "Check the number and its unit.")
HALF_A_PAIR = Refusal("form.half_a_pair", "Give both {first} and {second}, or neither.")
UNNAMED_ROW = Refusal("form.unnamed_row", "Give each {noun} a name of its own, and a value.")
CHANGED_MEANWHILE = Refusal(
    "form.changed_meanwhile",
    "{label} was changed{to} since you opened this, in another window or by someone else.",
    "Save again to put yours in its place.",
)
NOTHING_PICKED = Refusal("app.nothing_picked", "Choose the {what} that the report covers.")
