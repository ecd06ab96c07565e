"""Thermal profiling, as the layers above see it. The solvers and matplotlib are imported only when they are needed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from castwell.core.display import say
from castwell.core.lazy import later
from castwell.report.method import (
    LENGTHS,
    TEMPERATURES,
    Columns,
    Files,
    Integrity,
    Method,
    ResultCell,
    ResultRow,
    SiteSteps,
    Strip,
)
from castwell.report.sharing import Sharing
from castwell.thermal import messages
from castwell.thermal.config import Thermal, inputs
from castwell.thermal.result import ThermalResult, at_age, optional

if TYPE_CHECKING:
    from castwell.thermal.checking import Analysis

_MOST_DEPTHS = 300


def _strip(analysis: "Analysis") -> Strip | None:
    if (history := analysis.history) is None:
        return None
    time, profiles = analysis.profiles()
    thinned = slice(None, None, -(-len(history.depth_m) // _MOST_DEPTHS))
    lines = {f"wire {wire}": optional(line[thinned]) for wire, line in zip(history.wires, profiles, strict=True)}
    depth = tuple(history.depth_m[thinned].tolist())
    return Strip(title=f"Temperature{at_age(time)}", kind="temperature", depth_m=depth, lines=lines)


def _preview(sheets: Sequence[Any], renames: Mapping[str, str]) -> tuple[Any, dict[int, str]]:
    from castwell.thermal.io.layout import Hints, Layout, find_layouts

    layout = max(find_layouts(sheets, Hints(renames, "m")), key=Layout.score, default=None)
    return (layout.header, dict.fromkeys(layout.series, "temperature")) if layout else (None, {})


def _figures(result: ThermalResult) -> Iterator[tuple[float | None, ...]]:
    peak, loss = result.peak, max((100 * defect.loss for defect in result.defects), default=None)
    yield (peak.measured_c, peak.core_c, loss) if peak else (None, None, loss)


def _row(result: ThermalResult) -> Iterator[ResultCell]:
    if assessed := result.values_of(code := messages.ASSESSED.code):
        how = ["by probe"] if assessed["when"] == messages.BY_PROBE.code else []
        depths = ", ".join([*assessed["depths"], *how])
        outer, core = (say(100 * assessed[where], "percent", 0) for where in ("at_cage", "in_core"))
        yield ResultCell("Assessed", depths, code, f"assessed from {depths}")
        yield ResultCell("Inclusion", f"{outer} / {core}", "", f"an inclusion of {outer} ({core} in the core)")
    if toe_m := result.values_of(code := messages.THINNEST_TOE.code).get("thickness_m"):
        yield ResultCell("Soft toe", (thick := say(toe_m, "length", 2)), code, f"a soft toe of {thick}")
    else:
        yield ResultCell("Soft toe", "")
    if built := result.as_built:
        held = [limit.value for limit in result.limits if limit.key == "min_cover"]  # it may be to the steel
        covers = [each for each in held or built.cover_m if each is not None]
        yield ResultCell("Least cover", say(min(covers), "small") if covers else "")
    if result.peak:
        yield ResultCell("Peak", say(result.peak.measured_c, "temperature"))


THERMAL = Method(
    name="thermal",
    about=(
        "Thermal integrity profiling. Setting cement warms a pile, and soil, slurry or weak concrete warms it less. A "
        "neural network points to the cool spots, and a heat-conduction model of the whole pile is fitted to the "
        "readings. That gives the shape as built, and a defect is named only if no ordinary cause explains it. The "
        "test can't see a crack or a cold joint, nor depths with no sensor."
    ),
    config=Thermal,
    result=ThermalResult,
    files=Files(
        claims=later("castwell.thermal.io:claims"),
        words="thermal|tip|temp|temps|temperatures?|dts",
        headings={
            "wire": (),
            "depth": LENGTHS,
            "time": (),
            "elapsed": ("h", "min", "s", "d"),
            "temperature": TEMPERATURES,
            "elevation": LENGTHS,
            "sensor": (),
            **{f"wire {number}": TEMPERATURES for number in range(1, 9)},
        },
        preview=_preview,
        companions={"concreting_log": later("castwell.thermal.logs.concreting:claims")},
        outcome=lambda r: (
            "Temperatures from {:.0f} to {:.0f} h after the pour".format(*r.record_h) if r.record_h else "Read"
        ),
        own_formats=(".xml", ".ddf"),
    ),
    analyse=later("castwell.thermal.checking:analyse"),
    report=later("castwell.thermal.report.pages:report"),
    strip=_strip,
    integrity=Integrity("a crack or a cold joint gives no thermal signal"),
    workbook=[
        Columns(
            (
                ("Highest reading", "temperature"),
                ("Highest in the core, estimated", "temperature"),
                ("Largest loss of cement", "percent"),
            ),
            _figures,
        )
    ],
    row=ResultRow(
        _row,
        "The inclusion and the soft toe are the smallest that would have shown. The inclusion is the share of the "
        "section, at the wires and in the core, that is found nine times in ten in simulated piles if it is "
        "{one_m} tall. The cover is that of the pile as built, outside the wires. The peak is the "
        "highest reading.",
    ),
    inputs=inputs,
    sharing=Sharing(later("castwell.thermal.sharing:pack"), later("castwell.thermal.sharing:check")),
    follow_ups={
        "temperature": messages.NEXT_TOO_HOT,
        "small": messages.NEXT_TOO_THIN,
        "percent": messages.NEXT_TOO_THIN,
    },
    site=SiteSteps(later("castwell.thermal.site.review:review")),
)
