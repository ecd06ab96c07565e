"""A mix as a TOML file, which a user can write or a fit can save."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field

from castwell.concrete.mix import Mix
from castwell.core.descriptions import Description, between, read_description, validate
from castwell.core.files import write_atomically
from castwell.core.units import Conductivity, Density, Duration, HeatCapacity, MolarEnergy, Share, SpecificHeat

_UNITS = {
    "cement_kg_m3": "kg/m3",
    "q_max_kj_kg": "kJ/kg",
    "tau_h": "h",
    "activation_kj_mol": "kJ/mol",
    "delay_h": "h",
    "conductivity_w_mk": "W/m/K",
    "capacity_mj_m3k": "MJ/m3/K",
}


class MixDescription(Description):
    """Whatever is left out keeps the value of `Mix`."""

    format: Literal[1] = 1
    cement_kg_m3: Annotated[Density, between(50, 1200, "kg/m3")] | None = Field(None, alias="cement")
    q_max_kj_kg: Annotated[SpecificHeat, between(20, 900, "kJ/kg")] | None = Field(None, alias="q_max")
    tau_h: Annotated[Duration, between(1, 300, "h")] | None = Field(None, alias="tau")
    beta: float | None = Field(None, ge=0.15, le=5)
    activation_kj_mol: Annotated[MolarEnergy, between(0, 90, "kJ/mol")] | None = Field(None, alias="activation")
    delay_h: Annotated[Duration, between(-12, 96, "h")] | None = Field(None, alias="delay")
    slow_share: Share | None = None
    slow_ratio: float | None = Field(None, ge=1, le=20)
    conductivity_w_mk: Annotated[Conductivity, between(0.3, 9, "W/m/K")] | None = Field(None, alias="conductivity")
    capacity_mj_m3k: Annotated[HeatCapacity, between(1, 4, "MJ/m3/K")] | None = Field(None, alias="heat_capacity")

    @classmethod
    def from_options(cls, **options: str | None) -> Self:
        """From a command's options, named as the file's keys are."""
        return validate({key: text for key, text in options.items() if text is not None}, cls, Path("the options"))

    def over(self, mix: Mix) -> Mix:
        """``mix`` with the values given here."""
        return replace(mix, **self.model_dump(exclude_none=True, exclude={"format"}))


def read_mix(path: Path | str) -> Mix:
    """The mix in a file. What the file leaves out is that of an ordinary pile mix."""
    return read_description(path, MixDescription).over(Mix())


def states_cement(path: Path | str) -> bool:
    """Whether a mix file gives its cement content. A calorimeter's fit, which is per kilogram, may not."""
    return read_description(path, MixDescription).cement_kg_m3 is not None


def write_mix(path: Path | str, mix: Mix, source: str, names: Collection[str] | None = None) -> None:
    """Save a mix, or only these ``names`` of it, under a comment that says where it came from."""
    lines = [f"# {' '.join(source.split())}", "format = 1"]
    for name, value in vars(mix).items():
        if names is None or name in names:
            text = f'"{value:.5g} {_UNITS[name]}"' if name in _UNITS else f"{value:.4f}"
            lines.append(f"{MixDescription.model_fields[name].alias or name} = {text}")
    write_atomically(path, "\n".join(lines) + "\n")
