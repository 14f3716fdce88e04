"""The seven reference designs, with figures worked out by hand from the rules."""

import pytest

from labkit.evening import Design, compare
from tests.evening.samples import KITCHEN, LOCKERS, played, row

DESIGNS = {
    "original": (Design(), 12, 24),
    "footpath": (Design(footpath=True), 15, 24),
    "later hours": (Design(late_hours=True), 23, 24),
    "kitchen": (Design(services={1: KITCHEN.id}), 23, 24),
    "lockers": (Design(services={1: LOCKERS.id}), 24, 24),
    "lockers without power": (Design(services={1: LOCKERS.id}, disconnect=["power"]), 0, 0),
    "small kitchen": (Design(services={1: KITCHEN.replace(stock=8)}), 8, 23),
}


def totals(name):
    return played(DESIGNS[name][0]).totals.row(0, named=True)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("design", "reached", "fed"), DESIGNS.values(), ids=DESIGNS)
def test_each_design_gives_its_counts_whatever_the_ties(design, reached, fed, seed):
    result = compare(design, seed=seed)
    assert result.totals.select("arm", "reached", "fed").rows() == [
        ("original", 12, 24),
        ("changed", reached, fed),
    ]


def test_late_shoppers_cost_their_households_the_courtyard():
    minutes = played().residents["courtyard_minutes"].to_list()
    assert minutes == [each for each in (90, 90, 90, 48, 43, 38, 27, 21) for _ in range(3)]


@pytest.mark.parametrize(
    ("name", "worker", "minutes", "cents"),
    [("later hours", "jules", 15, 2625), ("kitchen", "nora", 9, 4125)],
)
def test_the_worker_pays_with_their_evening(name, worker, minutes, cents):
    outcome = row(played(DESIGNS[name][0]), worker)
    assert (outcome["courtyard_minutes"], outcome["shift_wages_cents"]) == (minutes, cents)


def test_the_original_totals_add_up():
    assert totals("original") | {"travel_minutes": 0} == {
        "residents": 24,
        "reached": 12,
        "fed": 24,
        "construction_cents": 0,
        "opening_stock_cents": 0,
        "net_operating_cents": 8 * 23 + 1200,  # each pot: 3 + 3 + 16.8 cents, rounded up
        "food_spending_cents": 9 * 400 + 15 * 650,
        "travel_minutes": 0,
        "queue_minutes": 0,
        "labour_minutes": 8 * 25,
        "courtyard_minutes": 3 * (3 * 90 + 48 + 43 + 38 + 27 + 21),
        "energy_kwh": 4.8,
        "water_litres": 48,
        "waste_kg": 2.88,
    }


def test_the_kitchen_totals_add_up():
    kitchen = totals("kitchen")
    assert kitchen["construction_cents"] == 65_000 + 30 * 220
    assert kitchen["net_operating_cents"] == 4125 + 24 * 8 + 1200 - 24 * 450
    assert kitchen["labour_minutes"] == 165


def test_the_footpath_saves_travel():
    assert totals("footpath")["travel_minutes"] < totals("original")["travel_minutes"]


def test_lockers_cost_most_and_use_more_energy_on_site():
    assert totals("lockers")["energy_kwh"] == pytest.approx(24 * (0.2 + 0.15))
    assert max(DESIGNS, key=lambda name: totals(name)["construction_cents"]) == "lockers"


def test_the_events_say_why_nobody_eats_without_power():
    events = played(DESIGNS["lockers without power"][0]).events
    setbacks = events.filter(reason="power_disconnected")
    assert sorted(setbacks["kind"]) == ["could_not_cook"] * 8 + ["turned_away"] * 8
    assert {events["kind"][cause] for cause in setbacks["cause"]} == {"disconnected"}


def test_the_room_decides_the_outcome_in_the_street():
    def reached(room):
        return played(Design(services={room: KITCHEN}), scenario="street").totals["reached"][0]

    assert reached(2) >= reached(8) + 5


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("later hours", "23 of 24 get their evening, up from 12. Jules loses 75 minutes."),
        ("lockers", "24 of 24 get their evening, up from 12. Nobody loses courtyard time."),
        (
            "small kitchen",
            "Nora loses their dinner. "
            "8 of 24 get their evening, down from 12. 16 lose time; Nora loses most, 90 minutes.",
        ),
    ],
)
def test_the_answer_names_who_loses(name, answer):
    assert compare(DESIGNS[name][0]).answer == answer
