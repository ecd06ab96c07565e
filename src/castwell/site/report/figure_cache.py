"""Which figures and tests' reports a site report needs, and which of them are still to be drawn."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from castwell.core.display import System
from castwell.report.blocks import Block
from castwell.site.methods import method_named
from castwell.site.record.fingerprints import fingerprint, program
from castwell.site.report import drawing
from castwell.site.report.drawing import Part
from castwell.site.report.plan import spots
from castwell.site.verdict.batch import REPORTS_PER_WORKER, Pace
from castwell.site.verdict.check import Site
from castwell.site.verdict.combining import pile_length_m

Details = Literal["flagged", "all", "none"]
_AXES_PER_REPORT = 10  # take as long to draw
_STALE_S = 3600  # a part that this run doesn't need may be another run's, until it is this old


class Parts:
    """The ``plan``; each pile's depth axis; the tests' full reports, by pile and method; and the slabs'."""

    def __init__(self, site: Site, folder: Path, details: Details) -> None:
        self.site, self.folder, job = site, folder, site.job
        placed, surveyed = spots(site)
        missing = len(site.piles) - len(placed)
        self.plan = self._part(job.units, drawing.plan_blocks, (placed, surveyed, missing)) if placed else None
        self.axes: dict[str, Part] = {}
        self.tests: dict[tuple[str, str], Part] = {}
        keys = {(each.pile, each.method): each.key for batch in site.batches.values() for each in batch.stored if each}
        for entry, pile in zip(job.entries, site.piles, strict=True):
            if entry.file is None:
                continue
            units, strips = entry.file.pile.units, site.strips.get(pile.pile, {})
            if strips or pile.marks:
                hung = {name: (strip, pile.tests[name].head_m) for name, strip in strips.items()}
                arguments = (pile.marks, hung, pile_length_m(entry, pile.tests))
                self.axes[pile.pile] = self._part(units, drawing.axis_blocks, arguments)
            for name, result in pile.tests.items():
                if details == "all" or (
                    details == "flagged" and (not method_named(name).integrity or result.verdict != "clear")
                ):
                    key = keys[pile.pile, name]
                    test = (method_named(name), entry.file, site.batches[name].settings, result, key)
                    self.tests[pile.pile, name] = self._part(units, drawing.report_blocks, test, (key, result.messages))
        self.slabs = [
            self._part(job.units, drawing.slab_blocks, (pour, f"slab-{n}"), (pour.result, program("slab"), n))
            for n, pour in enumerate(site.slabs)
        ]

    def _part(
        self,
        units: System,
        make: Callable[..., Sequence[Block]],
        arguments: tuple[Any, ...],
        key: Any = None,
    ) -> Part:
        name = fingerprint(program("site", "report"), units, make.__name__, key or arguments)[:32]
        return Part(self.folder / f"{name}.json", units, make, arguments)

    def _all(self) -> dict[Path, Part]:
        every = (*self.tests.values(), *self.slabs, *self.axes.values(), self.plan)
        return {part.path: part for part in every if part}

    def logo(self) -> str:
        if (source := self.site.job.details.logo) is None:
            return ""
        drawing.store_logo(source, self.folder / "logo.png")
        return str(self.folder / "logo.png")

    def draw(self, pace: Pace) -> None:
        missing = [part for part in self._all().values() if not part.path.exists()]
        work = sum(1 / _AXES_PER_REPORT if part.make is drawing.axis_blocks else 1 for part in missing)
        each = max(round(REPORTS_PER_WORKER * len(missing) / max(work, 1)), 1)
        for _ in pace.map(drawing.draw, [(part,) for part in missing], "Drawing", each):
            pass

    def tidy(self) -> None:
        needed = {path.stem for path in self._all()}
        for path in list(self.folder.glob("?" * 32 + ".*")):
            with suppress(OSError):
                if path.name[:32] not in needed and time.time() - path.stat().st_mtime > _STALE_S:
                    path.with_name(f"{path.name[:32]}.json").unlink(missing_ok=True)
                    path.unlink(missing_ok=True)
