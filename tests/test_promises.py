from concurrent.futures import ThreadPoolExecutor

import pytest
from scipy.stats import binomtest

from labkit import LabError
from labkit.experiments import Luck
from labkit.promises import Promise


def draw(params, luck):
    return {"size": params["scale"] * luck.uniform("size")}


def promise(**fields):
    usual = {"name": "Small", "model": draw, "measure": "size", "params": {"scale": 100.0}}
    return Promise(**usual | fields)


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"at_most": 95, "share": 0.9}, "kept"),
        ({"at_most": 85, "share": 0.9}, "broken"),
        ({"at_most": 90, "share": 0.9}, "undecided"),
        ({"at_least": 5, "share": 0.9}, "kept"),
        ({"at_least": 10, "at_most": 90, "share": 0.85}, "broken"),
        ({"at_most": 100, "share": 0.9, "runs": 35}, "undecided"),
        ({"at_most": 100, "share": 0.9, "runs": 36}, "kept"),
        ({"at_most": 100, "runs": 2999}, "undecided"),
        ({"at_most": 100, "runs": 3000}, "kept"),
        ({"at_most": 99.9, "runs": 3000}, "broken"),
        ({"at_most": 0, "runs": 1}, "broken"),
    ],
)
def test_the_verdict_follows_the_interval_on_the_share(fields, verdict):
    result = promise(**fields).check()
    sizes = [100 * Luck(seed).uniform("size") for seed in range(fields.get("runs", 3000))]
    held = sum(fields.get("at_least", 0) <= each <= fields.get("at_most", 100) for each in sizes)
    assert (result.verdict, result.share) == (verdict, held / len(sizes))
    assert (result.low, result.high) == pytest.approx(binomtest(held, len(sizes)).proportion_ci())


def test_the_failing_seed_is_the_worst_and_fails_alone():
    result = promise(at_most=50, runs=200, seed=7).check()
    worst = max(range(7, 207), key=lambda seed: Luck(seed).uniform("size"))
    assert result.failing_seed == result.replay().seed == worst
    assert result.replay().measures == draw({"scale": 100.0}, Luck(worst))
    assert promise(at_most=50, runs=1, seed=worst).check().verdict == "broken"
    with ThreadPoolExecutor(3) as threads:
        again = promise(at_most=50, runs=200, seed=7).check(executor=threads)
    assert again.to_dict() == result.to_dict()


@pytest.mark.parametrize(
    "fields",
    [{"at_most": 37}, {"at_most": 37, "share": 0.8, "runs": 300}, {"at_least": 30, "share": 0.9}],
)
def test_the_mend_keeps_it_and_one_step_less_does_not(fields):
    mend = promise(**fields).check().mend("scale")
    nearer = mend.value + (1 if mend.value < 100 else -1)
    assert promise(**fields, params={"scale": mend.value}).check().verdict == "kept"
    assert promise(**fields, params={"scale": nearer}).check().verdict != "kept"
    assert mend.fresh.terms.seed == fields.get("runs", 3000)


def test_a_mend_that_passes_the_old_failures_is_still_run_on_every_seed():
    def two_faults(params, luck):
        rare = luck.uniform("rare") < 0.01 and 30 < params["scale"] < 60
        return {"size": 999 if rare else params["scale"] * luck.uniform("size")}

    assert promise(model=two_faults, at_most=50).check().mend("scale").value == 30


def test_a_parameter_that_cannot_help_says_what_was_tried():
    result = promise(at_most=5, runs=50, share=0.9, params={"scale": 100, "idle": 8}).check()
    assert (
        repr(result.mend("idle"))
        == "Tried 13 values of idle from 0 to 136, and none of those keeps it."
    )


@pytest.mark.parametrize(
    ("fields", "mend", "message"),
    [
        ({"measure": "sise"}, None, "Did you mean 'size'"),
        ({"params": {"scal": 1}}, None, "Did you mean 'scal'"),
        ({"model": "tinkrer"}, None, "Did you mean 'tinkerer'"),
        ({"model": "tinkerer", "measure": "wait", "params": {}}, None, "'wait_seconds'"),
        ({"model": "familiar", "params": {"nap": 3}}, None, "params.nap: .* 'nap_seconds'"),
        ({"model": "evening", "measure": "reach", "params": {}}, None, "Did you mean 'reached'"),
        ({"at_most": None}, None, "give at_most or at_least"),
        ({"at_least": 6}, None, "at_least is above at_most"),
        ({"share": 90}, None, "share: 90 is too high"),
        ({}, "scal", "Did you mean 'scale'"),
        ({"runs": 10}, "scale", "Give it 3,000 or more"),
        ({"at_most": 100}, "scale", "nothing to mend"),
    ],
)
def test_a_mistake_names_the_nearest_known_thing(fields, mend, message):
    with pytest.raises(LabError, match=message):
        promise(**{"at_most": 5} | fields).check().mend(mend)
