"""The best plan for a budget."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import polars as pl
import pytest

from labkit import LabError
from labkit.town import Proposal, Service, best_plan, compare
from labkit.town.planning.search import Search, round_budgets
from labkit.town.results.wording import DO_NOTHING
from tests.cli.commands import labkit
from tests.town.hamlets import SERVICES, SITES, by_world, clearly_better, every_plan, hamlets
from tests.town.samples import household, spot, town_of

BUDGET = 150_000


@cache
def found():
    return best_plan(hamlets(), BUDGET, services=SERVICES, candidates=SITES, most=3)


def food_banks(budget_cents, **options):
    options = {"services": SERVICES[0], "candidates": SITES} | options
    return best_plan(hamlets(), budget_cents, **options)


def easts(proposal):
    return sorted(SITES.index((each.lat, each.lon)) for each in proposal.open)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hamlets().save("hamlets")
    pl.DataFrame(SITES, ["lat", "lon"], orient="row").with_columns(
        name=pl.Series(["Manor", "<b>Mill</b>", "Ford", "End"])
    ).write_csv("sites.csv")
    return tmp_path


def test_no_plan_clearly_beats_the_winner_when_all_are_played():
    plans = every_plan(3)
    values, costs = by_world(hamlets(), [*plans, found().proposal], "missed_dinners", 40, seed=7)
    assert clearly_better(values, costs, BUDGET) == []
    assert (costs[:, -1] <= BUDGET).mean() >= 0.9
    # The budget binds, and the test can fail: the best single measure is clearly beaten.
    assert clearly_better(values, costs, 10 * BUDGET)
    single = 1 + values[:, 1:9].mean(axis=0).argmin()
    order = [*range(len(plans)), single]
    assert clearly_better(values[:, order], costs[:, order], BUDGET)


def test_compare_gives_its_figures_on_its_seed_and_confirms_them_on_another():
    result = found()
    assert compare(hamlets(), result.proposal).summary.equals(result.summary)
    other = compare(hamlets(), result.proposal, seed=5)
    ours, theirs = (
        e.summary.row(by_predicate=pl.col("measure") == "missed_dinners", named=True)
        for e in (result, other)
    )
    assert theirs["difference"] == pytest.approx(ours["difference"], rel=0.1)
    assert ours["low"] < theirs["difference"] < ours["high"] < 0
    assert (other.differences("subsidy_cents").mean(axis=1) <= BUDGET).mean() >= 0.9


def test_the_front_runs_from_nothing_to_the_plan_and_never_gets_worse():
    result = found()
    front = result.front
    assert front.row(0) == (0, DO_NOTHING, 0, 0, 0, 0, 0, 0)
    assert front["budget_cents"].to_list() == [*range(0, BUDGET + 1, 25_000)]
    assert front["difference"].is_sorted(descending=True)
    assert front["difference"].n_unique() >= 3
    assert (front["cost_cents"] <= front["budget_cents"]).all()
    assert result.proposals[BUDGET] == result.proposal
    middle = front.row(3, named=True)
    again = compare(hamlets(), result.proposals[middle["budget_cents"]]).summary
    assert again.filter(measure="missed_dinners")["difference"].item() == pytest.approx(
        middle["difference"]
    )


def test_the_answer_leads_with_its_goal_and_tells_the_rest():
    result = found()
    assert result.answer.startswith("The best plan that was found for €1,500 a week means about")
    assert "would still be missed" in result.answer
    assert result.measures.height == len(result.proposal.open) > 1
    assert (result.measures["difference"] < 0).all()
    assert all(f"“{each}”" in result.answer for each in result.measures["measure"])
    assert result.alternatives["could_be_best"].any()
    assert ("tie with it" in result.answer) == (result.alternatives["could_be_best"].sum() > 1)
    burden = food_banks(60_000, goal="burden_cents")
    assert "a week lowers the burden" in burden.sentences[0]
    assert (
        burden.front["difference"][-1]
        == burden.summary.filter(measure="burden_cents")["difference"].item()
    )


@pytest.mark.usefixtures("few_worlds")
def test_money_is_left_when_more_would_not_help():
    result = food_banks(5_000_000, services=Service(service="food_bank", portions_a_day=5_000))
    assert 0 not in easts(result.proposal), "nobody is poor at the first site"
    assert len(result.proposal.open) >= 2
    assert "left unspent, since nothing else" in result.answer


@pytest.mark.usefixtures("few_worlds")
def test_a_group_gets_the_site_that_serves_it():
    town = hamlets()
    is_far = pl.col("lon") > spot(10_000, 0)["lon"]
    town = replace(town, households=town.households.with_columns(far=is_far.cast(pl.String)))
    options = {"services": SERVICES[0], "candidates": SITES, "most": 1}
    theirs = best_plan(town, BUDGET, group="far", **options)
    assert easts(theirs.proposal) == [3] != easts(best_plan(town, BUDGET, **options).proposal)
    assert theirs.answer.startswith("For households in the group “far”")
    own = theirs.comparison.households.filter(is_far)["missed_dinners_difference"].sum()
    assert theirs.front["difference"][-1] == pytest.approx(own)


@pytest.mark.usefixtures("few_worlds")
def test_a_budget_that_buys_nothing_says_what_the_cheapest_help_costs():
    result = food_banks(5_000)
    assert result.proposal == Proposal(name=DO_NOTHING)
    assert result.answer.startswith("A budget of €50 a week buys nothing that helps")
    assert "The cheapest help found is “Food bank" in result.answer
    assert result.alternatives.is_empty()


@pytest.mark.usefixtures("few_worlds")
def test_where_nobody_goes_hungry_the_plan_is_to_do_nothing(tmp_path):
    town = town_of(tmp_path, [household(east, cars=1) for east in (100, 500, 900)])
    result = best_plan(town, 500_000, most=2)
    assert "the best plan found is to do nothing" in result.answer
    assert result.proposal == Proposal(name=DO_NOTHING)
    result.report(tmp_path / "nothing.html")
    assert "Nobody misses a dinner" in (tmp_path / "nothing.html").read_text()


@pytest.mark.usefixtures("few_worlds")
def test_the_burden_breaks_a_tie_in_dinners_if_it_outweighs_the_cost(tmp_path):
    town = town_of(tmp_path, [household(990) for _ in range(20)])
    free = {"fee_cents": 0, "rent_cents": 0, "capital_cents": 0, "staff_minutes": 0}
    lockers, ends = (
        Service(service="lockers", **free),
        [tuple(spot(e, 0).values()) for e in (0, 990)],
    )
    result = best_plan(town, 50_000, services=lockers, candidates=ends, most=1)
    assert result.front["difference"][-1] == 0
    assert [(each.lat, each.lon) for each in result.proposal.open] == ends[1:]


@pytest.mark.usefixtures("few_worlds")
def test_the_executor_changes_nothing():
    from dask.distributed import Client

    from labkit.experiments.workers.pool import Pool

    alone = food_banks(60_000, most=1).to_dict()
    with ThreadPoolExecutor(2) as threads:
        assert food_banks(60_000, most=1, executor=threads).to_dict() == alone
    with Pool(1) as pool:
        assert food_banks(60_000, most=1, executor=pool).to_dict() == alone
    with Client(processes=False, n_workers=1, dashboard_address=None) as client:
        assert food_banks(60_000, most=1, executor=client.get_executor()).to_dict() == alone


@pytest.mark.usefixtures("few_worlds")
def test_the_command_writes_a_proposal_that_compare_takes(folder):
    ran = labkit(
        *("town", "plan", "hamlets", "--budget", "€1,000", "--most", 2, "--for", "low_income"),
        *("--service", "food_bank", "--service", "voucher", "--candidates", "sites.csv"),
        *("--out", "plan.toml", "--report", "plan.html", "--title", "Item <4>", "--json"),
    )
    said = json.loads(ran.out)
    assert {"answer", "proposal", "summary", "front"} <= said.keys()
    assert Proposal.load("plan.toml") == Proposal(**said["proposal"])
    assert said["budget_cents"] == 100_000
    assert labkit("town", "compare", "hamlets", "plan.toml", "--runs", 4).status == 0
    page = (folder / "plan.html").read_text()
    assert ">Item &lt;4&gt;</h1>" in page
    assert "What each budget buys" in page
    assert "labkit town plan hamlets" in page
    assert "<b>" not in page


@pytest.mark.usefixtures("few_worlds")
def test_own_options_are_chosen_among_and_the_required_stay(folder):
    (lat, lon), *_ = SITES
    (folder / "ours.toml").write_text(f"""
        [[open]]
        service = "community_kitchen"
        name = "The mayor's café"
        hours = "Mo 12:00-13:00"
        price_cents = 1900
        lat = {lat}
        lon = {lon}
        required = true

        [[open]]
        service = "food_bank"

        [[voucher]]
        group = "low_income"
        cents_a_week = 300

        [[voucher]]
        group = "low_income"
        cents_a_week = 600

        [[voucher]]
        group = "low_income"
        cents_a_week = 9000
        """)
    plan = best_plan("hamlets", 140_000, options="ours.toml", candidates="sites.csv").proposal
    cafe, bank = plan.open
    assert (cafe.name, bank.service) == ("The mayor's café", "food_bank")
    assert bank.name != "Food bank at Manor"
    assert [each.cents_a_week for each in plan.voucher] == [600]
    with pytest.raises(LabError, match=r"The required measures cost about €\d+ a week"):
        best_plan("hamlets", 1_000, options="ours.toml", candidates="sites.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must list from 1 to 100 measures"),
        ("[[opn]]\nservice = 'food_bank'", "opn: is not a kind of measure.*open"),
        ("[[open]]\nservice = 'food_bnak'", r"\[\[open\]\] number 1.*food_bank"),
        (
            "[[open]]\nservice = 'lockers'\n[[open]]\nservice = 'lockers'\nprise = 1",
            "number 2.*prise",
        ),
        ("[[open]]\nservice = 'lockers'\nrequired = 'yes'", "required: .*true or false"),
        ("[[open]]\nservice = 'lockers'\nlat = 60.1", "lon"),
        ("[[open]]\nservice = 'lockers'\nlat = 1\nlon = 1", "from the nearest street"),
        ("[[close]]\noutlet = 'Markte'", "no outlet.*Market"),
        ("[[voucher]]\ngroup = 'wheelchair'\ncents_a_week = 5", "No household .* in the group"),
        ("[[cut]]\nroute = 1", "no bus timetable"),
        ("open = 3", r"write each one under \[\[open\]\]"),
        ("version = 2\n[[open]]\nservice = 'lockers'", "version"),
        (
            "[[close]]\noutlet = 'Market'\nrequired = true\n"
            "[[change]]\noutlet = 'Market'\nprice_cents = 1\nrequired = true",
            "required measures are alternatives",
        ),
    ],
)
def test_a_mistake_in_the_options_is_named(text, message, tmp_path):
    (path := tmp_path / "ours.toml").write_text(text)
    with pytest.raises(LabError, match=f"(?s){message}"):
        best_plan(hamlets(), BUDGET, options=path, candidates=SITES)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--budget", "-5"], "The budget is an amount a week"),
        (["--budget", "lots"], "The budget is an amount a week"),
        (["--budget", "nan"], "The budget is an amount a week"),
        (["--for", "wheelchair"], "No household of Map is in the group"),
        (["--for", "carles"], "carless"),
        (["--goal", "happiness"], "missed_dinners"),
        (["--most", "0"], "most"),
        (["--service", "vouchers"], "voucher"),
        (["--out", "plan.csv"], "end the name in .toml"),
        (["--out", "hamlets/town.toml"], "is part of a town"),
        (["--candidates", "sites.csv", "--report", "sites.csv"], "is read by this command"),
    ],
)
def test_a_bad_question_is_refused_before_any_search(options, message, folder):
    with patch.object(Search, "steps", side_effect=AssertionError):
        ran = labkit("town", "plan", "hamlets", "--budget", 500, *options)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


@pytest.mark.usefixtures("few_worlds")
def test_an_interrupt_keeps_the_best_plan_so_far(folder):
    with patch.object(Search, "_improve", side_effect=KeyboardInterrupt):
        with pytest.raises(KeyboardInterrupt) as stop:
            food_banks(BUDGET)
        ran = labkit(
            "town",
            "plan",
            "hamlets",
            "--budget",
            500,
            "--service",
            "food_bank",
            "--out",
            "so-far.toml",
        )
    assert stop.value.result.proposal.open
    assert stop.value.result.cost_cents <= BUDGET
    assert ran.status == 130
    assert "Stopped. The best plan so far is: " in ran.out
    assert "not confirmed" in ran.out
    assert Proposal.load("so-far.toml").open


@pytest.mark.parametrize(
    ("cents", "budgets"),
    [(300_000, range(0, 300_000, 50_000)), (130_000, range(0, 130_000, 25_000)), (1, [0])],
)
def test_the_front_has_round_steps(cents, budgets):
    assert round_budgets(cents) == list(budgets)


def test_one_run_in_each_world_gives_no_narrower_ranges_than_two():
    def width():
        low, high = food_banks(60_000, most=1).alternatives.select("low", "high").row(0)
        return high - low

    usual = width()
    with patch("labkit.town.planning.best_plan.LARGE_TOWN", 1):
        assert usual <= width() < 2 * usual
