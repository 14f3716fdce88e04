"""When a change makes any tool or task come out differently, add a sentence about it here."""

from labkit.core.rules import Rules

RULES = Rules("the yard’s")
