"""Add a sentence here whenever a change to the rules alters what a week gives."""

from labkit.core.rules import Rules

RULES = Rules("the town's")
