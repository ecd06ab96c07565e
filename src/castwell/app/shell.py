"""The frame round every page: where you are, and what castwell is doing."""

from collections.abc import Callable
from typing import Any

from nicegui import ui
from nicegui.events import GenericEventArguments

from castwell import __version__
from castwell.app.figures.plots import ACCENT, ALARM, GOOD
from castwell.app.pages import pile, report, site, slab, start
from castwell.app.session import Session
from castwell.app.widgets.basics import empty, group, handler, live, tell, text, waiting, warn, watch
from castwell.core.display import showing
from castwell.core.names import listed
from castwell.methods import METHODS
from castwell.site.editing.descriptions import edit_job
from castwell.site.editing.uploads import LIMIT_MB

_PAGES = {"/start": "Start", "/site": "Site", "/slab": "Slab", "/report": "Report"}
_HEAD = f"""<meta name="upload-limit-mb" content="{LIMIT_MB}">
<link rel="stylesheet" href="/static/app.css?v={__version__}"><script src="/static/drop.js?v={__version__}"></script>
<script src="/static/unsent.js?v={__version__}" defer></script>
<script type="module">requestAnimationFrame(() => setTimeout(() => import("nicegui-plotly"), 300))</script>"""


def page(session: Session) -> None:
    chosen = ", ".join(f'.tabs[data-tab="{name}"] ~ .panel.{name}' for name in ("all", *METHODS))
    ui.add_head_html(f"{_HEAD}<style>{chosen} {{ display: flex; }}</style>")
    ui.colors(primary=ACCENT, negative=ALARM, positive=GOOD)
    ui.on("files_sent", handler(lambda event: _files_sent(session, event)))
    links = _header(session)

    def show(path: str, draw: Callable[[], Any]) -> None:
        for each, link in links.items():
            link.props["aria-current"] = "page" if each == path else "false"
        with showing(session.units):
            draw() if session.opened else waiting("Opening the job")

    def home() -> None:
        path = "/site" if session.site and session.site.job.entries else "/start"
        if session.opened:
            ui.navigate.history.replace(path)
            ui.context.client.sub_pages_router.current_path = path
        routes[path]()

    def one_pile(name: str = "", tab: str = "") -> None:
        show("/site", lambda: pile.draw(session, name, tab))

    def one_pour(file: str = "") -> None:
        show("/slab", lambda: slab.draw(session, file))

    routes: dict[str, Callable[..., None]] = {
        "/": home,
        "/start": lambda: show("/start", lambda: start.draw(session)),
        "/site": lambda: show("/site", lambda: site.draw(session)),
        "/pile": one_pile,
        "/slab": one_pour,
        "/report": lambda: show("/report", lambda: report.draw(session)),
    }
    with group("page"):
        pages = _Pages(routes)
    watch(lambda: (session.opened, session.units), pages.refresh)


class _Pages(ui.sub_pages):
    def _render_404(self) -> None:
        empty("explore_off", "There is no such page", "Choose one at the top.")


def _header(session: Session) -> dict[str, ui.link]:
    def title() -> str:
        return session.job.title if session.job else session.folder.name

    def name_job() -> None:
        text(title(), "job-title").props["title"] = str(session.folder)
        ui.page_title(f"{title()} · castwell")

    with group("top", "header"):
        with group("top-row"):
            with ui.link(target="/").classes("brand"):
                group("", "img").props('src=/static/icon.svg alt=""')
                text("castwell", tag="span")
            live(title, name_job)
            with group("", "nav"):
                links = {path: ui.link(name, path) for path, name in _PAGES.items()}
            status = text("", "status").props("role=status")
        bar = group("progress").props('role=progressbar aria-label="Progress"')

    def follow() -> None:
        what, done, total = session.progress or ("", 0, 0)
        idle = "Needs attention" if session.error else "Up to date"
        status.text = f"{what}: {done} of {total}" if total else f"{what}…" if what else idle
        status.classes(replace=f"status {'busy' if what else 'stuck' if session.error else 'idle'}")
        bar.set_visibility(bool(what))
        bar.style(f"--done: {100 * done / total if total else 0:.0f}%")

    follow()
    watch(lambda: (session.progress, session.error), follow, 0.25)
    return links


async def _files_sent(session: Session, event: GenericEventArguments) -> None:
    added, replaced, renamed, refused = (event.args[name] for name in ("added", "replaced", "renamed", "refused"))
    session.recheck()
    said = [f"Added {added} files." if added > 1 else "Added 1 file."] if added else []
    if replaced:
        said.append(f"You can restore the earlier {listed(replaced, 3)} on Start.")
    if renamed:
        said.append(f"Another file had the same name. Both stay, and yours is now {listed(renamed, 3)}.")
    if refused:
        warn(" ".join([*said, *refused[:3], "More were refused too." if len(refused) > 3 else ""]))
    elif said:
        tell(" ".join(said), None if replaced or renamed else 3)
    if logo := event.args.get("logo"):
        await session.edit(edit_job, session.folder, {"job.logo": logo})
