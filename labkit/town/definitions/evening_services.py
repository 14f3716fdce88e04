"""A service from one of the evening's packs, in the town's terms."""

import re
from typing import Any

from labkit.core.errors import LabError
from labkit.core.units import clock
from labkit.importing.files import as_path
from labkit.storage.home import Home


def is_evening_service(name: str) -> bool:
    """Is it an ID such as ``evening:kitchen``, or a pack's file?"""
    return re.search(r"[:./\\]", name) is not None


def evening_terms(name: str) -> dict[str, Any]:
    """It keeps its evening's hours on every day, and pays the courtyard's rates for utilities."""
    from labkit.evening import Content, read_service

    try:
        is_id = re.fullmatch(r"[\w-]+:[\w-]+", name) and not as_path(name).exists()
        service = Content.load(Home.default()).service(name) if is_id else read_service(name)
    except LabError as error:
        raise ValueError(str(error)) from None
    rates = Content.shipped().scenario("courtyard").utilities
    water_cents = service.water * rates.water_cents_per_m3
    water_cents += service.sewage * rates.sewage_cents_per_m3
    return {
        "service": "community_kitchen" if service.kind == "meal" else "convenience",
        "name": service.name,
        "hours": f"Mo-Su {clock(service.open)}-{clock(service.close)}",
        "price_cents": service.price,
        "visit_minutes": service.duration + 2 * service.remote_minutes,
        "portions_a_day": service.stock,
        "places": service.slots,
        "food_cents": service.unit_cost,
        "utilities_cents": round(water_cents / 1000 + service.power * rates.power_cents_per_kwh),
        "staff": service.staff,
        "staff_minutes": 0,
        "rent_cents": 0,
        "capital_cents": service.capital,
    }
