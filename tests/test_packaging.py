"""Quick checks of a wheel and of Binder's folder. ``make installs`` does the rest."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def pins(path):
    lines = (line for line in path.read_text().splitlines() if not line.startswith("#"))
    return {
        each.name: each.specifier
        for each in map(Requirement, lines)
        if not each.marker
        or each.marker.evaluate({"python_version": "3.11", "python_full_version": "3.11.7"})
    }


def test_binder_pins_every_dependency_at_its_tested_version():
    binder, tested = pins(ROOT / "binder/requirements.txt"), pins(ROOT / "constraints.txt")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = project["dependencies"] + project["optional-dependencies"]["examples"]
    assert {Requirement(each).name for each in needed} <= binder.keys()
    assert binder.items() <= tested.items()


def test_a_wheel_carries_all_that_is_shipped_and_finds_it(tmp_path):
    with ZipFile(next(WheelBuilder(str(ROOT)).build(directory=str(tmp_path)))) as wheel:
        wheel.extractall(tmp_path)
    for folder in ("content", "notebooks", "widgets"):
        files = (path for path in (ROOT / folder).rglob("*.*") if "checkpoint" not in str(path))
        assert all((tmp_path / "labkit/_data" / each.relative_to(ROOT)).exists() for each in files)
    code = "from labkit.core.shipped import shipped; print(shipped('content'))"
    found = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | {"PYTHONPATH": "."}, text=True
    )
    assert Path(found.strip()) == tmp_path / "labkit/_data/content"
