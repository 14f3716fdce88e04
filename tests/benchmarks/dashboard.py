"""From a click that changes the design to the first interval on screen, timed in the browser."""

import re
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import expect

from tests.benchmarks.measurement import Measurement
from tests.browser import hosts

CLICK_AND_WAIT = """async ([checkbox, view, title]) => {
  const start = performance.now();
  checkbox.click();
  const isAnswered = () => [...view.querySelectorAll(".lab-kicker")].some(
    (each) => each.textContent === title && each.nextSibling.textContent.startsWith("Over "));
  while (!isAnswered()) await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def first_intervals(me, host):
    times = []
    changes = [("Footpath", "Footpath, later hours"), ("Footpath", "Later hours")] * 5
    for label, title in [("Later hours", "Later hours"), *changes]:
        me.page.wait_for_timeout(4000)
        elements = [me.control(label).element_handle(), me.view.element_handle()]
        times.append(me.page.evaluate(CLICK_AND_WAIT, [*elements, title]))
        me.sees("Over 200 evenings")
    me.page.close()
    yield Measurement(f"First interval, {host}, first change", times[0], "ms", at_most=300)
    yield Measurement(
        f"First interval, {host}, later changes", median(times[1:]), "ms", at_most=300
    )


def measure():
    with hosts.chromium() as browser, tempfile.TemporaryDirectory() as folder:
        with hosts.served(Path(folder, "app")) as address:
            me = hosts.Visitor(browser, f"{address}evening")
            me.click("Odds")
            yield from first_intervals(me, "served")
        with hosts.jupyterlab(Path(folder, "lab")) as address_of:
            me = hosts.Visitor(browser, address_of("03_how_sure.ipynb"))
            me.run_notebook()
            me.page.wait_for_timeout(1000)
            expect(me.page.get_by_text(re.compile(r"\| Idle"))).to_be_visible()  # the later cells
            yield from first_intervals(me, "JupyterLab")
