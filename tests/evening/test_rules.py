"""One rule at a time, in neighbourhoods small enough to work out by hand."""

import pytest

from labkit.evening import Design, Placement
from tests.evening.samples import (
    CONTENT,
    KITCHEN,
    LOCKERS,
    cause_of,
    events,
    played,
    roster,
    row,
    scenario,
)

CANTEEN = KITCHEN.replace(staff=0)


def minutes(trial, resident, kind):
    return [event["minute"] for event in events(trial, resident, kind)]


def test_a_path_may_have_no_length_and_the_shortest_of_repeated_paths_counts():
    paths = [("gate", "room1", 0), *(("room1", "courtyard", metres) for metres in (9, 4, 7))]
    layout = CONTENT.scenario("courtyard").layout.replace(rooms=["room1"], paths=paths)
    route = layout.routes_from("courtyard")["gate"]
    assert (route.metres, route.places) == (4, ("courtyard", "room1", "gate"))


def test_the_courtyard_has_its_stated_distances():
    layout = CONTENT.scenario("courtyard").layout
    gate = layout.routes_from("gate")
    assert [gate[room].metres for room in layout.rooms] == [50, 43, 43, 23, 43, 23, 50, 43]
    assert gate["courtyard"].metres == 31
    assert {layout.routes_from(room)["courtyard"].metres for room in layout.rooms} == {20}
    apart = {layout.routes_from(a)[b].metres for a in layout.rooms for b in layout.rooms if a != b}
    assert (min(apart), max(apart)) == (12, 39)


def test_a_whole_trip_is_multiplied_by_pace_and_rounded_up():
    trial = played(residents=roster({"ann": {"work_end": 1000, "pace": 1.1}}))
    # 28 * 1.1 = 30.8 out; (53 / 50 + 28) * 1.1 = 31.97 back.
    assert minutes(trial, "ann", "queued") == [1031]
    assert minutes(trial, "ann", "began_cooking") == [1031 + 4 + 32]


def test_an_exact_trip_is_not_rounded_up_by_floating_point():
    near = scenario(shops={"grocer": {"travel_minutes": 10}})
    trial = played(scenario=near, residents=roster({"ann": {"work_end": 1000, "pace": 1.1}}))
    assert minutes(trial, "ann", "queued") == [1011]


def test_remote_minutes_are_spent_both_ways():
    design = Design(services={1: CANTEEN.replace(remote_minutes=10)})
    trial = played(design, residents=roster({"ann": 1080}))
    assert minutes(trial, "ann", "bought_meal") == [1091]
    assert minutes(trial, "ann", "joined_courtyard") == [1091 + 20 + 11]


@pytest.mark.parametrize(("work_end", "shop"), [(1078, "Corner Grocer"), (1079, "Late Market")])
def test_a_visit_must_end_by_closing_time(work_end, shop):
    trial = played(residents=roster({"ann": work_end}))
    assert events(trial, "ann", "bought_groceries")[0]["subject"] == shop


def test_a_choice_records_what_was_passed_over_and_why():
    [choice] = events(played(Design(services={1: KITCHEN})), "greta", "chose")
    assert choice["rejected"] == [
        {"option": "Corner Grocer", "reason": "closed", "dinner_by": None},
        {"option": "Late Market", "reason": "slower", "dinner_by": 1110 + 38 + 4 + 40 + 40},
    ]


def test_a_queue_that_outlasts_the_hours_is_turned_away():
    brief = CANTEEN.replace(slots=1, close=1110)
    trial = played(Design(services={1: brief}), residents=roster({"ann": 1060}, {"bo": 1061}))
    [refusal] = events(trial, "bo", "turned_away")
    assert (refusal["minute"], refusal["reason"]) == (1100, "closed")
    assert events(trial, "bo", "bought_groceries")[0]["subject"] == "Late Market"


