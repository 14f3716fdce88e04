"""Bring the assumptions of a town or a save of version 1 up to date."""

from collections.abc import Mapping
from typing import Any

from labkit.town.definitions.ranges import FIELDS

# The value, low and high in version 1 of each assumption whose default has changed since.
_EARLIER: dict[str, tuple[float, float, float]] = {
    "supermarket_price_cents": (300, 250, 375),
    "small_shop_price_cents": (420, 375, 500),
    "least_money_cents": (1500, 1100, 1900),
    "income_share": (0.06, 0.04, 0.09),
}
_EARLIER_SHARES = {"median_income": 27_000, "income_spread": 0.6, "bicycle": 0.2}
NEW_DEFAULTS = (
    "the assumptions that were left as usual have taken the calibrated values and ranges."
)


def without_earlier_defaults(assumptions: Mapping[str, Any]) -> dict[str, Any]:
    return {n: e for n, e in assumptions.items() if n not in _EARLIER or e != _EARLIER[n][0]}


def with_new_defaults(fields: dict[str, Any]) -> list[str]:
    """Change the fields of a ``town.toml``, keeping what the user set. Returns notes."""
    assumptions, shares, notes = fields.get("assumptions"), fields.get("shares"), []
    for name, (value, *ends) in _EARLIER.items() if isinstance(assumptions, dict) else ():
        entry = fields["assumptions"].get(name)
        if isinstance(entry, dict) and [entry.get("low"), entry.get("high")] == ends:
            own = FIELDS[name].default if entry.get("value") == value else entry.get("value")
            fields["assumptions"][name], notes = {"value": own}, [NEW_DEFAULTS]
    if isinstance(shares, dict):  # they had no ranges
        own = {name: each for name, each in shares.items() if _EARLIER_SHARES.get(name) != each}
        fields["shares"] = {n: e if isinstance(e, dict) else {"value": e} for n, e in own.items()}
    return notes
