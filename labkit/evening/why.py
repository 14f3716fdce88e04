"""Why one resident's two evenings differ, told from the event records."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import zip_longest

from labkit.core.units import clock, counted
from labkit.evening.events import Event, Kind, Reason
from labkit.evening.outcomes import courtyard_minutes
from labkit.evening.run import Run
from labkit.evening.wording import describe_event, describe_rejection

_ROOTS = (Kind.BUILT, Kind.DISCONNECTED)
_ROUTINE = (Kind.SET_OFF, Kind.QUEUED, Kind.LEFT_WORK, Kind.BEGAN_COOKING, Kind.BEGAN_EATING)
_NO_NEWS = (Reason.SLOWER, Reason.ALREADY_TRIED, Reason.AWAITING_SHOPPER)
LONGEST_CHAIN = 8


@dataclass(frozen=True, slots=True)
class Why:
    """Sentences: the outcome, where the evenings part, the chain of causes, and what failed."""

    outcome: str
    parting: list[str]
    causes: list[str]
    failures: list[str]

    @property
    def sections(self) -> dict[str, list[str]]:
        titled = {
            "Where the evenings part": self.parting,
            "What led to it": self.causes,
            "What did not work": self.failures,
        }
        return {title: lines for title, lines in titled.items() if lines}

    def __repr__(self) -> str:
        parts = ("\n  ".join([f"{title}:", *lines]) for title, lines in self.sections.items())
        return "\n".join([self.outcome, *parts])

    def _repr_html_(self) -> str:
        lists = (
            f"<h4>{title}</h4><ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>"
            for title, lines in self.sections.items()
        )
        lead = f"<p><b>{escape(self.outcome)}</b></p>"
        return f'<div class="mathjax_ignore">{lead}{"".join(lists)}</div>'


def _gist(event: Event | None) -> object:
    return event and (
        event.minute,
        event.resident,
        event.kind,
        event.subject,
        event.until,
        event.reason,
    )


def _parting(before: Run, after: Run, who: str) -> tuple[Event | None, Event | None] | None:
    own = (
        [event for event in run.evening.events if event.resident == who] for run in (before, after)
    )
    pairs = zip_longest(next(own), next(own))
    return next((pair for pair in pairs if _gist(pair[0]) != _gist(pair[1])), None)


def _ancestry(run: Run, event: Event | None) -> Iterator[Event]:
    while event:
        yield event
        event = None if event.cause is None else run.evening.events[event.cause]


def _causes(before: Run, after: Run, who: str, seen: set[str]) -> list[Event]:
    """From a change of design to this resident's first different event, or nothing if untraced."""
    old, new = _parting(before, after, who) or (None, None)
    shared = set(map(_gist, before.evening.events))
    chain = []
    for event in _ancestry(after, new):
        if _gist(event) in shared:
            break
        chain.append(event)
    if chain and chain[-1].kind in _ROOTS:
        return chain[::-1]
    # What differs may be something that no longer happens: ask about whoever used to do it.
    for event in (*chain, *_ancestry(before, old)):
        if event.resident and event.resident not in seen and len(seen) < LONGEST_CHAIN:
            seen.add(event.resident)
            if earlier := _causes(before, after, event.resident, seen):
                return earlier + [each for each in chain[::-1] if each not in earlier]
    return []


def explain(before: Run, after: Run, who: str) -> Why:
    labels, currency = after.setup.roster.labels, after.setup.scenario.currency

    def tell(event: Event | None) -> str:
        if event is None:
            return "nothing more happens."
        actor = (
            f"{labels[event.resident]}: "
            if event.resident not in (None, who) and event.resident
            else ""
        )
        return f"{clock(event.minute)} {actor}{describe_event(event, currency)}"

    old, new = (courtyard_minutes(run.evening, run.person(who)) for run in (before, after))
    change = f"{counted(abs(new - old), 'minute')}, from {old} to {new}"
    if new == old:
        outcome = f"{labels[who]} keeps {counted(new, 'courtyard minute')}."
    else:
        outcome = f"{labels[who]} {'gains' if new > old else 'loses'} {change}."
    parting = _parting(before, after, who)
    if parting is None:
        return Why(f"{outcome} Their two evenings are the same.", [], [], [])

    if chain := _causes(before, after, who, {who}):
        steps = [each for each in chain[:-1] if each.kind not in _ROUTINE] + chain[-1:]
        for shop in after.evening.outlets:  # the way to a later shop may be new as well
            if shop.built_event == chain[0].id and shop.footpath_event is not None:
                steps.insert(0, after.evening.events[shop.footpath_event])
        shifts = (each for each in after.evening.events if each.kind is Kind.BEGAN_SHIFT)
        steps += [each for each in shifts if each.resident == who and each.id > chain[-1].id]
        causes = list(map(tell, steps))
        if len(causes) > LONGEST_CHAIN:
            causes[3:-3] = [f"… {len(causes) - 6} more steps …"]
    else:
        causes = [f"The records show no single chain. The design is: {after.setup.title}."]

    failures = []
    for event in after.evening.events:
        if event.resident == who:
            rejected = (each for each in event.rejected if each.reason not in _NO_NEWS)
            failures += [f"{clock(event.minute)} {describe_rejection(each)}" for each in rejected]
            if event.reason:
                failures.append(tell(event))
    return Why(
        outcome, [f"Before: {tell(parting[0])}", f"After: {tell(parting[1])}"], causes, failures
    )