def test_a_purchase_is_for_the_whole_household_or_nothing():
    design = Design(services={1: LOCKERS.replace(stock=2)})
    trial = played(design, residents=roster({"ann": 1020, "bo": 1020, "cy": 1020}))
    assert events(trial, "ann", "turned_away")[0]["reason"] == "sold_out"
    assert row(trial, "ann")["food_spending_cents"] == 3 * 400
    assert trial.totals["energy_kwh"][0] == 0.6


def test_a_household_that_cannot_pay_is_turned_away():
    poor = scenario(funds={"household_cents": 399})
    trial = played(scenario=poor, residents=roster({"ann": None}))
    assert [each["reason"] for each in events(trial, "ann", "turned_away")] == ["no_money"] * 2
    assert not row(trial, "ann")["fed"]


def test_ties_do_not_always_favour_the_same_household():
    design = Design(services={1: CANTEEN.replace(stock=1)})
    neighbours = roster({"ann": 1070}, {"bo": 1070})
    winners = {
        played(design, residents=neighbours, seed=seed).events.filter(kind="bought_meal")[
            "resident"
        ][0]
        for seed in range(10)
    }
    assert winners == {"ann", "bo"}


def test_housemates_wait_for_a_dinner_that_will_be_sooner_than_the_kitchen():
    design = Design(footpath=True, services={1: CANTEEN})
    trial = played(design, residents=roster({"ann": 1020, "bo": 1020}))
    assert events(trial, "bo", "chose")[0]["subject"] == "home"
    assert row(trial, "bo")["fed_at"] == 1020 + 12 + 4 + 14 + 25 + 15


def test_a_housemate_takes_over_when_the_shopper_has_dined_out():
    design = Design(services={1: CANTEEN.replace(stock=1)})
    trial = played(design, residents=roster({"ann": 1060, "bo": 1070}))
    assert cause_of(trial, events(trial, "bo", "took_over")[0])["resident"] == "ann"
    assert row(trial, "bo")["fed"]


@pytest.mark.parametrize(("work_end", "takes_over"), [(1198, False), (1199, True), (1400, True)])
def test_a_housemate_takes_over_when_the_shopper_works_too_late(work_end, takes_over):
    # From the gate, dinner by way of the market takes 38 + 4 + 40 + 25 + 15 = 122 minutes.
    trial = played(residents=roster({"ann": work_end, "bo": 1000}))
    assert bool(events(trial, "bo", "took_over")) == takes_over
    assert row(trial, "bo")["fed"]


def test_a_housemate_takes_over_from_a_shopper_on_shift():
    design = Design(late_hours=True, late_hours_staff="ann")
    late = scenario(late_hours={"close": "21:00"})
    trial = played(design, scenario=late, residents=roster({"ann": 1060, "bo": 1065}))
    assert minutes(trial, "bo", "took_over") == [1065]
    assert row(trial, "ann")["fed_at"] == 1260 + 30 + 15


def test_a_shopper_does_not_dine_out_if_a_housemate_could_not():
    trial = played(Design(late_hours=True, services={1: KITCHEN}))
    [choice] = events(trial, "bashir", "chose")
    assert choice["subject"] == "Corner Grocer"
    assert choice["rejected"][0]["reason"] == "housemate_stranded"
    assert row(trial, "jules")["fed"]


def test_a_late_worker_is_paid_from_arrival_and_serves_fifteen_minutes_later():
    design = Design(services={1: Placement(KITCHEN, "bo")})
    trial = played(design, residents=roster({"ann": 1060}, {"bo": 1099}))
    assert row(trial, "bo")["shift_wages_cents"] == (1230 - 1100) * 25
    [meal] = events(trial, "ann", "bought_meal")
    assert meal["minute"] == 1115
    assert cause_of(trial, meal)["kind"] == "began_shift"


