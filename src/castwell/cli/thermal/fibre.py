"""``castwell thermal fibre``."""

import io
import math
from pathlib import Path

from castwell.cli.options import Units, bounded
from castwell.thermal import messages


def fibre(
    *paths: Path,
    length: str | None = None,
    diameter: str | None = None,
    reach: str | None = None,
    between: tuple[str, str] | None = None,
    out: Path | None = None,
    units: Units = None,
) -> int:
    """Suggest which stretches of an optical fibre run down and up the cage, from where it is warm.

    Parameters
    ----------
    paths
        A pile file; or the traces, as files, a folder or a pattern.
    length
        The pile's, such as "18 m", if there is no pile file.
    diameter
        The pile's, such as "1200 mm", if there is no pile file.
    reach
        How deep the fibre goes, if not to 0.15 m above the toe.
    between
        Two distances along the fibre, such as "40 m" "140 m", if it passes through other piles too.
    out
        A PNG file to draw them in.
    """
    from castwell.cli.show import tell
    from castwell.core.display import say, showing
    from castwell.core.files import expand, write_atomically
    from castwell.core.pile import pile_file_from, read_pile_file
    from castwell.thermal.config import Thermal
    from castwell.thermal.io import trace_files
    from castwell.thermal.processing import legs

    if out is not None and out.suffix.lower() != ".png":
        raise messages.NOT_A_PNG(None, "--out")
    if len(paths) == 1 and paths[0].suffix.lower() == ".toml":
        file = read_pile_file(paths[0])
        thermal = file.section("thermal", Thermal)
        pile, files = thermal.pile_as_tested(file.pile), thermal.files()
    elif paths and length and diameter:
        pile, files = pile_file_from({"length": length, "diameter": diameter}, Path("options")).pile, expand(paths)
    else:
        raise messages.TRACES_UNDESCRIBED()
    reach_m = pile.length_m - legs.FOOT_M if reach is None else bounded(reach, "m", "--reach", 1, pile.length_m)
    ends = [bounded(end, "m", "--between", 0, 100_000) for end in between] if between else [0, math.inf]
    with showing(units or pile.units):
        courses = legs.suggest_legs(trace_files(files) or files, reach_m, pile.diameter_m, (min(ends), max(ends)))
        if out is not None:
            from castwell.report.style import styled
            from castwell.thermal.report import figures

            styled(figures.fibre(courses).savefig)(png := io.BytesIO(), format="png", dpi=150)
            write_atomically(out, png.getvalue())
        drawing = f"See {out}." if out else "Give --out legs.png to see the fibre."
        if not any(course.legs for course in courses):
            tell(
                f"No warm zone is as long as legs of {say(reach_m, 'length')} would be. {drawing} If the fibre stops "
                "short of the toe, give --reach. Otherwise take the legs from the marks on the cable."
            )
            return 0
        print(legs.as_toml(courses))
        tell(
            f"Put these lines under [thermal]. They suppose that the fibre goes {say(reach_m, 'length', 2)} down, and "
            f"that its legs follow each other clockwise round the cage; renumber them if it crosses over. {drawing}"
        )
    return 0
