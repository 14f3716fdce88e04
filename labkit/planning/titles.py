"""A proposal and its parts, in words."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from labkit.core.units import listed, money
from labkit.town.definitions.proposal import Proposal
from labkit.town.map.candidates import street_names
from labkit.town.place import Place
from labkit.town.report.wording import group_title
from labkit.town.rules.changes import opened

MAX_NAME = 60


class Part(NamedTuple):
    """Something that can be picked. ``key`` is an outlet's ID, or else a number as text."""

    kind: Literal["home", "outlet", "open", "voucher", "site"]
    key: str


def parts_of(place: Place, proposal: Proposal) -> Iterator[tuple[Part, str]]:
    titles, currency = {each.id: each.title for each in place.shops}, place.settings.currency
    points = np.array([(each.lat, each.lon) for each in proposal.open]).reshape(-1, 2)
    streets = street_names(place.map.streets, points) if proposal.open else []
    for number, (opening, street) in enumerate(zip(proposal.open, streets, strict=True)):
        where = f"near {street[5:]}" if street.startswith("Near ") else f"at {street}"
        yield Part("open", str(number)), f"{opened(opening, number).title} {where}"
    for change in proposal.change:
        what = {"hours": "hours", "price_cents": "price", "lat": "place"}
        new = listed([word for name, word in what.items() if name in change.stated] or ["terms"])
        yield (
            Part("outlet", change.outlet),
            f"New {new} for {titles.get(change.outlet, change.outlet)}",
        )
    for closure in proposal.close:
        yield (
            Part("outlet", closure.outlet),
            f"Closing {titles.get(closure.outlet, closure.outlet)}",
        )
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
