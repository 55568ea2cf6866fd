"""How kernels are compiled and cached. Compiler flags are set here and nowhere else.

There is no fast-math: trees pass through NaN and infinity, and tied distances must stay tied.

Numba's own cache goes stale when an imported kernel is edited, and its index can be mixed up by
two writers. So each module has a cache folder named after its source, the sources that it
imports and the CPU, and one process at a time compiles into that folder.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

from featforge._errors import InputError
from featforge._files import cache_folder, file_lock

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a kernel once more for each constant that it is passed, unless wrapped in this.
int64 = cast(Callable[[Any], int], np.int64)

_FLAGS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_LONGEST_COMPILATION = 600  # seconds; many times what any module takes
_SOURCES = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from (featforge[\w.]*) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, or load it from the disk cache."""
    return _cached(function, numba.njit(_nrt=True, **_FLAGS)(function))


def lean_kernel(function: Function) -> Function:
    """Like `kernel`, for code that allocates nothing: it then counts no references to arrays."""
    return _cached(function, numba.njit(_nrt=False, **_FLAGS)(function))


def _cached(function: Function, dispatcher: Any) -> Function:
    if numba.config.DISABLE_JIT and _needs_compiler(function.__module__):
        return cast(Function, _refuse)
    if numba.config.DISABLE_JIT or not function.__module__.startswith("featforge."):
        return cast(Function, dispatcher)
    compile_or_load = dispatcher.compile

    def compile_in_turn(signature: Any) -> Any:
        folder = _cache_folder(function.__module__)
        # Numba's lock comes first, as it does for a callee; the other order deadlocks threads.
        with global_compiler_lock, file_lock(folder / "lock", longest_hold=_LONGEST_COMPILATION):
            if not dispatcher.signatures:
                _cache_in(folder, dispatcher)
            try:
                return compile_or_load(signature)
            except (EOFError, pickle.UnpicklingError):
                # A crash or a full disk cut a file short. Indexes and data go together.
                for file in folder.rglob("*.nb[ic]"):
                    file.unlink(missing_ok=True)
                return compile_or_load(signature)

    dispatcher.compile = compile_in_turn
    return cast(Function, dispatcher)


def _needs_compiler(module: str) -> bool:
    # The search's integers must wrap round, and only the vectors that KNN uses have a plain form.
    vectors = "featforge._simd" in _sources(module) and ".knn" not in module
    return vectors or module.startswith("featforge.gp.")


def _refuse(*arguments: Any) -> None:
    raise InputError("this step runs only as compiled code: unset NUMBA_DISABLE_JIT")


def inline(function: Function) -> Function:
    """Compile a small helper into the kernels that call it, so that it costs no call."""
    return cast(Function, register_jitable(forceinline=True, **_FLAGS)(function))


def _cache_in(folder: Path, dispatcher: Any) -> None:
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher.enable_caching()
    finally:
        numba.config.CACHE_DIR = previous


@cache
def _cache_folder(module: str) -> Path:
    machine = (
        sys.version,
        numba.__version__,
        numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name(),
        numba.config.CPU_FEATURES or llvmlite.binding.get_host_cpu_features().flatten(),
    )
    key = hashlib.sha256(repr((machine, _sources(module))).encode()).hexdigest()[:16]
    return cache_folder(f"{module}-{key}", numba.config.CACHE_DIR)


@cache
def _sources(module: str) -> dict[str, bytes]:
    """Return the text of a module, and of all that its kernels may use from the package."""
    path = _SOURCES.joinpath(*module.split(".")).with_suffix(".py")
    found = {module: path.read_bytes() if path.is_file() else b""}
    if module == __name__:  # Nothing that this module imports is compiled.
        return found
    for name in _IMPORT.findall(found[module]):
        if name != b"featforge._errors":
            found |= _sources(name.decode())
    return found
