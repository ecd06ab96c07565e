"""Load testing, as the layers above see it."""

from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any

from castwell.core.lazy import later
from castwell.load import messages
from castwell.load.config import LoadTest
from castwell.load.result import LoadResult
from castwell.report.method import Columns, Files, Method, SiteSteps
from castwell.report.sharing import Sharing


def _figures(result: LoadResult) -> Iterator[tuple[Any, ...]]:
    lead = next((base for base in result.base if base.steps), None)
    base = (lead.steps[-1].base_kpa, lead.status) if lead else (None, None)
    yield result.largest_load_kn, result.largest_settlement_mm, *base


def _capacities(result: LoadResult) -> Iterator[tuple[Any, ...]]:
    for name, each in result.criteria.items():
        yield name.replace("_", " "), each.load_kn, each.settlement_mm, each.status.replace("_", " "), each.why


LOAD = Method(
    name="load",
    about=(
        "Static load test. The verdict holds the measured load, settlement and creep against the limits given. "
        "Extrapolated capacities, and a base resistance that was not measured, are estimates and move no verdict."
    ),
    config=LoadTest,
    result=LoadResult,
    files=Files(
        claims=later("castwell.load.io.files:claims"),
        outcome=lambda r: f"{len(r.curve) - 1} steps of load",
        words="load|slt",
        headings={
            "load": ("kN", "MN", "kip", "lbf", "tonne"),
            **dict.fromkeys(("settlement", "cell top", "cell bottom", "toe", "uplift"), ("mm", "in")),
            "pressure": ("bar", "kgf/cm2", "MPa", "psi"),
            "time": (),
            **dict.fromkeys(("elapsed", "held"), ("min", "h", "s")),
            **{f"dial {number}": ("mm", "in") for number in range(1, 5)},
        },
        columns=lambda: resolve_name("castwell.load.io.columns:COLUMNS"),
        own_formats=(".ags",),
    ),
    analyse=later("castwell.load.checking:analyse"),
    report=later("castwell.load.report.pages:report"),
    strip=later("castwell.load.report.strip:strip"),
    site=SiteSteps(
        review=later("castwell.load.site:review"),
        prepare=later("castwell.load.site:prepare"),
        report=later("castwell.load.report.site_sheet:site_report"),
    ),
    sharing=Sharing(later("castwell.load.sharing:pack"), later("castwell.load.sharing:check")),
    follow_ups={"": messages.NEXT_STEP},
    workbook=[
        Columns(
            (("Largest load", "force"), ("Largest settlement", "movement"), ("Base resistance", "pressure"), "Base is"),
            _figures,
        ),
        Columns(
            ("Criterion", ("Load", "force"), ("Settlement", "movement"), "Status", "Basis"), _capacities, "Capacity"
        ),
    ],
)
