"""Reports of chosen piles, the firm's own text and specifications, and what a client may read."""

import base64
import html
import re
from datetime import date

import pytest

from castwell.core.errors import InputError
from castwell.site import History, Selection, check_job, issue_reports, write_reports
from castwell.site.job.paths import open_paths
from castwell.site.report.issuing import HTML, issued_folder
from castwell.site.report.selection import chosen, next_of
from castwell.site.report.specification import specification_table

SIGNED = {"author": "Ann", "checker": "Bo", "details": "none"}
SCHEDULE = """pile,diameter (mm),length (m),zone,cast
A1,900,10.5,North,2026-03-02
A2,900,12,South,2026-03-02
A3,1500,13.5,South,2026-03-03
"""


def words(page):
    """All that a reader sees, with the text of the plots."""

    text = page.read_text("utf-8")
    plots = [base64.b64decode(each).decode() for each in re.findall(r"svg\+xml;base64,([^\"]+)", text)]
    plain = re.sub(r"<style.*?</style>|<metadata.*?</metadata>|<[^>]+>", " ", " ".join([text, *plots]), flags=re.DOTALL)
    return " ".join(html.unescape(plain).split())


@pytest.fixture
def zoned(job):
    (job / "schedule.csv").write_text(SCHEDULE)
    return job


def test_piles_are_chosen_by_name_day_and_zone(zoned):
    site = check_job(zoned)
    for selection, expected in (
        (Selection(piles=("a3", "A1")), ["A1", "A3"]),
        (Selection(day=date(2026, 3, 2)), ["A1", "A2"]),
        (Selection(zone="south"), ["A2", "A3"]),
        (Selection(zone="South", day=date(2026, 3, 2)), ["A2"]),
    ):
        assert chosen(site, selection).piles == [site.pile(name) for name in expected]
    with pytest.raises(InputError) as refused:
        chosen(site, Selection(zone="East"))
    assert refused.value.code == "issue.nothing_chosen"


def test_a_refused_pile_is_left_out_of_no_report_that_it_may_belong_in(zoned):
    (zoned / "A3.toml").write_text('diameter = "big"')
    site = check_job(zoned)
    reports = (chosen(site, each) for each in (Selection(zone="North"), Selection(zone="South", day=date(2026, 3, 2))))
    assert [[pile.pile for pile in report.piles] for report in reports] == [["A1"], ["A2", "A3"]]


def test_each_report_has_its_number_and_revisions_and_the_closing_one_sums_them_up(zoned, tmp_path):
    site, out = check_job(zoned, history=History(zoned)), tmp_path / "out"
    north, south = Selection(zone="North"), Selection(zone="South")
    made = [issue_reports(site, out, selection=each, **SIGNED) for each in (north, south)]
    made.append(issue_reports(site, out, number="1", **SIGNED))
    assert [(each.number, each.revision) for each in made] == [("1", "1"), ("2", "1"), ("1", "2")]
    revised = words(issued_folder(out, "2", "1") / HTML)
    assert "1 pile: 1 clear." in revised
    assert not re.search(r"\bA[23]\b", revised)

    (zoned / "A1.csv").write_bytes((zoned / "A3.csv").read_bytes())
    site = check_job(zoned, history=site.history)
    closing = issue_reports(site, out, selection=Selection(closing=True), **SIGNED)
    text = words(issued_folder(out, closing.revision, closing.number) / HTML)
    assert re.search(r"1 2 \S+ Zone North 1 pile: 1 clear\. 2 1 \S+ Zone South 2 piles", text)
    assert re.search(rf"A1 ● clear 1 \S {site.pile('A1').standing}", text)


@pytest.mark.parametrize(
    ("taken", "following"), [([], "1"), (["9"], "10"), (["P01"], "P02"), (["A"], "B"), (["2", "1"], "3")]
)
def test_the_next_number_is_free(taken, following):
    assert next_of(taken) == following


def test_a_firms_text_and_specification_serve_every_job(job, tmp_path, monkeypatch):
    monkeypatch.setenv("CASTWELL_HOME", str(home := tmp_path / "firm"))
    (home / "specifications").mkdir(parents=True)
    (home / "firm.toml").write_text('name = "Deep Ltd"\nlimitations = """First <b>.\n\nSecond."""')
    (home / "specifications" / "usual.toml").write_text(
        '[specification]\ntitle = "Works 4"\nclauses.echo.limits.min_length = "4.2 a"\n'
        "[echo.limits]\nmin_length = '12 m'"
    )
    (job / "job.toml").write_text('[job]\nspecification = "usual"')
    site = check_job(job)
    ((clause, _, required, worst, outcome),) = specification_table(site).rows
    assert (clause, required, "(A1)" in worst) == ("4.2 a", "at least 12.0 m", True)
    assert outcome == "Too close to tell: A1, A2. Met: A3."
    write_reports(site, tmp_path / "out", details="none")
    assert all(each in words(tmp_path / "out" / HTML) for each in ("Deep Ltd", "First <b>. Second.", "Works 4"))


def test_a_specification_that_is_missing_or_holds_no_limit_is_refused(job):
    (job / "job.toml").write_text('[job]\nspecification = "usual"')
    with pytest.raises(InputError) as missing:
        check_job(job)
    (job / "usual.toml").write_text('diameter = "1 m"\n[specification]\ntitle = "Works 4"')
    with pytest.raises(InputError) as wrong:
        check_job(job)
    assert (missing.value.code, wrong.value.code) == ("job.no_specification", "job.not_a_limit")


def test_a_us_client_reads_no_key_no_metric_unit_and_no_dead_link(example, tmp_path):
    write_reports(check_job(open_paths([example], {"units": "us"})), tmp_path)
    text, page = words(tmp_path / HTML), (tmp_path / HTML).read_text("utf-8")
    around = r".{0,60}(?:%s).{0,30}"
    assert not re.findall(around % r"`|--[a-z]|\b[a-z]+_[a-z_]+\b|\b(?:in|to|under) \w+\.toml", text)
    metric = r"(?:m|mm|m/s|m²|m³|°C|K|kN|MN|kPa|MPa|GPa|kg/m³|kJ/kg|MJ/m³|W/\(m²? K\))"
    assert not re.findall(around % rf"\d {metric}(?![\w/])|\({metric}\)", text)
    assert set(re.findall(r'href="([^"]*)"', page)) <= {f"#{each}" for each in re.findall(r' id="([^"]*)"', page)}
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]{0,9})', page))
