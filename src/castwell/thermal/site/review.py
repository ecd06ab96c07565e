"""What the other piles of a site say about each one."""

from collections.abc import Sequence
from typing import Any

from castwell.core.display import showing
from castwell.report.method import Checked, Review
from castwell.thermal import messages, scope
from castwell.thermal.config import Thermal
from castwell.thermal.site.neighbours import compared
from castwell.thermal.site.peer_comparison import shortfalls

_REMARKS = {
    messages.COOL_PILES: (messages.COOLER_THAN_PEERS,),
    messages.PILES_IN_GROUND: (messages.SHARED_GROUND, messages.LOGGED_GROUND),
    messages.PILES_SHARE_LOSS: (messages.SHARED_LOSS, messages.AS_COOL_AS_A_LOSS),
}


def review(checked: Sequence[Checked], **settings: Any) -> Review:
    """The results as each pile's neighbours and peers leave them, and remarks that name the piles concerned."""
    reviewed = list(checked)
    for number, comparison in compared(checked):
        file, before = checked[number].pile, checked[number].result
        with showing(file.pile.units):
            if (result := comparison.result()).messages != before.messages:
                pile = file.section("thermal", Thermal).pile_as_tested(file.pile)
                reviewed[number] = checked[number]._replace(result=result.adding(summary=scope.summary(result, pile)))
    for number, shortfall in shortfalls(checked).items():
        each = reviewed[number]
        with showing(each.pile.pile.units):
            note = shortfall.message()
        reviewed[number] = each._replace(result=each.result.adding(note, unusual=(str(note),)))
    remarks = []
    for remark, causes in _REMARKS.items():
        if piles := [each.result.pile for each in reviewed if any(said.code in each.result.codes for said in causes)]:
            remarks.append(remark(piles=piles).text)
    return Review(reviewed, remarks)
