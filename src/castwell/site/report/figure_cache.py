"""The parts of a site report that take time to draw. Each is kept under a digest of what it shows."""

import io
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from castwell.core.display import System, showing
from castwell.core.files import write_atomically
from castwell.core.pile import Pile, PileFile
from castwell.core.result import Result
from castwell.report.blocks import Block, Page, Plot, Report, Signatures
from castwell.report.levels import levels_of
from castwell.report.method import Method, Strip
from castwell.report.stored import load_blocks, store_blocks
from castwell.site import messages
from castwell.site.job.firm import read_own
from castwell.site.job.job import Job
from castwell.site.methods import method_named
from castwell.site.record.entries import Mark
from castwell.site.record.fingerprints import fingerprint, program, stored_under
from castwell.site.report.depth_axis import DepthAxis, PileTrace
from castwell.site.report.plan import Spot, spots
from castwell.site.verdict.batch import REPORTS_PER_WORKER, Pace, report_of
from castwell.site.verdict.check import Site
from castwell.site.verdict.combining import pile_length_m
from castwell.site.verdict.result import PileVerdict
from castwell.structure.pages import is_drawn
from castwell.structure.result import FollowUp

FullReports = Literal["flagged", "all", "none"]
"""Which tests get their full report. Flagged are those of a pile that is not clear, and those that seek no defect."""

_FIGURES_PER_REPORT = 10  # take as long to draw
_TRACES_ACROSS, _WIDE_TRACES_ACROSS = 12, 8  # of one line each, and of several
_FEWEST_LANES = 4
_STALE_S = 3600  # a part that this run doesn't need may be another run's, until it is this old
_LOGO_MB, _LOGO_PIXELS = 20, 40e6


class Drawing(NamedTuple):
    """``make(*arguments)`` gives the blocks that ``path`` is to hold."""

    path: Path
    units: System
    make: Callable[..., Sequence[Block]]
    arguments: tuple[Any, ...]

    def draw(self) -> None:
        with showing(self.units):
            store_blocks(self.make(*self.arguments), self.path)

    def blocks(self) -> list[Block]:
        return load_blocks(self.path)

    def report(self) -> Report:
        """For the blocks of a test or a pour, whose first holds its title."""
        page, *blocks = self.blocks()
        assert isinstance(page, Page)
        return Report(page.title, page.subtitle, blocks)


class Drawings:
    """All that a report of this site draws, in ``folder``.

    Attributes
    ----------
    in_full
        The piles that have pages of their own.
    plan, axes, tests
        The site's plan; by pile, its tests on one depth axis; and by pile and method, a test's full report.
    defects
        By pile and the place of a follow-up among the pile's, its section and its interaction diagram.
    traces, pours
        The other piles' curves, several to a figure; and each pour's control plan.
    """

    def __init__(self, site: Site, folder: Path, extent: FullReports) -> None:
        self.folder, job = folder, site.job
        placed, surveyed = spots(job.entries, [pile.standing for pile in site.piles])
        self.plan = self._drawing(job.units, _plan, placed, surveyed, len(site.piles) - len(placed)) if placed else None
        self.in_full = {
            pile.pile for pile in site.piles if pile.tested and (pile.verdict != "clear" or _reported(pile, extent))
        }
        self.axes: dict[str, Drawing] = {}
        self.defects: dict[tuple[str, int], Drawing] = {}
        self.tests: dict[tuple[str, str], Drawing] = {}
        keys = {(each.pile, each.method): each.key for batch in site.batches.values() for each in batch.stored if each}
        traces: dict[str, list[PileTrace]] = {}
        for entry, pile in zip(job.entries, site.piles, strict=True):
            if entry.file is None:
                continue
            units, strips = entry.file.pile.units, site.strips.get(pile.pile, {})
            length_m = pile_length_m(entry, pile.tests)
            hung = {name: (strip, pile.tests[name].head_m) for name, strip in strips.items()}
            if pile.pile not in self.in_full:
                for name, (strip, head_m) in hung.items():
                    traces.setdefault(name, []).append(
                        PileTrace(pile.pile, strip, head_m, length_m, pile.tests[name].unseen)
                    )
                continue
            for name in (reported := _reported(pile, extent)):
                result, key = pile.tests[name], keys[pile.pile, name]
                test = (method_named(name), entry.file, site.batches[name].settings, result, key)
                self.tests[pile.pile, name] = self._drawing(units, _test_report, *test, key=(key, result.messages))
            for number, each in enumerate(pile.follow_ups):
                if is_drawn(each):
                    shown = (each, entry.file.pile)
                    self.defects[pile.pile, number] = self._drawing(
                        units, _defect, *shown, key=(shown, program("structure"))
                    )
            sources = {*strips, *(mark.source for mark in pile.marks)}
            if len(sources) > 1 or sources - {*reported} or (sources and _has_levels(entry.file.pile)):
                self.axes[pile.pile] = self._drawing(units, _depth_axis, pile.marks, hung, length_m, entry.file.pile)
        self.traces = [
            self._drawing(job.units, _traces, name, *row) for name, own in traces.items() for row in _rows(own)
        ]
        self.pours = [
            self._drawing(job.units, control_plan, pour, key=(pour.result, program("slab"))) for pour in site.slabs
        ]

    def _drawing(
        self, units: System, make: Callable[..., Sequence[Block]], *arguments: Any, key: Any = None
    ) -> Drawing:
        name = fingerprint(program("site", "report"), units, make.__name__, key or arguments)[:32]
        return Drawing(self.folder / f"{name}.json", units, make, arguments)

    def _all(self) -> dict[Path, Drawing]:
        of_piles = (*self.axes.values(), *self.defects.values(), *self.traces)
        every = (*self.tests.values(), *self.pours, *of_piles, self.plan)
        return {drawing.path: drawing for drawing in every if drawing}

    def draw(self, pace: Pace) -> None:
        missing = [drawing for drawing in self._all().values() if not drawing.path.exists()]
        work = sum(
            1 if drawing.make in (_test_report, control_plan) else 1 / _FIGURES_PER_REPORT for drawing in missing
        )
        each = max(round(REPORTS_PER_WORKER * len(missing) / max(work, 1)), 1)
        for _ in pace.map(Drawing.draw, [(drawing,) for drawing in missing], "Drawing", each, shared=True):
            pass

    def tidy(self) -> None:
        needed = {path.stem for path in self._all()}
        for path in list(self.folder.glob("?" * 32 + ".*")):
            with suppress(OSError):
                if path.name[:32] not in needed and time.time() - path.stat().st_mtime > _STALE_S:
                    path.with_name(f"{path.name[:32]}.json").unlink(missing_ok=True)
                    path.unlink(missing_ok=True)


