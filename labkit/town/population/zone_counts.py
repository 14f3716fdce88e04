"""Make what is drawn about households meet the counts of their zones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from labkit.town.definitions.keyed_draws import uniforms
from labkit.town.map.geometry import Floats, Points
from labkit.town.map.zones import COUNTED, Zones
from labkit.town.population.arrays import Mask
from labkit.town.travel.networks import Rows


@dataclass(frozen=True, eq=False)
class ZoneCounts:
    """``zone`` is each household's row in ``zones``. A last row stands for all other land."""

    zones: Zones
    zone: Rows
    low_income_below: float

    @classmethod
    def of(cls, zones: Zones | None, homes: Points, low_income_below: float) -> Self | None:
        """None unless something is counted."""
        if zones is None or not any(map(zones.counts, COUNTED)):
            return None
        return cls(zones, zones.rows_of(homes), low_income_below)

    @cached_property
    def _columns(self) -> dict[str, Floats]:
        frame = self.zones.frame[:, 3:].cast(pl.Float64)
        return {each.name: np.r_[each.to_numpy(), np.nan] for each in frame}

    def total(self, values: Floats | Mask) -> Floats:
        return np.asarray(np.bincount(self.zone, values, len(self.zones) + 1), dtype=float)

    def covers(self, name: str) -> Mask:
        """The households in whose zone this is counted."""
        return np.asarray(~np.isnan(self._columns[name]))[self.zone]

    def is_of_people(self, group: str) -> bool:
        return bool(np.nanmax(self._columns[f"{group}_of_people"]))

    def wanted(self, name: str, size: Floats) -> Floats:
        """In each zone, before rounding: the people for ``mean_size``, or a group's members."""
        is_of_people = name != "mean_size" and self.is_of_people(name)
        return self._columns[name] * self.total(size if is_of_people else np.ones(len(size)))

    def _target(self, name: str, size: Floats, seed: int) -> Floats:
        """A sample is rounded by chance, or a rare group would be missing from every small zone."""
        chance = uniforms(seed, f"rounding {name}", np.arange(len(self.zones) + 1))
        wanted = self.wanted(name, size).round(6)
        return np.floor(wanted + np.where(self._columns["weight"] > 1, chance, 0.5))

    def lowest(
        self, group: str, score: Floats, is_free: Mask, members: Floats, size: Floats, seed: int
    ) -> Mask:
        """The free households that make up a group's count, by their lowest ``score``.

        ``members`` is what each of those would add to the count, and what each other one does.
        """
        left = self._target(group, size, seed) - self.total(members * ~is_free)
        rows = np.flatnonzero(is_free & self.covers(group))
        rows = rows[np.lexsort((score[rows], self.zone[rows]))]
        zone, before = self.zone[rows], members[rows].cumsum() - members[rows]
        is_chosen = np.zeros(len(score), dtype=bool)
        is_chosen[rows] = (
            before - before[np.searchsorted(zone, zone)] + members[rows] / 2 <= left[zone]
        )
        return is_chosen

    def sizes(self, size: Floats, is_free: Mask, seed: int) -> Floats:
        """Each free household has one person, and the zone's others join them at random."""
        is_free = is_free & self.covers("mean_size")
        size, homes = np.where(is_free, 1.0, size), self.total(is_free).astype(int)
        others = np.nan_to_num(self._target("mean_size", size, seed) - self.total(size))
        zone = np.repeat(np.arange(len(homes)), (others.clip(0) * (homes > 0)).astype(int))
        keys = zone * 2**32 + np.arange(len(zone)) - np.searchsorted(zone, zone)
        joins = (homes.cumsum() - homes)[zone] + uniforms(seed, "joins", keys) * homes[zone]
        rows = np.flatnonzero(is_free)[np.argsort(self.zone[is_free], kind="stable")]
        return np.asarray(size + np.bincount(rows[joins.astype(int)], minlength=len(size)))

    def medians(self, values: Floats) -> Floats:
        order, count = (
            np.lexsort((values, self.zone)),
            np.bincount(self.zone, minlength=len(self.zones) + 1),
        )
        first, ordered = count.cumsum() - count, np.r_[values[order], np.nan]
        middle = (ordered[first + (count - 1) // 2] + ordered[first + count // 2]) / 2
        return np.asarray(np.where(count, middle, np.nan))

    def _towards_the_line(self, for_one: Floats, is_low: Mask, is_free: Mask) -> Floats:
        """The factor for each zone that puts the line of low income just above those chosen."""
        line, count = self.low_income_below, len(self.zones) + 1
        below, above = np.full((2, count), np.nan)
        np.fmax.at(below, self.zone[is_low], for_one[is_low])
        np.fmin.at(above, self.zone[is_free & ~is_low], for_one[is_free & ~is_low])
        at_an_end = np.where(np.isnan(below), np.fmin(above, line), np.fmax(below, line))
        return np.asarray(
            line / np.where(np.isnan(below * above), at_an_end, np.sqrt(below * above)).clip(1)
        )

    def incomes(self, income: Floats, is_free: Mask, size: Floats, seed: int) -> Floats:
        """Scale a zone's drawn incomes to its median, or else to its count of low incomes.

        Those that are then on the wrong side of the line are moved just over it.
        """
        is_drawn = self.total(is_free) > self.total(~is_free)
        factor = self._columns["median_income"] / self.medians(income).clip(1)
        for_one, is_counted = income / np.sqrt(size), is_free & self.covers("low_income")
        members = np.where(self.is_of_people("low_income"), size, 1.0) * (
            is_free | (for_one < self.low_income_below)
        )
        is_low = self.lowest("low_income", for_one, is_free, members, size, seed)
        factor = np.where(
            np.isnan(factor), self._towards_the_line(for_one, is_low, is_counted), factor
        )
        scaled = np.round(income * np.where(is_drawn, factor, 1)[self.zone], -2)
        line = np.ceil(self.low_income_below * np.sqrt(size) / 100) * 100
        sided = np.where(is_low, np.minimum(scaled, line - 100), np.maximum(scaled, line))
        return np.asarray(np.select([is_counted, is_free], [sided, scaled], income))
