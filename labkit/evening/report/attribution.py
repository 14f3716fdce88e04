"""Which of a design's ideas decide one resident's evening, found by leaving each of them out."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from labkit.core.errors import LabError
from labkit.core.units import counted, listed
from labkit.evening.definitions.design import Design
from labkit.evening.definitions.ideas import Idea, differences
from labkit.evening.rules.outcomes import courtyard_minutes
from labkit.evening.rules.run import Run


class Welfare(NamedTuple):
    """How an evening went for one resident. A greater value is a better evening."""

    is_fed: bool
    minutes: int

    def __str__(self) -> str:
        return counted(self.minutes, "courtyard minute") if self.is_fed else "no dinner"


def welfare_of(run: Run, who: str) -> Welfare:
    person = run.person(who)
    return Welfare(person.fed_at is not None, courtyard_minutes(run.evening, person))


@dataclass(frozen=True, slots=True)
class Attribution:
    """``causes`` lists the strongest first, and ``without`` is the evening without that idea.

    If no single idea is necessary, the causes are the ideas that have such an effect on their own.
    """

    causes: list[Idea]
    without: Run
    lines: list[str]
    are_needed: bool = False


def _staffed(run: Run) -> Design:
    """Return the design with all workers named, so that leaving out an idea reassigns nobody."""
    design, staff = run.setup.design, {post: each.id for post, each in run.setup.staff.items()}
    services = {room: each.replace(staff=staff.get(room)) for room, each in design.services.items()}
    return design.replace(late_hours_staff=staff.get(None), services=services)


def _one_by_one(ideas: list[Idea], source: Design, target: Design, run: Run) -> dict[Idea, Run]:
    evenings = {}
    for idea in ideas:
        with suppress(LabError):  # half of one design and half of another may not be affordable
            evenings[idea] = run.with_design(idea.copied(source, target))
    return evenings


def name_of(idea: Idea, before: Run, after: Run) -> str:
    old, new = before.setup.design, after.setup.design
    if not idea.is_in(new):
        return f"the removal of {idea.name_in(old)}"
    return f"the change to {idea.name_in(new)}" if idea.is_in(old) else idea.name_in(new)


def attribute(before: Run, after: Run, who: str) -> Attribution:
    old, new = _staffed(before), _staffed(after)
    ideas, was, now = differences(old, new), welfare_of(before, who), welfare_of(after, who)
    if len(ideas) < 2 or was == now:
        return Attribution(ideas, before, [])

    name = partial(name_of, before=before, after=after)
    evenings = _one_by_one(ideas, old, new, after)
    lots = {idea: welfare_of(evening, who) for idea, evening in evenings.items()}
    lines = [
        f"{f'Without {name(idea)}' if idea.is_in(new) else f'With {idea.name_in(old)} as well'}: "
        f"{'no difference' if lot == now else lot}."
        for idea, lot in lots.items()
    ]
    # An idea is a cause if leaving it out moves this resident back towards where they were.
    causes = [idea for idea, lot in lots.items() if lot != now and (lot > now) == (was > now)]
    if causes:
        causes.sort(key=lots.__getitem__, reverse=was > now)
        return Attribution(causes, evenings[causes[0]], lines, are_needed=True)

    alone = {idea: welfare_of(e, who) for idea, e in _one_by_one(ideas, new, old, after).items()}
    enough = [idea for idea, lot in alone.items() if lot != was and (lot > was) == (now > was)]
    if enough:
        each_alone = listed([f"{name(idea)} ({alone[idea]})" for idea in enough])
        lines.append(
            f"No one idea is needed for it. Each of these has such an effect alone: {each_alone}."
        )
    return Attribution(enough, before, lines)
