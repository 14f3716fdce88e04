"""The yard on screen."""

from labkit.importing.files import PathLike
from labkit.storage.home import Home
from labkit.views.kit.host import JupyterHost
from labkit.views.yard.view import YardView

__all__ = ["YardView", "yard"]


def yard(*, home: Home | None = None, content: PathLike | None = None) -> YardView:
    """The yard in a notebook cell. It shares its save with the tinkerer's room."""
    return YardView(JupyterHost(), Home(home or Home.default()), content)
