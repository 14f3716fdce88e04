"""The app's libraries take seconds to import, so each server is forked from one that has done so.

Benchmarks stop there. The tests also call ``start_quickly``.
"""

import multiprocessing
from multiprocessing import forkserver

CONTEXT = multiprocessing.get_context("forkserver")
_PRELOADED = ["labkit.cli", "labkit.app.server", "scipy.stats"]
CONTEXT.set_forkserver_preload(_PRELOADED)


def start_quickly():
    _PRELOADED.append("tests.browser.preloaded")
    CONTEXT.set_forkserver_preload(_PRELOADED)


def for_workers():
    """How a server can reach the process that it was forked from, if it is to start quickly."""
    if "tests.browser.preloaded" not in _PRELOADED:
        return None
    forkserver.ensure_running()
    state = vars(forkserver._forkserver)
    return {name: each for name, each in state.items() if name.endswith(("address", "authkey"))}


def fork_workers_from(origin):
    """In a server. Those of ``labkit explore`` and of the kernels are still spawned."""
    from labkit.experiments.workers import pool

    vars(forkserver._forkserver).update(origin, ensure_running=lambda: None)
    pool.START_METHOD = "forkserver"
