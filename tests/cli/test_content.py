import pytest

from labkit.core.shipped import shipped
from labkit.workshop import Content
from tests.cli.commands import labkit
from tests.workshop.samples import BAKER, write

RESTING = "[states.resting]\n"


def test_init_starts_a_sound_folder_and_keeps_what_is_there(tmp_path):
    assert labkit("content", "init", tmp_path / "a").out.count("Wrote") == 11
    assert Content.load(tmp_path / "a") == Content.shipped()
    labkit("content", "init", write(tmp_path / "b", "tinkerer", BAKER))
    assert "Bea has 5 states and works 74.1%" in labkit("content", "check", tmp_path / "b").out


@pytest.mark.parametrize(
    ("part", "text", "message"),
    [
        ("tinkerer", RESTING + "next = {working = -1}", "next.working: -1 is too low"),
        ("tinkerer", RESTING + "next = {working = 0}", "resting.next: every weight is zero"),
        ("tinkerer", RESTING + "next = {}", "every weight is zero"),
        ("tinkerer", RESTING + "next = {working = nan}", "not a number"),
        ("tinkerer", RESTING + "next = {resting = 1}", "'resting' never reaches work"),
        ("tinkerer", RESTING + "next = {workng = 1}", "Did you mean 'working'"),
        ("tinkerer", RESTING + "seconds = [60, 20]", "from 60 to 20 is reversed"),
        ("tinkerer", RESTING + "seconds = [0, 0]", "has no length"),
        ("tinkerer", RESTING + "seconds = [30, 30]", "has no length"),
        ("tinkerer", RESTING + "seconds = [0, 0.001]", "must end from 1"),
        ("tinkerer", RESTING + "seconds = [-5, 9]", "must not be negative"),
        ("tinkerer", RESTING + "secnods = 3", "Did you mean 'seconds'"),
        ("tinkerer", RESTING + 'pastimes = [{pose="tea", spot="windo", caption=""}]', "'window'"),
        ("tinkerer", 'start = "restng"', "Did you mean 'resting'"),
        ("tinkerer", "[states.working]\nworks = false", "never reaches work"),
        ("tinkerer", "[pace]\nexcited = 2", "is too high"),
        ("tinkerer", "states = 3", "states: 3 is not"),
        ("tinkerer", '[lines]\npoke = "Hi"', "Did you mean 'poked'"),
        ("tinkerer", "whole = true", "name: is missing"),
        ("tinkerer", "version = 2", "version"),
        ("tinkerer", "name = ", "not valid TOML"),
        ("familiar", "nap_seconds = [300, 40]", "reversed"),
        ("items", '[items.old_racket]\nsecret = "mon_ball"', "Did you mean 'moon_ball'"),
        ("items", "[items.sock]\nprice = 3", "items.sock.name: is missing"),
        ("room", "[places]\nnest = [9, 0, 0]", "outside the room"),
        ("tinkrer", "", "Did you mean 'tinkerer'"),
    ],
)
def test_a_fault_is_named_with_its_file(tmp_path, part, text, message):
    ran = labkit("content", "check", write(tmp_path, part, text))
    assert (ran.status, f"{part}.toml" in ran.err) == (2, True)
    assert message in ran.err


def test_a_folder_that_is_missing_or_empty_is_not_called_sound(tmp_path, home):
    assert "holds no content" in labkit("content", "check", tmp_path).err
    assert "is not a folder" in labkit("content", "check", tmp_path / "no").err
    assert "is not a folder" in labkit("serve", "--content", tmp_path / "no").err


def test_the_shipped_content_is_never_written():
    assert "never written" in labkit("content", "init", shipped("content") / "inner").err
    assert not (shipped("content") / "inner").exists()


def test_what_is_deleted_from_a_whole_file_stays_away(tmp_path):
    labkit("content", "init", tmp_path)
    file = tmp_path / "workshop/items.toml"
    file.write_text(file.read_text().split("[items]")[0] + '[items.bun]\nname = "Bun"\nprice = 1')
    assert list(Content.load(tmp_path).items.items) == ["bun"]


def test_a_path_that_the_system_refuses_is_named():
    assert "cannot be used (File name too long)" in labkit("content", "init", "a" * 300).err


def test_a_file_that_stands_outside_its_folder_is_pointed_out(tmp_path):
    labkit("content", "init", tmp_path / "mine")
    (tmp_path / "mine/tinkerer.toml").write_text('name = "Marta"')
    ran = labkit("content", "check", tmp_path / "mine")
    assert ("Timmy" in ran.out, "is not read" in ran.err) == (True, True)
