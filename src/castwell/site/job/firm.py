"""What a firm keeps for all its jobs: its own text for reports, and the specifications that it works to."""

import os
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Literal, NamedTuple

from castwell.core.descriptions import LIMIT_MB, Description, UnknownKeyError, fold_key, parse_toml, validate
from castwell.core.files import decode, read_bytes
from castwell.core.keys import key
from castwell.methods import METHODS
from castwell.site import messages
from castwell.site.job.config import POUR
from castwell.site.job.keys import Keys, flattened, is_limit, look_up, without
from castwell.site.methods import keys_for

FIRM_FILE = "firm.toml"


def firm_folder() -> Path:
    """Where this user keeps the firm's files. Set ``CASTWELL_HOME`` to share a folder with colleagues."""
    import platformdirs

    return Path(os.environ.get("CASTWELL_HOME") or platformdirs.user_config_path("castwell", appauthor=False))


def read_own(path: Path, limit_mb: int = LIMIT_MB) -> bytes:
    """A file's content. The firm's folder lies outside every job, and may be read from within the app all the same."""
    own = path.is_file() and path.resolve().is_relative_to(firm_folder().resolve())
    return path.read_bytes() if own and 0 < path.stat().st_size <= limit_mb * 1e6 else read_bytes(path, limit_mb)


def _read(path: Path) -> Keys:
    return parse_toml(decode(read_own(path), path), path)


class Firm(Description):
    """``firm.toml``. An empty line in a text starts a new paragraph."""

    format: Literal[1] = 1
    name: str | None = key("name", "The firm's name")
    """For the heading of a job that gives none."""
    logo: str | None = key("logo", "Logo")
    """A picture beside this file, for a job that gives none."""
    introduction: str = key("introduction", "Introduction", "")
    """Opens the report's scope."""
    method: str = key("method", "Method", "")
    """Opens its account of the method, as with the firm's procedure and instruments."""
    recommendations: str = key("recommendations", "Recommendations", "")
    """Follows castwell's own."""
    limitations: str = key("limitations", "Limitations", "")
    """Stands above the signatures."""


def read_firm(named: Path | None) -> Firm:
    """The file that a job names, or else the one in the firm's folder, if there is one. Its logo has its whole path."""
    path = named or firm_folder() / FIRM_FILE
    firm = validate(_read(path) if named or path.is_file() else {}, Firm, path)
    return firm.model_copy(update={"logo": str(path.parent / firm.logo)}) if firm.logo else firm


class _Citation(Description):
    format: Literal[1] = 1
    title: str
    clauses: dict[str, object] = {}  # noqa: RUF012


class Specification(NamedTuple):
    """A named set of limits. ``clauses`` give the firm's words for each, by its dotted key."""

    path: Path
    title: str
    limits: Keys
    clauses: dict[str, str]


def is_specification(keys: Keys) -> bool:
    """A slip in its table's name must not make it pass for another kind of file."""
    return look_up(keys, "specification") is not None or _misspelt(keys) is not None


def _misspelt(keys: Keys) -> str | None:
    tables = (name for name, value in without(keys, "specification").items() if isinstance(value, Mapping))
    return next((name for name in tables if get_close_matches(fold_key(name), ["specification", "spec"])), None)


def find_specification(folder: Path, name: str | None, lying_there: Iterable[Path]) -> Specification | None:
    """The one that a job names, in its own folder or the firm's; or else the one ``lying_there`` in the job's."""
    if name is None:
        if len(found := list(lying_there)) > 1:
            raise messages.TWO_SPECIFICATIONS(folder, one=found[0].name, other=found[1].name)
        return read_specification(found[0]) if found else None
    file, saved = name if name.lower().endswith(".toml") else f"{name}.toml", firm_folder() / "specifications"
    for path in (folder / file, saved / file):
        if path.is_file():
            return read_specification(path)
    raise messages.NO_SPECIFICATION(folder, name=name, saved=saved)


def read_specification(path: Path) -> Specification:
    data = _read(path)
    if misspelt := _misspelt(data):
        raise UnknownKeyError(misspelt, ["specification"]).at(path, misspelt)
    cited = validate({"specification": look_up(data, "specification") or {}}, _Citation, path, "specification")
    limits, known = without(data, "specification"), {each.path for each in keys_for(*METHODS) if is_limit(each.path)}
    clauses = {name: str(words) for name, words in flattened(cited.clauses).items()}
    for name in (*flattened(limits), *clauses):
        inside = any(name == each or name.startswith(f"{each}.") for each in known)
        if not inside and not name.startswith(f"{POUR}.limits."):
            raise messages.NOT_A_LIMIT(path, name)
    return Specification(path, cited.title, limits, clauses)
