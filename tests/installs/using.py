"""Use an installed labkit from an empty folder, in Chromium."""

import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

from playwright.sync_api import expect

from tests.browser import hosts
from tests.browser.test_town import the_map

ANSWER = "23 of 24 get their evening, up from 12. Jules loses 75 minutes."
PREFIX = "/user/somebody-labkit/"


def try_later_hours(me):
    me.view.get_by_role("link", name="An evening back").click()
    me.click("Build")
    with me.repainting(-2):
        me.control("Later hours").check()
    me.click("Start the trial", "Play")
    me.page.evaluate("scrollTo(0, 0)")
    me.sees("Playing an evening")  # the pet's route
    me.click("Skip to the end")
    me.sees(ANSWER)
    expect(me.view.locator(".lab-chart svg").first).to_be_visible()
    me.click("Odds")
    me.sees("Over 200 evenings")  # the workers


def run_the_first_notebook(me):
    me.view = me.page.locator(".lab").first
    me.run_notebook()
    expect(me.button("Restore my work")).to_be_visible()


def compare_the_town(*prefix, **options):
    """Returns whether the rules had to be compiled."""
    command = [*prefix, "labkit", "town", "compare", "example", "example", "--runs=20"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, **options)
    assert "fewer missed dinners a week" in done.stdout
    return "Compiling" in done.stderr


def place_a_kitchen(me):
    me.view.get_by_role("link", name="Town", exact=True).click()
    me.click("Change", "Community kitchen")
    the_map(me).click()
    me.sees("100 weeks")


def use_the_commands(browser, folder, environment):
    (empty := folder / "empty").mkdir()
    options, log = {"cwd": empty, "env": environment}, folder / "log"
    assert ANSWER in subprocess.check_output(
        ["labkit", "compare", "--late-hours"], text=True, **options
    )
    assert [compare_the_town(**options) for _ in range(2)] == [True, False]

    port = hosts.free_port()
    with hosts.started(["labkit", "serve", "--no-browser", f"--port={port}"], port, log, **options):
        try_later_hours(me := hosts.Visitor(browser, f"http://127.0.0.1:{port}/"))
        for page, text in (
            ("Tinkerer", "Down the lane"),
            ("Yard", "Use Wooden"),
            ("Bench", "kept"),
        ):
            me.view.get_by_role("link", name=page, exact=True).click()
            me.sees(text)
        place_a_kitchen(me)
        assert me.faults == []
        me.page.close()

    edited = Path(environment["HOME"], ".local/share/labkit/notebooks/01_an_evening_back.ipynb")
    edited.parent.mkdir(parents=True)
    edited.write_text("mine")
    command = ["labkit", "lab", "--", *hosts.jupyter_options(port, "/", folder / "user/.jupyter")]
    with hosts.started(command, port, log, **options):
        run_the_first_notebook(me := hosts.Visitor(browser, f"http://127.0.0.1:{port}/?token=test"))
        assert (me.faults, edited.read_text(), list(empty.iterdir())) == ([], "mine", [])
        me.page.close()


def use_binder(browser, folder, environment):
    port, clone = hosts.free_port(), folder / "clone"
    options = {"cwd": clone, "env": environment | {"HOME": str(clone)}}
    for path in (folder / "venv").glob("lib/*/site-packages/labkit/**/*.py"):
        os.utime(path, (int(path.stat().st_mtime),) * 2)  # as the layers of an image do
    assert not compare_the_town("binder/start", **options)
    command = [
        "binder/start",
        "jupyter",
        "lab",
        *hosts.jupyter_options(port, PREFIX, clone / ".jupyter"),
    ]
    with hosts.started(command, port, folder / "log", **options):
        base = f"http://127.0.0.1:{port}{PREFIX}"
        run_the_first_notebook(me := hosts.Visitor(browser, f"{base}?token=test"))
        me.sees("This server keeps no files")
        me.command("launcher:create")
        with me.page.expect_popup() as popup:
            me.page.locator(".jp-LauncherCard", has_text="labkit").click()
        notebook, me.page = me.page, popup.value
        me.watch()
        me.sees("This server keeps no files")
        try_later_hours(me)
        me.click("Save and share")
        link = me.control("Link to this design")
        me.wait_until(lambda: link.input_value().startswith(f"{base}labkit/evening#design="))
        (clone / "notebooks/data.bin").write_bytes(large := os.urandom(15 * 2**20))
        work = ZipFile(me.download("Download all my work"))
        assert {"evening/evening-1.json", "notebooks/00_start_here.ipynb"} <= set(work.namelist())
        assert work.read("notebooks/data.bin") == large
        place_a_kitchen(me)
        assert me.faults == []
        notebook.context.close()


if __name__ == "__main__":
    way, folder = sys.argv[1], Path(sys.argv[2])
    environment = {"PATH": f"{folder}/venv/bin:{os.defpath}", "HOME": str(folder / "user")}
    with hosts.chromium() as browser:
        (use_binder if way == "binder" else use_the_commands)(browser, folder, environment)
