"""Record what happens to the households that are watched."""

from labkit.town.rules.compiling import rule
from labkit.town.rules.state import Household, Kind, Week


@rule
def record(
    week: Week, household: Household, kind: Kind, portions: int, cents: int, minutes: float
) -> None:
    if household.is_watched:
        event = week.events[week.today.events]
        week.today.events += 1
        event.key, event.day, event.kind = household.key, week.today.day, kind.value
        event.portions, event.cents, event.minutes = portions, cents, minutes
        event.option, event.adult = household.errand, household.adult
        event.minute = household.arrival
