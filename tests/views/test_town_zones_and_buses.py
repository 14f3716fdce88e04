"""Zones and buses on the map screen."""

import json

import numpy as np
import pytest

from labkit.town import Proposal, Town
from labkit.views.town.state.towns import Packed
from tests.town.feeds import FeedFile
from tests.town.samples import ORIGIN, spot, street
from tests.town.zone_files import write_zones
from tests.views.town import MapScreen, packed

HALVES = (-50, -50, 1000, 50), (1000, -50, 2100, 50)
WARDS = {"id": ["01", "02"], "name": ["Near", "<b>Far</b>"]}


@pytest.fixture
def me(home, tmp_path):
    return MapScreen(home, packed(tmp_path))


def upload(me, label, path):
    me.upload(label, path.name, path.read_bytes())
    return me.settled()


def timetable(folder):
    feed = FeedFile(ORIGIN, {"Shops": (0, 0), "End": (1900, 0)})
    feed.there_and_back("7", {"End": 0, "Shops": 5}, "Mo-Su", "08:00", "20:00", every=20)
    return feed.write(folder / "buses.zip")


def test_zones_group_the_open_town_and_their_counts_then_people_it(me, home, tmp_path):
    before = me.view.town.households
    assert "30 households, 1 outlet and 2 zones" in upload(
        me, "Zones", write_zones(tmp_path / "w.zip", WARDS, HALVES)
    )
    assert me.view.town.households.drop("zone").equals(before)
    upload(me, "Buses", timetable(tmp_path))
    (counts := tmp_path / "counts.csv").write_text("id,households,carless\n1,10,0\n2,40,32.5\n")
    assert "Say what it holds, by writing" in upload(me, "Zones’ counts", counts)
    me.set("Columns", "carless_percent=carless")
    assert "50 households, 1 outlet, 2 zones and 1 bus route" in me.settled()
    assert me.view.town.residents.members("carless").sum() == 13

    me.click("Today")
    me.settled()
    assert me.map.geometry["zones"]["names"] == WARDS["name"]
    near, far = np.frombuffer(me.map.shading["zones"], np.uint8)
    assert near < far
    features = json.loads(me.download("Download the zones"))["features"]
    assert [(e["properties"]["id"], e["properties"]["households"]) for e in features] == [
        ("01", 10),
        ("02", 40),
    ]
    assert "&lt;b&gt;Far" in (report := me.download("Download the report").decode())
    assert "<b>Far" not in report
    assert MapScreen(home).view.town.fingerprint == me.view.town.fingerprint


def test_a_refused_file_leaves_the_town_as_it_was(me, tmp_path):
    upload(me, "Buses", timetable(tmp_path))
    town = me.view.town
    assert "has no stop_times.txt" in upload(
        me, "Buses", write_zones(tmp_path / "w.zip", WARDS, HALVES)
    )
    assert "holds no shapefile" in upload(me, "Zones", timetable(tmp_path))
    assert "Upload the zones first" in upload(me, "Zones’ counts", tmp_path / "long.osm")
    assert me.view.town is town


def test_a_map_without_homes_is_read_with_the_zones_that_follow(me, tmp_path):
    assert "Now upload “Zones”" in upload(
        me, "Upload a map", street(2000, 0).write(tmp_path / "bare.osm")
    )
    zones = write_zones(tmp_path / "z.geojson", WARDS | {"households": [7, 5]}, HALVES)
    assert "Bare now has 12 households" in upload(me, "Zones", zones)


def test_a_line_is_drawn_stop_by_stop_and_edited(me):
    me.click("Change")
    me.drop("bus:first", 1900)
    assert me.view.proposal == Proposal()
    assert me.map.marks[-1]["label"] == "Now choose the next stop"
    for east in (1900, 1000, 1001, 0):  # with two double clicks
        me.drop("bus", east)
    me.tell_the_map(part=["stop", "0.1"], east=1200)
    me.set("Fare", "€0")
    [line] = me.view.proposal.bus
    assert np.ravel(line.stops) == pytest.approx(
        [e for east in (1900, 1200, 0) for e in spot(east, 0).values()]
    )
    assert (line.fare_cents, list(me.map.lines["kinds"])) == (0, [2])
    assert "It needs a subsidy" in me.settled()
    me.click("Remove its last stop")
    me.drop("bus:first", 500)
    me.drop("bus", 9000)
    assert "from the nearest street" in me.text
    assert [len(each.stops) for each in me.view.proposal.bus] == [2]


def test_a_cut_is_chosen_from_the_routes_and_outlasts_a_timetable_that_lacks_it(me, tmp_path):
    upload(me, "Buses", timetable(tmp_path))
    me.click("Change", "Cut a bus route")
    me.set("Only in these hours", "Sa-Su")
    assert "Cutting the route 7 (Sa-Su)" in me.settled()
    assert "It makes a saving" in me.text
    me.click("Place")
    other = FeedFile(ORIGIN, {"Shops": (0, 0), "End": (1900, 0)})
    other.trip("8", {"End": 0, "Shops": 5})
    upload(me, "Buses", other.write(tmp_path / "other.zip"))
    me.click("Change")
    assert "does not fit this town any more" in me.settled()


def test_the_legend_of_a_sample_counts_the_whole_town(home, tmp_path):
    zones = write_zones(tmp_path / "wards.gpkg", WARDS | {"households": [300, 500]}, HALVES)
    town = Town.from_osm(street(2000, 12).write(tmp_path / "map.osm"), zones=zones, count=40)
    me = MapScreen(home, Packed.of(town))
    assert (town.households.height, me.legend) == (40, {"Households": 800})
    me.click("Change", "Add a voucher")
    me.settled()
    assert sum(me.legend.values()) == pytest.approx(800, abs=2)
