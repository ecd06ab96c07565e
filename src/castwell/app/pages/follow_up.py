"""On a pile's page: whether each anomaly matters, and what to do next."""

from functools import partial

from castwell.app.dialogs.pile_data import open_pile_data
from castwell.app.figures import structure
from castwell.app.panels.base import PileView
from castwell.app.widgets.basics import bullets, button, facts, group, text
from castwell.app.widgets.plot import Chart
from castwell.core.display import showing
from castwell.structure import pages


def follow_ups(view: PileView) -> None:
    if not (view.verdict and view.entry and view.entry.file):
        return
    pile, found = view.entry.file.pile, view.verdict.follow_ups
    with showing(view.units):
        for each in found:
            text(pages.title(each), tag="h3")
            bullets(message.text for message in (*each.steps, *each.remarks))
            if each.resistance:
                table = pages.table(each.resistance)
                facts(table.header, table.rows)
                text(pages.basis(each.resistance, pile), "note")
            if drawn := pages.sketch(each, pile):
                with group("pair"):
                    Chart(f"The section: {pages.title(each)}", 340, structure.section(drawn))
                    if each.resistance:
                        Chart(
                            f"The interaction diagram: {pages.title(each)}", 340, structure.interaction(each.resistance)
                        )
    if any(each.resistance for each in found):
        text(pages.AN_AID, "note")
    if any(each.loss for each in found):
        with group("tools"):
            button("Give its bars and loads", partial(open_pile_data, view.session, view.name), "quiet")
