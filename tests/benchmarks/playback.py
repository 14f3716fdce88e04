"""The evening's playback: its frames, counted in the browser, and what a page has to load."""

import math
import tempfile
from pathlib import Path

import psutil
from playwright.sync_api import expect

from tests.benchmarks.measurement import Measurement
from tests.browser import hosts

SECONDS = 10

# Counts the screen refreshes in which a canvas was drawn anew, so a burst counts once.
COUNT_FRAMES = """async ([canvas, seconds]) => {
  const context = canvas.getContext("2d"), draw = context.clearRect;
  let fresh = false, frames = 0;
  context.clearRect = function (...values) { fresh = true; return draw.apply(this, values); };
  const start = performance.now();
  while (performance.now() - start < seconds * 1000) {
    await new Promise(requestAnimationFrame);
    frames += fresh;
    fresh = false;
  }
  context.clearRect = draw;
  return (frames * 1000) / (performance.now() - start);
}"""


def frame_rates(me, host):
    me.click("Build", "Place it", "Start the trial")
    me.control("Original beside").check()
    expect(me.view.get_by_role("application")).to_have_count(2)
    tools = me.page.context.new_cdp_session(me.page)
    for slowed, target in ((1, 50), (4, 30)):
        me.control("Time").fill(str(18 * 60))  # through the queues, and into the dusk
        me.page.wait_for_timeout(1500)
        tools.send("Emulation.setCPUThrottlingRate", {"rate": slowed})
        me.click("Play")
        canvas = me.view.locator("canvas").last.element_handle()
        rate = me.page.evaluate(COUNT_FRAMES, [canvas, SECONDS])
        me.click("Pause")
        name = f"Two evenings, {host}" + f", CPU {slowed} times slower" * (slowed > 1)
        yield Measurement(name, rate, "frames/s", at_least=target)
    me.page.close()


def loopback_bytes():
    """In both directions, with all headers. Playwright itself talks through a pipe."""
    counters = psutil.net_io_counters(pernic=True)
    return next(each.bytes_sent for name, each in counters.items() if name.startswith("lo"))


def loads(browser, address):
    """All that arrives counts: scripts, styles, and the screen's own state."""
    me = hosts.Visitor(browser, "about:blank")
    visits = (
        ("A first visit", "evening", "Work ends at", 2.5),
        ("The next page", "yard", "Use Wooden", 0.25),
        ("The first page again", "evening", "Work ends at", math.inf),
    )
    for name, page, words, most in visits:
        before = loopback_bytes()
        me.page.goto(f"{address}{page}")
        me.sees(words)
        me.page.wait_for_timeout(3000)
        yield Measurement(
            f"{name} (/{page})", (loopback_bytes() - before) / 1e6, "MB", at_most=most
        )
    me.page.close()


def measure():
    with hosts.chromium() as browser, tempfile.TemporaryDirectory() as folder:
        with hosts.served(Path(folder, "app")) as address:
            yield from loads(browser, address)
            yield from frame_rates(hosts.Visitor(browser, f"{address}evening"), "served")
        with hosts.jupyterlab(Path(folder, "lab")) as address_of:
            me = hosts.Visitor(browser, address_of("01_an_evening_back.ipynb"))
            me.run_notebook()
            yield from frame_rates(me, "JupyterLab")
