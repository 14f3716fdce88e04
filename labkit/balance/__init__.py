"""The balance bench: change a figure of the tinkerer, Pip or the tools, and see what follows."""

from labkit.balance.answers import Answer
from labkit.balance.tuning import ask, export, figures, outdone_tools, tune

__all__ = ["Answer", "ask", "export", "figures", "outdone_tools", "tune"]
