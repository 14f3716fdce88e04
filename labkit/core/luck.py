"""Keyed luck: a draw depends on what it is for, never on how many draws came before."""

from dataclasses import dataclass
from hashlib import blake2b
from numbers import Integral
from statistics import NormalDist

from labkit.core.errors import LabError, quote

_quantile = NormalDist().inv_cdf


@dataclass(frozen=True, slots=True)
class Luck:
    """The luck of one run, the same in every process and on every platform."""

    seed: int
    run: int = 0

    def uniform(self, *key: str | int) -> float:
        """Draw a number strictly between 0 and 1."""
        parts = (self.seed, self.run, *key)
        for part in parts:
            if type(part) is not str and type(part) is not int:
                parts = tuple(map(_plain, parts))
                break
        # A tuple's text keeps ("ab", "c") apart from ("a", "bc"), and 1 apart from "1".
        digest = blake2b(ascii(parts).encode(), digest_size=8).digest()
        return ((int.from_bytes(digest) >> 12) + 0.5) / 2**52

    def normal(self, *key: str | int) -> float:
        """Draw from the standard normal distribution: the quantile of the same key's uniform."""
        return _quantile(self.uniform(*key))


def _plain(part: object) -> str | int:
    """NumPy's integers and enumerations print in their own ways, which would change the draw."""
    if isinstance(part, str):
        return "".join(part)
    if isinstance(part, Integral):
        return int(part)
    raise LabError(f"The parts of a key of luck are strings or integers, not {quote(part)}.")
