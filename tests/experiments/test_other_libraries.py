"""Mesa's, SimPy's and Ciw's own kinds of model, against theory and against running them by hand."""

import gc
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import mesa
import pytest
from mesa.examples import BoltzmannWealth, Schelling, WolfSheep
from polars.testing import assert_frame_equal

from labkit import LabError
from labkit.experiments import Luck, Observation, adapt, matched, replicate
from labkit.experiments.adapters.seeding import SEED_KEY
from labkit.experiments.workers.pool import Pool
from tests.cli.commands import labkit
from tests.experiments.models import ciw_queue, erlang_c_wait, simpy_queue

pytestmark = pytest.mark.filterwarnings("error::labkit.ModelWarning")


@pytest.mark.parametrize(
    ("kind", "change", "measure"),
    [
        (Schelling, {"homophily": 0.7}, "pct_happy"),
        (BoltzmannWealth, {"n": 50}, "Gini"),
        (WolfSheep, {"initial_wolves": 5}, "Wolves"),
    ],
)
def test_mesas_examples_run_unchanged_and_a_run_replays_exactly(kind, change, measure):
    small = {"width": 10, "height": 10}
    result = matched(adapt(kind, steps=5), small, small | change, runs=6)
    stored = result.runs.filter(run=4)[measure].to_list()
    assert [each.measures[measure] for each in result.replay(4)] == stored
    assert len(set(result.runs[measure])) > 2
    last = result.series.filter(series=measure).row(-1, named=True)
    assert (last["step"], last["changed"]) == (
        5,
        result.summary.filter(measure=measure)["changed"][0],
    )


def test_a_mesa_run_is_the_one_that_its_seed_gives_by_hand():
    by_hand = BoltzmannWealth(seed=Luck(3, 1).integer(SEED_KEY))
    for _ in range(7):
        by_hand.step()
    seen = replicate(adapt(BoltzmannWealth, steps=7), runs=2, seed=3).replay(1)
    assert seen.series["Gini"].tolist() == by_hand.datacollector.model_vars["Gini"]
    assert seen.people["Wealth"].tolist() == [agent.wealth for agent in by_hand.agents]


def test_a_mesa_model_that_stops_early_keeps_its_last_values_and_is_freed():
    result = replicate(
        adapt(Schelling, steps=40), {"homophily": 0.1, "width": 6, "height": 6}, runs=5
    )
    assert result.series.filter(series="pct_happy", step=40)["mean"][0] == 100
    gc.collect()
    assert not [each for each in gc.get_objects() if type(each) is Schelling]


class Silent(mesa.Model):
    pass


class Stuck(BoltzmannWealth):
    def __init__(self, seed=None):
        super().__init__(seed=42)


def test_mistakes_with_mesa_name_their_fix():
    with pytest.raises(LabError, match=r"adapt\(Schelling, steps=100\)"):
        replicate(Schelling)
    with pytest.raises(LabError, match="Give the class Schelling itself"):
        adapt(Schelling())
    with pytest.raises(LabError, match=r"no reporters.*mesa\.DataCollector"):
        replicate(adapt(Silent, steps=1))
    with pytest.raises(LabError, match="Did you mean 'homophily'"):
        replicate(adapt(Schelling, steps=1), {"homofily": 1})
    with pytest.warns(UserWarning, match="one run repeated"):
        replicate(adapt(Stuck, steps=2), runs=2)


@pytest.mark.parametrize("queue", [ciw_queue, simpy_queue])
def test_a_queue_agrees_with_erlang_c(queue):
    result = matched(queue, {}, {"servers": 3}, runs=60)
    _, two, three, change, low, high, verdict = result.summary.row(0)
    exact = [erlang_c_wait(1.2, 1, servers) for servers in (2, 3)]
    assert [two, three] == pytest.approx(exact, rel=0.15)
    assert exact[1] - exact[0] == pytest.approx(change, abs=high - low)  # four standard errors
    assert verdict == "lower"


def test_groups_of_customers_who_differ_from_run_to_run_agree_with_cobhams_formula():
    groups = matched(simpy_queue, {}, {"triage": True}, runs=60).by("priority")
    routine, urgent = groups.to_dicts()
    fair = erlang_c_wait(1.2, 1, 2)
    first = fair * (1 - 0.6) / (1 - 0.18)
    assert groups.columns[:3] == ["group", "measure", "original"]
    assert urgent["low"] < first - fair < urgent["high"] < 0
    assert 0 < routine["low"] < first / (1 - 0.6) - fair < routine["high"]


@pytest.mark.parametrize("queue", [ciw_queue, simpy_queue])
def test_global_generators_give_the_same_runs_on_threads_and_on_the_pool(queue):
    here = replicate(queue, runs=32).runs
    for executor in (ThreadPoolExecutor(3), Pool(1)):
        with executor:
            assert_frame_equal(
                replicate(queue, runs=32, executor=executor).runs, here, check_exact=True
            )


def test_the_global_generator_is_put_back():
    before = random.getstate()
    replicate(simpy_queue, runs=2)
    assert random.getstate() == before


def test_the_commands_take_a_mesa_class_and_a_plain_function(tmp_path, home):
    (tmp_path / "plan.toml").write_text(
        'model = "mesa.examples:BoltzmannWealth"\nsteps = 3\n'
        'runs = 8\nbetter = "lower"\nvary.width = [2, 10]'
    )
    swept = labkit("sweep", tmp_path / "plan.toml", "--out", tmp_path / "out", "--workers", 1)
    assert (swept.status, "width = 2" in swept.out, "Pareto" in swept.out) == (0, True, False)
    (tmp_path / "promises.toml").write_text(
        '[[promise]]\nname = "Short"\nmodel = "tests.experiments.models:simpy_queue"\n'
        'measure = "wait"\nmean_at_most = 0.2\nruns = 12\nparams.servers = 3\n'
        '[[promise]]\nname = "Fair"\nmodel = "mesa.examples:BoltzmannWealth"\nsteps = 5\n'
        'measure = "Gini"\nmean_at_most = 0.1\nruns = 12'
    )
    checked = labkit("balance", tmp_path / "promises.toml")
    assert [line.partition(".")[0] for line in checked.out.splitlines()] == [
        "Kept: Short",
        "Broken: Fair",
        "1 of 2 kept",
    ]


def test_labkit_imports_none_of_them_by_itself():
    code = "import labkit.experiments, sys; print({'mesa', 'simpy', 'ciw'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


class Forwarding(mesa.Model):
    def __init__(self, scale=1, **others):
        super().__init__(**others)
        self.datacollector = mesa.DataCollector(
            {"y": lambda m: m.random.random() - random.random()}
        )
        self.datacollector.collect(self)


def test_a_mesa_class_that_forwards_its_seed_and_uses_the_global_generator_is_seeded():
    one, other = (
        replicate(adapt(Forwarding, steps=0), runs=5).runs["y"].to_list() for _ in range(2)
    )
    assert (one, len(set(one))) == (other, 5)


def test_numbers_can_be_declared_groups():
    def model(rng):
        return Observation({"y": rng.random()}, people={"class": [0, 1, 1], "wait": [1, 2, 4]})

    groups = replicate(adapt(model, groups=["class"]), runs=2).by("class")
    assert groups.select("group", "mean").rows() == [("0", 1), ("1", 3)]
