"""Titles that tell similar designs apart."""

from collections import defaultdict
from collections.abc import Mapping

from labkit.core.units import clock, money
from labkit.core.validation import unit_of
from labkit.evening.definitions.service import Service
from labkit.evening.definitions.setup import Setup

MAX_DETAILS = 3


def titles_of(setups: Mapping[int, Setup]) -> dict[int, str]:
    """Title each setup. Where titles are the same, add the details in which the setups differ."""
    namesakes = defaultdict[str, list[dict[str, str]]](list)
    details = {key: _details(setup) for key, setup in setups.items()}
    for key, setup in setups.items():
        namesakes[setup.title].append(details[key])
    titles = {}
    for key, setup in setups.items():
        apart = [
            text
            for name, text in details[key].items()
            if any(other.get(name) != text for other in namesakes[setup.title])
        ]
        titles[key] = f"{setup.title}: {', '.join(apart[:MAX_DETAILS])}" if apart else setup.title
    return titles


def _details(setup: Setup) -> dict[str, str]:
    labels, details = setup.roster.labels, {}
    for post, worker in setup.staff.items():
        where = "the shop" if post is None else f"room {post}"
        details[f"worker {post}"] = f"{labels[worker.id]} in {where}"
    for placed in setup.placed:
        details[f"size {placed.room}"] = f"size {placed.size:,}"
        for name, field in Service.model_fields.items():
            value = getattr(placed.service, name)
            if unit_of(field) == "clock":
                value = clock(value)
            elif unit_of(field) == "cents":
                value = money(value, setup.scenario.currency)
            if field.title and name not in ("description", "color"):
                details[f"{name} {placed.room}"] = (
                    f"{field.title.partition(',')[0].lower()} {value}"
                )
    return details
