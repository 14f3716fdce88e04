"""Best plan, on the map screen."""

import json
from itertools import islice

import pytest

from labkit import LabError
from labkit.town import Proposal
from labkit.views.town.state.saves import ALLOWABLE, MAX_PINS, PlanRequest, SavedPlan
from labkit.views.town.state.towns import Packed
from tests.cli.commands import labkit
from tests.town.hamlets import hamlets
from tests.views.town import MapScreen

FOUND = "The best plan that was found for €900 a week"

pytestmark = pytest.mark.usefixtures("few_worlds")


def at_the_form(home):
    me = MapScreen(home, Packed.of(hamlets()))
    me.click("Change", "Add a voucher", "Best plan")
    me.set("Budget a week", "900")
    me.set("Measures at most", "2")
    for label in (
        "Community kitchen",
        "Soup kitchen",
        "Grocery lockers",
        "Grocery delivery",
        "Vouchers",
        "Longer hours at a shop",
        "A shuttle",
    ):
        me.set(label, False)
    me.settled()
    return me


def new_marks(me):
    return [each["label"] for each in me.map.marks if each["style"] == "new"]


def test_a_plan_is_found_kept_loaded_and_repeated_by_its_command(home, tmp_path, monkeypatch):
    me = at_the_form(home)
    own = me.view.proposal
    me.click("Find the best plan")
    assert FOUND in me.settled()
    assert len(marks := new_marks(me)) == 2
    assert me.view.proposal == own
    plan, table = me.download("Download the plan"), me.table()
    me.set("Title of the report", "Item 4")
    report = me.download("Download the report").decode()
    assert ">Item 4</h1>" in report

    other = MapScreen(home, Packed.of(hamlets()))
    assert FOUND in other.settled()
    assert (new_marks(other), other.table().rows()) == (marks, table.rows())
    other.host.close()

    me.choose("Plan for", "€600")
    me.click("Load that plan")
    assert len(new_marks(me)) == len(me.view.proposal.open) == 1
    assert "Your own proposal is pinned" in me.text
    assert "are for the whole budget" in me.text
    me.choose("Plan for", "€900")
    me.click("Load that plan")
    assert "are for the whole budget" not in me.text
    me.click("Compare this plan")
    assert me.view._planner.work.pins == (own,)
    assert "Of the 2 options" in me.settled()

    me.click("Place")
    monkeypatch.chdir(tmp_path)
    command = report.partition(">labkit ")[2].partition("<")[0].split()
    (tmp_path / command[2]).write_bytes(me.download("Download the town"))
    assert labkit(*command, "--out", "its.toml").status == 0
    assert (tmp_path / "its.toml").read_bytes() == plan

    me.click("Best plan")
    me.set("Budget a week", "901")
    assert FOUND not in me.settled()
    assert new_marks(me) == []
    me.click("Undo")
    assert FOUND in me.settled()


def test_stopping_keeps_the_best_plan_so_far_even_over_a_reload(home):
    me = at_the_form(home)
    own = me.view.proposal
    me.click("Find the best plan")
    (job,) = me.host.jobs
    for step in islice((each for each in job.steps(None) if each.answer), 1):
        job.on_step(step)
    me.click("Stop")
    again = MapScreen(home, Packed.of(hamlets()))
    for each in (again, me):
        assert "The best plan so far is" in each.settled()
        assert "not confirmed" in each.text
        assert new_marks(each)
        assert each.view.proposal == own
    me.click("Compare this plan")
    assert me.view.proposal.open
    assert me.view._planner.work.pins == (own,)


def test_a_plan_never_pushes_out_a_proposal_that_cannot_be_pinned(home):
    planner = at_the_form(home).view._planner
    pins = [Proposal(voucher=[{"group": "all", "cents_a_week": n + 1}]) for n in range(MAX_PINS)]
    planner.update(pins=pins)
    own = planner.work.proposal
    with pytest.raises(LabError, match="would be lost"):
        planner.adopt(Proposal(close=[{"outlet": "Market"}]), [])
    assert planner.work.proposal == own


def test_a_form_with_a_fault_starts_no_search(home):
    me = at_the_form(home)
    me.set("Food bank", False)
    assert "Allow one kind of measure" in me.text
    me.click("Find the best plan")
    assert "Correct the form first" in me.text
    assert me.host.jobs == []


def test_a_restored_search_is_bounded_and_names_no_file():
    with pytest.raises(LabError, match="8 measures at most"):
        PlanRequest(question={"budget_cents": 1, "most": 20})
    with pytest.raises(LabError, match=r"mine\.toml"):
        PlanRequest(allowed=[*ALLOWABLE[:2], "mine.toml"])
    plan = {"open": [{"service": "pack.zip", "lat": 0, "lon": 0}]}
    shortlist = {"best": {}, "measures": [], "alternatives": [], "cheapest": None, "plans_tried": 1}
    fields = {"inputs": "x", "request": {}, "proposal": {}, "sentences": ["A."]}
    assert SavedPlan(**fields, shortlist=shortlist | {"front": []}).shortlist
    with pytest.raises(LabError, match=r"pack\.zip. is not known"):
        SavedPlan(**fields, shortlist=json.loads(json.dumps(shortlist | {"front": [[0, plan]]})))
