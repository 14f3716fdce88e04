"""Thirty visitors in Chromium on one server, and what is left of them afterwards."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Error

from tests.benchmarks.measurement import Measurement
from tests.benchmarks.playback import loopback_bytes
from tests.browser import hosts

VISITORS, PASSWORD, SETTLING_SECONDS, PLAYING_SECONDS = 30, "chalk-dust", 45, 15
IDEAS = {"Footpath": "15 of 24 get their evening", "Later hours": "23 of 24 get their evening"}

# The real command, with a thread that writes down what only the process itself can count.
SERVER = """
import json, sys, threading, time, pathlib
if __name__ == "__main__":
    from labkit.app import server
    from labkit.cli import main
    import ipywidgets.widgets.widget, panel
    def count(path=pathlib.Path(__file__).with_name("counts.json")):
        while not time.sleep(1):
            for running, *_ in list(panel.state._servers.values()):
                due = list(running.io_loop.asyncio_loop._scheduled)
                path.with_suffix(".new").write_text(json.dumps({
                    "timers": sum(not each.cancelled() for each in due),
                    "widgets": len(ipywidgets.widgets.widget._instances),
                }))
                path.with_suffix(".new").replace(path)
    threading.Thread(target=count, daemon=True).start()
    main()
"""


# Thirty windows that each draw 60 frames a second would leave the server no processor.
DRAW_SELDOM = """
const frame = requestAnimationFrame;
window.requestAnimationFrame = (draw) => setTimeout(() => frame(draw), 1000);
window.cancelAnimationFrame = clearTimeout;
"""


def arrive(browser, address, name, script=DRAW_SELDOM):
    me = hosts.Visitor(browser, f"{address}evening", (1100, 700), reduced_motion="reduce")
    me.page.add_init_script(script)
    hosts.log_in(me, name, PASSWORD)
    me.sees("Work ends at")
    return me


def lesson(number):
    """Each takes one step in turn, so that all thirty are in the middle of it together."""
    idea, answer = list(IDEAS.items())[number % 2]
    return [
        lambda me: me.click("Build"),
        lambda me: me.control(idea).check(),
        lambda me: me.click("Start the trial", "Skip to the end"),
        lambda me: me.sees(answer),
        lambda me: me.click("Odds"),
        lambda me: me.sees("Over 200 evenings"),
    ]


def work_through(crowd):
    failed = set()
    for steps in zip(*map(lesson, range(len(crowd))), strict=True):
        for me, step in zip(crowd, steps, strict=True):
            try:
                step(me)
            except (Error, AssertionError):
                failed.add(me)
    return failed | {me for me in crowd if me.faults}


def click_seconds(me):
    times = []
    for label, sign in [("Build", "Start the trial"), ("Inspect", "Play")] * 5:
        start = time.monotonic()
        me.click(label)
        me.button(sign).wait_for()
        times.append(time.monotonic() - start)
    return times


def beside_heavy_work(heavy, other):
    other.click("Save and share", "Start a fresh evening")
    alone = click_seconds(other)
    heavy.control("Evenings").select_option("25,000")
    beside = click_seconds(other)
    other.click("Build")
    other.control("Footpath").check()
    start = time.monotonic()
    other.click("Odds")
    other.sees("Over 200 evenings")
    waited = time.monotonic() - start
    assert heavy.button("Stop").is_visible(), "the heavy comparison was over too soon"
    yield Measurement("A click on a quiet server, median", 1000 * median(alone), "ms")
    yield Measurement("The same beside 25,000 evenings", 1000 * median(beside), "ms")
    yield Measurement("The slowest of those clicks", 1000 * max(beside), "ms", at_most=2000)
    yield Measurement("200 evenings of one's own beside them", waited, "s", at_most=10)


HIDE = "document.documentElement.style.display = 'none'"


def playing_together(crowd, other, server):
    """All play the same stretch at normal speed. Their pages are hidden, but their clocks run."""
    for me in crowd:
        me.click("Try")
        me.control("Time").fill(str(16 * 60))
    buttons = [me.button("Play").element_handle() for me in crowd]
    for me in crowd:
        me.page.evaluate(HIDE)
    alone = click_seconds(other)
    for each in buttons:
        each.evaluate("button => button.click()")
    time.sleep(2)

    def used():
        return time.monotonic(), sum(server.cpu_times()[:2]), loopback_bytes()

    before = used()
    other.page.wait_for_timeout(1000 * PLAYING_SECONDS)
    seconds, processor, sent = (new - old for old, new in zip(before, used(), strict=True))
    beside = click_seconds(other)
    assert {each.text_content() for each in buttons} == {"Pause"}, "an evening was over too soon"
    each = len(crowd) * seconds
    yield Measurement("A playing visitor's share of a core", processor / each, "", at_most=0.02)
    yield Measurement("A playing visitor's traffic", sent / each / 1000, "KB/s", at_most=20)
    yield Measurement("Another's click while they are paused, median", 1000 * median(alone), "ms")
    yield Measurement("The same while they play", 1000 * median(beside), "ms", at_most=300)
    yield Measurement("The slowest of those clicks", 1000 * max(beside), "ms")


def measure():
    with hosts.chromium() as browser, tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), hosts.free_port()
        (folder / "server.py").write_text(SERVER)
        serve = ["serve", "--no-browser", f"--port={port}", "--group=password"]
        command = [sys.executable, folder / "server.py", *serve]
        environment = os.environ | {"LABKIT_HOME": name, "LABKIT_PASSWORD": PASSWORD}
        with hosts.started(command, port, folder / "log", env=environment) as process:
            address, server = f"http://127.0.0.1:{port}/", psutil.Process(process.pid)

            def counts():
                own = {"MB": server.memory_info().rss / 1e6, "threads": server.num_threads()}
                return own | json.loads((folder / "counts.json").read_text())

            def after_leaving(crowd):
                for me in crowd:
                    me.page.context.close()
                time.sleep(SETTLING_SECONDS)
                return counts()

            # These two also see to it that the start includes the workers and every library.
            first = [arrive(browser, address, name, "0") for name in ("Heavy", "Other")]
            assert not work_through(first)
            yield from beside_heavy_work(*first)
            start = after_leaving(first)
            crowd = [arrive(browser, address, f"Visitor {n}") for n in range(VISITORS)]
            yield Measurement(
                f"Of {VISITORS} visitors, failing", len(work_through(crowd)), "", at_most=0
            )
            peak, other = counts(), arrive(browser, address, "One more", "0")
            yield from playing_together(crowd, other, server)
            end = after_leaving([*crowd, other])
    for key, was in start.items():
        yield Measurement(f"Server's {key} before", was, "")
        yield Measurement(f"Server's {key} with all the visitors", peak[key], "")
        yield Measurement(f"Server's {key} after", end[key], "", at_most=round(1.2 * was + 2))
