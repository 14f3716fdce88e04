"""A lab for small living systems: play one, change one thing, see who gains and who loses."""

from typing import TYPE_CHECKING

from labkit.core.errors import LabError, ModelWarning
from labkit.importing.files import PathLike
from labkit.storage.home import Home

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from labkit.views.pet import Pet

__all__ = ["Home", "LabError", "ModelWarning", "pet"]


def pet(sheet: PathLike | None = None) -> "Pet":
    """Clankie, who shows what this notebook and your other lab programs are doing.

    ``sheet`` is an Aseprite export to wear instead of its own art.
    """
    from labkit.presence.sheets import load_sheet
    from labkit.views.pet import Pet

    return Pet(load_sheet(sheet))


def load_ipython_extension(shell: "InteractiveShell") -> None:
    """``%load_ext labkit``: show this kernel's cells to pets and to ``labkit status``."""
    from labkit.presence.program import this_program

    this_program().watch(shell)


def unload_ipython_extension(_shell: "InteractiveShell") -> None:
    from labkit.presence.program import this_program

    this_program().stop_watching()
