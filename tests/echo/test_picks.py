"""The engineer's picks stay on their echoes, and never hide what castwell found."""

import pytest

from castwell.core.errors import InputError
from castwell.core.pile import pile_file_from
from castwell.echo import analyse, check
from castwell.echo.method import ECHO
from castwell.echo.picks import add_pick, move_pick, picks_of, remove_pick
from castwell.report.html import render_html


@pytest.fixture
def told(struck):
    """Analyses one pile, with a neck at 5 m, under these keys."""
    file = struck(world={"defect": [{"top": "5 m", "bottom": "6 m", "impedance_ratio": 0.5}], "duration": "16 ms"})

    def analysed(**keys):
        echo = file.tables["echo"] | {key: value for key, value in keys.items() if value is not None}
        return analyse(pile_file_from({"diameter": "600 mm", "length": "14 m", "echo": echo}, file.path))

    return analysed


def edited(analysis, edit, kind, *more):
    (pick,) = (each for each in picks_of(analysis.result, analysis.echo) if each.kind == kind)
    return edit(analysis.result, analysis.echo, pick, *more)


def test_a_moved_neck_stays_on_its_echo_when_the_wave_speed_changes(told):
    keys = edited(told(), move_pick, "neck", 7)
    usual, slow = told(**keys).result, told(wave_speed="3600 m/s", **keys).result
    assert [(neck.time_ms, neck.top_m) for neck in (*usual.defects, *slow.defects)] == [(3.5, 7), (3.5, 6.3)]
    assert [each.bad_news for each in slow.overruled] == [False]


def test_a_dismissal_takes_a_reason_and_the_report_shows_both(told):
    with pytest.raises(InputError, check=lambda error: error.code == "echo.needs_reason"):
        edited(told(), remove_pick, "neck", " ")
    dismissed = told(**edited(told(), remove_pick, "neck", "Cored: <sound>"))
    (overruled,), page = dismissed.result.overruled, render_html(ECHO.report(dismissed))
    assert (dismissed.result.verdict, overruled.time_ms) == ("clear", pytest.approx(2.5, abs=0.15))
    assert overruled.found[1:] in page and "Cored: &lt;sound&gt;" in page
    assert edited(dismissed, remove_pick, "nothing") == {"pick": None}


@pytest.mark.parametrize("where", [{"time": "2.5 ms"}, {"depth": "5 m"}])
def test_a_neck_that_is_dismissed_without_a_reason_is_not_clear(told, where):
    result = told(pick=[{"kind": "nothing"} | where]).result
    assert (result.verdict, result.defects) == ("inconclusive", ()) and "echo.no_reason" in result.codes


def test_a_bulge_takes_no_necks_place(told):
    result = told(pick=[{"kind": "bulge", "depth": "5.6 m"}]).result
    assert (result.verdict, len(result.defects), len(result.bulges)) == ("anomaly", 1, 1)


def test_the_toe_stays_below_the_necks(told):
    with pytest.raises(InputError, check=lambda error: error.code == "echo.pick_outside"):
        edited(told(), move_pick, "toe", 4)
    assert "echo.no_reason" in told(toe="2 ms").result.codes


def test_an_added_pick_replaces_nothing_and_can_be_removed(told):
    own = told()
    added = told(**add_pick(own.result, own.echo, "bulge"))
    assert (added.result.defects, added.result.overruled) == (own.result.defects, ())
    assert edited(added, remove_pick, "bulge") == {"pick": None}


def test_a_toe_above_the_required_depth_is_not_dismissed_without_a_reason(struck):
    result = check(struck(world={"length": "7 m"}, length=None, echo={"required_depth": "9 m", "toe": "none"}))
    assert [each.bad_news for each in result.overruled] == [True] and "echo.no_reason" in result.codes
