"""The concrete that was placed, against the hole that it had to fill."""

from castwell.core import messages
from castwell.core.pile import Pile
from castwell.core.reasons import Message

# Shares of the design volume. The cage and the tickets' error account for a few per cent, and nothing for a tenth.
FAILS_UNDER, DOUBTED_UNDER = 0.90, 0.95
DOUBTED_OVER = 1.75  # a bore a third too wide from head to toe


def volume_reasons(pile: Pile) -> list[Message]:
    """Too little concrete is a plain failure, whatever a test shows. Far too much is not the pile described."""
    placed = pile.concrete.volume_m3
    if placed is None or pile.design_length_m is None:
        return []
    share = placed / pile.design_volume_m3
    if DOUBTED_UNDER <= share <= DOUBTED_OVER:
        return []
    wording = messages.VOLUME_OVER
    if share < DOUBTED_UNDER:
        wording = messages.VOLUME_SHORT if share < FAILS_UNDER else messages.VOLUME_LOW
    return [wording(placed_m3=placed, design_m3=pile.design_volume_m3, share=share)]
