"""The event loop, which jumps from one scheduled entry of the agenda to the next."""

from heapq import heappop

from labkit.evening.definitions.events import Kind
from labkit.evening.definitions.hours import END
from labkit.evening.rules.acts import begin, pay, record
from labkit.evening.rules.choosing import carry_on
from labkit.evening.rules.cooking import collect_waste, dish_up
from labkit.evening.rules.ledger import EMPLOYERS, OUTSIDE_WAGES
from labkit.evening.rules.serving import admit, leave
from labkit.evening.rules.shifts import end_shift
from labkit.evening.rules.state import (
    COOK,
    COURTYARD,
    EAT,
    REST,
    SHIFT,
    SHOP,
    TURNS,
    WAIT,
    WALK,
    WORK,
    Evening,
    Person,
)


def run_until(evening: Evening, minute: int) -> None:
    """Simulate up to and including ``minute``. At 22:00 activities can end, but none begins."""
    agenda, actors, limit = evening.agenda, evening.actors, (minute + 1) * TURNS
    while agenda and agenda[0] < limit:
        entry = heappop(agenda)
        evening.now = now = entry // TURNS
        actor = actors[entry % TURNS]
        if isinstance(actor, Person):
            if actor.until != now:  # a stale entry: the person was woken after it was scheduled
                continue
            if actor.activity is not WALK and actor.activity is not WAIT:
                finish(evening, actor)
            if now < END:
                carry_on(evening, actor)
            else:
                begin(evening, actor, REST, None)
        elif actor is None:
            collect_waste(evening)
        elif actor.queue and now < END:
            admit(evening, actor)
    evening.now = minute


def finish(evening: Evening, person: Person) -> None:
    """Apply the effect of an activity that has just ended."""
    activity = person.activity
    if activity is COURTYARD:
        person.courtyard_minutes += evening.minutes_of_gathering(person.since, evening.now)
    elif activity is WORK:
        cents = evening.scenario.wages.day_cents
        pay(evening, EMPLOYERS, person.household.account, cents, OUTSIDE_WAGES, person)
        if evening.keeps_records:
            record(evening, person, Kind.LEFT_WORK, cents=cents)
    elif activity is EAT or activity is SHOP:
        if activity is EAT:
            person.fed_at = evening.now
            if evening.keeps_records:
                record(evening, person, Kind.FED)
        if person.outlet:
            leave(evening, person, person.outlet)
    elif activity is COOK:
        dish_up(evening, person)
    elif activity is SHIFT and person.shift:
        end_shift(evening, person, person.shift)
