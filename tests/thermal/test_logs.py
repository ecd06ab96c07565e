from datetime import datetime, time
from pathlib import Path

import pytest
import xlsxwriter

from castwell.core.errors import InputError
from castwell.core.pile import pile_file_from
from castwell.thermal.config import Thermal
from castwell.thermal.logs.concreting import claims
from castwell.thermal.logs.records import read_records

TRUCKS = """Truck No,Volume (m3),Start,Finish,Concrete temp (°C),Depth to concrete (m)
A7,6,22:50,23:10,21,7.1
B2,6,23:30,23:55,23,2.1
C9,3,00:10,00:25,,0
Total,15,,,,
"""


def records(folder, text=None, name="P1 pour.csv", key="concreting_log", thermal=(), **pile):
    if text is not None:
        (folder / name).write_text(text, "utf-8")
    data = {"diameter": "1200 mm", "length": "12 m", "cast": datetime(2026, 3, 3, 0, 30)} | pile
    data["thermal"] = {"readings": "P1.csv", "cover": "100 mm", key: name, **dict(thermal)}
    file = pile_file_from(data, folder / "P1.toml")
    return read_records(file.section("thermal", Thermal), file.pile)


def test_trucks_are_read_across_midnight_and_give_the_volume(tmp_path):
    pile, known, said = records(tmp_path, TRUCKS)
    assert [(t.label, t.volume_m3, t.placing_c, t.top_m) for t in known.trucks] == [
        ("A7", 6, 21, 7.1),
        ("B2", 6, 23, 2.1),
        ("C9", 3, None, 0),
    ]
    assert [truck.placed_h for truck in known.trucks] == pytest.approx([1.25, 0.5, 0])
    assert (pile.concrete.volume_m3, [each.code for each in said]) == (15, ["thermal.volume_from_log"])


@pytest.mark.parametrize(
    "text",
    [
        "load;cumulative volume (m3);time\n1;6,0;11:10 pm\n2;12,0;11:55 PM\n3;15,0;12:25 am\n",
        "ticket,qty (m3),returned (m3),end\n3,8,5,2026-03-03 00:25\n2,6,,2026-03-02 23:55\n1,6,,2026-03-02 23:10\n",
        "pile,truck,volume (m3),time\nP2,1,7,2100\nP1,2,6,2310\n,3,6,2355\n,4,0,0005\n,5,3,0025\n",
        "truck,volume (m3),time\n1,6,11:10\n2,6,11:55\n3,3,12:25\n",
        "truck,volume (m3),time\n1,6,12:10\n2,6,12:55\n3,3,1:25\n",
        "truck,volume (m3),time\n1,6,46083.965278\n2,6,46083.996528\n3,3,46084.017361\n",
        "truck,volume (m3),time\n1,6,0.965278\n2,6,0.996528\n3,3,0.017361\n",
    ],
)
def test_other_ways_to_write_the_log_agree(tmp_path, text):
    _, known, said = records(tmp_path, text)
    found = [value for truck in known.trucks for value in (truck.volume_m3, truck.placed_h)]
    assert found == pytest.approx([6, 1.25, 6, 0.5, 3, 0], abs=1e-4)
    assert [each.code for each in said] == ["thermal.volume_from_log"]


@pytest.mark.parametrize("soundings", [(7.1, 2.1, -0.6), (-7.1, -2.1, 0.6)])
def test_soundings_may_count_either_way_and_pass_the_head(tmp_path, soundings):
    text = "truck,volume (m3),sounding (m)\n1,6,{}\n2,6,{}\n3,3,{}\n".format(*soundings)
    assert [truck.top_m for truck in records(tmp_path, text)[1].trucks] == [7.1, 2.1, 0]


def test_a_workbook_in_us_units_is_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "log.xlsx") as book:
        sheet, clock = book.add_worksheet(), book.add_format({"num_format": "h:mm"})
        sheet.write_row(0, 0, ["Drilled shaft concrete placement log"])
        sheet.write_row(2, 0, ["Truck", "Volume (cy)", "Temp (°F)", "Time"])
        for row, minute in enumerate((5, 35), 3):
            sheet.write_row(row, 0, [row, 10, 77])
            sheet.write_datetime(row, 3, time(0, minute), clock)
    first, _ = records(tmp_path, name="log.xlsx")[1].trucks
    assert (first.volume_m3, first.placing_c, first.placed_h) == pytest.approx((7.6455, 25, 0.5), abs=1e-3)


def test_the_log_is_held_against_the_pile(tmp_path):
    def doubts(*arguments, **keys):
        return [each.code for each in records(tmp_path, *arguments, **keys)[2] if each.weight == "doubt"]

    trucks = records(tmp_path, TRUCKS, concrete={"volume": "14 m3"})[1].trucks
    assert [truck.volume_m3 for truck in trucks] == [6, 6, 2]
    assert doubts(TRUCKS, concrete={"volume": "17 m3"}) == ["thermal.log_short"]
    assert doubts(TRUCKS.replace("7.1", "9.5")) == ["thermal.rose_too_fast"]


@pytest.mark.parametrize(
    ("text", "code", "place"),
    [
        (TRUCKS.replace("B2,6", "B2,"), "truck_volume", "line 3"),
        (TRUCKS.replace("B2,6", "B2,6000"), "truck_volume", "line 3"),
        (TRUCKS.replace("23:55", "late"), "truck_time", "line 3"),
        (TRUCKS.replace(",21,", ",70,"), "truck_temperature", "line 2"),
        ("truck,time\n1,14:00\n", "no_trucks", None),
        ("pile,truck,volume (m3)\nP2,1,7\n", "anothers_log", None),
    ],
)
def test_a_bad_log_is_refused_at_its_line(tmp_path, text, code, place):
    with pytest.raises(InputError) as refused:
        records(tmp_path, text)
    assert (refused.value.code, refused.value.place, Path(refused.value.path).name) == (
        f"thermal.{code}",
        place,
        "P1 pour.csv",
    )


@pytest.mark.parametrize(
    ("name", "text", "claimed"),
    [
        ("P1.csv", TRUCKS, True),
        ("P1 concreting.csv", "truck,volume (m3)\n1,8\n", True),
        ("P1 delivery tickets.csv", "ticket,volume (m3),time\n1,8,14:00\n", False),
        ("pour schedule.csv", "pile,diameter (mm),volume (m3)\nP1,900,8\n", False),
        ("P1 pour.csv", "\0\1", False),
    ],
)
def test_only_a_concreting_log_is_claimed(tmp_path, name, text, claimed):
    (tmp_path / name).write_text(text, "utf-8")
    assert claims(tmp_path / name, {}) == claimed
