"""Field sheets, specified schedules, tension tests, and cells at two levels."""

import io
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from castwell.core.pile import pile_file_from
from castwell.load import analyse, check, learn_site, simulate
from castwell.load.config import LoadSchedule
from castwell.load.method import LOAD
from castwell.load.model.springs import DIMENSIONS, springs_of
from castwell.load.physics.laws import FAMILIES
from castwell.load.physics.transfer import Places, end_movements
from castwell.load.report import record
from castwell.report.html import render_html
from castwell.site.verdict.batch import check_site

PRESSURES = "Pressure (bar),Settlement (mm)\n0,0\n100,2\n200,5\n300,9\n"


def weighty(result):
    return [message.code for message in result.weighing("fault", "doubt")]


def test_the_mumbai_sheet(shared_data):
    test = {"readings": "mumbai_tp01_field_sheet.csv", "ram_area": "2551 cm2", "working_load": "420 tonnes"}
    limits = {"proof_load": "1050 tonnes", "min_hold": "24 h", "max_settlement_at_proof": "12 mm"}
    pile = {"diameter": "900 mm", "length": "11.51 m", "load": test | {"limits": limits}}
    analysis = analyse(pile_file_from(pile, shared_data / "load" / "maintained" / "pile.toml"))
    result = analysis.result
    assert [stage.phase for stage in result.stages] == ["loading"] * 11 + ["unloading"] * 11
    assert (result.proof_settlement_mm, result.residual_settlement_mm) == pytest.approx((7.22, 4.06), abs=0.005)
    assert result.largest_load_kn == pytest.approx(420 * 2.551 * 9.80665) and result.verdict == "clear"
    assert [each.values["load_kn"] for each in result.messages if each.code == "load.rate_rose"] == [
        result.largest_load_kn
    ]
    assert record.readings_table(analysis).rows[75][:4] == ["11", "", "16:00", "2041"]


def test_a_pressure_needs_an_area_or_a_calibration(run, refused, tmp_path):
    assert refused(PRESSURES)[0] == "load.no_ram_area"
    assert run(PRESSURES, ram_area="1000 cm2").result.largest_load_kn == 3000
    (tmp_path / "jack.csv").write_text("Gauge pressure (MPa);True load (kN)\n15;1390\n15;1410\n25;2400\n28;2700\n")
    loads = [point.load_kn for point in run(PRESSURES, jack_calibration="jack.csv").result.curve]
    assert loads == pytest.approx([0, 1400 / 1.5, 1900, 2700 * 30 / 28])
    assert refused(PRESSURES + "400,20\n", jack_calibration="jack.csv") == ("load.past_calibration", "line 6")
    (tmp_path / "jack.csv").write_text("Pressure (MPa),Load (kN)\n15,1400\n#REF!,2400\n28,2700\n")
    assert refused(PRESSURES, jack_calibration="jack.csv") == ("load.calibration_half_row", "line 3")


@pytest.mark.parametrize(("share", "code"), [(0.98, None), (0.85, "load.loads_differ"), (1.15, "load.load_reads_high")])
def test_a_load_cell_is_held_against_the_pressure(run, share, code):
    rows = "".join(f"{bar},{10 * bar * share},{bar / 40}\n" for bar in (0, 100, 200, 300))
    result = run("jack_pressure_bar,load cell (kN),settlement (mm)\n" + rows, ram_area="0.1 m2").result
    assert result.largest_load_kn == pytest.approx(3000 * share)
    assert {"load.loads_differ", "load.load_reads_high"} & set(result.codes) == ({code} if code else set())


def test_the_rig_is_held_against_the_test(run):
    def codes(**test):
        return weighty(
            run(PRESSURES, ram_area="0.1 m2", limits={"proof_load": "3 MN"}, tested="2026-03-02", **test).result
        )

    assert (codes(reaction_capacity="350 tonnes"), codes(reaction_capacity="250 tonnes")) == (
        [],
        ["load.over_reaction"],
    )
    lapsed = [{"instrument": "gauge 7", "valid_until": day} for day in ("2026-03-01", "2026-03-02")]
    assert codes(calibration=lapsed) == ["load.calibration_lapsed"]


