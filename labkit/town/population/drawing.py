"""Draw whatever the tables do not say about a household, from the town's shares."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist
from typing import Any

import polars as pl

from labkit.core.luck import Luck
from labkit.core.units import counted, listed
from labkit.town.definitions.assumptions import Shares
from labkit.town.population.schema import ADULT_AGE, DRIVING_AGE, MAX_SIZE, OLDER_AGE, PEOPLE

# Each includes the journey to work and back.
DAY_SHIFTS = ("Mo-Fr 07:00-16:00", "Mo-Fr 08:00-17:30", "Mo-Fr 08:00-18:30")
LATE_SHIFT, NIGHT_SHIFT = "Tu-Sa 13:30-22:30", "Mo-Fr 21:30-06:30"

Row = dict[str, Any]


def _fill(row: Row, name: str, draw: Callable[[], object]) -> None:
    if row[name] is None:
        row[name] = draw()
        row["assumed"] = " ".join(dict.fromkeys([*(row["assumed"] or "").split(), name]))


@dataclass(slots=True)
class _Drawing:
    """Each draw is keyed by the household's ID, so no row depends on another."""

    household: Row
    members: list[Row]
    shares: Shares
    luck: Luck

    def _share(self, *key: str | int) -> float:
        return self.luck.uniform(self.household["id"], *key)

    def _between(self, low: int, high: int, *key: str | int) -> int:
        return low + int(self._share(*key) * (high - low + 1))

    def _size(self) -> int:
        """One person, and a Poisson number of others."""
        mean, left, size = self.shares.mean_size - 1, self._share("size"), 1
        chance = math.exp(-mean)
        while left > chance and size < MAX_SIZE:
            left, chance, size = left - chance, chance * mean / size, size + 1
        return max(size, self.household["workers"] or 0)

    def _age(self, member: int) -> int:
        size, workers = self.household["size"], self.household["workers"] or 0
        ages = (each["age"] for each in self.members if each["age"] is not None)
        if (eldest := max(ages, default=0)) < ADULT_AGE:
            is_older = size <= 2 and not workers and self._share("older") < self.shares.older
            return self._between(*(OLDER_AGE, 89) if is_older else (22, 64 if size <= 2 else 52), 0)
        has_partner = eldest >= OLDER_AGE or self._share("alone") >= self.shares.single_parent
        if member < workers or (member == 1 and has_partner):
            return max(DRIVING_AGE, eldest - self._between(0, 5, member))
        youngest = min(max(0, eldest - 45), ADULT_AGE - 1)
        return self._between(youngest, min(max(youngest, eldest - 19), 19), member)

    def _uses_wheelchair(self, member: int) -> bool:
        age, shares = self.members[member]["age"], self.shares
        share = shares.older_wheelchair if age >= OLDER_AGE else shares.wheelchair
        return bool(age >= ADULT_AGE and self._share("wheelchair", member) < share)

    def _away(self, member: int) -> str:
        age, workers, shares = self.members[member]["age"], self.household["workers"], self.shares
        if workers is None:
            works = DRIVING_AGE <= age < OLDER_AGE and self._share("works", member) < shares.working
        else:
            works = age >= ADULT_AGE and self._workers() < workers
        if not works:
            return ""
        shift = self._share("shift", member) if age >= DRIVING_AGE else 1
        if shift < shares.night_shift + shares.late_shift:
            return NIGHT_SHIFT if shift < shares.night_shift else LATE_SHIFT
        return DAY_SHIFTS[self._between(0, len(DAY_SHIFTS) - 1, "hours", member)]

    def _workers(self) -> int:
        return sum(bool(each["away"]) and each["age"] >= ADULT_AGE for each in self.members)

    def _income(self) -> float:
        shares, spread = self.shares, NormalDist(0, 1).inv_cdf(self._share("income"))
        usual = shares.median_income * math.sqrt(self.household["size"])
        usual *= shares.income_in_flats if self.household["dwelling"] == "flat" else 1
        return round(usual * math.exp(shares.income_spread * spread), -2)

    def _cars(self) -> int:
        is_flat, shares = self.household["dwelling"] == "flat", self.shares
        carless = shares.carless_in_flats if is_flat else shares.carless_in_houses
        return int(self._share("cars") >= carless)

    def complete(self) -> None:
        household, members = self.household, self.members
        if members and (household["size"] or 0) < len(members):
            household["size"] = len(members)
        _fill(household, "size", self._size)
        for _ in range(household["size"] - len(members)):
            members.append(dict.fromkeys(PEOPLE) | {"household": household["id"]})
        for member, person in enumerate(members):
            _fill(person, "age", partial(self._age, member))
        # Of a given number of workers, those nearest the middle of working life come first.
        for member, person in sorted(enumerate(members), key=lambda e: abs(e[1]["age"] - 40)):
            _fill(person, "wheelchair", partial(self._uses_wheelchair, member))
            _fill(person, "away", partial(self._away, member))
        _fill(household, "workers", self._workers)
        _fill(household, "income", self._income)
        _fill(household, "cars", self._cars)
        _fill(household, "bicycles", lambda: int(self._share("bicycles") < self.shares.bicycle))


def completed(
    households: pl.DataFrame, people: pl.DataFrame, shares: Shares, luck: Luck
) -> tuple[pl.DataFrame, pl.DataFrame, list[str]]:
    """Both tables with no gaps, and notes on where they disagreed."""
    members_of, odd = defaultdict[str, list[Row]](list), defaultdict[str, list[str]](list)
    for person in people.select(*PEOPLE).iter_rows(named=True):
        members_of[person["household"]].append(person)
    kept, everybody = [], []
    for household in households.iter_rows(named=True):
        members, size = members_of.pop(household["id"], []), household["size"]
        if size == 0 and not members:
            odd["empty"].append(household["id"])
            continue
        odd["size"] += [household["id"]] * bool(members and size not in (None, len(members)))
        _Drawing(household, members, shares, luck).complete()
        adults = [each for each in members if each["age"] >= ADULT_AGE]
        if not adults:
            odd["children"].append(household["id"])
            continue
        workers = sum(bool(each["away"]) for each in adults)
        odd["workers"] += [household["id"]] * (workers != household["workers"])
        kept.append(household | {"workers": workers})
        everybody += members
    strangers = sum(map(len, members_of.values()))
    frames = pl.DataFrame(kept, households.schema), pl.DataFrame(everybody, PEOPLE)
    return *frames, list(_notes(odd, strangers))


def _notes(odd: Mapping[str, list[str]], strangers: int) -> Iterator[str]:
    reasons = {
        "empty": "Left out, since nobody lives there",
        "children": f"Left out, since nobody there is {ADULT_AGE} or over",
        "size": "The size differs from the people listed, so the larger is used. Correct both",
        "workers": "The number of workers differs from the adults who are away, who decide it",
    }
    for kind, why in reasons.items():
        if ids := odd[kind]:
            yield f"{why}: {counted(len(ids), 'household')} ({listed(ids, 3)})."
    if strangers:
        yield f"Left out, since their household is not listed: {strangers:,} of the people."
