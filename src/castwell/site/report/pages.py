"""The site report's words and tables, as blocks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from castwell import __version__
from castwell.core.display import say
from castwell.core.names import listed
from castwell.core.pile import Pile
from castwell.core.result import Result
from castwell.report.blocks import Banner, Block, Bullets, Heading, Page, Signatures, Table, Text
from castwell.site.job.matching import Names
from castwell.site.methods import method_named
from castwell.site.record.entries import Outcome
from castwell.site.record.history import History, Issue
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
_LISTED, _UNTESTED_ROWS = 200, 30


def anchor(site: Site) -> dict[str, str]:
    return {pile.pile: f"pile-{number}" for number, pile in enumerate(site.piles, 1)}


def tally(site: Site) -> str:
    counts, total = Counter(pile.standing for pile in site.piles), len(site.piles)
    words = {"anomaly": "with an anomaly", "untested": "not tested"}
    listed = ", ".join(f"{counts[each]} {words.get(each, each)}" for each in STANDINGS if counts[each])
    return f"{total} pile{'s' * (total != 1)}: {listed}." if total else "This job has no piles."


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
    if site.piles:
        yield Banner(site.worst_first()[0].verdict, tally(site), [*site.remarks, *open_points(site)])


def headline(pile: PileVerdict) -> str:
    """The one thing to know about a pile."""
    first = [
        d for n, d in enumerate(pile.defects) if not any(o.source in d.agrees and meet(o, d) for o in pile.defects[:n])
    ]
    if first:
        return sentence(listed([f"{d.kind} at {d.depths} ({', '.join([d.source, *d.agrees])})" for d in first], 3))
    return pile.reasons[0] if pile.reasons else " ".join(pile.unusual)


def decision_word(pile: PileVerdict) -> str:
    return "" if not pile.decision else "VOID" if pile.decision.void else pile.decision.choice.replace("_", " ")


def overview(site: Site) -> Iterator[Block]:
    few, anchors = sum(not pile.tested for pile in site.piles) <= _UNTESTED_ROWS, anchor(site)
    tested = [pile for pile in site.worst_first() if pile.tested or pile.decision or few]
    if tested:
        yield Heading("The piles, worst first")
        rows = [
            (
                p.pile,
                p.standing,
                ", ".join(p.tests),
                ("Retested. " * bool(p.superseded)) + headline(p),
                decision_word(p),
            )
            for p in tested
        ]
        links = [f"#{anchors[pile.pile]}" if pile.tested else None for pile in tested]
        yield Table(rows, ("Pile", "Verdict", "Tests", "Why", "Decision"), links)
    if site.slabs:
        yield Heading("Mass pours")
        rows_of_slabs = [(pour.result.name, pour.result.verdict, pour.result.summary) for pour in site.slabs]
        yield Table(rows_of_slabs, ("Pour", "Verdict", "Why"), [f"#slab-{n}" for n in range(len(site.slabs))])
    if loose := loose_ends(site):
        yield from (Heading("Unmatched and unused"), Bullets(loose))


def loose_ends(site: Site, problems: bool = True) -> list[str]:
    """Piles with no readings, files with no pile, and what was assumed in reading the job."""
    job, untested = site.job, [pile.pile for pile in site.piles if not pile.tested]
    unused = [f"{file.path.as_posix()} was not used: {file.why}." for file in job.files if file.why]
    unused[_LISTED:] = [f"{len(unused) - _LISTED} more files were not used."] * (len(unused) > _LISTED)
    bare = [f"No readings were matched to {', '.join(untested)}."] * bool(untested)
    return [*bare, *unused, *job.notes, *(str(problem) for problem in job.problems if problems)]


def size_words(pile: Pile) -> str:
    said = str(pile.section)
    said += f", {say(pile.design_length_m, 'length')} long" if pile.design_length_m else ""
    said += f", {pile.concrete.name}" if pile.concrete.name else ""
    return said + (
        f", cast {pile.cast:%Y-%m-%d %H:%M}" if pile.cast else f", cast {pile.cast_date}" * bool(pile.cast_date)
    )


def age_words(result: Result[Any]) -> str:
    if result.age_h is None:
        return "not given"
    return f"{result.age_h:.0f} h" if result.age_h < 96 else f"{result.age_h / 24:.0f} days"


def pile_head(pile: PileVerdict, anchor: str, described: Pile | None) -> Iterator[Block]:
    yield Page(f"Pile {pile.pile}", size_words(described) if described else "", anchor)
    yield Banner(pile.verdict, pile.summary, pile.reasons)
    if pile.decision:
        yield Table([("Engineer's decision", f"{pile.decision} {pile.decision.comment}".strip())])
    yield Bullets([*pile.agreement, *pile.unusual, *_superseded(pile)])


def _superseded(pile: PileVerdict) -> Iterator[str]:
    for old in pile.superseded:
        which = f"{', '.join(old.files[:2])}, checked on {old.checked:%Y-%m-%d}"
        was = f"{'an ' * (old.verdict == 'anomaly')}{old.verdict}"
        if old.method in pile.tests:
            said = f" {old.summary}" * (old.verdict == "anomaly")
            yield f"This {old.method} test supersedes an earlier one ({which}), which was {was}.{said}"
        else:
            yield f"An earlier {old.method} test ({which}) was {was}. Its readings are no longer in use."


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
    entered = (mark for mark in pile.marks if mark.source not in pile.tests and mark.shows != "defect")
    said = [sentence(f"{m.source}, {m.depths}: {m.kind}{f'. {m.text}' * bool(m.text)}") for m in entered]
    blind = [f"{m.source}, {m.depths} ({m.text})" for m in pile.marks if m.shows == "unseen"]
    said += [f"Not seen: {'; '.join(blind)}."] * bool(blind)
    said += [f"{name.capitalize()}{datum(result)}." for name, result in pile.tests.items() if result.head_m]
    met = [limit.name for limit in pile.limits if limit.met]
    said += [f"Limits met: {', '.join(met)}."] * bool(met)
    said += [f"{name.capitalize()}: {n}" for name, r in pile.tests.items() for n in r.notes if n not in r.unusual]
    inputs = [
        f"{name}, {listed([f'{file} ({digest[:8]})' for file, digest in result.provenance.inputs.items()], 5)}"
        for name, result in pile.tests.items()
    ]
    yield Bullets([*said, *[f"Inputs, with the start of their SHA-256: {'; '.join(inputs)}."] * bool(inputs)])


def revisions(issues: Sequence[Issue]) -> Table:
    rows = [(each.revision, f"{each.issued:%Y-%m-%d}", each.author, each.checker) for each in issues]
    return Table(rows, ("Revision", "Issued", "Author", "Checker"))


def pile_record(history: History, name: str) -> Table:
    """All that is recorded of one pile, in order of time."""
    tests, outcomes, decisions = history.tests(), history.outcomes(), [made for made, _ in history.decisions()]
    name = next(iter(Names({*tests, *outcomes, *(made.pile for made in decisions)}).spelt(name)), name)
    rows = [
        (t.checked, f"{t.method} test", f"{t.verdict}: {t.summary} ({', '.join(t.files[:3])})")
        for _, t in tests.get(name, [])
    ]
    rows += [(made.at, "decision", f"{made} {made.comment}") for made in decisions if made.pile == name]
    for each in outcomes.get(name, []):
        where = "" if each.top_m is None and each.bottom_m is None else f" at {outcome_mark(each, 0).depths}"
        rows.append((each.at, each.source, f"{each.kind or 'sound'}{where}. {each.note}"))
    ordered = sorted(rows, key=lambda row: row[0])
    return Table([(f"{when:%Y-%m-%d %H:%M}", *rest) for when, *rest in ordered], ("When (UTC)", "What", "Result"))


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