def maintained(stages, creep=None, soft=1.0):
    """Stages of load and minutes, read every 5 minutes by a running clock."""
    rows, clock, highest, crept = ["time (min),load (kN),settlement (mm)", "0,0,0"], 0, 0, 0
    for load, minutes in stages:
        highest, rate = max(highest, load), (creep or {}).get(load, 0) * (load >= highest)
        for minute in range(5, minutes + 1, 5):
            rows.append(f"{clock + minute},{load},{soft * (load + highest / 2) / 400 + crept + rate * minute / 60:.3f}")
        clock, crept = clock + minutes, crept + rate * minutes / 60
    return "\n".join(rows)


PROOF_TEST = [(500, 30), (1000, 30), (1500, 30), (2000, 60), (2500, 30), (3000, 360), (2000, 10), (1000, 10), (0, 60)]


def shipped(name):
    return str(files("castwell.load") / "schedules" / f"{name}.toml")


@pytest.mark.parametrize(
    ("stages", "more", "statuses", "codes"),
    [
        (PROOF_TEST, {}, {}, []),
        ([*PROOF_TEST[:2], (1250, 10), *PROOF_TEST[2:]], {}, {}, []),
        (PROOF_TEST[:1] + PROOF_TEST[2:], {}, {2: "not applied"}, ["load.stages_missed"]),
        ([*PROOF_TEST[:5], (3000, 120), *PROOF_TEST[6:]], {}, {6: "too short"}, ["load.stage_short"]),
        (PROOF_TEST, {"creep": {1500: 0.4}}, {3: "not at rest"}, ["load.stage_unsettled"]),
        (PROOF_TEST, {"soft": 1.4}, {}, ["limit.breached"]),
        (
            PROOF_TEST[:5],
            {},
            dict.fromkeys(range(6, 10), "not applied"),
            ["load.proof_not_applied", "limit.untested", "load.stages_missed"],
        ),
    ],
)
def test_a_test_against_its_schedule(run, stages, more, statuses, codes):
    test = {"working_load": "2 MN", "schedule": shipped("proof")}
    result = run(maintained(stages, **more), **test).result
    found = {n: stage.status for n, stage in enumerate(result.schedule.stages, 1) if stage.status != "as specified"}
    assert (found, weighty(result), result.schedule.as_specified) == (statuses, codes, not statuses)
    assert ("load.stages_added" in result.codes) == (len(stages) > 9) and result.proof_load_kn == 3000
    accepted = run(maintained(stages, **more), set_aside=[f"stage {n}" for n in statuses], **test).result
    assert (accepted.verdict == "clear") == (not any(code.startswith("limit") for code in codes))


def test_shares_of_a_verification_load_in_two_cycles(run, refused):
    up = [(600, 30), (1200, 30), (1800, 30), (2400, 360), (1200, 10), (0, 60)]
    rows = maintained([*up, (2400, 60), (2900, 60), (3400, 360), (2400, 10), (1200, 10), (0, 60)])
    test = {"working_load": "2 MN", "schedule": shipped("verification")}
    result = run(rows, verification_load="2.4 MN", **test).result
    assert [stage.applied for stage in result.schedule.stages] == list(range(1, 13)) and result.verdict == "clear"
    assert refused(rows, **test) == ("load.share_of_nothing", "load.verification_load")


@pytest.mark.parametrize(("last", "verdict"), [(18, "clear"), (14, "anomaly")])
def test_a_quick_test_may_end_in_failure_above_its_proof_load(run, last, verdict):
    rows = maintained([*((125 * n, 10) for n in range(1, last + 1)), (0, 10)], {125 * last: 300})
    result = run(rows, working_load="1 MN", schedule=shipped("quick")).result
    assert (result.verdict, result.schedule.as_specified) == (verdict, True)
    assert result.criteria["plunge"].load_kn == 125 * last


def test_stages_in_the_pile_file(run):
    stages = [
        {"load": "1 MN", "max_rate": "0.1 mm/h", "over": "10 min", "max_hold": "30 min"},
        {"load": "0", "max_settlement": "1 mm"},
    ]
    result = run(maintained([(1000, 30), (0, 10)], {1000: 0.3}), stage=stages).result
    assert result.schedule.as_specified and [(each.value, each.met) for each in result.limits] == [
        (1000, True),
        (1.4, False),
    ]
    assert LoadSchedule.model_validate({"stage": stages}).stages[0].over_min == 10


