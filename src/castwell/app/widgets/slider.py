"""A slider, and keeping up with one."""

from collections.abc import Awaitable, Callable
from typing import Any

from nicegui.element import Element

from castwell.app.widgets.basics import handler
from castwell.core.errors import InputError

_AT_MOST_EVERY_S = 0.04


class Slider(Element, component="slider.js"):
    """``ends`` are the least, the most and the step. ``on_move`` and ``on_release`` answer only the user.

    ``on_move`` may be a plot's `follower`, which leaves the server out until the slider is released.
    """

    def __init__(
        self,
        name: str,
        ends: tuple[float, float, float],
        words: Callable[[float], str],
        on_move: Callable[[], Any] | str,
        on_release: Callable[[], Any],
    ) -> None:
        super().__init__()
        self.value, self._words = ends[0], words
        self._props.update({"name": name, "ends": list(ends), "placed": {"count": 0, "value": ends[0], "said": ""}})
        self.classes("slider")

        def told(value: float, call: Callable[[], Any]) -> Any:
            self.value = float(value)
            self.run_method("say", words(self.value))
            return call()

        if isinstance(on_move, str):
            self.on("move", js_handler=f"(to) => getElement({self.id}).say({on_move}(to))")
        else:
            self.on("move", handler(lambda event: told(event.args, on_move)), throttle=_AT_MOST_EVERY_S)
        self.on("release", handler(lambda event: told(event.args, on_release)))

    def set(self, value: float, words: str | None = None) -> None:
        """Its ends give way to a value beyond them."""
        least, most, step = self._props["ends"]
        self.value, self._props["ends"] = value, [min(least, value), max(most, value), step]
        count = self._props["placed"]["count"] + 1
        self._props["placed"] = {"count": count, "value": value, "said": words or self._words(value)}


class Latest:
    """Runs a call again, once, if it was asked for while it ran. A slider then never builds up a queue."""

    def __init__(self, call: Callable[[], Awaitable[None]]) -> None:
        self._call, self._running, self._again = call, False, False

    async def __call__(self) -> None:
        self._again = True
        if self._running:
            return
        self._running = True
        try:
            while self._again:
                self._again = False
                try:
                    await self._call()
                except InputError:
                    if not self._again:
                        raise
        finally:
            self._running = False
