"""A verdict, with what it rests on."""

from collections.abc import Iterable, Sequence
from functools import partial

from nicegui import ui

from castwell.app.widgets.basics import MARKS, bullets, facts, group, text, tone
from castwell.core.limits import Limit
from castwell.core.names import capitalised
from castwell.core.reasons import Message
from castwell.core.result import Judgement

_LIMIT_LOOKS = {"met": "clear", "breached": "anomaly", "untested": "inconclusive"}


def said(messages: Iterable[Message], classes: str = "") -> None:
    """Each sentence, with its advice under it."""
    if messages := list(messages):
        with group(f"bullets {classes}", "ul"):
            for message in messages:
                with text(message.text, tag="li"):
                    if message.advice:
                        text(message.advice, "advice")


def verdict_banner(
    standing: str, result: Judgement, why: Iterable[Message] = (), more: Iterable[str] = ()
) -> ui.element:
    """The verdict with its scope. Gives the place below them."""
    with group(f"banner {standing}").props("role=status"):
        text(f"{MARKS[standing]} {tone(standing)['word']}", "banner-word")
        with group("grow") as place:
            text(result.summary, "banner-summary")
            said(why)
            bullets(more)
            for message in result.weighing("scope"):
                text(message.text, "note scope")
    return place


def limits(every: Sequence[Limit]) -> None:
    """The user's limits, with why any of them was not tested."""

    def status(limit: Limit) -> None:
        text(limit.outcome, f"chip {_LIMIT_LOOKS[limit.status]}", "span")
        if limit.lacking and limit.status == "untested":
            text(limit.lacking.text, "note")

    if every:
        rows = [
            (capitalised(each.title), each.amount(each.limit), each.found(), partial(status, each)) for each in every
        ]
        facts(("Your limits", "Limit", "Found", ""), rows)
