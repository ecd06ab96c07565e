"""``castwell slab``."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import App, Parameter

from castwell.cli.options import Json
from castwell.cli.slab import study as slab_study
from castwell.cli.slab.pours import ConstantsFile, PourKey, each, in_a_job, pours_of_jobs, read_constants, read_plans
from castwell.core.errors import InputError

app = App(name="slab")
app.command(slab_study.study, sort_key=2)
app.command(slab_study.predict, sort_key=3)

System = Annotated[
    Literal["si", "us"], Parameter(help="The units of the text and the report. JSON's numbers are metric.")
]


def _print(lines: Iterable[Any], units: System) -> None:
    """Sentences and tables, in order."""
    from rich.console import Console

    from castwell.cli.show import show_table
    from castwell.core.display import showing

    with showing(units):
        lines = list(lines)
    for line in lines:
        if isinstance(line, str):
            Console(highlight=False, markup=False, emoji=False).print(line)
        else:
            show_table(line.header, line.rows)


@app.command(sort_key=0)
def limit(
    *paths: Path,
    method: Literal["default", "published"] = "default",
    sensitivity: Annotated[bool | None, Parameter(negative="--no-sensitivity")] = None,
    out: Path | None = None,
    as_json: Json = False,
    units: System = "si",
    constants: ConstantsFile = None,
    **pour: PourKey,
) -> int:
    """Give the most heat that a mix may release in 28 days, and the binder content that this means.

    For example: castwell slab limit --thickness "1.5 m" --placing "18 degC" --air "20 degC" --strength "30 MPa"
    --insulation "0.5 m2 K/W"

    Parameters
    ----------
    paths
        Pour files, or tables with a row for each slab.
    method
        The published method lets stress reach strength, which is about an even chance of cracking.
    sensitivity
        Show how much each input moves the limit. That is the default for a single slab.
    out
        A CSV file for the limits.
    """
    from castwell.cli.show import show_json, show_refusals, tell
    from castwell.core.display import track
    from castwell.core.files import write_atomically
    from castwell.slab.allowed_heat import find_limit, published_limits
    from castwell.slab.messages import OUT_IS_INPUT
    from castwell.slab.report.terminal import limit_lines, limits_csv

    if out is not None and out.resolve() in {path.resolve() for path in paths}:
        raise OUT_IS_INPUT(out)
    refusals: list[InputError] = []
    known = read_constants(constants)
    plans = read_plans(paths, pour, known, refusals)
    moved = len(plans) == 1 if sensitivity is None else sensitivity

    def solve(pair: Any) -> Any:
        return find_limit(pair[0], method=method, sensitivity=moved, constants=known, units=units, published=pair[1])

    pairs = zip(plans, published_limits([plan.pour for plan in plans], known), strict=True)
    results = list(each(solve, track(pairs, "Slabs", len(plans)), refusals))
    if as_json:
        show_json([result.model_dump(mode="json") for result in results])
    elif results and (out is None or len(results) == 1):
        _print(limit_lines(results), units)
    if out is not None and results:
        write_atomically(out, limits_csv(results))
        tell(f"Wrote {out}")
    return show_refusals(refusals)


@app.command(sort_key=1)
def check(
    *paths: Path,
    out: Path | None = None,
    as_json: Json = False,
    units: System = "si",
    constants: ConstantsFile = None,
    **pour: PourKey,
) -> int:
    """Hold a planned pour against its limits, and write its thermal control plan.

    Parameters
    ----------
    paths
        Pour files, tables with a row for each pour, or a job's folder.
    out
        A folder for each pour's thermal control plan.
    """
    from castwell.cli.show import show_json, show_refusals, tell
    from castwell.core.display import track
    from castwell.slab.checking import check_pour
    from castwell.slab.messages import NAME_TAKEN
    from castwell.slab.report.terminal import check_lines

    refusals: list[InputError] = []
    known, of_jobs = read_constants(constants), [path for path in paths if in_a_job(path)]
    alone = [path for path in paths if path not in of_jobs]
    plans = read_plans(alone, pour, known, refusals) if alone or not paths else []
    analyses = chain(
        pours_of_jobs(of_jobs, pour, known, units, refusals),
        each(partial(check_pour, units=units), track(plans, "Pours", len(plans)), refusals),
    )
    names = set()

    def written(analysis: Any) -> Any:
        name = analysis.result.name
        if out is not None:
            from castwell.site.report.issuing import write_control_plan

            if name in names:
                raise analysis.plan.refusal(NAME_TAKEN(name=name))
            tell(f"Wrote {write_control_plan(analysis, out, units)}, and a PDF beside it.")
        names.add(name)
        return analysis.result

    results = list(each(written, analyses, refusals))
    if as_json:
        show_json([result.model_dump(mode="json") for result in results])
    else:
        _print(check_lines(results), units)
    return show_refusals(refusals)
