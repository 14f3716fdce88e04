import json
import re

import numpy as np
import polars as pl
import pytest

from labkit.town import Proposal, compare
from labkit.views.town import geometry
from tests.cli.commands import labkit
from tests.town.samples import spot
from tests.views.town import MapScreen, long_street, packed

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def me(home, tmp_path):
    return MapScreen(home, packed(tmp_path))


@pytest.fixture
def proposing(me):
    me.click("Change")
    me.drop("food_bank", 1800)
    me.click("Compare")
    me.set("Runs", 20)
    me.settled()
    return me


def test_a_newcomer_finds_the_example_open(home):
    me = MapScreen(home)
    assert me.legend == {"Households": me.view.town.households.height}
    assert {"Supermarket", "Food bank"} <= {title for _, title in me.map.palette}


def test_a_map_and_its_tables_are_uploaded_one_after_another(me):
    me.upload("Upload a map", "High Field.osm", long_street(name="Co-op"))
    assert "High Field now has 30 households and 2 outlets" in me.settled()
    lat, lon = spot(500, 0).values()
    me.upload("Households", "h.csv", f"id,lat,lon,Autos\na,{lat},{lon},2\n".encode())
    assert "now has 1 household " in me.settled()
    me.set("Columns", "cars=Autos")
    me.settled()
    me.upload("People", "p.csv", b"household,age\na,81\na,7\n")
    me.settled()
    me.upload("Outlets", "o.csv", f"name,kind,lat,lon\nStall,market,{lat},{lon}\n".encode())
    me.settled()
    town = me.view.town
    assert (town.households["cars"].to_list(), sorted(town.people["age"])) == ([2], [7, 81])
    assert sorted(each["label"] for each in me.map.marks) == [
        "Co-op",
        "Shops beyond the map",
        "Stall",
    ]


@pytest.mark.parametrize(
    ("button", "name", "data", "cause"),
    [
        ("Upload a map", "photo.png", b"\x89PNG\r\n\x1a\n", "photo.png"),
        ("Upload a map", "cut.osm", long_street()[:900], "cut.osm"),
        ("Upload a map", "other.zip", b"PK\x05\x06" + bytes(18), "other.zip"),
        ("Households", "h.csv", b"id,lat,lon,size\n1,60,25,many\n", "many"),
        ("Outlets", "o.csv", b"name\nShop\n", "lat"),
    ],
)
def test_a_refused_upload_leaves_the_town_and_its_proposal(proposing, button, name, data, cause):
    me = proposing
    town, proposal = me.view.town, me.view.proposal
    me.click("Place")
    me.upload(button, name, data)
    assert re.search(f"{cause}.*The open town is as it was", me.settled())
    assert "labkit-" not in me.text, "a temporary folder is named"
    assert (me.view.town, me.view.proposal) == (town, proposal)


def test_a_shared_server_refuses_a_large_town_but_takes_a_sample_of_it(home, tmp_path):
    me = MapScreen(home, packed(tmp_path), is_shared=True)
    me.upload("Upload a map", "long.osm", long_street())
    me.set("Number of households", "5001")
    assert "this shared server takes 5,000" in me.settled()
    me.set("Number of households", "12")
    assert "now has 12 households" in me.settled()


def test_an_import_that_is_stopped_opens_nothing(me):
    me.upload("Upload a map", "other.osm", long_street())
    me.click("Stop")
    assert "Stopped" in me.settled()
    assert me.view.town.name == "Longton"


def test_names_stay_text_on_screen_and_in_the_report(home, tmp_path):
    me = MapScreen(home, packed(tmp_path, name=MARKUP))
    me.click("Show the assumptions")
    me.set("The town's name", MARKUP)
    me.click("Change")
    me.choose("Edit", MARKUP)
    me.set("Hours", "Mo 09:00-10:00")
    me.click("Compare")
    me.set("Runs", 20)
    me.settled()
    me.click("Who loses most?")
    assert me.settled().count(MARKUP) > 2
    assert MARKUP not in me.markup + me.download("Download the report").decode()


def test_an_outlet_is_corrected_added_moved_and_removed_with_undo(me):
    me.choose("Outlet", "Market")
    me.set("Hours", "when we feel like it")
    assert me.view.town.outlets["hours"].to_list() == ["24/7"]
    me.set("Hours", "Mo-Fr 09:00-17:00")
    me.drop("greengrocer", 1500)
    me.tell_the_map(part=["outlet", "added/1"], east=1000)
    me.tell_the_map(part=["outlet", "node/1"], east=1000)  # it is not picked, so it stays
    outlets = me.view.town.outlets.sort("id")
    assert outlets["hours"][1] == "Mo-Fr 09:00-17:00"
    assert outlets["lon"].to_list() == pytest.approx([spot(e, 0)["lon"] for e in (1000, 0)], 1e-7)
    me.click("Remove it from the town")
    assert me.view.town.outlets["id"].to_list() == ["node/1"]
    me.click(*["Undo"] * 4)
    assert me.view.town.outlets["hours"].to_list() == ["24/7"]
    assert me.control("Undo").disabled


