"""What the room looks and sounds like, read from its pixels and its audio nodes."""

import math
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.browser.lone_room import FIND_CORE, LoneRoom, module_in
from tests.workshop.samples import TIRELESS, opened, wait

# The test turns the page's clock and its frames by hand, so nothing depends on the machine's speed.
HAND_CLOCK = """
  let [now, waiting] = [1000, new Map()];
  performance.now = () => now;
  window.requestAnimationFrame = (each) => (waiting.set(each, each), each);
  window.cancelAnimationFrame = (each) => waiting.delete(each);
  window.turn = (seconds, frames) => {
    for (let n = 0; n < frames; n++) {
      now += (1000 * seconds) / frames;
      const due = [...waiting.keys()];
      waiting.clear();
      for (const each of due) each(now);
    }
  };
  [window.fills, window.notes] = [[], []];
  const drawing = CanvasRenderingContext2D.prototype;
  const { fill, clearRect, ellipse } = drawing;
  let radius = 0;
  Object.assign(drawing, {
    clearRect(...box) { fills.length = 0; clearRect.apply(this, box); },
    ellipse(...values) { radius = values[2]; ellipse.apply(this, values); },
    fill(...path) { fills.push([this.fillStyle, radius]); fill.apply(this, path); },
  });
  const { start } = OscillatorNode.prototype;
  OscillatorNode.prototype.start = function (at) {
    notes.push(this.frequency.value);
    start.call(this, at);
  };
"""


@pytest.fixture
def show(browser):
    rooms = []

    def show(shop, **options):
        rooms.append(LoneRoom(browser, shop, before=HAND_CLOCK, **options))
        turn(rooms[-1], 1.5)
        return rooms[-1]

    yield show
    for room in rooms:
        room.page.close()
        assert room.faults == []


def turn(room, seconds):
    room.page.evaluate(f"turn({seconds}, {math.ceil(10 * seconds)})")


def core_of(room):
    return room.canvas.evaluate(FIND_CORE)


def fills(room, colour):
    return room.page.evaluate("c => fills.filter(([each]) => each === c).length", colour)


def test_awake_it_is_an_emerald_with_eyes_and_twenty_gold_particles(show):
    shop = opened(familiar={"mischief": 0})
    wait(shop, lambda: shop.pip.state == "wandering")
    room = show(shop)
    core = core_of(room)
    assert core["count"] == pytest.approx(math.pi * 15**2, rel=0.3)
    assert core["eyes"] > 10
    assert (fills(room, "#00b450"), fills(room, "#ffd700")) == (1, 20)


def test_asleep_it_has_no_eyes_but_bobs_and_pulses_every_two_seconds(show):
    room, seen = show(opened()), []
    for _ in range(9):
        turn(room, 0.5)
        seen.append(core_of(room))
    assert {each["eyes"] for each in seen} == {0}
    assert max(each["y"] for each in seen) - min(each["y"] for each in seen) > 3
    light = [each["light"] for each in seen]
    assert light[4:] == pytest.approx(light[:5], abs=1.5)
    assert max(light) - min(light) > 6


def test_it_shrinks_a_tenth_asleep_and_grows_a_tenth_alert_with_red_in_its_trail(show):
    radius = "turn(3, 6), fills.findLast(([colour]) => colour === '#00b450')[1]"
    room = show(opened())
    assert room.page.evaluate(radius) == pytest.approx(13.5, abs=0.01)
    room.shop.set_mood("calm", confidence=0.1)
    room.replan()
    assert room.page.evaluate(radius) == pytest.approx(16.5, abs=0.01)
    assert fills(room, "#ff6a1f") + fills(room, "#ffd700") == 20
    assert 0 < fills(room, "#ffd700") < 20


