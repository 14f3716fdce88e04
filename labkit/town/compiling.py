"""Compile with Numba, and keep the result on disk for as long as its source is unchanged."""

import sys
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from numba import njit
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILING = "Compiling the town's rules. This takes some seconds, and happens once."

_INNER: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_INNER |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_FOLDER = Path(__file__).parent
# The rules, and the files whose constants are compiled into them.
_SOURCES = [
    *(e for e in sorted(_FOLDER.glob("rules/*.py")) if b"compiling import" in e.read_bytes()),
    *_FOLDER.glob("*/state.py"),
    *_FOLDER.glob("*/networks.py"),
    *_FOLDER.glob("*/keyed_draws.py"),
    *_FOLDER.glob("*/minutes.py"),
]


def rule(function: Function) -> Function:
    """A function that only other rules call. It may allocate nothing.

    It is inlined and counts no references, or passing the week's arrays would take most of a run.
    """
    compiled: Function = njit(**_INNER, forceinline=True)(function)
    return compiled


def subroutine(function: Function) -> Function:
    """A rule that is seldom called, so it is compiled once and not into each of its callers."""
    compiled: Function = njit(**_INNER)(function)
    return compiled


def cached(function: Function) -> Function:
    """A function that Python calls, and that uses only the rules in its own file.

    If the package's folder is read-only, Numba uses the user's cache folder.
    """
    compiled: Any = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder can be written to, so each process compiles
        compiled.enable_caching()
    return compiled  # type: ignore[no-any-return]


def entry(function: Function) -> Function:
    """A function that Python calls. It is cached together with every rule that it uses.

    Numba looks for changes only in the function's own file, so its name in the cache has a digest
    of all of them.
    """
    digest = sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:12]
    function.__qualname__ += f"_{digest}"
    return cached(function)


class _Announcer(event.Listener):
    has_spoken = False

    def on_start(self, started: Any) -> None:  # noqa: ANN401
        if not self.has_spoken and started.data["dispatcher"].__module__.startswith(__package__):
            self.has_spoken = True
            sys.stderr.write(f"{COMPILING}\n")

    def on_end(self, ended: Any) -> None:  # noqa: ANN401
        """The answer that follows shows that it has ended."""


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]
