"""Names, as different people and instruments spell them, and as sentences hold them."""

import re
import unicodedata
from collections.abc import Sequence

NameKey = tuple[tuple[int, str], ...]


def legible(text: str) -> str:
    """``text`` with "?" for each byte of a file's name that was not Unicode."""
    return text.encode(errors="replace").decode()


def capitalised(text: object) -> str:
    """Unlike `str.capitalize`, this leaves the other letters as they are."""
    return str(text)[:1].upper() + str(text)[1:]


def listed(names: Sequence[str], most: int = 30) -> str:
    first = ", ".join(names[:most])
    return f"{first} and {len(names) - most} more" if len(names) > most else first


def name_key(name: str) -> NameKey:
    """The words and numbers of a name. ``P-001``, ``p1`` and ``P 01`` share a key, and ``P2`` sorts before ``P10``."""
    parts = re.findall(r"[0-9]{1,18}|[^\W\d_]+", unicodedata.normalize("NFKC", name).casefold())
    return tuple((int(part), "") if part.isascii() and part.isdigit() else (-1, part) for part in parts)
