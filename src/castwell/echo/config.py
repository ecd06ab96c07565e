"""The ``[echo]`` table of a pile file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from castwell.core.descriptions import Description, Folded, OneOrMany, RelativePath, between, fold_key
from castwell.core.display import say
from castwell.core.files import expand
from castwell.core.keys import key
from castwell.core.pile import Depth, Test
from castwell.core.pile.headings import LEAST, limit_on, qualified
from castwell.core.units import Share, in_unit, is_unit, parse, split_number
from castwell.echo import messages
from castwell.echo.recording import Signal

MOST_FILES = 200
LATEST_ECHO_MS = 120
_FILES, _READING = "What the files leave unsaid", "Your own reading"


def motion(quantity: str) -> tuple[Signal, float]:
    """What a quantity such as "0.5 mm/s" or "2 g" measures, and its size in m/s or m/s²."""
    digits, unit = split_number(quantity)
    if unit == "g":
        return "acceleration", parse(f"{digits} gravity", "m/s2")
    if is_unit(unit, "m/s"):
        return "velocity", parse(quantity, "m/s")
    if is_unit(unit, "m/s2"):
        return "acceleration", parse(quantity, "m/s2")
    raise messages.NOT_MOTION(text=quantity)


Frequency = Annotated[float, in_unit("Hz"), between(0, 50_000, "Hz")]
Milliseconds = Annotated[float, in_unit("ms")]
EchoTime = Annotated[Milliseconds, between(0, LATEST_ECHO_MS, "ms")]
WaveSpeed = Annotated[float, in_unit("m/s"), between(2000, 6000, "m/s")]
Blows = Annotated[tuple[str, ...], OneOrMany]


class Pick(Description):
    """The engineer's reading of one echo. It is kept as a time, so that it stays on its echo if the speed changes."""

    kind: Annotated[Literal["neck", "bulge", "nothing"], Folded] = key("kind", "Kind", ...)
    """A neck or a bulge takes the place of castwell's own within 0.75 m. "nothing" dismisses what is there."""
    time_ms: EchoTime | None = key("time", "Time of the echo")
    """After the impact, such as "2.6 ms"."""
    depth_m: Depth | None = key("depth", "Depth")
    """In place of the time, below the head as it was struck. It doesn't follow a change of the wave speed."""
    impedance_ratio: float | None = key("impedance_ratio", "Impedance ratio", gt=0, le=4)
    """Under 1 for a neck, and over 1 for a bulge."""
    moved_from_ms: EchoTime | None = key("moved_from", "Moved from")
    """The time of castwell's own neck or bulge, if this pick takes its place from farther away."""
    reason: str | None = key("reason", "Reason")
    """Why, for the report. A neck that is dismissed without one leaves the pile `inconclusive`."""

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        ratio = self.impedance_ratio
        if ratio is not None and not ((ratio < 1 and self.kind == "neck") or (ratio > 1 and self.kind == "bulge")):
            raise ValueError("a neck's impedance_ratio is under 1, a bulge's is over 1, and nothing has none.")
        if (self.time_ms is None) == (self.depth_m is None):
            raise ValueError('give either its time, such as "2.6 ms", or its depth.')
        return self

    def __str__(self) -> str:
        place = say(self.depth_m or 0, "length") if self.time_ms is None else f"{self.time_ms:g} ms"
        return f"{self.kind} at {place}"

    def at_ms(self, speed_m_s: float) -> float:
        """The time of its echo."""
        return 2e3 * (self.depth_m or 0) / speed_m_s if self.time_ms is None else self.time_ms


class EchoLimits(Description):
    """The specification's limits. A breach prevents a clear verdict."""

    min_length_m: Depth | None = key("min_length", "Least length allowed", names=qualified(LEAST, "length"))
    """Held against the length that the echo gives."""
    min_impedance_ratio: Share | None = key(
        "min_impedance_ratio", "Least impedance ratio", names=limit_on("(?:impedance(?: ratio)?|beta)", LEAST)
    )
    """Of any neck."""
    min_blows: int | None = key("min_blows", "Fewest blows", ge=1, names=(f"{LEAST} (?:(?:no|number) of )?blows",))
    """That were good enough to use."""


