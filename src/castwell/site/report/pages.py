"""A job's verdicts and record in words and tables, as the report, the command and the app all give them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from castwell.core.display import age, say
from castwell.core.names import capitalised, listed
from castwell.core.pile import Pile
from castwell.core.reasons import Message, Weight
from castwell.core.result import Judgement, Result
from castwell.report.blocks import Table
from castwell.site import messages
from castwell.site.job.config import Details
from castwell.site.methods import method_named
from castwell.site.record.entries import Event, Outcome
from castwell.site.record.history import History, Issue
from castwell.site.record.journal import Journal
from castwell.site.report.selection import WHOLE_JOB, Selection
from castwell.site.verdict.check import STANDINGS, Site
from castwell.site.verdict.combining import datum
from castwell.site.verdict.decisions import CALLS, track_record
from castwell.site.verdict.findings import meet, outcome_mark, sentence
from castwell.site.verdict.result import PileVerdict
from castwell.structure import pages as structure

TRUST = (
    "castwell's models were trained, and their probabilities and 90 % intervals calibrated, on simulated piles. The "
    "results support an engineer's judgement, and claim conformity with no standard."
)
_LISTED = 200
_AMENDS = {
    "removal": "Entry {} was taken out of the job's files.",
    "withdrawal": "Entry {} was a mistake.",
    "void": "The data or the verdict has changed since entry {}.",
    "renewal": "Entry {} was made with an earlier release, and stands.",
}
_WORST_FIRST = ("anomaly", "fail", "inconclusive", "refused", "marginal", "clear", "pass")


Label = TypeVar("Label")
Item = TypeVar("Item")


def grouped(pairs: Iterable[tuple[Label, Item]]) -> dict[Label, list[Item]]:
    """The items under each label, in the order given."""
    groups: dict[Label, list[Item]] = {}
    for label, item in pairs:
        groups.setdefault(label, []).append(item)
    return groups


def _counted(standings: Collection[str], noun: str, words: Mapping[str, str]) -> str:
    counts = Counter(standings)
    said = ", ".join(f"{counts[each]} {word}" for each, word in words.items() if counts[each])
    return f"{len(standings)} {noun if len(standings) == 1 else f'{noun}s'}: {said}." if standings else ""


def count_piles(standings: Collection[str]) -> str:
    words = dict(zip(STANDINGS, ("with an anomaly", "inconclusive", "clear", "not tested"), strict=True))
    return _counted(standings, "pile", words)


def tally(site: Site) -> str:
    words = {"fail": "failed", "refused": "not checked", "marginal": "marginal", "pass": "passed"}
    pours = _counted([verdict for _, verdict, _ in pour_rows(site)], "pour", words)
    return f"{count_piles([pile.standing for pile in site.piles])} {pours}".strip() or "This job has no piles."


def worst_verdict(site: Site) -> str:
    """Of all the piles and pours. A refused pour has earned no pass."""
    verdicts = {pile.verdict for pile in site.piles} | {verdict for _, verdict, _ in pour_rows(site)}
    worst = next((each for each in _WORST_FIRST if each in verdicts), "inconclusive")
    return "inconclusive" if worst == "refused" else worst


def pour_rows(site: Site) -> list[tuple[str, str, str]]:
    """Each pour's name, its verdict, and why."""
    rows = [
        (r.name, r.verdict, " ".join([r.summary, *printed(r, "fault", "doubt")[:1], r.scope]))
        for r in (p.result for p in site.slabs)
    ]
    return rows + [(name, "refused", "Its description could not be used.") for name in site.refused_pours]


def printed(result: Judgement, *weights: Weight) -> list[str]:
    """Its messages as a client reads them, without the advice to the engineer."""
    return [message.text for message in result.weighing(*weights)]


def revision_words(issue: Issue | None) -> str:
    if issue is None:
        return "Draft, not issued"
    which = f"Report {issue.number}, revision" if issue.number else "Revision"
    return f"{which} {issue.revision}, issued {issue.issued:%Y-%m-%d}"


def signers(details: Details, issue: Issue | None) -> list[tuple[str, str]]:
    """Each role, and who signs for it if that is known."""
    author, checker = (issue.author, issue.checker) if issue else (details.author, details.checker)
    return [("Author", author or ""), ("Checker", checker or "")]


