import json
import shutil

import pytest

from labkit import LabError
from labkit.evening import Design
from labkit.evening.game import Game
from labkit.evening.report.frames import events_frame
from tests.evening.samples import CONTENT, KITCHEN, LOCKERS
from tests.evening.test_saving import FIXTURES

STREET = CONTENT.scenario("street")


@pytest.fixture
def game(home):
    return Game(home, CONTENT)


def try_out(game, design):
    game.try_another()
    game.edit(design)
    game.start_trial()
    game.playback.seek(1320)
    game.save()


def test_looking_writes_nothing(game, home):
    game.save()
    assert not home.folder.exists()


def test_undo_and_redo_walk_the_designs_and_nothing_is_spent(game):
    designs = [game.design, Design(footpath=True), Design(footpath=True, late_hours=True)]
    for design in designs[1:]:
        game.edit(design)
    assert game.playback.shown.evening.ledger.balances["shared funds"] == 250_000
    game.editor.undo()
    game.editor.undo()
    assert game.design == designs[0]
    game.editor.redo()
    assert game.design == designs[1]
    game.edit(Design(collection=False))
    game.editor.redo()
    assert game.design == Design(collection=False)


def test_a_refused_design_changes_nothing(game):
    game.edit(Design(services={1: LOCKERS, 2: LOCKERS}))
    before = (game.setup, list(game.editor.done))
    with pytest.raises(LabError, match="over budget"):
        game.edit(game.design.place(3, LOCKERS))
    assert (game.setup, game.editor.done) == before


def test_scrubbing_back_gives_the_same_evening(game):
    game.edit(Design(services={1: KITCHEN}))
    game.start_trial()
    game.playback.seek(1110)
    forwards = events_frame(game.playback.trial.evening)
    game.playback.seek(1300)
    game.playback.seek(1110)
    assert events_frame(game.playback.trial.evening).equals(forwards)
    assert game.playback.original.evening.now == 1110


def test_the_last_eight_reports_and_the_design_are_kept(game, home):
    for stock in range(1, 11):
        try_out(game, Design(services={1: KITCHEN.replace(stock=stock)}))
        game.playback.seek(1000)
        game.playback.seek(1320)
    game.try_another()
    game.save()
    again = Game(home, CONTENT)
    assert [report.design.services[1].service.stock for report in again.playback.reports] == list(
        range(3, 11)
    )
    assert (again.design, again.minute, again.playback.trial) == (game.design, 960, None)


def test_a_fresh_evening_keeps_the_old_one(game, home):
    try_out(game, Design(footpath=True))
    game.playback.seek(1100)
    game.start_fresh(STREET, CONTENT.roster)
    assert (game.design, game.playback.reports) == (Design(), ())
    assert Game(home, CONTENT).setup.scenario == STREET
    game.reopen(1)
    for each in (game, Game(home, CONTENT)):
        assert (each.design.footpath, each.minute, len(each.playback.reports)) == (True, 1100, 1)


def test_no_fresh_start_without_room_for_it(game, home, fill_disk):
    try_out(game, Design(footpath=True))
    fill_disk()
    with pytest.raises(LabError, match="No space left"):
        game.start_fresh(STREET, CONTENT.roster)
    assert game.design.footpath
    assert Game(home, CONTENT).design.footpath


def test_two_writers_keep_both_their_work(game, home):
    try_out(game, Design(footpath=True))
    other = Game(home, CONTENT)
    try_out(game, Design(late_hours=True))
    try_out(other, Design(collection=False))
    assert "Both are kept" in other.autosaves.notice
    assert {game.autosaves.open(slot.number).setup.design for slot in game.autosaves.slots()} == {
        Design(late_hours=True),
        Design(collection=False),
    }


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:500], "not complete JSON"),
        (lambda text: "", "not complete JSON"),
        (lambda text: json.dumps(json.loads(text) | {"version": 99}), "newer labkit"),
    ],
)
def test_a_bad_autosave_is_kept_and_the_last_good_one_opens(game, home, spoil, message):
    try_out(game, Design(footpath=True))
    try_out(game, Design(late_hours=True))
    path = game.autosaves.path(1)
    path.write_text(spoiled := spoil(path.read_text()))

    again = Game(home, CONTENT)
    assert message in again.autosaves.notice
    assert again.design == Design(footpath=True)
    with pytest.raises(LabError, match=message):
        again.reopen(1)
    try_out(again, Design(collection=False))
    assert path.read_text() == spoiled
    later = Game(home, CONTENT)
    assert (later.design, later.autosaves.notice) == (Design(collection=False), None)


def test_a_version_1_game_still_opens(home):
    (home.folder / "evening").mkdir(parents=True)
    shutil.copy(FIXTURES / "game-1.json", home.folder / "evening" / "evening-1.json")
    game = Game(home, CONTENT)
    assert (game.minute, game.playback.trial.totals.fed) == (1125, 12)
    assert [report.design for report in game.playback.reports] == [Design(late_hours=True)]
    assert game.prototype.stock == 8


def test_a_design_that_made_way_for_the_prototype_survives_a_reload(game, home):
    game.edit(Design(footpath=True))
    game.set_prototype(KITCHEN)
    game.start_trial(Design(services={1: game.prototype}))
    game.save()
    again = Game(home, CONTENT)
    again.try_another()
    again.editor.undo()
    assert again.design == Design(footpath=True)


def test_undo_never_brings_back_an_old_prototype(game):
    game.set_prototype(KITCHEN)
    game.edit(Design(services={3: game.prototype}))
    game.edit(game.design.replace(footpath=True))
    game.set_prototype(KITCHEN.replace(stock=8))
    game.editor.undo()
    assert game.design == Design(services={3: game.prototype})
