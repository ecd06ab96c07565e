"""The look of every figure."""

import io
import re
import warnings
from typing import Any, Literal

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

INK, MUTED, ACCENT, ALARM, DOUBT = "#1c2430", "#7b8594", "#1f6fb2", "#c0362c", "#b97800"
GOOD = "#17714b"
LINES = ("#1f6fb2", "#e08a00", "#1a9870", "#b8508f", "#56b4e9", "#8a5a2b", "#6a51a3", "#7f8c1f")
_SETTINGS: Any = {
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "castwell",  # so that the same figure gives the same bytes
    "text.color": INK,
    "text.parse_math": False,  # a wire may be called "$1"
    "axes.formatter.use_mathtext": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(linestyle=["-", "--", ":"]) * cycler(color=LINES),
    "grid.color": "#e6e9ee",
    "lines.linewidth": 1.3,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
}
styled = matplotlib.rc_context(_SETTINGS)
"""Decorates a function that draws."""


@styled
def drawn(figure: Figure, kind: Literal["png", "svg"]) -> bytes:
    """A figure as the content of a file."""
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # in a user's name for a pile or a wire
        figure.savefig(file, format=kind, dpi=150, metadata={"Software" if kind == "png" else "Date": None})
    return file.getvalue() if kind == "png" else re.sub(rb"[\x00-\x08\x0b-\x1f]", b" ", file.getvalue())


def new_figure(height_in: float) -> Figure:
    """A figure as wide as the page. It belongs to no window, so it needs no display and no closing."""
    return Figure((9.0, height_in), layout="constrained")
