"""Why a proposal changes one household's week."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from labkit.core.luck import Luck
from labkit.core.units import counted, listed, money
from labkit.town.definitions.proposal import NOTHING, Proposal
from labkit.town.place import Place
from labkit.town.report.story import introduction, week_of
from labkit.town.report.wording import group_title
from labkit.town.rules.changes import opened
from labkit.town.rules.layout import Layout
from labkit.town.rules.measures import BURDEN, MISSED, household_outcomes
from labkit.town.rules.state import Kind

RUNS_TO_FIND_A_TYPICAL_ONE = 12
_USES = (Kind.SHOPPED, Kind.ATE_OUT, Kind.SOLD_OUT, Kind.GAVE_UP, Kind.FULLY_BOOKED, Kind.WAITED)

LayOut = Callable[[Proposal], Layout]


@dataclass(frozen=True, slots=True, repr=False)
class Why:
    """One run of a household's week, without and with the proposal, and what changed it."""

    household: str
    run: int
    answer: str
    causes: list[str]
    original: list[str]
    changed: list[str]

    def __repr__(self) -> str:
        weeks = ["Today", *self.original, "", "With the proposal", *self.changed]
        return "\n".join([self.answer, "", *weeks])

    def _repr_html_(self) -> str:
        style = "white-space: pre-wrap; word-break: normal"
        return f'<pre class="mathjax_ignore" style="{style}">{escape(repr(self))}</pre>'


def parts_of(place: Place, proposal: Proposal) -> Iterator[tuple[str, Proposal]]:
    """Each part in words, and as a proposal by itself."""

    def title(outlet: str) -> str:
        return place.shops[place.shop_named(outlet)].title

    for number, each in enumerate(proposal.open, 1):
        if each.service != NOTHING:
            which = f" (number {number})" * (len(proposal.open) > 1)
            yield f"opening {opened(each, number).title}{which}", Proposal(open=(each,))
    for change in proposal.change:
        yield f"changing {title(change.outlet)}", Proposal(change=(change,))
    for closure in proposal.close:
        yield f"closing {title(closure.outlet)}", Proposal(close=(closure,))
    for voucher in proposal.voucher:
        yield f"the voucher for “{group_title(voucher.group)}”", Proposal(voucher=(voucher,))


def _outcomes(layout: Layout, luck: Luck, row: int) -> dict[str, float]:
    found = household_outcomes(layout, layout.play(luck))
    return {name: float(column[row]) for name, column in found.items()}


def typical_run(
    old: Layout, new: Layout, row: int, lucks: list[Luck], usual: dict[str, float]
) -> Luck:
    """Of the runs that differ, the nearest to the mean change in dinners, and then in burden."""

    def distance(luck: Luck) -> list[float]:
        before, after = _outcomes(old, luck, row), _outcomes(new, luck, row)
        gaps = (abs(after[name] - before[name] - usual[name]) for name in (MISSED, BURDEN))
        return [before == after, *gaps]

    return min(lucks, key=distance)


def _is_touched(layout: Layout, week: Any, row: int, outlets: set[int]) -> bool:  # noqa: ANN401
    visits = week.events[np.isin(week.events["kind"], _USES)]
    visited = week.options["outlet"][visits["option"]]
    return bool(layout.changes.voucher_cents[row] or outlets.intersection(visited.tolist()))


def _summary(outcomes: dict[str, float], currency: str) -> str:
    return (
        f"In all: {counted(int(outcomes[MISSED]), 'missed dinner')}, "
        f"{money(round(outcomes['spending_cents']), currency)} and "
        f"{outcomes['food_minutes']:,.0f} min for the food that was eaten."
    )


def explain(
    place: Place, lay_out: LayOut, proposal: Proposal, row: int, luck: Luck, verdict: str
) -> Why:
    """A part is a cause if the household's week differs with that part alone."""
    layouts = lay_out(Proposal()), lay_out(proposal)
    weeks = [each.play(luck, [row]) for each in layouts]
    before, after = outcomes = [_outcomes(each, luck, row) for each in layouts]
    parts = parts_of(place, proposal) if before != after else iter(())
    causes = [name for name, part in parts if _outcomes(lay_out(part), luck, row) != before]
    changes = layouts[1].changes
    touched = {*changes.changed, *changes.closed, *range(len(place.shops), len(changes.outlets))}
    if before == after:
        reason = "the proposal makes no difference to it."
    else:
        reason = f"the difference comes from {listed(causes or ['the parts together'])}."
        if not any(_is_touched(*each, row, touched) for each in zip(layouts, weeks, strict=True)):
            reason += " It visits no changed outlet, but shares a queue or counts on one."
    original, changed = (
        [*week_of(layout, week, row), _summary(totals, place.settings.currency)]
        for layout, week, totals in zip(layouts, weeks, outcomes, strict=True)
    )
    answer = f"{introduction(place, row)} {verdict} In run {luck.run}, {reason}"
    return Why(place.households["id"][row], luck.run, answer, causes, original, changed)
