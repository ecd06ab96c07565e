"""The body of a site report, from its first page to its signatures. A client reads it, so it names no key or option."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from castwell import __version__
from castwell.core.display import say, span
from castwell.core.names import capitalised, listed
from castwell.core.pile import Pile
from castwell.report.blocks import Banner, Block, Bullets, Contents, Heading, Page, Signatures, Table, Text
from castwell.report.levels import levels_of
from castwell.site import messages
from castwell.site.methods import method_named
from castwell.site.record.history import Issue
from castwell.site.report import pages
from castwell.site.report.clear_piles import clear_piles
from castwell.site.report.selection import Selection, days_of, number_of
from castwell.site.report.specification import specification_table
from castwell.site.verdict.check import Site
from castwell.site.verdict.result import PileVerdict

_VERDICTS = (
    "A pile's verdict is the worst of its tests'. Clear means that no test found a defect or a breach of the stated "
    "limits, within its scope. Anomaly means that one did, and calls for a closer look; it is not a rejection. "
    "Inconclusive means that a test could not tell, or that some input could not be used."
)
_POURS = (
    "Mass concrete. A model of the concrete's heat and of its conduction predicts each pour's temperatures and "
    "stresses, and any readings are held against the same limits. A pour passes if it meets them with the model's "
    "measured error allowed for. It is marginal if it meets them by less, or if its readings leave a doubt."
)
_RECOMMENDED = {
    "inconclusive": "No verdict can be given yet on {}. Before acceptance, complete or repeat the tests, or have the "
    "engineer settle what is in doubt.",
    "untested": "This report says nothing of {}, for which no readings were received.",
    "clear": "Within their scope, the tests give no reason to doubt {}.",
}
_SMALLEST = "What would have shown is the smallest defect that is found nine times in ten in simulated piles."
_IN_FRONT, _RETESTS_IN_FRONT = 12, 4
_MOST_LOGS, _MOST_SIZES, _MOST_UNTESTED_ROWS, _MOST_CLEAR_NAMED = 8, 6, 30, 29


class ReportBody:
    """``links`` gives the anchor of each pile and pour that has pages of its own."""

    def __init__(self, site: Site, selection: Selection, issue: Issue | None, links: dict[str, str]) -> None:
        self.site, self.selection, self.issue, self.links = site, selection, issue, links
        self.firm, self.ranked = site.job.firm, site.worst_first()
        few = len(self.ranked) <= _IN_FRONT
        self.in_front = [pile for pile in self.ranked if few or (pile.tested and pile.verdict != "clear")][:_IN_FRONT]

    def blocks(self, plan: Sequence[Block]) -> Iterator[Block]:
        site = self.site
        yield from self.first_page()
        yield from (Page("Contents", level=0), Contents())
        sections = {
            "Scope": [*self.scope(), *plan, *self.account()],
            "Reports issued": self.reports_issued() if self.selection.closing else [],
            "The ground": self.ground() if site.piles else [],
            "Method": self.method(),
            "Results": self.results(),
            "Specification": self.specification(),
            "Recommendations": self.recommendations(),
            "Signatures": self.signatures(),
        }
        written = [(title, blocks) for title, made in sections.items() if (blocks := list(made))]
        for number, (title, blocks) in enumerate(written, 1):
            yield from (Page(f"{number}. {title}", anchor=f"section-{number}", runs_on=True), *blocks)

    def first_page(self) -> Iterator[Block]:
        site, code = self.site, messages.RETEST_DIFFERS.code
        retests = [f"{pile.pile}: {each.text}" for pile in site.piles for each in pile.messages if each.code == code]
        yield Table(pages.facts(site, self.issue, self.selection))
        yield Banner(
            pages.worst_verdict(site), pages.tally(site), [*retests[:_RETESTS_IN_FRONT], *pages.open_points(site)]
        )
        pours = pages.pour_rows(site)
        yield Table(pours, ("Pour", "Verdict", "Why, and the scope"), [self.links.get(name) for name, *_ in pours])
        shared = {said: names for (_, said), names in pages.shared_scopes(self.in_front).items() if len(names) > 2}
        yield self._table(self.in_front, "Why, and the scope", [pages.in_brief(pile, shared) for pile in self.in_front])
        if any(method_named(name).row for pile in self.in_front for name in pile.tests):
            yield Text(" ".join([_SMALLEST, *(f"{listed(names)}: {said}" for said, names in shared.items())]))
        if others := len(self.ranked) - len(self.in_front):
            which = f"the other {others}" if self.in_front else "the"
            yield Text(
                f"The table of results gives {which} piles, each with the depths that were assessed and the "
                "smallest defect that would have shown."
            )

    def _table(self, piles: Sequence[PileVerdict], heading: str, said: Sequence[str]) -> Table:
        """A row for each pile, with a column of decisions if there are any."""
        width = 4 if any(pile.decision for pile in piles) else 3
        rows = [(p.pile, p.standing, words, pages.decision_word(p)) for p, words in zip(piles, said, strict=True)]
        header, links = ("Pile", "Verdict", heading, "Decision"), [self.links.get(pile.pile) for pile in piles]
        return Table([row[:width] for row in rows], header[:width], links)

    def scope(self) -> Iterator[Block]:
        site, job = self.site, self.site.job
        yield from _paragraphs(self.firm.introduction)
        days = sorted({day for entry in job.entries for day in days_of(site, entry) if day})
        tests = Counter(name for pile in site.piles for name in pile.tests)
        sizes = Counter(pages.size_words(entry.file.pile, cast=False) for entry in job.entries if entry.file)
        instruments = dict.fromkeys(filter(None, (r.instrument for pile in site.piles for r in pile.tests.values())))
        usual = [
            f"{count} {'pile' if count == 1 else 'piles'} of {size}" for size, count in sizes.most_common(_MOST_SIZES)
        ]
        if len(sizes) > _MOST_SIZES:
            usual.append(f"and {len(sizes) - _MOST_SIZES} other sizes")
        rows = {
            "This report covers": capitalised(self.selection),
            "Piles": "; ".join(usual),
            "Tests": ", ".join(f"{count} {name}" for name, count in tests.items()),
            "Tested": _period(days),
            "Instruments": listed(list(instruments)),
            "Mass pours": listed([pour.name for pour in job.pours]),
        }
        yield Table([(name, value) for name, value in rows.items() if value])

    def account(self) -> Iterator[Block]:
        job = self.site.job
        problems = [f"{problem.within(job.folder).path} could not be read in full." for problem in job.problems]
        if loose := [*(message.text for message in pages.loose_ends(self.site)), *dict.fromkeys(problems)]:
            yield from (Heading("Unmatched, unused and set aside"), Bullets(loose))

    def reports_issued(self) -> Iterator[Block]:
        """The last revision of each earlier report, and what has changed since."""
        history, own = self.site.history, self.issue and self.issue.number
        last = {each.number: each for each in (history.issues() if history else []) if each.number != own}
        standings = {number: history.issued_standings(each.label) for number, each in last.items() if history}
        in_order = sorted(last.values(), key=lambda each: each.issued)
        reported = {pile: (was, each) for each in in_order for pile, was in standings[each.number].items()}
        rows = [
            (
                number or "Site report",
                each.revision,
                f"{each.issued:%Y-%m-%d}",
                capitalised(Selection.model_validate_json(each.selection or "{}")),
                pages.count_piles(standings[number].values()),
            )
            for number, each in last.items()
        ]
        if not rows:
            yield Text("No earlier report has been issued.")
            return
        yield Table(rows, ("Report", "Revision", "Issued", "Covers", "Its verdicts"))
        changed = [
            (pile.pile, reported[pile.pile][0], reported[pile.pile][1].number or "Site report", pile.standing)
            for pile in self.ranked
            if pile.pile in reported and reported[pile.pile][0] != pile.standing
        ]
        yield Text(
            "These verdicts have changed since they were reported."
            if changed
            else "No verdict has changed since it was reported."
        )
        yield Table(changed, ("Pile", "Was", "In report", "Is now"))
        if new := [pile.pile for pile in self.site.piles if pile.pile not in reported]:
            yield Text(f"These piles are reported here for the first time: {', '.join(new)}.")

    def ground(self) -> Iterator[Block]:
        piles = [entry.file.pile for entry in self.site.job.entries if entry.file]
        logs = pages.grouped((pile.layers, pile) for pile in piles if pile.layers)
        for alike in list(logs.values())[:_MOST_LOGS]:
            names = listed([pile.name for pile in alike], 12)
            yield Text(f"The boring log at {names}, with depths below the head of {alike[0].name}:")
            yield _strata(alike[0])
        if len(logs) > _MOST_LOGS:
            yield Text(f"Another {len(logs) - _MOST_LOGS} boring logs were given, and are not listed here.")
        if not logs:
            yield Text(
                "These piles were described with no boring log. What a test allows for the ground is its own estimate, "
                "unless its report names a log."
            )
        bare = (pile.model_copy(update={"layers": ()}) for pile in piles)
        levels = pages.grouped((level.name, level.depth_m) for pile in bare for level in levels_of(pile))
        rows = [(capitalised(name), _range(depths), str(len(depths))) for name, depths in levels.items()]
        yield Table(rows, ("Level", "Depth below the head", "Piles"))

    def method(self) -> Iterator[Block]:
        site = self.site
        yield from _paragraphs(self.firm.method)
        if site.piles:
            yield from (
                Text(_VERDICTS),
                Bullets([method_named(name).about for name in site.batches]),
                Text(pages.TRUST),
            )
        if site.job.pours:
            yield Text(_POURS)
        models = {
            name: r.provenance.model for pile in site.piles for name, r in pile.tests.items() if r.provenance.model
        }
        yield Table(
            [("Program", f"castwell {__version__}"), *((f"{n.capitalize()} model", m) for n, m in models.items())]
        )
        if (table := pages.track_table(site.outcomes)).rows:
            yield from (Heading("Against coring and digging on this job"), table)

    def results(self) -> Iterator[Block]:
        if not self.site.piles:
            return
        yield Bullets(self.site.remarks)
        few = sum(not pile.tested for pile in self.ranked) <= _MOST_UNTESTED_ROWS
        piles = [pile for pile in self.ranked if pile.tested or pile.decision or few]
        compact = {pile.pile: pile for pile in piles if pile.standing == "clear" and pile.pile not in self.links}
        others = [pile for pile in piles if pile.pile not in compact]
        yield self._table(others, "Results and scope", [self._figures(pile) for pile in others])
        described = {entry.name: entry.file.pile for entry in self.site.job.entries if entry.file}
        yield from clear_piles([*compact.values()], {name: pages.size_cell(described[name]) for name in compact})

    def _figures(self, pile: PileVerdict) -> str:
        said = [] if pile.verdict == "clear" else [pages.headline(pile)]
        for name, result in pile.tests.items():
            made = name.capitalize() if result.age_h is None else f"{name.capitalize()}, at {pages.age_words(result)}"
            said.append(" ".join([f"{made}:", result.summary, result.scope]))
        return " ".join(said)

    def specification(self) -> Iterator[Block]:
        cited, table = self.site.job.specification, specification_table(self.site)
        if not table.rows:
            yield Text(
                "No limits of a specification were given for these tests. The verdicts are castwell's opinion alone."
            )
            return
        whose = cited.title if cited else "the job, as given by its engineer"
        yield Text(
            f"The limits are those of {whose}. This table says only whether each was met by what was measured. It "
            "stands apart from the verdicts, which also weigh what no limit names."
        )
        yield table

    def recommendations(self) -> Iterator[Block]:
        said = [f"{pile.pile}: {pages.next_step(pile)}" for pile in self.ranked if pile.verdict == "anomaly"]
        for standing, words in _RECOMMENDED.items():
            if names := [pile.pile for pile in self.ranked if pile.standing == standing]:
                many = standing == "clear" and len(names) > _MOST_CLEAR_NAMED
                said.append(words.format(f"the {len(names)} clear piles" if many else listed(names)))
        advice = {"pass": "Follow its control plan.", "refused": "It could not be checked."}
        for name, verdict, _ in pages.pour_rows(self.site):
            said.append(f"{name}: {advice.get(verdict, 'Act on the reasons in its control plan, and check it again.')}")
        yield Bullets(said)
        yield from _paragraphs(self.firm.recommendations)
        if decided := [
            (pile.pile, pile.standing, f"{made} {made.comment}") for pile in self.ranked if (made := pile.decision)
        ]:
            yield from (Heading("The engineer's decisions"), Table(decided, ("Pile", "Verdict", "Decision")))

    def signatures(self) -> Iterator[Block]:
        issues, issue = self.site.history.issues() if self.site.history else [], self.issue
        yield from _paragraphs(self.firm.limitations)
        number = issue.number if issue else number_of(issues, self.selection)
        yield pages.revisions([*(each for each in issues if each.number == number), *filter(None, [issue])])
        yield Signatures(pages.signers(self.site.job.details, issue))


def _strata(pile: Pile) -> Table:
    tops, layers = zip(*pile.strata(), strict=True)
    depths = [*(span(top, bottom, "length") for top, bottom in pairwise(tops)), f"from {say(tops[-1], 'length')}"]
    return Table([(at, layer.description) for at, layer in zip(depths, layers, strict=True)], ("Depth", "Ground"))


def _paragraphs(text: str) -> list[Block]:
    return [Text(" ".join(part.split())) for part in text.split("\n\n") if part.strip()]


def _period(days: Sequence[date]) -> str:
    return " to ".join(map(str, dict.fromkeys([*days[:1], *days[-1:]])))


def _range(depths_m: Sequence[float]) -> str:
    low, high = min(depths_m), max(depths_m)
    return say(low, "length") if high - low < 0.05 else span(low, high, "length")
