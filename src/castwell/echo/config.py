"""The ``[echo]`` table of a pile file."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from castwell.core.descriptions import Description, Folded, OneOrMany, RelativePath, between, fold_key
from castwell.core.display import say
from castwell.core.errors import InputError
from castwell.core.files import expand
from castwell.core.pile import Depth, Test
from castwell.core.units import Share, in_unit, is_unit, parse, split_number
from castwell.echo.recording import Signal

MOST_FILES = 200


def motion(quantity: str) -> tuple[Signal, float]:
    """What a quantity such as "0.5 mm/s" or "2 g" measures, and its size in m/s or m/s²."""
    digits, unit = split_number(quantity)
    if unit == "g":
        return "acceleration", parse(f"{digits} gravity", "m/s2")
    if is_unit(unit, "m/s"):
        return "velocity", parse(quantity, "m/s")
    if is_unit(unit, "m/s2"):
        return "acceleration", parse(quantity, "m/s2")
    raise InputError(f'write a velocity or an acceleration, such as "0.5 mm/s" or "2 g", not {quantity}.')


Frequency = Annotated[float, in_unit("Hz"), between(0, 50_000, "Hz")]
Milliseconds = Annotated[float, in_unit("ms")]
WaveSpeed = Annotated[float, in_unit("m/s"), between(2000, 6000, "m/s")]
Blows = Annotated[tuple[str, ...], OneOrMany]


class Pick(Description):
    """The engineer's reading of one depth, in place of castwell's. ``nothing`` dismisses what castwell found there."""

    kind: Annotated[Literal["neck", "bulge", "nothing"], Folded]
    depth_m: Depth = Field(alias="depth")
    impedance_ratio: float | None = Field(None, gt=0, le=4)

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        ratio = self.impedance_ratio
        if ratio is not None and not ((ratio < 1 and self.kind == "neck") or (ratio > 1 and self.kind == "bulge")):
            raise ValueError("a neck's impedance_ratio is under 1, a bulge's is over 1, and nothing has none.")
        return self


class Limits(Description):
    """The specification's limits. A breach prevents a clear verdict."""

    min_length_m: Depth | None = Field(None, alias="min_length")
    min_impedance_ratio: Share | None = None
    min_blows: int | None = Field(None, ge=1)


class Echo(Test):
    """Where a pile's blows are, what is known about the test, and whatever the engineer overrides."""

    readings: Annotated[tuple[RelativePath, ...], OneOrMany] = Field(min_length=1)
    signal: Annotated[Signal, Folded] | None = None
    interval_ms: Annotated[Milliseconds, between(0.0005, 1000, "ms")] | None = Field(None, alias="sample_interval")
    channel: int | None = Field(None, ge=1)
    force_channel: int | None = Field(None, ge=1)
    signal_scale: str | None = None
    force_scale_n: Annotated[float, in_unit("N")] | None = Field(None, alias="force_scale", gt=0)

    length_is: Annotated[Literal["design", "known"], Folded] = "design"
    speed_m_s: WaveSpeed | None = Field(None, alias="wave_speed")
    speed_tolerance: Annotated[Share, Field(le=0.3)] | None = Field(None, alias="wave_speed_tolerance")
    limits: Limits = Limits.model_validate({})

    leave_out: Blows = ()
    keep: Blows = ()
    align: bool = True
    average: Annotated[Literal["mean", "median"], Folded] = "mean"
    low_pass_hz: Frequency | None = Field(None, alias="low_pass")
    high_pass_hz: Frequency | None = Field(None, alias="high_pass")
    gain: float | None = Field(None, ge=1, le=1000)
    toe_ms: Annotated[Milliseconds, between(0, 120, "ms")] | None = Field(None, alias="toe")  # 0 for "none"
    picks: tuple[Pick, ...] = Field((), alias="pick")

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
        if both := set(self.keep) & set(self.leave_out):
            raise ValueError(f"blow {min(both)} is in both keep and leave_out.")
        return self

    def files(self) -> list[Path]:
        """The readings' files. A name with ``*`` stands for all that fit it, in the order of their numbers."""
        found = expand(self.readings)
        if len(found) > MOST_FILES:
            raise InputError(f"these are {len(found)} files, and the limit for one pile is {MOST_FILES}.", found[0])
        return found

    def overrides(self) -> list[str]:
        """What the engineer set in place of castwell's own choice."""
        said = [
            self.leave_out and f"blows left out: {', '.join(self.leave_out)}",
            self.keep and f"blows kept whatever the screening says: {', '.join(self.keep)}",
            not self.align and "blows are not aligned",
            self.average != "mean" and "the median of the blows is taken",
            self.low_pass_hz is not None
            and f"low-pass filter {f'{self.low_pass_hz:g} Hz' if self.low_pass_hz else 'off'}",
            self.high_pass_hz is not None
            and f"high-pass filter {f'{self.high_pass_hz:g} Hz' if self.high_pass_hz else 'off'}",
            self.gain and f"gain {self.gain:g}",
            self.speed_m_s and f"wave speed {say(self.speed_m_s, 'speed')}",
            self.toe_ms is not None and (f"toe at {self.toe_ms:g} ms" if self.toe_ms else "no toe"),
            *(f"{pick.kind} at {say(pick.depth_m, 'length')}" for pick in self.picks),
        ]
        return [each for each in said if isinstance(each, str)]
