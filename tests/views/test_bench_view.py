import json
from dataclasses import replace

import pytest

from labkit.balance.questions import QUESTIONS
from labkit.views.balance import BenchView
from labkit.workshop import Content
from tests.balance.samples import GOODS_CSV
from tests.views.screen import Screen
from tests.workshop.samples import BAKER

PROMISES = """
[[promise]]
name = "Short <b>naps</b>"
model = "familiar"
measure = "longest_lull_seconds"
at_most = 120
share = 0.9
runs = 40
params = { minutes = 5, arrives_within_minutes = 0 }
"""


@pytest.fixture
def screen(home, monkeypatch):
    for name, question in QUESTIONS.items():
        monkeypatch.setitem(QUESTIONS, name, replace(question, runs=2))
    (home.folder / "content").mkdir(parents=True)
    (home.folder / "content/promises.toml").write_text(PROMISES)
    return Screen(home, BenchView)


def test_every_question_has_a_sentence_and_a_chart(screen):
    chart, drawn = screen.view._card.panels[0].chart, set()
    for question in QUESTIONS.values():
        screen.click(question.system.capitalize(), question.title)
        screen.host.work()
        screen.mount()
        assert "2 runs Mean 95% interval" in screen.text
        drawn.add(json.dumps(chart._widget.spec))
    screen.click("Never worth picking")
    assert "Comparing every tool" in screen.text  # as a job, off the interface's thread
    screen.host.work()
    assert "14 tools would be picked only for being cheaper" in screen.text
    assert len(drawn | {json.dumps(chart._widget.spec)}) == len(QUESTIONS) + 1


def test_a_broken_promise_is_replayed_and_mended(screen):
    screen.click("Familiar")
    screen.set("Nap if watched", "300")
    screen.host.work()
    assert "Broken Short <b>naps</b>" in screen.text
    screen.click("Replay its worst run")
    screen.host.work()
    assert "Pip is sleeping for" in screen.text
    screen.click("Find the smallest mend")
    screen.host.work()
    screen.click("Apply the mend")
    screen.host.work()
    assert 120 <= screen.view.content.familiar.watched_nap_seconds < 130
    assert "Promises: 1 of 1 kept" in screen.text


def test_a_refused_figure_changes_nothing_and_a_sound_one_survives_a_reload(screen, home):
    screen.set("Seconds", "60 to 20")
    assert "is reversed" in screen.text
    assert screen.view.content == Content.shipped()
    screen.set("Seconds", "60 to 90")
    screen.set("Places in the queue", "3")
    again = Screen(home, BenchView)
    assert "states.resting.seconds 60 to 90 (today 20 to 60)" in again.text
    assert again.control("Places in the queue").value == "3"
    again.click("Back to today", "Drop the change")
    assert again.view.content == Content.shipped()


def test_a_baker_and_her_items_go_from_upload_to_download(screen, tmp_path):
    screen.click("Your files")
    screen.upload("Upload content", "bea.toml", BAKER.encode())
    screen.upload("Upload items", "menu.csv", GOODS_CSV.replace("price", "gold").encode())
    assert "has no column for price" in screen.text
    screen.set("Column for price", "gold")
    screen.set("Column for destroy", "")
    assert screen.view.content.items.items["loaf_2"].destroy_seconds is None
    screen.click("Tinkerer")
    screen.set("Item", "loaf_40")
    screen.set("Level up, seconds", "9000")
    screen.host.work()
    assert "Loaf 40 takes longest" in screen.text
    screen.click("Your files")
    (tmp_path / "tuned.toml").write_bytes(screen.download("Content file"))
    assert Content.load(tmp_path / "tuned.toml") == screen.view.content
    assert json.loads(screen.download("JSON for a game engine"))["tinkerer"]["name"] == "Bea"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"familiar"', '"this:s"', "is not imported here"),
        ('"familiar"', '"evening"\nparams.residents = "a.csv"\n#', "Files are not read here"),
        ("runs = 40", "runs = 5000000", "Use `labkit balance`"),
    ],
)
def test_the_screen_imports_and_opens_nothing_that_a_promise_names(screen, old, new, message):
    screen.click("Promises")
    screen.set("promises.toml", PROMISES.partition("params")[0].replace(old, new))
    screen.click("Check these")
    screen.host.work()
    assert message in screen.text
