"""Small towns for the tests."""

import polars as pl

from labkit.core.luck import Luck
from labkit.town import Proposal, Town
from labkit.town.rules.layout import Layout
from labkit.town.rules.measures import household_outcomes, totals
from labkit.town.rules.state import Kind
from tests.town.maps import OsmFile

ESTATE = {"lat": 47.9955, "lon": -20.0148}  # of the example town
DAY_WORK, NIGHT_WORK = "Mo-Fr 08:00-17:30", "Mo-Fr 22:00-06:00"
ORIGIN = OsmFile()
spot = ORIGIN.position


def opening(service, **terms):
    return Proposal(open=[{"service": service, **terms}])


def kitchen(**terms):
    return opening("community_kitchen", **terms)


def street(length=1000, houses=10, **shop):
    """One street that runs east, with a supermarket at its start and houses along it."""
    osm = OsmFile()
    osm.way([(0, 0), (length, 0)], highway="residential", name="Long Street")
    if shop.get("shop", True):
        osm.node(0, 0, **{"shop": "supermarket", "name": "Market", "opening_hours": "24/7"} | shop)
    for number in range(1, houses + 1):
        osm.box(number * length / houses, 15, 10, 10, building="house")
    return osm


def household(east=500, people=({},), **columns):
    """A carless household that is well off. Each person is an adult at home, unless said."""
    usual = {"income": 90_000, "cars": 0, "bicycles": 0}
    return spot(east, 0) | usual | columns, [
        {"age": 40, "away": None, "wheelchair": "no"} | p for p in people
    ]


def town_of(folder, homes, osm=None, **options):
    households = [{"id": f"h{n}", **row} for n, (row, _) in enumerate(homes)]
    people = [{"household": f"h{n}", **each} for n, (_, own) in enumerate(homes) for each in own]
    files = {"households": households, "people": people}
    for name, rows in files.items():
        pl.DataFrame(rows, infer_schema_length=None).write_csv(folder / f"{name}.csv")
    paths = {name: folder / f"{name}.csv" for name in files}
    return Town.from_osm((osm or street()).write(folder / "map.osm"), **paths, **options)


class Played:
    """One run, in which every household is watched."""

    def __init__(self, town, proposal=None, run=0, **assumed):
        assumptions = town.settings.assumptions.replace(**assumed)
        self.layout = Layout.of(town, assumptions, proposal or Proposal())
        self.week = self.layout.play(Luck(0, run), range(town.households.height))
        self.outcomes = household_outcomes(self.layout, self.week)
        self.totals = totals(self.layout, self.week, self.outcomes)

        events, keys = self.week.events, self.week.households["key"].tolist()
        options = self.week.options[events["option"]] if len(self.week.options) else None
        self.events = pl.DataFrame(
            {name: events[name].copy() for name in events.dtype.names}
        ).with_columns(
            row=pl.col("key").replace_strict(keys, range(len(keys))),
            kind=pl.col("kind").replace_strict({each.value: each.name for each in Kind}),
            outlet=pl.lit(None) if options is None else pl.Series(options["outlet"].copy()),
            mode=pl.lit(None) if options is None else pl.Series(options["mode"].copy()),
        )

    def of_kind(self, *kinds):
        return self.events.filter(pl.col("kind").is_in(kinds))
