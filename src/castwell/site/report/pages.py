"""The site report's words and tables, as blocks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from castwell import __version__
from castwell.core.display import say
from castwell.core.names import listed
from castwell.core.pile import Pile
from castwell.core.reasons import Message, Weight
from castwell.core.result import Judgement, Result
from castwell.report.blocks import Banner, Block, Bullets, Heading, Page, Signatures, Table, Text
from castwell.site import messages
from castwell.site.methods import method_named
from castwell.site.record.entries import Event, Outcome
from castwell.site.record.history import History, Issue
from castwell.site.record.journal import Journal
from castwell.site.verdict.check import STANDINGS, Site
from castwell.site.verdict.combining import datum
from castwell.site.verdict.decisions import CALLS, track_record
from castwell.site.verdict.findings import meet, outcome_mark, sentence
from castwell.site.verdict.result import PileVerdict

_VERDICTS = (
    "A pile's verdict is the worst of its tests'. Clear means that no test found a defect or a breach of the stated "
    "limits, at the depths that it could see. Anomaly means that one did, and calls for a closer look; it is not a "
    "rejection. Inconclusive means that a test could not tell, or that some input could not be used."
)
TRUST = (
    "castwell's models were trained, and their probabilities and 90 % intervals calibrated, on simulated piles. The "
    "results support an engineer's judgement, and claim conformity with no standard."
)
_LISTED, _UNTESTED_ROWS, _RETESTS_IN_FRONT = 200, 30, 8
_AMENDS = {
    "removal": "Entry {} was taken out of the job's files.",
    "withdrawal": "Entry {} was a mistake.",
    "void": "The data or the verdict has changed since entry {}.",
    "renewal": "Entry {} was made with an earlier release, and stands.",
}
_WORST_FIRST = ("anomaly", "fail", "inconclusive", "refused", "marginal", "clear", "pass")


def anchor(site: Site) -> dict[str, str]:
    return {pile.pile: f"pile-{number}" for number, pile in enumerate(site.piles, 1)}


def _counted(standings: Sequence[str], noun: str, words: Mapping[str, str]) -> str:
    counts = Counter(standings)
    said = ", ".join(f"{counts[each]} {word}" for each, word in words.items() if counts[each])
    return f"{len(standings)} {noun if len(standings) == 1 else f'{noun}s'}: {said}."


def tally(site: Site) -> str:
    said = []
    if site.piles:
        words = dict(zip(STANDINGS, ("with an anomaly", "inconclusive", "clear", "not tested"), strict=True))
        said.append(_counted([pile.standing for pile in site.piles], "pile", words))
    if pours := [verdict for _, verdict, _ in pour_rows(site)]:
        said.append(
            _counted(pours, "pour", {"fail": "failed", "refused": "refused", "marginal": "marginal", "pass": "passed"})
        )
    return " ".join(said) or "This job has no piles."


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
    return rows + [(name, "refused", error.without_advice()) for name, error in site.refused_pours.items()]


def printed(result: Judgement, *weights: Weight) -> list[str]:
    """Its messages as a client reads them, without the advice to the engineer."""
    return [message.text for message in result.weighing(*weights)]


def revision_words(issue: Issue | None) -> str:
    return f"Revision {issue.revision}, issued {issue.issued:%Y-%m-%d}" if issue else "Draft, not issued"


def facts(site: Site, issue: Issue | None) -> list[tuple[str, str]]:
    details = site.job.details
    known = [("Job number", details.number), ("Client", details.client), ("Status", revision_words(issue))]
    people = zip(("Author", "Checker"), issue[1:3] if issue else (details.author, details.checker), strict=True)
    return [(name, value) for name, value in (*known, *people) if value]


def open_points(site: Site) -> list[str]:
    """What the engineer has yet to decide."""
    void = [pile.pile for pile in site.piles if pile.decision and pile.decision.void]
    waiting = [pile.pile for pile in site.worst_first() if pile.standing in STANDINGS[:2] and not pile.decision]
    named = (("Decisions that no longer stand", void), ("Not clear, and with no decision", waiting))
    return [f"{what}: {listed(names)}." for what, names in named if names]


def front(site: Site, issue: Issue | None) -> Iterator[Block]:
    yield Table(facts(site, issue))
    retests = [f"{p.pile}: {m.text}" for p in site.piles for m in p.messages if m.code == messages.RETEST_DIFFERS.code]
    yield Banner(worst_verdict(site), tally(site), [*site.remarks, *retests[:_RETESTS_IN_FRONT], *open_points(site)])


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


def overview(site: Site) -> Iterator[Block]:
    """Every verdict with its scope. The pours are few, and come first so as to stand on the first page."""
    if pours := pour_rows(site):
        links = [f"#slab-{n}" if n < len(site.slabs) else None for n in range(len(pours))]
        yield from (Heading("Mass pours"), Table(pours, ("Pour", "Verdict", "Why, and the scope"), links))
    few, anchors = sum(not pile.tested for pile in site.piles) <= _UNTESTED_ROWS, anchor(site)
    if piles := [pile for pile in site.worst_first() if pile.tested or pile.decision or few]:
        rows = [(pile.pile, pile.standing, _in_brief(pile), decision_word(pile)) for pile in piles]
        links = [f"#{anchors[pile.pile]}" if pile.tested else None for pile in piles]
        yield from (
            Heading("The piles, worst first"),
            Table(rows, ("Pile", "Verdict", "Why, and the scope", "Decision"), links),
        )


def _in_brief(pile: PileVerdict) -> str:
    retested = any(old.method in pile.tests for old in pile.superseded)
    return " ".join(filter(None, ["Retested." if retested else "", headline(pile), pile.scope]))


def account(site: Site) -> Iterator[Block]:
    problems = [problem.within(site.job.folder).without_advice() for problem in site.job.problems]
    if loose := [*(message.text for message in loose_ends(site)), *problems]:
        yield from (Heading("Unmatched, unused and set aside"), Bullets(loose))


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


def size_words(pile: Pile) -> str:
    said = str(pile.section)
    cast = f"{pile.cast:%Y-%m-%d %H:%M}" if pile.cast else pile.cast_date
    length = pile.design_length_m and f"{say(pile.design_length_m, 'length')} long"
    return ", ".join(
        part for part in (said, length, pile.concrete.name, cast and f"cast {cast}") if isinstance(part, str)
    )


def age_words(result: Result[Any]) -> str:
    if result.age_h is None:
        return "not given"
    return f"{result.age_h:.0f} h" if result.age_h < 96 else f"{result.age_h / 24:.0f} days"


def pile_head(pile: PileVerdict, anchor: str, described: Pile | None) -> Iterator[Block]:
    yield Page(f"Pile {pile.pile}", size_words(described) if described else "", anchor)
    yield Banner(pile.verdict, f"{pile.summary} {pile.scope}".strip(), printed(pile, "fault", "doubt"))
    if pile.decision:
        yield Table([("Engineer's decision", f"{pile.decision} {pile.decision.comment}".strip())])
    yield Bullets([*pile.agreement, *pile.unusual, *printed(pile, "note"), *_superseded(pile)])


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


def pile_tail(pile: PileVerdict, details: Mapping[str, str]) -> Iterator[Block]:
    """``details`` gives the file of each test that has a full report."""
    rows = [
        (name.capitalize(), result.verdict, result.summary, age_words(result), result.instrument or "not given")
        for name, result in pile.tests.items()
    ]
    yield Table(rows, ("Test", "Verdict", "Result", "Age", "Instrument"), [details.get(name) for name in pile.tests])
    entered = (mark for mark in pile.marks if mark.source not in pile.tests and mark.shows in ("sound", "remark"))
    said = [sentence(f"{mark.source}: {mark}") for mark in entered]
    said += [f"{name.capitalize()}{datum(result)}." for name, result in pile.tests.items() if result.head_m]
    for name, result in pile.tests.items():
        said += [
            f"{name.capitalize()}: {note}" for note in printed(result, "note") if note not in " ".join(result.unusual)
        ]
    lists = {
        "Not seen": [f"{mark.source}, {mark.depths} ({mark.text})" for mark in pile.marks if mark.shows == "unseen"],
        "Limits met": [limit.title for limit in pile.limits if limit.met],
        "Inputs, with the start of their SHA-256": [
            f"{name}, {listed([f'{file} ({digest[:8]})' for file, digest in result.provenance.inputs.items()], 5)}"
            for name, result in pile.tests.items()
        ],
    }
    yield Bullets([*said, *(f"{title}: {'; '.join(items)}." for title, items in lists.items() if items)])


def revisions(issues: Sequence[Issue]) -> Table:
    rows = [(each.revision, f"{each.issued:%Y-%m-%d}", each.author, each.checker) for each in issues]
    return Table(rows, ("Revision", "Issued", "Author", "Checker"))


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
        said.append(
            sentence(
                f"{outcome.source}: {f'sound throughout {outcome.note}'.strip() if whole else outcome_mark(outcome, 0)}"
            )
        )
    elif event.finding:
        said.append(sentence(f"{event.finding.source}: {event.finding}"))
    elif event.override:
        said.append(f"{event.override.key} = {event.override.value}")
    elif event.decision:
        said.append(sentence(event.decision.choice.replace("_", " ")))
    return " ".join([*said, event.why]).strip()


def track_table(outcomes: Mapping[str, Sequence[Outcome]]) -> Table:
    counts = track_record(outcome for each in outcomes.values() for outcome in each)
    rows = [(method.capitalize(), *(str(calls[call]) for call in CALLS)) for method, calls in counts.items()]
    return Table(rows, ("Test", "Defects found", "Defects missed", "False alarms", "Rightly clear", "Could not tell"))


def closing(site: Site, issue: Issue | None) -> Iterator[Block]:
    yield Page("Method, limits and signatures", anchor="method")
    yield from (Text(_VERDICTS), Bullets([method_named(name).about for name in site.batches]), Text(TRUST))
    models = {name: r.provenance.model for pile in site.piles for name, r in pile.tests.items() if r.provenance.model}
    yield Table([("Program", f"castwell {__version__}"), *((f"{n.capitalize()} model", m) for n, m in models.items())])
    if (table := track_table(site.outcomes)).rows:
        yield from (Heading("Against coring and digging on this job"), table)
    if issues := [*(site.history.issues() if site.history else []), *filter(None, [issue])]:
        yield from (Heading("Revisions"), revisions(issues))
    author, checker = issue[1:3] if issue else (site.job.details.author, site.job.details.checker)
    yield from (Heading("Signatures"), Signatures([("Author", author or ""), ("Checker", checker or "")]))
