"""The town on screen: its map, and its results as charts and reports."""

from labkit.importing.files import PathLike
from labkit.planning.towns import Packed
from labkit.storage.home import Home
from labkit.town import Town
from labkit.views.kit.host import JupyterHost
from labkit.views.town.view import TownView

__all__ = ["TownView", "town"]


def town(place: Town | PathLike | None = None, *, home: Home | None = None) -> TownView:
    """The map screen in a notebook cell.

    ``place`` is a town, its folder or its zip. It opens unless it was the last one named.
    """
    given = place if isinstance(place, Town | None) else Town.load(place)
    offered = None if given is None else Packed.of(given)
    return TownView(JupyterHost(), Home(home or Home.default()), offered)
