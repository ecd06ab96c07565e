"""A trained network with its calibration, and the file that holds both."""

import hashlib
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar, get_args

from castwell.learning import archive, messages
from castwell.learning.archive import Arrays, Card
from castwell.learning.prior import Span

Calibration = TypeVar("Calibration", bound=Any)


@dataclass(frozen=True)
class TrainedModel(Generic[Calibration]):
    """``card`` says how the model was made and how it scored.

    A method subclasses ``TrainedModel[ItsCalibration]``, where that is a dataclass of numbers and lists, and sets:

    Attributes
    ----------
    KIND, VERSION
        What messages call the file; and its version, which covers the features and the architecture.
    SHIPPED
        The file that comes with castwell. Its stem starts each `identifier`.
    """

    weights: Arrays
    calibration: Calibration
    card: Card

    KIND: ClassVar[str]
    VERSION: ClassVar[int]
    SHIPPED: ClassVar[Path]

    @cached_property
    def identifier(self) -> str:
        """The name that results record. It changes with any weight or calibrated figure, but not with the card."""
        content = b"".join(self.weights[name].tobytes() for name in sorted(self.weights))
        stated = {name: value for name, value in asdict(self.calibration).items() if value != {}}
        figures = ", ".join(f"{name}={value!r}" for name, value in stated.items())
        return f"{self.SHIPPED.stem}-{hashlib.sha256(content + f'Calibration({figures})'.encode()).hexdigest()[:12]}"

    @cached_property
    def ranges(self) -> dict[str, Span]:
        """The least and the most of each trait, such as ``diameter_m``, in the cases that it was trained on."""
        return {name: (low, high) for name, (low, high) in self.card["prior"].items()}

    def save(self, path: Path) -> None:
        """Write the weights, with the card and the calibration in their header."""
        card = self.card | {"calibration": asdict(self.calibration)}
        archive.save(path, self.weights, card, kind=self.KIND, version=self.VERSION)

    @classmethod
    def load(cls, path: Path | str | None = None) -> Self:
        """Read a model. A file is read once in a process, and again only if it changes.

        Parameters
        ----------
        path
            A file that a ``train`` command wrote. By default, the model that ships with castwell.

        Raises
        ------
        InputError
            If the file is missing or damaged, or is a model of another kind or version.
        """
        file = Path(path or cls.SHIPPED).absolute()
        if not file.is_file():
            raise messages.NO_FILE(path, kind=cls.KIND)
        return cls._read(file, file.stat().st_mtime_ns, file.stat().st_size)

    @classmethod
    @lru_cache(maxsize=16)
    def _read(cls, path: Path, *stamp: int) -> Any:
        weights, card = archive.load(path, kind=cls.KIND, version=cls.VERSION)
        (calibration,) = get_args(cls.__orig_bases__[0])  # type: ignore[attr-defined]
        try:
            return cls(weights, calibration(**card["calibration"]), card)
        except (KeyError, TypeError) as error:
            raise messages.DAMAGED(path, kind=cls.KIND) from error
