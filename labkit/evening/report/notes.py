"""Warnings about a scenario or a design that would surprise the reader of an answer."""

from labkit.core.units import clock, counted
from labkit.evening.definitions.scenario import Scenario
from labkit.evening.definitions.setup import Setup


def useless_footpath(scenario: Scenario) -> str | None:
    path, shop = scenario.footpath, scenario.shops[scenario.footpath.shop]
    if path.travel_minutes < shop.travel_minutes:
        return None
    return (
        f"The footpath saves no time: it takes {counted(path.travel_minutes, 'minute')} to "
        f"{shop.name}, and the road takes {shop.travel_minutes}."
    )


def useless_late_hours(scenario: Scenario) -> str | None:
    late, shop = scenario.late_hours, scenario.shops[scenario.late_hours.shop]
    if late.close > shop.close:
        return None
    return (
        f"Later hours are no later: they end at {clock(late.close)}, and {shop.name} is already "
        f"open until {clock(shop.close)}."
    )


def unreachable_goal(scenario: Scenario) -> str | None:
    gathering = scenario.courtyard
    if gathering.goal_minutes <= (length := gathering.close - gathering.open):
        return None
    return (
        f"Nobody can get their evening: it takes {gathering.goal_minutes} minutes, and the "
        f"gathering lasts {length}."
    )


def scenario_notes(scenario: Scenario) -> list[str]:
    checks = (unreachable_goal, useless_footpath, useless_late_hours)
    return [note for check in checks if (note := check(scenario))]


def setup_notes(setup: Setup) -> list[str]:
    """The notes that are relevant to this design."""
    scenario, residents = setup.scenario, len(setup.roster.residents)
    notes = [
        unreachable_goal(scenario),
        useless_footpath(scenario) if setup.design.footpath else "",
    ]
    notes += [
        f"For {residents:,} residents, {each.label} is built {each.size:,} times over: "
        f"{counted(each.places, 'place')} and {counted(each.stock, 'portion')}."
        for each in setup.placed
        if each.size > 1 and setup.design.services[each.room].size is None
    ]
    return [note for note in notes if note]
