"""What the ``slab`` commands share: the options that describe a pour, and going on past one that is refused."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from castwell.core.errors import InputError

if TYPE_CHECKING:
    from castwell.slab.io.pour_file import Plan
    from castwell.slab.published.constants import Constants

ConstantsFile = Annotated[Path | None, Parameter(help="A TOML file that replaces constants of the published method.")]


def _option(text: str) -> Any:
    group = "The pour (describe one, override a pour file, or fill a table's gaps)"
    return Parameter(help=text, group=group, allow_leading_hyphen=True)  # as in "-5 degC"


@Parameter(name="*")
@dataclass(kw_only=True)
class Options:
    thickness: Annotated[str | None, _option('Such as "1.5 m" or "5 ft".')] = None
    placing: Annotated[str | None, _option('The fresh concrete\'s temperature, such as "18 degC".')] = None
    air: Annotated[str | None, _option('The mean daily air, such as "20 degC". Nights are 5 K colder.')] = None
    strength: Annotated[str | None, _option('The specified cylinder strength, such as "30 MPa".')] = None
    strength_class: Annotated[str | None, _option("The paper's class in its place, such as B35.")] = None
    binder: Annotated[str | None, _option('Cement, fly ash and slag together, such as "340 kg/m3".')] = None
    heat: Annotated[str | None, _option('The 28-day heat, such as "110 MJ/m3".')] = None
    fly_ash: Annotated[str | None, _option('Its share of the binder, such as "25 %".')] = None
    slag: Annotated[str | None, _option('Its share of the binder, such as "50 %".')] = None
    water_ratio: Annotated[str | None, _option("Water over binder; 0.45 unless given.")] = None
    aggregate: Annotated[str | None, _option("limestone, granite, basalt or gravel.")] = None
    rate: Annotated[str | None, _option("One of the paper's heat curves: fast, normal or slow.")] = None
    mix: Annotated[Path | None, _option("A mix file, such as a calorimetry fit.")] = None
    shape: Annotated[str | None, _option("slab (the default), wall, cap or column.")] = None
    width: Annotated[str | None, _option("Of a cap or a column.")] = None
    height: Annotated[str | None, _option("Of a wall.")] = None
    length: Annotated[str | None, _option("Between joints. A short member is restrained less.")] = None
    base: Annotated[str | None, _option("soil, rock, concrete, or air for a suspended member.")] = None
    restraint: Annotated[str | None, _option("From 0 to 1, in place of the base's.")] = None
    ground: Annotated[str | None, _option("The ground's temperature, if not the air's.")] = None
    duration: Annotated[str | None, _option('How long placing takes, such as "10 h".')] = None
    formwork: Annotated[str | None, _option("plywood, timber or steel, on the formed faces.")] = None
    insulation: Annotated[str | None, _option('On every open face, such as "0.5 m2 K/W" or R-3.')] = None
    strip: Annotated[str | None, _option('When all covers come off, such as "7 days".')] = None
    surface: Annotated[str | None, _option('The paper\'s coefficient for the top, such as "8 W/m2/K".')] = None
    low: Annotated[str | None, _option("The night's air temperature, in place of --air.")] = None
    high: Annotated[str | None, _option("The day's air temperature, with --low.")] = None
    wind: Annotated[str | None, _option('As forecast; "4 m/s" unless given.')] = None
    weather: Annotated[Path | None, _option("An EPW or TMY3 file, with --start.")] = None
    start: Annotated[str | None, _option("When placing starts, such as 2026-03-02T07:00.")] = None
    max_temperature: Annotated[str | None, _option('"70 degC" unless given.')] = None
    max_difference: Annotated[str | None, _option('From core to surface; "19 K" unless given.')] = None
    probability: Annotated[str | None, _option('The allowed chance of cracking; "5 %" unless given.')] = None
    name: Annotated[str | None, _option("The pour's name, if not the file's.")] = None


def read_constants(path: Path | None) -> "Constants":
    from castwell.core.descriptions import read_description
    from castwell.slab.published.constants import PUBLISHED, Constants

    return read_description(path, Constants) if path else PUBLISHED


def read_plans(
    paths: Iterable[Path], options: dict[str, Any], constants: "Constants", refusals: list[InputError]
) -> list["Plan"]:
    from castwell.cli.show import tell
    from castwell.slab.io.pour_table import plan_from, table_plans

    def read(path: Path) -> list["Plan | InputError"]:
        if path.suffix.lower() == ".toml":
            return [plan_from(path, options, constants)]
        notes: list[str] = []
        rows = list(table_plans(path, options, constants, notes))
        for note in notes:
            tell(f"{path}: {note}")
        return rows

    found = (
        [row for rows in each(read, paths, refusals) for row in rows]
        if paths
        else [plan_from(None, options, constants)]
    )
    refusals += [row for row in found if isinstance(row, InputError)]
    return [row for row in found if not isinstance(row, InputError)]


def each(work: Callable[[Any], Any], items: Iterable[Any], refusals: list[InputError]) -> Iterator[Any]:
    """One bad pour doesn't stop the others."""
    for item in items:
        try:
            yield work(item)
        except InputError as error:
            refusals.append(error)
