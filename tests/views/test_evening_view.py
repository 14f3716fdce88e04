import io
import re

import openpyxl
import pytest
from ipywidgets.widgets.widget import _instances

from labkit.evening import Design
from labkit.views.kit.canvas import Canvas
from tests.views.screen import Screen


@pytest.fixture
def screen(home):
    screen = Screen(home)
    yield screen
    screen.host.close()


@pytest.fixture
def frames(monkeypatch):
    """Every sketch that is sent to a canvas."""
    sent, show = [], Canvas.show
    monkeypatch.setattr(Canvas, "show", lambda c, s, *size: (sent.append(s), show(c, s, *size)))
    return sent


def gesture(screen, **fields):
    surface = screen.picture.surface
    surface._receive(surface, {"gesture": fields}, [])


def tap(screen, pixel):
    gesture(screen, kind="tap", x=pixel[0] / 900, y=pixel[1] / 600)


def test_playing_is_saved_as_it_goes_and_sends_no_picture(screen, home, frames):
    screen.mount()
    screen.click("Play")
    tracks, sent = screen.picture.surface.tracks, []
    screen.picture.surface.observe(sent.append)
    frames.clear()
    screen.host.wait(4, frames=2)
    assert Screen(home).player.game.minute == 960 + 4 * 9
    screen.click("Pause")
    assert (screen.host.timers, frames, sent) == ([], [], [])
    screen.set("Neighbour", "dev")
    screen.click("Turn")
    assert screen.picture.surface.tracks is tracks


def test_an_evening_whose_page_has_gone_still_comes_to_its_end(screen):
    screen.click("Build")
    screen.set("Later hours", True)
    screen.click("Start the trial")
    assert (screen.player.game.minute, screen.host.timers) == (960, [])
    screen.work_the_clock(is_playing=True, speed=30)
    screen.host.wait(12, frames=6)
    assert screen.player.game.playback.reports == ()  # a pause may be on its way
    screen.host.wait(4, frames=2)
    assert "23 of 24 get their evening, up from 12. Jules loses 75 minutes." in screen.text
    assert screen.host.timers == []
    assert screen.view.result.totals["reached"].to_list() == [12, 23]


def test_nothing_plays_on_a_screen_that_shows_no_clock(screen):
    transport = screen._transport
    screen.click("Play", "Try")
    assert screen.host.timers == []
    screen.click("Odds")  # and Play, before the browser has heard of that
    report = {"cue": transport.time["cue"], "minute": 970, "is_playing": True, "speed": 9}
    transport._handle_custom_msg(report, [])
    assert (screen.host.timers, transport.time["cue"]) == ([], report["cue"] + 1)


def test_a_report_that_crosses_a_cue_is_void(screen):
    old = screen._transport.time["cue"]
    screen.click("Build", "Place it", "Start the trial")
    screen.work_the_clock(cue=old, minute=1200, is_playing=True)
    assert (screen.player.game.minute, screen.host.timers) == (960, [])


def test_inspect_states_the_goal_and_counts_and_names_who_misses_it(screen):
    assert "Whoever has 45 minutes there gets their evening." in screen.text
    assert re.search("0 +of 24 have had their evening so far", screen.text)
    assert "Missed out" not in screen.text
    screen.click("Skip to the end")
    named = re.search(
        r"12 of 24 get their evening\. Missed out, and marked ✕: (.*?)\.", screen.text
    )
    missed = screen.view.result.residents.filter(arm="original", reached=False)["name"]
    assert re.split(", | and ", named[1]) == missed.to_list()


def test_the_spreadsheet_has_times_of_day_and_who_gains_or_loses(screen):
    screen.click("Build")
    screen.set("Later hours", True)
    screen.click("Start the trial", "Skip to the end")
    book = openpyxl.load_workbook(io.BytesIO(screen.download("Download a spreadsheet")))
    header, *rows = book["Residents"].values
    jules = next(dict(zip(header, row, strict=True)) for row in rows if row[0] == "Jules")
    fed_at = screen.view.result.residents.filter(arm="changed", id="jules")["fed_at"].item()
    assert (jules["Outcome"], jules["Courtyard minutes gained"]) == ("Loses", -75)
    assert jules["Has eaten by (Changed)"] == f"{fed_at // 60}:{fed_at % 60:02}"
    assert book["In all"]["A2"].value.startswith("23 of 24 get their evening")


def test_the_timeline_shows_only_what_has_happened(screen):
    screen.set("Neighbour", "dev")
    screen.set("Time", 1100)
    assert "Work ends at 18:10" in screen.text
    assert "Not Corner Grocer: too late for closing time." in screen.text
    assert "Buys" not in screen.text
    screen.click("+15 min", "+15 min")
    assert "18:48 Buys the household's groceries for €19.50." in screen.text


