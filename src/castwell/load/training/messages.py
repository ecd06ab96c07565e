"""The words for what is refused or assumed in a firm's own table of load tests."""

from castwell.core.reasons import Refusal, note

TOO_MANY_ROWS = Refusal("load.table.too_many_rows", "the limit is {most:,} rows.")
OUT_OF_BOUNDS = Refusal("load.table.out_of_bounds", "{column} is outside {low:g} to {high:g} {unit}.")
NO_PILE = Refusal("load.table.no_pile", "this row names no pile.")
TOO_FEW = Refusal("load.table.too_few", "these are {count} piles, and a split by pile needs at least {fewest}.")
ALL_ALIKE = Refusal("load.table.all_alike", "every base resistance is the same, so there is nothing to learn.")
DIFFERS = Refusal(
    "load.table.differs", "{column} differs from this pile's earlier rows.", "Give each pile its own name."
)
UNDESCRIBED = Refusal(
    "load.table.undescribed",
    "this pile needs its axial_stiffness, n and distance_to_toe.",
    "If it is no pile, delete it.",
)
BELOW_TOE = Refusal("load.table.below_toe", "distance_to_toe is more than the pile's length.")
NO_STEPS = Refusal("load.table.no_steps", "this pile has no row with a load, a displacement and a base resistance.")
NOT_REFINABLE = Refusal(
    "load.table.not_refinable", "a five-input network can't be refined.", "Train a new one on the whole table."
)

NO_LENGTH = note(
    "load.table.no_length",
    "A pile with no length was taken as loaded at its head.",
    "Give a bidirectional test's length.",
)
NO_DIAMETER = note(
    "load.table.no_diameter", "A pile with no diameter was given one from its axial stiffness, at a modulus of 30 GPa."
)
GAPS = note("load.table.gaps", "Rows that lack a load, a displacement or a base resistance were left out.")
RELOADED = note(
    "load.table.reloaded", "Only first loadings were used: rows whose load had been reached before were left out."
)
