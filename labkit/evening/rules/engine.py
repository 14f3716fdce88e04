"""Time: jump from one thing on the agenda to the next."""

from heapq import heappop

from labkit.evening.events import Kind
from labkit.evening.hours import END
from labkit.evening.ledger import EMPLOYERS, Purpose
from labkit.evening.rules.acts import begin, pay, record
from labkit.evening.rules.choosing import carry_on
from labkit.evening.rules.cooking import collect_waste, dish_up
from labkit.evening.rules.serving import admit, leave
from labkit.evening.rules.shifts import end_shift
from labkit.evening.state import Activity, Evening, Person, Turn


def run_until(evening: Evening, minute: int) -> None:
    """Play everything up to and including ``minute``. At 22:00 things end, but none begins."""
    agenda = evening.agenda
    while agenda and agenda[0][0] <= minute:
        evening.now, turn, index = heappop(agenda)
        if turn is Turn.COLLECTION:
            collect_waste(evening)
        elif turn is Turn.OUTLET:
            if evening.now < END:
                admit(evening, evening.outlets[index])
        elif (person := evening.by_rank[index]).until == evening.now:  # else woken since
            finish(evening, person)
            if evening.now < END:
                carry_on(evening, person)
            else:
                begin(evening, person, Activity.REST, None)
    evening.now = minute


def finish(evening: Evening, person: Person) -> None:
    """Bring about what an activity was for."""
    match person.activity:
        case Activity.WORK:
            cents = evening.scenario.wages.day_cents
            pay(evening, EMPLOYERS, person.household.account, cents, Purpose.OUTSIDE_WAGES, person)
            record(evening, person, Kind.LEFT_WORK, cents=cents)
        case Activity.COOK:
            dish_up(evening, person)
        case Activity.EAT:
            person.fed_at = evening.now
            record(evening, person, Kind.FED)
        case Activity.SHIFT if person.shift:
            end_shift(evening, person, person.shift)
    if person.outlet and person.activity in (Activity.EAT, Activity.SHOP):
        leave(evening, person, person.outlet)
