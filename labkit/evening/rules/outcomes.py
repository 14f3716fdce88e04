"""The results of an evening so far, for each resident and in total."""

from dataclasses import dataclass

from labkit.evening.rules.ledger import Purpose
from labkit.evening.rules.state import (
    COOK,
    COURTYARD,
    EAT,
    QUEUE,
    REST,
    SHIFT,
    SHOP,
    WAIT,
    WALK,
    WORK,
    Activity,
    Evening,
    Person,
    Span,
)


@dataclass(frozen=True, slots=True)
class Outcome:
    """One resident's evening. The seven kinds of minute add up to the time that has passed."""

    id: str
    name: str
    household: int
    reached: bool
    fed: bool
    fed_at: int | None
    courtyard_minutes: int
    work_minutes: int
    travel_minutes: int
    queue_minutes: int
    labour_minutes: int
    food_minutes: int
    other_minutes: int
    food_spending_cents: int
    shift_wages_cents: int


@dataclass(frozen=True, slots=True)
class Totals:
    residents: int
    reached: int
    fed: int
    construction_cents: int
    opening_stock_cents: int
    net_operating_cents: int
    food_spending_cents: int
    travel_minutes: int
    queue_minutes: int
    labour_minutes: int
    courtyard_minutes: int
    energy_kwh: float
    water_litres: float
    waste_kg: float


def timeline(evening: Evening, person: Person) -> list[Span]:
    """How somebody has spent their time until now, one activity after another."""
    spans: list[Span] = []
    for span in (*person.past, Span(person.activity, person.since, evening.now, person.place)):
        if spans and (spans[-1].activity, spans[-1].place) == (span.activity, span.place):
            spans[-1] = Span(span.activity, spans[-1].start, span.end, span.place)
        elif span.end > span.start:
            spans.append(span)
    return spans


def courtyard_minutes(evening: Evening, person: Person) -> int:
    """Minutes in the courtyard after dinner, counted only while the gathering lasts."""
    if person.activity is COURTYARD:
        return person.courtyard_minutes + evening.minutes_of_gathering(person.since, evening.now)
    return person.courtyard_minutes


def _minutes(evening: Evening, person: Person) -> dict[Activity, int]:
    minutes = person.minutes.copy()
    minutes[person.activity] += evening.now - person.since
    return minutes


def outcomes_of(evening: Evening) -> list[Outcome]:
    """Each resident's outcome, in the order of the roster."""
    return [_outcome(evening, person) for person in evening.people]


def _outcome(evening: Evening, person: Person) -> Outcome:
    resident, courtyard = person.resident, courtyard_minutes(evening, person)
    minutes = _minutes(evening, person)
    idle = minutes[WAIT] + minutes[REST] + minutes[COURTYARD]
    return Outcome(
        id=resident.id,
        name=resident.name,
        household=resident.household,
        reached=courtyard >= evening.scenario.courtyard.goal_minutes,
        fed=person.fed_at is not None,
        fed_at=person.fed_at,
        courtyard_minutes=courtyard,
        work_minutes=minutes[WORK],
        travel_minutes=minutes[WALK],
        queue_minutes=minutes[QUEUE],
        labour_minutes=minutes[COOK] + minutes[SHIFT],
        food_minutes=minutes[SHOP] + minutes[EAT],
        other_minutes=idle - courtyard,
        food_spending_cents=person.spent_cents,
        shift_wages_cents=person.earned_cents,
    )


def totals_of(evening: Evening) -> Totals:
    goal, cents = evening.scenario.courtyard.goal_minutes, evening.ledger.paid_for
    reached = fed = travel = queueing = labour = courtyard = 0
    for person in evening.people:
        minutes, own = person.minutes, person.courtyard_minutes
        if person.activity is not REST:  # include the activity that is still in progress
            minutes, own = _minutes(evening, person), courtyard_minutes(evening, person)
        reached += own >= goal
        fed += person.fed_at is not None
        travel += minutes[WALK]
        queueing += minutes[QUEUE]
        labour += minutes[COOK] + minutes[SHIFT]
        courtyard += own
    running = cents[Purpose.SHIFT_WAGES] + cents[Purpose.UTILITIES] + cents[Purpose.COLLECTION]
    return Totals(
        residents=len(evening.people),
        reached=reached,
        fed=fed,
        construction_cents=cents[Purpose.CONSTRUCTION] + cents[Purpose.OPENING_STOCK],
        opening_stock_cents=cents[Purpose.OPENING_STOCK],
        net_operating_cents=running - evening.ledger.local_sales_cents,
        food_spending_cents=cents[Purpose.FOOD],
        travel_minutes=travel,
        queue_minutes=queueing,
        labour_minutes=labour,
        courtyard_minutes=courtyard,
        energy_kwh=evening.supplies.power_wh / 1000,
        water_litres=evening.supplies.water_ml / 1000,
        waste_kg=evening.supplies.waste_g / 1000,
    )
