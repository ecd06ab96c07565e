"""The keys that every method's table has, and the pile as it was at the test."""

from datetime import date, datetime, timedelta
from typing import Annotated, Any

from castwell.core import messages
from castwell.core.descriptions import (
    Description,
    OneOrMany,
    RelativePath,
)
from castwell.core.keys import key
from castwell.core.pile.design import MORE, Elevation, Pile

_MOST_BUILT_UP_M, _LEAST_LEFT_M = 10, 1  # beyond these, a head's level is a slip
_USUAL_LONGEST_M = 50  # stands in for a length that is not given


class Test(Description):
    """What any method's table may say about its test. Heads are trimmed or built up between tests."""

    __test__ = False  # to pytest

    head_elevation_m: Elevation | None = key("head_elevation", "Head elevation as tested", group=MORE, of_one_pile=True)
    """The head's level at the test, if it had been trimmed or built up. The pile needs its own too. The test's depths
    run from it."""
    tested: date | datetime | None = key("tested", "Tested on", group=MORE)
    """The test's date, which gives the concrete's age."""
    instrument: str | None = key("instrument", "Instrument", group=MORE, only_shows=True)
    """For the report."""
    set_aside: Annotated[tuple[str, ...], OneOrMany] = key("set_aside", "Set aside", (), group=MORE, overrules=True)
    """Columns, sensors or stages that don't belong to the test. The report lists them."""
    model: RelativePath | None = key("model", "Your own model", group=MORE, option=None)
    """A file from the method's `train` command, in place of the shipped model."""

    def head_m(self, pile: Pile) -> float:
        """How far the head as tested lies below the pile's own."""
        if self.head_elevation_m is None:
            return 0.0
        if pile.head_elevation_m is None:
            raise messages.NO_HEAD_LEVEL()
        return pile.head_elevation_m - self.head_elevation_m

    def cage_end_m(self) -> float | None:
        """The depth at which the cage ends, from the head as tested, if this table says."""
        return None

    def pile_as_tested(self, pile: Pile) -> Pile:
        """The pile from the head as it was tested."""
        if not (lost := self.head_m(pile)):
            return pile
        if not -_MOST_BUILT_UP_M <= lost <= (pile.design_length_m or _USUAL_LONGEST_M) - _LEAST_LEFT_M:
            raise messages.HEAD_UNLIKELY(lost_m=lost)
        segments = tuple(
            s.model_copy(update={"top_m": s.top_m and max(s.top_m - lost, 0), "bottom_m": s.bottom_m - lost})
            for s in pile.segments
            if s.bottom_m > lost
        )
        length = pile.design_length_m and pile.design_length_m - lost
        changes = {"design_length_m": length, "segments": segments, "head_elevation_m": self.head_elevation_m}
        layers = (
            each if each.top_m is None else each.model_copy(update={"top_m": each.top_m - lost}) for each in pile.layers
        )
        water = None if pile.water_table_m is None else pile.water_table_m - lost
        return pile.model_copy(update=changes | {"layers": tuple(layers), "water_table_m": water})

    def conditions(self, pile: Pile) -> dict[str, Any]:
        """A result's ``head_m``, ``age_h`` and ``instrument``. ``pile`` is as its file has it, not as tested."""
        age_h, cast = None, pile.cast or pile.cast_date
        if self.tested is not None and cast is not None:
            if isinstance(self.tested, datetime) and isinstance(cast, datetime):
                age_h = (self.tested.replace(tzinfo=None) - cast.replace(tzinfo=None)) / timedelta(hours=1)
            else:
                age_h = 24.0 * (self.tested.toordinal() - cast.toordinal())
            if age_h < 0:
                raise messages.TESTED_EARLY(tested=self.tested, cast=cast)
        return {"head_m": self.head_m(pile), "age_h": age_h, "instrument": self.instrument}
