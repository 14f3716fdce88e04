"""The pet's rules, in Chromium, on a clock that the test turns."""

import json
from itertools import groupby, pairwise

import pytest

from labkit.presence.sheets import load_sheet
from tests.browser.lone_room import module_in

SHEET = load_sheet()
CUES = {"wait", "conduct", "wilt", "hop", "catch"}
PLAY = """([{ Director }, sheet, seed, script]) => {
  const director = new Director(sheet, seed);
  const calm = { visible: true, focus: false, reducedMotion: false, dragging: false, heading: 0 };
  let now = 0;
  return script.map(([seconds, snapshot, conditions]) =>
    Array.from({ length: Math.round(seconds * 100) }, () => {
      const pose = director.step(snapshot, { ...calm, ...conditions }, now);
      now += 10;
      return { ...pose, said: director.expression?.text };
    }),
  );
}"""


@pytest.fixture(scope="module")
def page(browser):
    return browser.new_page()


@pytest.fixture(scope="module")
def play(page):
    """Play (seconds, snapshot, conditions) in turn. For each: its poses, 10 ms apart."""
    module = module_in(page, "pet/director.js")
    as_text = f"values => JSON.stringify(({PLAY})(values))"  # far quicker to hand back

    def play(*script, seed=1):
        steps = [[*step, {}][:3] for step in script]
        return json.loads(page.evaluate(as_text, [module, SHEET.for_browser(), seed, steps]))

    return play


def seen(mood="leading", seats=2, **more):
    return {"mood": mood, "detail": "Busy", "since": None, "activeSeats": seats} | more


def beat(name, kind="worker_report", **more):
    return seen(beats=[{"id": name, "kind": kind}], **more)


def runs(poses):
    """Each animation in turn, with its milliseconds."""
    return [(name, 10 * len(list(run))) for name, run in groupby(p.get("animation") for p in poses)]


def cues(*parts):
    return [name for poses in parts for name, _ in runs(poses) if name in CUES]


def length(name):
    return sum(SHEET.cels[n].ms for n in SHEET.animations[name])


@pytest.mark.parametrize("mood", ["needs_you", "thinking", "in_voice", "playing", "leading"])
def test_a_tour_has_three_poses_whole_loops_of_8_to_14_seconds_and_fidgets_once(play, mood):
    (poses,) = play((200, seen(mood)))
    poses = [pose for pose in poses if pose["animation"] != "wilt"]
    tour = runs(poses)[:-1]
    assert len({name for name, _ in tour} - {"point", "nod"}) >= 3
    for name, ms in tour:
        loops = round(ms / length(name))
        assert abs(ms - loops * length(name)) <= 10
        if name in ("point", "nod"):
            assert loops == 1
        else:
            assert 8000 <= ms <= 14_000 + length(name)
    # A pose that followed itself would start again with no change of name.
    assert all(a["animation"] != b["animation"] for a, b in pairwise(poses) if b["ms"] < a["ms"])


def test_a_tour_follows_its_seed_and_its_clock_stops_while_hidden(play):
    (first,), (other,) = (play((60, seen("playing")), seed=seed) for seed in (1, 99))
    before, hidden, after = play(
        (20.01, seen("playing")), (9, seen("playing"), {"visible": False}), (40, seen("playing"))
    )
    assert runs(first) != runs(other)
    assert (before + after[1:], runs(hidden)) == (first, [(None, 9000)])


def test_each_event_has_its_cue_and_plays_it_once(play):
    question = seen("playing", pendingOwnerItem={"questionId": "q"})
    for event, cue in [
        (beat("a", "hire"), "hop"),
        (beat("a"), "catch"),
        (seen(seats=4), "conduct"),
        (question, "wait"),
    ]:
        _, after = play((1, seen(seats=3)), (9, event))
        assert (cues(after), runs(after)[0]) == ([cue], (cue, length(cue)))
    assert cues(*play((1, seen(seats=4)), (6, seen(seats=5)), (6, seen(seats=3)))) == []


def test_cues_keep_five_seconds_apart_and_never_queue(play):
    parts = play((1, seen()), (4.99, beat("a")), (0.01, beat("b")), (6, beat("c")), (6, beat("b")))
    assert [cues(each) for each in parts] == [[], ["catch"], [], ["catch"], []]


