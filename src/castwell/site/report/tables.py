"""A site report's long tables: the figures of its clear piles, and the specification clause by clause."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from castwell.core.display import say
from castwell.core.limits import Limit
from castwell.core.names import capitalised, listed
from castwell.core.result import Result
from castwell.report.blocks import Block, Bullets, Heading, Table, Text
from castwell.report.method import ResultCell
from castwell.site.job.firm import POUR
from castwell.site.methods import method_named
from castwell.site.report import pages
from castwell.site.verdict.check import Site
from castwell.site.verdict.result import PileVerdict

_OUTCOMES = {"breached": "Not met", "close": "Too close to tell", "untested": "Not tested", "met": "Met"}
_MOST_NAMED = 12


def clear_piles(piles: Sequence[PileVerdict], sizes: Mapping[str, str]) -> Iterator[Block]:
    """A table for each method, and then the remarks. What holds for several piles is said once."""
    remarks: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for pile in piles for name in pile.tests):
        row, rows = method_named(name).row, []
        for pile in (pile for pile in piles if name in pile.tests):
            result = pile.tests[name]
            cells = list(row.cells(result) if row else _in_words(result))
            age = {} if result.age_h is None else {"Age": pages.age_words(result)}
            rows.append(
                {"Pile": pile.pile, "Size": sizes.get(pile.pile, "")} | age | {c.heading: c.text for c in cells}
            )
            for said in pages.other_scope(name, result) if row else ():
                remarks.setdefault(f"{name.capitalize()}: {said}", []).append(pile.pile)
        header = [each for each in dict.fromkeys(each for cells in rows for each in cells) if _filled(rows, each)]
        yield Heading(f"The {name} tests of the clear piles")
        if row:
            yield Text(row.legend.format(one_m=say(1, "length")))
        yield Table([[cells.get(each, "") for each in header] for cells in rows], header)
    for pile in piles:
        for said in (*(each.text for each in pile.beyond_tests if each.weight == "scope"), *pages.remarks_on(pile)):
            remarks.setdefault(said, []).append(pile.pile)
    together: dict[str, list[str]] = {}
    for said, names in remarks.items():
        together.setdefault("Each of these piles" if len(names) == len(piles) > 1 else ", ".join(names), []).append(
            said
        )
    if together:
        yield Heading("Remarks on the clear piles")
        yield Bullets([f"{names}. {' '.join(said)}" for names, said in together.items()])


def _in_words(result: Result[Any]) -> list[ResultCell]:
    return [ResultCell("Results and scope", f"{result.summary} {result.scope}".strip())]


def _filled(rows: Sequence[Mapping[str, str]], heading: str) -> bool:
    return any(row.get(heading) for row in rows)


class HeldLimit(NamedTuple):
    """One limit against one pile's test, or against a pour. ``clause`` is the firm's words for it."""

    name: str
    test: str
    limit: Limit
    clause: str


def held_limits(site: Site) -> Iterator[HeldLimit]:
    clauses = site.job.specification.clauses if site.job.specification else {}
    judged = [(pile.pile, method, result.limits) for pile in site.piles for method, result in pile.tests.items()]
    for result in (pour.result for pour in site.slabs):
        judged.append((result.name, POUR, (*result.limits, *(result.measured.limits if result.measured else ()))))
    for name, test, limits in judged:
        yield from (HeldLimit(name, test, limit, clauses.get(f"{test}.limits.{limit.key}", "")) for limit in limits)


def specification_table(site: Site) -> Table:
    """A row for each limit, with the worst value among the piles or pours that it applies to."""
    alike: dict[tuple[str, str, float], list[HeldLimit]] = {}
    for each in held_limits(site):
        alike.setdefault((each.test, each.limit.title, each.limit.limit), []).append(each)
    rows = [_row(held) for held in alike.values()]
    header = ("Clause", "Quantity", "Required", "Worst value", "Outcome")
    first = 0 if any(clause for clause, *_ in rows) else 1
    return Table([row[first:] for row in rows], header[first:])


def _outcome(limit: Limit) -> str:
    """A limit that lies within the interval of a measured value is neither met nor breached."""
    return "close" if limit.status == "untested" and limit.value is not None and not limit.lacking else limit.status


def _row(held: Sequence[HeldLimit]) -> tuple[str, ...]:
    def use(each: HeldLimit) -> float:
        value = each.limit.value
        return float("-inf") if value is None else value if each.limit.bound == "most" else -value

    worst = max(held, key=use)
    limit, outcomes = worst.limit, []
    for status, words in _OUTCOMES.items():
        if names := [each.name for each in held if _outcome(each.limit) == status]:
            many = status == "met" and len(names) > _MOST_NAMED
            outcomes.append(
                f"{words} on {len(names)} of {len(held)}." if many else f"{words}: {listed(names, _MOST_NAMED)}."
            )
    found = limit.found() if len(held) == 1 or limit.value is None else f"{limit.found()} ({worst.name})"
    required = f"at {limit.bound} {limit.amount(limit.limit)}"
    return worst.clause, f"{capitalised(worst.test)}: {limit.title}", required, found, " ".join(outcomes)
