import errno
import os
import signal
import sys
from types import SimpleNamespace
from unittest.mock import patch

import pytest
import typer

from labkit.cli import hosts
from labkit.core.shipped import shipped
from tests.cli.commands import labkit

NOTEBOOKS = {path.name: path.read_bytes() for path in shipped("notebooks").glob("*.ipynb")}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LABKIT_HOME", str(tmp_path))
    monkeypatch.setattr(hosts, "_hand_over", lambda *_unused: None)
    return tmp_path / "notebooks"


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_edited_notebook_stays_and_a_deleted_one_comes_back(folder):
    labkit("lab")
    edited, deleted, *_ = NOTEBOOKS
    (folder / edited).write_bytes(b"mine")
    (folder / deleted).unlink()
    assert labkit("lab").status == 0
    assert held(folder) == NOTEBOOKS | {edited: b"mine"}


def test_a_full_disk_leaves_no_half_notebook_to_be_taken_for_an_edited_one(folder):
    with patch.object(os, "fsync", side_effect=OSError(errno.ENOSPC, "No space left")):
        refused = labkit("lab")
    assert (refused.status, "No space left" in refused.err, held(folder)) == (2, True, {})


def test_on_windows_arguments_arrive_whole_and_the_status_comes_back(monkeypatch):
    monkeypatch.setattr(hosts, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(signal, "signal", lambda *_unused: None)
    monkeypatch.delattr(os, "execve")
    code = "import sys; sys.exit(7 if sys.argv[1:] == ['Ada Lovelace'] else 1)"
    with pytest.raises(typer.Exit) as ended:
        hosts._hand_over([sys.executable, "-c", code, "Ada Lovelace"], dict(os.environ))
    assert ended.value.exit_code == 7
