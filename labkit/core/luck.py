"""Keyed random numbers: a draw depends on its key, never on how many draws came before."""

from contextvars import ContextVar
from dataclasses import dataclass
from hashlib import blake2b
from numbers import Integral
from statistics import NormalDist
from typing import TYPE_CHECKING

from labkit.core.errors import LabError, quote

if TYPE_CHECKING:
    from numpy.random import Generator

Key = tuple[str | int, ...]

# While the audit watches a run, the key of every draw is added to this set.
DRAWN_KEYS = ContextVar[set[Key] | None]("drawn keys", default=None)

_quantile = NormalDist().inv_cdf


@dataclass(frozen=True, slots=True)
class Luck:
    """The random numbers of one run, which are the same in every process and on every platform."""

    seed: int
    run: int = 0

    def uniform(self, *key: str | int) -> float:
        """Draw a number strictly between 0 and 1."""
        parts = (self.seed, self.run, *key)
        for part in parts:
            if type(part) is not str and type(part) is not int:
                parts = tuple(map(_plain, parts))
                break
        if (drawn := DRAWN_KEYS.get()) is not None:
            drawn.add(parts[2:])
        # A tuple's text keeps ("ab", "c") apart from ("a", "bc"), and 1 apart from "1".
        digest = blake2b(ascii(parts).encode(), digest_size=8).digest()
        return ((int.from_bytes(digest) >> 12) + 0.5) / 2**52

    def normal(self, *key: str | int) -> float:
        """Draw from the standard normal distribution: the quantile of the same key's uniform."""
        return _quantile(self.uniform(*key))

    def integer(self, *key: str | int) -> int:
        """Draw a 32-bit seed, for code that has a generator of its own."""
        return int(self.uniform(*key) * 2**32)

    def rng(self, *key: str | int) -> "Generator":
        """Start a NumPy generator, for loops that need many fast draws."""
        from numpy.random import default_rng

        return default_rng(int(self.uniform(*key) * 2**52))


def _plain(part: object) -> str | int:
    """Convert to a plain str or int. NumPy integers and enums print differently, altering draws."""
    if isinstance(part, str):
        return "".join(part)
    if isinstance(part, Integral):
        return int(part)
    raise LabError(
        f"The parts of a key of luck are strings or integers, not {quote(part)}. A key says what "
        "a draw is for; for a number from a to b, write a + (b - a) * luck.uniform('what')."
    )
