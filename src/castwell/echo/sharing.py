"""An echo test, packed to be shared."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import Field

from castwell.core.pile import Pile, PileFile
from castwell.core.reasons import Record
from castwell.echo.checking import analyse_with_dissent
from castwell.echo.config import Echo
from castwell.echo.design import Speed, concrete_of
from castwell.echo.io.gather import read_recording
from castwell.echo.model.trained import EchoModel
from castwell.echo.recording import (
    FASTEST_STEP_MS,
    FEWEST_SAMPLES,
    MOST_BLOWS,
    MOST_SAMPLES,
    SLOWEST_STEP_MS,
    Recording,
    Signal,
)
from castwell.echo.result import EchoResult
from castwell.report.sharing import Numbers, PackedTest, plain_keys, withheld


class EchoFacts(Record):
    """The fields of a `Recording` other than its samples; and the wave speed that the site's other piles gave."""

    step_ms: float = Field(ge=FASTEST_STEP_MS, le=SLOWEST_STEP_MS)
    signal: Signal | None
    signal_known: bool
    force_known: bool
    files: tuple[int, ...]
    site_speed: Speed | None


def pack(file: PileFile, *, site_speeds: Mapping[str, Speed] | None = None, **settings: Any) -> PackedTest:
    """The blows are numbered from 1, whatever their files called them."""
    echo = file.section("echo", Echo)
    recording = read_recording(echo, file.pile)
    numbers = {label: str(number) for number, label in enumerate(recording.all_labels, 1)}

    def numbered(blows: Sequence[str]) -> list[str]:
        return [numbers[blow] for blow in blows]

    words = {"leave_out": numbered, "keep": numbered, "reason": withheld, "toe_reason": withheld}
    held = {name: getattr(recording, name) for name in EchoFacts.model_fields if name != "site_speed"}
    facts = EchoFacts(**held, site_speed=(site_speeds or {}).get(concrete_of(file.pile)))
    tables = {
        name: {f"{name}_{number}": samples for number, samples in enumerate(rows, 1)}
        for name, rows in (("blow", recording.blows), ("force", recording.force_n))
        if rows is not None
    }
    return PackedTest(plain_keys(echo, words), facts.model_dump(mode="json"), tables, recording.notes)


def check(
    pile: Pile, echo: Echo, facts: Mapping[str, Any], tables: Mapping[str, Numbers], model: EchoModel | None = None
) -> EchoResult:
    held = dict(EchoFacts.model_validate(facts))
    blows, force = (np.array([*tables[name].values()]) if name in tables else None for name in ("blow", "force"))
    if blows is None or len(blows) > MOST_BLOWS or blows.size > MOST_SAMPLES or blows.shape[1] < FEWEST_SAMPLES:
        raise ValueError("the blows are too many, or too short")
    if not all(each.shape == blows.shape and np.isfinite(each).all() for each in (blows, force) if each is not None):
        raise ValueError("samples are missing")
    speed = held.pop("site_speed")
    return analyse_with_dissent(pile, echo, Recording(blows, force_n=force, form="table", **held), model, speed).result
