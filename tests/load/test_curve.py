"""Steps, cycles, holds and the criteria."""

import numpy as np
import pytest

HYPERBOLA = [(s / (0.002 + s / 2500), s) for s in (0, 1, 2, 4, 7, 11, 16, 24, 36)]


def curve(result):
    return [(point.load_kn, point.settlement_mm) for point in result.curve]


def test_an_exact_hyperbola_gives_its_own_constants(run):
    found = run(HYPERBOLA).result.criteria
    assert found["chin"].load_kn == found["decourt"].load_kn == pytest.approx(2500)
    assert (found["chin"].status, found["chin"].points) == ("extrapolated", (5, 6, 7, 8))
    assert found["ten_percent"].load_kn == pytest.approx(60 / (0.002 + 60 / 2500))
    assert found["ten_percent"].status == "extrapolated"
    davisson = found["davisson"]
    assert davisson.settlement_mm == pytest.approx(davisson.load_kn / 1000 + 3.81 + 5, abs=1e-3)


def test_brinch_hansen_finds_the_peak_of_a_softening_curve(run):
    rows = [(np.sqrt(s) / (s + 20) * 2 * np.sqrt(20) * 1800, s) for s in (0, 1, 3, 5, 9, 14, 20, 30, 45, 65)]
    found = run(rows).result.criteria
    assert (found["brinch_hansen"].load_kn, found["brinch_hansen"].settlement_mm) == pytest.approx((1800, 20))
    assert found["brinch_hansen"].status == found["ten_percent"].status == "measured"


def test_de_beer_finds_a_break_and_invents_none(run):
    moved = np.array([0, 1, 2, 3, 5, 8, 12, 20, 35])
    assert run(zip(1000 * np.minimum(moved / 4, (moved / 4) ** 0.2), moved, strict=True)).result.criteria[
        "de_beer"
    ].load_kn == pytest.approx(1000)
    assert run(zip(300 * moved**0.8, moved, strict=True)).result.criteria["de_beer"].status == "not_reached"


def test_a_test_that_stopped_early_gives_no_capacity(run):
    result = run(HYPERBOLA[:5]).result
    assert all(each.load_kn is None and each.status == "not_reached" for each in result.criteria.values())
    assert result.criteria["chin"].lines[0].limit_kn == pytest.approx(2500) and "lower bound" in result.summary


def test_no_limit_is_below_what_the_pile_carried(run):
    chin = run([*HYPERBOLA, (3000, 50)], fit_points="3-8").result.criteria["chin"]
    assert chin.status == "not_reached" and "less than a load" in chin.why


def test_the_engineer_chooses_points_and_offset(run, refused):
    found = run(HYPERBOLA, fit_points={"Chin": "2-4, 8"}, davisson_offset="D/30").result.criteria
    assert (found["chin"].points, found["decourt"].points) == ((2, 3, 4, 8), (5, 6, 7, 8))
    assert found["davisson"].lines[0].intercept == 20
    assert refused(HYPERBOLA, fit_points=[7, 8, 9]) == ("load.no_such_point", "load.fit_points.chin")


def test_unloading_and_reloading_stay_out_of_the_curve(run):
    cycled = [
        *HYPERBOLA[:5],
        (700, 6.5),
        (0, 4),
        (700, 5.5),
        (HYPERBOLA[4][0], 7.3),
        *HYPERBOLA[5:],
        (900, 34),
        (0, 30),
    ]
    result = run(cycled).result
    assert curve(result) == curve(run(HYPERBOLA).result)
    assert [cycle.residual_mm for cycle in result.cycles] == [4, 30]


def test_a_pile_that_fails_on_reloading_is_seen_to_fail(run):
    result = run([(0, 0), (1000, 2), (2000, 6), (0, 3), (1000, 5), (1800, 30), (1800, 70)]).result
    assert result.criteria["ten_percent"].load_kn == 1800


def logger(rng, creep_mm=0.3):
    """Read every minute for an hour at each load, with a wandering jack and a reading on the way up."""
    rows = ["time (min),load (kN),dial 1 (mm),dial 2 (mm)", "0,0,50,20"]
    for step in range(1, 7):
        rows.append(f"{61 * step - 60},{500 * step - 250},{50 - step + 0.5},{20 + step - 0.5}")
        for minute in range(60):
            moved = step + creep_mm * np.log10(max(minute, 1))
            rows.append(
                f"{61 * step - 59 + minute},{500 * step + rng.normal(0, 8)},{50 - 1.1 * moved},{20 + 0.9 * moved}"
            )
    return "\n".join(rows)


def test_a_loggers_holds_give_one_point_each_and_their_creep(run):
    result = run(logger(np.random.default_rng(1))).result
    assert np.array(curve(result))[1:, 0] == pytest.approx(500 * np.arange(1, 7), abs=5)
    assert result.curve[-1].settlement_mm == pytest.approx(6 + 0.3 * np.log10(59), abs=1e-3)
    assert len(result.cycles) == 1 and len(result.holds) == 6
    assert result.holds[-1].creep_per_log_cycle_mm == pytest.approx(0.3, abs=1e-3)
    assert result.holds[-1].creep_mm_h == pytest.approx(0.3 * np.log10(2) * 60 / 29.5, abs=1e-3)


def test_a_constant_rate_of_penetration_has_no_holds(run):
    moved = np.linspace(0, 70, 5000)
    load = moved / (0.002 + moved / 2500) + np.random.default_rng(1).normal(0, 2, 5000) * (moved > 0)
    rows = "".join(f"{s:.3f},{q:.0f},{s:.3f}\n" for q, s in zip(load, moved, strict=True))
    result = run("time_min,load_kN,settlement_mm\n" + rows).result
    assert len(result.curve) <= 401 and len(result.cycles) == 1 and not result.holds
    assert result.criteria["davisson"].load_kn == pytest.approx(1685, rel=0.01)
    assert result.criteria["chin"].load_kn == pytest.approx(2500, rel=0.01)


