import json
import os
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from labkit import LabError
from labkit.core.rules import Rules
from labkit.core.table import Table
from labkit.experiments.workers.pool import Pool
from labkit.storage import atomic
from labkit.storage.atomic import write_atomically
from labkit.storage.autosave import Autosaves
from labkit.storage.saves import Saved, SaveFile

ABANDONED = ".0123456789abcdef.tmp"


class Note(Saved):
    FORMAT = "test.note"
    UPGRADES = (
        lambda fields: {"text": fields["words"]},
        lambda fields: fields | {"length": len(fields["text"])},
    )

    text: str
    length: int = 0


def autosaves_of(folder, *texts):
    autosaves = Autosaves(folder, "note", Note)
    for text in texts:
        autosaves.start_anew(Note(text=text))
    return autosaves


def stored(path, version, **fields):
    path.write_text(json.dumps({"format": Note.FORMAT, "version": version, **fields}))
    return SaveFile(path, Note)


@pytest.mark.parametrize(
    ("version", "fields"),
    [(1, {"words": "abc"}), (2, {"text": "abc"}), (3, {"text": "abc", "length": 3})],
)
def test_every_version_is_upgraded_step_by_step(tmp_path, version, fields):
    assert stored(tmp_path / "n.json", version, **fields).read() == Note(text="abc", length=3)


@pytest.mark.parametrize(("version", "message"), [(1, "damaged save"), (4, "newer labkit")])
def test_what_cannot_be_upgraded_is_refused(tmp_path, version, message):
    with pytest.raises(LabError, match=message):
        stored(tmp_path / "n.json", version, text="abc").read()


def test_a_notice_tells_only_what_has_changed_since():
    rules = Rules("the test’s", ("Cats purr.", "Dogs bark."))
    assert rules.notice("It", 3) is None
    assert rules.notice("It", 2).endswith("its results may now differ. Dogs bark.")
    assert rules.notice("It", 4).endswith("Upgrade labkit to get the same results.")


def test_the_last_save_comes_back_after_the_clock_is_set_back(tmp_path, monkeypatch):
    autosaves = autosaves_of(tmp_path, "first")
    earlier = time.time_ns() - 8 * 3600 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: earlier)
    autosaves.start_anew(Note(text="second"))
    assert autosaves_of(tmp_path).resume()[0].text == "second"


def test_a_reopened_save_is_current_in_other_windows_and_in_a_copy_of_the_folder(tmp_path):
    mine, other = autosaves_of(tmp_path / "a", "first", "second"), autosaves_of(tmp_path / "a")
    other.resume()
    mine.reopen(1)
    assert other.follow().text == "first"
    shutil.copytree(tmp_path / "a", tmp_path / "b", copy_function=shutil.copyfile)
    os.utime(tmp_path / "b/note-2.json", (2**31, 2**31))
    assert autosaves_of(tmp_path / "b").resume()[0].text == "first"


def test_without_a_stored_order_the_files_times_decide(tmp_path):
    autosaves_of(tmp_path, "first", "second")
    (tmp_path / "order.json").unlink()
    os.utime(tmp_path / "note-2.json", (1000, 1000))
    assert autosaves_of(tmp_path).resume()[0].text == "first"


def test_what_a_killed_writer_left_is_removed_but_not_a_draft_in_progress(tmp_path):
    for name in (ABANDONED, ".aaaaaaaaaaaaaaaa.tmp", ".mine.tmp"):
        (tmp_path / name).touch()
    for name in (ABANDONED, ".mine.tmp"):
        os.utime(tmp_path / name, (1000, 1000))
    write_atomically(tmp_path / "out.txt", b"")
    assert {p.name for p in tmp_path.glob(".*.tmp")} == {".aaaaaaaaaaaaaaaa.tmp", ".mine.tmp"}
    autosaves_of(tmp_path, "under the shelf's lock, no draft can be in progress")
    assert {p.name for p in tmp_path.glob(".*.tmp")} == {".mine.tmp"}


@pytest.mark.parametrize(("refusals", "kept"), [(3, b"new"), (99, b"old")])
def test_a_rename_over_a_file_that_is_being_read_is_tried_again(
    tmp_path, monkeypatch, refusals, kept
):
    path, left, replace = tmp_path / "a", iter(range(refusals)), Path.replace

    def as_on_windows(draft, target):
        if next(left, None) is not None:
            raise PermissionError(13, "Access is denied")
        replace(draft, target)

    path.write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(atomic, "RENAME_PAUSES_SECONDS", (0,) * 6)
    with suppress(PermissionError):
        write_atomically(path, b"new")
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, kept)]


def test_a_pool_on_windows_has_no_more_workers_than_windows_allows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert Pool(128).size == 61


def test_two_dollar_amounts_in_a_table_are_not_mathematics():
    markup = Table(("Cost",), [("$4 or $5",)]).as_html(caption="From $1 to $2")
    assert markup.startswith('<div class="mathjax_ignore">')
    assert markup.index("</div>") > markup.rindex("$")
