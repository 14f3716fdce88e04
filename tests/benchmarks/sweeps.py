"""``labkit sweep`` as a user runs it: what a second worker gives, and the memory of a long one."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.benchmarks.measurement import Measurement

PLAN = """model = "evening"
runs = {runs}
[vary]
footpath = [false, true]
late_hours = [false, true]
"services.1" = [false, "evening:kitchen"]
"""
ARMS = 9  # eight designs and the original


def sweep(evenings, workers):
    """The command's seconds, and the peak of all its processes' resident memory added up."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "plan.toml").write_text(PLAN.format(runs=-(-evenings // ARMS)))
        arguments = ["sweep", "plan.toml", "--out", "out", "--workers", str(workers)]
        start, peak = time.perf_counter(), 0
        command = psutil.Popen(
            [sys.executable, "-m", "labkit", *arguments], cwd=folder, stdout=subprocess.DEVNULL
        )
        while command.poll() is None:
            with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
                family = [command, *command.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                command.wait(0.2)
        assert command.wait() == 0
        return time.perf_counter() - start, peak / 1e6


def measure():
    (one, _), (two, _) = sweep(60_000, 1), sweep(60_000, 2)
    yield Measurement("60,000 evenings, one worker", one, "s")
    yield Measurement("60,000 evenings, two workers", two, "s")
    yield Measurement("Two workers against one", one / two, "times", at_least=1.6)
    seconds, megabytes = sweep(1_000_000, 2)
    yield Measurement("A million evenings, two workers", seconds, "s")
    yield Measurement("A million evenings, all processes", megabytes, "MB", at_most=500)
