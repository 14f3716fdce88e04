import pickle

import pytest

from labkit import LabError
from labkit.evening import Design, Placement, Trial, compare
from tests.evening.samples import KITCHEN, LOCKERS, played, roster, scenario


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Design(fotpath=True), "fotpath: is not a known field. Did you mean 'footpath'?"),
        (lambda: Design(footpath="yes"), "footpath: 'yes' is not true or false"),
        (lambda: Design(disconnect=["gas"]), "'gas' is not allowed; use 'water', 'power' or"),
        (lambda: Placement(KITCHEN, size=0), "size: 0 is too low; the least is 1"),
        (lambda: compare(Design(services={1: "kitchen"})), "Did you mean 'evening:kitchen'?"),
        (lambda: compare(Design(services={9: KITCHEN})), "no room 9. Choose one from 1 to 8"),
        (lambda: Design(services={1: KITCHEN}).place(1, LOCKERS), "Room 1 is taken by Shared"),
        (lambda: compare(Design(), scenario="stret"), "Did you mean 'street'?"),
        (lambda: compare({"footpath": True}), "Expected a Design"),
        (lambda: compare(Design(services={1: Placement(KITCHEN, "Norra")})), "mean 'Nora'?"),
        (lambda: compare(Design(services={1: Placement(LOCKERS, "Nora")})), "has no staff"),
        (lambda: KITCHEN.replace(open="15:00"), "open: 15:00 (900) is too low; the least is 16:00"),
        (lambda: KITCHEN.replace(close=1090), "duration: 20 does not fit the 10 minutes"),
        (lambda: compare(Design(), residents="us.csv"), "residents=read_residents(path)"),
        (lambda: compare(Design(), scenario="s.toml"), "scenario=read_scenario(path)"),
        (lambda: compare(Design(), content="folder"), "content=Content.load(home)"),
        (lambda: Trial(Design()).advance(-1), "0 or more, not -1"),
        (lambda: Trial(Design()).advance(1.5), "whole number of minutes"),
    ],
)
def test_bad_input_is_refused_with_its_mend(attempt, message):
    with pytest.raises(LabError) as refusal:
        attempt()
    assert message in str(refusal.value)
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


def test_a_design_is_affordable_to_the_cent():
    needed = 65_000 + 30 * 220 + 4125 + 1200
    design = Design(services={1: KITCHEN})
    assert played(design, scenario=scenario(funds={"shared_cents": needed})).finished
    with pytest.raises(LabError, match=r"€0\.01 over budget"):
        Trial(design, scenario=scenario(funds={"shared_cents": needed - 1}))


def workers(design, **options):
    shifts = played(design, **options).events.filter(kind="began_shift")
    return dict(shifts.select("subject", "resident").rows())


def test_each_post_gets_a_worker_of_its_own():
    assert workers(Design(late_hours=True, services={5: KITCHEN, 2: KITCHEN})) == {
        "Corner Grocer": "jules",
        "Shared Kitchen (room 2)": "nora",
        "Shared Kitchen (room 5)": "theo",
    }


def test_a_chosen_worker_displaces_the_usual_one():
    design = Design(late_hours=True, services={1: Placement(KITCHEN, staff="Jules")})
    assert workers(design) == {"Shared Kitchen": "jules", "Corner Grocer": "theo"}
    with pytest.raises(LabError, match="Jules cannot staff two places"):
        Trial(design.replace(late_hours_staff="jules"))


def test_staff_default_to_non_shoppers_who_finish_first_and_then_to_shoppers():
    unwilling = {"work_end": 970, "can_staff": False}
    people = roster({"ann": 960, "bo": 1040, "cy": 1000, "di": unwilling})
    three = Design(services=dict.fromkeys((1, 2, 3), KITCHEN))
    assert [workers(three, residents=people)[f"Shared Kitchen (room {n})"] for n in (1, 2, 3)] == [
        "cy",
        "bo",
        "ann",
    ]
    with pytest.raises(LabError, match="more shifts than residents"):
        Trial(three.replace(late_hours=True), residents=people)


def test_nobody_is_given_a_shift_by_default_who_works_until_after_it():
    people = roster({"ann": 1020, "bob": "23:00"})
    assert workers(Design(services={1: KITCHEN}), residents=people) == {"Shared Kitchen": "ann"}
