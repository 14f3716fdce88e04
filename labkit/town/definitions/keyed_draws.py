"""Keyed random numbers in bulk: a draw depends on its seed, whom it is about, and its purpose."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]


def key_of(identifier: str) -> int:
    return int.from_bytes(blake2b(identifier.encode(), digest_size=7).digest())


def keys_of(identifiers: Iterable[str]) -> Keys:
    return np.fromiter(map(key_of, identifiers), np.int64)


def mixed(bits: Any) -> Any:  # noqa: ANN401
    """The output function of the SplitMix64 generator."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def uniforms(seed: int, purpose: str, keys: Keys) -> NDArray[np.float64]:
    """One for each key, strictly between 0 and 1."""
    bits = mixed(keys.view(np.uint64) ^ np.uint64(key_of(f"{seed} {purpose}")))
    return np.asarray(((bits >> np.uint64(12)) + 0.5) / 2.0**52)
