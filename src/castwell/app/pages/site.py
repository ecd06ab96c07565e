"""Site: the plan and the table of piles, filling in as they are checked."""

from collections import Counter
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from nicegui import ui
from nicegui.elements.mixins.text_element import TextElement

from castwell.app.figures import plots
from castwell.app.figures.plots import axis, chart, numbers, plain, titled
from castwell.app.session import Session
from castwell.app.widgets.basics import (
    MARKS,
    address,
    bullets,
    button,
    card,
    chip,
    column,
    empty,
    entry,
    facts,
    group,
    handler,
    is_found,
    live,
    table,
    text,
    tone,
    waiting,
    watch,
)
from castwell.app.widgets.plot import Chart
from castwell.core.names import name_key
from castwell.methods import METHODS
from castwell.site.report.pages import decision_word, headline, open_points, pour_rows
from castwell.site.report.plan import spots
from castwell.site.verdict.check import STANDINGS, Site
from castwell.site.verdict.result import PileVerdict

_MARKERS = {
    "waiting": ("circle-open-dot", plots.FAINT, 0.8),
    "untested": ("circle-open", plots.MUTED, 0.9),
    "clear": ("circle", plots.GOOD, 1.0),
    "inconclusive": ("diamond", plots.DOUBT, 1.05),
    "anomaly": ("triangle-up", plots.ALARM, 1.25),
}
_ORDER = (*STANDINGS, "waiting")
_ALL_NAMED = 80
_PILE_CELL = """<q-td :props="props"><button class="as-link strong">{{ props.value }}</button></q-td>"""
_VERDICT_CELL = """<q-td :props="props"><span v-if="props.value" :class="'LOOK ' + props.value.tone">
    <i aria-hidden="true">{{ props.value.sign }}</i>{{ props.value.word }}</span></q-td>"""


class _Row(NamedTuple):
    pile: str
    standing: str
    verdict: PileVerdict | None


def in_order(site: Site) -> list[_Row]:
    """As the schedule has them, with those that are still being checked."""
    done = {pile.pile: pile for pile in site.piles}
    return [
        _Row(e.name, done[e.name].standing if e.name in done else "waiting", done.get(e.name)) for e in site.job.entries
    ]


def draw(session: Session) -> None:
    def has_piles() -> bool:
        return bool(session.site and session.site.job.entries)

    def whole() -> None:
        if has_piles():
            _SitePage(session)
            return
        if session.progress:
            waiting("Reading the job")
            return
        title = "The job can't be read" if session.error else "No piles yet"
        with empty("grid_view", title, session.error or "Add a schedule and readings, and their verdicts appear here."):
            button("Go to Start", lambda: ui.navigate.to("/start"), "primary")

    live(lambda: has_piles() or (session.error, bool(session.progress)), whole)


def _open(name: str) -> None:
    ui.navigate.to(address("pile", name=name))


