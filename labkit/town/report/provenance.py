"""What a town is made of, and how much of that is assumed."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from labkit.core.units import counted, listed, money
from labkit.town.definitions.assumptions import GUESS, Assumptions
from labkit.town.definitions.outlets import Source
from labkit.town.definitions.services import services
from labkit.town.definitions.settings import Settings
from labkit.town.map.buildings import building_notes
from labkit.town.map.networks import Mode
from labkit.town.map.routes import FURTHEST_OUTLET_METRES
from labkit.town.place import NO_OUTLET, Place
from labkit.town.report.wording import amount

OFF_THE_STREETS_METRES, OFF_THE_MAP_METRES = 150, 1000
ODDLY_CHEAP = 10  # times as cheap as a supermarket, which looks like euros written as cents
LIMITS = (
    "The model is not calibrated to any real place. Intervals describe its luck, not the world. "
    "It knows only dinners, and has no buses, no shopping on the way from work, and no "
    "customers from outside the town."
)
_CELLS = {
    "position": "homes",
    "size": "sizes",
    "income": "incomes",
    "cars": "cars",
    "bicycles": "bicycles",
    "age": "ages",
    "away": "working hours",
    "wheelchair": "wheelchair use",
}


def inputs_frame(place: Place) -> pl.DataFrame:
    """How many values of each input are given, come from the map, or are assumed."""
    rows = []
    for noun, table in (("households", place.households), ("people", place.people)):
        drawn = Counter[str]()
        for marks, count in table["assumed"].drop_nulls().value_counts().iter_rows():
            drawn.update(dict.fromkeys(marks.split(), count))
        names = (
            name for name in _CELLS if name in table or (name, noun) == ("position", "households")
        )
        rows += [(noun, name, table.height - drawn[name], 0, drawn[name]) for name in names]
    for name in ("lat", "hours", "price_cents"):
        known = Counter(each.source for each in place.shops if getattr(each, name) is not None)
        counts = (known[Source.GIVEN], known[Source.MAP], len(place.shops) - known.total())
        if name == "price_cents":  # no map has prices
            counts = (known.total(), 0, counts[2])
        rows.append(("outlets", "position" if name == "lat" else name, *counts))
    changed = len(_changed_assumptions(place))
    rows.append(("assumptions", "value", changed, 0, len(Assumptions.model_fields) - changed))
    return pl.DataFrame(rows, ["table", "input", "given", "map", "assumed"], orient="row")


def _changed_assumptions(place: Place) -> list[str]:
    usual = Assumptions()
    return [name for name, value in place.settings.assumptions if value != getattr(usual, name)]


class Assumed(NamedTuple):
    """One assumption, in words."""

    title: str
    value: str
    range: str
    source: str


def sources_of(place: Place) -> dict[str, Assumed]:
    settings, found = place.settings, {}
    for name, value in settings.assumptions:
        field, ends = Assumptions.model_fields[name], settings.ranges.get(name, ())
        is_money = name.endswith("cents")
        show = partial(amount, currency=settings.currency) if is_money else "{:g}".format
        source = (field.description or "") if value == field.default else "Given."
        found[name] = Assumed(
            field.title or name, show(value), " to ".join(map(show, ends)), source
        )
    return found


def assumed_note(place: Place) -> str:
    whole, parts = [], []
    for table, name, *known, assumed in (
        inputs_frame(place).filter(pl.col("assumed") > 0).iter_rows()
    ):
        total = sum(known) + assumed
        if table == "outlets":
            what = "hours" if name == "hours" else "prices"
            parts.append(f"the {what} of {assumed:,} of {counted(total, 'outlet')}")
        elif table != "assumptions" and assumed == total:
            whole.append(_CELLS[name])
        elif table != "assumptions":
            parts.append(f"{assumed:,} of {total:,} {_CELLS[name]}")
    parts[:0] = [f"all {listed(whole)}"] if whole else []
    changed, fields = _changed_assumptions(place), Assumptions.model_fields
    guesses = sum(
        each.description == GUESS and name not in changed for name, each in fields.items()
    )
    parts.append(f"{guesses} of the rules' {len(fields)} numbers, which are guesses")
    return f"Assumed: {'; '.join(parts)}."


def _outlet_doubts(place: Place) -> Iterator[str]:
    assumptions, currency = place.settings.assumptions, place.settings.currency
    shops = [each.filled for each in place.shops]
    prices = [each.price(assumptions) for each in shops]
    if free := [
        each.title
        for each, cents in zip(shops, prices, strict=True)
        if not cents and each.portions_a_day is None and each.orders_a_day is None
    ]:
        yield (
            f"Free food never runs out at {listed(free, 3)}, so hunger is understated. Give each "
            "its portions a day."
        )
    if odd := [
        f"{each.title} ({money(cents, currency)})"
        for each, cents in zip(shops, prices, strict=True)
        if 0 < cents * ODDLY_CHEAP < assumptions.supermarket_price_cents
        or cents > assumptions.most_price_cents
    ]:
        yield f"Check the price of one person's dinner at {listed(odd, 3)}."


def _crowding_doubt(place: Place) -> Iterator[str]:
    placed = int(place.households["assumed"].str.contains("position").sum())
    if placed > 2 * (homes := int(place.map.buildings["homes"].sum())):
        yield f"{placed:,} households were placed in about {counted(homes, 'home')}."


def _far_outlets(place: Place) -> Iterator[str]:
    points = np.array([each.point for each in place.shops]).reshape(-1, 2)
    metres = place.routes.networks[Mode.WALK].straight_metres(points)
    if far := [
        f"{each.title} ({distance / 1000:,.1f} km)"
        for each, distance in zip(place.shops, metres, strict=True)
        if distance > OFF_THE_MAP_METRES
    ]:
        yield (
            f"Far from the map's streets, and reached in a straight line: {listed(far, 3)}. "
            "Check the positions."
        )


def _currency_doubt(place: Place) -> Iterator[str]:
    currency, changed = place.settings.currency, _changed_assumptions(place)
    left = [name for name in Assumptions.model_fields if "cents" in name and name not in changed]
    if left and currency != Settings.model_fields["currency"].default:
        yield (
            f"The usual prices, costs and incomes are euros, and are not converted to {currency}. "
            "Give your own, among the assumptions and for each service."
        )


def _homes_off_the_streets(place: Place) -> Iterator[tuple[str, bool]]:
    """With whether there are enough of them to put an answer in doubt."""
    metres = place.routes.networks[Mode.WALK].straight_metres(place.residents.points)
    if off := int((metres > OFF_THE_STREETS_METRES).sum()):
        text = (
            f"Over {OFF_THE_STREETS_METRES} m from any street, and joined to the nearest by a "
            f"straight line: {counted(off, 'household')}."
        )
        yield text, off > len(metres) / 100


def doubts(place: Place) -> Iterator[str]:
    """What could make an answer about this town wrong, beyond its assumptions."""
    streets = place.routes.networks[Mode.WALK]
    supermarkets = np.array([each.point for each in place.shops if each.kind == "supermarket"])
    if not place.shops:
        yield f"The town {NO_OUTLET}"
    elif not (streets.straight_metres(supermarkets.reshape(-1, 2)) < FURTHEST_OUTLET_METRES).any():
        near = f" within {FURTHEST_OUTLET_METRES // 1000} km" if len(supermarkets) else ""
        yield (
            f"The town has no supermarket{near}. If people shop beyond the edge of the map, their "
            "hardship is overstated until those shops are added to the outlets."
        )
    yield from _far_outlets(place)
    yield from _outlet_doubts(place)
    yield from _currency_doubt(place)
    yield from _crowding_doubt(place)
    if (used := streets.pieces[1]) > 1:
        yield f"The streets are in {used} large pieces with no way to walk between them."
    yield from (text for text, are_many in _homes_off_the_streets(place) if are_many)


def answer_notes(place: Place) -> list[str]:
    few = (text for text, are_many in _homes_off_the_streets(place) if not are_many)
    return [*doubts(place), *few, *place.notices, assumed_note(place)]


def description(place: Place) -> Iterator[str]:
    """The summary of an import."""
    streets, buildings = place.routes.networks[Mode.WALK], place.map.buildings
    metres = place.map.streets.segments.filter(pl.col("walk") > 0)["metres"].sum()
    homes = buildings.filter(pl.col("homes") > 0)
    yield (
        f"{place.settings.name}: {counted(place.households.height, 'household')} and "
        f"{place.people.height:,} people, on {metres / 1000:,.1f} km of streets and paths."
    )
    if homes.height:
        number = counted(int(homes["homes"].sum()), "home")
        yield f"The map has about {number} in {counted(homes.height, 'building')}."
    yield from building_notes(buildings)
    if kinds := Counter(each.kind for each in place.shops):
        named = [
            counted(count, (services()[kind].name or kind).lower()) for kind, count in kinds.items()
        ]
        yield f"Outlets: {listed(named)}."
    if small := streets.pieces[0] - streets.pieces[1]:
        yield f"Left out, as cut off from the rest: {counted(small, 'small piece')} of street."
    if unknown := [each.title for each in place.shops if each.hours is None]:
        yield f"Usual hours are assumed for {listed(unknown, 5)}. Correct them in outlets.csv."
    if limited := [e.title for e in place.shops if e.group is None and e.filled.group]:
        yield f"Assumed to serve only households with a low income: {listed(limited, 5)}."
    yield from answer_notes(place)
