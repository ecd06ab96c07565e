"""What the ``slab`` commands share: the options that describe a pour, and going on past one that is refused."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from castwell.cli.keys import checked, key_options
from castwell.core.errors import InputError

if TYPE_CHECKING:
    from castwell.core.keys import Key
    from castwell.slab.io.pour_file import Plan
    from castwell.slab.published.constants import Constants

ConstantsFile = Annotated[Path | None, Parameter(help="A TOML file that replaces constants of the published method.")]


def _options() -> "Mapping[str, Key]":
    from castwell.slab.io.pour_table import KEYS

    return KEYS


PourKey = Annotated[str, key_options("The pour (describe one, override a pour file, or fill a table's gaps)", _options)]


def read_constants(path: Path | None) -> "Constants":
    from castwell.core.descriptions import read_description
    from castwell.slab.published.constants import PUBLISHED, Constants

    return read_description(path, Constants) if path else PUBLISHED


def read_plans(
    paths: Iterable[Path], options: dict[str, Any], constants: "Constants", refusals: list[InputError]
) -> list["Plan"]:
    from castwell.cli.show import tell
    from castwell.slab.io.pour_table import plan_from, table_plans

    options = checked(options, _options())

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
