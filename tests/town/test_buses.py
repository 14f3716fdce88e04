"""Households without a car go by bus where that pays, and only if they can come home again."""

import numpy as np
import polars as pl
import pytest

from labkit import LabError
from labkit.core.luck import Luck
from labkit.town import Proposal, Town, compare
from labkit.town.files.exports import proposal_text
from labkit.town.model import inputs_of, setup_of, week_in
from labkit.town.results.trips import trips_on
from labkit.town.rules.measures import budget, household_outcomes
from labkit.town.rules.playing import play
from labkit.town.travel.networks import Mode
from tests.town.feeds import FeedFile
from tests.town.samples import (
    DAY_WORK,
    ESTATE,
    ORIGIN,
    ROUND,
    Played,
    household,
    kitchen,
    street,
    town_of,
)

FAR = 9000  # too far to walk
STOPS = {"Village": (FAR, 0), "Shops": (0, 0)}
OUT, BACK = {"Village": 0, "Shops": 20}, {"Shops": 0, "Village": 22}
SHUTTLE = {
    "name": "Shopper",
    "stops": [ORIGIN.at(FAR, 0), ORIGIN.at(0, 0)],
    "hours": "Tu,Fr 09:00-13:00",
}


def market_days(back="11:30", **trip):
    feed = FeedFile(ORIGIN, STOPS)
    feed.trip("9A", OUT, "Tu,Fr", "10:00", **trip)
    feed.trip("9A", BACK, "Tu,Fr", back)
    return feed


@pytest.fixture
def village(tmp_path):
    def village(feed, *homes, **shop):
        gtfs = feed.write(tmp_path / "feed.zip") if feed else ()
        town = town_of(tmp_path, homes or [household(FAR)], street(FAR, **shop), gtfs=gtfs)
        own = town.settings.assumptions.replace(**ROUND, bus_pass_share=0)
        return town.corrected(town.shops, town.name, "€", own)

    return village


def test_a_trip_takes_from_the_wait_at_the_stop_until_the_ride_home_and_costs_two_fares(village):
    week = Played(village(market_days()))
    trips = week.of_kind("SHOPPED")
    assert set(trips["mode"]) == {Mode.BUS}
    assert set(trips["day"] % 7) <= {1, 4}
    assert trips["minutes"].to_list() == pytest.approx([3 + 90 + 22] * trips.height, abs=1)
    assert set(trips["fare_cents"]) == {400}
    assert week.totals["missed_dinners"] == 0
    paid = week.of_kind("BEGAN", "PAID")["cents"].sum() - trips["cents"].sum() - 400 * trips.height
    assert week.week.households["money_cents"][0] == paid


@pytest.mark.parametrize(
    ("feed", "home", "shop"),
    [
        (market_days(back="09:00"), household(FAR), {}),
        (market_days(back="10:30"), household(FAR), {}),
        (market_days(), household(FAR, [{"away": DAY_WORK}]), {}),
        (market_days(), household(FAR), {"opening_hours": "Mo-Su 14:00-18:00"}),
        (market_days(wheelchair_accessible=2), household(FAR, [{"wheelchair": "yes"}]), {}),
        (market_days(), household(FAR - 1500), {}),
    ],
    ids=["no way back", "no time to shop", "at work", "shut", "steps", "no stop near"],
)
def test_nobody_goes_who_could_not_shop_and_come_home(village, feed, home, shop):
    week = Played(village(feed, home, **shop))
    assert week.of_kind("SHOPPED").is_empty()
    assert week.totals["missed_dinners"] == 7


def test_a_wheelchair_user_avoids_only_what_is_marked(village):
    feed, homes = market_days(), (household(FAR, [{"wheelchair": "yes"}]), household(FAR))
    assert Played(village(feed, *homes)).outcomes["missed_dinners"].tolist() == [0, 0]
    feed.tables["stops"][1]["wheelchair_boarding"] = 2
    assert Played(village(feed, *homes)).outcomes["missed_dinners"].tolist() == [7, 0]


