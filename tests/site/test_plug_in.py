"""A pile method from one module outside castwell goes all the way through a job."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import pypdf
import pytest
from python_calamine import CalamineWorkbook

from castwell.core.descriptions import Description, OneOrMany, RelativePath
from castwell.core.keys import key
from castwell.core.limits import Limit, limit_reasons
from castwell.core.pile import Test
from castwell.core.pile.headings import limit_on
from castwell.core.reasons import fault, scope
from castwell.core.result import Finding, Provenance, Result, digests
from castwell.core.tables import Column, read_table
from castwell.core.units import Length
from castwell.methods import METHODS
from castwell.report.blocks import Banner, Report
from castwell.report.method import Columns, Files, Integrity, Method
from castwell.site import History, check_job, register, write_reports

NARROW = fault("caliper.narrow", "The bore is {bore_m:small} wide at {depth_m:length}.")
LOGGED = scope("caliper.scope", "The bore was logged from {depths_m:length}.")


class CaliperLimits(Description):
    most_m: Length | None = key("max_bore", "Widest bore allowed", kind="small", names=limit_on("bore"))


class Caliper(Test):
    readings: Annotated[tuple[RelativePath, ...], OneOrMany] = key("readings", "Readings", ..., only_shows=True)
    limits: CaliperLimits = CaliperLimits.model_validate({})

    def files(self):
        return list(self.readings)


class CaliperResult(Result[Finding]):
    method: str = "caliper"
    widest_m: float


@dataclass
class CaliperAnalysis:
    result: CaliperResult


def analyse(file):
    test = file.section("caliper", Caliper)
    table = read_table(test.readings[0], [Column("depth", "number", unit="m"), Column("bore", "number", unit="m")])
    depth, bore, most = table.numbers["depth"], table.numbers["bore"], test.limits.most_m
    necks = [(z, width) for z, width in zip(depth, bore, strict=True) if width < 0.9 * file.pile.diameter_m]
    limits = [Limit(name="widest bore", kind="small", limit=most, value=bore.max())] if most else []
    said = [
        *(NARROW(depth_m=z, bore_m=width) for z, width in necks),
        *limit_reasons(limits),
        LOGGED(depths_m=depth[[0, -1]]),
    ]
    found = {"defects": [Finding(kind="neck", top_m=z, bottom_m=z) for z, _ in necks], "widest_m": bore.max()}
    inputs = Provenance(inputs=digests(test.files()))
    return CaliperAnalysis(
        CaliperResult(
            pile=file.pile.name,
            summary="The bore was logged.",
            messages=said,
            limits=limits,
            provenance=inputs,
            **found,
        )
    )


def claims(path: Path, renames) -> bool:
    return path.read_bytes().startswith(b"depth (m),bore")


CALIPER = Method(
    name="caliper",
    about="Caliper log. Arms measure the open bore.",
    config=Caliper,
    result=CaliperResult,
    files=Files(claims),
    analyse=analyse,
    report=lambda a: Report(
        f"Pile {a.result.pile}", "Caliper log", [Banner(a.result.verdict, "The arms have spoken.")]
    ),
    integrity=Integrity("a bore may close after it is logged"),
    workbook=[Columns([("Widest bore", "small")], lambda result: [(result.widest_m,)])],
)


@pytest.fixture
def caliper_job(job):
    register(CALIPER)
    (job / "schedule.csv").write_text(
        "pile,d (mm),l (m),Max bore (mm)\nA1,900,10.5,950\nA2,900,12,950\nA3,1500,13.5,\n"
    )
    for name, rows in {"A1": "0,910\n10,920", "A2": "0,910\n11,990", "A3": "0,1500\n9.5,1200"}.items():
        (job / f"{name} arms.csv").write_text(f"depth (m),bore (mm)\n{rows}\n")
    yield job
    del METHODS["caliper"]


def test_it_is_matched_judged_recorded_and_reported(caliper_job, tmp_path):
    site = check_job(caliper_job, history=History(caliper_job))
    assert [(pile.verdict, list(pile.tests)) for pile in site.piles] == [
        (verdict, ["echo", "caliper"]) for verdict in ("clear", "anomaly", "anomaly")
    ]
    assert ("caliper", ("echo",)) in {(defect.source, defect.agrees) for defect in site.pile("A3").defects}
    again = check_job(caliper_job, history=History(caliper_job))
    assert (again.batches["caliper"].analysed, again.piles) == (0, site.piles)
    write_reports(site, tmp_path)
    text = " ".join(
        " ".join(page.extract_text().split()) for page in pypdf.PdfReader(tmp_path / "site-report.pdf").pages
    )
    assert all(words in text for words in ("logged from 0.0 to 10.0 m", "The arms have spoken.", CALIPER.about))
    book = CalamineWorkbook.from_path(tmp_path / "site-report.xlsx")
    header, *rows = book.get_sheet_by_name("Caliper", load_merged_cells=False).to_python()
    assert [row[header.index("Widest bore (mm)")] for row in rows] == [920, 990, 1500]
    (caliper_job / "A2 arms.csv").unlink()
    assert "record.bad_test_stands" in check_job(caliper_job).pile("A2").codes


def test_the_jobs_command_gives_its_result(caliper_job, castwell):
    piles = json.loads(castwell("check", caliper_job, "--json")[1])
    assert [pile["tests"]["caliper"]["widest_m"] for pile in piles] == [0.92, 0.99, 1.5]
