"""A job's results as a workbook. Numbers are numbers, in the units shown; all else is text, never a formula."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import xlsxwriter

from castwell import __version__
from castwell.core.display import label, values
from castwell.core.files import replacing
from castwell.core.names import legible
from castwell.site.methods import METHODS
from castwell.site.record.history import Issue
from castwell.site.report import pages
from castwell.site.verdict.check import Site

Heading = str | tuple[str, str]
"""A column's name, or its name and its kind in `core.display`."""
Sheet = tuple[str, Sequence[Heading], Iterable[Sequence[Any]]]

_TONES = {"anomaly": ("#b02e25", "#fcefed"), "inconclusive": ("#8a5a00", "#fdf5e3"), "clear": ("#17714b", "#ebf6f0")}
_LIMIT_KINDS = {"m": "length", "°C": "temperature", "kN": "force", "mm": "movement", "mm/h": "creep"}
_WIDEST = 70


def write_workbook(site: Site, path: Path, issue: Issue | None = None) -> None:
    with replacing(path) as file, xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        head = book.add_format({"bold": True, "bg_color": "#e6e9ee", "text_wrap": True, "valign": "top"})
        plain = book.add_format({"text_wrap": True, "valign": "top"})
        tones = {
            word: book.add_format({"font_color": ink, "bg_color": wash, "bold": True, "valign": "top"})
            for word, (ink, wash) in _TONES.items()
        }
        for name, headings, listed in _sheets(site, issue):
            if not (rows := list(listed)) and name != "Piles":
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


def _sheets(site: Site, issue: Issue | None) -> Iterator[Sheet]:
    sizes = (("Diameter", "small"), ("Length", "length"), ("x", "length"), ("y", "length"))
    decided = ("Decision", "Decided by", "Decided on", "Comment")
    yield "Piles", ("Pile", "Verdict", *map(str.capitalize, METHODS), "Why", *decided, *sizes), _piles(site)
    depths = (("Top", "length"), ("Bottom", "length"))
    marks = (
        (pile.pile, m.source, m.shows, m.kind, m.top_m, m.bottom_m, ", ".join(m.agrees), m.text)
        for pile in site.piles
        for m in pile.marks
    )
    yield "Findings", ("Pile", "Source", "Shows", "Kind", *depths, "Confirmed by", "Description"), marks
    for method, (headings, cells) in _FIGURES.items():
        tests = ((pile.pile, pile.tests[method]) for pile in site.piles if method in pile.tests)
        rows = [(name, r.verdict, r.summary, r.age_h, r.instrument, *cells(r), r.provenance.model) for name, r in tests]
        yield method.capitalize(), ("Pile", "Verdict", "Result", "Age (h)", "Instrument", *headings, "Model"), rows
    yield (
        "Capacity",
        ("Pile", "Criterion", ("Load", "force"), ("Settlement", "movement"), "Status", "Basis"),
        _loads(site),
    )
    yield "Limits", ("Pile", "Test", "Limit", "Allowed", "Worst value", "Unit", "Outcome"), _limits(site)
    old = (
        (p.pile, s.method, s.verdict, f"{s.checked:%Y-%m-%d}", ", ".join(s.files[:20]), s.summary)
        for p in site.piles
        for s in p.superseded
    )
    yield "Superseded", ("Pile", "Test", "Verdict", "Checked on", "Files", "Result"), old
    pours = (
        (each.result.name, each.result.verdict, " ".join([each.result.summary, *each.result.reasons]))
        for each in site.slabs
    )
    yield "Pours", ("Pour", "Verdict", "Why"), pours
    track = pages.track_table(site.outcomes)
    yield "Track record", track.header, ((row[0], *map(int, row[1:])) for row in track.rows)
    files = ((file.path.as_posix(), ", ".join(file.piles), file.method, file.why or "used") for file in site.job.files)
    yield "Files", ("File", "Pile", "Test", "Use"), files
    about = [("Job", site.job.title), *pages.facts(site, issue), ("Program", f"castwell {__version__}")]
    yield (
        "About",
        ("Item", "Value"),
        [*about, ("Limits of the method", pages.TRUST), *(("Note", n) for n in site.job.notes)],
    )


def _piles(site: Site) -> Iterator[Sequence[Any]]:
    for entry, pile in zip(site.job.entries, site.piles, strict=True):
        tests = (
            pile.tests[name].verdict if name in pile.tests else "refused" * (name in pile.refused) for name in METHODS
        )
        made, design = pile.decision, entry.file.pile if entry.file else None
        decision = (pages.decision_word(pile), made.by, f"{made.at:%Y-%m-%d}", made.comment) if made else [None] * 4
        sizes = (
            (design.diameter_m, design.design_length_m, *(design.position_m or (None, None))) if design else [None] * 4
        )
        yield pile.pile, pile.standing, *tests, " ".join([*pile.reasons, *pile.unusual]), *decision, *sizes


def _loads(site: Site) -> Iterator[Sequence[Any]]:
    for pile in site.piles:
        for name, each in getattr(pile.tests.get("load"), "criteria", {}).items():
            yield (
                pile.pile,
                name.replace("_", " "),
                each.load_kn,
                each.settlement_mm,
                each.status.replace("_", " "),
                each.why,
            )


def _limits(site: Site) -> Iterator[Sequence[Any]]:
    for pile, method, limit in ((p, m, limit) for p in site.piles for m, r in p.tests.items() for limit in r.limits):
        kind, both = _LIMIT_KINDS.get(limit.unit), [limit.limit, limit.value]
        shown = (*values(both, kind), label(kind)) if kind else (*both, limit.unit)
        yield pile.pile, method, limit.name, *shown, "met" if limit.met else "BREACHED"


def _base(result: Any) -> tuple[Any, ...]:
    lead = next((base for base in result.base if base.steps), None)
    return (lead.steps[-1].base_kpa, lead.status) if lead else (None, None)


_FIGURES: dict[str, tuple[Sequence[Heading], Any]] = {
    "thermal": (
        (
            ("Highest reading", "temperature"),
            ("Highest in the core, estimated", "temperature"),
            "Largest loss of cement",
        ),
        lambda r: (
            r.peak and r.peak.measured_c,
            r.peak and r.peak.core_c,
            max((d.loss for d in r.defects), default=None),
        ),
    ),
    "echo": (
        ("Toe (ms)", ("Wave speed", "speed"), ("Length", "length"), ("At least", "length"), ("At most", "length")),
        lambda r: (r.toe_ms, r.wave_speed_m_s, r.length_m, *(r.length_interval or (None, None))),
    ),
    "load": (
        (("Largest load", "force"), ("Largest settlement", "movement"), ("Base resistance", "pressure"), "Base is"),
        lambda r: (r.largest_load_kn, r.largest_settlement_mm, *_base(r)),
    ),
}
