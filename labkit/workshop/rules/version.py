"""When a change makes the tinkerer or Pip act differently, add a sentence about it here."""

from labkit.core.rules import Rules

RULES = Rules("the workshop’s")
