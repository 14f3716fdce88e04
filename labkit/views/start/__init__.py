"""Where one starts: the way to each system, and all of one's work as a file."""

from labkit.importing.files import PathLike
from labkit.storage.home import Home
from labkit.views.kit.controls import box
from labkit.views.kit.frame import Framed
from labkit.views.kit.host import JupyterHost
from labkit.views.start.work import WorkCard

__all__ = ["my_work"]


class _MyWork(Framed):
    def __repr__(self) -> str:
        return "Your work (run this cell in JupyterLab to download or restore it)"


def my_work(*, home: Home | None = None, content: PathLike | None = None) -> Framed:
    """Buttons that download and restore all saves, packs, content and notebooks.

    ``content`` is your own folder of figures, if it is not the one in your home.
    """
    host, mine = JupyterHost(), Home(home or Home.default())
    return _MyWork(host, mine, box("lab-page", WorkCard(host, mine, content)), content)