def facts(site: Site, issue: Issue | None, selection: Selection = WHOLE_JOB) -> list[tuple[str, str]]:
    details = site.job.details
    known = {
        "Job number": details.number,
        "Client": details.client,
        "Status": revision_words(issue),
        "Covers": None if selection.whole else capitalised(selection),
    }
    return [(name, value) for name, value in (*known.items(), *signers(details, issue)) if value]


def open_points(site: Site) -> list[str]:
    """What the engineer has yet to decide."""
    void = [pile.pile for pile in site.piles if pile.decision and pile.decision.void]
    waiting = [pile.pile for pile in site.worst_first() if pile.standing in STANDINGS[:2] and not pile.decision]
    named = (("Decisions that no longer stand", void), ("Not clear, and with no decision", waiting))
    return [f"{what}: {listed(names)}." for what, names in named if names]


def headline(pile: PileVerdict) -> str:
    """The one thing to know about a pile."""
    first = [
        d for n, d in enumerate(pile.defects) if not any(o.source in d.agrees and meet(o, d) for o in pile.defects[:n])
    ]
    if first:
        return sentence(listed([f"{d.kind} at {d.depths} ({', '.join([d.source, *d.agrees])})" for d in first], 3))
    remarks = [message.text for message in pile.weighing("note") if not message.code.startswith("job.")]
    return " ".join(printed(pile, "fault", "doubt")[:1] or [*remarks, *pile.unusual])


def decision_word(pile: PileVerdict) -> str:
    return "" if not pile.decision else "VOID" if pile.decision.void else pile.decision.choice.replace("_", " ")


def in_brief(pile: PileVerdict, but: Collection[str] = ()) -> str:
    """Its headline and a short scope, without the sentences in ``but``."""
    retested = any(old.method in pile.tests for old in pile.superseded)
    said = ["Retested." if retested else "", headline(pile)]
    for name, result in pile.tests.items():
        row = method_named(name).row
        depths, *smallest = [cell.brief for cell in (row.cells(result) if row else ()) if cell.brief] or [""]
        own = [f"{depths}. It would have shown {listed(smallest)}."] if smallest else []
        own += [each for each in other_scope(name, result) if each not in but]
        label = f"{name.capitalize()}{datum(result)}:"
        if own:
            said += own if said[-1].startswith(label) and own[0][0].isupper() else [label, *own]
    return " ".join(filter(None, [*said, *job_scope(pile)]))


def job_scope(pile: PileVerdict) -> list[str]:
    """The sentences of a pile's scope that come from none of its tests."""
    return [message.text for message in pile.beyond_tests if message.weight == "scope"]


def shared_scopes(piles: Iterable[PileVerdict]) -> dict[tuple[str, str], list[str]]:
    """By method and sentence of `other_scope`, the piles that it holds for."""
    tests = ((pile.pile, method, result) for pile in piles for method, result in pile.tests.items())
    return grouped(((method, said), name) for name, method, result in tests for said in other_scope(method, result))


def other_scope(method: str, result: Result[Any]) -> list[str]:
    """The sentences of a test's scope that its row of figures doesn't stand for."""
    row = method_named(method).row
    in_row = {cell.code for cell in row.cells(result)} if row else ()
    return [message.text for message in result.weighing("scope") if message.code not in in_row]


def loose_ends(site: Site) -> list[Message]:
    """Piles with no readings, files that were not used, and what was assumed in reading the job."""
    job, untested = site.job, [pile.pile for pile in site.piles if not pile.tested]
    unused = sorted((file.why for file in job.files if file.why), key=lambda why: why.weight != "doubt")
    said = [messages.UNTESTED(piles=", ".join(untested))] if untested else []
    said += unused[:_LISTED]
    if len(unused) > _LISTED:
        said.append(messages.MORE_UNUSED(count=len(unused) - _LISTED))
    if job.set_aside:
        said.append(messages.FILES_SET_ASIDE(files=[path.as_posix() for path in job.set_aside]))
    return [*said, *job.notes]


def size_words(pile: Pile, *, cast: bool = True) -> str:
    said = str(pile.section)
    poured = f"{pile.cast:%Y-%m-%d %H:%M}" if pile.cast else pile.cast_date
    length = pile.design_length_m and f"{say(pile.design_length_m, 'length')} long"
    return ", ".join(
        part
        for part in (said, length, pile.concrete.name, cast and poured and f"cast {poured}")
        if isinstance(part, str)
    )


