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


def test_the_clock_follows_elapsed_time_not_the_number_of_frames(screen):
    screen.click("Play")
    screen.host.wait(2.05, frames=10)
    screen.host.wait(2, frames=100)
    assert screen.player.game.minute == 960 + 4 * 9
    screen.click("Pause")
    assert screen.host.timers == []


def test_playing_to_the_end_opens_the_answer(screen):
    screen.click("Build")
    screen.set("Later hours", True)
    screen.click("Start the trial")
    assert (screen.player.game.minute, screen.host.timers) == (960, [])
    screen.set("Speed", 30)
    screen.click("Play")
    screen.host.wait(13, frames=50)
    assert "23 of 24 get their evening, up from 12. Jules loses 75 minutes." in screen.text
    assert screen.host.timers == []
    assert screen.view.result.totals["reached"].to_list() == [12, 23]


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
    tap(screen, screen.picture._targets["hugo"])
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
    labels = {label.text for label in frames[-2].labels}
    assert {"Preview: Shared Kitchen €716", "Preview: Footpath €300"} <= labels
    screen.click("Start the trial")
    assert not any("Preview" in label.text for label in frames[-2].labels)


def test_a_hidden_view_draws_nothing_and_one_shown_twice_draws_once(screen, frames):
    screen.click("Play")
    screen.host.wait(1, frames=10)
    assert frames == []
    screen.mount(view="first")
    screen.mount(view="second")
    frames.clear()
    screen.host.wait(1, frames=10)
    assert len(frames) == 10


@pytest.mark.parametrize(("reduced_motion", "pictures"), [(True, 1), (False, 5)])
def test_reduced_motion_stands_still_within_a_minute(screen, frames, reduced_motion, pictures):
    screen.set("Time", 1025)
    screen.mount(reduced_motion=reduced_motion)
    screen.click("Play")
    frames.clear()
    screen.host.wait(0.1, frames=5)
    assert len({tuple(frame.points) for frame in frames}) == pictures


@pytest.mark.parametrize("scenario", ["courtyard", "street"])
def test_everybody_is_in_the_picture_all_evening(screen, scenario):
    screen.click("Save and share")
    screen.set("Place", scenario)
    screen.click("Start a fresh evening", "Build", "Place it")
    screen.set("Later hours", True)
    screen.click("Start the trial")
    screen.mount()
    for minute in range(960, 1321, 12):
        screen.set("Time", minute)
        screen.set("Floor", minute // 12 % 2)
        spots = screen.picture._targets.values()
        assert len(spots) >= 22  # a full kitchen, seen from upstairs, shows five and "+2"
        assert all(0 < x < 900 and 0 < y < 600 for x, y in spots)


def test_closing_frees_every_widget(home):
    before = set(_instances)
    screen = Screen(home)
    screen.click("Build", "Place it", "Remove", "Start the trial", "Play")
    screen.host.close()
    assert [_instances[key] for key in set(_instances) - before] == []
    assert screen.host.timers == []
