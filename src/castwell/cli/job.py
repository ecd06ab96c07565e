"""``castwell demo``, ``init`` and ``check``: a whole job."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from castwell.cli.keys import as_pile_file, pile_keys
from castwell.cli.options import Json, Units
from castwell.core.errors import InputError

if TYPE_CHECKING:
    from castwell.site.record.history import History
    from castwell.site.verdict.check import Site

_ALL_SHOWN = 20  # with more piles, the clear ones share a row
_PILES_FOR_TWO_CORES = 5  # their first report takes longer to draw than another process takes to start
HistoryFile = Annotated[
    Path | None, Parameter("--history", help="The history's file, if not the one in the job's folder.")
]
Details = Annotated[
    Literal["flagged", "all", "none"],
    Parameter(
        help="Which tests also get their full report. Flagged are load tests, and those of piles that are not clear."
    ),
]


def demo(*, out: Path = Path("castwell-demo"), units: Units = None) -> int:
    """Check a small simulated job with all four methods, and write its report.

    Parameters
    ----------
    out
        The folder for the report.
    """
    from castwell.cli.show import tell
    from castwell.site.editing.new_job import EXAMPLE

    status = check(EXAMPLE, out=out, units=units, no_history=True)
    tell("The job is simulated. To get its files, run: castwell init FOLDER --example")
    return status


def init(folder: Path, /, *, units: Literal["si", "us"] = "si", example: bool = False) -> None:
    """Start a job: write a job file, a schedule and a pile file to fill in. Files that exist are kept.

    Parameters
    ----------
    folder
        The job's folder.
    units
        Those of the template and of the results.
    example
        Write the demo's job instead, with its readings.
    """
    from castwell.cli.show import tell
    from castwell.site.editing.new_job import write_example, write_template

    written = write_example(folder) if example else write_template(folder, units)
    names = "the example job" if example else ", ".join(path.name for path in written)
    tell(f"Wrote {names} to {folder}" if written else f"{folder} already has its job file and schedule.")
    tell(f'{"Now" if example else "Fill them in, add the readings, and"} run: castwell check "{folder}" --out report')


def check(
    *paths: Path,
    out: Path | None = None,
    as_json: Json = False,
    units: Units = None,
    details: Details = "flagged",
    history_file: HistoryFile = None,
    no_history: bool = False,
    **keys: Annotated[str, pile_keys()],
) -> int:
    """Give each pile one verdict from all its tests.

    A job's results are kept in castwell.sqlite in its folder, so that a rerun analyses only what changed.

    Parameters
    ----------
    paths
        A job's folder or its schedule; or pile files, or bare readings files.
    out
        A folder for the site report, in HTML and PDF, and the workbook.
    no_history
        Write nothing to the history. What it holds still counts.
    """
    from castwell.cli.show import exit_status, show_json, tell
    from castwell.site.job.paths import open_paths
    from castwell.site.record.history import History
    from castwell.site.verdict.batch import Pace
    from castwell.site.verdict.check import check_job
    from castwell.site.verdict.second_core import second_core

    job = open_paths(paths, as_pile_file(keys, units=units))
    history: History | None
    if history_file and (history_file.exists() or not no_history):
        history = History(history_file, read_only=no_history)
    else:
        history = None if no_history else _own_history(paths, job.folder)
    if history and history.read_only and not no_history:
        tell(f"{history.path} can't be written to, so this check is not recorded. To keep one, give --history FILE.")
    with second_core(out is not None and not out.exists() and len(job.entries) >= _PILES_FOR_TWO_CORES) as core:
        pace = Pace(second_core=core)
        site = check_job(job, history=history, pace=pace)
        if as_json:
            show_json([pile.model_dump(mode="json") for pile in site.piles])
        show_site(site, as_json)
        if out is not None:
            from castwell.site.report.issuing import HTML, PDF, WORKBOOK, write_reports

            write_reports(site, out, details=details, pace=pace)
            tell(f"Wrote {out / HTML}, with {PDF} and {WORKBOOK} beside it.")
    return exit_status(site)


def _own_history(paths: tuple[Path, ...], folder: Path) -> "History | None":
    """A loose file gets no history of its own, but uses that of the job which it lies in."""
    from castwell.cli.show import tell
    from castwell.site.job.config import HISTORY_FILE
    from castwell.site.job.folder import is_job
    from castwell.site.record.history import History

    if {path if path.is_dir() else path.parent for path in paths} != {folder}:
        return None
    if (folder / HISTORY_FILE).exists():
        return History(folder)
    try:
        return History(folder) if paths[0].is_dir() or is_job(folder) else None
    except InputError:
        tell(f"No history is kept, since {folder} can't be written to. To keep one, give --history FILE.")
        return None


def show_site(site: "Site", quietly: bool = False) -> None:
    """The table, unless ``quietly``; and on standard error, what concerns the job as a whole."""
    from castwell.cli.show import show_verdicts, tell
    from castwell.site.report import pages
    from castwell.structure.pages import in_brief

    rows, plain = [], []
    for pile in (pile for pile in site.worst_first() if pile.tested):
        more = [*pile.unusual, *pile.notes, *pages.history_lines(pile), *in_brief(pile.follow_ups)]
        if pile.verdict == "clear" and not more and len(site.piles) > _ALL_SHOWN:
            plain.append(pile.pile)
        else:
            rows.append((pile.pile, pile.verdict, [pile.summary, *pile.reasons, *pile.agreement, pile.scope, *more]))
    if plain:
        rows.append((f"{len(plain)} piles", "clear", [", ".join(plain)]))
    rows += [(r.name, r.verdict, [r.summary, *r.reasons, r.scope]) for r in (pour.result for pour in site.slabs)]
    if not quietly:
        show_verdicts(rows)
    tally = pages.tally(site)
    if kept := sum(len(batch.answers) - batch.analysed for batch in site.batches.values()):
        tally += f" {kept} {'tests were' if kept > 1 else 'test was'} unchanged, and not analysed again."
    for line in (*site.remarks, *pages.loose_ends(site), tally):
        tell(line)
