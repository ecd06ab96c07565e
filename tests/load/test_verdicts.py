"""A clear verdict must be earned. The pile is 600 mm by 10 m; it works at 1.5 MN, and is proved to 3 MN."""

import contextlib

import numpy as np
import pandas as pd
import pytest

from castwell.core.errors import InputError
from castwell.load import check

LOADS = (500, 1000, 1500, 2000, 2500, 3000)
WORKING, PROOF = {"working_load": "1.5 MN"}, {"proof_load": "3 MN"}


def sheet(loads=LOADS, minutes=None, moved=None, unload=True, scale=1.0):
    """Four dials. ``minutes`` and ``moved`` give some stages a hold, or a course, of their own."""
    rows, clock, extra = [(0, 0, 0.0)], 0, 0.0
    for load in loads:
        hold, course = (minutes or {}).get(load, 60), (moved or {}).get(load, lambda share: 0)
        for minute in np.unique(np.r_[1, np.arange(5, hold, 5), hold]):
            settled = load / 600 + (load / 2000) ** 2 + 0.03 * np.log10(minute) + extra + course(minute / hold)
            rows.append((clock + minute, load, scale * settled))
        clock, extra = clock + hold, extra + course(1)
    top = rows[-1][2]
    rows += [(clock + 15 * n, load * (1 - n / 4), top - scale * n * load / 2400) for n in range(1, 5) if unload]
    table = pd.DataFrame(rows, columns=["time (min)", "load (kN)", "mean"])
    for number, tilt in enumerate((1.03, 1.01, 0.97, 0.99), 1):
        table[f"dial {number} (mm)"] = (tilt * table["mean"]).round(2)
    return table.drop(columns="mean")


@pytest.fixture
def judged(run):
    def result(table, /, pile=None, **test):
        return run(table.to_csv(index=False), pile, **test).result

    return result


def weighty(result):
    return [message.code for message in result.weighing("fault", "doubt")]


def test_a_sound_pile_is_clear_and_says_how_far(judged, examples):
    limits = PROOF | {"max_settlement": "5 mm", "max_creep": "0.25 mm/h", "min_hold": "1 h"}
    result = judged(sheet(), **WORKING, limits=limits | {"max_residual_settlement": "3 mm"})
    assert result.verdict == "clear" and all(limit.met for limit in result.limits) and len(result.limits) == 5
    assert result.weighing("scope")[0].values["load_kn"] == 3000
    assert set(check(examples / "T3.toml").provenance.inputs) == {"T3.toml", "T3.csv", "BH1.csv"}


@pytest.mark.parametrize(
    ("fails_at", "test", "codes"),
    [
        (3000, {"limits": PROOF}, ["load.plunge"]),
        (3060, {"limits": PROOF}, ["load.plunge"]),
        (3500, {"limits": PROOF}, ["load.failed_between"]),
        (3000, {"limits": {"proof_load": "2.5 MN", "max_creep": "0.25 mm/h"}}, []),
        (3000, {"working_load": "1.6 MN"}, ["load.plunge", "load.no_limits"]),
        (3000, {"working_load": "1.6 MN", "limits": {"max_settlement": "9 mm"}}, ["load.plunge"]),
        (3000, WORKING | {"limits": {"max_settlement": "9 mm", "max_creep": "0.25 mm/h"}}, []),
        (3000, {"limits": {"max_residual_settlement": "99 mm"}}, ["load.failed_unjudged"]),
    ],
)
@pytest.mark.parametrize("timed", [True, False])
def test_a_plunge_is_failure_or_a_capacity(judged, fails_at, test, codes, timed):
    """It sinks 40 mm, which is short of a tenth of its diameter."""
    table = sheet((*LOADS[:-1], fails_at), moved={fails_at: lambda share: 40 * share})
    if not timed:
        table = table[table["load (kN)"].diff(-1) != 0].drop(columns="time (min)")
    result = judged(table, **test)
    assert [code for code in weighty(result) if timed or code != "limit.untested"] == codes
    assert (result.criteria["plunge"].load_kn, result.criteria["plunge"].status) == (fails_at, "measured")


