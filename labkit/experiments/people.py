"""One run's people, reduced on the worker to what is summed over runs."""

from dataclasses import dataclass

import numpy as np

from labkit.experiments.observation import ID, Array, Observation

MAX_GROUPS = 1_000
INDIVIDUALS = ""  # the name of the outcome that ``Observation.individuals`` holds

GroupKey = tuple[str, str, str]  # a column, one of its values, and an outcome


@dataclass(frozen=True, slots=True)
class Individuals:
    """One outcome for each ID."""

    ids: tuple[str, ...]
    values: Array

    def in_order_of(self, ids: tuple[str, ...]) -> Array | None:
        """None unless these are the very same individuals, each once."""
        if ids == self.ids:
            return self.values
        position = {who: index for index, who in enumerate(self.ids)}
        is_same = len(ids) == len(self.ids) and position.keys() == set(ids)
        return self.values[[position[who] for who in ids]] if is_same else None


def outcomes_of(seen: Observation) -> dict[str, Array]:
    return {name: each for name, each in (seen.people or {}).items() if each.dtype.kind == "f"}


def individuals_of(seen: Observation) -> dict[str, Individuals]:
    """By outcome. People count as individuals if each has an ID of their own."""
    found = {}
    if seen.individuals:
        values = np.fromiter(seen.individuals.values(), float)
        found[INDIVIDUALS] = Individuals(tuple(seen.individuals), values)
    ids = tuple(seen.people[ID].tolist()) if seen.people and ID in seen.people else ()
    if ids and len(set(ids)) == len(ids):
        found |= {name: Individuals(ids, values) for name, values in outcomes_of(seen).items()}
    return found


def group_means(seen: Observation) -> tuple[dict[GroupKey, float], set[str]]:
    """Each outcome's mean in each group, and the columns with too many values to be groups."""
    outcomes, means, crowded = outcomes_of(seen), {}, set()
    for column, labels in (seen.people or {}).items():
        if column == ID or column in outcomes:
            continue
        groups, member_of = np.unique(labels, return_inverse=True)
        if len(groups) > MAX_GROUPS:
            crowded.add(column)
            continue
        for name, values in outcomes.items():
            is_there = np.isfinite(values)
            counts = np.bincount(member_of, is_there, len(groups))
            totals = np.bincount(member_of, np.where(is_there, values, 0), len(groups))
            for group, total, count in zip(groups.tolist(), totals, counts, strict=True):
                if count:
                    means[column, group, name] = total / count
    return means, crowded
