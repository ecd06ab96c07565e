"""The main soil or rock in a stratum's description."""

import re
from typing import Literal

Soil = Literal["rock", "gravel", "sand", "silt", "clay", "peat"]

_SOILS: dict[Soil, str] = {
    "rock": "chalk|(?:bed)?rock|[a-z]+stone|shale|granite|basalt|marl|schist|slate|gneiss|dolerite|conglomerate|"
    "dolomite|quartzite|tuff|breccia|andesite|diorite|gabbro|rhyolite|greywacke|phyllite|marble|coal",
    "gravel": "gravel|cobbles",
    "sand": "sand",
    "silt": "silt",
    "clay": "clay",
    "peat": "peat",
}


_LESSER = r"\b(?:with|of|containing|occasional|rare|some|trace)\b"


def main_soil(description: str) -> Soil | None:
    """The main soil is in the first sentence after any formation's name: in capitals, or else last.

    >>> main_soil("MERCIA MUDSTONE: Very stiff red CLAY"), main_soil("Stiff silty clay. Partings of sand")
    ('clay', 'clay')
    """
    text = re.sub(r"[(\[].*?[)\]]", " ", description[:500]).strip() or description[:500]
    parts = [part for part in re.split(r"[.;](?:\s|$)|:|\s[-–]\s", text) if part.strip()]
    first = next((n for n, part in enumerate(parts) if not _is_a_name(part, text)), len(parts) - 1)
    return next(filter(None, map(_last_named, reversed(parts[: first + 1]))), None)


def _is_a_name(part: str, text: str) -> bool:
    """Such as "MADE GROUND" before a colon or a dash, or "London Clay Formation" before anything."""
    leads = re.match(rf"\s*{re.escape(part.strip())}\s*(?::|[-–]\s)", text)
    if not (part.isupper() or part.istitle()):
        return False
    return bool(leads or re.search(r"\b(?:formation|group|member|beds|deposits)\b", part, re.IGNORECASE))


def _last_named(sentence: str) -> Soil | None:
    pattern = rf"\b(?:{'|'.join(_SOILS.values())})s?\b"
    capitals = [word for word in re.findall(pattern, sentence, re.IGNORECASE) if word.isupper()]
    main = capitals[:1] or re.findall(pattern, re.split(_LESSER, sentence.lower())[0])
    return next((kind for kind, names in _SOILS.items() if main and re.match(names, main[-1].lower())), None)
