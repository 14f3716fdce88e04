"""A household's week, in words."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from labkit.core.luck import Luck
from labkit.core.units import counted, listed, money
from labkit.town.definitions.hours import DAYS, time_of_day
from labkit.town.map.networks import Mode
from labkit.town.place import Place
from labkit.town.rules.layout import Layout
from labkit.town.rules.measures import BURDEN, MISSED, household_outcomes
from labkit.town.rules.state import WARM_UP_DAYS, Kind

_HOW = {
    Mode.WALK: "walks",
    Mode.WHEELCHAIR: "goes by wheelchair",
    Mode.BICYCLE: "cycles",
    Mode.CAR: "drives",
}
_REASONS = {
    Kind.NO_MONEY: "no money",
    Kind.NOTHING_OPEN: "nothing is open while an adult is free",
    Kind.TOO_FAR: "too far to bring enough food home",
    Kind.TURNED_AWAY: "turned away",
}


def introduction(place: Place, row: int) -> str:
    household = place.households.row(row, named=True)
    members = [
        str(age) + " (wheelchair)" * wheelchair + f" (away {away})" * bool(away)
        for age, wheelchair, away in place.people.filter(household=household["id"])
        .select("age", "wheelchair", "away")
        .iter_rows()
    ]
    vehicles = ["a car"] * (household["cars"] > 0) + ["a bicycle"] * (household["bicycles"] > 0)
    income = money(round(household["income"]) * 100, place.settings.currency).removesuffix(".00")
    return (
        f"Household {household['id']}: aged {listed(members)}, with "
        f"{listed(vehicles or ['no car'])} and {income} a year."
    )


def _errand(layout: Layout, week: Any, row: int, event: Any) -> str:  # noqa: ANN401
    option, kind = week.options[event["option"]], Kind(event["kind"])
    outlet, place = layout.changes.outlets[option["outlet"]].title, layout.place
    cents, at = int(event["cents"]), time_of_day(event["minute"])
    price = f"for {money(cents, place.settings.currency)}" if cents else "free"
    if kind is Kind.FULLY_BOOKED:
        return f"{outlet} is fully booked."
    if option["mode"] == Mode.DELIVERY:
        return f"At {at}, {outlet} brings {counted(event['portions'], 'portion')} {price}."
    age = place.residents.adults.filter(pl.col("row") == row)["age"][int(event["adult"])]
    what = {
        Kind.SHOPPED: f"gets {counted(event['portions'], 'portion')} {price}",
        Kind.ATE_OUT: f"gets {counted(event['portions'], 'meal')} {price}",
        Kind.SOLD_OUT: "finds too little left",
        Kind.GAVE_UP: "gives up in the queue",
    }[kind]
    trip = f"{_HOW[option['mode']]} {max(1, round(option['minutes']))} min to {outlet}"
    return f"The {age}-year-old {trip}, and at {at} {what}."


def _beginning(earlier: Any, currency: str) -> str:  # noqa: ANN401
    """The weeks before can leave a household better or worse off than this one shows."""

    def total(field: str, *kinds: Kind) -> int:
        return int(earlier[field][np.isin(earlier["kind"], kinds)].sum())

    portions = total("portions", Kind.BEGAN, Kind.SHOPPED) - total("portions", Kind.COOKED)
    cents = total("cents", Kind.BEGAN, Kind.PAID) - total("cents", Kind.SHOPPED, Kind.ATE_OUT)
    return f"It begins with {counted(portions, 'portion')} and {money(cents, currency)}."


def week_of(layout: Layout, week: Any, row: int) -> Iterator[str]:  # noqa: ANN401
    """How the measured week begins, and a line for each day. The household must be watched."""
    own = week.events[week.events["key"] == week.households["key"][row]]
    yield _beginning(own[own["day"] < WARM_UP_DAYS], layout.place.settings.currency)
    for weekday, name in enumerate(DAYS):
        sentences = []
        for event in own[own["day"] == WARM_UP_DAYS + weekday]:
            kind, portions = Kind(event["kind"]), event["portions"]
            if kind is Kind.PAID:
                cents = money(int(event["cents"]), layout.place.settings.currency)
                sentences.append(f"{cents} comes in for dinners.")
            elif kind is Kind.COOKED:
                sentences.append(f"Cooks for {portions}.")
            elif kind in _REASONS:
                sentences.append(f"Misses {counted(portions, 'dinner')}: {_REASONS[kind]}.")
            elif kind is not Kind.WAITED:
                sentences.append(_errand(layout, week, row, event))
        yield f"{name[:3]}  {' '.join(sentences)}"


def town_story(layout: Layout, luck: Luck) -> list[str]:
    """One run, by the week of the household that fares worst in it."""
    outcomes = household_outcomes(layout, layout.play(luck))
    missed = outcomes[MISSED]
    row = int(np.lexsort((outcomes[BURDEN], missed))[-1])
    return [
        f"Dinners missed: {missed.sum():,}, in {counted(int(sum(missed > 0)), 'household')}. "
        "This is the week of the one that fares worst.",
        introduction(layout.place, row),
        *week_of(layout, layout.play(luck, [row]), row),
    ]