def test_the_browser_flies_the_same_spline_as_python(show):
    shop = opened()
    shop.visitor_enters()
    shop.advance(2)
    room = show(shop)
    flight, plan = module_in(room.page, "room/flight.js"), room.plan
    for entry in plan["tracks"]["pip"][:5]:
        shop.advance(max(0, entry["at"] / 1000 - shop.elapsed_seconds) + 0.001)
        arguments = [
            entry["route"],
            round(1000 * shop.elapsed_seconds) + 777,
            plan["familiar"]["flight"],
        ]
        shop.advance(0.777)
        there = flight.evaluate("(module, values) => module.positionOn(...values)", arguments)
        assert there == pytest.approx(shop.pip.position, abs=1e-9)


def test_a_new_plan_blends_from_where_pip_was(show):
    room = show(opened())
    room.shop.set_mood("calm", confidence=0.1)
    room.shop.advance(9)
    path = [core_of(room)["x"]]
    room.replan()
    for _ in range(14):
        turn(room, 0.05)
        path.append(core_of(room)["x"])
    whole = path[0] - path[-1]
    assert whole > 100
    assert max(abs(b - a) for a, b in pairwise(path)) < whole / 5


def test_the_tray_pulses_and_sounds_come_only_after_a_gesture_and_unless_muted(show):
    def finish(room, item):
        room.shop.drop_off(item, "level_up")
        room.shop.advance(58)
        room.replan()
        turn(room, 3)
        room.shop.advance(3)
        return room.page.evaluate("notes.splice(0)")

    room = show(opened(tinkerer=TIRELESS))
    glow = "canvas => canvas.getContext('2d').getImageData(636, 405, 1, 1).data[3]"
    assert room.canvas.evaluate(glow) == 0
    assert finish(room, "practice_ball") == []
    assert len({(turn(room, 0.3), room.canvas.evaluate(glow)) for _ in range(6)}) > 3
    room.page.get_by_role("button", name="Poke Timmy").press("Enter")
    room.shop.poke()
    assert {220, 784, 988, 1319} <= set(finish(room, "striped_ball"))
    room.page.get_by_role("button", name="Mute").press("Enter")
    assert finish(room, "corner_cone") == []
    expect(room.page.get_by_role("button", name="Unmute")).to_be_visible()


def test_a_hidden_room_draws_nothing(show):
    room = show(opened())
    room.page.evaluate("document.body.style.display = 'none'")
    room.page.wait_for_function("sent.at(-1).seen === false", polling=20)
    assert room.page.evaluate("fills.length = 0, turn(2, 20), fills.length") == 0
    room.page.evaluate("document.body.style.display = ''")
    room.page.wait_for_function("sent.at(-1).seen", polling=20)
    assert room.page.evaluate("turn(0.1, 1), fills.length") > 40


def test_with_reduced_motion_nothing_flickers(show):
    room = show(opened(), reduced_motion="reduce")
    turn(room, 12)
    before = room.canvas.evaluate("canvas => canvas.toDataURL()")
    turn(room, 2)
    assert room.canvas.evaluate("canvas => canvas.toDataURL()") == before


def test_the_full_queue_dialog_closes_once_there_is_a_place(show):
    shop = opened()
    shop.drop_off("practice_ball", "level_up")
    room = show(shop)
    for name in ("Corner cone", "Drop-off basket"):
        room.page.get_by_role("button", name=name).dispatch_event("click")
    turn(room, 1)
    expect(dialog := room.page.get_by_role("dialog", name="The queue is full")).to_be_visible()
    shop.advance(7200)
    room.replan()
    turn(room, 1)
    expect(dialog).to_be_hidden()


def test_the_open_shop_offers_what_has_just_become_affordable(show):
    room = show(opened())
    room.page.get_by_role("button", name="Shop").dispatch_event("click")
    dialog = room.page.get_by_role("dialog", name="The shop")
    expect(ball := dialog.get_by_role("button", name="Striped ball")).to_be_disabled()
    room.page.evaluate("turn(150, 2)")  # 20 friendship and 2 a minute make its price, 25
    expect(ball).to_be_enabled()
    expect(dialog).to_contain_text("You have 25 friendship")