@pytest.mark.parametrize(
    ("header", "signs", "test", "direction"),
    [
        ("load (kN),dial 1 (mm)", (1, 1), {}, "compression"),
        ("load (kN),dial 1 (mm)", (-1, -1), {}, None),
        ("load (kN),dial 1 (mm)", (-1, 1), {}, None),
        ("load (kN),settlement (mm)", (1, -1), {}, None),
        ("Pull-out test 4\nload (kN),movement (mm)", (1, 1), {}, None),
        ("load (kN),dial 1 (mm)", (-1, -1), {"direction": "Compression"}, "compression"),
        ("load (kN),dial 1 (mm)", (-1, -1), {"direction": "tension"}, "tension"),
        ("load (kN),Uplift (mm)", (1, 1), {}, "tension"),
        ("Tension load (kN),movement (mm)", (1, 1), {}, "tension"),
        ("load (kN),dial 1 (mm)", (1, 1), {"limits": {"max_uplift": "5 mm"}}, "tension"),
    ],
)
def test_readings_that_could_be_tension_are_not_taken_for_compression(run, header, signs, test, direction):
    rows = "".join(f"{signs[0] * 200 * n},{signs[1] * n}\n" for n in range(4))
    result = run(f"{header}\n{rows}", working_load="400 kN", **{"limits": {"max_settlement": "5 mm"}} | test).result
    assert (result.direction, weighty(result)) == (direction, [] if direction else ["load.which_direction"])
    assert result.working_settlement_mm == 2 and ("settle" in result.summary) == (direction == "compression")


def test_a_tension_test_against_its_closed_form(run):
    """Friction of 40 kPa slips from the top down, so s = Q²/(2 τ P EA) in net loads, until the shaft slides."""
    grip, stiffness, weight = 40 * np.pi * 0.6, 200e3 * 2e-3, 10 * np.pi * 0.09 * (24 - 9.81)
    net = np.linspace(0, 10 * grip, 9)
    rows = [
        (0, 0),
        *zip(net[1:] + weight, net[1:] ** 2 / (2 * grip * stiffness), strict=True),
        (10.12 * grip + weight, 80),
    ]
    result = run(rows, direction="tension", steel_area="2000 mm2", limits={"proof_load": "600 kN"}).result
    assert result.verdict == "clear" and "ten_percent" not in result.criteria and not result.base
    assert (result.tension.friction_kpa, result.tension.buoyant_weight_kn) == pytest.approx((40, weight), rel=1e-4)
    assert result.tension.lengthening_mm == pytest.approx((10 * grip + weight) * 10 / stiffness, rel=1e-4)
    for name in ("davisson", "uplift", "plunge"):
        assert result.criteria[name].load_kn == pytest.approx(10 * grip + weight, rel=0.012)
    assert result.criteria["davisson"].lines[0].intercept == 3.81 and result.criteria["chin"].load_kn is None


def simulated(tmp_path, name, test, plan=None, **pile):
    keys = {
        "diameter": "1 m",
        "length": "30 m",
        "simulate": {"load": {"noise": "0 mm", "creep": 0} | (plan or {})},
    } | pile
    file = pile_file_from(keys | {"load": {"readings": f"{name}.csv", "toe_n": 40} | test}, tmp_path / f"{name}.toml")
    readings, base_kpa = simulate(file)
    readings.to_csv(tmp_path / f"{name}.csv", index=False)
    return file, base_kpa


def test_a_tension_test_recovers_the_solvers_shaft(tmp_path):
    test = {
        "direction": "tension",
        "steel_area": "20000 mm2",
        "gauge_depths": {"GL1": "15 m"},
        "axial_stiffness": "4 GN",
    }
    file, _ = simulated(tmp_path, "U", test, {"cycles": ["99 MN"], "family": "trilinear", "steps": 20})
    analysis = analyse(file)
    result = analysis.result
    assert result.tension.friction_kpa == pytest.approx(10 * (20 / 3 + 1), rel=0.002)  # N rises evenly to 40
    assert result.gauges.levels[0].force_kn[-1] == pytest.approx(15 * np.pi * 10 * (30 / 3 + 1), rel=0.005)
    page = render_html(LOAD.report(analysis))
    assert "The shaft in tension" in page and "settled" not in page
    assert [result.criteria[name].load_kn for name in ("chin", "decourt", "brinch_hansen")] == [None] * 3


