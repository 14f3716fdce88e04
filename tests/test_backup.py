import io
import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

from labkit import Home, LabError
from labkit.backup import pack, restore
from labkit.balance import export, tune
from labkit.balance.draft import Draft
from labkit.evening import Content, Design
from labkit.evening.game import Game
from labkit.importing.files import File
from labkit.workshop.realtime import RealtimeWorkshop
from tests.workshop.samples import BAKER, write

FIXTURES = Path(__file__).with_name("fixtures")


def game_in(home):
    return Game(home, Content.load(home))


def worked_in(folder):
    home = Home(folder)
    write(folder / "content", "tinkerer", BAKER)
    shutil.copy(FIXTURES / "packs-1.json", folder / "packs.json")
    (folder / "notebooks").mkdir()
    (folder / "notebooks/Zoë's.ipynb").write_text("{}")
    game = game_in(home)
    game.edit(Design(late_hours=True))
    game.start_fresh(game.setup.scenario, game.setup.roster)
    game.edit(Design(footpath=True))
    game.save()
    RealtimeWorkshop(home, None, lambda: 0).unlock()
    Draft(home, None).change({"refund": 0.25})
    return home


def holds_that_work(home):
    shop, game = RealtimeWorkshop(home, None, lambda: 0), game_in(home)
    assert (game.design, game.migration) == (Design(footpath=True), None)
    assert (shop.unlocked, shop.tinkerer.name) == (True, "Bea")
    assert Draft(home, None).tuned.items.refund == 0.25
    assert Content.load(home).installed
    assert (home.folder / "notebooks/Zoë's.ipynb").read_text() == "{}"


def test_all_of_it_comes_back_and_a_second_restore_adds_nothing(home, tmp_path):
    work = pack(worked_in(tmp_path / "there"))
    for _ in range(2):
        assert len(restore(home, work)) == 1
    assert len(game_in(home).autosaves.slots()) == 2
    holds_that_work(home)


def test_work_downloaded_as_version_1_is_restored_whole(home):
    restore(home, File("work.zip", (FIXTURES / "work-1.zip").read_bytes()))
    holds_that_work(home)


def test_what_was_there_is_kept(home, tmp_path):
    write(home.folder / "content", "familiar", "name = 'Crumb'")
    game = game_in(home)
    game.edit(Design(collection=False))
    game.save()
    assert "kept in before-restore-1" in restore(home, pack(worked_in(tmp_path / "there")))[1]
    holds_that_work(home)
    assert game_in(home).autosaves.open(1).setup.design == Design(collection=False)
    assert "Crumb" in (home.folder / "before-restore-1/content/workshop/familiar.toml").read_text()


def zipped(files, version=1):
    data = io.BytesIO()
    with ZipFile(data, "w") as archive:
        manifest = {"format": "labkit.work", "version": version, "files": list(files)}
        for name, text in {"work.json": json.dumps(manifest), **files}.items():
            archive.writestr(name, text)
    return File("work.zip", data.getvalue())


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (File("work.zip", b"hello"), "is not a file from"),
        (File("work.zip", zipped({}).data[:-9]), "damaged or incomplete"),
        (zipped({}, version=2), "newer labkit"),
        *(
            (zipped({"content/a.txt": "", name: ""}), "out of place")
            for name in (
                "../x",
                "content/../../x",
                "/x",
                "content\\..\\x",
                "groups/x",
                "run/x.json",
            )
        ),
    ],
)
def test_a_foreign_file_is_refused_before_anything_is_written(home, file, message):
    with pytest.raises(LabError, match=message):
        restore(home, file)
    assert not home.folder.exists()


def test_a_damaged_save_is_named_and_the_rest_restored(home):
    lines = restore(home, zipped({"evening/evening-1.json": "{", "notebooks/a.py": "1"}))
    assert lines[1].startswith("Left out: evening/evening-1.json")
    assert [path.name for path in home.folder.rglob("*.*")] == ["a.py"]


def test_the_content_folder_in_use_is_downloaded_and_restored_into(home, tmp_path):
    mine, theirs = write(tmp_path / "mine", "tinkerer", BAKER), tmp_path / "theirs"
    (mine / "game.exe").write_text("not content")
    write(tmp_path / "there/content", "familiar", "name = 'At home'")
    work = pack(Home(tmp_path / "there"), mine)
    assert ZipFile(io.BytesIO(work.data)).namelist() == [
        "content/workshop/tinkerer.toml",
        "content/from-home/workshop/familiar.toml",
        "work.json",
    ]
    write(theirs, "familiar", "name = 'Crumb'")
    (theirs / "notes.txt").write_text("not content")
    restore(home, work, theirs)
    assert Draft(home, theirs).today == Draft(home, mine).today
    assert (theirs / "notes.txt").exists()
    assert "Crumb" in (home.folder / "before-restore-1/content/workshop/familiar.toml").read_text()


def test_content_in_one_file_is_downloaded_and_that_file_never_replaced(home, tmp_path):
    tuned = tune({"refund": 0.25, "tools.axe.price": 55})
    export(tuned, path := tmp_path / "tuned.toml")
    lines = restore(home, pack(Home(tmp_path / "there"), path), path)
    assert Draft(home, None).today == tuned
    assert "Play it without --content" in lines[-1]
