"""Memory as Binder allows it: each notebook alone, and three kernels with the app."""

import os
import re
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import expect

from labkit.core.shipped import shipped
from tests.benchmarks.measurement import Measurement
from tests.browser import hosts

TOGETHER = ("03_how_sure.ipynb", "07_the_balance_bench.ipynb", "01_an_evening_back.ipynb")


def megabytes(root):
    """Of a process and all below it, with what they share counted once, as in a container."""
    total = 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


@contextmanager
def binder(folder):
    """Yields JupyterLab's address, and a list that gains a sample of its memory twice a second."""
    port, samples, done = hosts.free_port(), [], threading.Event()
    options = hosts.jupyter_options(port, "/", folder / ".jupyter")
    environment = os.environ | {
        "HOME": str(folder),
        "LABKIT_HOME": str(folder),
        "MEM_LIMIT": "2147483648",
    }
    command = [sys.executable, "-m", "labkit", "lab", "--", *options]
    with hosts.started(command, port, folder / "log", env=environment) as process:

        def sample():
            while not done.wait(0.5):
                samples.append(megabytes(psutil.Process(process.pid)))

        (thread := threading.Thread(target=sample)).start()
        try:
            yield f"http://127.0.0.1:{port}/", samples
        finally:
            done.set()
            thread.join()


def run_all(browser, address, name):
    """Scrolled through as well, since a chart is drawn only once it is seen."""
    me = hosts.Visitor(browser, f"{address}lab/workspaces/{name[:2]}/tree/{name}?token=test")
    idle = me.page.get_by_text(re.compile(r"\| Idle"))
    expect(idle).to_be_visible()
    me.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => {})")
    for view in me.page.locator(".lab").all():
        view.evaluate("view => view.scrollIntoView()")
        me.page.wait_for_timeout(3000)
    me.page.wait_for_timeout(3000)
    return me


def measure():
    with hosts.chromium() as browser:
        for path in sorted(shipped("notebooks").glob("*.ipynb")):
            with tempfile.TemporaryDirectory() as name, binder(Path(name)) as (address, samples):
                run_all(browser, address, path.name).page.context.close()
            yield Measurement(f"{path.name}, with JupyterLab", max(samples), "MB", at_most=1000)
        with tempfile.TemporaryDirectory() as name, binder(Path(name)) as (address, samples):
            for notebook in TOGETHER:
                run_all(browser, address, notebook)
            me = hosts.Visitor(browser, f"{address}labkit/balance?token=test")
            me.sees("Promises: 3 of 3 kept")
            for context in browser.contexts:
                context.close()
        yield Measurement(
            "Three kernels and the app, with JupyterLab", max(samples), "MB", at_most=2000
        )
