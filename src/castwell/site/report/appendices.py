"""A site report's appendices: each pile that needs its own pages, the traces of the rest, and the pours."""

from collections.abc import Iterator, Sequence
from typing import Any

from castwell.core.display import showing
from castwell.core.names import listed
from castwell.core.pile import Pile
from castwell.core.result import Result
from castwell.report.blocks import Banner, Block, Bullets, Heading, Page, Table, Text
from castwell.site.report import pages
from castwell.site.report.figure_cache import Drawings
from castwell.site.verdict.check import Site
from castwell.site.verdict.result import PileVerdict
from castwell.structure import pages as structure


def links(site: Site, drawings: Drawings) -> dict[str, str]:
    """Where the pages of each pile or pour are, if it has any."""
    piles = {pile.pile: f"#pile-{number}" for number, pile in enumerate(site.piles, 1) if pile.pile in drawings.in_full}
    return piles | {pour.result.name: f"#pour-{number}" for number, pour in enumerate(site.slabs, 1)}


def appendices(site: Site, drawings: Drawings) -> Iterator[Block]:
    anchors, files = links(site, drawings), {entry.name: entry.file for entry in site.job.entries}
    parts: dict[str, list[Block]] = {"Piles that are not clear": [], "Clear piles in full": []}
    for pile in (pile for pile in site.worst_first() if pile.pile in drawings.in_full):
        file, title = files[pile.pile], "Clear piles in full" if pile.verdict == "clear" else "Piles that are not clear"
        with showing(file.pile.units if file else site.job.units):
            parts[title] += _pile(pile, file.pile if file else None, anchors[pile.pile][1:], drawings)
    parts["Traces of the clear piles"] = [block for drawing in drawings.traces for block in drawing.blocks()]
    parts["Thermal control plans"] = []
    for pour, drawing in zip(site.slabs, drawings.pours, strict=True):
        plan = drawing.report()
        heading = Page(plan.title, plan.subtitle, anchors[pour.result.name][1:], level=2, runs_on=True)
        parts["Thermal control plans"] += [heading, *plan.blocks]
    written = [(title, blocks) for title, blocks in parts.items() if blocks]
    for letter, (title, blocks) in zip("ABCD", written, strict=False):
        yield from (Page(f"Appendix {letter}. {title}", anchor=f"appendix-{letter}"), *blocks)


def _pile(pile: PileVerdict, described: Pile | None, anchor: str, drawings: Drawings) -> Iterator[Block]:
    yield Page(f"Pile {pile.pile}", pages.size_words(described) if described else "", anchor, level=2, runs_on=True)
    reports = {
        name: drawings.tests[pile.pile, name].blocks() for name in pile.tests if (pile.pile, name) in drawings.tests
    }
    alone = len(pile.tests) == 1 and bool(reports)  # then the pile's banner serves for its test too
    summary = next(iter(pile.tests.values())).summary if alone and not pile.beyond_tests else pile.summary
    scope = pile.scope if alone or len(reports) < len(pile.tests) else ""
    yield Banner(pile.verdict, f"{summary} {scope}".strip(), pages.printed(pile, "fault", "doubt"))
    if pile.decision:
        yield Table([("Engineer's decision", f"{pile.decision} {pile.decision.comment}".strip())])
    yield Bullets([*pile.agreement, *pages.remarks_on(pile, but=reports)])
    if pile.pile in drawings.axes:
        yield from drawings.axes[pile.pile].blocks()
    rows = [_test_row(name, result) for name, result in pile.tests.items() if name not in reports]
    yield Table(rows, ("Test", "Verdict", "Result", "Age", "Instrument", "Inputs, with the start of their SHA-256"))
    yield from _follow_ups(pile, described, drawings) if described else ()
    for name, (_, *blocks) in reports.items():
        if not alone or pile.follow_ups:
            yield Page(f"{pile.pile}: the {name} test", level=3, runs_on=True)
        yield from (block for block in _of_this_test(blocks) if not (alone and isinstance(block, Banner)))


def _follow_ups(pile: PileVerdict, described: Pile, drawings: Drawings) -> Iterator[Block]:
    for number, each in enumerate(pile.follow_ups):
        yield Heading(structure.title(each))
        yield Bullets([message.text for message in (*each.steps, *each.remarks)])
        if each.resistance:
            yield structure.table(each.resistance)
            yield Text(f"{structure.basis(each.resistance, described)} {structure.AN_AID}")
        if drawing := drawings.defects.get((pile.pile, number)):
            yield from drawing.blocks()


def _test_row(method: str, result: Result[Any]) -> tuple[str, ...]:
    inputs = listed([f"{file} ({digest[:8]})" for file, digest in result.provenance.inputs.items()], 5)
    conditions = pages.age_words(result), result.instrument or "not given"
    return method.capitalize(), result.verdict, result.summary, *conditions, inputs


def _of_this_test(blocks: Sequence[Block]) -> Iterator[Block]:
    """Without what is the same for every test, which the site report's own method says once."""
    general = False
    for block in blocks:
        general = block.general if isinstance(block, Heading) else general
        if not general:
            yield block
