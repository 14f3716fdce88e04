"""Every cent moves from one named account to another."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum

SHARED_FUNDS = "shared funds"
OPENING_BALANCES = "opening balances"
EMPLOYERS = "employers"
BUILDERS = "builders"
WHOLESALER = "wholesaler"
UTILITY_COMPANIES = "utility companies"
WASTE_CONTRACTOR = "waste contractor"


class Purpose(StrEnum):
    OPENING = "opening"
    CONSTRUCTION = "construction"
    OPENING_STOCK = "opening_stock"
    OUTSIDE_WAGES = "outside_wages"
    SHIFT_WAGES = "shift_wages"
    FOOD = "food"
    UTILITIES = "utilities"
    COLLECTION = "collection"


# Aliases for the commonest members, since on Python 3.11 access through the enum class is slow.
OUTSIDE_WAGES, FOOD, UTILITIES = Purpose.OUTSIDE_WAGES, Purpose.FOOD, Purpose.UTILITIES


@dataclass(slots=True)
class Transfer:
    minute: int
    payer: str
    payee: str
    cents: int
    purpose: Purpose
    resident: str | None


@dataclass(slots=True)
class Ledger:
    balances: defaultdict[str, int] = field(default_factory=lambda: defaultdict(int))
    paid_for: defaultdict[Purpose, int] = field(default_factory=lambda: defaultdict(int))
    local_sales_cents: int = 0
    transfers: list[Transfer] = field(default_factory=list)
