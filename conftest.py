"""Settings for the whole run, notebooks included."""

import gc
import os
import tempfile

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


pytest.register_assert_rewrite("tests.browser.evening_tours")


def pytest_configure(config):
    # Notebook kernels inherit this, so that no test touches the developer's own saves.
    home = tempfile.TemporaryDirectory(prefix="labkit-")
    config.add_cleanup(home.cleanup)
    os.environ["LABKIT_HOME"] = home.name
    os.environ["XDG_CACHE_HOME"] = f"{home.name}/cache"
    os.environ["LABKIT_PROGRESS"] = "0"  # whether a bar appears in a notebook depends on the clock
    paths = [str(config.rootpath / "tests/left_out"), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With two workers, one drives the browser and the other runs the rest."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("browser" if is_in_browser(item) else "rest"))


def pytest_collection_finish():
    gc.freeze()  # or each collection of garbage would look through every library again


def pytest_runtest_setup(item):
    # A starved browser gives up on loading a widget, so the rest gives way.
    if "PYTEST_XDIST_WORKER" in os.environ and not is_in_browser(item) and hasattr(os, "nice"):
        os.nice(max(0, 15 - os.nice(0)))


def is_in_browser(item):
    return item.path.parent.name == "browser"
