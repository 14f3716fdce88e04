"""Ways to hand a run's luck to code that has never heard of ``Luck``."""

import dis
import inspect
import random
import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np

from labkit.core.luck import Luck

SEED_KEY = "labkit.seed"
SEED_NAMES = ("luck", "rng", "seed", "random_seed", "random_state")

# While the audit watches, each run leaves here a sign of the randomness that it used.
TRACES = ContextVar[set[tuple[str, object]] | None]("traces", default=None)

_GLOBAL_GENERATORS = threading.RLock()

Call = Callable[..., object]
Seeding = Callable[[Call, Luck], object]


def leave_trace(generator: str, trace: Callable[[], object]) -> None:
    if (traces := TRACES.get()) is not None:
        traces.add((generator, trace()))


def _global_states() -> tuple[int, int]:
    numpy_state: Any = np.random.get_state()
    return hash(random.getstate()), hash((numpy_state[1].tobytes(), numpy_state[2]))


def _used_since(before: tuple[int, int]) -> tuple[int, ...]:
    """The states of the global generators that have moved."""
    return tuple(now for was, now in zip(before, _global_states(), strict=True) if now != was)


def with_global_seed(call: Call, luck: Luck) -> object:
    """Seed ``random`` and ``numpy.random`` for one run, and put them back afterwards."""
    with _GLOBAL_GENERATORS:
        own, numpys = random.getstate(), np.random.get_state()
        random.seed(seed := luck.integer(SEED_KEY, "global"))
        np.random.seed(seed)
        seeded = (0, 0) if TRACES.get() is None else _global_states()
        try:
            return call()
        finally:
            leave_trace("global", lambda: _used_since(seeded))
            random.setstate(own)
            np.random.set_state(numpys)


@dataclass(frozen=True, slots=True)
class PassLuck:
    name: str

    def __call__(self, call: Call, luck: Luck) -> object:
        return call(**{self.name: luck})


@dataclass(frozen=True, slots=True)
class PassGenerator:
    """NumPy's usual generator, or else one of the class ``kind``."""

    name: str
    kind: Any = None

    def __call__(self, call: Call, luck: Luck) -> object:
        rng = self.kind(luck.integer(SEED_KEY)) if self.kind else luck.rng(SEED_KEY)
        before: Any = None if TRACES.get() is None else _generator_state(rng)
        result = call(**{self.name: rng})
        leave_trace("given", lambda: _generator_state(rng) != before and _generator_state(rng))
        return result


def _generator_state(rng: Any) -> str:  # noqa: ANN401
    if isinstance(rng, np.random.Generator):
        spawned = getattr(rng.bit_generator.seed_seq, "n_children_spawned", 0)
        return f"{rng.bit_generator.state} {spawned}"
    return str(rng.getstate() if isinstance(rng, random.Random) else rng.get_state())


@dataclass(slots=True)
class PassSeed:
    """A model that seeds a global generator with it, as Ciw does, runs one thread at a time."""

    name: str
    is_read: bool
    uses_globals: bool | None = None

    def __call__(self, call: Call, luck: Luck) -> object:
        seed = luck.integer(SEED_KEY)
        if self.uses_globals is False:
            leave_trace("given", lambda: self.is_read and seed)
            return call(**{self.name: seed})
        with _GLOBAL_GENERATORS:
            before = _global_states()
            result = call(**{self.name: seed})
            self.uses_globals = self.uses_globals or _global_states() != before
            leave_trace(
                "given", lambda: self.is_read and (_global_states() if self.uses_globals else seed)
            )
        return result


def reads_argument(function: Call, name: str) -> bool:
    """False only if its code plainly ignores that argument, or overwrites it first."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None or "locals" in code.co_names or name not in code.co_varnames:
        return True
    steps = [
        each
        for each in dis.get_instructions(code)
        if each.argval == name or (isinstance(each.argval, tuple) and name in each.argval)
    ]
    uses = [each.opname for each in steps if "FAST" in each.opname or "DEREF" in each.opname]
    return name in code.co_cellvars or (bool(uses) and uses[0] != "STORE_FAST")
