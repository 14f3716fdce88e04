"""``make bench``: run every benchmark, or those named, and print what was measured."""

import os
import platform
import sys
from importlib import import_module

BENCHMARKS = [
    "playback",
    "speed",
    "dashboard",
    "room",
    "tools",
    "presence",
    "group",
    "memory",
    "sweeps",
    "models",
    "explorer",
    "town",
    "town_map",
    "coverage",
]

if __name__ == "__main__":
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    missed = 0
    for name in sys.argv[1:] or BENCHMARKS:
        for figure in import_module(f"tests.benchmarks.{name}").measure():
            print(figure, flush=True)
            missed += not figure.is_met
    sys.exit(1 if missed else 0)
