"""Pieces of a schedule's headings, as regular expressions, for the ``names`` of a key."""

PILE = "(?:(?:pile|shaft) )?"
DESIGN = "(?:design|nominal|plan|planned|scheduled)"
BUILT = "(?:as built|as constructed|actual|constructed|installed)"
POURED = "(?:cast|casting|pour|poured|concreted|concreting|concrete)"
LEVEL = "(?:level|elevation|elev|el|rl)"
DIAMETER = "(?:dia(?:m|meter)?|[ø⌀∅])"
MOST = "(?:max(?:imum)?|allow(?:able|ed)|permi(?:ssible|tted)|limiting)"
LEAST = "(?:min(?:imum)?|least|required)"
AS_A_VOLUME = tuple(
    rf"(?:{name})(?=[\W_]*(?:m3|m³|yd|cy))"
    for name in (
        f"{BUILT} (?:concrete|vol)(?: volume)?|(?:concrete )?(?:vol(?:ume)? )?(?:placed|poured|used)",
        "concrete|vol",
    )
)
"""Headings that are the volume placed only if a volume's unit follows."""


def qualified(how: str, what: str) -> tuple[str, str]:
    """Headings such as "design pile length" and "length, design"."""
    return f"{how} {PILE}{what}", f"{PILE}{what} {how}"


def limit_on(what: str, bound: str = MOST) -> tuple[str, ...]:
    """Headings such as "allowable settlement" and "settlement limit"."""
    return *qualified(bound, what), f"{what} (?:limit|criterion)"
