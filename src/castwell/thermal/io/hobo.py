"""The headings of Onset's HOBO loggers. Their exports are ordinary tables but for these."""

import re
from typing import NamedTuple

# HOBOware: Temp, °F (LGR S/N: 10173910, SEN S/N: 10173910, LBL: W1 0.5 m), or T-Type for a thermocouple.
_HOBOWARE = re.compile(
    r"(?:.{0,30}\btemp(?:erature)?\.?|[a-z]-type)[,;]? ?[°*]?(?P<unit>[cf]) \(lgr s/n: ?(?P<logger>\w+)"
    r"(?:[,;] sen s/n: ?(?P<sensor>[\w-]+))?(?:[,;] lbl: ?(?P<label>.*))?\)",
    re.IGNORECASE,
)
# HOBOconnect: Ch: 1 - Temperature (°C)
_HOBOCONNECT = re.compile(r"ch: ?(?P<channel>\d+) - temperature \(°(?P<unit>[cf]) ?\)", re.IGNORECASE)


class Channel(NamedTuple):
    """A temperature channel. ``names`` are those that a table of sensors may know it by, the most exact first."""

    unit: str
    label: str
    names: tuple[str, ...]


def read_heading(heading: str) -> Channel | None:
    """None for a heading that is no HOBO's, or is of humidity, a dew point or an event."""
    if found := _HOBOWARE.fullmatch(heading):
        label, logger = found["label"] or "", found["logger"]
        names = (f"{logger}-{label}" * bool(label), label, found["sensor"], logger)
        return Channel(f"deg{found['unit'].upper()}", label, tuple(filter(None, names)))
    if found := _HOBOCONNECT.fullmatch(heading):
        return Channel(f"deg{found['unit'].upper()}", f"sensor {found['channel']}", ())
    return None
