"""What the ``slab`` commands share: the options that describe a pour, and going on past one that is refused."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from castwell.cli.keys import checked, key_options
from castwell.core.errors import InputError

if TYPE_CHECKING:
    from castwell.core.keys import Key
    from castwell.slab.io.pour_file import PourPlan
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
) -> list["PourPlan"]:
    from castwell.cli.show import tell
    from castwell.slab.io.pour_table import plan_from, table_plans

    options = checked(options, _options())

    def read(path: Path) -> list["PourPlan | InputError"]:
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


def in_a_job(path: Path) -> bool:
    from castwell.site.job.folder import is_job

    return path.is_dir() or (path.suffix.lower() == ".toml" and path.is_file() and is_job(path.parent))


def pours_of_jobs(
    paths: Iterable[Path], options: dict[str, Any], constants: "Constants", units: str, refusals: list[InputError]
) -> Iterator[Any]:
    """Each with the log that its job matches to it, and with what the job's record holds of it."""
    from castwell.site.job.paths import open_paths
    from castwell.site.messages import EMPTY_JOB
    from castwell.site.verdict.check import check_pours
    from castwell.slab.io.pour_table import plan_from

    given = checked(options, _options())
    for job in each(lambda path: open_paths([path], {"units": units}), paths, refusals):
        site = check_pours(job, lambda keys, path: plan_from(path, given, constants, keys))
        refusals += site.refusals if job.pours else [EMPTY_JOB(job.folder, wanted="pour file (*.toml)")]
        yield from site.slabs


def each(work: Callable[[Any], Any], items: Iterable[Any], refusals: list[InputError]) -> Iterator[Any]:
    """One bad pour doesn't stop the others."""
    for item in items:
        try:
            yield work(item)
        except InputError as error:
            refusals.append(error)
