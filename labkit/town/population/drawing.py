"""Draw whatever is not known of households and people, from shares and the counts of zones."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri, pdtr

from labkit.town.definitions.assumptions import Shares
from labkit.town.definitions.keyed_draws import uniforms
from labkit.town.map.geometry import Floats
from labkit.town.population.arrays import (
    AT_HOME,
    AT_NIGHT,
    BY_DAY,
    DAY_SHIFTS,
    LATE,
    OF_PEOPLE,
    Mask,
    Population,
)
from labkit.town.population.schema import ADULT_AGE, DRIVING_AGE, MAX_SIZE, OLDER_AGE
from labkit.town.population.zone_counts import ZoneCounts


def _or_else(known: Floats, drawn: Floats | Mask) -> Floats:
    return np.where(np.isnan(known), drawn, known)


def _between(low: Floats | int, high: Floats | int, share: Floats) -> Floats:
    return np.asarray(low + np.floor(share * (high - low + 1)))


@dataclass(slots=True)
class _Drawing:
    """Each draw is keyed by the household's ID. Each step fills in a part of ``so_far``."""

    so_far: Population
    shares: Shares
    seed: int
    zones: ZoneCounts | None

    def _for_households(self, purpose: str) -> Floats:
        return uniforms(self.seed, purpose, self.so_far.keys)

    def _for_people(self, purpose: str) -> Floats:
        people = self.so_far
        return uniforms(self.seed, purpose, people.keys[people.household] + people.member)

    def sizes(self) -> Population:
        """One person and a Poisson number of others, with a row for each who is not listed."""
        given = self.so_far
        chances = pdtr(np.arange(MAX_SIZE - 1), self.shares.mean_size - 1)
        drawn = np.fmax(1 + np.searchsorted(chances, self._for_households("size")), given.workers)
        listed = np.diff(given.starts)
        size = np.where(listed, np.fmax(given.size, listed), _or_else(given.size, drawn))
        if self.zones:
            is_free = np.isnan(given.size) & (listed == 0) & ~(given.workers > 1)
            size = np.minimum(self.zones.sizes(size, is_free, self.seed), np.fmax(size, MAX_SIZE))
        household = np.repeat(np.arange(len(size)), size.astype(int))
        rows = (size.cumsum() - size).astype(int)[given.household] + given.member
        columns = {}
        for name in (*OF_PEOPLE, "pace", "listed_row"):
            columns[name] = np.full(len(household), np.nan)
            columns[name][rows] = getattr(given, name)
        return replace(given, size=size, household=household, **columns)  # type: ignore[arg-type]

    def _counted(
        self, group: str, score: Floats, is_free: Mask, members: Floats, usual: Mask
    ) -> Mask:
        """Who is in a group: as its count requires where a zone has one, and elsewhere as usual."""
        if not (self.zones and self.zones.zones.counts(group)):
            return usual
        members = members if self.zones.is_of_people(group) else np.minimum(members, 1)
        chosen = self.zones.lowest(group, score, is_free, members, self.so_far.size, self.seed)
        return np.where(self.zones.covers(group), chosen, usual)

    def _kinds(self) -> tuple[Mask, Mask, Mask]:
        """The older households, those with one adult, and those that a zone counts as such."""
        people, age, size = self.so_far, self.so_far.age, self.so_far.size
        workers, older, alone = (
            np.nan_to_num(people.workers),
            *map(self._for_households, ("older", "alone")),
        )
        is_older = (size <= 2) & (workers == 0) & (older < self.shares.older)
        is_alone, is_counted = alone < self.shares.single_parent, np.zeros(len(size), dtype=bool)
        if self.zones:
            is_free = people.total(~np.isnan(age)) == 0
            has_one = (people.total(age >= DRIVING_AGE) <= 1) & (people.total(age < ADULT_AGE) > 0)
            could = is_free & (size > 1) & (workers <= 1)
            is_alone = self._counted(
                "single_parent", alone, could, size * (could | has_one), is_alone
            )
            is_counted = is_alone & self.zones.covers("single_parent")
            could, last = is_free & ~is_counted, (size > 2) + 2.0 * (workers > 0)
            members = np.where(could, np.minimum(size, 2), people.total(age >= OLDER_AGE))
            is_older = self._counted("older", older + last, could, members, is_older & could)
        return is_older, is_alone, is_counted

    def ages(self) -> Population:
        """First an adult, if there is none. Then a partner or other workers, and then children."""
        people, home, age = self.so_far, self.so_far.household, self.so_far.age.copy()
        workers, is_small = np.nan_to_num(people.workers), people.size <= 2
        eldest = np.zeros(len(workers))
        np.maximum.at(eldest, home, np.nan_to_num(age))

        is_older, is_alone, has_children = self._kinds()
        most = np.where(is_older, 89, np.where(is_small, 64, 52))
        drawn = _between(np.where(is_older, OLDER_AGE, 22), most, self._for_households("age"))
        unknown = np.flatnonzero(np.isnan(age) & (eldest < ADULT_AGE)[home])
        heads = unknown[np.diff(home[unknown], prepend=-1) > 0]
        age[heads] = eldest[home[heads]] = drawn[home[heads]]

        is_partner = (people.member == 1) & ((eldest >= OLDER_AGE) | ~is_alone)[home]
        share, eldest = self._for_people("years"), eldest[home]
        adult = np.maximum(DRIVING_AGE, eldest - _between(0, 5, share))
        if self.zones and self.zones.is_of_people("older"):
            adult = np.where(
                is_older[home] & (people.member == 1), np.maximum(adult, OLDER_AGE), adult
            )
        youngest, oldest = (
            np.clip(eldest - 45, 0, ADULT_AGE - 1),
            np.where(has_children, ADULT_AGE - 1, 19),
        )
        child = _between(
            youngest, np.minimum(np.maximum(youngest, eldest - 19), oldest[home]), share
        )
        drawn = np.where(is_partner | (people.member < workers[home]), adult, child)
        return replace(people, age=_or_else(age, drawn))

    def wheelchairs(self) -> Population:
        people, shares = self.so_far, self.shares
        share = np.where(people.age >= OLDER_AGE, shares.older_wheelchair, shares.wheelchair)
        drawn = (people.age >= ADULT_AGE) & (self._for_people("wheelchair") < share)
        return replace(people, wheelchair=_or_else(people.wheelchair, drawn))

    def _who_works(self) -> Mask:
        """Of a given number of workers, those nearest the middle of working life come first."""
        people, is_adult = self.so_far, self.so_far.age >= ADULT_AGE
        is_of_age = (people.age >= DRIVING_AGE) & (people.age < OLDER_AGE)
        works = is_of_age & (self._for_people("works") < self.shares.working)
        lacking = (people.workers - people.total(is_adult & (people.away > 0)))[people.household]
        rows = np.flatnonzero(is_adult & np.isnan(people.away) & ~np.isnan(lacking))
        rows = rows[np.lexsort((abs(people.age[rows] - 40), people.household[rows]))]
        homes = people.household[rows]
        works[rows] = np.arange(len(rows)) - np.searchsorted(homes, homes) < lacking[rows]
        return np.asarray(works)

    def work(self) -> Population:
        people, shares = self.so_far, self.shares
        shift = np.where(people.age >= DRIVING_AGE, self._for_people("shift"), 1)
        drawn = np.select(
            [
                ~self._who_works(),
                shift < shares.night_shift,
                shift < shares.night_shift + shares.late_shift,
            ],
            [AT_HOME, AT_NIGHT, LATE],
            BY_DAY + _between(0, len(DAY_SHIFTS) - 1, self._for_people("hours")),
        )
        away = _or_else(people.away, drawn)
        return replace(
            people, away=away, workers=people.total((away > 0) & (people.age >= ADULT_AGE))
        )

    def means(self) -> Population:
        """Income and vehicles. The poorer a household is, the likelier it is to have no car."""
        given, shares = self.so_far, self.shares
        standing, is_known = ndtri(self._for_households("income")), ~np.isnan(given.income)
        usual = shares.median_income * np.sqrt(given.size)
        usual *= np.where(given.is_flat, shares.income_in_flats, 1)
        drawn = np.round(usual * np.exp(shares.income_spread * standing), -2)
        for_one = (given.income / np.sqrt(given.size))[is_known]
        order = np.flatnonzero(is_known)[np.lexsort((standing[is_known], for_one))]
        standing[order] = ndtri((np.arange(len(order)) + ndtr(standing[order])) / len(order))

        link, own = shares.income_and_cars, ndtri(self._for_households("cars"))
        carless = np.where(given.is_flat, shares.carless_in_flats, shares.carless_in_houses)
        means, income = link * standing + np.sqrt(1 - link**2) * own, _or_else(given.income, drawn)
        has_car = ndtr(means) >= carless
        if self.zones:
            income, is_free = (
                self.zones.incomes(income, ~is_known, given.size, self.seed),
                np.isnan(given.cars),
            )
            score, members = means - ndtri(carless.clip(0.01, 0.99)), given.size * ~(given.cars > 0)
            has_car = ~self._counted("carless", score, is_free, members, ~has_car)
        return replace(
            given,
            income=income,
            cars=_or_else(given.cars, has_car),
            bicycles=_or_else(given.bicycles, self._for_households("bicycles") < shares.bicycle),
        )


def drawn(
    given: Population, shares: Shares, seed: int, zones: ZoneCounts | None = None
) -> Population:
    """With nothing unknown but people's paces."""
    drawing = _Drawing(given, shares, seed, zones)
    for step in (drawing.sizes, drawing.ages, drawing.wheelchairs, drawing.work, drawing.means):
        drawing.so_far = step()
    return drawing.so_far
