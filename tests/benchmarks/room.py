"""The tinkerer's room: its frame rate on a slow processor, and the time to catch up."""

import tempfile
import timeit
from pathlib import Path
from statistics import median

from labkit.workshop import Workshop
from tests.benchmarks.measurement import Measurement
from tests.benchmarks.playback import COUNT_FRAMES
from tests.browser import hosts

SECONDS = 15  # long enough to include a new plan and a redrawn timeline


def frame_rate(me, host):
    me.click("Knock", "Practice ball, level 1, on the ball rack", "Drop-off basket")
    me.click("Level up 1 min of work", "Go away")
    me.view.locator(".lab-chart svg").wait_for(state="attached")
    me.click("A stranger")
    canvas = me.view.locator(".room-life")
    canvas.scroll_into_view_if_needed()
    tools = me.page.context.new_cdp_session(me.page)
    tools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    rate = me.page.evaluate(COUNT_FRAMES, [canvas.element_handle(), SECONDS])
    me.page.close()
    return Measurement(f"The room, {host}, CPU four times slower", rate, "frames/s", at_least=30)


def measure():
    with hosts.chromium() as browser, tempfile.TemporaryDirectory() as folder:
        shop, path = Workshop.new(), Path(folder, "shop.json")
        shop.unlock()
        shop.drop_off("muddy_boot", "level_up")
        shop.save(path, now=0)
        times = timeit.repeat(lambda: Workshop.load(path, now=8 * 3600), number=1, repeat=9)
        yield Measurement(
            "Loading with eight hours to catch up", 1000 * median(times), "ms", at_most=500
        )

        with hosts.served(Path(folder, "app")) as address:
            yield frame_rate(hosts.Visitor(browser, f"{address}tinkerer"), "served")
        with hosts.jupyterlab(Path(folder, "lab")) as address_of:
            me = hosts.Visitor(browser, address_of("04_the_tinkerer.ipynb"))
            me.run_notebook()
            yield frame_rate(me, "JupyterLab")