def test_it_wilts_once_after_thirty_seconds_of_visible_thinking(play):
    thinking = seen("thinking")
    assert [cues(each) for each in play((30, thinking), (40, thinking))] == [[], ["wilt"]]
    for pause in [(0.1, seen("idle")), (0.1, thinking, {"visible": False}), (0.1, None)]:
        assert cues(*play((20, thinking), pause, (29, thinking))) == []


def test_a_first_read_is_only_a_baseline(play):
    assert cues(*play((7, beat("a", seats=5, pendingOwnerItem={"questionId": "q"})))) == []


@pytest.mark.parametrize(
    "hush",
    [
        (beat("a", seats=4), {"focus": True}),
        (beat("a", seats=4), {"reducedMotion": True}),
        (beat("a", seats=4), {"visible": False}),
        (beat("a", seats=4), {"dragging": True}),
        (beat("a", seats=4, quietHours={"isNow": True}), {}),
        (None, {}),
    ],
    ids=["focus", "reduced motion", "hidden", "dragging", "quiet hours", "unreachable"],
)
def test_events_are_used_up_without_replay(play, hush):
    _, during, after, later = play((1, seen()), (1, *hush), (6, beat("a", seats=4)), (1, beat("b")))
    assert set(cues(during)) <= {"hop"}  # the pose of being carried
    assert (cues(after), cues(later)) == ([], ["catch"])


def test_work_loops_keep_their_eyes_unless_the_face_asks_for_attention(play):
    for face in ("working", "voice", "error", "needs_you", "new_message"):
        (poses,) = play((29, seen("thinking", face=face)))
        faces = {(pose["animation"].startswith("work_"), pose["face"]) for pose in poses}
        assert faces == {(False, face), (True, None if face in ("working", "voice") else face)}


def test_waiting_keeps_its_face_after_the_body_settles(play):
    asked = seen("needs_you", face="needs_you", pendingOwnerItem={"questionId": "q"})
    _, poses = play((1, seen()), (5, asked))
    assert ([name for name, _ in runs(poses)], {p["face"] for p in poses}) == (
        ["wait", "alert"],
        {"needs_you"},
    )


def test_reduced_motion_holds_the_first_pose(play):
    (poses,) = play((40, seen("thinking"), {"reducedMotion": True}))
    assert {(pose["animation"], pose["ms"]) for pose in poses} == {("think", 0)}


def test_idle_sleeps_work_wakes_it_and_unreachable_is_neither(play):
    awake, asleep, woken, lost = play(
        (90, seen("idle", 0)), (5, seen("idle", 0)), (2, seen("thinking")), (1, None)
    )
    assert {name for name, _ in runs(awake)} == {"idle", "blink", "look_left", "look_right"}
    names = [[name for name, _ in runs(poses)] for poses in (asleep, woken, lost)]
    assert names == [["fall_asleep", "sleep"], ["wake", "think"], ["offline"]]


def test_a_line_lasts_until_it_expires_and_focus_drops_it_for_good(play):
    said = seen(
        expression={"id": "e", "kind": "say", "text": "Hi", "expiresAt": "1970-01-01T00:00:03Z"}
    )
    for script, expected in [
        ([(3, said), (1, said)], [{"Hi"}, {None}]),
        ([(1, said, {"focus": True}), (1, said)], [{None}, {None}]),
    ]:
        assert [{pose.get("said") for pose in poses} for poses in play(*script)] == expected


def test_the_strip_falls_back_to_the_detail_and_hides_when_idle_or_unreachable(page):
    listed = seen(
        activities=[{"label": "A", "since": "1970-01-01T00:00:00Z"}, {"label": "B", "since": None}]
    )
    strips = page.evaluate(
        "([news, all]) => all.map((each) => news.stripOf(each, 125000))",
        [module_in(page, "pet/news.js"), [listed, seen(), seen("idle"), None]],
    )
    assert strips == [
        [{"label": "A", "time": "2 min 5 s"}, {"label": "B", "time": ""}],
        [{"label": "Busy", "time": ""}],
        [],
        [],
    ]
