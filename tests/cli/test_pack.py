import json
import shutil
from pathlib import Path

import pytest

from labkit import LabError
from labkit.evening import Content, Design
from labkit.evening.game import Game
from tests.cli.commands import labkit
from tests.evening.samples import KITCHEN
from tests.evening.test_saving import FIXTURES


@pytest.fixture(autouse=True)
def _in_an_empty_folder(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pack(name, version="1.0.0", needs=None, **changes):
    """Write a bare manifest and return its file name."""
    service = KITCHEN.replace(id=f"{name}:soup", name="Soup", **changes).model_dump(mode="json")
    manifest = {"id": name, "name": name, "version": version, "api_version": 1}
    manifest |= {"dependencies": needs or {}, "content": {"evening_services": [service]}}
    Path(f"{name}.json").write_text(json.dumps(manifest))
    return f"{name}.json"


def installed():
    return [
        line.split()[:2] for line in labkit("pack", "list").out.splitlines() if "installed" in line
    ]


def reached(service):
    return json.loads(labkit("compare", "--json", "--service", service).out)["changed"]["totals"][
        "reached"
    ]


def test_a_service_travels_from_prompt_to_pack_to_home():
    Path("answer@home.txt").write_text(
        labkit("pack", "prompt").out.replace('"stock": 30', '"stock": 8')
    )
    assert (
        labkit(
            "pack", "export", "answer@home.txt", "--namespace", "tiny", "--version", "2.0.0"
        ).status
        == 0
    )
    assert "OK: tiny 2.0.0 (tiny:service)" in labkit("pack", "check", "tiny.cbmod.zip").out
    assert installed() == []
    labkit("pack", "install", "tiny.cbmod.zip")
    assert installed() == [["tiny", "2.0.0"]]
    assert [reached(s) for s in ("answer@home.txt", "tiny.cbmod.zip@3", "tiny:service")] == [8] * 3
    labkit("pack", "remove", "tiny")
    assert labkit("compare", "--service", "tiny:service").status == 2


def test_an_export_replaces_no_file_unasked():
    Path("mine.zip").write_text("precious")
    assert "add --force" in labkit("pack", "export", "evening:kitchen", "--out", "mine.zip").err
    assert Path("mine.zip").read_text() == "precious"
    assert labkit("pack", "export", "evening:kitchen", "--out", "mine.zip", "--force").status == 0
    assert reached("mine.zip") == 23


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (lambda: pack("b", needs={"c": "1.0.0"}), "b needs the pack c 1.0.0"),
        (lambda: pack("b", needs={"a": "1.0.1"}), "b needs exactly a 1.0.1, not 1.0.0"),
        (lambda: pack("b", needs={"base": "2.0.0"}), "exactly base 2.0.0, not 1.0.0"),
        (lambda: pack("b", needs={"b": "1.0.0"}), "in a circle"),
        (lambda: pack("evening"), "'evening' is labkit's own"),
        (lambda: pack("workshop"), "'workshop' is labkit's own"),
        (lambda: shutil.copy("a.json", "again.json"), "a is given 2 times"),
        (lambda: "missing.zip", "cannot be read"),
    ],
)
def test_an_install_is_all_or_nothing(second, message):
    status, _, err = labkit("pack", "install", pack("a"), second())
    assert (status, installed()) == (2, [])
    assert message in err


def test_packs_that_others_need_stay_at_their_version():
    labkit("pack", "install", pack("b", needs={"a": "1.0.0"}), pack("a"))
    assert labkit("pack", "install", "a.json").status == 0
    assert "installed already" in labkit("pack", "install", pack("a", stock=9)).err
    assert "needs exactly a 1.0.0" in labkit("pack", "install", "--replace", pack("a", "2.0.0")).err
    assert "b needs the pack a" in labkit("pack", "remove", "a").err
    assert installed() == [["b", "1.0.0"], ["a", "1.0.0"]]
    labkit("pack", "remove", "a", "b")
    assert installed() == []


