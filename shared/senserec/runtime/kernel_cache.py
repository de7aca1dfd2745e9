"""Keeps Numba's cache of compiled kernels in step with the source.

Numba compiles the kernels that a kernel calls, and the constants that it reads, into that
kernel's cached code, but checks only the kernel's own file for changes. So each of ours is cached
under a digest of its file and of every senserec module which that file imports at its top level,
directly or not. Processes that need the same kernel take turns, so that one compiles it and the
rest load it. Other packages' kernels are left to Numba.
"""

import ast
import hashlib
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cache, cached_property
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGE = Path(__file__).parents[1]
NUMBA_DISPATCHER = "numba.core.dispatcher"
# Several times what the slowest kernel takes to compile. A process that keeps its turn for longer
# may be frozen, so the others go on without it.
TURN_SECONDS = 30
_DEFINITIONS = re.compile(rb"\n\n\n(?=def |class |@)")  # a file's imports come before these


@cache
def _file_of(module: str) -> Path | None:
    top, *parts = module.split(".")
    if top != PACKAGE.name:
        return None
    stem = PACKAGE.joinpath(*parts)
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)


@cache
def _read(file: Path, _modified: int) -> tuple[bytes, list[Path]]:
    """The file's digest, and the files of the senserec modules that it imports."""
    source, names = file.read_bytes(), []
    package = ".".join(file.parent.relative_to(PACKAGE.parent).parts)
    for statement in ast.parse(_DEFINITIONS.split(source, 1)[0]).body:
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            module = resolve_name("." * statement.level + (statement.module or ""), package)
            names += [module, *(f"{module}.{alias.name}" for alias in statement.names)]
    return hashlib.sha256(source).digest(), [*filter(None, map(_file_of, names))]


def source_digest(file: Path) -> str:
    digests, pending = dict[Path, bytes](), [file]
    while pending:
        if (path := pending.pop()) not in digests:
            digests[path], imported = _read(path, path.stat().st_mtime_ns)
            pending += imported
    return hashlib.sha256(b"".join(digests.values())).hexdigest()[:16]


@cache
def _delete_superseded(folder: Path, file: Path, digest: str) -> None:
    """What was compiled from other versions of the file, or from a neighbour that is gone."""
    for compiled in folder.glob("*.nb[ic]"):
        source = file.with_stem(compiled.name.partition(".")[0])
        if f"-{digest}." not in compiled.name if source == file else not source.exists():
            with suppress(OSError):  # another process may be at the same task
                compiled.unlink()


def _by_digest(locator: Any) -> type:
    """One of Numba's cache locators, made to serve only our kernels, and by their digests."""

    class DigestLocator(locator):
        @classmethod
        def from_function(cls, function: Callable[..., Any], file: str) -> Any:
            ours = Path(file).is_relative_to(PACKAGE)
            if ours and (found := super().from_function(function, file)):
                folder = Path(found.get_cache_path())
                _delete_superseded(folder, Path(file), found.get_source_stamp())
                return found
            return None

        @cached_property
        def _digest(self) -> str:
            return source_digest(Path(self._py_file))

        def get_source_stamp(self) -> str:
            return self._digest

        def get_disambiguator(self) -> str:
            # This goes into the cache files' names, so that another version's are never opened:
            # Numba unpickles an index before it checks the stamp, and a class may have moved.
            return f"{super().get_disambiguator()}-{self.get_source_stamp()}"

    return DigestLocator


def _in_turns(compile_or_load: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Also keeps two processes from saving different signatures of a kernel under one name."""
    from filelock import FileLock
    from numba.core.compiler_lock import global_compiler_lock

    def in_turn(kernel: Any, signature: Any) -> Any:
        file, folder = Path(kernel.py_func.__code__.co_filename), kernel.stats.cache_path
        with ExitStack() as locks:
            if folder and file.is_relative_to(PACKAGE):
                # Numba's lock comes first, since a kernel that calls this one already holds it.
                locks.enter_context(global_compiler_lock)
                turn = Path(folder, f"{file.stem}.{kernel.py_func.__name__}.lock")
                with suppress(OSError):  # a timeout is one too
                    locks.enter_context(FileLock(turn, TURN_SECONDS, is_singleton=True))
            return compile_or_load(kernel, signature)

    return in_turn


def _adapt(dispatcher: ModuleType) -> None:
    caching = sys.modules["numba.core.caching"]
    # In Numba's order: NUMBA_CACHE_DIR, then __pycache__, then the user's cache folder.
    names = "UserProvidedCacheLocator", "InTreeCacheLocator", "UserWideCacheLocator"
    caching.CacheImpl._locator_classes[:0] = [_by_digest(getattr(caching, n)) for n in names]
    dispatcher.Dispatcher.compile = _in_turns(dispatcher.Dispatcher.compile)


class _NumbaImportHook:
    """Adapts Numba as soon as it has loaded its dispatcher, and with that its caching."""

    def find_spec(self, name: str, path: Sequence[str] | None, _: Any = None) -> ModuleSpec | None:
        if name != NUMBA_DISPATCHER or (spec := PathFinder.find_spec(name, path)) is None:
            return None
        loader: Any = spec.loader
        load = loader.exec_module

        def load_and_adapt(module: ModuleType) -> None:
            load(module)
            _adapt(module)

        loader.exec_module = load_and_adapt
        return spec


def install() -> None:
    """Takes effect whether Numba is imported before or after, and does not import it."""
    if NUMBA_DISPATCHER in sys.modules:
        _adapt(sys.modules[NUMBA_DISPATCHER])
    else:
        sys.meta_path.insert(0, _NumbaImportHook())
