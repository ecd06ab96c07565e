"""Start: add files, see how each was understood, and put right what wasn't."""

from functools import partial

from nicegui import ui

from castwell.app.dialogs.file import open_file
from castwell.app.dialogs.pile_data import open_defaults, open_pile_data
from castwell.app.pages.attention import attention, overrides, overrides_of, troubles_of
from castwell.app.pages.file_table import file_table, files_aside
from castwell.app.session import Session
from castwell.app.widgets.basics import (
    bullets,
    button,
    card,
    group,
    handler,
    live,
    segments,
    text,
)
from castwell.core.display import label
from castwell.core.names import listed
from castwell.core.tables.header import renamed
from castwell.site.editing.descriptions import edit_job
from castwell.site.editing.new_job import write_example
from castwell.site.editing.uploads import LIMIT_MB, set_aside
from castwell.site.job.config import job_file
from castwell.site.report.pages import tally
from castwell.site.verdict.check import Site


def draw(session: Session) -> None:
    def is_new() -> bool:
        """Nothing has been given, other than the units."""
        job = session.job
        said = job is None or bool(job.defaults.keys() - {"units"} or job.details.model_fields_set)
        return not (
            said or session.error or session.kept or any(each.kind not in ("job", "document") for each in session.files)
        )

    live(is_new, lambda: _welcome(session) if is_new() else _overview(session))


def _drop_zone(classes: str) -> None:
    with group(f"drop {classes}"):
        ui.icon("upload_file")
        with group("grow"):
            text("Drop a pile schedule and readings here", "drop-title")
            text(f"Files or whole folders, as the instruments saved them. Up to {LIMIT_MB} MB a file.", "note")
        with group("tools"):
            button("Choose files", None, "primary").on("click", js_handler="() => chooseFiles('files')")
            button("Choose a folder", None).on("click", js_handler="() => chooseFiles('folder')")


def _units(session: Session) -> None:
    toggle = segments({"si": "SI units", "us": "US units"}, session.units)
    toggle.on_value_change(handler(lambda: session.edit(edit_job, session.folder, {"units": toggle.value})))


def _welcome(session: Session) -> None:
    def write(site: Site) -> None:
        if job_file(session.folder).exists():
            set_aside(session.folder, job_file(session.folder))
        write_example(session.folder)
        edit_job(session.folder, {"units": site.job.units})

    async def example() -> None:
        await session.with_site(write)
        session.recheck()
        ui.navigate.to("/site")

    def documents() -> list[str]:
        return [file.path.as_posix() for file in session.files if file.kind == "document"]

    def template() -> None:
        small, long = label("small"), label("length")
        row = "P1,48,60" if session.units == "us" else "P1,1200,18"
        rows = f"pile,diameter ({small}),length ({long}),cast,x ({long}),y ({long})\r\n{row},2026-03-02 14:00,0,0\r\n"
        ui.download.content(rows, "schedule.csv", "text/csv")

    with group("welcome"):
        text("Did the concrete come out right?", tag="h1")
        text("From a job's tests to one verdict for each pile, and a report to sign.", "lead")
        _drop_zone("large")
        live(
            documents,
            lambda: text(f"In the job so far, and not read: {listed(documents(), 8)}" if documents() else "", "note"),
        )
        with group("ways"):
            with card("See it work", "A simulated footbridge, with every kind of test."):
                button("Open the example", example, icon="play_arrow")
            with (
                card("No schedule yet?", "A row for each pile. Readings are matched by the pile's name in theirs."),
                group("tools"),
            ):
                button("Get a template", template, icon="download")
                button("Add a pile", lambda: open_pile_data(session, None), "quiet")
            with card("Before a mass pour", "Find the heat that a raft may release before it cracks."):
                button("Plan a pour", lambda: ui.navigate.to("/slab"), icon="tune")
        with group("foot"):
            text(f"Everything stays on this computer, in {session.folder}", "note grow")
            _units(session)


def _overview(session: Session) -> None:
    with group("page-head"):
        with group("grow"):
            text("Files and data", tag="h1")
            text(f"Saved in {session.folder}. Files that you copy there are picked up too.", "note")
        with group("tools"):
            _units(session)
            button("Add a pile", lambda: open_pile_data(session, None), icon="add")
            button("Data for all piles", lambda: open_defaults(session), icon="edit")
    _drop_zone("")

    live(session.per_version(lambda: troubles_of(session)), lambda: attention(session))
    live(session.per_version(lambda: overrides_of(session)), lambda: overrides(session))
    live(session.per_version(lambda: _tally(session)), lambda: _onward(session))
    file_table(session)
    live(
        lambda: session.job and (session.job.notes, _columns(session)),
        lambda: _notes(session),
    )
    live(lambda: (session.left_out, session.kept), lambda: files_aside(session))


def _tally(session: Session) -> str | None:
    """Empty if the job has nothing to check. None until every pile has its verdict."""
    if (site := session.site) is None or len(site.piles) < len(site.job.entries):
        return None
    return tally(site) if site.job.entries or site.job.slabs else ""


def _onward(session: Session) -> None:
    if (said := _tally(session)) == "":
        with group("card ready"):
            ui.icon("info_outline")
            how = (
                "If one of these files is the schedule, choose it and name its columns. If not, drop one or add a pile."
            )
            text(f"No pile schedule was recognised. {how}", "grow")
    elif said:
        with group("card ready"):
            text(said, "grow strong")
            button("See the site", lambda: ui.navigate.to("/site"), "plain").props("icon-right=arrow_forward")


def _columns(session: Session) -> dict[str, str]:
    """The schedule's headings as it has them, and what each was read as."""
    if session.job is None or session.job.schedule is None:
        return {}
    theirs = {ours: heading for heading, ours in session.job.renames.items()}
    for layout in session.job.details.layouts:
        theirs |= zip(renamed([*layout.headings], session.job.renames), layout.headings, strict=True)
    return {theirs.get(heading, heading): key for heading, key in session.job.schedule.columns.items()}


def _notes(session: Session) -> None:
    if (job := session.job) is None:
        return
    if job.schedule or job.notes:
        with card("How the schedule was read" if job.schedule else "Notes") as tools:
            if job.schedule:
                with tools:
                    path = job.schedule.path.relative_to(session.folder)
                    button("Change the columns", partial(open_file, session, path), "quiet")
            with group("tags"):
                for heading, key in _columns(session).items():
                    with group("tag"):
                        text(heading, tag="span")
                        ui.icon("arrow_forward")
                        text(key.rpartition(".")[2].replace("_", " "), "strong", "span")
            bullets((note.text for note in job.notes), "note")