def test_a_full_disk_installs_nothing(fill_disk):
    labkit("pack", "install", pack("a"))
    fill_disk()
    assert "No space left" in labkit("pack", "install", pack("b")).err
    assert installed() == [["a", "1.0.0"]]


def test_version_1_of_the_installed_packs_still_opens(home):
    home.folder.mkdir()
    shutil.copy(FIXTURES / "packs-1.json", home.folder / "packs.json")
    assert reached("tiny:service") == 8


@pytest.fixture
def old_save(home):
    """An evening that is half played with a pack's service."""
    labkit("pack", "install", pack("a"))
    game = Game(home, Content.load(home))
    game.start_trial(Design(services={1: "a:soup"}))
    game.playback.seek(1100)
    game.save()
    return game.autosaves.path(1)


def test_a_save_with_other_packs_plays_on_unchanged_until_it_is_moved(home, old_save):
    stored = old_save.read_bytes()
    labkit("pack", "install", "--replace", pack("a", stock=8))
    game = Game(home, Content.load(home))
    assert game.migration.differences == ["a was changed"]
    game.playback.seek(1320)
    game.save()
    assert game.playback.trial.totals.reached == 23

    game.migrate()
    game.start_trial()
    game.playback.seek(1320)
    game.save()
    assert (game.playback.trial.totals.reached, len(game.playback.reports)) == (8, 2)
    assert Game(home, Content.load(home)).migration is None
    assert old_save.read_bytes() == stored


def test_moving_a_save_updates_what_was_placed_before_the_move(home, old_save):
    labkit("pack", "install", pack("b"))
    game = Game(home, Content.load(home))
    game.start_trial(Design(services={1: "b:soup"}))
    game.save()
    labkit("pack", "install", "--replace", pack("b", stock=8))
    game = Game(home, Content.load(home))
    game.migrate()
    assert game.setup.placed[0].stock == 8


def test_a_namespace_that_could_not_be_installed_is_refused_early():
    assert "labkit's own" in labkit("pack", "export", KITCHEN.id, "--namespace", "evening").err
    assert "labkit's own" in labkit("pack", "check", pack("workshop")).err


def test_damaged_packs_name_their_mend_and_leave_shipped_services_usable(home):
    home.folder.mkdir()
    (home.folder / "packs.json").write_text("junk")
    assert "Move it away" in labkit("pack", "list").err
    assert reached(KITCHEN.id) == 23


def test_moving_a_save_takes_out_what_was_removed(home, old_save):
    labkit("pack", "remove", "a")
    game = Game(home, Content.load(home))
    assert game.migration.effects == ["Soup in room 1 is taken out", "the trial starts over"]
    game.migrate()
    assert game.design == Design()


@pytest.mark.parametrize("obstacle", ["over budget", "No space left"])
def test_a_migration_that_cannot_complete_changes_nothing(home, old_save, obstacle, fill_disk):
    labkit("pack", "install", "--replace", pack("a", capital=999_999 * (obstacle == "over budget")))
    game = Game(home, Content.load(home))
    before = (game.setup, game.playback.trial, game.minute, game.autosaves.slots())
    fill_disk()
    with pytest.raises(LabError, match=obstacle):
        game.migrate()
    assert (game.setup, game.playback.trial, game.minute, game.autosaves.slots()) == before
    assert game.migration


def test_a_users_own_place_and_people_reach_the_table_as_plain_text():
    Path("us.csv").write_text("Wer;Household;work end\n[bold]Zoë[/bold];1;19.00\n")
    Path("here.toml").write_text('[shops.grocer]\nclose = "21:00"\ntravel_minutes = 2')
    ran = labkit(
        "compare", "--residents", "us.csv", "--column", "name=Wer", "--scenario", "here.toml"
    )
    assert ["[bold]Zoë[/bold]", "69", "69", "same", "19:50"] in map(str.split, ran.out.splitlines())
