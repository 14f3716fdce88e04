"""Presence from real cells, workers and scenes."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from labkit.experiments.workers.chunks import run_chunks
from labkit.experiments.workers.pool import Pool
from labkit.presence.cells import Cells
from labkit.presence.station import PARENT_VARIABLE
from tests.presence.samples import EVERYTHING, count_seats, shown, until
from tests.systems import posix_only
from tests.views.screen import Screen


@pytest.fixture
def shell(station, monkeypatch, tmp_path):
    monkeypatch.setenv(PARENT_VARIABLE, "")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}))
    shell.user_ns["look"] = partial(shown, station.presence, **EVERYTHING)
    cells = Cells(shell, station)
    yield shell
    cells.close()
    shell.restore_sys_module_state()


def test_a_cell_is_thinking_through_blank_and_nested_cells_and_keeps_its_secret(shell, station):
    shell.run_cell("run = get_ipython().run_cell; run(''); run('1/0'); seen = look() # hunter2")
    assert (shell.user_ns["seen"]["mood"], shell.user_ns["seen"]["face"]) == ("thinking", "working")
    for source in ("raise OSError('hunter2')", "hunter2 = = 1"):
        shell.run_cell("pass")
        shell.run_cell(source)
        seen = shown(station.presence, **EVERYTHING)
        assert (seen["mood"], seen["face"], "hunter2" in str(seen)) == ("idle", "error", False)


@pytest.mark.filterwarnings("ignore:To exit")
def test_a_cell_that_exits_with_0_or_is_interrupted_has_not_failed(shell, station):
    shell.run_cell("raise SystemExit(0)")
    shell.run_cell("raise KeyboardInterrupt")
    seen = shown(station.presence, **EVERYTHING)
    assert (seen.get("face"), seen["outcomes"][0]["result"]) == (None, "stopped")


@pytest.mark.filterwarnings("ignore:To exit", "ignore:Unknown failure")
@pytest.mark.parametrize(
    ("cell", "script", "result"),
    [
        ("%run job.py", "1/0", "failed"),
        ("%run job.py", "1 = = 0", "failed"),
        ("%run job.py", "raise SystemExit(3)", "failed"),
        ("%run -m job", "1/0", "failed"),
        ("%%capture\n1/0", "", "failed"),
        ("%run job.py", "raise KeyboardInterrupt", "stopped"),
        ("%run job.py", "raise SystemExit(0)", "finished"),
        ("%run job.py", "try: 1/0\nexcept Exception: pass", "finished"),
        ("%tb", "", "finished"),
    ],
)
def test_a_script_ends_its_cell_as_it_ended(
    shell, station, tmp_path, monkeypatch, cell, script, result
):
    (tmp_path / "job.py").write_text(script)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for source in ("earlier_failure", "pass", cell):
        shell.run_cell(source)
    [outcome] = until(lambda: shown(station.presence, **EVERYTHING).get("outcomes"))
    assert outcome["result"] == result


@pytest.mark.parametrize("kind", [Pool, ThreadPoolExecutor])
@posix_only
def test_only_workers_that_are_working_count(station, tmp_path, kind):
    with kind(3) as executor:
        assert count_seats(station, executor, tmp_path) == ("idle", 0, "worker_report")


def test_a_comparison_without_workers_is_thinking(station):
    (seen,) = run_chunks(lambda _task: shown(station.presence, includeBeats=True), [0], None)
    assert (seen["mood"], seen["detail"], seen["beats"]) == ("thinking", "Running a comparison", [])


def test_an_evening_is_playing_until_it_is_paused_or_closed(home):
    screen = Screen(home)
    for end in (lambda: screen.click("Pause"), screen.host.close):
        screen.click("Play")
        assert shown(screen.host.presence)["detail"] == "Playing an evening"
        end()
        assert shown(screen.host.presence)["mood"] == "idle"
