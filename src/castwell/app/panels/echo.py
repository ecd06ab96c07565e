"""An echo test: the reflectogram, with its gain, its filters, and picks that can be dragged."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from nicegui import ui

from castwell.app.figures import plots
from castwell.app.figures.plots import Figure, axis, box, chart, hover, line, numbers, once_each
from castwell.app.panels.base import Panel
from castwell.app.widgets.basics import button, dialog, entry, footer, group, handler, icon_button, text
from castwell.app.widgets.forms import quantity, quantity_entry
from castwell.app.widgets.plot import Chart
from castwell.app.widgets.slider import Slider
from castwell.core.display import label, number, say, showing, shown
from castwell.core.errors import InputError
from castwell.core.names import capitalised
from castwell.core.units import convert, parse
from castwell.echo.picks import Picked, add_pick, explain, move_pick, picks_of, remove_pick
from castwell.site.editing.toml_text import Changes

if TYPE_CHECKING:
    from castwell.echo.checking import EchoAnalysis
    from castwell.echo.processing.reflectogram import Display

_OWN = ("gain", "low_pass", "high_pass", "toe", "toe_reason", "pick")
_FLAGS = {"toe": plots.GOOD, "neck": plots.ALARM, "bulge": plots.ACCENT}
_HANDLE, _HEIGHT, _STEM = 46, 400, 268  # pixels
_CROWDED = 0.35  # of the axis: labels that are closer than this would overlap on a phone
_PROFILE_HEIGHT, _MOST_POINTS = 220, 1500


class _Look(NamedTuple):
    name: str
    colour: str


def _look(pick: Picked) -> _Look:
    name = "Dismissed" if pick.kind == "nothing" else pick.kind.capitalize()
    return _Look(f"{name}?", plots.DOUBT) if pick.doubted else _Look(name, _FLAGS.get(pick.kind, plots.MUTED))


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
        self.plot, self.drawings = Chart("Reflectogram", _HEIGHT), 0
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
        self.profile = Chart("Impedance profile", _PROFILE_HEIGHT)

    def show(self, analysis: "EchoAnalysis") -> None:
        assert analysis.display is not None
        display, picks = analysis.display, picks_of(analysis.result, analysis.echo)
        self.display, self.picks = display, [pick for pick in picks if pick.kind in _FLAGS]
        self.sliders["gain"].set(math.log10(display.gain), f"× {display.gain:g}")
        self.sliders["low_pass"].set(display.low_pass_hz)
        self.sliders["high_pass"].set(display.high_pass_hz)
        self.drawings += 1
        self.plot.show(self._figure(analysis, display) | {"moves": self._before_gain(analysis, display)})
        self.profile.show(self._profile(analysis))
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

        name, depth = _look(pick).name, number(pick.depth_m, "length", 2)
        with group("", "tr") as row:
            text(name, tag="td")
            with text(say(pick.depth_m, "length", 2) if pick.kind == "nothing" else "", tag="td"):
                if pick.kind in _FLAGS:
                    field = quantity_entry("", "length", depth)
                    typed_in(field, f"Depth of the {pick.kind}", partial(self._typed, pick))
            text(f"{pick.time_ms:.2f} ms" if pick.time_ms else "", tag="td")
            text("You" if pick.by_hand else "castwell", tag="td")
            with group("", "td"):
                if pick.by_hand:
                    typed_in(entry("", pick.reason or ""), f"Reason for: {name}", partial(self._edit, explain, pick))
            with group("", "td"):
                if pick.kind in _FLAGS:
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
        self.plot.restyle([{"y": curve} for curve in self._curves(self.analysis, self.display)])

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
        ui.notify(f"Now drag the {kind} to its echo.", position="bottom")

    async def _reset(self) -> None:
        await self.change({f"echo.{key}": None for key in _OWN})

    def _window(self, analysis: "EchoAnalysis") -> tuple[Any, Any]:
        """Which samples are drawn, and their depths."""
        trace, result = analysis.stack.trace, analysis.result
        assert trace is not None
        depth = result.wave_speed_m_s * trace.time_ms / 2e3
        reach = max(
            result.design_length_m or 0,
            np.interp(self.display.toe_ms, trace.time_ms, depth),
            *(p.depth_m for p in self.picks),
        )
        near = np.flatnonzero((depth > -0.1 * reach) & (depth < 1.35 * reach))
        near = near[:: -(-len(near) // _MOST_POINTS)]
        return near, depth[near]

    def _curves(self, analysis: "EchoAnalysis", display: "Display") -> list[Any]:
        """The band of noise, and the trace."""
        trace, (near, _) = analysis.stack.trace, self._window(analysis)
        assert trace is not None
        noise = 2 * trace.noise * display.amplification(trace.time_ms[near])
        return [numbers(np.r_[noise, -noise[::-1]]), numbers(display.apply(trace.time_ms, trace.velocity)[near])]

    def _before_gain(self, analysis: "EchoAnalysis", display: "Display") -> list[Figure]:
        """Each of the `_curves` with no gain, and the power of the gain that multiplies each of its points."""
        assert analysis.stack.trace is not None
        time_ms = analysis.stack.trace.time_ms[self._window(analysis)[0]]
        exponent = numbers(np.log10(display._replace(gain=10).amplification(time_ms)))
        noise, trace = self._curves(analysis, display._replace(gain=1))
        return [{"y": noise, "exponent": exponent + exponent[::-1]}, {"y": trace, "exponent": exponent}]

    def _profile(self, analysis: "EchoAnalysis") -> Figure:
        """The fitted impedance against the design, on the reflectogram's depths."""
        profile, ends = analysis.result.profile, numbers(self._window(analysis)[1][[0, -1]], "length")
        assert profile is not None
        depth, shade = numbers(profile.depth_m, "length"), {"fill": "toself", "fillcolor": "rgba(123,133,148,0.2)"}
        said = f"<b>%{{y:.2f}}</b> at {hover('x', 'length', 1)}<extra></extra>"
        traces = [
            line(
                depth + depth[::-1],
                [*profile.high, *profile.low[::-1]],
                "90 % band",
                plots.FAINT,
                0,
                hoverinfo="skip",
                **shade,
            ),
            line(ends, [1, 1], "Design", plots.ACCENT, 1.2, "dot", hoverinfo="skip"),
            line(depth, list(profile.ratio), "Fitted wave model", plots.INK, 2, hovertemplate=said),
        ]
        x = axis(f"Depth ({label('length')})", range=ends, automargin=False)
        y = axis("Impedance over design", range=[min(0.6, *profile.low), max(1.4, *profile.high)], automargin=False)
        return chart(traces, {"displayModeBar": False}, xaxis=x, yaxis=y, margin={"l": 56, "r": 12, "t": 8, "b": 76})

    def _figure(self, analysis: "EchoAnalysis", display: "Display") -> Figure:
        trace, result, (near, depth_m) = analysis.stack.trace, analysis.result, self._window(analysis)
        assert trace is not None
        depth, (noise, filtered) = numbers(depth_m, "length"), self._curves(analysis, display)
        low, high = min(min(filtered) - 0.15, -0.5), max(max(filtered), 1) + 0.08
        said = f"<b>%{{y:.3f}}</b> at {hover('x', 'length', 1)}, %{{customdata:.2f}} ms<extra></extra>"
        traces = [
            line(
                depth + depth[::-1],
                noise,
                "Noise",
                plots.FAINT,
                0,
                fill="toself",
                fillcolor="rgba(123,133,148,0.2)",
                hoverinfo="skip",
            ),
            line(
                depth,
                filtered,
                "Filtered, with gain",
                plots.INK,
                2,
                customdata=numbers(trace.time_ms[near]),
                hovertemplate=said,
            ),
            line(depth, numbers(trace.velocity[near]), "As averaged", plots.FAINT, 1, hoverinfo="skip"),
        ]
        parts = (numbers([part.top_m, part.bottom_m], "length") for part in result.unseen)
        traces += once_each(box(ends, [-50, 50], "Not seen, or in part", "rgba(0,0,0,0)", "/") for ends in parts)
        others = [
            ("Repeat of an echo", each.depth_m, plots.MUTED, "dash")
            for each in result.repeats
            if each.depth_m < depth_m[-1]
        ]
        others += [("Design length", result.design_length_m, plots.ACCENT, "dot")] if result.design_length_m else []
        others += [("Depth required", result.clear_to_m, plots.GOOD, "dashdot")] if result.clear_to_m else []
        others += [
            ("Overruled by you", result.wave_speed_m_s * it.time_ms / 2e3, plots.DOUBT, "dot")
            for it in result.overruled
        ]
        traces += once_each(
            line(numbers([at, at], "length"), [-50, 50], name, colour, 1.2, dash, hoverinfo="skip")
            for name, at, colour, dash in others
        )
        x = axis(
            f"Depth ({label('length')}) at {say(result.wave_speed_m_s, 'speed')}",
            range=[depth[0], depth[-1]],
            automargin=False,
        )
        y = axis("Relative velocity", range=[low, high], zeroline=True, zerolinecolor=plots.FAINT, automargin=False)
        shapes, last, raised = [], -np.inf, False
        for pick in self.picks:
            raised, last = pick.depth_m - last < _CROWDED * np.ptp(depth_m) and not raised, pick.depth_m
            shapes.append(
                _flag(pick, 26 * raised) | ({"fillcolor": plots.ALARM} if pick.kind == "toe" and result.short else {})
            )
        layout = {
            "shapes": shapes,
            "margin": {"l": 56, "r": 12, "t": 56, "b": _HEIGHT - 56 - _STEM},
            "editrevision": self.drawings,
        }
        return chart(traces, {"edits": {"shapePosition": True}, "displayModeBar": False}, xaxis=x, yaxis=y, **layout)


def _gain(power: float) -> float:
    return float(f"{10**power:.2g}")


def _flag(pick: Picked, lift: int) -> dict[str, Any]:
    """A label on a stem, drawn in pixels about its depth, so that dragging moves it whole."""
    look, low, high = _look(pick), 3 + lift, 26 + lift
    half = [(0.7, -_STEM), (0.7, low), (_HANDLE, low), (_HANDLE, high)]
    outline = "M" + "L".join(f"{x},{y}" for x, y in [*half, *((-x, y) for x, y in reversed(half))]) + "Z"
    place = {
        "xsizemode": "pixel",
        "xanchor": numbers(pick.depth_m, "length"),
        "ysizemode": "pixel",
        "yref": "paper",
        "yanchor": 1,
    }
    words = {
        "text": f"{look.name} {say(pick.depth_m, 'length')}",
        "textposition": "top center",
        "yanchor": "top",
        "padding": 4,
    }
    look_of = {
        "fillcolor": look.colour,
        "line": {"width": 0},
        "label": words | {"font": {"color": "white", "size": 12}},
    }
    return {"type": "path", "path": outline, **place, **look_of}
