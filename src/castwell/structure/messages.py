"""The words about a defect's resistance, and about the next step. None of them weighs on a verdict."""

from castwell.core.reasons import Refusal, note

# Why there is no resistance.
NO_BARS = Refusal(
    "structure.no_bars",
    "The section's resistance was not worked out, as its bars were not given.",
    "Give `bar_count` and `bar_diameter` in `[structure]`. Plain concrete has a `bar_count` of 0.",
    "structure.bar_count",
)
NO_STRENGTH = Refusal(
    "structure.no_strength",
    "The section's resistance was not worked out, as the concrete's strength was not given.",
    "Give `concrete_strength` in `[structure]`.",
    "structure.concrete_strength",
)
BARS_DONT_FIT = Refusal(
    "structure.bars_dont_fit",
    "The section's resistance was not worked out, as the bars that were given do not fit in it.",
    "Check `bar_count`, `bar_diameter`, and `bar_cover` or `bar_circle`. A barrette needs at least four bars.",
    "structure.bar_count",
)
NOT_SIZED = note(
    "structure.not_sized", "The section's resistance was not worked out, as the defect's size is not known."
)

# What the resistance means.
KEEPS = note(
    "structure.keeps",
    "The section keeps {compression:share} of its resistance in compression, and {bending:share} in bending.",
)
KEEPS_AXIAL = note("structure.keeps_axial", "The section keeps {compression:share} of its resistance in compression.")
CARRIES = note("structure.carries", "It resists the given loads, even if the defect is at its largest likely size.")
MAY_NOT_CARRY = note(
    "structure.may_not_carry", "Whether it resists the given loads depends on the defect's size, which is not sure."
)
DOES_NOT_CARRY = note(
    "structure.does_not_carry", "It does not resist the given loads, even if the defect is at its smallest likely size."
)
DESIGN_DOES_NOT_CARRY = note(
    "structure.design_does_not_carry",
    "By this calculation, the section as designed does not resist the given loads either.",
    "Check the loads, the bars and the factors in `[structure]`.",
)
COVER_KEPT = note("structure.cover_kept", "At its estimated size, the defect does not reach the cover.")
COVER_LOST = note("structure.cover_lost", "Cover is lost {where}.")
BARS_BARE = note(
    "structure.bars_bare",
    "Cover is lost {where}, with {bare} of the {count} bars bare. They can corrode, and are counted in tension only.",
)
PLACE_ASSUMED = note(
    "structure.place_assumed",
    "The test gives only a size, so the loss is taken as concrete that is missing from one side. If it is a crack or "
    "weak concrete, the resistance can be lower.",
)
STRENGTH_ASSUMED = note(
    "structure.strength_assumed",
    "The weak concrete is taken to have {left:share} of its strength, from the cement that it lacks. Only a test of a "
    "core can confirm that.",
)
SOFT_BASE = note(
    "structure.soft_base",
    "Soil lies under about {share:share} of the base. That is a matter of the ground's resistance and not the "
    "section's, so the designer should check the pile without that part of its base.",
)

# The next step.
CORE = note("next.core", "Core {where}, to a depth of {depth_m:length}. The chance of a hit is about {chance:share}.")
CORE_UNLIKELY = note(
    "next.core_unlikely",
    "A core may well miss it. The best place is {where}, to a depth of {depth_m:length}, with a chance of about "
    "{chance:share}.",
)
OUT_OF_REACH = note("next.out_of_reach", "A core inside the cage is unlikely to reach it.")
TEST_THE_CORE = note("next.test_the_core", "Have the core from {depths_m:length} tested for its strength.")
DIG = note("next.dig", "Expose the pile down to {depth_m:length}, and look at it.")
LOG_THE_COVER = note(
    "next.log_the_cover",
    "If the pile has access tubes, gamma-gamma logging would show soil near the bars. Otherwise the designer must "
    "judge the section, or a load test must prove the pile.",
)
LOG_THE_SECTION = note(
    "next.log_the_section",
    "Crosshole sonic logging, between access tubes or two cored holes, would show where it lies in the section.",
)
PROVE_OR_REPLACE = note(
    "next.prove_or_replace",
    "The pile is too slender to be logged between two holes. The designer must judge the section, or a load test must "
    "prove the pile. It may cost less to replace it.",
)
CORE_OR_LOG = note(
    "next.core_or_log",
    "Core near the centre to {depth_m:length}. The defect's place in the section is not known, so a sound core does "
    "not clear it. A load test would then settle it, or crosshole sonic logging if the pile has access tubes.",
)
SAME_DEFECT = note("next.same_defect", "The step for the defect at {depths} serves for this too.")
SEEN = note(
    "next.seen",
    "What was found at this depth is recorded ({source}). Give it to the designer, who decides on the pile.",
)
CHECK_THE_VOLUME = note(
    "next.check_the_volume",
    "Check the volume against the delivery tickets. If it is right, a core of the whole length would show where "
    "concrete is missing. So would crosshole sonic logging, if the pile has access tubes.",
)
REVIEW = note("next.review", "Give the finding to the designer, who decides whether another test is needed.")