class _SitePage:
    def __init__(self, session: Session) -> None:
        self.session, self.view = session, session.drafts["site"]
        self.counts: Counter[str] = Counter()
        self.rows: list[_Row] = []
        count = len(session.site.job.entries) if session.site else 0
        with group("page-head"):
            with group("grow"):
                text("Site", tag="h1")
                text("New readings in the job's folder update the piles by themselves.", "note")
            button("Report", lambda: ui.navigate.to("/report"), "primary", "description")
        with group("tiles"):
            self.tiles = {standing: self._tile(standing) for standing in _ORDER}
        live(session.per_version(self._remarks), self._draw_remarks, every_s=0.5)
        with card("Plan") as self.plan_tools:
            self.plan = Chart("Plan of the piles", 250 if count <= 24 else 460)
            self.plan.on("point", lambda event: _open(self.rows[event.args["data"]].pile))
        with card("Piles", classes="flush") as tools:
            with tools:
                self.search = entry("", placeholder="Find a pile").props('debounce=150 aria-label="Find a pile"')
            self.table = self._table()
        live(session.per_version(self._pours), self._slabs, every_s=0.5)
        self.search.on_value_change(handler(self._fill_table))
        self._update()
        watch(lambda: session.version, self._update, 0.2 if count < 100 else 1.5)

    def _table(self) -> ui.table:
        def by(field: str) -> dict[str, str]:
            return {":sort": f"(_, __, a, b) => a.{field} - b.{field}"}

        tests = [
            column(
                name, name.capitalize(), **by(f"{name}_rank"), classes="test wide-only", headerClasses="test wide-only"
            )
            for name in METHODS
        ]
        columns = [column("pile", "Pile", **by("number")), column("verdict", "Verdict", **by("rank")), *tests]
        columns += [
            column("why", "Why", sortable=False, classes="why wide-only", headerClasses="wide-only"),
            column("decision", "Decision", classes="wide-only", headerClasses="wide-only"),
        ]
        pages = {"rowsPerPage": 25, "sortBy": "verdict"} | self.view.get("pages", {})
        made = table(columns, "pile", pages, _open).classes("piles")
        made.add_slot("body-cell-pile", _PILE_CELL)
        made.add_slot("body-cell-verdict", _VERDICT_CELL.replace("LOOK", "chip"))
        for name in METHODS:
            made.add_slot(f"body-cell-{name}", _VERDICT_CELL.replace("LOOK", "mark"))
        return made.on_pagination_change(lambda event: self._remember(pages=event.value))

    def _remember(self, **view: Any) -> None:
        self.session.drafts["site"] = self.view = self.view | view

    def _update(self) -> None:
        if (site := self.session.site) is None:
            return
        self.rows = in_order(site)
        self.counts = Counter(row.standing for row in self.rows)
        self._count()
        self.plan.show(self._plan(site))
        used = {name for entry in site.job.entries if entry.file for name in METHODS if entry.file.has(name)}
        self.table.props["visible-columns"] = ["pile", "verdict", *used, "why", "decision"]
        self._fill_table()

    def _tile(self, standing: str) -> tuple[ui.element, TextElement]:
        """It is made once, since a click on a tile that has just been replaced would be lost."""

        def choose() -> None:
            self._remember(only=None if self.view.get("only") == standing else standing)
            self._count()
            self._fill_table()

        with group(f"tile {standing}", "button").props("title='Show only these'") as tile:
            number = text("", "tile-number")
            text(f"{MARKS[standing]} {tone(standing)['word']}", "tile-name")
        return tile.on("click", handler(choose), []), number

    def _count(self) -> None:
        for standing, (tile, number) in self.tiles.items():
            count = self.counts[standing]
            number.text, tile.props["aria-pressed"] = str(count), str(self._only() == standing).lower()
            tile.classes(add=None if count else "none", remove="none" if count else None)
            tile.set_visibility(bool(count) or standing != "waiting")

    def _only(self) -> str | None:
        return only if self.counts[only := self.view.get("only") or ""] else None

    def _fill_table(self) -> None:
        wanted, only = self.search.value, self._only()
        numbers = {row.pile: n for n, row in enumerate(sorted(self.rows, key=lambda row: name_key(row.pile)))}
        shown = (row for row in self.rows if is_found(wanted, row.pile) and only in (None, row.standing))
        rows = [_table_row(row, numbers[row.pile]) for row in shown]
        if rows != self.table.rows:
            self.table.rows = rows

    def _plan(self, site: Site) -> plots.Figure:
        placed, surveyed = spots(site.job.entries, [row.standing for row in self.rows])
        number, traces = {row.pile: n for n, row in enumerate(self.rows)}, []
        size = float(np.clip(150 / len(placed) ** 0.5, 9, 22))
        for standing, (symbol, colour, scale) in _MARKERS.items():
            if these := [spot for spot in placed if spot.standing == standing]:
                named = len(placed) <= _ALL_NAMED
                scale = scale if named else scale**2.2  # among many, the worst must stand out
                traces.append(
                    {
                        "type": "scatter",
                        "mode": "markers+text" if named else "markers",
                        "name": tone(standing)["word"],
                        "x": numbers([spot.x_m for spot in these], "length"),
                        "y": numbers([spot.y_m for spot in these], "length"),
                        "text": [plain(spot.pile[:24]) for spot in these],
                        "customdata": [number[spot.pile] for spot in these],
                        "textposition": "bottom center",
                        "cliponaxis": False,
                        "marker": {
                            "symbol": symbol,
                            "color": colour,
                            "size": size * scale,
                            "line": {"width": 1.5 if "open" in symbol else 0},
                        },
                        "hovertemplate": f"<b>%{{text}}</b><br>{tone(standing)['word']}<extra></extra>",
                    }
                )
        missing = len(self.rows) - len(placed)
        note = f"Not drawn, for want of x and y: {missing}" if missing else ""
        note = note if surveyed else "In the schedule's order. Give x and y for a true plan."
        if [getattr(each, "text", None) for each in self.plan_tools] != [note]:
            with self.plan_tools.clear():
                text(note, "note")
        x = axis(titled("x", "length"), visible=surveyed, tickformat="~f", showline=False)
        y = axis(titled("y", "length"), visible=surveyed, tickformat="~f", showline=False)
        low, high = (f(numbers([spot.y_m for spot in placed], "length")) for f in (min, max))
        room = max((0.3 if len(placed) <= 24 else 0.06) * (high - low), 1)
        y |= {"range": [low - 1.2 * room, high + room]} | ({"scaleanchor": "x"} if surveyed else {})
        return chart(
            traces, xaxis=x, yaxis=y, showlegend=False, margin={"l": 40, "r": 12, "t": 8, "b": 36 if surveyed else 0}
        )

    def _remarks(self) -> list[str]:
        if (site := self.session.site) is None:
            return []
        said = [*site.remarks, *open_points(site)]
        if site.refusals:
            said.append("Some input was refused. See Start.")
        if unused := sum(file.unexplained for file in site.job.files):
            said.append(
                f"{unused} files were not used. See Start." if unused > 1 else "1 file was not used. See Start."
            )
        return said

    def _draw_remarks(self) -> None:
        if remarks := self._remarks():
            with group("card ready"):
                ui.icon("info_outline")
                bullets(remarks, "grow bare")

    def _pours(self) -> list[tuple[str, str, str, str]]:
        """The file, name, verdict and reason of each, even of one that was refused."""
        site = self.session.site
        files = {pour.name: pour.path.name for pour in site.job.pours} if site else {}
        return [(files.get(row[0], ""), *row) for row in pour_rows(site)] if site else []

    def _slabs(self) -> None:
        def link(file: str, name: str) -> None:
            ui.link(name, address("slab", file=file)).classes("strong")

        if pours := self._pours():
            with card("Mass pours"):
                rows = [(partial(link, file, name), partial(chip, verdict), why) for file, name, verdict, why in pours]
                facts(("Pour", "Verdict", "Why"), rows)


def _table_row(row: _Row, number: int) -> dict[str, Any]:
    pile = row.verdict
    tests = dict.fromkeys(pile.refused, "refused") | {n: r.verdict for n, r in pile.tests.items()} if pile else {}
    cells: dict[str, Any] = {"pile": row.pile, "number": number}
    cells |= {"verdict": tone(row.standing), "rank": _ORDER.index(row.standing)}
    for name in METHODS:
        cells[name] = tone(tests[name]) if name in tests else None
        cells[f"{name}_rank"] = ("anomaly", "refused", "inconclusive", "clear", None).index(tests.get(name))
    return cells | {
        "why": headline(pile)[:220] if pile else "",
        "decision": decision_word(pile).capitalize() if pile else "",
    }
