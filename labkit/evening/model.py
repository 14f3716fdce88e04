"""The evening as a model for the experiment machinery."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from labkit.core.authored import Authored
from labkit.core.errors import LabError
from labkit.core.fields import Text, Whole
from labkit.core.luck import Luck
from labkit.core.shipped import shipped
from labkit.evening.definitions.content import Content
from labkit.evening.definitions.hours import END
from labkit.evening.definitions.service import Service
from labkit.evening.definitions.setup import Setup
from labkit.evening.definitions.variations import varied
from labkit.evening.report.measures import COMMITTED, MEASURES
from labkit.evening.rules.engine import run_until
from labkit.evening.rules.opening import open_evening
from labkit.evening.rules.outcomes import courtyard_minutes, totals_of
from labkit.evening.rules.version import RULES
from labkit.experiments.model import Measure, Model, Observation, Values
from labkit.importing.documents import read_document

OUTCOME, COST = "reached", COMMITTED.key


def observe(setup: Setup, luck: Luck | None) -> Observation:
    """One whole evening, without its records. An individual's number is their courtyard minutes."""
    evening = open_evening(setup, luck, keeps_records=False)
    run_until(evening, END)
    totals = totals_of(evening)
    measures = {each.key: getattr(totals, each.key) for each in MEASURES}
    measures[COST] = setup.budget.total_cents
    people = {each.resident.id: courtyard_minutes(evening, each) for each in evening.people}
    hungry = [each.resident.id for each in evening.people if each.fed_at is None]
    evening.break_cycles()
    return Observation(measures, people, _deprived=hungry)


def _title(services: Mapping[str, Service], base: Setup, changes: Values) -> str:
    setup = varied(services, base, changes)
    placed = tuple(f"services.{room}." for room in setup.design.services)
    details = [
        f"{name.split('.', 2 if name.startswith(placed) else 1)[-1]} {value}"
        for name, value in changes.items()
        if name.startswith((*placed, "scenario."))
    ]
    return setup.title + (f" ({', '.join(details)})" if details else "")


def evening_model(content: Content) -> Model:
    """``content`` gives the services that a variation can name."""
    measures = {
        each.key: Measure(
            unit=each.unit,
            margin=each.margin,
            better="higher" if each.more_is_better else "lower",
            essential=each.key == "fed",
        )
        for each in (*MEASURES, COMMITTED)
    }
    return Model(
        observe,
        parameters=Setup,
        measures=measures,
        vary=partial(varied, content.services),
        title=partial(_title, content.services),
        rules_version=RULES.version,
    )


class Assumption(Authored):
    field: Text
    label: Text
    give_or_take: Whole


class Assumptions(Authored):
    assumptions: tuple[Assumption, ...]


def assumption_ranges(setup: Setup) -> tuple[dict[str, tuple[float, float]], dict[str, str]]:
    """The range of each assumption, narrowed to what this setup allows, and what to call it."""
    path = shipped("content") / "evening" / "assumptions.toml"
    figures, labels = setup.scenario.model_dump(), {"luck": "The evening's own luck"}
    ranges: dict[str, tuple[float, float]] = {}
    for each in Assumptions.from_data(read_document(path), source=str(path)).assumptions:
        if each.field.startswith("footpath") and not setup.design.footpath:
            continue
        for key, shop in setup.scenario.shops.items():
            value: Any = figures
            for step in each.field.split("."):
                value = value[step.format(shop=key)]
            name = f"scenario.{each.field.format(shop=key)}"
            ends = [_furthest(setup, name, value, way * each.give_or_take) for way in (-1, 1)]
            if ends[0] < ends[1]:
                ranges[name], labels[name] = (ends[0], ends[1]), each.label.format(shop=shop.name)
    return ranges, labels


def _furthest(setup: Setup, name: str, value: int, reach: int) -> int:
    for step in (reach, reach // 2):
        try:
            varied({}, setup, {name: value + step})
        except LabError:
            continue
        return value + step
    return value
