"""The look of every figure."""

import io
import logging
import re
import warnings
from contextlib import suppress
from functools import cache
from typing import Any, Literal

import matplotlib
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from castwell.core.messages import NO_FONT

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
    """A figure as the content of a file. An SVG holds its text as text, and whatever shows it finds the fonts."""
    file = io.BytesIO()
    if kind == "png":
        _add_fonts(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # `_family_with` has said so, once
        _lay_out(figure)
        figure.savefig(file, format=kind, dpi=150, metadata={"Software" if kind == "png" else "Date": None})
    return file.getvalue() if kind == "png" else re.sub(rb"[\x00-\x08\x0b-\x1f]", b" ", file.getvalue())


def _add_fonts(figure: Figure) -> None:
    """A pile or a wire may be named in a script that the usual font lacks, such as Chinese or Thai."""
    for text in figure.findobj(Text):
        if letters := [letter for letter in text.get_text() if not letter.isascii() and letter.isprintable()]:
            families = [*text.get_fontfamily(), *filter(None, map(_family_with, letters))]
            text.set_fontfamily(list(dict.fromkeys(families)))


@cache
def _family_with(letter: str) -> str | None:
    """An installed font that has this letter: the usual one, or else a plain one without serifs if there is any."""
    fonts = [font for font in fontManager.ttflist if not font.name.startswith("Last Resort")]  # which has only boxes
    fonts.sort(key=lambda f: (f.name != "DejaVu Sans", f.weight != 400, "Sans" not in f.name, len(f.name), f.name))
    for font in fonts:
        if ord(letter) in _letters_of(font.fname):
            return font.name
    logging.getLogger("castwell").warning(NO_FONT(letter=letter))
    return None


@cache
def _letters_of(font_file: str) -> frozenset[int]:
    with suppress(OSError, RuntimeError):  # it was removed or damaged after matplotlib listed it
        return frozenset(FT2Font(font_file).get_charmap())
    return frozenset()


def _lay_out(figure: Figure) -> None:
    """Left to `savefig`, this would draw the whole figure once more."""
    if engine := figure.get_layout_engine():
        FigureCanvasSVG(figure)
        engine.execute(figure)
        figure.set_layout_engine(None)


def new_figure(height_in: float, *, laid_out: bool = True) -> Figure:
    """A figure as wide as the page. It belongs to no window, so it needs no display and no closing.

    One that is not ``laid_out`` to fit its labels keeps the margins that it is given, and draws far faster.
    """
    return Figure((9.0, height_in), dpi=72, layout="constrained" if laid_out else None)
