"""A job's results as a workbook. Numbers are numbers, in the units shown; all else is text, never a formula."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import xlsxwriter

from castwell import __version__
from castwell.core.display import label, values
from castwell.core.files import replacing
from castwell.core.names import legible
from castwell.methods import METHODS
from castwell.report.method import ColumnName
from castwell.site.methods import method_named
from castwell.site.report import pages
from castwell.site.report.specification import held_limits
from castwell.site.verdict.check import Site

Sheet = tuple[str, Sequence[ColumnName], Iterable[Sequence[Any]]]

_TONES = {"anomaly": ("#b02e25", "#fcefed"), "inconclusive": ("#8a5a00", "#fdf5e3"), "clear": ("#17714b", "#ebf6f0")}
_WIDEST = 70


def write_workbook(site: Site, path: Path, facts: Sequence[tuple[str, str]]) -> None:
    """``facts`` are those of the report's heading."""
    with replacing(path) as file, xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        head = book.add_format({"bold": True, "bg_color": "#e6e9ee", "text_wrap": True, "valign": "top"})
        plain = book.add_format({"text_wrap": True, "valign": "top"})
        tones = {
            word: book.add_format({"font_color": ink, "bg_color": wash, "bold": True, "valign": "top"})
            for word, (ink, wash) in _TONES.items()
        }
        for name, headings, listed in _sheets(site, facts):
            if not (rows := list(listed)):
                continue
            sheet = book.add_worksheet(name)
            for column, heading in enumerate(headings):
                title, kind = (heading, None) if isinstance(heading, str) else heading
                sheet.write_string(0, column, f"{title} ({label(kind)})" if kind else title, head)
                cells = [(number, row[column]) for number, row in enumerate(rows, 1) if row[column] not in (None, "")]
                for number, cell in cells:
                    if isinstance(cell, str):
                        sheet.write_string(number, column, legible(cell), tones.get(cell, plain) if column else plain)
                    else:
                        sheet.write_number(number, column, round(float(values(cell, kind) if kind else cell), 4), plain)
                longest = max((len(cell) for _, cell in cells if isinstance(cell, str)), default=0)
                sheet.set_column(column, column, min(max(longest + 2, 13), _WIDEST))
            sheet.freeze_panes(1, 1)
            sheet.autofilter(0, 0, len(rows), len(headings) - 1)


def _sheets(site: Site, facts: Sequence[tuple[str, str]]) -> Iterator[Sheet]:
    sizes = (("Diameter", "small"), ("Length", "length"), ("x", "length"), ("y", "length"))
    decided = ("Decision", "Decided by", "Decided on", "Comment")
    yield "Piles", ("Pile", "Verdict", *map(str.capitalize, METHODS), "Why", "Scope", *decided, *sizes), _piles(site)
    depths = (("Top", "length"), ("Bottom", "length"))
    marks = (
        (pile.pile, m.source, m.shows, m.kind, m.top_m, m.bottom_m, ", ".join(m.agrees), m.text)
        for pile in site.piles
        for m in pile.marks
    )
    yield "Findings", ("Pile", "Source", "Shows", "Kind", *depths, "Confirmed by", "Description"), marks
    yield from _methods(site)
    yield "Limits", ("Pile", "Test", "Limit", "Allowed", "Worst value", "Unit", "Outcome", "Clause"), _limits(site)
    tests = [(pile.pile, name, result) for pile in site.piles for name, result in pile.tests.items()]
    notes = ((pile, name, note) for pile, name, result in tests for note in pages.printed(result, "note"))
    yield "Notes", ("Pile", "Test", "Note"), notes
    inputs = ((pile, name, *file) for pile, name, result in tests for file in result.provenance.inputs.items())
    yield "Inputs", ("Pile", "Test", "File", "SHA-256"), inputs
    old = (
        (p.pile, s.method, s.verdict, f"{s.checked:%Y-%m-%d}", ", ".join(s.files[:20]), s.summary)
        for p in site.piles
        for s in p.superseded
    )
    yield "Superseded", ("Pile", "Test", "Verdict", "Checked on", "Files", "Result"), old
    yield "Pours", ("Pour", "Verdict", "Why"), pages.pour_rows(site)
    track = pages.track_table(site.outcomes)
    yield "Track record", track.header, ((row[0], *map(int, row[1:])) for row in track.rows)
    files = (
        (file.path.as_posix(), ", ".join(file.piles), file.method, file.why.text if file.why else "used")
        for file in site.job.files
    )
    aside = ((path.as_posix(), "", "", "set aside by the engineer") for path in site.job.set_aside)
    yield "Files", ("File", "Pile", "Test", "Use"), (*files, *aside)
    about = [("Firm", site.job.firm_name), ("Job", site.job.title), *facts, ("Program", f"castwell {__version__}")]
    if site.piles:
        about.append(("Limits of the method", pages.TRUST))
    yield "About", ("Item", "Value"), [*about, *(("Note", note.text) for note in site.job.notes)]


def _piles(site: Site) -> Iterator[Sequence[Any]]:
    for entry, pile in zip(site.job.entries, site.piles, strict=True):
        tests = (
            pile.tests[name].verdict if name in pile.tests else "refused" if name in pile.refused else ""
            for name in METHODS
        )
        made, design = pile.decision, entry.file.pile if entry.file else None
        decision = (pages.decision_word(pile), made.by, f"{made.at:%Y-%m-%d}", made.comment) if made else [None] * 4
        sizes = (
            (design.diameter_m, design.design_length_m, *(design.position_m or (None, None))) if design else [None] * 4
        )
        why = " ".join([*pages.printed(pile, "fault", "doubt"), *pile.unusual])
        yield pile.pile, pile.standing, *tests, why, pile.scope, *decision, *sizes


def _methods(site: Site) -> Iterator[Sheet]:
    """A sheet for each method, with a row for each test; and any further sheets of the method's own."""
    for method in map(method_named, site.batches):
        results = [pile.tests[method.name] for pile in site.piles if method.name in pile.tests]
        own = [columns for columns in method.workbook if columns.sheet is None]
        headings = [heading for columns in own for heading in columns.headings]
        rows = []
        for r in results:
            figures = [cell for columns in own for row in columns.rows(r) for cell in row]
            rows.append((r.pile, r.verdict, r.summary, r.age_h, r.instrument, *figures, r.provenance.model))
        yield method.name.capitalize(), ("Pile", "Verdict", "Result", "Age (h)", "Instrument", *headings, "Model"), rows
        for columns in method.workbook:
            if columns.sheet:
                further = [(r.pile, *row) for r in results for row in columns.rows(r)]
                yield columns.sheet, ("Pile", *columns.headings), further


def _limits(site: Site) -> Iterator[Sequence[Any]]:
    for name, test, limit, clause in held_limits(site):
        shown = (v if v is None else float(values(v, limit.kind)) for v in (limit.limit, limit.value))
        yield name, test, limit.title, *shown, label(limit.kind), limit.outcome, clause