def _reported(pile: PileVerdict, extent: FullReports) -> list[str]:
    """The tests of a pile that get their full report."""
    every = extent == "all" or pile.verdict != "clear"
    return [name for name in pile.tests if extent != "none" and (every or not method_named(name).integrity)]


def _has_levels(pile: Pile) -> bool:
    return pile.head_elevation_m is not None or bool(levels_of(pile))


def _rows(traces: list[PileTrace]) -> Iterator[tuple[list[PileTrace], int]]:
    """The traces of each figure, and its number of lanes."""
    most = _TRACES_ACROSS if all(len(trace.strip.lines) == 1 for trace in traces) else _WIDE_TRACES_ACROSS
    across = min(most, max(len(traces), _FEWEST_LANES))
    return ((traces[first : first + across], across) for first in range(0, len(traces), across))


def _plan(placed: Sequence[Spot], surveyed: bool, missing: int) -> list[Block]:
    from castwell.site.report import figures

    caption = (
        "The piles on plan, with their verdicts."
        if surveyed
        else "The piles in the schedule's order, since it gives no coordinates."
    )
    if missing:
        caption += f" Piles with no coordinates are left out: {missing}."
    return [Plot(figures.plan(placed, surveyed), caption)]


def _depth_axis(
    marks: Sequence[Mark], strips: Mapping[str, tuple[Strip, float]], length_m: float, pile: Pile
) -> list[Block]:
    from castwell.site.report import figures

    figure = figures.depth_axis(DepthAxis(marks, strips, length_m), pile)
    return [Plot(figure, "Every test on one depth axis. The black line is the design toe.")]


def _defect(each: FollowUp, pile: Pile) -> list[Block]:
    from castwell.structure.figures import figure

    return figure(each, pile)


def _traces(method: str, traces: Sequence[PileTrace], across: int) -> list[Block]:
    from castwell.site.report import figures

    caption = f"The {method} tests, all at one scale. A bar marks the design toe, and grey what was not seen in full."
    return [Plot(figures.traces(traces, across), caption)]


def _test_report(
    method: Method, pile: PileFile, settings: Mapping[str, Any], result: Result[Any], key: str
) -> list[Block]:
    report = report_of(method, pile, settings, result)
    if stored_under(method, pile, settings).key != key:
        raise messages.READINGS_CHANGED(method=method.name, pile=pile.pile.name)
    return [Page(f"{report.title}: the {method.name} test", report.subtitle), *report.blocks]


def control_plan(pour: Any) -> list[Block]:
    """The report that holds it has the signatures."""
    from castwell.slab.report.pages import report

    plan = report(pour)
    return [Page(plan.title, plan.subtitle), *(block for block in plan.blocks if not isinstance(block, Signatures))]


def stored_logo(job: Job, folder: Path) -> str:
    """The job's or the firm's logo as a small PNG in ``folder``, whatever kind it was. Empty if there is none."""
    from PIL import Image

    if not (named := job.details.logo or job.firm.logo):
        return ""
    source, png = Path(named), io.BytesIO()
    try:
        with Image.open(io.BytesIO(read_own(source, _LOGO_MB)), formats=("PNG", "JPEG", "GIF", "BMP")) as logo:
            if logo.width * logo.height > _LOGO_PIXELS:
                raise messages.LOGO_TOO_LARGE(source, millions=_LOGO_PIXELS / 1e6)
            logo.thumbnail((1200, 400))
            logo.convert("RGBA").save(png, "png")
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise messages.NO_LOGO(source) from error
    write_atomically(folder / "logo.png", png.getvalue())
    return str(folder / "logo.png")
