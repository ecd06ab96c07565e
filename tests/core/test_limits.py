import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from castwell.core.display import showing
from castwell.core.limits import OUTCOMES, Limit, account, limit_reasons
from castwell.core.reasons import Refusal, doubt, fault, note
from castwell.core.result import Provenance, Result

CODES = ("limit.breached", "limit.too_close", "limit.untested", None)
EARLY = doubt("toy.early", "The record ends at {end_h:hours}.", "Keep logging.")


def result(**fields):
    return Result(pile="P1", method="toy", summary="", provenance=Provenance(inputs={}), **fields)


@pytest.mark.parametrize(
    ("given", "status", "code"),
    [
        ({"value": 69}, "met", None),
        ({"value": 70}, "met", None),
        ({"value": 70.01}, "breached", "limit.breached"),
        ({"value": None}, "untested", "limit.untested"),
        ({"value": 60, "lacking": EARLY(end_h=12)}, "untested", "limit.untested"),
        ({"value": 71, "lacking": EARLY(end_h=12)}, "breached", "limit.breached"),
        ({"value": 60, "at_worst": 72}, "untested", "limit.too_close"),
        ({"value": 71, "at_best": 69}, "untested", "limit.too_close"),
        ({"value": 69, "bound": "least"}, "breached", "limit.breached"),
    ],
)
def test_a_limit_is_met_only_where_it_was_tested(given, status, code):
    limit = Limit(name="peak", kind="temperature", limit=70, **given)
    assert (limit.status, [reason.code for reason in limit.reasons()]) == (status, [code] if code else [])
    assert limit.outcome == dict(zip(CODES, OUTCOMES, strict=True))[code]
    assert Limit.model_validate_json(limit.model_dump_json()) == limit


def test_a_breach_is_shown_with_the_decimals_that_it_takes():
    (reason,) = Limit(name="peak", kind="temperature", limit=70, value=70.02).reasons()
    assert (reason.values["value"], reason.values["limit"]) == ("70.02 °C", "70.00 °C")


@given(st.lists(st.none() | st.floats(0, 20), max_size=4))
def test_a_result_is_clear_only_if_every_limit_is_met(values):
    limits = [Limit(name="settlement", kind="movement", limit=10, value=value) for value in values]
    met = all(value is not None and round(value, 4) <= 10 for value in values)
    assert (result(limits=limits).verdict == "clear") == met
    assert (result(limits=limits, messages=limit_reasons(limits)).verdict == "clear") == met


def test_an_unused_input_is_a_doubt_until_it_is_set_aside():
    assert result(messages=account("columns", ["TC 7", "Spare 1"], ["spare *"])).codes == [
        "input.unexplained",
        "input.set_aside",
    ]
    assert result(messages=account("columns", ["TC 7"], [])).verdict == "inconclusive"
    assert result(messages=account("columns", ["TC 7"], ["tc 7"])).verdict == "clear"


def test_a_result_opens_from_its_own_json_and_from_version_1():
    said = [note("toy.note", "A note.")(), EARLY(end_h=12), fault("toy.void", "A void at {at_m:length}.")(at_m=3)]
    made = result(messages=said)
    assert made.reasons == ("A void at 3.0 m.", "The record ends at 12 h. Keep logging.")
    assert Result.model_validate_json(made.model_dump_json()) == made
    limit = {"name": "cover", "unit": "m", "limit": 0.05, "value": 0.04, "depth_m": 3, "met": False}
    old = result(version=1, verdict="anomaly", reasons=["Thin."], notes=["Cold."], limits=[limit])
    assert (old.verdict, old.reasons, old.notes, old.limits[0].status) == (
        "anomaly",
        ("Thin.",),
        ("Cold.",),
        "breached",
    )


def test_an_error_keeps_its_code_and_place_between_processes():
    with showing("us"):
        error = Refusal("toy.deep", "{depth_m:length} is too deep.", "Check it.", "toy.depth")(
            None, "line 3", depth_m=3
        )
    moved = pickle.loads(pickle.dumps(error.at("P1.toml")))
    assert (moved.code, moved.key, moved.values) == ("toy.deep", "toy.depth", {"depth_m": 3})
    assert str(moved) == "P1.toml, line 3: 9.8 ft is too deep. Check it."
