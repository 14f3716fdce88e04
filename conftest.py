"""Settings for the whole run, notebooks included."""

import gc
import os
import tempfile

import pytest
from hypothesis import settings

from tests.properties import FULL, SHORT

for name, count in (("short", SHORT), ("long", FULL)):
    settings.register_profile(
        name, max_examples=count, derandomize=True, deadline=None, database=None
    )
settings.load_profile("short")

pytest.register_assert_rewrite("tests.browser.evening_tours")


def pytest_configure(config):
    # Notebook kernels inherit this, so that no test touches the developer's own saves.
    home = tempfile.TemporaryDirectory(prefix="labkit-")
    config.add_cleanup(home.cleanup)
    os.environ["LABKIT_HOME"] = home.name
    os.environ["XDG_CACHE_HOME"] = f"{home.name}/cache"
    os.environ["LABKIT_PROGRESS"] = "0"  # whether a bar appears in a notebook depends on the clock
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads spin, on cores that are both busy
    os.environ["MEM_LIMIT"] = str(2**31)  # as on Binder, where a screen has one worker
    paths = [str(config.rootpath / "tests/quick_start"), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A free worker takes the next file. The slow ones come first, so that both end together."""
    slow = {"browser": 0, "notebooks": 1}
    items.sort(key=lambda item: slow.get(item.path.parent.name, len(slow)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}.{item.path.stem}"))


def pytest_collection_finish():
    gc.freeze()  # or each collection of garbage would look through every library again


def pytest_sessionfinish():
    gc.collect()
    gc.freeze()  # pytest then collects five times more
