from castwell.site import History, check_job, confirm, write_reports

BARS = '[structure]\nbar_count = 20\nbar_diameter = "H32"\nconcrete_strength = "C30/37"\nfactored_load = "90 MN"\n'


def steps(pile):
    return list(dict.fromkeys(step.code for each in pile.follow_ups for step in each.steps))


def test_bars_and_loads_give_a_resistance_and_move_no_verdict(job, tmp_path):
    before = check_job(job)
    (job / "job.toml").write_text(BARS)
    after = check_job(job)
    assert [(p.verdict, p.reasons, p.basis) for p in after.piles] == [
        (p.verdict, p.reasons, p.basis) for p in before.piles
    ]
    assert [len(pile.follow_ups) for pile in after.piles] == [0, 0, len(after.pile("A3").defects)]
    assert [remark.code for remark in before.pile("A3").follow_ups[0].remarks] == ["structure.no_bars"]
    said = after.pile("A3").model_dump(mode="json")["follow_ups"][0]
    assert said["resistance"]["compression_kn"]["as_built"] < said["resistance"]["compression_kn"]["design"]
    write_reports(after, tmp_path / "out", details="none")
    assert f"{said['resistance']['compression_kn']['as_built']:.0f} kN" in (
        tmp_path / "out/site-report.html"
    ).read_text("utf-8")


def test_a_schedule_gives_bars_and_a_bad_cell_stops_no_pile(job):
    rows = "A1,900,10.5,many,H25,C30/37\nA3,1500,13.5,18,#8,C30/37\n"
    (job / "schedule.csv").write_text(f"pile,diameter (mm),length (m),number of bars,bar size,mix\n{rows}")
    (job / "A2.csv").unlink()
    site = check_job(job)
    assert site.pile("A1").verdict == "clear"
    assert "schedule.cell_left_out" in [note.code for note in site.job.notes]
    found = site.pile("A3").follow_ups[0].resistance
    assert (found.bar_count, found.bar_diameter_m, found.concrete_mpa) == (18, 0.0254, 30)


def test_every_kind_of_anomaly_has_a_next_step(job):
    (job / "A1.toml").write_text('[concrete]\nvolume = "4 m3"\n')
    (job / "A2.toml").write_text('[[finding]]\nsource = "CSL"\ntop = "1 m"\n[echo.limits]\nmin_length = "15 m"\n')
    (job / "A3.toml").write_text('[[finding]]\nsource = "CSL"\ntop = "9.5 m"\n')
    assert [steps(pile) for pile in check_job(job).piles] == [
        ["next.check_the_volume"],
        ["next.dig", "echo.next_too_short"],
        ["next.core_or_log", "next.same_defect"],
    ]


def test_a_defect_that_has_been_cored_needs_no_other_core(job):
    confirm(check_job(job, history=History(job)), "A3", "neck", source="coring", top_m=9.3, bottom_m=10)
    assert "next.seen" in steps(check_job(job).pile("A3"))
