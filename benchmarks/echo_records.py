"""What castwell reads in the public records of echopile, whose piles' sizes are unknown.

uv run python benchmarks/echo_records.py
"""

from pathlib import Path

from castwell import echo
from castwell.core.errors import InputError
from castwell.core.pile import pile_file_from

RECORDS = Path(__file__).resolve().parents[2] / "shared" / "data" / "echo"
DIAMETERS = (0.3, 0.45, 0.6, 0.9, 1.2)
TRIED = {"A_9*": (12.4, DIAMETERS), "*.snc": (5.86, DIAMETERS), "ZBL*": (15, [0.6]), "signal*": (10, [0.6])}


def reading(path, diameter, length):
    keys = {"diameter": f"{diameter} m", "length": f"{length} m", "echo": {"readings": path}}
    try:
        result = echo.check(pile_file_from(keys, path))
    except InputError as error:
        return f"refused ({error.code})"
    toe = f"toe at {result.toe_ms:.2f} ms" if result.toe_ms else "no toe"
    others = [f"possible {neck}" for neck in result.suspects]
    codes = [each.code for each in result.weighing("fault", "doubt") if each.code != "echo.possible_neck"]
    return "; ".join([result.verdict, toe, *others, *codes])


if __name__ == "__main__":
    for pattern, (length, diameters) in TRIED.items():
        path = next(RECORDS.glob(pattern))
        print(f"{path.name}, taken as {length} m long")
        for diameter in diameters:
            print(f"  {diameter} m across: {reading(path, diameter, length)}")
