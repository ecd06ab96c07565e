"""Report: the job's details, a draft to read, and the revisions that were issued."""

from functools import partial
from typing import Any

from nicegui import ui

from castwell.app import messages
from castwell.app.dialogs.pile_data import save_job
from castwell.app.session import Progress, Session
from castwell.app.transfers import DELIVERABLES, download_address
from castwell.app.widgets.basics import (
    Problem,
    bullets,
    button,
    card,
    choice,
    dialog,
    empty,
    entry,
    facts,
    footer,
    group,
    handler,
    live,
    tell,
    text,
    watch,
)
from castwell.app.widgets.forms import Form
from castwell.core.descriptions import read_toml
from castwell.core.keys import keys_of
from castwell.core.names import capitalised, name_key
from castwell.site.editing.descriptions import edit_job
from castwell.site.job.config import Details, job_file
from castwell.site.record.history import Issue
from castwell.site.report.issuing import PDF, issue_reports, write_reports
from castwell.site.report.pages import loose_ends, open_points, tally, track_table
from castwell.site.report.selection import Selection, chosen, days_of
from castwell.site.verdict.check import Site

_DETAILS = [key for key in keys_of(Details, "job") if key.takes == "text" and not key.many]
_EXTENTS = {"flagged": "Load tests, and piles that are not clear", "all": "Every test", "none": "None"}
_COVERS = {
    "whole": "The whole job",
    "piles": "Chosen piles or pours",
    "day": "One day's tests",
    "zone": "One zone",
    "closing": "The whole job, as the closing report",
}
_WHICH = {"piles": "Piles or pours", "day": "Day", "zone": "Zone"}
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp")


def draw(session: Session) -> None:
    def has_content() -> bool:
        return bool(session.site and (session.site.job.entries or session.site.job.slabs))

    def whole() -> None:
        if has_content():
            _ReportPage(session)
            return
        with empty("description", "Nothing to report yet", session.error or "Add piles or a mass pour first."):
            button("Go to Start", lambda: ui.navigate.to("/start"), "primary")

    live(has_content, whole)


def _named(issue: Issue) -> str:
    return f"report {issue.number}, revision {issue.revision}" if issue.number else f"revision {issue.revision}"


