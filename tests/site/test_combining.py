from itertools import product
from pathlib import Path

import pytest

from castwell.core.errors import InputError
from castwell.core.pile import pile_file_from
from castwell.core.reasons import doubt, fault
from castwell.core.result import Finding, Provenance, Result, Unseen
from castwell.site import check_job
from castwell.site.job.job import Entry
from castwell.site.record.journal import Journal
from castwell.site.verdict.combining import Evidence, judge


def result(method, verdict, neck=None, unseen=None, head_m=0):
    return Result(
        pile="P",
        method=method,
        messages={"anomaly": [fault("toy.fault", "")()], "inconclusive": [doubt("toy.doubt", "")()], "clear": []}[
            verdict
        ],
        summary="",
        defects=[Finding(kind="neck", top_m=neck, bottom_m=neck + 0.5)] if neck else [],
        unseen=[Unseen(top_m=unseen[0], bottom_m=unseen[1], why="no sensor")] if unseen else [],
        head_m=head_m,
        provenance=Provenance(inputs={}),
    )


def combined(*results, **refused):
    file = pile_file_from({"diameter": "1 m", "length": "20 m"}, Path("P.toml"))
    evidence = Evidence(Entry("P", file.path, file=file), {each.method: each for each in results} | refused)
    return judge(evidence, Journal().of("P"))


def test_no_clear_hides_another_tests_anomaly_or_doubt():
    order = ["clear", "inconclusive", "anomaly"]
    for verdicts in product(order, repeat=3):
        pile = combined(*map(result, ("thermal", "echo", "load"), verdicts))
        assert pile.verdict == max(verdicts, key=order.index)
    assert combined(result("thermal", "clear"), echo=InputError("no")).verdict == "inconclusive"
    assert (combined().verdict, combined().standing) == ("inconclusive", "untested")


@pytest.mark.parametrize(
    ("echo", "words"),
    [
        (result("echo", "anomaly", neck=6.3), "The echo test confirms it, with a neck at 6.3 to 6.8 m."),
        (result("echo", "anomaly", neck=4.2, head_m=1.8), "The echo test confirms it, with a neck at 6.0 to 6.5 m."),
        (result("echo", "anomaly", neck=4.2), "The echo test shows nothing there, which doesn't clear it"),
        (result("echo", "clear"), "The echo test shows nothing there, which doesn't clear it"),
        (result("echo", "inconclusive", unseen=(5, 20)), "The echo test could not see that depth"),
    ],
)
def test_agreement_is_judged_on_one_axis(echo, words):
    pile = combined(result("thermal", "anomaly", neck=6.0), echo)
    assert pile.agreement[0].startswith(f"The thermal test shows a neck at 6.0 to 6.5 m. {words}")
    assert pile.defects[0].agrees == (("echo",) if "confirms" in words else ())


def test_a_depth_is_unseen_only_if_no_test_saw_it():
    pile = combined(result("thermal", "clear", unseen=(15, 20)), result("echo", "clear", unseen=(17, 19), head_m=1))
    assert [(part.top_m, part.bottom_m) for part in pile.unseen] == [(18, 20)]


def test_a_finding_from_elsewhere_counts(job):
    table = (
        "Pile;Source;From (ft);To (ft);Shows;Note\na1;coring;10;12;defect;gravel\nA2;rig log;5;;remark;pump stopped\n"
    )
    (job / "Findings.csv").write_text(table)
    first, second, _ = check_job(job).piles
    assert (first.verdict, first.reasons[0]) == ("anomaly", "Coring: defect at 3.0 to 3.7 m (gravel).")
    assert (second.verdict, second.marks[-1].text) == ("clear", "pump stopped")


def test_two_spellings_of_one_source_do_not_confirm_each_other(job):
    rows = "A1,sonic logging,4,defect\nA1,Sonic logging,4.2,defect\n"
    (job / "findings.csv").write_text(f"pile,source,top (m),shows\n{rows}")
    pile = check_job(job).pile("A1")
    assert ([defect.agrees for defect in pile.defects], pile.agreement[0].count("confirms")) == ([(), ()], 0)


def test_a_barrette_needs_the_places_of_its_wires_but_its_echo_is_read(example):
    (example / "P101.toml").write_text('width = "2.8 m"\nthickness = "0.8 m"\nconcrete.volume = "25 m3"')
    pile = check_job(example).pile("P101")
    assert (pile.verdict, list(pile.refused), list(pile.tests)) == ("inconclusive", ["thermal"], ["echo"])
    assert "positions" in pile.refused["thermal"]


def test_a_fault_in_one_check_costs_no_other_pile_its_result(job, monkeypatch, caplog, castwell):
    from castwell.echo import checking

    whole = checking.analyse_recording
    monkeypatch.setattr(
        checking, "analyse_recording", lambda pile, *a, **k: 1 / 0 if pile.name == "A1" else whole(pile, *a, **k)
    )
    site = check_job(job)
    assert [pile.verdict for pile in site.piles] == ["inconclusive", "clear", "anomaly"]
    assert (site.refusals, "1 / 0 if pile.name" in caplog.text, castwell("check", job)[0]) == ([], True, 1)
