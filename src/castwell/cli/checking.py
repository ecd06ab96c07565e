"""What every method's ``check`` command does."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Group, Parameter

from castwell.cli.keys import as_pile_file, pile_keys
from castwell.cli.options import Json, Units
from castwell.cli.show import exit_status, show_results, tell
from castwell.core.display import showing
from castwell.report.method import Method
from castwell.site.job.paths import open_paths
from castwell.site.methods import method_named
from castwell.site.verdict.batch import report_name
from castwell.site.verdict.check import check_method


def check_piles(
    method: Method,
    paths: Sequence[Path],
    options: Mapping[str, Any],
    settings: Mapping[str, Any],
    out: Path | None,
    as_json: bool,
) -> int:
    """Check, show the results and any refusals, and give the exit status. ``options`` have a pile file's shape."""
    job = open_paths(paths, options, method.name)
    site, review = check_method(job, method.name, settings, out)
    results = [each.result for each in review.checked]
    with showing(job.units):
        show_results(results, as_json)
    unused = [file.why for file in job.files if file.why and file.method == method.name]
    for remark in (*review.remarks, *unused, *job.notes):
        tell(remark)
    if out is not None and results:
        tell(
            f"Wrote {out / report_name(method.name, results[0].pile) if len(results) == 1 else f'the reports to {out}'}"
        )
    if out is not None and len(results) > 1 and method.site and method.site.report:
        from castwell.report.html import write_html

        with showing(job.units):
            write_html(method.site.report(review), sheet := out / f"{method.name}-site.html")
        tell(f"Start with the site sheet, {sheet}")
    return exit_status(site)


def default_commands(name: str, group: Group, order: int) -> App:
    """For a method that has no commands of its own."""
    method = method_named(name)
    commands = App(name=name, help=method.about.partition(". ")[0], group=group, sort_key=order)

    @commands.command
    def check(
        *paths: Path,
        out: Annotated[Path | None, Parameter(help="A folder for each pile's HTML report.")] = None,
        as_json: Json = False,
        units: Units = None,
        **keys: Annotated[str, pile_keys(name)],
    ) -> int:
        """Give each pile a verdict from this test."""
        return check_piles(method, paths, as_pile_file(keys, name, units=units), {}, out, as_json)

    return commands
