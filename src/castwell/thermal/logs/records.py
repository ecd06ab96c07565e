"""All that the site's records say about one pile."""

from castwell.core.pile import Pile
from castwell.core.reasons import Message
from castwell.thermal.config import Thermal
from castwell.thermal.logs.concreting import against_the_pile, read_trucks
from castwell.thermal.processing.known import Known, Truck, strata_of


def read_records(thermal: Thermal, pile: Pile) -> tuple[Pile, Known, list[Message]]:
    """The pile, with the log's volume if none was stated; what its logs say; and the notes and doubts about them."""
    said: list[Message] = []
    trucks: tuple[Truck, ...] = ()
    if thermal.concreting_log is not None:
        trucks, said = read_trucks(thermal.concreting_log, pile)
        trucks, against = against_the_pile(trucks, thermal.pile_as_tested(pile))
        said += against
        if pile.concrete.volume_m3 is None:
            concrete = pile.concrete.model_copy(update={"volume_m3": sum(truck.volume_m3 for truck in trucks)})
            pile = pile.model_copy(update={"concrete": concrete})
    tested = thermal.pile_as_tested(pile)
    return pile, Known(trucks, strata_of(tested), tested.water_table_m), said