def test_a_pile_that_plunges_on_reloading_has_failed_under_that_load(run):
    rows = [(0, 0), (1000, 2), (1900, 5), (2100, 6), (0, 3), (1000, 5), (1800, 45)]
    result = run(rows, limits={"proof_load": "1.9 MN"}).result
    assert weighty(result) == ["load.plunge"] and result.criteria["plunge"].load_kn == 1800


@pytest.mark.parametrize("minutes", [2, 10, 30])
def test_a_short_stage_counts_beside_long_holds(judged, minutes):
    table = sheet(minutes={1500: 1440, 3000: 1440, 2000: minutes}, moved={2000: lambda share: 1.5 * share})
    result = judged(table, limits=PROOF | {"max_creep": "0.25 mm/h"})
    assert [hold.load_kn for hold in result.holds] == list(LOADS) and weighty(result) == ["limit.breached"]


@pytest.mark.parametrize(("least", "verdict"), [("20 min", "clear"), ("21 min", "inconclusive")])
def test_a_hold_begins_before_its_first_reading(judged, least, verdict):
    assert judged(sheet(minutes={3000: 20}), limits=PROOF | {"min_hold": least}).verdict == verdict


def test_stages_that_lie_close_are_told_apart(judged):
    table = sheet((1000, 2000, 2950, 3000), unload=False)
    down = table[-3:] + np.array([15, -140, -0.1, -0.1, -0.1, -0.1])
    result = judged(pd.concat([table, down]))
    assert [(hold.load_kn, hold.minutes) for hold in result.holds] == [(load, 59) for load in (1000, 2000, 2950, 3000)]


@pytest.mark.parametrize(("limit", "status"), [("13 mm", "met"), ("12.2 mm", "untested"), ("10 mm", "breached")])
def test_a_proof_hold_a_little_high_is_judged_at_its_end(judged, limit, status):
    table = sheet((*LOADS[:-1], 3090), {3090: 1440}, {3090: lambda share: 5 * share**0.2})
    limits = judged(table, limits=PROOF | {"max_settlement_at_proof": limit, "min_hold": "24 h"}).limits
    assert (limits[-1].value, limits[-1].status) == (pytest.approx(12.63, abs=0.01), status)


def test_a_rate_that_rises_is_reported(judged):
    settles = sheet(minutes={3000: 720}, moved={3000: lambda share: 0.9 * np.clip(6 * share - 2, 0, 1)})
    result = judged(settles, limits=PROOF)
    (rose,) = (message for message in result.messages if message.code == "load.rate_rose")
    assert result.verdict == "clear" and rose.values["peak_mm_h"] == pytest.approx(0.45, abs=0.03)
    quickens = sheet(moved={3000: lambda share: 0.8 * share**4})
    assert weighty(judged(quickens, limits=PROOF)) == ["load.still_moving"]
    assert "load.rate_rose" not in judged(sheet(), limits=PROOF).codes


@pytest.mark.parametrize(("power", "codes"), [(1, ["load.still_moving"]), (0.4, [])])
def test_creep_must_die_away_in_a_long_hold(judged, power, codes):
    table = sheet(minutes={3000: 360}, moved={3000: lambda share: 5 * share**power})
    assert weighty(judged(table, limits=PROOF)) == codes


def test_a_hold_that_the_jack_broke_off_is_judged_at_its_true_end(judged):
    table = sheet(minutes={3000: 180}, moved={3000: lambda share: 0.5 * min(18 * share, 1)})
    table.loc[table["time (min)"] == 315, "load (kN)"] = 2750
    assert judged(table, limits=PROOF | {"max_creep": "0.25 mm/h", "min_hold": "2 h"}).verdict == "clear"


@pytest.mark.parametrize(
    ("row", "remark", "codes"),
    [
        (70, "Load could not be maintained", ["load.remark_of_failure"]),
        (70, "no cracks, dials re-set", ["load.remark_of_mishap"]),
        (70, "No sign of failure or cracking", []),
        (70, "pile has not failed", []),
        (0, "dials reset to zero", []),
    ],
)
def test_a_remark_of_bad_news_needs_an_answer(judged, row, remark, codes):
    table = sheet().assign(Remarks="")
    table.loc[row, "Remarks"] = remark
    assert weighty(judged(table, limits=PROOF)) == codes
    assert judged(table, limits=PROOF, set_aside=f"line {row + 2}").verdict == "clear"


