"""What a load check says."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from castwell.core.reasons import Interval, Number, Record
from castwell.core.result import Finding, Result

Fine = Annotated[float, AfterValidator(lambda value: float(f"{value:.7g}"))]
Status = Literal["measured", "extrapolated", "not_reached"]
Source = Literal["gauges", "fit", "network"]


class Point(Record):
    load_kn: Number
    settlement_mm: Number


class FittedLine(Record):
    """A criterion's straight line, in its own coordinates, with loads in kN and settlements in mm.

    ``limit_kn`` is the load that the line implies. It is no capacity unless the criterion gives it as one.
    """

    slope: Fine
    intercept: Fine
    r2: Number
    limit_kn: Number | None = None


class Criterion(Record):
    """``points`` are the numbers, in the result's ``curve``, of the points that were fitted."""

    load_kn: Number | None = None
    status: Status = "not_reached"
    settlement_mm: Number | None = None
    points: tuple[int, ...] = ()
    lines: tuple[FittedLine, ...] = ()
    why: str


class Cycle(Record):
    """``residual_mm`` is what remained when the load was off, if it was taken off."""

    peak_kn: Number
    settlement_mm: Number
    residual_mm: Number | None


class Hold(Record):
    """A load held while it was read more than once. ``creep_mm_h`` is over its last hour, or its last half.

    ``settlement_mm`` is the total at its end. If the rate rose during it, ``peak_mm_h`` is the highest that it rose to,
    ``peak_min`` after the load was applied.
    """

    cycle: int
    load_kn: Number
    minutes: Number
    moved_mm: Number
    creep_mm_h: Number
    creep_per_log_cycle_mm: Number | None
    settlement_mm: Number | None = None
    peak_mm_h: Number | None = None
    peak_min: Number | None = None

    @property
    def last_mm(self) -> float:
        """The movement in its last hour, or its last half."""
        return self.creep_mm_h * min(60, self.minutes / 2) / 60


class LoadStage(Record):
    """One load, as it was applied. ``settlement_mm`` is the total at its end, and ``minutes`` None if untimed."""

    cycle: int
    phase: Literal["loading", "reloading", "unloading"]
    load_kn: Number
    minutes: Number | None
    settlement_mm: Number
    creep_mm_h: Number | None


class StageCheck(Record):
    """A specified stage against the test. ``applied`` is its number among the result's ``stages``, from 1."""

    load: str
    cell: Literal["lower", "upper"] | None = None
    load_kn: Number
    least_min: Number
    most_mm_h: Number | None
    most_mm: Number | None = None
    applied: int | None = None
    applied_kn: Number | None = None
    minutes: Number | None = None
    rate_mm_h: Number | None = None
    settlement_mm: Number | None = None
    status: Literal["as specified", "not applied", "too short", "not at rest", "not timed", "pile had failed"]


class ScheduleCheck(Record):
    """Whether the test was run as specified. Whether the pile passed is in the result's limits."""

    name: str
    as_specified: bool
    stages: tuple[StageCheck, ...]


class Tension(Record):
    """Under the largest load that the pile held.

    Attributes
    ----------
    buoyant_weight_kn, friction_kpa
        The pile's weight, and the mean friction that took the rest of the load.
    lengthening_mm
        If the whole length carried the whole load, in the steel alone if its area is known. It is an upper bound.
    """

    buoyant_weight_kn: Number
    friction_kpa: Number
    lengthening_mm: Number
    steel_stress_mpa: Number | None


class StiffnessTrial(Record):
    """One way of finding the pile's ``EA``, at one level of gauges. ``slope`` is its change for each microstrain."""

    status: Literal["converged", "did not converge", "not applicable"]
    level: str | None = None
    stiffness_mn: Number | None = None
    slope: Number = 0.0
    why: str


class Stiffness(Record):
    """The ``EA`` that was used, and where it came from."""

    stiffness_mn: Number
    source: Literal["stated", "secant", "tangent", "assumed"]
    tangent: StiffnessTrial | None = None
    secant: StiffnessTrial | None = None


class GaugeFault(Record):
    """A gauge that was dropped, with the partners that went with it."""

    gauge: str
    partners: tuple[str, ...]
    why: str


