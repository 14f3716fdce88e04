"""What an evening has come to so far, for each resident and in total."""

from collections import Counter
from dataclasses import dataclass

from labkit.evening.ledger import SHARED_FUNDS, Purpose
from labkit.evening.state import Activity, Evening, Person, Span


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
    gathering = evening.scenario.courtyard
    return sum(
        max(0, min(span.end, gathering.close) - max(span.start, gathering.open))
        for span in timeline(evening, person)
        if span.activity is Activity.COURTYARD
    )


def outcomes_of(evening: Evening) -> list[Outcome]:
    """In roster order."""
    cents: Counter[tuple[str | None, Purpose]] = Counter()
    for transfer in evening.ledger.transfers:
        cents[transfer.resident, transfer.purpose] += transfer.cents
    return [_outcome(evening, person, cents) for person in evening.people]


def _outcome(
    evening: Evening, person: Person, cents: Counter[tuple[str | None, Purpose]]
) -> Outcome:
    resident, courtyard = person.resident, courtyard_minutes(evening, person)
    minutes: Counter[Activity] = Counter()
    for span in timeline(evening, person):
        minutes[span.activity] += span.end - span.start
    idle = minutes[Activity.WAIT] + minutes[Activity.REST] + minutes[Activity.COURTYARD]
    return Outcome(
        id=resident.id,
        name=resident.name,
        household=resident.household,
        reached=courtyard >= evening.scenario.courtyard.goal_minutes,
        fed=person.fed_at is not None,
        fed_at=person.fed_at,
        courtyard_minutes=courtyard,
        work_minutes=minutes[Activity.WORK],
        travel_minutes=minutes[Activity.WALK],
        queue_minutes=minutes[Activity.QUEUE],
        labour_minutes=minutes[Activity.COOK] + minutes[Activity.SHIFT],
        food_minutes=minutes[Activity.SHOP] + minutes[Activity.EAT],
        other_minutes=idle - courtyard,
        food_spending_cents=cents[resident.id, Purpose.FOOD],
        shift_wages_cents=cents[resident.id, Purpose.SHIFT_WAGES],
    )


def totals_of(evening: Evening, outcomes: list[Outcome]) -> Totals:
    cents: Counter[Purpose] = Counter()
    sales_cents = 0
    for transfer in evening.ledger.transfers:
        cents[transfer.purpose] += transfer.cents
        if transfer.purpose is Purpose.FOOD and transfer.payee == SHARED_FUNDS:
            sales_cents += transfer.cents
    running = cents[Purpose.SHIFT_WAGES] + cents[Purpose.UTILITIES] + cents[Purpose.COLLECTION]
    return Totals(
        residents=len(outcomes),
        reached=sum(each.reached for each in outcomes),
        fed=sum(each.fed for each in outcomes),
        construction_cents=cents[Purpose.CONSTRUCTION] + cents[Purpose.OPENING_STOCK],
        opening_stock_cents=cents[Purpose.OPENING_STOCK],
        net_operating_cents=running - sales_cents,
        food_spending_cents=cents[Purpose.FOOD],
        travel_minutes=sum(each.travel_minutes for each in outcomes),
        queue_minutes=sum(each.queue_minutes for each in outcomes),
        labour_minutes=sum(each.labour_minutes for each in outcomes),
        courtyard_minutes=sum(each.courtyard_minutes for each in outcomes),
        energy_kwh=evening.supplies.power_wh / 1000,
        water_litres=evening.supplies.water_ml / 1000,
        waste_kg=evening.supplies.waste_g / 1000,
    )