TWO_CELLS = (
    "lower cell load (kN),upper cell load (kN),lower cell bottom (mm),upper cell top (mm),upper cell bottom (mm)\n"
)


def test_two_cells_against_a_closed_form(run, refused):
    """Three lengths resist with 100, 200 and 300 kN/mm. So stiff a pile has 600 kN/mm at its head."""
    first = [(100 * n, 0, -n, n / 10, n / 10) for n in range(11)] + [(0, 0, -9, 1, 1)]
    second = [(0, 200 * n, -9, max(2 * n / 3, 1), 1 - n) for n in range(1, 11)]
    third = [(0, 0, -9, 3, -8)] + [(0, 300 * n, -9 - n / 4, max(n, 3), -8 - n / 2) for n in range(7, 11)]
    rows = TWO_CELLS + "".join(",".join(map(str, row)) + "\n" for row in first + second + third)
    test = {"cell_depth": "8 m", "buoyant_weight": "0 kN", "axial_stiffness": None, "modulus": "250 GPa"}
    result = run(rows, {"diameter": "3 m"}, upper_cell_depth="4 m", limits={"proof_load": "6 MN"}, **test).result
    assert [point.load_kn / point.settlement_mm for point in result.curve[2:]] == pytest.approx([600] * 9, rel=0.005)
    assert (result.bidirectional.shown_kn, result.bidirectional.middle[-1].load_kn, result.verdict) == (
        6000,
        2000,
        "clear",
    )
    assert "load.lower_cell_closed" in result.codes and refused(rows, **test)[0] == "load.no_upper_cell"


def two_stages(lower_min=30, upper_min=30, gives_way=False):
    """The lower cell goes to 2 MN, and then the upper to 3 MN. A quarter of the lower's reaches the toe."""
    rows, clock, (bottom, top, middle) = [(0,) * 8], 0, (0, 0, 0)
    for cell, most, minutes in (("lower", 2000, lower_min), ("upper", 3000, upper_min)):
        for share in (0.25, 0.5, 0.75, 1, 0.8, 0):
            lower, upper = (share * most, 0) if cell == "lower" else (0, share * most)
            bottom = max(bottom, 70 if gives_way and lower == 2000 else lower / 250)
            top, middle = max(top, lower / 2000, upper / 400), max(middle, upper / 300)
            strains = (lower / 40, (lower / 2 + upper) / 10)
            rows += [(clock + each, lower, upper, bottom, top, middle, *strains) for each in (0, minutes / 2, minutes)]
            clock += minutes
    return f"time (min),{TWO_CELLS.strip()},GL1,GL2\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


TWO_LEVELS = {"cell_depth": "8 m", "upper_cell_depth": "4 m", "gauge_depths": {"GL1": "9.5 m", "GL2": "6 m"}}


def test_two_cells_against_a_schedule(run, refused):
    def result(loads, rows=None):
        stages = [{"cell": cell, "load": f"{load} kN", "hold": "30 min"} for cell in loads for load in loads[cell]]
        stages[-1]["max_settlement"] = "11 mm"
        return run(rows or two_stages(), stage=stages, limits={"proof_load": "5 MN"}, **TWO_LEVELS).result

    loads = {"lower": (500, 1000, 1500, 2000, 1600, 0), "upper": (750, 1500, 2250, 3000, 2400, 0)}
    kept = result(loads)
    assert [stage.applied for stage in kept.schedule.stages] == list(range(1, 13)) and kept.verdict == "clear"
    assert (kept.limits[-1].key, kept.limits[-1].value) == ("stage.12.max_settlement", 10)
    assert weighty(result({"lower": (2250,), "upper": (3000,)})) == ["load.stages_missed"]
    failed = result({"lower": (2000, 2500), "upper": (3000, 4000)}, two_stages(gives_way=True)).schedule
    assert [stage.status for stage in failed.stages[1::2]] == ["pile had failed", "not applied"]
    assert refused(two_stages(), stage=[{"load": "1 MN"}], **TWO_LEVELS)[0] == "load.which_cell"


@pytest.mark.parametrize(("minutes", "met"), [((60, 60), True), ((10, 60), False), ((60, 10), False)])
def test_each_of_two_cells_must_hold_its_load(run, minutes, met):
    limits = {"proof_load": "5 MN", "min_hold": "1 h"}
    assert run(two_stages(*minutes), limits=limits, **TWO_LEVELS).result.limits[1].met == met


