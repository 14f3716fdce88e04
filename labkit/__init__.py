"""A lab for small living systems: play one, change one thing, see who gains and who loses."""

from labkit.core.errors import LabError
from labkit.core.home import Home

__all__ = ["Home", "LabError"]
