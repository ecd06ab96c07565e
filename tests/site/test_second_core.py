"""The process that works beside the command's own."""

import os
import time
from dataclasses import replace

import pytest

from castwell.core.errors import InputError
from castwell.core.files import read_bytes
from castwell.site import check_job, open_job
from castwell.site.editing.new_job import EXAMPLE
from castwell.site.verdict.batch import Pace
from castwell.site.verdict.second_core import SecondCore


@pytest.fixture(scope="module")
def core():
    core = SecondCore()
    yield core
    core.close()


def test_shared_work_comes_in_order_and_each_process_does_its_end(core, tmp_path):
    def work(number):
        """The first task lasts until the last is done, so neither process can do them all."""
        (tmp_path / str(number)).touch(exist_ok=False)
        while number == 0 and not (tmp_path / "5").exists():
            time.sleep(0.01)
        return number, os.getpid()

    numbers, processes = zip(*core.share(work, [(number,) for number in range(6)]), strict=True)
    assert numbers == (0, 1, 2, 3, 4, 5) and processes[0] == os.getpid() != processes[-1]


def test_a_refusal_comes_back_as_it_was_raised(core, tmp_path):
    with pytest.raises(InputError) as refusal:
        core.begin(read_bytes, tmp_path, 1)()
    assert refusal.value.path == tmp_path


def test_a_pour_gets_the_same_result_there(core):
    job = open_job(EXAMPLE)
    job = replace(job, entries=[job.entry("P101")])
    here, there = (check_job(job, pace=Pace(second_core=each)) for each in (None, core))
    assert [pour.result for pour in there.slabs] == [pour.result for pour in here.slabs] != []
