"""What an echo check says."""

from typing import Literal

from castwell.core.display import say, span
from castwell.core.reasons import Interval, Number, Record
from castwell.core.result import Finding, Result, SectionLoss
from castwell.echo.recording import Amount, Cause, Signal


class Reflector(Finding):
    """A change of impedance, ρcA. The ratio is against the design's, over the worst 0.3 m.

    A neck stands for any loss: a narrowing, an inclusion, a crack or weak concrete. One that the engineer picked has
    no probability, and a ratio only if they gave one. One within the impact's own length of the head is not sized.

    Attributes
    ----------
    fit
        What the fitted wave model says of a neck. It is "needed" if a bar matches the trace better with it than
        without; "explained" if ground or a bulge accounts for the echo better; and "open" if the trace can't tell.
        A "gentle" loss gives no echo of its own, and only the fit shows it.
    """

    kind: Literal["neck", "bulge"]
    time_ms: Number
    top_interval: Interval
    impedance_ratio: Number | None
    ratio_interval: Interval | None = None
    probability: Number | None = None
    fit: Literal["needed", "open", "explained", "gentle"] | None = None

    def section_loss(self) -> SectionLoss | None:
        """The impedance that is lost is taken for area."""
        if (ratio := self.impedance_ratio) is None or ratio >= 1:
            return None
        least, most = self.ratio_interval or (ratio, ratio)
        return SectionLoss(form="unknown", share=1 - ratio, interval=(max(1 - most, 0), 1 - least))

    @property
    def by_hand(self) -> bool:
        return self.probability is None and self.fit is None

    def __str__(self) -> str:
        name = "neck or crack" if self.kind == "neck" and self.top_m < 2 else self.kind
        place = f"{name} at {say(self.top_m, 'length')}"
        if self.fit == "gentle":
            place = f"gentle loss from {span(self.top_m, self.bottom_m, 'length')}"
        size = "" if self.impedance_ratio is None else f", with {100 * self.impedance_ratio:.0f} % of the impedance"
        spread = " ({:.0f} to {:.0f} %)".format(*(100 * r for r in self.ratio_interval)) if self.ratio_interval else ""
        return f"{place}{size}{spread}" + (", as the engineer picked" if self.by_hand else "")


class Overruled(Record):
    """Something that castwell ``found``, and what the engineer put ``instead``, with their reason.

    It is ``bad_news`` if it stood against the pile, and nothing that the engineer picked does so in its place.
    """

    time_ms: Number
    found: str
    instead: str
    reason: str | None
    bad_news: bool


class ImpedanceProfile(Record):
    """The fitted impedance over the design's at each depth, between 90 % bounds that rest on simulations.

    ``explained`` is the fitted bar's share of the variance of the echoes.
    """

    depth_m: tuple[Number, ...]
    ratio: tuple[Number, ...]
    low: tuple[Number, ...]
    high: tuple[Number, ...]
    explained: Number


class SharedEcho(Record):
    """An echo that ``piles`` of the ``neighbours`` show at the same elevation. ``ground`` says that it is no defect."""

    reflector: Reflector
    elevation_m: Number | None
    piles: int
    neighbours: int
    layer: str | None
    ground: bool


class Repeat(Record):
    """An echo that has made its trip again. It looks like a reflector at ``depth_m``, where there is none."""

    of: Literal["toe", "neck"]
    order: int
    time_ms: Number
    depth_m: Number


class Oscillation(Record):
    """A train of peaks right after the impact: the head ringing, or a reflector at ``depth_m`` and its repeats."""

    frequency_hz: Number
    size: Number  # of the first swing, against the impact
    depth_m: Number
    until_m: Number
    suits_diameter: bool

    def __str__(self) -> str:
        return (
            f"The trace oscillates at {self.frequency_hz / 1e3:.1f} kHz down to {say(self.until_m, 'length')}: "
            f"ringing, or a shallow reflector at about {say(self.depth_m, 'length')}."
        )


class Reach(Record):
    """How deep a neck 1 m tall with this ratio is found nine times in ten, in simulations."""

    impedance_ratio: Number
    depth_m: Number