def test_a_town_without_a_shop_asks_for_one(home, tmp_path):
    me = MapScreen(home, packed(tmp_path, shop=None))
    me.click("Today")
    assert "no food outlet yet" in me.text
    me.drop("supermarket", 0)
    me.click("Today")
    assert "Of 30 households" in me.settled()


def test_homes_are_coloured_by_their_walk_along_the_street(me):
    me.click("Today")
    me.settled()
    homes = np.frombuffer(me.map.geometry["homes"], "<f4").reshape(-1, 2)
    walks = homes[:, 0] - me.map.marks[0]["spot"][0] + 15  # each stands back from the street
    classes = np.searchsorted([400, 804.7, 1609.3], walks)
    assert list(me.map.shading["classes"]) == classes.tolist()
    me.choose("Group", "No car")
    me.settled()
    assert me.legend["Not in the group"] == (me.view.town.households["cars"] > 0).sum()
    me.tell_the_map(part=["home", "0"])
    assert re.search("Household 1: .* A typical week .* Sun ", me.settled())


def test_the_screen_gives_the_answer_of_python_and_of_its_own_command(
    proposing, tmp_path, monkeypatch
):
    me = proposing
    me.click("Change", "Add a voucher")
    me.choose("Edit", "Market")
    me.set("Price of a portion", "€5")
    (tmp_path / "proposal.toml").write_bytes(me.download("Download the proposal"))
    me.click("Place", "Show the assumptions")
    me.set("Value of an hour", "€14")
    (tmp_path / "longton.zip").write_bytes(me.download("Download the town"))
    me.click("Compare")
    expected = compare(me.view.town, me.view.proposal, runs=20).households
    assert me.table()["burden_cents_difference"].to_list() == pytest.approx(
        expected["burden_cents_difference"].to_list(), abs=0.01
    )
    outcomes = dict(expected["outcome"].value_counts().rows())
    assert me.legend["Gains"] == outcomes.get("gains", 0)
    assert me.legend["Loses"] + me.legend["Loses dinners"] == outcomes.get("loses", 0)
    assert (
        0
        < me.legend["Little change"] + me.legend["Gains on average"] + me.legend["Loses on average"]
        <= outcomes["undecided"]
    )
    assert len(json.loads(me.download("Download GeoJSON"))["features"]) == 30

    report = me.download("Download the report").decode()
    command = re.search("labkit (town compare [^<]*)", report)[1].split()
    monkeypatch.chdir(tmp_path)
    assert labkit(*command, "--report", "its.html").status == 0
    tables = re.compile("<table.*?</table>", re.DOTALL).findall
    assert tables(report) == tables((tmp_path / "its.html").read_text()) != []


def change_an_assumption(me):
    me.click("Place", "Show the assumptions")
    me.set("Value of an hour", "€20")


def change_a_shop(me):
    me.click("Place")
    me.choose("Outlet", "Market")
    me.set("Price of a portion", "€4")


def move_the_service(me):
    me.click("Change")
    me.tell_the_map(part=["open", "0"], east=0)


@pytest.mark.parametrize(
    "change",
    [change_an_assumption, change_a_shop, move_the_service, lambda me: me.set("Runs", 100)],
)
def test_an_answer_is_withdrawn_with_its_colours_as_soon_as_an_input_changes(proposing, change):
    me, answer = proposing, re.compile(r"In numbers .*? Burden (.*? Minutes on food \S+ \S+)")
    me.click("Who gains most?")
    before, shapes = answer.search(me.settled())[1], me.map.geometry
    change(me)
    me.click("Compare")
    assert not re.search("falls by|It gains|In numbers", me.text)
    assert list(me.legend) == ["Households"]
    assert answer.search(me.settled())[1] != before
    assert me.map.geometry is shapes, "the shapes were sent again"


def test_a_drop_on_a_town_that_has_since_been_replaced_does_nothing(me):
    old = me.map.geometry["id"]
    me.click("Open the example", "Change")
    me.tell_the_map(service="food_bank", east=100, town=old)
    assert me.view.proposal == Proposal()


def test_proposals_are_ranked_against_today_and_one_is_loaded_again(proposing):
    me = proposing
    me.set("Name", "Far")
    me.click("Pin this proposal", "Change", "Clear the proposal")
    me.choose("Edit", "Market")
    me.set("Price of a portion", "€5")
    me.click("Compare")
    me.choose("Judge by", "Burden")
    assert re.search("“Far” does most.* Doing nothing .* Far .* New price for Market", me.settled())
    me.click("Load it")
    assert me.view.proposal.name == "Far"
    me.click("Unpin it")
    assert "Options for" not in me.settled()