def test_a_pass_spares_the_fare_and_a_ride_weighs_less_than_a_walk(village):
    town = village(market_days())
    assert set(Played(town, bus_pass_share=1).of_kind("SHOPPED")["fare_cents"]) == {0}
    heavy, light = (Played(town, bus_minute_share=each, hour_value_spread=0) for each in (1, 0.5))
    eaten = (
        heavy.outcomes["food_minutes"]
        - heavy.of_kind("COOKED").filter(pl.col("day") >= 14)["minutes"].sum()
    )
    saved = heavy.outcomes["burden_cents"] - light.outcomes["burden_cents"]
    visits = heavy.inputs.start.outlets["visit_minutes"][0] / 115
    assert saved == pytest.approx(eaten * (1 - visits) * 15 / 2, rel=0.02)


def test_a_bus_carries_only_so_much(village):
    week = Played(village(market_days(), household(FAR, [{}] * 4)), carry_by_bus=10)
    assert week.of_kind("SHOPPED")["portions"].max() == 10
    assert week.totals["missed_dinners"] > 0, "two trips cannot bring 28 portions"


def test_access_counts_the_bus_for_those_without_a_car(village):
    feed = FeedFile(ORIGIN, STOPS)
    feed.there_and_back("1", {"Village": 0, "Shops": 9}, "Mo", "09:00", "12:00", every=60)
    homes = village(feed, household(FAR), household(FAR, cars=1)).access().households
    assert homes["supermarket_minutes"][0] == pytest.approx(3 + 9, abs=1)
    assert homes["supermarket_minutes"][1] > 15
    # Each of two buses can be caught from six minutes before it leaves. The third has no way back.
    assert homes["usable_hours"].to_list() == pytest.approx([2 * 6 / 60, 0], abs=0.04)
    assert homes["supermarket_metres"][0] == pytest.approx(FAR, abs=5)


def test_cutting_a_route_shows_who_loses_and_why(village):
    town = village(market_days(), household(FAR), household(FAR, cars=1), household(500))
    result = compare(town, Proposal(cut=[{"route": "9a"}]), runs=20, fixed=True)
    assert result.households["outcome"].to_list() == ["loses", "unchanged", "unchanged"]
    assert dict(result.budget.rows())["Buses"] == pytest.approx(-2 * (20 + 22) / 60 * 5000)
    why = result.why("h0")
    assert why.causes == ["cutting the route 9a"]
    assert "takes the 9A from Village at 10:00 to Shops (10:20)" in " ".join(why.original)
    assert "take the 9A from Shops at 11:30 to Village (11:52). The fares are €4.00." in " ".join(
        why.original
    )
    fridays = Played(town, Proposal(cut=[{"route": "R9A", "hours": "Tu"}])).of_kind("SHOPPED")
    assert set(fridays.filter(row=0)["day"] % 7) == {4}


def test_why_finds_the_few_worlds_in_which_a_household_loses(monkeypatch):
    monkeypatch.setattr("labkit.town.results.why.RUNS_TO_FIND_A_TYPICAL_ONE", 2)
    result = compare("example", Proposal(cut=[{"route": 1}]), runs=20)
    losers = result.households.sort("burden_cents_difference", descending=True)["id"][:4]
    whys = list(map(result.why, losers))
    assert [each.causes for each in whys] == [["cutting the route 1"]] * 4
    assert max(each.run for each in whys) >= 2


def test_why_says_when_the_lost_rides_were_before_the_week_that_it_tells():
    result = compare("example", Proposal(cut=[{"route": 1}]), runs=4, fixed=True)
    changed = result.households.filter(pl.col("burden_cents_difference") != 0)["id"]
    whys = [why for each in changed[:40] if (why := result.why(each, run=0)).causes]
    rides = [any("takes the" in line for line in (*e.original, *e.changed)) for e in whys]
    are_earlier = ["in the two weeks before" in each.answer for each in whys]
    assert any(are_earlier)
    assert any(rides)
    assert not any(map(all, zip(rides, are_earlier, strict=True)))


def test_the_playback_shows_the_rides(village):
    town = village(market_days(), *[household(FAR - 200)] * 4)
    trips = [e for day in (1, 4) for e in trips_on(inputs_of(town, setup_of(town)), Luck(0), day)]
    rides = {(e.sets_out + 240, e.arrives + 240) for e in trips if e.mode is Mode.BUS}
    assert rides == {(600, 620), (690, 712)}
    assert all(each.sets_out <= each.arrives <= each.leaves <= each.returns for each in trips)


