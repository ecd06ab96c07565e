"""The words for what the shared commands refuse. An error's place is its option."""

from castwell.core.reasons import Refusal

NO_OPTION = Refusal("option.unknown", "this command has no such option.", "Give --help to see them all.")
MISSPELT_OPTION = Refusal("option.misspelt", "this command has no such option.", "Did you mean {near}?")
