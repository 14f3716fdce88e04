from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

import labkit


def load_alone(module):
    """Importing ``labkit.app`` would take over the widgets of every other test in this process."""
    return SimpleNamespace(**run_path(Path(labkit.__file__).with_name("app") / f"{module}.py"))
