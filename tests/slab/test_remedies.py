"""Each change that is offered, written into the plan as a user would write it."""

import pytest

from castwell.slab import check_pour

RAFT = {"thickness": "2 m", "restraint": 0.2, "duration": "10 h", "binder": "380 kg/m3", "slag": "70 %"}
RAFT |= {"placing": "23 degC", "insulation": "0.55 m2 K/W", "max_difference": "28 K"}
_OPTIONS = {
    "placing_c": ("placing", "degC"),
    "binder_kg_m3": ("binder", "kg/m3"),
    "slag": ("slag", ""),
    "fly_ash": ("fly_ash", ""),
    "lifts": ("lifts", ""),
    "pipe_spacing_m": ("pipe_spacing", "m"),
    "pipe_diameter_m": ("pipe_diameter", "m"),
    "pipe_length_m": ("pipe_length", "m"),
    "flow_l_min": ("pipe_flow", "l/min"),
    "inlet_c": ("pipe_inlet", "degC"),
    "bar_m": ("bar", "m"),
    "bar_spacing_m": ("bar_spacing", "m"),
    "bar_cover_m": ("bar_cover", "m"),
    "bar_layers": ("bar_layers", ""),
    "strip_day": ("strip", "days"),
}


def changed(options, change):
    values = change.model_dump(exclude_none=True)
    options = options | {
        name: f"{values[key]} {unit}".strip() for key, (name, unit) in _OPTIONS.items() if key in values
    }
    if added := change.added_insulation_m2k_w:
        options["insulation"] = f"{added + float(options.get('insulation', '0').split()[0])} m2 K/W"
    return options


@pytest.mark.parametrize(
    ("options", "units"),
    [
        ({"binder": "310 kg/m3"}, "us"),
        ({"insulation": "0.5 m2 K/W", "strip": "4 days", "binder": "280 kg/m3"}, "si"),
        ({"thickness": "3 m", "binder": "400 kg/m3", "placing": "28 degC"}, "si"),
        (RAFT, "si"),
    ],
)
def test_every_change_offered_passes_and_keeps_the_binder(planned, options, units):
    plan = planned(**options)
    result = check_pour(plan, units=units).result
    assert result.verdict != "pass" and result.changes
    for change in result.changes:
        assert change.aims and (change.binder_kg_m3 or 300) >= 300 and (change.strip_day or 0) <= 60
        assert check_pour(planned(**changed(options, change)), advise=False).result.verdict == "pass", change.text


def test_the_smallest_change_comes_first_and_no_less_would_do(planned):
    options = RAFT | {"bar": "H32", "bar_spacing": "150 mm", "bar_cover": "50 mm", "max_temperature": "68 degC"}
    first = check_pour(planned(**options)).result.changes[0]
    assert first.aims == ("peak_temperature",) and (first.lifts, first.pipe_spacing_m) == (None, None)
    warmer = options | {"placing": f"{first.placing_c + 1} degC"}
    assert check_pour(planned(**warmer), advise=False).result.verdict == "marginal"


@pytest.mark.parametrize(("least", "offered"), [("300 kg/m3", True), ("400 kg/m3", False)])
def test_the_least_binder_is_kept(planned, least, offered):
    options = {"binder": "400 kg/m3", "max_temperature": "76 degC", "max_difference": "70 K", "probability": "100 %"}
    binders = [each.binder_kg_m3 or 400 for each in check_pour(planned(**options, least_binder=least)).result.changes]
    assert binders and (min(binders) < 400) == offered


def test_a_hopeless_pour_says_so(planned):
    result = check_pour(planned(thickness="1 m", max_difference="5 K", max_temperature="30 degC", air="35 degC")).result
    assert result.verdict == "fail" and not result.changes and "slab.no_change" in result.codes