def test_a_remark_may_name_a_failure_above_the_proof_load(judged):
    table = sheet(moved={3000: lambda share: 40 * share}).assign(Remarks="")
    table.loc[75, "Remarks"] = "Pile failed"
    assert judged(table, limits={"proof_load": "2.5 MN"}).verdict == "clear"


def test_hours_and_minutes_are_not_taken_for_decimal_hours(judged):
    table = sheet()
    minutes = table.pop("time (min)") + 480
    assert judged(table.assign(**{"time (h)": (minutes / 60).round(2)}), limits=PROOF).verdict == "clear"
    with pytest.raises(InputError) as caught:
        judged(table.assign(**{"time (h)": minutes // 60 + minutes % 60 / 100}), limits=PROOF)
    assert caught.value.code == "load.hours_or_clock"


@pytest.mark.parametrize("ram", [{"ram_area": "0.1 m2"}, {}])
def test_a_load_that_the_jack_lost_is_not_taken_as_held(judged, ram):
    table = sheet().assign(**{"pressure (bar)": lambda table: table["load (kN)"] / 10})
    table.loc[table["time (min)"] > 360, "pressure (bar)"] *= 0.8  # the ram's friction, as the load comes off
    assert judged(table, limits=PROOF, **ram).verdict == "clear"
    table.loc[table["time (min)"].between(350, 360), "pressure (bar)"] = [270, 260, 250]
    assert weighty(judged(table, limits=PROOF, **ram)) == ["load.load_reads_high"]


def test_the_pressure_stands_in_for_a_load_cell_that_stops(judged):
    table = sheet().rename(columns={"load (kN)": "load cell (kN)"})
    table["pressure (bar)"] = 0.104 * table["load cell (kN)"]
    table.loc[50:, "load cell (kN)"] = np.nan
    result = judged(table, limits=PROOF, ram_area="0.1 m2")
    assert [hold.load_kn for hold in result.holds] == list(LOADS) and "load.cell_unread" in result.codes


@pytest.mark.parametrize(
    ("columns", "test", "code"),
    [
        (lambda t: {name: t[name] / 25.4 for name in t if "dial" in name}, {}, "load.too_stiff"),
        (lambda t: {"load (kN)": 3.5 * t["load (kN)"]}, {}, "load.far_beyond"),
        (lambda t: {"time (min)": 60 * t["time (min)"]}, {}, "load.slow_stages"),
        (lambda t: {}, {"strength": "8 MPa"}, "load.overstressed"),
    ],
)
def test_a_record_that_physics_forbids_is_queried(judged, columns, test, code):
    table = sheet()
    table = table.assign(**columns(table))
    assert weighty(judged(table, limits=PROOF, **test)) == [code]
    confirmed = judged(table, limits=PROOF, units_confirmed=True, **test)
    assert confirmed.verdict == "clear" and "load.units_confirmed" in confirmed.codes


def test_one_dial_is_held_against_the_next(judged):
    def codes(share, limit="9 mm", **test):
        table = sheet()
        table["dial 2 (mm)"] *= share
        return weighty(judged(table, **WORKING, limits={"max_settlement": limit}, **test))

    assert (codes(0.45), codes(0.45, set_aside="dial 2")) == (["load.dials_disagree"], [])
    assert (codes(0.7), codes(0.7, "3 mm")) == ([], ["limit.too_close"])
    stated = sheet().assign(**{"settlement (mm)": lambda table: table["dial 1 (mm)"] / 2})
    assert weighty(judged(stated, limits=PROOF)) == ["load.dials_disagree"]


@pytest.mark.parametrize(
    ("heading", "values", "codes"),
    [
        ("Weg 5 (mm)", lambda t: 1.3 * t["dial 1 (mm)"], ["input.unexplained"]),
        ("CH5", lambda t: 1.3 * t["dial 1 (mm)"], ["input.unexplained"]),
        ("Dose (kN)", lambda t: 0.8 * t["load (kN)"], ["input.unexplained"]),
        ("load cell (kN)", lambda t: 1.2 * t["load (kN)"], ["load.load_reads_high"]),
        ("toe (mm)", lambda t: 2 * t["dial 1 (mm)"], ["load.telltale_outruns"]),
        ("GL1", lambda t: t["load (kN)"] / 20, ["input.unexplained"]),
        ("Mittel (in)", lambda t: t.filter(like="dial").mean(axis=1) / 25.4, []),
        ("Increment (mm)", lambda t: t["dial 1 (mm)"].diff(), []),
        ("Air (degC)", lambda t: t["time (min)"] / 30, []),
        ("Lfd", lambda t: t.index, []),
        ("Weather", lambda t: "dry", []),
    ],
)
def test_each_column_is_accounted_for(judged, heading, values, codes):
    table = sheet().assign(**{heading: values})
    assert weighty(judged(table, limits=PROOF)) == codes
    for aside in (
        judged(table, limits=PROOF, set_aside=heading),
        judged(table, {"columns": {heading: "ignore"}}, limits=PROOF),
    ):
        assert aside.verdict == "clear" and "input.set_aside" in aside.codes


def test_a_stage_with_no_readings_is_accounted_for(judged):
    table = sheet()
    table.loc[(table["load (kN)"] == 3000) & (table["time (min)"] > 340), table.columns[2:]] = np.nan
    result = judged(table, limits=PROOF)
    assert weighty(result) == ["input.unexplained"]
    names = result.weighing("doubt")[0].values["names"]
    assert judged(table, limits=PROOF, set_aside=names).verdict == "clear"


def bad_pile(rng):
    """A test with one fault, and limits that find it."""
    limits, load = PROOF | {"max_settlement": "4 mm"}, int(rng.choice(LOADS[2:]))
    match rng.integers(4):
        case 0:
            size = rng.uniform(30, 150)
            return sheet(LOADS[: LOADS.index(load) + 1], moved={load: lambda share: size * share**2}), limits
        case 1:
            return sheet(scale=rng.uniform(1.5, 4)), limits
        case 2:
            size = rng.uniform(0.5, 3)
            return sheet(moved={load: lambda share: size * share}), limits | {"max_creep": "0.25 mm/h"}
    size = rng.uniform(2, 5)
    return sheet(moved={3000: lambda share: size * share**0.5}), PROOF | {"max_residual_settlement": "3.5 mm"}


def spoiled(table, rng):
    """Each way of spoiling one thing in a record."""
    dials = [name for name in table if "dial" in name]
    for unit in (25.4, 10, 1000):
        if unit != 10:  # every dial in centimetres makes a soft pile a stiff one, and leaves no trace
            yield table.assign(**{name: table[name] / unit for name in dials})
        yield table.assign(**{(name := rng.choice(dials)): table[name] / unit})
    for old, new in (("kN", "kip"), ("kN", "tonnes"), ("kN", "MN"), ("kN", "lbf"), ("min", "h"), ("min", "s")):
        yield table.rename(columns=lambda name, old=old, new=new: name.replace(old, new))
    for name in ("time (min)", "load (kN)", rng.choice(dials)):
        yield table.drop(columns=name)
        yield table.rename(columns={name: "Kanal 7 " + name[name.index("(") :]})
        first, second = name, rng.choice([other for other in table if other != name])
        yield table.rename(columns={first: second, second: first})
    for end in rng.integers(3, len(table) - 5, 3):
        yield table[:end]
    yield table[: len(table) - rng.integers(6, 15)]


@pytest.mark.parametrize("seed", range(8))
def test_spoiling_one_input_never_clears_a_bad_pile(judged, seed):
    rng = np.random.default_rng(seed)
    table, limits = bad_pile(rng)
    assert judged(table, **WORKING, limits=limits).verdict == "anomaly"
    for each in spoiled(table, rng):
        with contextlib.suppress(InputError):
            assert judged(each, **WORKING, limits=limits).verdict != "clear", each