class Echo(Test):
    """Where a pile's blows are, what is known about the test, and whatever the engineer overrides."""

    readings: Annotated[tuple[RelativePath, ...], OneOrMany] = key(
        "readings", "Readings", ..., min_length=1, option=None, of_one_pile=True, only_shows=True
    )
    """A file, a list of files, or a name with `*`."""
    signal: Annotated[Signal, Folded] | None = key("signal", "Signal")
    """If the file doesn't say. Otherwise the impact's shape decides, and where that is not plain the pile is
    `inconclusive`."""
    interval_ms: Annotated[Milliseconds, between(0.0005, 1000, "ms")] | None = key(
        "sample_interval", "Time between samples", group=_FILES
    )
    """Such as "20 us", in place of the file's."""
    channel: int | None = key("channel", "Sensor's channel", ge=1, group=_FILES)
    """In a WAV or SEG-2 file with several."""
    force_channel: int | None = key("force_channel", "Hammer's channel", ge=1, group=_FILES)
    """In a WAV or SEG-2 file."""
    signal_scale: str | None = key("signal_scale", "Scale of the signal", group=_FILES)
    """What a value of 1 in the file stands for, such as "50 g" or "2 mm/s". It is not for columns that state their
    units."""
    force_scale_n: Annotated[float, in_unit("N")] | None = key("force_scale", "Scale of the force", gt=0, group=_FILES)
    """What a value of 1 in the file stands for, such as "20 kN"."""

    length_is: Annotated[Literal["design", "known"], Folded] = key(
        "length_is", "The length is", "design", of_one_pile=True
    )
    """A known length calibrates the wave speed. If the length is unknown, leave the pile's `length` out."""
    speed_m_s: WaveSpeed | None = key("wave_speed", "Wave speed", names=("wave velocity",))
    """Such as "3900 m/s", if it is known."""
    speed_tolerance: Annotated[Share, Field(le=0.3)] | None = key("wave_speed_tolerance", "Its tolerance")
    """Such as "4 %"."""
    required_m: Annotated[Depth, between(1, 200, "m")] | None = key(
        "required_depth",
        "Depth that the test must reach",
        rivals=("required_diameters",),
        names=("(?:min(?:imum)? )?test depth",),
    )
    """For a slender pile, whose toe can't be expected to echo. It is then `clear` to this depth below the head as it
    was struck, with its length not verified."""
    required_diameters: float | None = key("required_diameters", "That depth, in diameters", ge=3, le=100)
    """Such as 20, in place of `required_depth`."""
    limits: EchoLimits = EchoLimits.model_validate({})

    leave_out: Blows = key("leave_out", "Blows to leave out", (), group=_READING, of_one_record=True)
    """Besides those that are clipped, hit twice, unlike the others or without an impact."""
    keep: Blows = key("keep", "Blows to keep", (), group=_READING, of_one_record=True)
    """Whatever the screening says."""
    align: bool = key("align", "Align the blows", True, group=_READING)
    """Blows are integrated if need be, aligned on the impact and scaled to it."""
    average: Annotated[Literal["mean", "median"], Folded] = key("average", "Average", "mean", group=_READING)
    """How the blows become one trace."""
    low_pass_hz: Frequency | None = key("low_pass", "Low-pass filter", group=_READING, only_shows=True)
    """A zero-phase Gaussian filter, otherwise set from the impact and the ringing. "0 Hz" turns it off."""
    high_pass_hz: Frequency | None = key("high_pass", "High-pass filter", group=_READING, only_shows=True)
    """A zero-phase Gaussian filter, otherwise set from the length. "0 Hz" turns it off."""
    gain: float | None = key("gain", "Gain", ge=1, le=1000, group=_READING, only_shows=True)
    """Otherwise it grows exponentially to the toe, until an echo or the noise stands high enough."""
    toe_ms: EchoTime | None = key("toe", "Toe's echo", group=_READING, of_one_record=True)
    """A time such as "7.2 ms", or "none". Otherwise it is the model's pick, put on the peak if there is a plain one
    within 1.5 %."""
    toe_reason: str | None = key("toe_reason", "Reason for that toe", group=_READING, of_one_record=True)
    """Why, for the report. Without one, a toe that hides a neck or a shortfall leaves the pile `inconclusive`."""
    picks: tuple[Pick, ...] = key("pick", "Pick", (), group=_READING, of_one_record=True)
    """Your reading of one echo."""

    @field_validator("toe_ms", mode="before")
    @classmethod
    def _may_be_none(cls, value: object) -> object:
        return "0 ms" if isinstance(value, str) and fold_key(value) == "none" else value

    @field_validator("signal_scale")
    @classmethod
    def _is_motion(cls, scale: str | None) -> str | None:
        if scale is not None and motion(scale)[1] <= 0:
            raise ValueError("this must be above zero.")
        return scale

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.low_pass_hz and self.high_pass_hz and self.high_pass_hz >= self.low_pass_hz:
            raise ValueError("high_pass must be below low_pass.")
        if self.force_channel is not None and self.force_channel == self.channel:
            raise ValueError("channel and force_channel must differ.")
        if self.required_m and self.required_diameters:
            raise ValueError("give either required_depth or required_diameters.")
        if both := set(self.keep) & set(self.leave_out):
            raise ValueError(f"blow {min(both)} is in both keep and leave_out.")
        return self

    def files(self) -> list[Path]:
        """The readings' files. A name with ``*`` stands for all that fit it, in the order of their numbers."""
        found = expand(self.readings)
        if len(found) > MOST_FILES:
            raise messages.MANY_FILES(found[0], count=len(found), most=MOST_FILES)
        return found

    def overrides(self) -> Iterator[str]:
        """What the engineer set in place of castwell's own choice."""
        if self.leave_out:
            yield f"blows left out: {', '.join(self.leave_out)}"
        if self.keep:
            yield f"blows kept whatever the screening says: {', '.join(self.keep)}"
        if not self.align:
            yield "blows are not aligned"
        if self.average == "median":
            yield "the median of the blows is taken"
        for name, hertz in (("low-pass", self.low_pass_hz), ("high-pass", self.high_pass_hz)):
            if hertz is not None:
                yield f"{name} filter {hertz:g} Hz" if hertz else f"{name} filter off"
        if self.gain:
            yield f"gain {self.gain:g}"
        if self.interval_ms:
            yield f"a sample every {1e3 * self.interval_ms:g} µs"
        if self.speed_tolerance is not None:
            yield f"the wave speed's tolerance {100 * self.speed_tolerance:g} %"
        if self.speed_m_s:
            yield f"wave speed {say(self.speed_m_s, 'speed')}"
        if self.toe_ms is not None:
            yield f"toe at {self.toe_ms:g} ms" if self.toe_ms else "no toe"
        yield from map(str, self.picks)
