"""The tinkerer's workshop on screen."""

from labkit.importing.files import PathLike
from labkit.storage.home import Home
from labkit.views.kit.host import JupyterHost
from labkit.views.workshop.view import RoomView

__all__ = ["RoomView", "room"]


def room(*, home: Home | None = None, content: PathLike | None = None) -> RoomView:
    """Show the tinkerer's room in a notebook cell. ``content`` is your own content folder."""
    return RoomView(JupyterHost(), Home(home or Home.default()), content)