class Rejected(Record):
    blow: str
    cause: Cause


class Processing(Record):
    """How the blows became the reflectogram. ``gain`` is that at the toe; a filter of 0 Hz is off."""

    signal: Signal
    step_ms: Number
    pulse_ms: Number
    noise: Number
    low_pass_hz: Number
    high_pass_hz: Number
    gain: Number


class Mobility(Record):
    """From the measured force. Only the spacing of the peaks is known unless both channels have units."""

    peak_spacing_hz: Number | None
    mobility_mm_s_kn: Number | None
    design_mobility_mm_s_kn: Number
    stiffness_mn_m: Number | None
    stiffness_at_hz: Number


class MissingLength(Finding):
    def __str__(self) -> str:
        return "the echo returns above the design toe"


class EchoResult(Result[Reflector]):
    """Depths and lengths are at ``wave_speed_m_s``, from the head as it was tested.

    Attributes
    ----------
    toe_ms, toe_echo
        From the impact to the toe's echo; and that echo against the impact, negative for a toe stiffer than the pile.
    faint_toe
        The toe is more likely right than not, but too unsure to clear the pile or to call it short.
    shortfall_seen_m
        A pile this much shorter than its design, at this wave speed, would have been called short.
    seen_to_m, mildest_neck
        How deep a neck 1 m tall with half the impedance is found nine times in ten; and the highest impedance ratio
        that is found as often at every depth that was seen. Both rest on simulations.
    reach
        How deep milder necks than that are found.
    clear_to_m
        The depth that the test had to reach, if that stands in for a toe. The length is then not verified.
    shared
        Echoes that the pile's neighbours show too. They are known only when a site is checked together.
    retest
        The record was at fault, not the pile, so another test may do better.
    """

    method: str = "echo"
    toe_ms: Number | None = None
    toe_echo: Number | None = None
    faint_toe: bool = False
    wave_speed_m_s: Number
    wave_speed_interval: Interval
    wave_speed_source: Literal["assumed", "stated", "site", "measured"]
    diameter_m: Number
    design_length_m: Number | None
    length_m: Number | None = None
    length_interval: Interval | None = None
    short: bool = False
    shortfall_seen_m: Number | None = None
    seen_to_m: Number | None = None
    mildest_neck: Number | None = None
    reach: tuple[Reach, ...] = ()
    bulges: tuple[Reflector, ...] = ()
    repeats: tuple[Repeat, ...] = ()
    oscillation: Oscillation | None = None
    profile: ImpedanceProfile | None = None
    overruled: tuple[Overruled, ...] = ()
    clear_to_m: Number | None = None
    shared: tuple[SharedEcho, ...] = ()
    retest: bool = False
    blows_used: int = 0
    rejected: tuple[Rejected, ...] = ()
    processing: Processing | None = None
    overrides: tuple[str, ...] = ()
    mobility: Mobility | None = None

    @property
    def necks(self) -> tuple[Reflector, ...]:
        """The defects, and then the possible necks."""
        return *self.defects, *self.suspects

    @property
    def reflectors(self) -> tuple[Reflector, ...]:
        """The necks, and then the bulges."""
        return *self.necks, *self.bulges

    @property
    def ground_echoes(self) -> list[Reflector]:
        """The necks that were put down to the ground, because the neighbours share them."""
        return [each.reflector for each in self.shared if each.ground and each.reflector.kind == "neck"]

    def echo_depth_m(self, time_ms: Amount) -> Amount:
        """The depth from which an echo returns after this time."""
        return self.wave_speed_m_s * time_ms / 2e3

    def echo_time_ms(self, depth_m: float) -> float:
        """The time after which an echo returns from this depth."""
        return 2e3 * depth_m / self.wave_speed_m_s

    @property
    def findings(self) -> tuple[Finding, ...]:
        if not (self.short and self.verdict == "anomaly" and self.length_m and self.design_length_m):
            return self.defects
        return *self.defects, MissingLength(kind="shortfall", top_m=self.length_m, bottom_m=self.design_length_m)

    @property
    def reached_m(self) -> float | None:
        return self.length_m or self.seen_to_m
