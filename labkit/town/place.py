"""Everything that is known about a town, and what is worked out from it once."""

import json
from collections import defaultdict
from dataclasses import dataclass, fields, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, Self

import numpy as np
import polars as pl

from labkit.core.errors import LabError, quote, suggest
from labkit.core.units import listed
from labkit.town.definitions.assumptions import Assumptions
from labkit.town.definitions.outlets import Outlet, as_typed
from labkit.town.definitions.settings import Settings
from labkit.town.map.extract import Map
from labkit.town.map.routes import Routes, spread_out
from labkit.town.population.residents import Residents

OUTLETS_KNOWN = 4  # of each kind, to each household
NO_OUTLET = (
    "has no food outlet, so everybody would seem to go hungry. Export a larger map, or add the "
    "shops that people use, with --outlets or as rows of outlets.csv."
)


@dataclass(frozen=True, eq=False, repr=False)
class Place:
    """``notices`` say what was odd about the files that it was read from."""

    settings: Settings
    map: Map
    shops: tuple[Outlet, ...]
    households: pl.DataFrame
    people: pl.DataFrame
    notices: tuple[str, ...] = ()

    def __getstate__(self) -> dict[str, Any]:
        """Without what has been worked out, but for the fingerprint."""
        return {
            name: getattr(self, name) for name in (*(e.name for e in fields(self)), "fingerprint")
        }

    def corrected(
        self, shops: tuple[Outlet, ...], name: str, currency: str, assumptions: Assumptions
    ) -> Self:
        """None of these changes the residents or their routes, which need not be found again."""
        values = assumptions.model_dump()
        ranges = {
            key: (min(low, values[key]), max(high, values[key]))
            for key, (low, high) in self.settings.ranges.items()
        }
        settings = self.settings.replace(
            name=name, currency=currency, assumptions=assumptions, ranges=ranges
        )
        if (shops, settings) == (self.shops, self.settings):
            return self
        place = replace(self, shops=shops, settings=settings)
        vars(place).update(residents=self.residents, routes=self.routes, _census=self._census)
        return place

    @cached_property
    def _census(self) -> bytes:
        digest = sha256()
        for table in (self.households, self.people):
            digest.update(table.write_csv().encode())
        for table in (self.map.streets.nodes, self.map.streets.segments.drop("highway", "name")):
            digest.update(np.ascontiguousarray(table.to_numpy(), dtype=float).tobytes())
        return digest.digest()

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that can change a result."""
        described = [each.model_dump(mode="json") for each in (self.settings, *self.shops)]
        return sha256(json.dumps(described).encode() + self._census).hexdigest()

    @cached_property
    def residents(self) -> Residents:
        return Residents(self.households, self.people, self.settings.low_income_below)

    @cached_property
    def routes(self) -> Routes:
        return Routes(self.map.streets, self.residents.points, self.settings.detour_factor)

    @cached_property
    def shop_sets(self) -> list[list[int]]:
        """A household knows the nearest outlet in each set, so it knows a few of each kind.

        That takes one search of the streets for each set, however many outlets there are.
        """
        alike = defaultdict[object, list[int]](list)
        for at, shop in enumerate(self.shops):
            alike[shop.kind, shop.group].append(at)
        return [
            [rows[each] for each in dealt]
            for rows in alike.values()
            for dealt in spread_out([self.shops[at].point for at in rows], OUTLETS_KNOWN)
        ]

    def shop_named(self, name: str) -> int:
        """The position of the outlet with this ID or name."""
        by_id = [at for at, each in enumerate(self.shops) if each.id == name]
        wanted = as_typed(name)
        found = by_id or [at for at, e in enumerate(self.shops) if as_typed(e.title) == wanted]
        if len(found) > 1:
            ids = listed([self.shops[at].id for at in found])
            raise LabError(f"{len(found)} outlets are called {quote(name)}. Use an ID: {ids}.")
        if not found:
            known = dict.fromkeys(each.name or each.id for each in self.shops)
            raise LabError(f"There is no outlet {quote(name)}. {suggest(name, known)}")
        return found[0]

    def require_food(self) -> None:
        if not self.shops:
            raise LabError(f"{self.settings.name} {NO_OUTLET}")
