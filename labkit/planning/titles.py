"""A proposal and its parts, in words."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from labkit.core.errors import LabError
from labkit.core.units import listed, money
from labkit.town.definitions.proposal import NOTHING, Proposal
from labkit.town.map.candidates import street_names
from labkit.town.place import Place
from labkit.town.report.wording import group_title
from labkit.town.rules.changes import opened

MAX_NAME = 60


class Part(NamedTuple):
    """Something that can be picked. ``key`` is an outlet's ID, or else a number as text."""

    kind: Literal["home", "outlet", "open", "voucher", "site"]
    key: str


def outlet_id(place: Place, name: str) -> str:
    """Of the outlet with this name or ID. A proposal may name one that has since gone."""
    try:
        return place.shops[place.shop_named(name)].id
    except LabError:
        return name


def parts_of(place: Place, proposal: Proposal) -> Iterator[tuple[Part, str]]:
    titles, currency = {each.id: each.title for each in place.shops}, place.settings.currency
    points = np.array([(each.lat, each.lon) for each in proposal.open]).reshape(-1, 2)
    streets = street_names(place.map.streets, points) if proposal.open else []
    for number, (opening, street) in enumerate(zip(proposal.open, streets, strict=True)):
        if opening.service != NOTHING:
            where = f" near {street.removeprefix('Near ')}" if street else ""
            yield Part("open", str(number)), opened(opening, number).title + where
    for change in proposal.change:
        what, key = (
            {"hours": "hours", "price_cents": "price", "lat": "place"},
            outlet_id(place, change.outlet),
        )
        new = listed([word for name, word in what.items() if name in change.stated] or ["terms"])
        yield Part("outlet", key), f"New {new} for {titles.get(key, key)}"
    for key in (outlet_id(place, each.outlet) for each in proposal.close):
        yield Part("outlet", key), f"Closing {titles.get(key, key)}"
    for number, voucher in enumerate(proposal.voucher):
        text = f"A voucher of {money(voucher.cents_a_week, currency)} a week"
        yield Part("voucher", str(number)), f"{text}: {group_title(voucher.group).lower()}"


def titled(place: Place, proposal: Proposal) -> Proposal:
    """One that has no name of its own is called after its parts."""
    if proposal.name != Proposal().name or not (parts := list(parts_of(place, proposal))):
        return proposal
    first = "".join(filter(str.isprintable, parts[0][1]))
    more = f", and {len(parts) - 1} more" * (len(parts) > 1)
    room = MAX_NAME - len(more)
    return proposal.replace(name=(first if len(first) <= room else f"{first[: room - 1]}…") + more)
