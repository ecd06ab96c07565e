"""Compute every case and write docs/evidence/verification.md: python -m verification"""

from verification import page
from verification.table import CASES

page.PATH.write_text(page.render([case.compute() for case in CASES]), encoding="utf-8", newline="\n")