def test_a_shuttle_feeds_a_town_without_buses_and_its_fares_lower_its_cost(village, tmp_path):
    town = village(None, *[household(FAR)] * 5)
    (path := tmp_path / "p.toml").write_text(
        proposal_text(Proposal(bus=[SHUTTLE | {"fare_cents": 50}]))
    )
    before, after = Played(town), Played(town, Proposal.load(path))
    assert (before.totals["missed_dinners"], after.totals["missed_dinners"]) == (35, 0)
    costs, line = budget(after.inputs, after.week), after.inputs.changes.buses.lines[0]
    assert 45 < line.round_minutes < 60, "18 km at a little under 25 km/h"
    assert (costs["Buses"], costs["Fares"]) == (8 * 5000, -100 * after.totals["shopping_trips"])


def test_a_new_line_can_be_changed_to_from_the_towns_own(village):
    feed = FeedFile(ORIGIN, {"Half way": (7000, 0), "Shops": (0, 0)})
    feed.there_and_back("1", {"Half way": 0, "Shops": 15}, "Mo-Su", "08:00", "16:00", every=15)
    feeder = Proposal(
        bus=[
            SHUTTLE
            | {
                "stops": [ORIGIN.at(FAR, 0), ORIGIN.at(7000, 0)],
                "fare_cents": 30,
                "every_minutes": 20,
            }
        ]
    )
    town = village(feed)
    assert Played(town).totals["missed_dinners"] == 7
    assert set(Played(town, feeder).of_kind("SHOPPED")["fare_cents"]) == {2 * 230}


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"cut": [{"route": "9B"}]}, "No route '9B'.*9A"),
        ({"cut": [{"route": "9A", "hours": "Su"}]}, "no trip to cut"),
        ({"bus": [SHUTTLE | {"stops": SHUTTLE["stops"][:1]}]}, "stops"),
        ({"bus": [SHUTTLE | {"stops": [e[::-1] for e in SHUTTLE["stops"]]}]}, "Stop 1.*swapped"),
        ({"bus": [SHUTTLE | {"every_minutes": 0}]}, "every_minutes"),
    ],
)
def test_a_mistake_about_buses_is_named(village, fields, said):
    with pytest.raises(LabError, match=said):
        compare(village(market_days()), Proposal(**fields), runs=2)


@pytest.mark.parametrize(
    "proposal",
    [
        kitchen(lat=48.0, lon=-19.9973, price_cents=0),
        Proposal(bus=[{"stops": [tuple(ESTATE.values()), (48.0, -19.9973)], "fare_cents": 0}]),
        Proposal(change=[{"outlet": "Granary Foods", "hours": "Mo-Sa 12:00-21:00"}]),
        Proposal(close=[{"outlet": "Granary Foods"}]),
    ],
    ids=["kitchen", "shuttle", "hours", "closure"],
)
def test_replaying_only_whom_it_touches_gives_the_same_week(proposal):
    town = Town.load("example")
    inputs = inputs_of(town, setup_of(town, proposal).replace(seed=4))
    whole, replayed = (
        household_outcomes(inputs, each(inputs, Luck(1))) for each in (play, week_in)
    )
    assert all(np.array_equal(whole[name], replayed[name]) for name in whole)


def test_an_optional_shuttle_makes_hardly_anybody_lose_and_a_cut_is_no_gain():
    shuttle = Proposal(
        bus=[
            {
                "stops": [tuple(ESTATE.values()), (48.0, -19.9973)],
                "fare_cents": 0,
                "every_minutes": 30,
            }
        ]
    )
    added, cut = (
        compare("example", e, runs=30, fixed=True) for e in (shuttle, Proposal(cut=[{"route": 1}]))
    )
    assert (added.households["outcome"] == "loses").mean() <= 0.01
    assert [e.summary.filter(measure="burden_cents")["verdict"].item() for e in (added, cut)] == [
        "lower",
        "higher",
    ]
