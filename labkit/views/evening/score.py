"""The whole block's evening so far, as timed markup."""

from collections.abc import Iterable

from labkit.core.units import listed, money
from labkit.evening.definitions.hours import START
from labkit.evening.recording import Recording
from labkit.views.kit.controls import tag, wrap
from labkit.views.kit.timed import FOR_EVER, changing, during

MAX_NAMED = 16


def _counts(numbers: Iterable[int]) -> str:
    return changing((f"{each:,}" for each in numbers), START)


def roll_call(recording: Recording) -> str:
    """How many have had their evening and, once the gathering is over, who has missed out."""
    roster, over = recording.run.setup.roster, recording.run.setup.scenario.courtyard.close
    of_all = f" of {len(roster.residents):,}"
    missed = [
        roster.labels[resident.id]
        for resident, minute in zip(roster.residents, recording.reached_at, strict=True)
        if minute is None
    ]
    so_far = wrap("b", [_counts(recording.reached), of_all]) + " have had their evening so far."
    verdict = tag("b", f"{recording.reached[-1]:,}{of_all} get their evening. ") + tag(
        "span",
        f"Missed out, and marked ✕: {listed(missed, MAX_NAMED)}." if missed else "",
        "lab-warning",
    )
    return during(START, over, so_far, "p") + during(over, FOR_EVER, verdict, "p")


def score(original: Recording, trial: Recording) -> str:
    currency = trial.run.setup.scenario.currency

    def figures(each: Recording) -> list[str]:
        funds = changing((money(cents, currency) for cents in each.funds_cents), START)
        return [_counts(each.fed), _counts(each.reached), funds]

    labels = ["Fed", "Get their evening", "Shared funds"]
    rows = list(zip(labels, figures(original), figures(trial), strict=True))
    rows += [
        (f"{each.label}, portions", "", _counts(trial.portions[each.room]))
        for each in trial.run.setup.placed
    ]
    header = wrap("tr", (tag("th", each) for each in ("So far", "Original", "Changed")))
    body = (
        wrap("tr", [tag("td", label), *(wrap("td", [each]) for each in cells)])
        for label, *cells in rows
    )
    return wrap("table", [header, *body])
