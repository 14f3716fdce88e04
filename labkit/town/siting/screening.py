"""Narrow many candidate sites down to those that are worth simulating."""

from typing import NamedTuple, Self

import numpy as np

from labkit.town.data import TownData
from labkit.town.definitions.outlets import Outlet
from labkit.town.map.geometry import Floats, Points
from labkit.town.model import known_copy
from labkit.town.travel.minutes import minutes_of
from labkit.town.travel.networks import Mode

LONGEST_WALK_METRES = 1_500
DRIVERS_WEIGHT = 0.25  # a household with a car has less to gain from a short walk


def walks_from(place: TownData, candidates: Points) -> Floats:
    """The metres from each candidate to each of the origins that neighbouring homes share."""
    homes = place.residents.points[place.transit.origins.rows]
    links = place.routes.networks[Mode.WALK].links(candidates, homes, LONGEST_WALK_METRES)
    metres = np.full((len(candidates), len(homes)), float(LONGEST_WALK_METRES))
    metres[links.starts, links.ends] = links.costs
    return metres


class Demand(NamedTuple):
    """For each origin, its weight and the metres to food as cheap as a service's."""

    weights: Floats
    metres: Floats

    @classmethod
    def of(cls, place: TownData, service: Outlet, need: Floats | float = 1) -> Self:
        assumptions, origins = place.settings.assumptions, place.transit.origins
        rivals = tuple(
            shop.point
            for shop in place.local_shops
            if shop.offers is service.offers
            and shop.price(assumptions) <= service.price(assumptions)
        )
        today = place.routes.nearest(Mode.WALK, rivals).cost[origins.rows]
        weights = np.where(place.residents.members("carless"), 1, DRIVERS_WEIGHT) * need
        weights *= place.residents.members(service.group or "all") * place.weights
        totals = np.bincount(origins.of_homes, weights).astype(float)
        return cls(totals, np.minimum(today, LONGEST_WALK_METRES))

    def saved(self, walks: Floats, chosen: list[int] | None = None) -> Floats:
        """The metres that each candidate saves, beyond what the ``chosen`` ones do."""
        today = np.vstack([self.metres, walks[chosen or []]]).min(axis=0)
        return np.asarray((np.maximum(today - walks, 0) * self.weights).sum(axis=1).round(3))

    def medians(self, walks: Floats, count: int) -> list[int]:
        """So many sites that together save the most (the p-median, by Teitz and Bart's swaps)."""
        chosen: list[int] = []
        for turn in range(3 * count):
            others = chosen[1:] if turn >= count else chosen
            chosen = [*others, int(self.saved(walks, others).argmax())]
        return chosen


def walking_saved(place: TownData, service: Outlet, candidates: Points) -> Floats:
    """For each candidate, the minutes by which it shortens walks to food as cheap as its own."""
    place = known_copy(place)
    saved = Demand.of(place, service).saved(walks_from(place, candidates))
    return minutes_of(saved, Mode.WALK, place.settings.assumptions)
