"""The findings in one trace, as each step leaves them."""

from dataclasses import dataclass, field

from castwell.core.result import Unseen
from castwell.echo.design import Speed
from castwell.echo.processing.profile import ProfileFit
from castwell.echo.result import ImpedanceProfile, Oscillation, Overruled, Reach, Reflector, Repeat


@dataclass
class EchoFindings:
    """A ``faint_toe`` is more likely right than not, but too unsure to judge the pile by.

    ``early_chance`` is the chance that the toe is too early for the design length, wherever it was picked;
    ``ends_above_chance`` that it is above the depth that the test must reach.
    ``mildest_required`` is the ratio of the mildest neck that would have shown all the way down to that depth.
    """

    speed: Speed
    toe_ms: float | None = None
    toe_echo: float | None = None
    toe_errors_ms: tuple[float, float] = (0, 0)
    faint_toe: bool = False
    early_chance: float = 0.0
    ends_above_chance: float = 0.0
    defects: list[Reflector] = field(default_factory=list)
    suspects: list[Reflector] = field(default_factory=list)
    bulges: list[Reflector] = field(default_factory=list)
    designed: list[Reflector] = field(default_factory=list)
    repeats: list[Repeat] = field(default_factory=list)
    oscillation: Oscillation | None = None
    overruled: list[Overruled] = field(default_factory=list)
    fit: ProfileFit | None = None
    profile: ImpedanceProfile | None = None
    unseen: list[Unseen] = field(default_factory=list)
    seen_from_m: float = 0.0
    seen_to_m: float = 0.0
    seen_to_toe: bool = False
    mildest_neck: float | None = None
    mildest_required: float | None = None
    reach: list[Reach] = field(default_factory=list)

    @property
    def plain_toe(self) -> bool:
        """Whether a toe was seen that is sure enough to judge the pile by."""
        return bool(self.toe_ms) and not self.faint_toe

    @property
    def length_m(self) -> float | None:
        return None if self.toe_ms is None else self.speed.depth_m(self.toe_ms)

    @property
    def length_interval(self) -> tuple[float, float] | None:
        errors = map(self.speed.depth_m, self.toe_errors_ms)
        return None if self.length_m is None else self.speed.interval(self.length_m, *errors)
