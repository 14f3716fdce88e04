"""Narrow many candidate sites down to those that are worth simulating."""

import numpy as np

from labkit.town.definitions.outlets import Outlet
from labkit.town.map.geometry import Floats, Points
from labkit.town.map.networks import Mode
from labkit.town.map.routes import minutes_of
from labkit.town.model import known_copy
from labkit.town.place import Place

LONGEST_WALK_METRES = 1_500
DRIVERS_WEIGHT = 0.25  # a household with a car has less to gain from a short walk


def walking_saved(place: Place, service: Outlet, candidates: Points) -> Floats:
    """For each candidate, the minutes by which it shortens walks to food as cheap as its own."""
    place = known_copy(place)
    assumptions, residents = place.settings.assumptions, place.residents
    rivals = tuple(
        shop.point
        for shop in (each.filled for each in place.shops)
        if shop.offers is service.offers and shop.price(assumptions) <= service.price(assumptions)
    )
    today = np.minimum(place.routes.nearest(Mode.WALK, rivals).cost, LONGEST_WALK_METRES)
    weights = np.where(residents.members("carless"), 1, DRIVERS_WEIGHT)
    weights *= residents.members(service.group or "all")
    saved = [
        weights
        @ np.maximum(today - place.routes.search(Mode.WALK, (point,), LONGEST_WALK_METRES).cost, 0)
        for point in map(tuple, candidates.tolist())
    ]
    return minutes_of(np.array(saved), Mode.WALK, assumptions)