def test_a_slow_jack_and_a_pump_that_cuts_in_leave_the_holds_whole(run):
    """Read every 10 s. Each change of load takes 3 minutes, and the load then saws by 1.5 % for 65."""
    rng, minutes = np.random.default_rng(1), np.arange(390) / 6
    load, moved = [0.0], [0.0]
    for level, end in [(500, 1), (1000, 2), (2000, 4), (0, 1), (1000, 3), (2000, 4.2), (2500, 6), (3000, 9), (0, 5)]:
        load += [*np.linspace(load[-1], level, 19)[1:], *level * (0.992 + 0.015 * (minutes / 9 % 1))]
        moved += [*np.linspace(moved[-1], end, 19)[1:], *end + 0.1 * minutes / 60 * (level > 0)]
    noisy = np.array(load) * rng.normal(1, 0.001, len(load))
    rows = "".join(f"{n / 6},{q:.0f},{s:.3f}\n" for n, (q, s) in enumerate(zip(noisy, moved, strict=True)))
    result = run("time_min,load_kN,settlement_mm\n" + rows).result
    assert np.array(curve(result))[:, 0] == pytest.approx([0, 500, 1000, 2000, 2500, 3000], rel=0.005)
    assert [hold.creep_mm_h for hold in result.holds] == pytest.approx([0.1] * 7, abs=0.02)


def test_a_steady_reloading_rejoins_the_curve(run):
    load = np.r_[0:2000:10, 2000:0:-10, 0:3001:10]
    assert run(zip(load, load / 400 + 0.5 * (np.arange(len(load)) > 200), strict=True)).result.largest_load_kn == 3000


LIMITS = {"proof_load": "3 MN", "max_settlement": "4 mm", "max_creep": "0.25 mm/h", "min_hold": "1 h"}


@pytest.mark.parametrize(
    ("creep_mm", "changes", "codes", "value"),
    [
        (0.3, {}, [], None),
        (0.5, {}, ["limit.breached"], 0.31),
        (0.3, {"max_settlement": "3.5 mm"}, ["limit.breached"], 3.53),
        (0.3, {"max_creep_per_log_cycle": "0.2 mm"}, ["limit.breached"], 0.3),
        (0.3, {"proof_load": "3.2 MN"}, ["load.proof_not_applied"], 2999),
        (0.3, {"min_hold": "6 h"}, ["load.hold_too_short"], 59),
        (0.3, {"max_residual_settlement": "5 mm"}, ["limit.untested"], None),
    ],
)
def test_limits(run, creep_mm, changes, codes, value):
    result = run(logger(np.random.default_rng(1), creep_mm), working_load="1.5 MN", limits=LIMITS | changes).result
    assert [each.code for each in result.weighing("fault", "doubt")] == codes
    assert next((limit.value for limit in result.limits if not limit.met), None) == (
        value and pytest.approx(value, rel=0.02)
    )


def test_only_measurements_clear_a_pile(run):
    def verdict(**limits):
        return run(HYPERBOLA, working_load="2.3 MN", limits=limits).result.verdict

    assert "load.no_limits" in run(HYPERBOLA).result.codes
    assert verdict(proof_load="2.1 MN") == "clear"
    assert verdict(proof_load="2.3 MN") == "anomaly"  # although Chin gives 2.5 MN
    assert verdict(max_settlement="50 mm") == verdict(max_creep="1 mm/h") == "inconclusive"
    assert verdict(max_settlement="30 mm") == "anomaly"  # passed already, under a smaller load


def test_settlement_at_a_load_includes_a_second_cycle_to_it(run):
    rows = [(0, 0), (1000, 2), (2010, 5), (0, 2), (1000, 4), (2005, 6.5), (3000, 9), (0, 8)]
    result = run(rows, working_load="2 MN", limits={"proof_load": "2 MN", "max_residual_settlement": "3 mm"}).result
    assert (result.working_settlement_mm, result.verdict) == (6.5, "clear")


def test_a_pile_that_went_too_far_has_not_carried_its_proof_load(run):
    result = run([(0, 0), (1000, 15), (1500, 45), (2000, 90)], limits={"proof_load": "2 MN"}).result
    assert "load.failed" in result.codes and result.limits[0].value == pytest.approx(1666.67, abs=0.01)


def test_the_top_down_construction(run, refused):
    """Both directions are straight, so the curve is too: 300 kN/mm, plus 8 m of column under the downward 200."""
    rows = "".join(f"{100 * n},{n},{-n / 2}\n" for n in range(9))
    test = {"cell_depth": "8 m", "buoyant_weight": "0 kN", "limits": {"proof_load": "1.6 MN"}}
    result = run("load (kN),up (mm),down (mm)\n" + rows, **test).result
    assert curve(result)[-1] == pytest.approx((1200, 4 + 800 * 8 / 10e3))
    assert result.verdict == "clear" and not result.base
    sunk = run("load (kN),up (mm),down (mm)\n0,0,0\n400,1,20\n800,2,100", **test).result
    assert (sunk.bidirectional.shown_kn, sunk.verdict) == (800 + 600, "inconclusive")
    shed = run("load (kN),up (mm),down (mm)\n0,0,0\n400,1,2\n800,2,5\n650,25,5", **test).result
    assert (shed.bidirectional.shown_kn, shed.verdict) == (650 + 800, "inconclusive")
    assert refused("load (kN),up (mm),down (mm)\n" + rows)[0] == "load.no_cell_depth"
