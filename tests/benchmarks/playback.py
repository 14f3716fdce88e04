"""Frames a second during playback, counted in the browser through the busiest two hours."""

import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.benchmarks.measurement import Measurement
from tests.browser import hosts

SECONDS = 10

# Counts the screen refreshes in which a canvas was drawn anew, so a burst counts once.
COUNT_FRAMES = """async ([canvas, seconds, call = "drawImage"]) => {
  const context = canvas.getContext("2d"), draw = context[call];
  let fresh = false, frames = 0;
  context[call] = function (...values) { fresh = true; return draw.apply(this, values); };
  const start = performance.now();
  while (performance.now() - start < seconds * 1000) {
    await new Promise(requestAnimationFrame);
    frames += fresh;
    fresh = false;
  }
  context[call] = draw;
  return (frames * 1000) / (performance.now() - start);
}"""


def frame_rates(me, host):
    me.click("Build", "Place it", "Start the trial")
    for beside in (False, True):
        me.control("Original beside").set_checked(beside)
        me.view.get_by_role("slider").press("Home")
        expect(me.clock).to_have_text("16:00")
        me.click(*["+15 min"] * 7)
        expect(me.clock).to_have_text("17:45")
        me.click("Play")
        canvas = me.view.locator("canvas").last.element_handle()
        rate = me.page.evaluate(COUNT_FRAMES, [canvas, SECONDS])
        me.click("Pause")
        name = f"Playback, {host}" + (", original beside" if beside else "")
        yield Measurement(name, rate, "frames/s", at_least=15)
    me.page.close()


def measure():
    with hosts.chromium() as browser, tempfile.TemporaryDirectory() as folder:
        with hosts.served(Path(folder, "app")) as address:
            yield from frame_rates(hosts.Visitor(browser, f"{address}evening"), "served")
        with hosts.jupyterlab(Path(folder, "lab")) as address_of:
            me = hosts.Visitor(browser, address_of("01_an_evening_back.ipynb"))
            me.run_notebook()
            yield from frame_rates(me, "JupyterLab")
