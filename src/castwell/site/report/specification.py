"""The specification clause by clause: what each limit requires, the worst value, and which piles met it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from castwell.core.limits import OUTCOMES, Limit
from castwell.core.names import capitalised, listed
from castwell.report.blocks import Table
from castwell.site.job.config import POUR
from castwell.site.report import pages
from castwell.site.verdict.check import Site

_MOST_NAMED = 12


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
    alike = pages.grouped(((each.test, each.limit.title, each.limit.limit), each) for each in held_limits(site))
    rows = [_row(held) for held in alike.values()]
    header = ("Clause", "Quantity", "Required", "Worst value", "Outcome")
    first = 0 if any(clause for clause, *_ in rows) else 1
    return Table([row[first:] for row in rows], header[first:])


def _row(held: Sequence[HeldLimit]) -> tuple[str, ...]:
    def severity(each: HeldLimit) -> float:
        value = each.limit.value
        return float("-inf") if value is None else value if each.limit.bound == "most" else -value

    worst = max(held, key=severity)
    limit, outcomes = worst.limit, []
    for outcome in OUTCOMES:
        alike = [each for each in held if each.limit.outcome == outcome]
        if len(alike) > _MOST_NAMED and alike[0].limit.met:
            outcomes.append(f"{outcome} on {len(alike)} of {len(held)}.")
        elif alike:
            outcomes.append(f"{outcome}: {listed([each.name for each in alike], _MOST_NAMED)}.")
    found = limit.found() if len(held) == 1 or limit.value is None else f"{limit.found()} ({worst.name})"
    required = f"at {limit.bound} {limit.amount(limit.limit)}"
    return worst.clause, f"{capitalised(worst.test)}: {limit.title}", required, found, " ".join(outcomes)
