"""When a change makes the tinkerer or Pip act differently, add a sentence about it here."""

from labkit.core.rules import Rules

RULES = Rules(
    "the workshop’s",
    ("Pip turns playful only when the tinkerer’s amusement has reached Pip, a moment later.",),
)
ONLY_OF_PIP = 1  # of those changes, which leave the tinkerer's own measures as they were
