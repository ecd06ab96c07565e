"""The pieces that pages are made of. All text goes in as text, never as markup."""

import inspect
import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

from nicegui import background_tasks, ui
from nicegui.elements.mixins.text_element import TextElement

from castwell.app.session import explained
from castwell.core.display import current_system, showing
from castwell.report.blocks import SIGNS

WORDS = {"untested": "Not tested", "waiting": "Checking", "refused": "Refused"}
MARKS = SIGNS | {"waiting": "◌", "refused": "✕"}
_LOOKS = {"primary": "unelevated", "plain": "outline", "quiet": "flat"}
_LOOK_EVERY_S = 0.1
_SUBMIT = (
    """(e) => e.target.matches(".q-input input") && e.currentTarget.querySelector(".dialog-foot .primary")?.click()"""
)


def address(page: str, **query: str | None) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"/{page}?{urlencode(given)}" if given else f"/{page}"


def text(content: str, classes: str = "", tag: str = "div") -> TextElement:
    return TextElement(tag=tag, text=content).classes(classes)


def group(classes: str, tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


@contextmanager
def card(title: str, note: str = "", classes: str = "") -> Iterator[ui.element]:
    """Gives the place beside the title, for buttons."""
    with group(f"card {classes}", "section") as whole:
        whole.props["aria-label"] = title
        with group("card-head"):
            with group("grow"):
                text(title, tag="h2")
                if note:
                    text(note, "note")
            tools = group("tools")
        yield tools


def bullets(items: Iterable[str], classes: str = "") -> None:
    if items := list(items):
        with group(f"bullets {classes}", "ul"):
            for item in items:
                text(item, tag="li")


def tone(standing: str) -> dict[str, str]:
    """A verdict's colour, shape and word."""
    return {"tone": standing, "sign": MARKS[standing], "word": WORDS.get(standing, standing.capitalize())}


def chip(standing: str) -> None:
    with group(f"chip {standing}", "span"):
        text(MARKS[standing], tag="i").props("aria-hidden=true")
        text(tone(standing)["word"], tag="span")


def empty(icon: str, title: str, note: str) -> ui.element:
    with group("card empty") as whole:
        ui.icon(icon)
        text(title, tag="h2")
        text(note, "note")
    return whole


def waiting(what: str) -> None:
    with group("waiting-for"):
        ui.spinner(size="1.4rem")
        text(what)


def facts(header: Sequence[str], rows: Iterable[Sequence[str | Callable[[], Any]]]) -> None:
    """A small table. A cell is text, or a function that draws it."""
    with group("scrolls"), group("facts", "table"):
        if header:
            with group("", "thead"), group("", "tr"):
                for name in header:
                    text(name, tag="th")
        with group("", "tbody"):
            for row in rows:
                with group("", "tr"):
                    for cell in row:
                        with text(cell if isinstance(cell, str) else "", tag="td"):
                            if not isinstance(cell, str):
                                cell()


def column(name: str, title: str, **more: Any) -> dict[str, Any]:
    return {"name": name, "label": title, "field": name, "align": "left", "sortable": True} | more


class Tabs(ui.element, component="tabs.js"):
    """Emits ``chosen``."""


class Problem(TextElement):
    """Where the library's message goes, beside what it refused."""

    def __init__(self, message: str = "") -> None:
        super().__init__(tag="div", text="")
        self.classes("problem").props("role=alert")
        self.say(message)

    def say(self, message: object) -> None:
        self.text = str(message)
        self.set_visibility(bool(self.text))


def handler(call: Callable[..., Any], problem: Problem | None = None) -> Callable[..., Awaitable[None]]:
    """``call`` as an event's handler: in the units of the page, and with a refusal shown to the user.

    It runs in the page's own context, since the element that fired may be redrawn while it waits.
    """
    system, client = current_system(), ui.context.client
    takes_event = any(each.default is each.empty for each in inspect.signature(call).parameters.values())

    async def handle(event: Any) -> None:
        with client.content, showing(system):
            try:
                if inspect.iscoroutine(done := call(event) if takes_event else call()):
                    await done
                if problem is not None and not problem.is_deleted:
                    problem.say("")
            except Exception as error:
                if problem is None or problem.is_deleted:
                    warn(explained(error))
                else:
                    problem.say(explained(error))

    return handle


def button(
    label: str,
    call: Callable[[], Any] | None,
    look: str = "plain",
    icon: str | None = None,
    problem: Problem | None = None,
) -> ui.button:
    """It shows that it is busy until ``call`` is done, and can't be pressed again meanwhile."""
    made = ui.button(label, icon=icon).props(f"{_LOOKS[look]} no-caps :ripple=false").classes(look)

    async def press() -> None:
        if call is None or made.props.get("loading"):
            return
        try:
            if inspect.iscoroutine(done := call()):
                made.props["loading"] = True
                await done
        finally:
            if not made.is_deleted:
                made.props.pop("loading", None)

    return made.on_click(handler(press, problem)) if call else made


def icon_button(icon: str, name: str, call: Callable[[], Any] | None) -> ui.button:
    made = button("", call, "quiet", icon).props("round dense").classes("icon")
    made.props.update({"aria-label": name, "title": name})
    return made


def tell(message: str, seconds: float | None = 3, icon: str = "check", **look: Any) -> None:
    """A notice, which takes the place of the last. It stands over the header's free end, clear of the buttons."""
    with ui.context.client.content:
        look |= {} if seconds else {"close_button": "Close"}
        _replace("notice", ui.notification(message, position="top-right", icon=icon, timeout=seconds, **look))


def warn(message: str) -> None:
    tell(message, None, "error_outline", color="negative")


def _replace(name: str, made: ui.notification | ui.dialog) -> None:
    """End what this browser tab last showed under this name."""
    shown = ui.context.client.storage
    if (last := shown.get(name)) and not last.is_deleted:
        last.dismiss() if isinstance(last, ui.notification) else last.delete()
    shown[name] = made


@contextmanager
def dialog(title: str, note: str = "", wide: bool = False) -> Iterator[ui.dialog]:
    """A double click opens it once. Enter in one of its fields presses its main button."""
    with ui.context.client.content, ui.dialog(value=True).props("no-backdrop-dismiss transition-duration=120") as made:
        _replace(f"dialog {title}", made.on("hide", made.delete))
        with card(title, note, "dialog wide" if wide else "dialog") as tools:
            ui.context.slot.parent.on("keydown.enter", js_handler=_SUBMIT)
            with tools:
                icon_button("close", "Close", made.close)
            yield made


def confirm(title: str, note: str, verb: str, call: Callable[[], Awaitable[Any]]) -> None:
    """Ask before ``call``."""

    async def confirmed() -> None:
        await call()
        window.close()

    with dialog(title, note) as window:
        footer(window, confirmed, verb=verb)


def is_found(wanted: str | None, among: str) -> bool:
    """For a search, in which ``bp102`` finds BP-102, and ``p1`` finds P-001."""
    forms = (r"[\W_]", r"[\W_]|(?<!\d)0+(?=\d)")
    return any(re.sub(form, "", (wanted or "").casefold()) in re.sub(form, "", among.casefold()) for form in forms)


def footer(window: ui.dialog, save: Callable[[], Any], fault: str = "", verb: str = "Save") -> ui.element:
    """A dialog's buttons, under the place for a refusal. Gives the place for other buttons."""
    problem = Problem(fault)
    with group("dialog-foot"):
        others = group("grow")
        button("Cancel", window.close, "quiet")
        button(verb, save, "primary", problem=problem)
    return others


def choice(label: str, options: Sequence[str] | Mapping[Any, str], value: Any, **more: Any) -> ui.select:
    listed = dict(options) if isinstance(options, Mapping) else list(options)
    return ui.select(listed, label=label or None, value=value, **more).props("outlined dense options-dense stack-label")


def open_choice(label: str, options: Sequence[str], value: str | None, **more: Any) -> ui.select:
    """Another answer may be typed. It counts when the field is left, with or without Enter."""

    def left(typed: str) -> None:
        if typed := typed.strip():
            made.set_options(list(dict.fromkeys([*made.options, typed])), value=typed)

    with group("contents").on(
        "focusout", lambda event: left(event.args), js_handler="(e) => emit(e.target.value ?? '')"
    ):
        made = choice(label, options, value, new_value_mode="add-unique", **more)
    return made


def segments(options: Mapping[str, str], value: str) -> ui.toggle:
    made = ui.toggle(dict(options), value=value).classes("segments")
    return made.props("unelevated no-caps dense toggle-color=white toggle-text-color=dark :ripple=false")


def table(columns: list[dict[str, Any]], key: str, pages: dict[str, Any], on_row: Callable[[str], Any]) -> ui.table:
    """``on_row`` is given the ``key`` of a row that is clicked."""
    made = ui.table(rows=[], columns=columns, row_key=key, pagination=pages)
    made.props('flat wrap-cells binary-state-sort rows-per-page-label="Rows" no-data-label="Nothing matches."')
    return made.on("row-click", handler(lambda event: on_row(event.args)), js_handler=f"(_, row) => emit(row.{key})")


def entry(label: str, value: str = "", placeholder: str = "") -> ui.input:
    return ui.input(label or None, value=value, placeholder=placeholder).props(
        "outlined dense stack-label autocomplete=off"
    )


def watch(
    state: Callable[[], Any], call: Callable[[], Any], every_s: float = _LOOK_EVERY_S, problem: Problem | None = None
) -> None:
    """Call whenever ``state`` has changed, for as long as this part of the page stands."""
    last, react = state(), handler(call, problem)

    async def look() -> None:
        nonlocal last
        if (now := state()) != last:
            last = now
            await react(None)

    ui.timer(every_s, look)


def live(
    state: Callable[[], Any], draw: Callable[[], Any], classes: str = "contents", every_s: float = _LOOK_EVERY_S
) -> None:
    """Draw now, and again whenever ``state`` has changed."""
    with group(classes) as place:
        draw()

    def redraw() -> None:
        with place.clear():
            draw()

    watch(state, redraw, every_s)


def soon(call: Callable[[], Any], problem: Problem | None = None) -> None:
    """Start something now that the page need not wait for."""
    background_tasks.create(handler(call, problem)(None))
