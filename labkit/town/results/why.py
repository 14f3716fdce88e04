"""Why a proposal changes one household's week."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from html import escape
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from labkit.core.luck import Luck
from labkit.core.printable import printable
from labkit.core.units import counted, listed, money
from labkit.town.data import TownData
from labkit.town.definitions.proposal import NOTHING, Proposal
from labkit.town.model import TODAY, week_in
from labkit.town.results.story import introduction, week_of
from labkit.town.results.wording import NEGLIGIBLE_CENTS, group_title
from labkit.town.rules.changes import opened
from labkit.town.rules.inputs import Inputs
from labkit.town.rules.measures import BURDEN, MISSED, household_outcomes
from labkit.town.rules.playing import play
from labkit.town.rules.state import DAYS, WARM_UP_DAYS, Kind
from labkit.town.travel.networks import Mode

RUNS_TO_FIND_A_TYPICAL_ONE = 24
_USES = (Kind.SHOPPED, Kind.ATE_OUT, Kind.SOLD_OUT, Kind.GAVE_UP, Kind.FULLY_BOOKED, Kind.WAITED)

InputsOf = Callable[[Proposal], Inputs]


@dataclass(frozen=True, slots=True, repr=False)
class Why:
    """One run of a household's week, without and with the proposal, and what changed it."""

    household: str
    run: int
    answer: str
    causes: list[str]
    original: list[str]
    changed: list[str]
    world: int | None = None  # a row of the comparison's worlds
    who: str = ""  # the first sentence of the answer: who lives there in that world

    def __repr__(self) -> str:
        weeks = ["Today", *self.original, "", "With the proposal", *self.changed]
        return printable("\n".join([self.answer, "", *weeks]))

    def _repr_html_(self) -> str:
        style = "white-space: pre-wrap; word-break: normal"
        return f'<pre class="mathjax_ignore" style="{style}">{escape(repr(self))}</pre>'


def parts_of(place: TownData, proposal: Proposal) -> Iterator[tuple[str, Proposal]]:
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
    for line in proposal.bus:
        yield f"the new line “{line.name}”", Proposal(bus=(line,))
    for cut in proposal.cut:
        yield f"cutting the route {cut.route}", Proposal(cut=(cut,))


def _own(inputs: Inputs, week: Any, row: int) -> dict[str, float]:  # noqa: ANN401
    return {name: float(column[row]) for name, column in household_outcomes(inputs, week).items()}


def _outcomes(inputs: Inputs, luck: Luck, row: int) -> dict[str, float]:
    return _own(inputs, week_in(inputs, luck), row)


def _sources(week: Any, row: int, outlets: set[int]) -> tuple[int, int, set[int]]:  # noqa: ANN401
    """How often a household ate out and took a bus, and at which of these outlets it shopped."""
    own, meals = (
        week.purchases[week.purchases["row"] == row],
        int(week.households["meals_out"][row]),
    )
    return meals, int((own["mode"] == Mode.BUS).sum()), outlets.intersection(own["outlet"].tolist())


class Setting(NamedTuple):
    """Where a run was made. ``inputs_of`` puts a proposal into its world."""

    inputs_of: InputsOf
    luck: Luck
    world: int | None


def typical_run(
    settings: Iterable[Setting], proposal: Proposal, row: int, usual: dict[str, float]
) -> Setting:
    """The nearest to the mean change in dinners, and then in burden.

    Runs in which the household starts or stops using an outlet of the proposal come first. In the
    others, the cause may lie in the weeks before the one that is told. A household may be affected
    in only a few worlds, so the search goes on past the first runs until it meets one of those.
    """

    def distance(run: Setting) -> list[float]:
        both = [run.inputs_of(each) for each in (TODAY, proposal)]
        weeks = [week_in(each, run.luck) for each in both]
        before, after = (_own(*each, row) for each in zip(both, weeks, strict=True))
        gaps = (abs(after[name] - before[name] - usual[name]) for name in (MISSED, BURDEN))
        sources = [_sources(week, row, both[1].changes.touched) for week in weeks]
        is_plain = before[MISSED] != after[MISSED] or sources[0] != sources[1]
        return [before == after, not is_plain, *gaps]

    is_affected = usual[MISSED] or abs(usual[BURDEN]) > NEGLIGIBLE_CENTS
    runs = ((distance(each), each) for each in settings)
    (is_alike, *_), nearest = min(islice(runs, RUNS_TO_FIND_A_TYPICAL_ONE), key=itemgetter(0))
    if is_affected and is_alike:
        return next((run for (is_alike, *_), run in runs if not is_alike), nearest)
    return nearest


def _last_touched(inputs: Inputs, week: Any, row: int, outlets: set[int]) -> int:  # noqa: ANN401
    """The last day on which it rode a bus or used one of these outlets, or -1."""
    if inputs.voucher_cents[row]:
        return DAYS
    visits = week.events[np.isin(week.events["kind"], _USES)]
    is_touched = (visits["mode"] == Mode.BUS) | np.isin(visits["outlet"], list(outlets))
    return int(visits["day"][is_touched].max(initial=-1))


def _summary(outcomes: dict[str, float], currency: str) -> str:
    return (
        f"In all: {counted(int(outcomes[MISSED]), 'missed dinner')}, "
        f"{money(round(outcomes['spending_cents']), currency)} and "
        f"{outcomes['food_minutes']:,.0f} min for the food that was eaten."
    )


def explain(place: TownData, run: Setting, proposal: Proposal, row: int, verdict: str) -> Why:
    """A part is a cause if the household's week differs with that part alone."""
    inputs_of, luck, world = run
    both = inputs_of(TODAY), inputs_of(proposal)
    weeks = [play(each, luck, [row]) for each in both]
    before, after = outcomes = [_outcomes(each, luck, row) for each in both]
    parts = parts_of(place, proposal) if before != after else iter(())
    causes = [name for name, part in parts if _outcomes(inputs_of(part), luck, row) != before]
    touched = both[1].changes.touched
    if before == after:
        reason = "the proposal makes no difference to it."
    else:
        reason = f"the difference comes from {listed(causes or ['the parts together'])}."
        day = max(_last_touched(*each, row, touched) for each in zip(both, weeks, strict=True))
        if day < 0:
            reason += " It visits no changed outlet, but shares a queue or counts on one."
        elif day < WARM_UP_DAYS:
            reason += " The trips that began it were made in the two weeks before this one."
    original, changed = (
        [*week_of(inputs, week, row), _summary(totals, place.settings.currency)]
        for inputs, week, totals in zip(both, weeks, outcomes, strict=True)
    )
    who = introduction(both[0].world.residents, row, place.settings.currency)
    when = f"In run {luck.run}" if world is None else f"In run {luck.run}, of world {world}"
    answer = f"{who} {verdict} {when}, {reason}"
    return Why(place.households["id"][row], luck.run, answer, causes, original, changed, world, who)
