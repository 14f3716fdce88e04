"""A town's outlets and buses once a proposal has been carried out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from labkit.core.errors import LabError, quote
from labkit.town.data import OUTLETS_KNOWN, TownData
from labkit.town.definitions.hours import weeks_of
from labkit.town.definitions.keyed_draws import Keys, keys_of
from labkit.town.definitions.outlets import Outlet, Source
from labkit.town.definitions.proposal import NOTHING, Change, Opening, Proposal
from labkit.town.map.geometry import Floats, in_space
from labkit.town.rules.buses import USUAL, BusChanges
from labkit.town.transit.once import once
from labkit.town.transit.table import BusTable, bus_table
from labkit.town.transit.timetable import Buses
from labkit.town.travel.networks import Mode
from labkit.town.travel.routes import require_near_streets
from labkit.town.travel.table import TravelTable, travel_table


def opened(opening: Opening, number: int) -> Outlet:
    terms = opening.stated
    return Outlet(id=f"new/{number}", kind=terms.pop("service"), source=Source.PROPOSAL, **terms)


@dataclass(frozen=True, eq=False)
class Changes:
    """The town's own outlets keep their positions in ``outlets``, and the new ones follow.

    ``stated`` has the same outlets, with only the terms that are known.
    """

    place: TownData
    proposal: Proposal
    stated: list[Outlet]
    changed: dict[int, Change]  # with only the terms that the proposal states
    closed: set[int]
    buses: BusChanges

    @classmethod
    def of(cls, place: TownData, proposal: Proposal) -> Self:
        """Refuses a proposal that names what the town does not have, or that is far from it."""
        outlets, changed = list(place.shops), dict[int, Change]()
        streets = place.routes.networks[Mode.WALK]
        for change in proposal.change:
            terms = change.stated
            at = place.shop_named(terms.pop("outlet"))
            changed[at] = changed.get(at, change).replace(**terms)
            if terms.get("delivers_minutes") and not outlets[at].filled.delivers_minutes:
                raise LabError(
                    f"If {quote(outlets[at].title)} delivered, nobody could walk in any more. "
                    "Open a delivery service at the same spot instead."
                )
            outlets[at] = outlets[at].replace(**terms)
            if "lat" in terms:
                require_near_streets(streets, outlets[at].point, quote(outlets[at].title))
        closed = {place.shop_named(each.outlet) for each in proposal.close}
        for at in closed & changed.keys():
            raise LabError(f"{quote(outlets[at].title)} is both changed and closed. Choose one.")
        for number, opening in enumerate(proposal.open, 1):
            if opening.service != NOTHING:
                outlets.append(outlet := opened(opening, number))
                require_near_streets(streets, outlet.point, quote(outlet.title))
        for group in {e.group for e in outlets if e.group} | {e.group for e in proposal.voucher}:
            place.residents.members(group)
        return cls(place, proposal, outlets, changed, closed, BusChanges.of(place, proposal))

    @cached_property
    def outlets(self) -> list[Outlet]:
        """With every term."""
        filled = self.place.filled_shops
        return [
            self.place.filled(each) if at in self.touched else filled[at]
            for at, each in enumerate(self.stated)
        ]

    @cached_property
    def touched(self) -> set[int]:
        """Those that are changed, closed or new."""
        return {*self.changed, *self.closed, *range(len(self.place.shops), len(self.stated))}

    @cached_property
    def keys(self) -> Keys:
        return keys_of(each.id for each in self.stated)

    @cached_property
    def outlets_in_space(self) -> Floats:
        return in_space(np.array([each.point for each in self.stated]))

    @cached_property
    def is_beyond(self) -> NDArray[np.bool_]:
        return np.array(list(map(self.place.is_beyond, self.stated)))

    @cached_property
    def has_monthly_hours(self) -> bool:
        return any(len(weeks_of(each.hours or "")) > 1 for each in self.outlets)

    @cached_property
    def travel(self) -> tuple[TravelTable, TravelTable]:
        """To the outlets that households know today, and to the new and changed ones.

        Everybody hears of those. After many closures, people also learn of further outlets.
        """
        place, news = self.place, sorted(self.touched - self.closed)
        are_many = len(self.closed) > OUTLETS_KNOWN // 2
        added = [{at: place.entrances(self.stated[at])} for at in news]
        return place.travel_without(self.closed) if are_many else place.travel_table, travel_table(
            place.routes, added
        )

    def _bus_tables(self, changes: int) -> tuple[BusTable, BusTable]:
        place, (known, added), homes = self.place, self.travel, self.place.households.height
        if not self.buses:
            return place.bus_table(changes), place.bus_table(changes)
        usual, *new = self.buses.services(changes)
        is_as_today = known is place.travel_table and not self.proposal.cut
        old = place.wanted_by_bus(known) if new or not is_as_today else {}
        points = {
            at: self.outlets[at].point
            for at in sorted(self.touched - self.closed)
            if not (self.is_beyond[at] or self.outlets[at].delivers_minutes)
        }
        news = place.transit.wanted(added, points)
        services = [(USUAL, usual, news)] if place.buses else []
        if new:
            every = {at: each for at, each in old.items() if at not in self.touched} | dict(news)
            near = place.transit.near(every, Buses.joined([e.buses for e in self.buses.lines]))
            services += [(number, each, near) for number, each in enumerate(new, 1)]
        today = place.bus_table(changes) if is_as_today else bus_table(homes, [(USUAL, usual, old)])
        return today, bus_table(homes, services, is_added=True)

    @cached_property
    def bus_tables(self) -> Callable[[int], tuple[BusTable, BusTable]]:
        """From a limit on changes to the journeys of today's buses, and to all that are new."""
        return once(self._bus_tables)
