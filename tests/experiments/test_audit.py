import random

import numpy as np
import pytest

from labkit import ModelWarning
from labkit.catalogue import BUILT_IN, Setting, model_named
from labkit.experiments import adapt, audit, matched, rank, replicate, sensitivity, sweep
from labkit.promises import Promise

SHARED = np.random.default_rng(0)


def fixed_global(x=1):
    random.seed(42)
    return x * random.random()


def fixed_after_seeding(x=1, seed=0):
    random.seed(seed)
    return fixed_global(x)


def overwritten(x=1, seed=0):
    seed = 42
    return random.Random(seed).random()


@pytest.mark.parametrize(
    ("model", "finding"),
    [
        (lambda x=1: SHARED.random(), "two different results"),
        (lambda x=1, seed=0: random.random(), "two different results"),
        (lambda x=1, rng=None: np.random.default_rng().random(), "two different results"),
        (fixed_global, "one run repeated"),
        (overwritten, "one run repeated"),
        (fixed_after_seeding, "one run repeated"),
        (lambda x=1, seed=0: np.random.default_rng(42).random(), "one run repeated"),
        (lambda x=1, rng=None: np.random.default_rng(42).random(), "one run repeated"),
        (lambda p, luck: {"y": random.Random(luck.seed).random()}, "one run repeated"),
        (lambda p, luck: {"y": luck.uniform(10, 20)}, "10 + 10 * luck.uniform"),
        (lambda p, luck: {"y": luck.normal(0, 1)}, "the draw's key"),
        (adapt(lambda rng: rng.random(), deterministic=True), "Remove deterministic=True"),
    ],
)
def test_each_mistake_is_found(model, finding):
    (note,) = audit(model)
    assert finding in note


@pytest.mark.parametrize(
    "model",
    [
        lambda: random.random() < 1e-9,
        lambda: np.random.rand() < 1e-9,
        lambda rng: rng.random() < 1e-9,
        lambda seed: np.random.default_rng(seed).random() < 1e-9,
        lambda seed: (random.seed(seed), random.random() < 1e-9)[1],
        lambda luck: luck.uniform("rare") < 1e-9,
        lambda luck: random.Random(luck.integer("own")).random(),
        lambda luck: sum(luck.uniform(day, person) for day in range(2) for person in range(2)),
        lambda luck: sum(luck.uniform(day, person) for day in (1, 2) for person in (1, 2)),
        adapt(lambda x=2: x * x, deterministic=True),
    ],
)
def test_nothing_is_said_of_a_correct_model_however_rare_its_events(model):
    assert audit(model) == []


@pytest.mark.parametrize("name", BUILT_IN)
def test_nothing_is_said_of_a_built_in_model(name):
    model, params = model_named(name, {}, Setting(None))
    assert [audit(each, params) for each in (model, *map(model.measuring, model.measures))] == [
        []
    ] * (1 + len(model.measures))


@pytest.mark.parametrize(
    "analyse",
    [
        lambda: matched(fixed_global, {}, {"x": 2}, runs=3),
        lambda: replicate(fixed_global, runs=3),
        lambda: rank(
            fixed_global, {"a": {}, "b": {"x": 2}}, measure="result", better="lower", runs=3
        ),
        lambda: sweep(fixed_global, {"x": [1, 2]}, runs=3),
        lambda: sensitivity(fixed_global, {}, None, {"x": (1, 2.0)}, measure="result", samples=4),
        lambda: Promise(name="p", model=fixed_global, measure="result", at_most=1, runs=3).check(),
    ],
)
def test_every_analysis_notes_prints_and_warns_once_at_the_users_own_line(analyse):
    with pytest.warns(ModelWarning, match="one run repeated") as caught:
        result = analyse()
    assert [each.filename for each in caught] == [__file__]
    assert "one run repeated" in result.notes[0]
    assert all("one run repeated" in each for each in (repr(result), result._repr_html_()))


def shop(p, luck):
    repairs = p["repair_cost"] if luck.uniform("breakdown") < 1e-9 else 0
    return {"cost": p.get("tills", 1) + repairs + luck.uniform("usual")}


def test_a_key_that_differs_but_is_never_read_is_named():
    with pytest.warns(ModelWarning, match="differ in 'tils', but the model did not read it"):
        matched(shop, {}, {"tils": 2}, runs=3)
    assert not matched(shop, {"repair_cost": 1}, {"repair_cost": 2, "tills": 2}, runs=3).notes
    assert not matched(lambda p, luck: shop({**p}, luck), {}, {"tils": 2}, runs=3).notes


def test_results_that_never_vary_are_noted_even_if_the_seed_was_read():
    def model(seed=0):
        random.seed(seed)
        return np.random.default_rng(42).random()

    assert "a fixed seed may be at work" in replicate(model, runs=5).notes[0]
