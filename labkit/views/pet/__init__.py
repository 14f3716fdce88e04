"""Clankie on screen. Nothing here loads a chart library, SciPy or Panel."""

from labkit.importing.files import PathLike
from labkit.presence.sheets import load_sheet
from labkit.views.pet.gallery import Gallery
from labkit.views.pet.notebook import Pet

__all__ = ["Pet", "gallery"]


def gallery(sheet: PathLike | None = None) -> Gallery:
    """Play every animation of Clankie's sheet, or of your own Aseprite export."""
    return Gallery(load_sheet(sheet))
