"""Keyed luck: a draw depends on what it is for, never on how many draws came before."""

import json
from dataclasses import dataclass
from hashlib import blake2b


@dataclass(frozen=True, slots=True)
class Luck:
    """The luck of one run, the same in every process and on every platform."""

    seed: int
    run: int = 0

    def uniform(self, *key: str | int) -> float:
        """Draw a number strictly between 0 and 1."""
        # JSON keeps ("ab", "c") apart from ("a", "bc"), and 1 apart from "1".
        digest = blake2b(json.dumps([self.seed, self.run, *key]).encode(), digest_size=8).digest()
        return ((int.from_bytes(digest) >> 12) + 0.5) / 2**52
