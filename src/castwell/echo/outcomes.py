"""What coring or digging has shown of a pile, for the classifier and the network to learn from."""

from math import inf
from typing import NamedTuple

from castwell.core.pile import PileFile

_GAP_M, _NEARLY_ALL = 1.0, 0.9


class Exposed(NamedTuple):
    """A defect of some ``kind``, or with None, sound concrete. Depths are below the pile's own head.

    A defect with no bottom lies at its top, and sound concrete with none goes on to the toe.
    """

    kind: str | None
    top_m: float = 0.0
    bottom_m: float | None = None


class ConfirmedPile(NamedTuple):
    pile: PileFile
    exposed: tuple[Exposed, ...]

    @property
    def defects(self) -> list[Exposed]:
        return sorted((each for each in self.exposed if each.kind), key=lambda each: each.top_m)

    @property
    def sound_to_m(self) -> float:
        """How far down from the head the pile was seen to be sound; infinite for all the way."""
        reach, length = 0.0, self.pile.pile.design_length_m or inf
        for each in sorted((each for each in self.exposed if not each.kind), key=lambda each: each.top_m):
            if each.top_m <= reach + _GAP_M:
                reach = max(reach, inf if each.bottom_m is None else each.bottom_m)
        return inf if reach >= _NEARLY_ALL * length else reach

    @property
    def label(self) -> str | None:
        """Its class; None if it was seen only in part, and no defect was found there."""
        kinds = sorted({str(each.kind).replace("_", " ").strip().lower() for each in self.defects})
        return " and ".join(kinds) or ("sound" if self.sound_to_m == inf else None)
