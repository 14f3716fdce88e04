from collections import Counter

import pytest

from labkit.core.luck import Luck


def test_a_draw_is_the_same_everywhere():
    assert Luck(0).uniform("tie", "nora") == 0.9554404970327205
    assert Luck(7, 3).uniform("arrival", 1) == 0.9820759770940736
    assert Luck(7, 3).normal("Zoë") == pytest.approx(1.214702020626272, abs=1e-14)


def test_seed_run_and_each_part_of_the_key_matter():
    keys = [("ab", "c"), ("a", "bc"), (1,), ("1",), ()]
    draws = {Luck(seed, run).uniform(*key) for seed in (0, 1) for run in (0, 1) for key in keys}
    assert len(draws) == 20


def test_draws_are_uniform():
    tenths = Counter(int(Luck(3).uniform("n", n) * 10) for n in range(10_000))
    chi_square = sum((tenths[tenth] - 1000) ** 2 / 1000 for tenth in range(10))
    assert chi_square < 27.9  # the 99.9th percentile with nine degrees of freedom
