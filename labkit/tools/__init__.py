"""Tools, and a yard to use them in. Four mechanisms: tool, modifier, task and exchange."""

from labkit.tools.definitions.content import Content
from labkit.tools.yard import Yard

__all__ = ["Content", "Yard"]
