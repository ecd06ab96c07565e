"""Kernels compiled once for the CPU and kept on disk, in the user's cache folder."""

import threading
import uuid
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path

_SETTINGS: Any = numba.config
THREADS: int = _SETTINGS.NUMBA_NUM_THREADS
NEWEST_CHECKED_NUMBA = (0, 68)
"""The shortcuts in `compiled` are not public. A later numba runs without them, and only starts more slowly."""

_ONE_AT_A_TIME = threading.Lock()  # numba's cache folder is one setting for the whole process


def compiled(kernel: Callable[..., Any], *, allocates: bool = True) -> Callable[..., Any]:
    """A function compiled on its first call, which lets other threads run meanwhile.

    Numba optimises everything anew at each level of calls, so a kernel that is wrapped in another takes longer to
    compile. A kernel that ``allocates`` no arrays takes two shortcuts. It is compiled without numba's runtime. And it
    is read from the cache without first loading all that numba can compile, which is a quarter of a short command.
    """
    options: Any = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    shortcuts = not allocates and numba.version_info.short <= NEWEST_CHECKED_NUMBA and not _SETTINGS.DISABLE_JIT
    if shortcuts:
        options |= {"_nrt": False, "no_cfunc_wrapper": True}
    with _ONE_AT_A_TIME:
        users_own = _SETTINGS.CACHE_DIR
        folder = Path(users_own or user_cache_path("castwell", appauthor=False) / "kernels", _sources_hash(kernel))
        cache = _can_write(folder)
        _SETTINGS.CACHE_DIR = str(folder)
        try:
            jitted: Any = numba.njit(cache=cache, **options)(kernel)
        finally:
            _SETTINGS.CACHE_DIR = users_own
    if shortcuts and cache:
        jitted._cache.load_overload = jitted._cache._load_overload
    return jitted


def _sources_hash(kernel: Callable[..., Any]) -> str:
    """Of the files beside the kernel's and beside this one. Numba itself would miss a change to a helper there."""
    folders = (Path(kernel.__code__.co_filename).parent, Path(__file__).parent)
    sources = b"".join(file.read_bytes() for folder in folders for file in sorted(folder.glob("*.py")))
    return f"{zlib.crc32(sources):08x}"


def _can_write(folder: Path) -> bool:
    """Numba would ask this with `tempfile`, which on Windows never returns from a read-only folder."""
    trial = folder / uuid.uuid4().hex
    try:
        folder.mkdir(parents=True, exist_ok=True)
        trial.write_bytes(b"trial")
        trial.unlink()
    except OSError:
        return False
    return True
