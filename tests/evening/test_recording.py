"""A recording must tell of each minute what the evening itself says when it is stopped there."""

import pytest

from labkit.evening import Design, Resident, Roster, compare
from labkit.evening.comparison import runs_of
from labkit.evening.recording import MINUTES, Recording
from labkit.evening.rules.ledger import SHARED_FUNDS
from labkit.evening.rules.outcomes import courtyard_minutes
from labkit.evening.rules.run import Run
from labkit.evening.rules.state import Activity

DESIGNS = [
    Design(),
    Design(footpath=True, late_hours=True, services={1: "evening:kitchen"}),
    Design(services={2: "grocery_pickup:locker"}),
]


@pytest.mark.parametrize("run", [None, 3])
@pytest.mark.parametrize("design", DESIGNS, ids=["original", "kitchen", "lockers"])
def test_it_agrees_with_the_evening_in_every_minute(design, run):
    setup = runs_of(compare(design))[1].setup.replace(run=run)
    recording, live, carried = Recording(setup), Run(setup), 0
    people = recording.run.evening.people
    stretches = [list(recording.stretches(each)) for each in people]
    gathered = [recording.courtyard_minutes(each) for each in people]
    for at, minute in list(enumerate(MINUTES))[1:]:
        live.seek(minute)
        assert (recording.fed[at], recording.reached[at]) == (live.totals.fed, live.totals.reached)
        assert recording.funds_cents[at] == live.evening.ledger.balances[SHARED_FUNDS]
        for person, own, minutes in zip(live.evening.people, stretches, gathered, strict=True):
            (now,) = (each for each in own if each.start <= minute < each.end)
            assert (now.activity, now.place.node) == (person.activity, person.place.node)
            assert minutes[at] == courtyard_minutes(live.evening, person)
            if person.activity is Activity.WALK:
                assert (now.came_from.node, now.end) == (person.came_from.node, person.until)
                assert now.is_carrying == person.carrying
                carried += person.carrying
    assert carried


def test_somebody_who_sets_off_in_the_first_minute_comes_from_home():
    residents = Roster(residents=[Resident(id="a", name="A", household=1)])
    recording = Recording(runs_of(compare(Design(), residents=residents))[1].setup)
    first = next(recording.stretches(recording.run.evening.people[0]))
    assert (first.start, first.came_from.name, first.place.name) == (960, "home", "Corner Grocer")
