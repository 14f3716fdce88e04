import polars as pl
from playwright.sync_api import expect

from labkit.evening import Design, compare, read_residents, read_scenario


def test_sixty_residents_and_their_own_shops_go_from_upload_to_results(app, visit, tmp_path):
    names = ["<b>Zoë</b>", "=1+1", *(f"Neighbour {n}" for n in range(58))]
    rows = [f"{name};Flat {n // 3 + 1};{17 + n % 2}.{n:02}" for n, name in enumerate(names)]
    people, shops = tmp_path / "people.csv", tmp_path / "shops.toml"
    people.write_text("\r\n".join(["Our street", "Name;Household;Feierabend", *rows]), "cp1252")
    shops.write_text('[shops.grocer]\nname = "Ali & Sons"\ntravel_minutes = 35\nprice_cents = 310')

    me = visit(f"{app}evening")
    me.click("Service workshop", "Neighbourhood")
    me.upload("Upload residents", people)
    me.sees("has no column for work_end")
    me.control("Column for work end").select_option("Feierabend")
    me.sees("60 residents in 20 households")
    me.upload("Upload a scenario", shops)
    expect(me.control("Minutes from the gate")).to_have_value("35")
    me.type("Closes", "19:00")
    expect(me.button("Play this neighbourhood")).to_be_enabled()
    scenario = read_scenario(me.download("Download as a template"))
    assert (scenario.shops["grocer"].close, scenario.shops["grocer"].price_cents) == (1140, 310)

    me.click("Play this neighbourhood")
    me.sees("<b>Zoë</b>")
    me.click("Build")
    me.control("Footpath").check()
    me.sees("Ali & Sons in 12 minutes instead of 35")
    me.click("Start the trial", "Skip to the end")
    roster = read_residents(people, columns={"work_end": "Feierabend"}, encoding="cp1252")
    expected = compare(Design(footpath=True), scenario=scenario, residents=roster)
    me.sees(expected.answer)
    me.control("Neighbour").select_option("<b>Zoë</b>")
    expect(me.view.locator("svg").get_by_text("<b>Zoë</b>")).to_be_visible()
    results = pl.read_parquet(me.download("Download Parquet"))
    assert results.drop("household_name").equals(expected.residents)
    assert ",'=1+1," in me.download("Download CSV").read_text()


def test_a_file_that_is_refused_as_text_is_read_in_a_chosen_encoding(app, visit, tmp_path):
    (tmp_path / "us.csv").write_text("name;household;work_end\nŠťastný;1;17:30", "cp1250")
    me = visit(f"{app}evening")
    me.click("Service workshop", "Neighbourhood")
    me.upload("Upload residents", tmp_path / "us.csv")
    me.sees("name its encoding")
    me.control("Text encoding").select_option("Central European (Windows-1250)")
    me.sees("Šťastný")
    expect(me.button("Play this neighbourhood")).to_be_enabled()