@pytest.mark.parametrize("plate", ["lower cell bottom", "upper cell top", "upper cell bottom"])
def test_a_plate_whose_gauge_was_reset_is_refused(refused, plate):
    table = pd.read_csv(io.StringIO(two_stages()))
    table.loc[11 if "lower" in plate else 29 :, f"{plate} (mm)"] -= 2
    assert refused(table.to_csv(index=False), **TWO_LEVELS)[0] == "load.goes_back"
    one_cell = "load (kN),cell top (mm),cell bottom (mm)\n0,0,0\n500,2,1\n1000,9,2\n1500,1,4\n2000,3,7\n"
    assert refused(one_cell, cell_depth="8 m") == ("load.goes_back", "line 5")


def test_gauges_measure_the_base_in_the_lower_cells_stage(run):
    analysis = run(two_stages(), **TWO_LEVELS)
    gauges, (base,) = analysis.result.gauges, analysis.result.base
    assert [level.force_kn for level in gauges.levels] == [(250, 500, 750, 1000), (125, 250, 375, 500)]
    assert (base.source, base.steps[-1].share) == ("gauges", 0.25) and render_html(LOAD.report(analysis))


def test_two_cells_recover_the_solvers_head_down_curve(tmp_path):
    (tmp_path / "log.csv").write_text("depth (m),N\n0,2\n15,20\n30,40\n")
    test = {"cell_depth": "27 m", "upper_cell_depth": "18 m", "axial_stiffness": "24 GN", "spt": "log.csv"}
    file, base_kpa = simulated(tmp_path, "O", test, {"steps": 30, "family": "exponential"})
    analysis = analyse(file)
    setting = analysis.setting
    pile = springs_of(setting, setting.slices(100), np.zeros((1, DIMENSIONS)), FAMILIES["exponential"], plain=True)
    whole, (load, moved) = pile.down(end_movements(100, 300), from_head=True), analysis.curve
    truth = Places(whole.movement_mm[-1], moved[1:])(whole.force_kn[-1])[0]
    assert 0.8 < load[1] / truth[0] < 1 and load[5:] == pytest.approx(truth[4:], rel=0.02)
    low, high = analysis.result.base[0].steps[-1].interval_kpa
    assert low < base_kpa < high and "Each length" in render_html(LOAD.report(analysis))


def test_a_gauged_pile_informs_its_neighbours(tmp_path):
    """The site's bases are twice as strong as the SPT suggests, and its shafts weaker."""
    plan, known = {"base": 2, "shaft": 0.7, "cycles": ["9 MN"], "family": "power"}, {"axial_stiffness": "24 GN"}
    depths = {f"GL{n}": f"{depth} m" for n, depth in enumerate((29.5, 24, 16, 8), 1)}
    gauged, _ = simulated(tmp_path, "G", known | {"gauge_depths": depths}, plan, position=["0 m", "0 m"])
    near, truth = simulated(tmp_path, "N", known, plan, position=["20 m", "0 m"], length="31 m")
    far, _ = simulated(tmp_path, "F", known, plan, position=["900 m", "0 m"])
    batch = check_site(LOAD, [gauged, near, far])
    assert [each.result.base[0].learnt_from for each in batch.answers] == [(), ("G",), ()]
    alone, informed = check(near), batch.answers[1].result
    errors = [abs(result.base[0].steps[-1].base_kpa / truth - 1) for result in (alone, informed)]
    assert errors[1] < errors[0] / 2 and informed.verdict == alone.verdict
    assert "load.curve_says_little" in alone.codes and learn_site([near, far]) is None
    assert "gauges of G" in render_html(LOAD.site.report(batch.review))


def test_a_loggers_record_is_thinned_for_the_report(run):
    minutes = np.arange(3000)
    table = pd.DataFrame(
        {"time (min)": minutes, "load (kN)": np.ceil(minutes / 500) * 500, "settlement (mm)": minutes / 300}
    )
    rows = record.readings_table(run(table.to_csv(index=False))).rows
    assert len(rows) <= record.MOST_READINGS and {"1", "500", "501", "2999"} <= {row[1] for row in rows}
