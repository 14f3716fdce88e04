"""When a change makes any evening come out differently, add a sentence about it here."""

from labkit.core.rules import Rules

RULES = Rules(
    "the evening’s",
    changes=(
        "Since version 2, a housemate who would take over the shopping does not dine out if that "
        "would leave somebody without dinner, and work that ends by 04:00 lasts all evening.",
    ),
)