def test_the_deciding_assumptions_are_found_and_withdrawn(proposing, monkeypatch):
    monkeypatch.setattr("labkit.views.town.steps.choosing.SAMPLES", 8)
    me = proposing
    me.choose("Judge by", "Burden")
    me.click("Which assumptions decide it?")
    rows = re.findall(r"“([^”]+)” \S+ to \S+ (\d+)%", me.settled())
    assert dict(rows)["Cost of an hour's work at a service"] == "0"  # no household pays it
    assert int(dict(rows)["Groceries for a dinner, supermarket"]) > 0
    move_the_service(me)
    me.click("Compare")
    assert "Groceries for a dinner" not in me.settled()


def test_an_uploaded_proposal_cannot_name_a_file_or_a_shop_that_is_not_there(proposing):
    me, kept = proposing, proposing.view.proposal
    me.click("Change")
    for text, cause in (
        ("[[open]]\nservice = '../mine.toml'\nlat = 60\nlon = 25", "mine.toml"),
        ("[[close]]\noutlet = 'Markt'", "Markt"),
    ):
        me.upload("Upload a proposal", "p.toml", text.encode())
        assert (cause in me.text, me.view.proposal) == (True, kept)
    me.upload("Upload a proposal", "p.toml", b"[[close]]\noutlet = 'Market'")
    assert [each["label"] for each in me.map.marks] == ["Market (closed)"]


def test_a_days_trips_follow_the_street_to_the_shop(me):
    me.click("Today", "Play a day")
    me.set("Day", 5)
    me.settled()
    paths, times = me.map.trips["paths"], np.frombuffer(me.map.trips["times"], "<f4").reshape(-1, 4)
    points = np.frombuffer(paths["points"], "<f4").reshape(-1, 2)
    lines = np.split(points, np.frombuffer(paths["starts"], "<u4")[1:-1])
    homes = np.frombuffer(me.map.geometry["homes"], "<f4").reshape(-1, 2)
    assert len(lines) == len(times) >= 3
    for line, (sets_out, arrives, leaves, _) in zip(lines, times, strict=True):
        assert np.abs(homes - line[0]).sum(axis=1).min() < 0.5
        assert line[-1] == pytest.approx(me.map.marks[0]["spot"], abs=0.5)
        assert line[1:, 1] == pytest.approx(line[-1, 1], abs=0.5), "it leaves the street"
        assert sets_out < arrives < leaves
    me.click("Place")
    assert me.map.trips == {}


def test_past_its_limit_a_layer_keeps_its_most_important_shapes():
    zigzag = np.array([(at, at % 2) for at in range(12)], dtype=float)
    kept = geometry.shapes(zigzag, [4, 4, 4], [0, 4, 3], ["path", "road", "lane"], most=9)
    assert kept["names"] == ["road", "lane"]
    assert np.frombuffer(kept["points"], "<f4")[::2].tolist() == list(range(4, 12))


def test_a_column_of_the_users_own_gives_more_groups(me):
    rows = [
        spot(east, 0) | {"id": east, "ward": "East" if east > 900 else "West"}
        for east in range(0, 2000, 99)
    ]
    me.upload("Households", "h.csv", pl.DataFrame(rows).write_csv().encode())
    me.settled()
    me.click("Change", "Add a voucher", "Compare")
    me.set("Runs", 20)
    me.choose("More groups", "ward")
    assert re.search("East .* West", me.settled())
    assert b"--by ward" in me.download("Download the report")


def test_the_town_is_checked_fitted_to_counts_and_unfitted_again(me, monkeypatch):
    monkeypatch.setattr("labkit.views.town.steps.evidence.EVALUATIONS", 300)
    me.choose("Outlet", "Market")
    me.set("Hours", "Mo-Sa 08:00-20:00")
    me.click("Check it")
    assert re.search(r"Longton is (in|out)side .* Grocery trips a week", me.settled())
    me.upload("Fit it to counts", "c.csv", b"name,value\ntrips,2\n")
    assert "row 2, name" in me.text
    me.upload("Fit it to counts", "c.csv", b"name,low,high\ntrips_a_week,1.3,1.7\n")
    assert "is fitted to 1 count, and meets it" in me.settled()
    assert me.view.town.outlets["hours"][0] == "Mo-Sa 08:00-20:00"
    me.click("Change", "Add a voucher")
    assert "calibrated to your counts" in me.settled()
    me.click("Place", "Forget my counts")
    assert me.view.town.calibration is None
    assert "is fitted to" not in me.settled()


def test_the_screen_makes_as_many_runs_as_the_command_until_others_are_chosen(home, monkeypatch):
    me = MapScreen(home)
    me.click("Change", "Add a voucher", "Compare")
    assert me.control("Runs").value == 200
    monkeypatch.setattr("labkit.town.results.comparison.LARGE_TOWN", 1)
    me.click("Change", "Compare")
    assert me.control("Runs").value == 100
    me.set("Runs", 200)
    assert MapScreen(home).control("Runs").value == me.control("Runs").value == 200
