"""What a report is made of. Blocks hold plain text, never markup, so any renderer can take them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from castwell.core.result import Provenance

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SIGNS = {"anomaly": "▲", "inconclusive": "◆", "clear": "●", "untested": "○", "fail": "▲", "marginal": "◆", "pass": "●"}
"""A shape for each verdict, so that colour is never the only signal."""


@dataclass(frozen=True)
class Heading:
    """What follows a ``general`` one is the same for every test, so a report of many leaves it out."""

    text: str
    general: bool = False


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Banner:
    """A verdict, with its sentence and its reasons."""

    verdict: str
    summary: str
    reasons: Sequence[str] = ()


@dataclass(frozen=True)
class Table:
    """Without a header, each row is a name and its value. A cell that is a verdict is shown in its colour.

    ``links`` gives where a row's first cell leads: "#" and a `Page`'s anchor.
    """

    rows: Sequence[Sequence[str]]
    header: Sequence[str] = ()
    links: Sequence[str | None] = ()


@dataclass(frozen=True)
class Plot:
    figure: "Figure"
    caption: str


@dataclass(frozen=True)
class Picture:
    """A plot that has been drawn to a PNG or SVG file."""

    file: str
    caption: str


@dataclass(frozen=True)
class Page:
    """A main heading, which starts a new page unless it ``runs_on``. Levels 1 and 2 are in the contents."""

    title: str
    subtitle: str = ""
    anchor: str = ""
    level: int = 1
    runs_on: bool = False


@dataclass(frozen=True)
class Contents:
    """The place for the table of contents."""


@dataclass(frozen=True)
class Signatures:
    """A place to sign for each role, with the signer's name if it is known."""

    signers: Sequence[Sequence[str]]


Block = Heading | Text | Bullets | Banner | Table | Plot | Picture | Page | Contents | Signatures


@dataclass(frozen=True)
class Report:
    """``logo`` is a PNG file. ``footer`` stands on each page."""

    title: str
    subtitle: str
    blocks: Sequence[Block]
    firm: str = ""
    logo: str = ""
    footer: str = ""

    def listed(self) -> list[Page]:
        """The headings that the contents and the bookmarks give."""
        return [block for block in self.blocks if isinstance(block, Page) and block.level in (1, 2)]


def provenance_rows(provenance: Provenance) -> list[tuple[str, str]]:
    """The rows that let a reader tell exactly what a result was made from."""
    files = [(name, f"SHA-256 {digest}") for name, digest in provenance.inputs.items()]
    model = [("Model", provenance.model)] if provenance.model else []
    return [*files, ("Program", f"castwell {provenance.castwell}"), *model]