def test_nobody_is_served_or_paid_when_the_worker_never_comes():
    design = Design(services={1: Placement(KITCHEN, "bo")})
    trial = played(design, residents=roster({"ann": 1060}, {"bo": 1250}))
    [refusal] = events(trial, "ann", "turned_away")
    assert (refusal["minute"], refusal["reason"]) == (1230, "unstaffed")
    assert minutes(trial, "bo", "missed_shift") == [1250]
    assert row(trial, "bo")["shift_wages_cents"] == 0


def test_a_worker_with_time_to_spare_dines_first_and_is_still_on_time():
    design = Design(services={1: KITCHEN.replace(open="20:15", close="21:30")})
    trial = played(design, residents=roster({"ann": 960}))
    assert row(trial, "ann")["courtyard_minutes"] == 1199 - 1170
    assert minutes(trial, "ann", "began_shift") == [1200]


def test_a_shift_that_ends_at_ten_is_paid():
    trial = played(Design(services={1: KITCHEN.replace(close="22:00")}))
    assert row(trial, "nora")["shift_wages_cents"] == (1320 - 1065) * 25


@pytest.mark.parametrize("utility", ["water", "power", "sewage"])
def test_each_disconnection_stops_cooking(utility):
    trial = played(Design(disconnect=[utility]))
    assert set(trial.events.filter(kind="could_not_cook")["reason"]) == {f"{utility}_disconnected"}
    assert trial.totals["fed"][0] == 0


def test_a_service_that_needs_no_power_runs_without_it():
    design = Design(services={1: CANTEEN.replace(power=0)}, disconnect=["power"])
    assert played(design).totals["fed"][0] == 24


@pytest.mark.parametrize(
    ("budget", "reason"),
    [
        ({"water_litres": 17}, "water_used_up"),
        ({"power_kwh": 1.2}, "power_used_up"),
        ({"sewage_litres": 12}, "sewage_full"),
    ],
)
def test_a_utility_budget_feeds_only_the_pots_that_fit(budget, reason):
    trial = played(scenario=scenario(utilities=budget))
    assert trial.totals["fed"][0] == 6
    assert set(trial.events.filter(kind="could_not_cook")["reason"]) == {reason}


@pytest.mark.parametrize(("collection", "fed"), [(True, 12), (False, 6)])
def test_full_bins_stop_cooking_until_they_are_emptied(collection, fed):
    small_bins = scenario(utilities={"waste_kg": 0.72})
    trial = played(Design(collection=collection), scenario=small_bins)
    assert trial.totals["fed"][0] == fed
    assert trial.ledger.filter(purpose="collection")["cents"].sum() == 1200 * collection


def test_utility_bills_never_eat_the_wages():
    exact = scenario(funds={"shared_cents": 15_000 + 2625 + 1200 + 23})
    trial = played(Design(late_hours=True), scenario=exact)
    assert row(trial, "jules")["shift_wages_cents"] == 2625
    assert trial.events.filter(kind="not_collected")["reason"].to_list() == ["no_shared_funds"]


def test_work_ends_outside_the_evening():
    trial = played(residents=roster({"home": None}, {"early": "09:00"}, {"away": "23:00"}))
    assert trial.ledger.filter(purpose="outside_wages").select("resident", "minute").rows() == [
        ("early", 960)
    ]
    assert trial.residents.select("work_minutes", "fed").rows() == [
        (0, True),
        (0, True),
        (360, False),
    ]


def test_ten_times_the_residents_get_ten_times_the_means():
    people = CONTENT.roster.households.values()
    town = roster(
        *(
            {f"{p.id}{copy}": {"work_end": p.work_end, "pace": p.pace} for p in members}
            for copy in range(10)
            for members in people
        )
    )
    assert played(residents=town).totals.select("reached", "fed").row(0) == (120, 240)
    lockers = played(Design(services={1: LOCKERS}), residents=town).totals.row(0, named=True)
    assert (lockers["reached"], lockers["construction_cents"]) == (240, 10 * (90_000 + 30 * 250))
    fixed = played(residents=town, scenario=scenario(utilities={"power_kwh": 12}))
    assert fixed.totals["fed"][0] == 60
