"""Kernels compiled once for the CPU and kept on disk, in the user's cache folder."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.core import caching
from platformdirs import user_cache_path

_SETTINGS: Any = numba.config
THREADS: int = _SETTINGS.NUMBA_NUM_THREADS


class _UserFolder(caching.UserWideCacheLocator):
    """Numba's own locators try a folder with a temporary file. On Windows that never returns if it is read-only."""

    def get_cache_path(self) -> str:
        folder = _SETTINGS.CACHE_DIR or user_cache_path("castwell", appauthor=False) / "kernels"
        return str(Path(folder, self.get_suitable_cache_subpath(self._py_file)))

    def ensure_cache_path(self) -> None:
        with suppress(OSError):
            Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)


class _KernelCache(caching.FunctionCache):
    """A cache that can't be read or written costs only the time to compile."""

    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes = [_UserFolder]  # noqa: RUF012

    def __init__(self, kernel: Callable[..., Any], allocates: bool) -> None:
        super().__init__(kernel)
        self._allocates = allocates

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first load all that it can compile, and its runtime. Only a kernel that allocates needs that."""
        load = super().load_overload if self._allocates else self._load_overload
        with suppress(OSError):
            return load(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def compiled(kernel: Callable[..., Any], *, allocates: bool = True) -> Callable[..., Any]:
    """A function compiled on its first call, which lets other threads run meanwhile.

    Numba's cache watches only the kernel's own file. So the cache is named by a hash of every file that a kernel may
    draw on: those beside its own, and those beside this one. Numba optimises everything anew at each level of calls,
    so a kernel that is wrapped in another takes longer to compile, and so does one that ``allocates`` arrays.
    """
    folders = (Path(kernel.__code__.co_filename).parent, Path(__file__).parent)
    sources = zlib.crc32(b"".join(file.read_bytes() for folder in folders for file in sorted(folder.glob("*.py"))))
    named = FunctionType(kernel.__code__, kernel.__globals__)
    named.__qualname__ = f"{kernel.__name__}_{sources:08x}"
    options: Any = {"nogil": True, "fastmath": True, "error_model": "numpy", "_nrt": allocates}
    options["no_cfunc_wrapper"] = True  # only Python calls a kernel, and this wrapper takes time to compile
    jitted: Any = numba.njit(**options)(named)
    if not _SETTINGS.DISABLE_JIT:
        jitted._cache = _KernelCache(named, allocates)
    return jitted
