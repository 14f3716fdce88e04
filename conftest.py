"""Settings for the whole run, notebooks included."""

import os
import tempfile

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # Notebook kernels inherit this, so that no test touches the developer's own saves.
    home = tempfile.TemporaryDirectory(prefix="labkit-")
    config.add_cleanup(home.cleanup)
    os.environ["LABKIT_HOME"] = home.name
