"""A pile as designed and as tested, and the file that describes it."""

from castwell.core.pile.design import MORE, Concrete, Depth, Pile, Segment, site_zone
from castwell.core.pile.file import PileFile, pile_file_from, read_pile_file
from castwell.core.pile.tested import Test

__all__ = [
    "MORE",
    "Concrete",
    "Depth",
    "Pile",
    "PileFile",
    "Segment",
    "Test",
    "pile_file_from",
    "read_pile_file",
    "site_zone",
]
