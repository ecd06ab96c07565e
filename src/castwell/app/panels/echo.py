"""An echo test: the reflectogram, with its gain, its filters, and picks that can be dragged."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from nicegui import ui

from castwell.app.figures.echo import FLAGS, HEIGHT, PROFILE_HEIGHT, Reflectogram, look_of
from castwell.app.panels.base import Panel
from castwell.app.widgets.basics import button, dialog, entry, footer, group, handler, icon_button, tell, text
from castwell.app.widgets.forms import quantity, quantity_entry
from castwell.app.widgets.plot import Chart
from castwell.app.widgets.slider import Slider
from castwell.core.display import number, say, showing, shown
from castwell.core.errors import InputError
from castwell.core.names import capitalised
from castwell.core.units import convert, parse
from castwell.echo.picks import Picked, add_pick, explain, move_pick, picks_of, remove_pick
from castwell.site.editing.toml_text import Changes

if TYPE_CHECKING:
    from castwell.echo.checking import EchoAnalysis

_OWN = ("gain", "low_pass", "high_pass", "toe", "toe_reason", "pick")


def _hertz(value: float) -> str:
    return f"{value:g} Hz" if value else "Off"


class EchoPanel(Panel):
    method = "echo"
    analysis: Any

    def shape(self, analysis: "EchoAnalysis") -> Any:
        return analysis.display and True

    def _analysed(self, changes: Changes) -> Any:
        """With the echoes that the site's check found this pile to share with its neighbours."""
        from castwell.echo.site.review import with_shared

        analysis, verdict = super()._analysed(changes), self.view.verdict
        if shared := getattr(verdict and verdict.tests.get(self.method), "shared", ()):
            with showing(analysis.pile.units):
                return replace(analysis, result=with_shared(analysis.result, shared))
        return analysis

    def build(self, analysis: "EchoAnalysis") -> None:
        self.plot, self.drawings = Chart("Reflectogram", HEIGHT), 0
        self.plot.on("moved", handler(lambda event: self._dragged(**event.args), self.problem))

        def slider(key: str, name: str, ends: tuple[float, float, float], words: Any) -> Slider:
            on_move = self.plot.follower("atGain") if key == "gain" else partial(self._preview, key)
            return Slider(name, ends, words, on_move, partial(self._keep, key))

        with group("sliders"):
            self.sliders = {
                "gain": slider("gain", "Gain at the toe", (0, 2.3, 0.01), lambda power: f"× {_gain(power):g}"),
                "low_pass": slider("low_pass", "Low-pass filter", (0, 6000, 50), _hertz),
                "high_pass": slider("high_pass", "High-pass filter", (0, 400, 5), _hertz),
            }
        self.editing, self.rows = asyncio.Lock(), dict[Picked, ui.element]()
        with group("picks"):
            with group("scrolls"), group("facts", "table"):
                with group("", "thead"), group("", "tr"):
                    for name in ("Pick", "Depth", "Time", "Picked by", "Reason", ""):
                        text(name, tag="th")
                self.table = group("", "tbody")
            text(
                "Drag a pick by its label, or type its depth. Picks change the verdict; gain and filters don't.", "note"
            )
        with group("tools"):
            for kind in ("neck", "bulge", "toe"):
                self.add_toe = button(kind.capitalize(), partial(self._add, kind), icon="add", problem=self.problem)
            group("grow")
            self.reset = button("Back to castwell's own", self._reset, "quiet", "undo", self.problem)
        self.profile = Chart("Impedance profile", PROFILE_HEIGHT)

    def show(self, analysis: "EchoAnalysis") -> None:
        assert analysis.display is not None
        display, picks = analysis.display, picks_of(analysis.result, analysis.echo)
        self.display, self.picks = display, [pick for pick in picks if pick.kind in FLAGS]
        self.sliders["gain"].set(math.log10(display.gain), f"× {display.gain:g}")
        self.sliders["low_pass"].set(display.low_pass_hz)
        self.sliders["high_pass"].set(display.high_pass_hz)
        self.drawings += 1
        self.drawn = Reflectogram(analysis, display, self.picks)
        self.plot.show(self.drawn.figure(self.drawings))
        self.profile.show(self.drawn.profile())
        self.add_toe.set_visibility(all(pick.kind != "toe" for pick in self.picks))
        echo = analysis.echo
        self.reset.set_visibility(
            bool(echo.picks) or {echo.gain, echo.low_pass_hz, echo.high_pass_hz, echo.toe_ms} != {None}
        )
        self._list(picks)

    def _list(self, picks: list[Picked]) -> None:
        """A row whose pick has not changed stays as it is, with whatever is being typed in it."""
        for gone in self.rows.keys() - set(picks):
            self.rows.pop(gone).delete()
        for place, pick in enumerate(dict.fromkeys(picks)):
            if pick not in self.rows:
                with self.table:
                    self.rows[pick] = self._row(pick)
                self.rows[pick].move(target_index=place)

    def _row(self, pick: Picked) -> ui.element:
        def typed_in(field: ui.input, name: str, call: Callable[[str], Awaitable[None]]) -> None:
            field.props["aria-label"], start = name, field.value

            async def entered() -> None:
                nonlocal start
                if (value := field.value) != start:
                    was, start = start, value
                    try:
                        await call(value)
                    except InputError:
                        field.value = start = was
                        raise

            for event in ("keydown.enter", "blur"):
                field.on(event, handler(entered, self.problem), [])

        name, depth = look_of(pick).name, number(pick.depth_m, "length", 2)
        with group("", "tr") as row:
            text(name, tag="td")
            with text(say(pick.depth_m, "length", 2) if pick.kind == "nothing" else "", tag="td"):
                if pick.kind in FLAGS:
                    field = quantity_entry("", "length", depth)
                    typed_in(field, f"Depth of the {pick.kind}", partial(self._typed, pick))
            text(f"{pick.time_ms:.2f} ms" if pick.time_ms else "", tag="td")
            text("You" if pick.by_hand else "castwell", tag="td")
            with group("", "td"):
                if pick.by_hand:
                    typed_in(entry("", pick.reason or ""), f"Reason for: {name}", partial(self._edit, explain, pick))
            with group("", "td"):
                if pick.kind in FLAGS:
                    icon_button("delete_outline", f"Remove the {pick.kind}", partial(self._remove, pick))
                else:
                    icon_button("undo", "Take back the dismissal", partial(self._remove, pick))
        return row

    async def _remove(self, pick: Picked) -> None:
        if pick.by_hand:
            return await self._edit(remove_pick, pick)
        note = "The report will show what castwell found, and your reason."
        with dialog(f"Dismiss the {pick.kind} at {say(pick.depth_m, 'length')}", note) as window:
            reason = entry("Reason").props("autofocus")

            async def dismiss() -> None:
                await self._edit(remove_pick, pick, reason.value)
                window.close()

            footer(window, dismiss, verb="Dismiss")
        return None

    async def _typed(self, pick: Picked, depth: str) -> None:
        await self._edit(move_pick, pick, parse(quantity(depth, "length"), "m"))

    def _value(self, key: str) -> float:
        value = self.sliders[key].value
        return _gain(value) if key == "gain" else value

    def _preview(self, key: str) -> None:
        self.display = self.display._replace(**{f"{key}_hz": self._value(key)})
        self.plot.restyle([{"y": curve} for curve in self.drawn.curves(self.display)])

    async def _keep(self, key: str) -> None:
        value = self._value(key)
        await self.change({f"echo.{key}": value if key == "gain" else f"{value:g} Hz"})

    async def _edit(self, edit: Any, *arguments: Any) -> None:
        async with self.editing:  # each edit starts from the picks as the last one left them
            try:
                keys = edit(self.analysis.result, self.analysis.echo, *arguments)
            except InputError as error:
                self.show(self.analysis)  # which puts the pick back
                error.cause = capitalised(error.cause)
                raise
            await self.change({f"echo.{key}": value for key, value in keys.items()})

    async def _dragged(self, shape: int, x: float) -> None:
        await self._edit(move_pick, self.picks[shape], float(convert(x, shown("length").unit, "m")))

    async def _add(self, kind: str) -> None:
        await self._edit(add_pick, kind)
        tell(f"Now drag the {kind} to its echo.")

    async def _reset(self) -> None:
        await self.change({f"echo.{key}": None for key in _OWN})


def _gain(power: float) -> float:
    return float(f"{10**power:.2g}")
