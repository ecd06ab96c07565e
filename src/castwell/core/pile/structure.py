"""The ``[structure]`` table: a pile's bars, its strength and its loads. No test reads it, so it moves no verdict."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from castwell.core.descriptions import Description, between
from castwell.core.keys import key
from castwell.core.units import Length, Share, Strength, in_unit

_LARGE_US_BARS_IN = {9: 1.128, 10: 1.27, 11: 1.41, 14: 1.693, 18: 2.257}  # up to #8, the number counts eighths
_CLASS = re.compile(r"\bc ?(\d{1,3}) ?/ ?\d{2,3}\b", re.I)
_PSI = re.compile(r"\b(\d{1,2},?\d{3}) ?psi\b", re.I)
_MPA_PER_PSI = 0.00689476
_WEAKEST_MPA, _STRONGEST_MPA = 8, 120
_FACTORED = "(?:factored|uls)"


def _bar_size(value: object) -> object:
    """A bar as a drawing names it: #8 is an inch across, and H25, T25 or B25 is 25 mm."""
    text = str(value).strip()
    if found := re.fullmatch(r"(?:#|no\.?) ?([3-9]|1[0148])", text, re.I):
        return f"{_LARGE_US_BARS_IN.get(int(found[1]), int(found[1]) / 8)} in"
    return f"{found[1]} mm" if (found := re.fullmatch(r"[hbtynø⌀] ?(\d\d)", text, re.I)) else value


def strength_in_name(mix: str | None) -> float | None:
    """The cylinder strength in MPa that a mix's name states.

    A name such as "C30" or "40 MPa" states none, as it is a cube's strength in some countries.

    >>> strength_in_name("C32/40 DC-2"), round(strength_in_name("Shaft mix, 4000 psi"), 1), strength_in_name("C30")
    (32.0, 27.6, None)
    """
    stated = [float(each) for each in _CLASS.findall(mix or "")]
    stated += [_MPA_PER_PSI * float(each.replace(",", "")) for each in _PSI.findall(mix or "")]
    return min((each for each in stated if _WEAKEST_MPA <= each <= _STRONGEST_MPA), default=None)


BelowHead = Annotated[Length, between(0, 200, "m")]
BarSize = Annotated[Length, BeforeValidator(_bar_size), between(0.006, 0.08, "m")]
CylinderStrength = Annotated[Strength, between(_WEAKEST_MPA, _STRONGEST_MPA, "MPa")]
AxialLoad = Annotated[float, in_unit("kN"), between(-200_000, 500_000, "kN")]
Moment = Annotated[float, in_unit("kN m"), between(-500_000, 500_000, "kN m")]


class LowerCage(Description):
    """Other bars, from a depth down to the next such change."""

    top_m: BelowHead = key("top", "From depth", ...)
    """Below the head. Where two cages lap, give the top of the lap if the lower one is the lighter."""
    bar_count: int = key("bar_count", "Number of bars", ..., ge=0, le=400)
    """From that depth down."""
    bar_diameter_m: BarSize | None = key("bar_diameter", "Bar size", kind="small")
    """If not that of the bars at the head."""


class DesignLoad(Description):
    """The factored forces in the pile at one depth. Between the depths of a case they change linearly."""

    depth_m: BelowHead = key("depth", "Depth", 0.0)
    """Below the head. Above a case's first depth and below its last, the nearest forces hold."""
    axial_kn: AxialLoad = key("axial", "Axial force", ...)
    """Compression is positive, and tension negative."""
    moment_knm: Moment = key("moment", "Moment", 0.0)
    """It is taken to act in the section's weakest direction."""
    case: str = key("case", "Load case", "", max_length=60)
    """A name, if there are several cases."""


class Structure(Description):
    """What the resistance of a section is worked out from, and how true a core runs."""

    bar_count: int | None = key(
        "bar_count", "Number of bars", names=("(?:number|no) (?:of )?(?:main )?bars",), option=None, ge=0, le=400
    )
    """The main bars, evenly spaced round the cage. Write 0 for plain concrete."""
    bar_diameter_m: BarSize | None = key(
        "bar_diameter", "Bar size", kind="small", names=("(?:main )?(?:re)?bar (?:size|dia(?:m|meter)?)",), option=None
    )
    """Such as "25 mm", "H25" or "#8"."""
    bar_cover_m: Annotated[Length, between(0.02, 0.5, "m")] = key(
        "bar_cover",
        "Cover to the bars",
        0.075,
        kind="small",
        names=("cover to (?:main )?bars",),
        rivals=("bar_circle",),
        option=None,
    )
    """From the outside of the main bars to the design edge. In a narrower socket the cage keeps this cover."""
    bar_circle_m: Annotated[Length, between(0.05, 6, "m")] | None = key(
        "bar_circle", "Or the bars' circle", kind="small", names=("bar circle dia(?:m|meter)?", "pcd"), option=None
    )
    """The diameter through the centres of a round pile's bars, in place of `bar_cover`."""
    bars_to_m: BelowHead | None = key("bars_to", "The bars reach", names=("bar (?:length|depth)",), option=None)
    """The depth at which the bars end, if above the toe. Without it, a thermal test's `cage_length` is taken."""
    lower_cages: tuple[LowerCage, ...] = key("lower_cage", "Lower cage", ())
    """Where the bars change with depth."""
    steel_mpa: Annotated[float, in_unit("MPa"), between(200, 900, "MPa")] = key(
        "steel_strength", "Steel's strength", 400.0, names=("yield strength", "fyk?"), option=None
    )
    """The specified yield strength. The default is below that of B500 and of Grade 60."""
    concrete_mpa: CylinderStrength | None = key("concrete_strength", "Concrete's strength", names=("fck",), option=None)
    """The specified cylinder strength, or a class such as "C32/40". It is not needed if the mix's name holds a class,
    or a strength in psi."""
    axial_kn: AxialLoad | None = key(
        "factored_load", "Factored axial load", names=(f"{_FACTORED} (?:axial |compression )?load",), option=None
    )
    """Taken to act at every depth. Compression is positive."""
    moment_knm: Moment | None = key(
        "factored_moment", "Factored moment", names=(f"{_FACTORED} (?:bending )?moment",), option=None
    )
    """Such as "900 kN m" or "650 kip ft". It acts with `factored_load`, at every depth."""
    loads: tuple[DesignLoad, ...] = key("load", "Load at a depth", ())
    """Factored forces by depth, for one load case or several."""
    concrete_factor: float = key("concrete_factor", "Partial factor on concrete", 1.65, option=None, ge=1, le=3)
    """It divides the concrete's strength. The default is 1.5, and a tenth more for concrete cast in the ground."""
    long_term_factor: float = key("long_term_factor", "Factor for lasting load", 0.85, option=None, ge=0.5, le=1)
    """It multiplies the concrete's strength."""
    steel_factor: float = key("steel_factor", "Partial factor on steel", 1.15, option=None, ge=1, le=2)
    """It divides the steel's strength."""
    resistance_factor: float = key("resistance_factor", "Resistance factor", 1.0, option=None, ge=0.3, le=1)
    """It multiplies the whole resistance. If you design with one, set both partial factors to 1."""
    core_drift: Share = key("core_drift", "Drift of a core", 0.01, option=None, ge=0, le=0.05)
    """Nine cores in ten stray by less than this share of their depth, from a line parallel to the pile's axis."""
