"""Every case of verification/cases.toml, and the page that is written from them."""

import numpy as np
import pytest

from verification import page
from verification.table import CASES, SOURCES

STALE = "docs/evidence/verification.md is stale. Run: python -m verification"
TEXT = page.PATH.read_text(encoding="utf-8")


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.method}: {case.name}")
def test_case(case, request):
    if case.shared:
        request.getfixturevalue("shared_data")
    found = case.compute()
    assert case.error(found) <= case.tolerance
    # Processors round differently, so the page need only be close.
    assert np.abs(found - page.recorded(TEXT, case)).max() <= case.tolerance / 10, STALE


def test_the_page_follows_the_table():
    assert page.render([page.recorded(TEXT, case) for case in CASES]) == TEXT, STALE
    assert {case.source for case in CASES} == SOURCES.keys()
