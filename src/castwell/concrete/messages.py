"""The words for calorimetry records that are refused."""

from castwell.core.reasons import Refusal

NO_HEAT = Refusal("mix.no_heat", "the table needs a column heat_J_per_g, heat_flow_mW_per_g or temperature_c.")
NO_BINDER_MASS = Refusal(
    "mix.no_binder_mass",
    "the heat is that of the whole sample.",
    'Give the mass of its binder, as in --binder-mass "4 g".',
    "binder_mass",
)
NO_TIME = Refusal("mix.no_time", "a value has no time.")
TOO_FEW = Refusal("mix.too_few", "a fit needs readings at {least} times or more.")
SEVERAL_BLENDS = Refusal("mix.several_blends", "the table holds several blends.", "Give each a file of its own.")
NO_TEMPERATURE = Refusal(
    "mix.no_temperature",
    "this record does not state its temperature.",
    "Give --temperature once for each record, in their order.",
    "temperature",
)
TEMPERATURE_COUNT = Refusal("mix.temperature_count", "give one temperature, or one for each of the {count} records.")
ONE_SAMPLE = Refusal("mix.one_sample", "a record of a sample's temperature is fitted alone, without other records.")
NO_CEMENT = Refusal("mix.no_cement", "a record of temperature needs the sample's cement content.", key="cement")
NO_AMBIENT = Refusal(
    "mix.no_ambient",
    "a record of temperature needs that of the air: a column ambient_c, or one value.",
    key="temperature",
)
NOT_COOLED = Refusal(
    "mix.not_cooled",
    "the sample has hardly begun to cool, so its heat loss is unknown.",
    "Give its cooling time.",
    "cooling_time",
)
NO_FIT = Refusal(
    "mix.no_fit",
    "no hydration curve fits this record.",
    "Check its units and its temperature, that heat is per mass of binder, and that all is of one mix.",
)
TOO_EARLY = Refusal("mix.too_early", "the record ends with only {share:share} of the heat out, too early to tell Qmax.")
