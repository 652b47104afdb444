"""The decorator that turns a function into a cached machine-code kernel."""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code on disk where a folder is writable.

    Of the fast-math flags only fused multiply-add is allowed: the others break NaN and infinity.
    """
    dispatcher = numba.njit(nogil=True, error_model="numpy", fastmath={"contract"})(function)
    with contextlib.suppress(RuntimeError):  # no writable folder: compile in memory at each start
        dispatcher._cache = _FolderCache(function)  # type: ignore[attr-defined]
    return cast(Function, dispatcher)


def is_compiling() -> bool:
    """Whether any thread is compiling a kernel now, as opposed to loading or running one."""
    return _compilations.depth > 0


class _Compilations(event.Listener):
    depth = 0

    def on_start(self, _: event.Event) -> None:
        self.depth += 1

    def on_end(self, _: event.Event) -> None:
        self.depth -= 1


_compilations = _Compilations()
event.register("numba:compile", _compilations)


class _FolderCache(FunctionCache):
    """numba watches only a kernel's own file, and would run a stale callee from another.

    Kernels that call each other across files therefore live in folders named `kernels`, each watched as a whole.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        callees = [value.py_func for value in function.__globals__.values() if hasattr(value, "py_func")]
        folders = sorted({Path(inspect.getfile(source)).parent for source in (function, *callees)})
        self._neighbours = tuple(_digest(folder) for folder in folders if folder.name == "kernels")

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return *super()._index_key(signature, codegen), self._neighbours


@functools.cache
def _digest(folder: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(folder.glob("*.py")))).hexdigest()
