"""Names, messages and warnings on the map screen belong to what is there now."""

import pytest

from tests.views.town import MapScreen, long_street, packed


@pytest.fixture
def me(home, tmp_path):
    me = MapScreen(home, packed(tmp_path))
    me.click("Change")
    me.drop("food_bank", 1800)
    me.click("Compare")
    me.set("Runs", 20)
    return me


def test_an_uploaded_proposal_is_still_called_after_its_parts(me):
    me.click("Change")
    me.upload("Upload a proposal", "proposal.toml", me.download("Download the proposal"))
    me.click("Add a voucher")
    assert "“Food bank near Long Street, and 1 more”" in me.settled()


def test_a_typed_name_survives_an_edit_but_not_the_loss_of_a_part(me):
    me.set("Name", "Pantry")
    me.click("Change", "Add a voucher")
    assert me.view.proposal.name == "Pantry"
    me.choose("Edit", "Food bank")
    me.click("Remove it")
    assert "“A voucher of" in me.settled()


def test_a_variant_of_a_pinned_proposal_is_told_apart_by_its_terms(me):
    me.set("Name", "Pantry")
    me.click("Pin this proposal", "Change")
    me.set("Portions a day", "7")
    me.click("Compare")
    text = me.settled()
    assert "Pantry (2)" not in text
    assert "7 portions a day" in text.partition("“Food bank near Long Street” is:")[2][:150]


def test_taking_a_site_moves_that_service_and_keeps_the_rest(me):
    me.click("Change", "Add a voucher", "Best site", "Find the best site")
    before = me.view.proposal
    me.click("Stop", "Run again")
    assert "Screening the street junctions" in me.text
    me.settled()
    me.click("Put it in the proposal")
    (opening,) = me.view.proposal.open
    assert (opening.service, me.view.proposal.voucher) == ("food_bank", before.voucher)
    assert opening.lon != before.open[0].lon


def test_reading_a_map_in_another_way_keeps_the_work_on_it(me):
    me.click("Place")
    me.upload("Upload a map", "Shortham.osm", long_street(name="Co-op"))
    assert "under Earlier saves" in me.settled()
    me.choose("Outlet", "Co-op")
    me.set("Hours", "Mo 10:00-11:00")
    me.click("Change", "Add a voucher", "Place")
    me.set("Number of households", "12")
    assert "now has 12 households" in me.settled()
    assert me.view.town.shops[0].hours == "Mo 10:00-11:00"
    assert me.view.proposal.voucher
    me.click("Undo")
    assert "now has" not in me.settled()


def test_todays_table_has_the_missed_dinners_that_the_map_shows(me):
    me.click("Today")
    assert "missed_dinners" not in me.table()
    me.choose("Colour by", "Missed dinners")
    total = me.table()["missed_dinners"].sum()
    assert f"they all miss {total:,.1f} a week" in me.text
    assert f"Everybody 30 {total:,.1f} {total / 30:.2f}" in me.text


def test_todays_groups_are_about_the_same_walk_as_its_sentence(me):
    me.click("Today")
    far = (me.table()["grocery_metres"] > 804.672).sum()
    assert f"Of 30 households, {far} are over half a mile" in me.text
    assert f"Median Everybody 30 {far / 30:.0%}" in me.text


def test_another_currency_and_a_stray_shop_put_the_answer_in_doubt(me):
    me.click("Place", "Show the assumptions")
    me.set("Currency", "kr")
    me.drop("supermarket", 32_000)
    me.click("Compare")
    text = me.settled()
    assert "are not converted to kr" in text
    assert "reached in a straight line: Supermarket (30.0 km)" in text
