"""The clear piles in a site report: a row of figures for each test, and the remarks that they share."""

from collections.abc import Iterator, Mapping, Sequence

from castwell.core.display import say
from castwell.report.blocks import Block, Bullets, Heading, Table, Text
from castwell.site.methods import method_named
from castwell.site.report import pages
from castwell.site.verdict.result import PileVerdict


def clear_piles(piles: Sequence[PileVerdict], sizes: Mapping[str, str]) -> Iterator[Block]:
    """A table for each method, and then the remarks. ``sizes`` gives each pile's, in words."""
    methods = list(dict.fromkeys(name for pile in piles for name in pile.tests))
    for method in methods:
        yield Heading(f"The {method} tests of the clear piles")
        if row := method_named(method).row:
            yield Text(row.legend.format(one_m=say(1, "length")))
        rows = [_cells(pile, method, sizes[pile.pile]) for pile in piles if method in pile.tests]
        headings = dict.fromkeys(heading for cells in rows for heading in cells)
        header = [heading for heading in headings if any(cells.get(heading) for cells in rows)]
        yield Table([[cells.get(heading, "") for heading in header] for cells in rows], header)
    if remarks := _remarks(piles):
        yield from (Heading("Remarks on the clear piles"), Bullets(remarks))


def _cells(pile: PileVerdict, method: str, size: str) -> dict[str, str]:
    """One test's row, by its headings."""
    result, row = pile.tests[method], method_named(method).row
    cells = {"Pile": pile.pile, "Size": size}
    if result.age_h is not None:
        cells["Age"] = pages.age_words(result)
    if row is None:
        return cells | {"Results and scope": f"{result.summary} {result.scope}".strip()}
    return cells | {cell.heading: cell.text for cell in row.cells(result)}


def _remarks(piles: Sequence[PileVerdict]) -> list[str]:
    """What holds for several piles is said once."""
    scopes = pages.shared_scopes(piles).items()
    said = {f"{method.capitalize()}: {text}": names for (method, text), names in scopes if method_named(method).row}
    said |= pages.grouped(
        (sentence, pile.pile) for pile in piles for sentence in (*pages.job_scope(pile), *pages.remarks_on(pile))
    )
    together = pages.grouped(
        ("Each of these piles" if len(names) == len(piles) > 1 else ", ".join(names), sentence)
        for sentence, names in said.items()
    )
    return [f"{names}. {' '.join(sentences)}" for names, sentences in together.items()]
