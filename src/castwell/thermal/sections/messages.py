"""The refusals of ideal sections, and of the paper's study."""

from castwell.core.reasons import Refusal

SECTION_COLUMNS = Refusal("thermal.section_columns", "the table of sections lacks the columns {columns:list}.")
SECTION_VALUE = Refusal("thermal.section_value", "{name} must be {wanted}, not {value}.")
PROBE_SHAPE = Refusal("thermal.probe_shape", "probes must have the shape (probe, 2) or (section, probe, 2).")
PROBE_OUTSIDE = Refusal("thermal.probe_outside", "every probe must lie inside its pile, or within 0.5 m of it.")
SECTION_SHAPE = Refusal(
    "thermal.section_shape", "temperature must be (section, 8 or 9 probes, {times} times), not {shape}."
)
SECTION_KNOWN = Refusal(
    "thermal.section_known", "known needs the columns {columns:list}, and a row for each of {count} sections."
)
SECTION_MISSING = Refusal("thermal.section_missing", "a temperature or a known value is missing.")
STUDY_SIZE = Refusal("thermal.study_size", "the study takes {fewest} to {most:,} sections; the paper had 100,000.")
STUDY_FOLDS = Refusal("thermal.study_folds", "a search of layer sizes needs 2 to 20 folds.")
STUDY_LAYERS = Refusal(
    "thermal.study_layers", 'write up to eight layers of under 10,000 nodes as 3000-1500-300, not "{text}".'
)
