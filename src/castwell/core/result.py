"""What every method's result has in common."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import computed_field, model_validator

from castwell import __version__
from castwell.core.display import System, showing, span
from castwell.core.errors import InputError
from castwell.core.limits import Limit
from castwell.core.reasons import Derived, Interval, Message, Number, Record, Weight

Verdict = Literal["clear", "anomaly", "inconclusive"]


class SectionLoss(Record):
    """What a finding takes from the design section, at its worst depth.

    Attributes
    ----------
    form
        Soil in a "pocket", round the "rim" or under the "base"; "weak" concrete; or "unknown", if only its size is.
    share, interval
        Of the section's area, with its 90 % interval. For weak concrete, of the section's cement.
    place_m
        The centroid of what is lost, from the centre: north and east, or along a barrette's width and across it.
    place_error
        The standard deviation of each part of that place, over half the section's size in that direction.
    probability, mistaken
        That the finding is real; and that, if so, it has another form.
    """

    form: Literal["pocket", "rim", "base", "weak", "unknown"]
    share: Number
    interval: Interval
    place_m: tuple[Number, Number] = (0.0, 0.0)
    place_error: Number = 0.25
    probability: Number = 1.0
    mistaken: Number = 0.1


class Finding(Record):
    """Something found in a pile. Depth runs down from the head."""

    kind: str
    top_m: Number
    bottom_m: Number

    def __str__(self) -> str:
        return f"{self.kind.replace('_', ' ')} from {span(self.top_m, self.bottom_m, 'length')}"

    def section_loss(self) -> SectionLoss | None:
        """None if the test can't size it."""
        return None


class Unseen(Record):
    """Depths that the test could not see, or saw only in part."""

    top_m: Number
    bottom_m: Number
    why: str
    in_part: bool = False


class Provenance(Record):
    """What a result was made from: each input's SHA-256, castwell's version and the model's identifier."""

    inputs: dict[str, str]
    model: str | None = None
    castwell: str = __version__


Found = TypeVar("Found", bound=Finding)


class Judgement(Derived):
    """What a check says of a pile or a pour.

    The verdict, the reasons, the scope and the notes all follow from ``messages``, so no verdict can overlook one.
    """

    VERDICTS: ClassVar[tuple[str, str, str]] = ("clear", "inconclusive", "anomaly")

    version: int = 2
    summary: str
    messages: tuple[Message, ...] = ()
    limits: tuple[Limit, ...] = ()
    provenance: Provenance

    @model_validator(mode="before")
    @classmethod
    def _opens_version_1(cls, data: Any) -> Any:
        """It had sentences, and no messages."""
        if not isinstance(data, Mapping) or "messages" in data:
            return data
        weight = "fault" if data.get("verdict") == cls.VERDICTS[2] else "doubt"
        said = [(weight, text) for text in data.get("reasons", ())] + [("note", n) for n in data.get("notes", ())]
        return {**data, "messages": [{"code": "uncoded", "weight": each, "text": text} for each, text in said]}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> str:
        """The best needs every limit met, and neither a fault nor a doubt."""
        good, doubtful, bad = self.VERDICTS
        if self.weighing("fault"):
            return bad
        return doubtful if self.weighing("doubt") or not all(limit.met for limit in self.limits) else good

    @computed_field  # type: ignore[prop-decorator]
    @property
    def reasons(self) -> tuple[str, ...]:
        """Why the verdict is not the best: the faults, and then the doubts."""
        return tuple(map(str, self.weighing("fault", "doubt")))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def scope(self) -> str:
        """The depths or the time that were assessed, and the smallest defect that would have shown."""
        return " ".join(map(str, self.weighing("scope")))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def notes(self) -> tuple[str, ...]:
        """Remarks, which never change the verdict."""
        return tuple(map(str, self.weighing("note")))

    @property
    def codes(self) -> list[str]:
        return [message.code for message in self.messages]

    def values_of(self, code: str) -> dict[str, Any]:
        """Those of the first message with this code. Empty if there is none."""
        return next((message.values for message in self.messages if message.code == code), {})

    def weighing(self, *weights: Weight) -> list[Message]:
        """The messages of these weights, in this order."""
        return [message for weight in weights for message in self.messages if message.weight == weight]

    def adding(self, *messages: Message, **changes: Any) -> Self:
        """A copy with more messages, and with other values for some fields."""
        return self.model_copy(update={"messages": (*self.messages, *messages)} | changes)


class Result(Judgement, Generic[Found]):
    """A verdict on one pile: ``clear``, ``inconclusive`` or ``anomaly``.

    Depths run from the head as it was tested, which lies ``head_m`` below the pile's own. ``age_h`` is the concrete's
    at the test. ``suspects`` are too faint to be called defects. ``unusual`` says how the pile differs from
    like piles that were checked with it.
    """

    pile: str
    method: str
    defects: tuple[Found, ...] = ()
    suspects: tuple[Found, ...] = ()
    unseen: tuple[Unseen, ...] = ()
    unusual: tuple[str, ...] = ()
    head_m: Number = 0.0
    age_h: Number | None = None
    instrument: str | None = None

    @property
    def findings(self) -> tuple[Finding, ...]:
        """All that the test shows to be wrong at a depth."""
        return self.defects

    @property
    def reached_m(self) -> float | None:
        """How deep the test reached, if it can tell that without the design's length."""
        return None


@contextmanager
def checking(path: Path | None, units: System) -> Iterator[None]:
    """Round one check: sentences are written in ``units``, and an error that names no file is about ``path``."""
    try:
        with showing(units):
            yield
    except InputError as error:
        if error.path is not None:
            raise
        raise error.at(path) from None


def digests(paths: Iterable[Path]) -> dict[str, str]:
    """The SHA-256 of each file, by its name; or where several have one name, by its place among them."""
    files = list(dict.fromkeys(paths))
    if len({path.name for path in files}) == len(files):
        return {path.name: digest(path) for path in files}
    root = os.path.commonpath([path.resolve() for path in files])
    return {path.resolve().relative_to(root).as_posix(): digest(path) for path in files}


def digest(path: Path) -> str:
    """A file's SHA-256. One process reads each version of a file once."""
    status = path.stat()
    return _digest(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(100_000)
def _digest(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
