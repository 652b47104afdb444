"""The decorators that turn functions into machine code, and its cache on disk."""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba._dispatcher import compute_fingerprint
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}
"""Of the fast-math flags only fused multiply-add is allowed: the others break NaN and infinity."""

intrinsic: Any = numba.extending.intrinsic
"""numba's own annotations would have callers pass the first argument, which numba supplies."""

_addresses: dict[tuple[Any, bytes], int] = {}


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code on disk where a folder is writable."""
    dispatcher = numba.njit(nogil=True, **OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # no writable folder: compile in memory at each start
        dispatcher._cache = _FolderCache(function)  # type: ignore[attr-defined]
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """For a function that only kernels call. With no entry from Python to build, it compiles in half the time."""
    return cast(Function, register_jitable(**OPTIONS)(function))


def address_of(function: Any, *arguments: Any) -> int:
    """Where the machine code of a kernel lies, for arguments of these types."""
    key = function, compute_fingerprint(arguments)
    if key not in _addresses:
        kinds = tuple(map(numba.typeof, arguments))
        function.compile(kinds)
        compiled = function.overloads[kinds]
        _addresses[key] = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    return _addresses[key]


@intrinsic
def call_at(_: Any, address: Any, arguments: Any) -> Any:
    """Call a kernel that returns a float by its `address_of`. The arguments must be of the very same types.

    A call by name would compile the callee again into each caller, whether or not it is ever reached.
    """

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        shape = context.call_conv.get_function_type(numba.float64, arguments.types)
        values = [builder.extract_value(args[1], index) for index in range(len(arguments))]
        callee = builder.inttoptr(args[0], shape.as_pointer())
        status, result = context.call_conv.call_function(builder, callee, numba.float64, arguments.types, values)
        with builder.if_then(status.is_error, likely=False):
            context.call_conv.return_status_propagate(builder, status)
        return result

    return numba.float64(address, arguments), build


def is_kept_on_disk(function: Any) -> bool:
    return isinstance(function._cache, _FolderCache)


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
        callees = [getattr(value, "py_func", value) for value in function.__globals__.values()]
        folders = {Path(each.__code__.co_filename).parent for each in (function, *callees) if inspect.isfunction(each)}
        neighbours = [_digest(folder) for folder in sorted(folders) if folder.name == "kernels"]
        self._stamp = self._impl.locator.get_source_stamp(), _digest(Path(__file__)), neighbours

    def load_overload(self, signature: Any, context: Any) -> Any:
        self._open(signature)
        return super().load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._open(signature)
        with contextlib.suppress(OSError):  # a full disk is no reason to fail a fit
            super().save_overload(signature, compiled)

    def _open(self, signature: Any) -> None:
        """Each signature has its own files. Under one index, two processes could give theirs the same file."""
        name = f"{self._impl.filename_base}.{hashlib.sha256(str(signature).encode()).hexdigest()[:10]}"
        self._cache_file = IndexDataCacheFile(self._cache_path, name, self._stamp)


@functools.cache
def _digest(place: Path) -> str:
    files = sorted(place.glob("*.py")) if place.is_dir() else [place]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
