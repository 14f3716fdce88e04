"""Where the browser puts the evening's people, without a server."""

import pytest

from labkit.evening import Design, compare, read_residents
from labkit.evening.comparison import runs_of
from labkit.evening.recording import Recording
from labkit.views.evening.block.site import Site
from labkit.views.evening.block.tracks import props, tracks_of
from tests.browser.lone_room import module_in

WHO_IS_WHERE = """([{ readTracks }, { Crowd }, sent, props, shot, moments]) => {
  for (const key of ["people", "stretches"]) sent[key] = new Uint8Array(sent[key]).buffer;
  const tracks = readTracks(sent, props.activities);
  return moments.map((moment) => {
    const figures = new Crowd(tracks, props.room, shot, Math.floor(moment)).figuresAt(moment);
    return figures.map(({ person, spot, pose }) => [person.number, pose, ...spot]);
  });
}"""


@pytest.fixture(scope="module")
def figures(browser):
    page = browser.new_page()
    modules = [module_in(page, f"block/{name}.js") for name in ("tracks", "crowd")]

    def at(setup, moments, floor=0, picked=0):
        sent = tracks_of(Site(setup.scenario), Recording(setup))
        sent |= {key: list(sent[key]) for key in ("people", "stretches")}
        shot = {"floor": floor, "picked": picked}
        return page.evaluate(WHO_IS_WHERE, [*modules, sent, props(), shot, list(moments)])

    yield at
    page.close()


def with_a_kitchen(**options):
    return runs_of(compare(Design(late_hours=True, services={1: "evening:kitchen"}), **options))[1]


@pytest.mark.parametrize("floor", [0, 1])
@pytest.mark.parametrize("scenario", ["courtyard", "street"])
def test_everybody_is_on_the_site_all_evening(figures, scenario, floor):
    setup = with_a_kitchen(scenario=scenario).setup
    left, top, right, bottom = Site(setup.scenario).bounds
    for crowd in figures(setup, range(960, 1321, 6), floor):
        assert len(crowd) >= 22  # a full kitchen, seen from upstairs, shows five and "+2"
        assert all(left < x < right and top < y < bottom for _, _, x, y, _ in crowd)


@pytest.mark.parametrize(("minute", "seen"), [(1075, {"walk", "carry"}), (1102, {"eat", "cook"})])
def test_poses_follow_the_evening_and_only_walkers_move_within_a_minute(figures, minute, seen):
    run = with_a_kitchen()
    run.seek(minute)
    early, late = figures(run.setup, [minute + 0.1, minute + 0.9])
    poses = {"walk": "walk carry", "eat": "eat badge", "shift": "cook", "courtyard": "cheer"}
    for (number, pose, *spot), (*_, x, y, z) in zip(early, late, strict=True):
        activity = run.evening.people[number].activity
        assert pose in poses.get(activity, "stand carry cook badge")
        assert (spot != [x, y, z]) == (activity == "walk")
    assert seen <= {pose for _, pose, *_ in early}


def test_a_crowd_is_thinned_but_whoever_is_picked_is_drawn(figures, tmp_path):
    rows = "".join(f"P{n},{n // 3 + 1},17:00\n" for n in range(240))
    (path := tmp_path / "us.csv").write_text(f"name,household,work_end\n{rows}")
    setup = with_a_kitchen(residents=read_residents(path)).setup
    for crowd in figures(setup, range(960, 1321, 20), floor=1, picked=239):
        assert 239 in [number for number, *_ in crowd]
        assert len(crowd) < 240 / 2