def test_a_refused_change_puts_the_control_back(screen):
    screen.click("Build")
    screen.set("Service", "grocery_pickup:locker")
    screen.click("Place it", "Place it")
    assert "Room 1 is taken by Grocery Lockers" in screen.text
    screen.set("Waste collection", False)
    screen.set("Service", "evening:kitchen")
    for room in (2, 3):
        screen.set("Room", room)
        screen.click("Place it")
    affordable = screen.view.design
    screen.set("Waste collection", True)
    assert "€1.50 over budget" in screen.text
    assert (screen.control("Waste collection").value, screen.view.design) == (False, affordable)


def test_switches_and_staff_reach_the_design(screen):
    screen.click("Build", "Place it")
    for label in ("Water", "Power", "Wastewater", "Waste collection"):
        screen.set(label, False)
    screen.set("Power", True)
    screen.set("Staff", "mei")
    design = screen.view.design
    assert (design.disconnect, design.collection) == (("water", "sewage"), False)
    assert design.services[1].staff == "mei"
    screen.click("Undo")
    assert screen.control("Staff").value == "nora"


def test_two_reports_can_be_compared(screen):
    screen.click("Compare")
    assert "No report yet" in screen.text
    screen.click("Build something")
    for idea in ("Footpath", "Later hours"):
        screen.set(idea, True)
        screen.click("Start the trial", "Skip to the end", "Try another idea")
    screen.click("Compare")
    screen.set("Against", 1)
    assert "up from 15" in screen.text
    screen.set("Report", 1)
    assert "15 of 24 get their evening, up from 12" in screen.text


def test_a_load_comes_back_paused_where_play_had_got_to(screen, home):
    screen.click("Build", "Place it", "Start the trial", "Play")
    screen.host.wait(16.05, frames=80)
    screen.host.close()
    again = Screen(home)
    assert (again.player.game.minute, again.host.timers) == (960 + 16 * 9, [])
    assert "Shared Kitchen, portions 18" in again.text


def test_a_full_disk_is_shown_until_there_is_room(screen, home, fill_disk):
    screen.click("Build")
    screen.set("Footpath", True)
    make_room = fill_disk()
    screen.set("Later hours", True)
    assert "No space left on device" in screen.text
    assert Screen(home).view.design == Design(footpath=True)
    make_room()
    screen.click("OK")
    assert "No space" not in screen.text
    assert Screen(home).view.design == Design(footpath=True, late_hours=True)


@pytest.mark.parametrize("turns", range(8))
def test_a_tap_chooses_the_room_under_it_however_the_block_is_turned(screen, turns):
    screen.click("Build", "+", *["Turn"] * turns)
    screen.mount()
    gesture(screen, kind="drag", x=0.1, y=-0.05)
    for number, room in screen.picture._site.rooms.items():
        tap(screen, screen.picture._lens.project(*room.spot(2, 1.5)))
        assert screen.control("Room").value == number


def test_a_tap_or_a_key_picks_a_neighbour(screen):
    screen.mount()
    gesture(screen, kind="tap", target=list(screen.player.game.setup.roster.by_id).index("hugo"))
    assert screen.control("Neighbour").value == "hugo"
    gesture(screen, kind="key", key="n")
    assert screen.control("Neighbour").value == "ida"


def test_zooming_keeps_the_spot_under_the_pointer(screen):
    screen.mount()
    spot = screen.picture._lens.ground_at((300, 400))
    gesture(screen, kind="zoom", x=1 / 3, y=2 / 3, factor=2)
    assert screen.picture._lens.project(*spot) == pytest.approx((300, 400))


def test_the_preview_is_labelled_with_its_cost_until_the_trial(screen, frames):
    screen.mount()
    screen.click("Build", "Place it")
    screen.set("Footpath", True)
    labels = {label.text for label in frames[-1].labels}
    assert {"Preview: Shared Kitchen €716", "Preview: Footpath €300"} <= labels
    screen.click("Start the trial")
    assert not any("Preview" in label.text for label in frames[-1].labels)


def test_a_hidden_view_is_sent_no_picture(screen, frames):
    screen.click("Turn", "+15 min")
    assert (frames, screen.picture.surface.tracks) == ([], {})


def test_closing_frees_every_widget(home):
    before = set(_instances)
    screen = Screen(home)
    screen.click("Build", "Place it", "Remove", "Start the trial", "Play")
    screen.host.close()
    assert [_instances[key] for key in set(_instances) - before] == []
    assert screen.host.timers == []