class LevelForces(Record):
    """A level of gauges, with a value or None for each of the steps. Forces include any residual load."""

    name: str
    depth_m: Number
    gauges: tuple[str, ...]
    microstrain: tuple[Number | None, ...]
    force_kn: tuple[Number | None, ...]
    residual_kn: Number = 0.0


class Transfer(Record):
    """A t-z curve: the mean shear between two depths at each step, against the pile's movement there."""

    name: str
    top_m: Number
    bottom_m: Number
    shear_kpa: tuple[Number | None, ...]
    movement_mm: tuple[Number | None, ...]


class Telltale(Record):
    """The shortening between the load and ``depth_m`` at the last step that both measured."""

    name: str
    depth_m: Number
    by_telltale_mm: Number
    by_strain_mm: Number


class Gauges(Record):
    """``load_kn`` holds the steps of first loading at which strains were read."""

    load_kn: tuple[Number, ...]
    levels: tuple[LevelForces, ...]
    faults: tuple[GaugeFault, ...]
    shaft: tuple[Transfer, ...]
    telltales: tuple[Telltale, ...]


class BaseStep(Record):
    """``share`` is of the load that went down. Gauges give the toe's movement, and estimates an interval."""

    load_kn: Number
    base_kpa: Number
    base_kn: Number
    share: Number
    interval_kpa: Interval | None = None
    toe_mm: Number | None = None


class BaseResistance(Record):
    """The base resistance at each step. Only that from the gauges is measured; the rest never move a verdict.

    ``learnt_from`` names the site's gauged piles that an estimate used.
    """

    source: Source
    status: Literal["measured", "estimate"]
    steps: tuple[BaseStep, ...]
    basis: str
    learnt_from: tuple[str, ...] = ()


class ModelPoint(Point):
    interval_kn: Interval


class Bidirectional(Record):
    """Each direction's first loading, in net loads; and the equivalent top-down curve of the fitted model.

    The result's own ``curve`` is the top-down curve by construction. With cells at two levels, ``up`` is the length
    above the upper, ``middle`` that between them, and ``down`` that below the lower.
    """

    cell_m: Number
    buoyant_weight_kn: Number
    up: tuple[Point, ...]
    down: tuple[Point, ...]
    shown_kn: Number
    fitted_top_down: tuple[ModelPoint, ...] = ()
    upper_cell_m: Number | None = None
    middle: tuple[Point, ...] = ()


class Formula(Record):
    """The base resistance at a large movement, by one of the usual rules, from its own average of N."""

    name: str
    blows: Number
    base_kpa: Number


class ToeGround(Record):
    """``toe_n`` is the mean over one diameter below the toe; at 60 % energy, if the hammer's is known."""

    borehole: str | None = None
    tests: int = 0
    refusals: int = 0
    toe_n: Number | None
    toe_soil: str
    toe_description: str | None = None
    formulas: tuple[Formula, ...] = ()


class LoadResult(Result[Finding]):
    """The outcome of a static load test.

    Attributes
    ----------
    curve
        The first loading, from its origin, which is point 0.
    criteria
        davisson, chin, decourt, brinch_hansen, de_beer, ten_percent and plunge. A tension test has uplift in place of
        ten_percent.
    direction
        None if the record could be either. Loads and movements are positive in the test's own direction, so in tension
        each ``settlement_mm`` is an uplift.
    base
        What each source says of the base, with the one to lead with first.
    """

    method: str = "load"
    test: Literal["head_down", "bidirectional", "tension", "axial"]
    direction: Literal["compression", "tension"] | None = "compression"
    largest_load_kn: Number
    largest_settlement_mm: Number
    working_load_kn: Number | None = None
    working_settlement_mm: Number | None = None
    proof_load_kn: Number | None = None
    proof_settlement_mm: Number | None = None
    residual_settlement_mm: Number | None = None
    criteria: dict[str, Criterion]
    curve: tuple[Point, ...]
    cycles: tuple[Cycle, ...] = ()
    holds: tuple[Hold, ...] = ()
    stages: tuple[LoadStage, ...] = ()
    schedule: ScheduleCheck | None = None
    tension: Tension | None = None
    stiffness: Stiffness
    gauges: Gauges | None = None
    bidirectional: Bidirectional | None = None
    ground: ToeGround | None = None
    base: tuple[BaseResistance, ...] = ()
