"""A site's load tests on one sheet."""

import numpy as np
from matplotlib.figure import Figure

from castwell.load.messages import WORDS
from castwell.load.report.figures import Frame
from castwell.load.report.record import table_of
from castwell.load.result import LoadResult
from castwell.report.blocks import Block, Bullets, Heading, Plot, Report
from castwell.report.method import Review
from castwell.report.style import new_figure, styled

_CAPTION = (
    "Each line is a test's first loading, and a dot marks the working load. For a bidirectional test, the line is the "
    "equivalent top-down curve, and the table gives the largest load and downward movement at a cell."
)


def site_report(review: Review) -> Report:
    results: list[LoadResult] = [each.result for each in review.checked]  # type: ignore[misc]
    columns = {"Pile": None, "Test": None, "Verdict": None, "Largest load": "force", "Movement": "movement"}
    rows = [
        (
            r.pile,
            r.test.replace("_", "-"),
            r.verdict,
            r.largest_load_kn,
            r.largest_settlement_mm,
            r.working_settlement_mm,
            *_base(r),
        )
        for r in results
    ]
    blocks: list[Block] = [
        Heading("The load tests together"),
        Plot(curves(results), _CAPTION),
        table_of(columns | {"At the working load": "movement", "Base": "pressure", "Base is": None}, rows),
        Bullets(review.remarks),
    ]
    return Report("Load tests", f"{len(results)} piles", blocks)


def _base(result: LoadResult) -> tuple[float | None, str]:
    if not result.base:
        return None, ""
    lead = result.base[0]
    learnt = f", with the gauges of {', '.join(lead.learnt_from)}" if lead.learnt_from else ""
    return lead.steps[-1].base_kpa, "measured" if lead.status == "measured" else f"estimated{learnt}"


@styled
def curves(results: list[LoadResult]) -> Figure:
    """Tension tests stand beside the others, since their loads and movements are of another sign."""
    groups = {
        way: [r for r in results if (r.direction == "tension") == (way == "tension")]
        for way in ("compression", "tension")
    }
    groups = {way: own for way, own in groups.items() if own}
    figure = new_figure(4.6)
    for axes, (way, own) in zip(figure.subplots(1, len(groups), squeeze=False)[0], groups.items(), strict=True):
        frame = Frame(axes, ("Load", "force"), (WORDS[way].noun.capitalize(), "movement"))
        for result in own:
            load, moved = np.array([(point.load_kn, point.settlement_mm) for point in result.curve]).T
            frame.plot(load, moved, label=result.pile)
            if result.working_settlement_mm is not None:
                frame.plot(
                    result.working_load_kn, result.working_settlement_mm, "o", color=axes.lines[-1].get_color(), ms=5
                )
        axes.set(xlim=(0, None), ylim=(0, None))
        axes.yaxis.set_inverted(way == "compression")
        axes.legend(ncols=1 + len(own) // 12, loc="lower left" if way == "compression" else "upper left")
    return figure
