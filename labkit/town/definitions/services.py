"""The terms on which an outlet serves food, and the kinds of outlet that come with labkit."""

from enum import StrEnum
from functools import cache
from typing import Annotated, Any, Self

from pydantic import Field

from labkit.core.authored import Authored
from labkit.core.fields import Number, Switch, Text, Whole
from labkit.core.shipped import shipped
from labkit.importing.documents import read_document
from labkit.town.definitions.assumptions import Assumptions, Minutes, Money
from labkit.town.definitions.hours import Hours

Count = Annotated[Whole, Field(ge=0, le=10**7)]
Latitude = Annotated[Number, Field(ge=-90, le=90)]
Longitude = Annotated[Number, Field(ge=-180, le=180)]


class Offer(StrEnum):
    GROCERIES = "groceries"
    MEAL = "meal"


class Pricing(StrEnum):
    SUPERMARKET = "supermarket"
    SMALL_SHOP = "small_shop"


def _term(title: str, unit: str = "") -> Any:  # noqa: ANN401
    return Field(None, title=title, json_schema_extra={"unit": unit} if unit else None)


class Terms(Authored):
    """What is left out comes from the service. A limit that is still left out does not apply."""

    name: Text | None = _term("Name")
    offers: Offer | None = _term("Offers")
    hours: Hours | None = _term("Hours")
    price_cents: Money | None = _term("Price of a portion", "cents")
    priced_like: Pricing | None = _term("Without a price, which assumption gives it")
    fee_cents: Money | None = _term("Fee for each order", "cents")
    visit_minutes: Minutes | None = _term("Minutes to be served")

    portions_a_day: Count | None = _term("Portions a day")
    orders_a_day: Count | None = _term("Households served a day")
    places: Annotated[Whole, Field(ge=1, le=1000)] | None = _term("Households served at once")
    weekly_limit: Count | None = _term("Portions a person a week")
    group: Text | None = _term("Only for this group")
    is_booked: Switch | None = _term("Booked ahead")
    delivers_minutes: Minutes | None = _term("Delivers within so many minutes' drive")

    food_cents: Money | None = _term("Cost of a portion's food", "cents")
    utilities_cents: Money | None = _term("Utilities for a portion", "cents")
    staff: Annotated[Number, Field(ge=0, le=1000)] | None = _term("Staff while it is open")
    staff_minutes: Minutes | None = _term("Further minutes of work for a portion")
    rent_cents: Money | None = _term("Rent a week", "cents")
    capital_cents: Money | None = _term("Cost to set up", "cents")
    life_years: Annotated[Number, Field(gt=0, le=200)] | None = _term("Years that it lasts")

    @property
    def stated(self) -> dict[str, Any]:
        return {name: value for name, value in self if value is not None}

    def over(self, base: "Terms") -> Self:
        """These terms, with their gaps filled from ``base``."""
        gaps = (name for name in Terms.model_fields if getattr(self, name) is None)
        return self.model_copy(update={name: getattr(base, name) for name in gaps})

    def price(self, assumptions: Assumptions) -> int:
        if self.price_cents is not None:
            return self.price_cents
        if self.priced_like is Pricing.SUPERMARKET:
            return assumptions.supermarket_price_cents
        return assumptions.small_shop_price_cents

    @property
    def is_grocery(self) -> bool:
        """Can anybody walk in and buy food to cook?"""
        is_restricted = self.group or self.weekly_limit is not None or self.delivers_minutes
        return self.offers is Offer.GROCERIES and not is_restricted


class _Services(Authored):
    service: dict[str, Terms]


@cache
def services() -> dict[str, Terms]:
    path = shipped("content") / "town" / "services.toml"
    return _Services.from_data(read_document(path), source=str(path)).service
