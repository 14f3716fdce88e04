"""The explorer, timed in the browser: a model of 1 ms a run, and one of 5 s."""

import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from tests.benchmarks.measurement import Measurement
from tests.browser import hosts

MODEL = """\
import time

def busy(rng, size=1, seconds=0.001):
    until = time.perf_counter() + seconds
    while time.perf_counter() < until:
        pass
    return {"wait": size * rng.uniform(1, 2), "cost": size + rng.normal()}
"""
# Times from an edit until its title has an interval, and until a chart of its own is drawn.
CHANGE_AND_WAIT = """async ([input, view, size]) => {
  const lead = view.querySelector(".lab-kicker").closest(".lab-card");
  const drawn = () => lead.querySelector(".lab-chart svg")?.textContent;
  const [before, start] = [drawn(), performance.now()];
  const until = async (isSo) => {
    while (!isSo()) await new Promise(requestAnimationFrame);
    return performance.now() - start;
  };
  input.value = size;
  input.dispatchEvent(new Event("change", { bubbles: true }));
  const title = () => lead.querySelector(".lab-kicker");
  const isAnswered = () => title().nextSibling.textContent.startsWith("Over ");
  const interval = await until(() => title().textContent === `size = ${size}` && isAnswered());
  return [interval, await until(() => drawn() && drawn() !== before)];
}"""


def quick_model(me, host):
    me.sees("Over 200 runs")
    times = []
    for size in range(2, 13):
        me.page.wait_for_timeout(3000)
        elements = [me.control("size").element_handle(), me.view.element_handle()]
        times.append(me.page.evaluate(CHANGE_AND_WAIT, [*elements, str(size)]))
    intervals, charts = zip(*times, strict=True)
    yield Measurement(f"Explorer, {host}: first interval", median(intervals), "ms", at_most=200)
    yield Measurement(f"Explorer, {host}: its chart", median(charts), "ms", at_most=500)


def running_workers():
    """They are the only processes that give way to others."""
    own = psutil.Process()
    return [
        each
        for each in own.children(recursive=True)
        if is_busy(each) and each.nice() > own.nice() and "python" in each.name()
    ]


def is_busy(process):
    try:
        return process.status() == psutil.STATUS_RUNNING
    except psutil.NoSuchProcess:
        return False


def milliseconds_until(condition):
    start = time.perf_counter()
    while not condition():
        time.sleep(0.005)
    return 1000 * (time.perf_counter() - start)


def slow_model(me, host):
    me.type("seconds", "5")
    me.sees("s so far in run")
    (worker,) = running_workers()
    me.type("size", "20")
    answered = milliseconds_until(me.text("size = 20").is_visible)
    stopped = answered + milliseconds_until(lambda: not is_busy(worker))
    yield Measurement(f"Explorer, {host}: form answers during a 5 s run", answered, "ms")
    yield Measurement(
        f"Explorer, {host}: that run ends after a change", stopped, "ms", at_most=1000
    )
    me.sees("s so far in run")
    (worker,) = running_workers()
    me.click("Stop")
    stopped = milliseconds_until(lambda: not is_busy(worker))
    yield Measurement(f"Explorer, {host}: that run ends after Stop", stopped, "ms", at_most=1000)
    me.page.close()


def measure():
    with hosts.chromium() as browser, tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "busy.py")).write_text(MODEL)
        with hosts.served(Path(folder, "app"), f"{path}:busy", command="explore") as address:
            me = hosts.Visitor(browser, address)
            yield from quick_model(me, "served")
            yield from slow_model(me, "served")
        with hosts.jupyterlab(Path(folder, "lab")) as address_of:
            cell = f"{MODEL}\nimport labkit\nlabkit.explore(busy)"
            hosts.write_notebook(Path(folder, "lab/home/notebooks/busy.ipynb"), cell)
            me = hosts.Visitor(browser, address_of("busy.ipynb"))
            me.run_notebook()
            yield from quick_model(me, "JupyterLab")
            yield from slow_model(me, "JupyterLab")