class _ReportPage:
    def __init__(self, session: Session) -> None:
        self.session = session
        with group("page-head"), group("grow"):
            text("Report", tag="h1")
            text("Read the draft, then issue it. An issued revision never changes.", "note")
        with group("split even"):
            with group("stack"):
                self._details()
            with group("stack"):
                self._draft()
                with card("Issued revisions") as tools:
                    with tools:
                        button("Issue a revision", self._ask, "primary", "verified")
                    live(lambda: session.issues, self._revisions)
                live(lambda: session.site and session.site.outcomes, self._track_record)

    def _details(self) -> None:
        path = job_file(self.session.folder)
        with card("Job details", "For the report's heading. Saved as you leave each field."):
            problem = Problem()
            self.form = Form(read_toml(path) if path.exists() else {}, handler(self._save, problem))
            self.form.add(_DETAILS, classes="fields two")
            live(
                self.session.per_version(
                    lambda: (self._pictures(), self.session.job and self.session.job.details.logo)
                ),
                self._logo,
            )

    def _pictures(self) -> list[str]:
        return [file.path.as_posix() for file in self.session.files if file.path.suffix.lower() in _PICTURES]

    def _logo(self) -> None:
        logo = self.session.job and self.session.job.details.logo
        chosen = logo.relative_to(self.session.folder).as_posix() if logo else None
        with group("fields two"):
            box = choice(
                "Logo", list(dict.fromkeys([*self._pictures(), *filter(None, [chosen])])), chosen, clearable=True
            )
            box.on_value_change(
                handler(lambda: self.session.edit(edit_job, self.session.folder, {"job.logo": box.value}))
            )
            with group("middle"):
                button("Choose a picture", None, icon="image").on("click", js_handler="() => chooseFiles('logo')")

    async def _save(self) -> None:
        if self.form.changes():
            await self.session.edit(save_job, self.session.folder, self.form)

    def _standing(self) -> tuple[str, list[str]]:
        if (site := self.session.site) is None:
            return "", []
        loose = [self.session.short(each) for each in loose_ends(site)]
        more = [f"And {len(loose) - 4} more."] if len(loose) > 4 else []
        return tally(site), [*open_points(site), *loose[:4], *more]

    def _draw_standing(self) -> None:
        said, points = self._standing()
        text(said, "strong")
        bullets(points, "note")

    def _draft(self) -> None:
        with card("Draft", "Always of the job as it stands."):
            live(lambda: self.session.version, self._draw_standing, "", 0.5)
            kept = self.session.drafts["report"].get("details")
            self.extent = choice("Full test reports", _EXTENTS, kept if kept in _EXTENTS else "flagged")
            self.extent.on_value_change(self._keep_extent)
            self._covers()
            problem = Problem()
            with group("tools"):
                for file, name in DELIVERABLES.items():
                    button(name, partial(self._download, file), icon="download", problem=problem)

    def _keep_extent(self) -> None:
        self.session.drafts["report"] = {"details": self.extent.value}

    def _covers(self) -> None:
        self.covers = choice("It covers", _COVERS, "whole")
        self.chosen = {how: choice(name, [], None, multiple=how == "piles") for how, name in _WHICH.items()}
        for how, box in self.chosen.items():
            box.bind_visibility_from(self.covers, "value", value=how)
        self._offer_parts()
        watch(self.session.per_version(self._parts), self._offer_parts, 0.5)

    def _parts(self) -> dict[str, list[str]]:
        """The piles and pours, the days and the zones that a report can be of."""
        if (site := self.session.site) is None:
            return {}
        entries = site.job.entries
        zones = {entry.file.pile.zone for entry in entries if entry.file and entry.file.pile.zone}
        return {
            "piles": [entry.name for entry in (*entries, *site.job.pours)],
            "day": sorted({str(day) for entry in entries for day in days_of(site, entry) if day}),
            "zone": sorted(zones, key=name_key),
        }

    def _offer_parts(self) -> None:
        parts = self._parts()
        for how, options in parts.items():
            self.chosen[how].set_options(options)
        in_use = self.covers.value
        self.covers.set_options({how: words for how, words in _COVERS.items() if parts.get(how, True) or how == in_use})

    def _selection(self) -> Selection:
        how = self.covers.value
        if how not in self.chosen:
            return Selection(closing=how == "closing")
        if not self.chosen[how].value:
            raise messages.NOTHING_PICKED(what=_WHICH[how].lower())
        return Selection.model_validate({how: self.chosen[how].value})

    async def _deliver(self, write: Any, **options: Any) -> Any:
        session = self.session
        options |= {"details": self.extent.value, "selection": self._selection()}

        def written(site: Site) -> Any:
            session.progress = Progress("Writing the report")
            return write(site, session.reports, pace=session.pace(then="Writing the report"), **options)

        await self._save()
        session.recheck()
        return await session.with_site(written)

    async def _download(self, file: str) -> None:
        await self._deliver(write_reports)
        ui.download.from_url(download_address(file))

    async def _ask(self) -> None:
        await self._save()
        site: Site = await self.session.with_site(lambda site: site)
        selection = self._selection()
        part = chosen(site, selection)
        seen = [(pile.basis, pile.decision) for pile in site.piles]

        def as_seen(site: Site, *arguments: Any, **options: Any) -> Any:
            if [(pile.basis, pile.decision) for pile in site.piles] != seen:
                raise messages.JOB_CHANGED()
            return issue_reports(site, *arguments, **options)

        async def issue() -> None:
            if not author.value.strip() or not checker.value.strip():
                raise messages.NO_SIGNERS()
            made = await self._deliver(as_seen, author=author.value, checker=checker.value, revision=revision.value)
            window.close()
            tell(f"Issued {_named(made)}.")
            ui.download.from_url(download_address(PDF, made.label))

        with dialog(
            "Issue a revision", "It is frozen in the job's history, with today's date and these names."
        ) as window:
            with group("dialog-body"):
                text(f"It covers {selection}: {tally(part)}", "strong")
                bullets(open_points(part), "note")
                with group("fields two"):
                    author = entry("Author", site.job.details.author or "")
                    checker = entry("Checker", site.job.details.checker or "")
                    revision = entry("Revision", placeholder="The next")
            footer(window, issue, verb="Issue and download")

    def _revisions(self) -> None:
        def links(revision: str) -> None:
            with group("tools"):
                for file, name in DELIVERABLES.items():
                    ui.link(name, download_address(file, revision)).props("download")

        if not self.session.issues:
            text("None yet.", "note")
            return
        rows = [
            (
                capitalised(_named(each)),
                capitalised(Selection.model_validate_json(each.selection or "{}")),
                f"{each.issued:%Y-%m-%d}",
                f"{each.author}, checked by {each.checker}",
                partial(links, each.label),
            )
            for each in reversed(self.session.issues)
        ]
        facts(("Report", "Covers", "Issued", "By", ""), rows)

    def _track_record(self) -> None:
        if self.session.site and (table := track_table(self.session.site.outcomes)).rows:
            with card("Against coring and digging", "How each test has done on this job."):
                facts(table.header, table.rows)