def size_cell(pile: Pile) -> str:
    return " × ".join([str(pile.section), *([say(pile.design_length_m, "length")] if pile.design_length_m else [])])


def age_words(result: Result[Any]) -> str:
    return "not given" if result.age_h is None else age(result.age_h)


def _superseded(pile: PileVerdict) -> Iterator[str]:
    for old in (old for old in pile.superseded if old.files):
        which = f"An earlier {old.method} test ({', '.join(old.files[:2])}, checked on {old.checked:%Y-%m-%d})"
        if old.verdict != "anomaly":
            since = "A retest supersedes it" if old.method in pile.tests else "Its readings are no longer in use"
            yield f"{which} was {old.verdict}. {since}."
        elif old.method in pile.tests and pile.tests[old.method].verdict == "anomaly":  # any other is among the reasons
            yield f"{which} was an anomaly too. {old.summary}"


def history_lines(pile: PileVerdict) -> list[str]:
    decided = [f"Engineer's decision: {pile.decision} {pile.decision.comment}".strip()] if pile.decision else []
    return [*_superseded(pile), *decided]


def remarks_on(pile: PileVerdict, but: Collection[str] = ()) -> list[str]:
    """All that there is to say of a pile that moves no verdict, other than the notes of the tests in ``but``."""
    entered = (mark for mark in pile.marks if mark.source not in pile.tests and mark.shows in ("sound", "remark"))
    said = [*pile.unusual, *printed(pile, "note"), *_superseded(pile), *(sentence(f"{m.source}: {m}") for m in entered)]
    for name, result in pile.tests.items():
        if result.head_m:
            said.append(f"{name.capitalize()}{datum(result)}.")
        if name not in but:
            said += [
                f"{name.capitalize()}: {note}"
                for note in printed(result, "note")
                if note not in " ".join(result.unusual)
            ]
    return said


def next_step(pile: PileVerdict) -> str:
    return " ".join(structure.in_brief(pile.follow_ups))


def revisions(issues: Sequence[Issue]) -> Table:
    rows = [(each.number, each.revision, f"{each.issued:%Y-%m-%d}", each.author, each.checker) for each in issues]
    first = 0 if any(each.number for each in issues) else 1
    return Table([row[first:] for row in rows], ("Report", "Revision", "Issued", "Author", "Checker")[first:])


def pile_record(history: History, name: str) -> Table:
    """All that is recorded of one pile or pour, in order. An entry's number is what a withdrawal names."""
    events = Journal(history.events(), [name]).of(name).events
    rows = [(str(e.number), f"{e.at.astimezone():%Y-%m-%d %H:%M}", e.kind, event_words(e), e.by) for e in events]
    return Table(rows, ("Entry", "When", "What", "Details", "By"))


def event_words(event: Event) -> str:
    said = [_AMENDS.get(event.kind, "Corrects entry {}.").format(event.amends)] if event.amends else []
    if test := event.result:
        files = f" ({listed(test.files, 3)})" if test.files else ""
        said.append(f"{test.method.capitalize()}{files}: {test.verdict}. {test.summary}")
    elif outcome := event.outcome:
        whole = outcome.top_m is None and outcome.bottom_m is None
        seen = f"sound throughout {outcome.note}".strip() if whole else outcome_mark(outcome, 0)
        said.append(sentence(f"{outcome.source}: {seen}"))
    elif event.finding:
        said.append(sentence(f"{event.finding.source}: {event.finding}"))
    elif event.override:
        said.append(f"{event.override.key} = {event.override.value}")
    elif event.decision:
        said.append(sentence(event.decision.choice.replace("_", " ")))
    return " ".join([*said, event.why and sentence(event.why)]).strip()


def track_table(outcomes: Mapping[str, Sequence[Outcome]]) -> Table:
    counts = track_record(outcome for each in outcomes.values() for outcome in each)
    rows = [(method.capitalize(), *(str(calls[call]) for call in CALLS)) for method, calls in counts.items()]
    return Table(rows, ("Test", "Defects found", "Defects missed", "False alarms", "Rightly clear", "Could not tell"))
