"""When a change makes the tinkerer or Pip act differently, add a sentence about it here."""

from labkit.core.rules import Rules

RULES = Rules(
    "the workshop’s",
    ("Pip turns playful only when the tinkerer’s amusement has reached Pip, a moment later.",),
)
# How many of those changes affect only Pip, and so do not count for the tinkerer's model.
ONLY_OF_PIP = 1
