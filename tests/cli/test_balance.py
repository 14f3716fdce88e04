import json

import polars as pl
import pytest

from tests.balance.samples import bakery
from tests.cli.commands import labkit

PROMISE = """
[[promise]]
name = "Back in {seconds}"
model = "tinkerer"
measure = "wait_seconds"
at_most = {seconds}
share = 0.9
runs = {runs}
"""


def check(tmp_path, text, *options):
    (tmp_path / "promises.toml").write_text(text)
    return labkit("balance", tmp_path / "promises.toml", *options)


def test_the_shipped_content_keeps_its_promises(home):
    ran = labkit("balance", "example", "--workers", 1)
    assert (ran.status, ran.out.splitlines()[-1]) == (0, "8 of 8 kept.")


@pytest.mark.parametrize(
    ("seconds", "runs", "status", "verdict"),
    [(9000, 100, 0, "kept"), (200, 100, 1, "broken"), (9000, 5, 1, "undecided")],
)
def test_it_exits_with_0_only_if_all_are_kept(home, tmp_path, seconds, runs, status, verdict):
    text = PROMISE.format(seconds=8000, runs=50) + PROMISE.format(seconds=seconds, runs=runs)
    ran = check(tmp_path, text, "--json")
    first, second = json.loads(ran.out)
    assert (ran.status, first["verdict"], second["verdict"]) == (status, "kept", verdict)
    assert list(second) == ["name", "verdict", "share", "low", "high", "failing_seed"]
    assert (second["failing_seed"] is not None) == (verdict == "broken")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "promise: is missing. Begin each with [[promise]]."),
        ("[promise]\nname = 'x'", "is not a list"),
        (PROMISE.format(seconds=1, runs=1) * 2, "two promises are called"),
        (PROMISE.format(seconds=1, runs=1) + "shares = 1", "Did you mean 'share'?"),
        (
            PROMISE.format(seconds=1, runs=1) + "params.states.resting.second = 1",
            "resting.seconds'",
        ),
    ],
)
def test_a_mistake_exits_with_2_before_any_verdict(home, tmp_path, text, message):
    ran = check(tmp_path, text)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def test_a_file_checks_the_content_that_it_names_and_finds_a_mend(home, tmp_path):
    text = PROMISE.format(seconds=200, runs=200)
    assert check(tmp_path, f"content = '{bakery(tmp_path / 'b').name}'{text}").status == 0
    assert check(tmp_path, text, "--content", tmp_path / "b").status == 0
    ran = check(tmp_path, text, "--mend", "states.resting.next.procrastinating")
    assert ran.status == 1
    assert "Change states.resting.next.procrastinating from 0.7 to 0.0" in ran.out


def test_what_a_users_model_prints_stays_out_of_the_json(home, tmp_path):
    (tmp_path / "chatty.py").write_text("def f(p, luck):\n  print('hi')\n  return {'x': 1}")
    text = PROMISE.format(seconds=1, runs=40).replace("tinkerer", "chatty:f")
    ran = check(tmp_path, text.replace("wait_seconds", "x"), "--json")
    assert (ran.status, json.loads(ran.out)[0]["share"]) == (0, 1)


def test_a_script_that_quits_or_an_unknown_mend_is_a_mistake(home, tmp_path):
    (tmp_path / "quits.py").write_text("raise SystemExit(0)")
    text = PROMISE.format(seconds=1, runs=40)
    assert check(tmp_path, text.replace("tinkerer", "quits:f")).status == 2
    ran = check(tmp_path, text, "--mend", "reluctanse")
    assert (ran.status, ran.out, "Did you mean 'reluctance'" in ran.err) == (2, "", True)


def test_the_benchs_models_can_be_swept(home, tmp_path):
    (tmp_path / "plan.toml").write_text(
        'model = "familiar"\nruns = 2\noutcome = "longest_lull_seconds"\nparams.minutes = 5\n'
        "vary.watched_nap_seconds = [20, 300]"
    )
    ran = labkit("sweep", tmp_path / "plan.toml", "--out", tmp_path / "out", "--workers", 1)
    assert "too close to call. “watched_nap_seconds = 20” leads" in ran.out
    assert pl.read_parquet(tmp_path / "out/*.parquet")["error"].null_count() == 4
