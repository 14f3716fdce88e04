"""What the first release stored opens whole, and says so where the rules have since changed."""

import json
import shutil
from dataclasses import fields
from pathlib import Path

import pytest

from labkit.core.rules import Rules
from labkit.evening import Design, Trial
from labkit.views.workshop import RoomView
from labkit.workshop import Workshop
from labkit.workshop.files import saves
from labkit.workshop.rules.state import World
from tests.cli.commands import labkit
from tests.views.screen import Screen

FIXTURES = Path(__file__).parents[1] / "fixtures"
OLDER = "was made under version 1 of the evening’s rules"


def install_save(home, fixture, stem):
    (home.folder / stem).mkdir(parents=True)
    return shutil.copy(FIXTURES / fixture, home.folder / stem / f"{stem}-1.json")


def test_a_trial_from_other_rules_warns_and_one_from_these_does_not(tmp_path, recwarn):
    with pytest.warns(UserWarning, match=f"{OLDER}.*take over the shopping"):
        Trial.load(FIXTURES / "trial-1.json")
    Trial(Design()).save(tmp_path / "new.json")
    Trial.load(tmp_path / "new.json")
    assert not recwarn.list


def test_an_evening_says_so_until_it_is_played_on_and_its_reports_for_good(home):
    install_save(home, "game-1.json", "evening")
    screen = Screen(home)
    assert f"This evening {OLDER}" in screen.text
    screen.click("Try", "+15 min")
    again = Screen(home)
    assert f"This evening {OLDER}" not in again.text
    again.click("Compare")
    assert f"Report 1 {OLDER}" in again.text


def test_a_workshop_from_other_rules_says_so(home, monkeypatch):
    monkeypatch.setattr(saves, "YARD_RULES", Rules("the yard’s", ("Iron rusts.",)))
    with pytest.warns(UserWarning, match="This yard was made under version 1.*Iron rusts"):
        Workshop.load(install_save(home, "workshop-1.json", "workshop"))
    assert "Iron rusts." in Screen(home, RoomView).text


@pytest.mark.filterwarnings("ignore:.*was made under version")
def test_a_new_field_of_the_workshop_needs_only_an_upgrade(tmp_path, monkeypatch):
    """The field ``views`` plays the new one: it has a default, and the old save lacks it."""
    old = json.loads((FIXTURES / "workshop-1.json").read_text())
    assert "views" in [each.name for each in fields(World)]
    del old["workshop"]["views"]
    (tmp_path / "old.json").write_text(json.dumps(old))
    upgrades = (
        *saves.SavedWorkshop.UPGRADES,
        lambda f: f | {"workshop": f["workshop"] | {"views": 0}},
    )
    monkeypatch.setattr(saves.SavedWorkshop, "UPGRADES", upgrades)
    assert Workshop.load(tmp_path / "old.json").unlocked


@pytest.fixture
def resume(tmp_path, home):
    def resume(model, vary, *, is_finished):
        out = shutil.copytree(FIXTURES / f"sweep-1-{model}", tmp_path / "out")
        if not is_finished:
            (out / "runs-00000001.parquet").unlink()
        (tmp_path / "p.toml").write_text(f'model = "{model}"\nruns = 2\n[vary]\n{vary}')
        ran = labkit("sweep", tmp_path / "p.toml", "--out", out, "--workers", 1)
        return ran, len(list(out.glob("*.parquet")))

    return resume


def test_a_sweep_is_not_resumed_across_a_change_of_rules(resume):
    ran, files = resume("evening", "late_hours = [false, true]", is_finished=False)
    assert (ran.status, files) == (2, 1)
    assert "begun under version 1 of the model's rules" in ran.err


def test_a_finished_sweep_from_other_rules_opens_and_says_so(resume):
    ran, _ = resume("evening", "late_hours = [false, true]", is_finished=True)
    assert "“Later hours” leads" in ran.out
    assert "This sweep was made under version 1" in ran.out


def test_a_released_sweep_whose_rules_are_unchanged_resumes(resume):
    ran, files = resume("tinkerer", "reluctance = [1, 2]", is_finished=False)
    assert (ran.status, files, "version" in ran.out) == (0, 2, False)
