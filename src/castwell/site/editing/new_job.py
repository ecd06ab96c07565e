"""A new job's folder: a template to fill in, or the example."""

from pathlib import Path

from castwell.core.display import System, label, showing
from castwell.core.files import write_atomically
from castwell.site import messages
from castwell.site.job.config import HISTORY_FILE
from castwell.site.job.content import DOCUMENT
from castwell.site.job.folder import tables_named

EXAMPLE = Path(__file__).parents[1] / "example"
_TEMPLATE = Path(__file__).parents[1] / "template"
_SAMPLES = {  # in SI units, then in US units
    "cement": ("380 kg/m3", "650 lb/yd3"),
    "placing": ("21 degC", "70 degF"),
    "cover": ("100 mm", "4.0 in"),
    "least_cover": ("50 mm", "2 in"),
    "hottest": ("70 degC", "158 degF"),
    "working": ("3000 kN", "700 kip"),
    "proof": ("4500 kN", "1050 kip"),
    "settlement": ("10 mm", "0.4 in"),
    "diameter": ("1200 mm", "48.0 in"),
    "length": ("18 m", "60 ft"),
    "top": ("6.0 m", "20 ft"),
    "bottom": ("6.8 m", "22 ft"),
}


def write_template(folder: Path, units: System = "si") -> list[Path]:
    """A job file, a schedule and a pile file to start from. Files that exist are kept; gives those written."""
    samples = {name: pair[units == "us"] for name, pair in _SAMPLES.items()}
    files = {file.name: file.read_text("utf-8").format(**samples) for file in sorted(_TEMPLATE.glob("*.toml"))}
    top = f'units = "{units}"                    # or "{"si" if units == "us" else "us"}": how results are shown\n'
    top += '# timezone = "Europe/London"    # the site\'s, if its clocks change during a record\n\n[job]'
    files["job.toml"] = files["job.toml"].replace("[job]", top, 1)
    with showing(units):
        long, small = label("length"), label("small")
        headings = f"pile,diameter ({small}),length ({long}),cast,x ({long}),y ({long}),mix,volume ({label('volume')})"
    files["schedule.csv"] = (
        f"{headings.replace('³', '3')}\nP001,{'48,60' if units == 'us' else '1200,18'},2026-03-02 14:00,0,0,,\n"
    )
    if folder.is_dir() and tables_named(folder, "schedule"):
        del files["schedule.csv"], files["P001.toml"]
    return _write_new(folder, {name: text.encode() for name, text in files.items()})


def write_example(folder: Path) -> list[Path]:
    """Copy the example job into a folder with no data, since its files would mix with another job's."""
    names = [file.name for file in folder.iterdir()] if folder.is_dir() else []
    if any(not name.startswith((".", HISTORY_FILE)) and not DOCUMENT.search(name) for name in names):
        raise messages.NOT_EMPTY(folder)
    files = (file for file in sorted(EXAMPLE.rglob("*")) if file.is_file())
    return _write_new(folder, {file.relative_to(EXAMPLE).as_posix(): file.read_bytes() for file in files})


def _write_new(folder: Path, files: dict[str, bytes]) -> list[Path]:
    new = {folder / name: content for name, content in files.items() if not (folder / name).exists()}
    for path, content in new.items():
        write_atomically(path, content)
    return list(new)
