"""The words for what is refused in simulating, training and reading a model's file."""

from castwell.core.reasons import Refusal

NO_FILE = Refusal("learning.no_file", "there is no {kind} here.")
DAMAGED = Refusal("learning.damaged", "this is not a {kind} that castwell wrote, or it is damaged.")
OTHER_KIND = Refusal("learning.other_kind", "this is a {found}, where a {kind} is needed.")
OTHER_VERSION = Refusal("learning.other_version", "this {kind} has format version {found}, and castwell reads {known}.")

BAD_COUNT = Refusal("learning.bad_count", "the count must be at least 1, the seed at least 0, and the jobs not 0.")
NO_DATASET = Refusal("learning.no_dataset", "this is not a folder that a `dataset` command wrote.")
OTHER_DATASET = Refusal("learning.other_dataset", "this folder holds {found}, where {name} are needed.")
OTHER_CAMPAIGN = Refusal(
    "learning.other_campaign",
    "this folder holds another campaign ({count} cases of {name}, seed {seed}).",
    "Repeat those settings to resume it, or choose an empty folder.",
)
OTHER_PRIOR = Refusal(
    "learning.other_prior", "this folder's cases were drawn from another prior.", "Choose an empty folder."
)
UNFINISHED = Refusal(
    "learning.unfinished", "this campaign is unfinished.", "Run its `dataset` command again to resume it."
)
TOO_FEW = Refusal("learning.too_few", "training needs at least {fewest} cases, and this folder has {count}.")
NO_SCHEDULER = Refusal("learning.no_scheduler", "no dask scheduler answers at {address} ({why}).")

NOTHING_CONFIRMED = Refusal("learning.nothing_confirmed", "no confirmed pile has a record to learn from.", "{why}")
OTHER_RUN = Refusal(
    "learning.other_run", "this checkpoint is of a run with other settings.", "Repeat them, or delete it."
)
DIVERGED = Refusal("learning.diverged", "training diverged in epoch {epoch}.", "Lower the learning rate.")
NOT_A_FILE = Refusal("learning.not_a_file", "the model needs a file of its own.", "Name one, such as my.safetensors.")
RECORD_NEEDS_MODEL = Refusal("learning.record_needs_model", "--record needs --model.")
OPTION_NOT_FOR = Refusal("learning.option_not_for", "this option is not for {what}.")
