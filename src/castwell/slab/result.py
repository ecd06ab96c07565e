"""What `slab limit` and `slab check` find. Times count from the start of the pour."""

from typing import Literal

from castwell.core.reasons import Number, Record
from castwell.core.result import Provenance
from castwell.slab.criteria import Name, Verdict
from castwell.slab.pour import Face

Method = Literal["default", "published"]


class Allowed(Record):
    """The 28-day heats that pass.

    With the status ``limit`` they run from zero to ``heat_mj_m3``, and with ``band`` from ``lowest_heat_mj_m3``.
    With ``none`` no heat passes, and with ``unbounded`` the search ended on one that does: neither has a limit.
    """

    status: Literal["limit", "band", "none", "unbounded"]
    heat_mj_m3: Number | None
    lowest_heat_mj_m3: Number | None
    binder_kg_m3: Number | None
    governs: Name | None


class Sensitivity(Record):
    """The limit after one change, and how far that moves it. They are null if it leaves no limit."""

    input: str
    change: str
    heat_mj_m3: Number | None
    shift_mj_m3: Number | None


class HeatLimit(Allowed):
    """``earliest_strip_day`` is for a mix at the limit. ``published`` stands beside the default method's answer."""

    name: str
    version: int = 1
    method: Method
    cracking_probability: Number | None = None
    earliest_strip_day: int | None = None
    published: Allowed | None = None
    sensitivity: tuple[Sensitivity, ...] = ()
    notes: tuple[str, ...] = ()


class Judged(Record):
    """An extreme against its limit. ``with_allowance`` adds the model's error to a prediction."""

    name: Name
    unit: str
    limit: Number
    value: Number
    with_allowance: Number | None = None
    time_h: Number
    verdict: Verdict


class Change(Record):
    """A change that would pass. What is null stays as planned."""

    text: str
    placing_c: Number | None = None
    added_insulation_m2k_w: Number | None = None
    binder_kg_m3: Number | None = None
    strip_day: int | None = None


class Measured(Record):
    """A logger's readings against the limits. The errors are predicted less measured, over the time logged."""

    verdict: Verdict
    reasons: tuple[str, ...]
    limits: tuple[Judged, ...]
    until_h: Number
    peak_error_k: Number | None
    difference_error_k: Number | None
    core_above_air_k: Number | None
    control_may_end: bool


class Series(Record):
    """The prediction over time. Stresses, their largest ratio to strength, and its probability are in mean weather."""

    time_h: tuple[Number, ...]
    air_c: tuple[Number, ...]
    core_c: tuple[Number, ...]
    surface_c: dict[Face, tuple[Number | None, ...]]
    difference_k: tuple[Number, ...]
    largest_stress_mpa: tuple[Number, ...]
    stress_ratio: tuple[Number, ...]
    elastic_stress_ratio: tuple[Number, ...]
    cracking_probability: tuple[Number, ...]


class PourCheck(Record):
    """``verdict`` is the worse of the prediction's and the readings'. ``reasons`` say why it is not ``pass``."""

    name: str
    version: int = 1
    verdict: Verdict
    summary: str
    reasons: tuple[str, ...]
    heat_mj_m3: Number
    limits: tuple[Judged, ...]
    stress_ratio: Number
    elastic_stress_ratio: Number
    hourly_stress_ratio: Number
    earliest_strip_day: int | None
    control_ends_h: Number | None
    analysed_until_h: Number
    changes: tuple[Change, ...]
    measured: Measured | None
    notes: tuple[str, ...]
    series: Series
    provenance: Provenance
