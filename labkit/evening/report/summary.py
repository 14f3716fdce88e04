"""Summarises two finished evenings as a short answer and as tables."""

from labkit.core.table import Table
from labkit.core.units import clock, counted, listed, money
from labkit.evening.report.notes import setup_notes
from labkit.evening.rules.measures import MEASURES, show
from labkit.evening.rules.run import Run

ARMS = ("Original", "Changed")
MAX_NAMED = 3


def gains(before: Run, after: Run) -> dict[str, int]:
    """The courtyard minutes that each resident gains, by ID. A loss is negative."""
    return {
        new.id: new.courtyard_minutes - old.courtyard_minutes
        for old, new in zip(before.outcomes, after.outcomes, strict=True)
    }


def lost_dinners(before: Run, after: Run) -> list[str]:
    """The IDs of those who are fed in the first evening and not in the second."""
    pairs = zip(before.outcomes, after.outcomes, strict=True)
    return [new.id for old, new in pairs if old.fed and not new.fed]


def answer(before: Run, after: Run) -> str:
    """Summarise, as in "23 of 24 get their evening, up from 12. Jules loses 75 minutes."

    If anybody loses their dinner, that is said first.
    """
    old, new, labels = before.totals, after.totals, after.setup.roster.labels
    if new.reached == old.reached:
        trend = "the same as before"
    else:
        trend = f"{'up' if new.reached > old.reached else 'down'} from {old.reached:,}"
    verb = "gets" if new.reached == 1 else "get"
    lost = dict.fromkeys(lost_dinners(before, after))
    still_hungry = [each.id for each in after.outcomes if not each.fed and each.id not in lost]
    sentences = [
        _who([labels[each] for each in lost], "loses their dinner.", "lose their dinner."),
        f"{new.reached:,} of {new.residents:,} {verb} their evening, {trend}.",
        _losses(before, after),
        _who(
            [labels[each] for each in still_hungry],
            "goes without dinner, as before.",
            "go without dinner, as before.",
        ),
        *setup_notes(after.setup),
    ]
    return " ".join(filter(None, sentences))


def _who(names: list[str], singular: str, plural: str) -> str:
    if not names:
        return ""
    subject = listed(names) if len(names) <= MAX_NAMED else f"{len(names):,}"
    return f"{subject} {singular if len(names) == 1 else plural}"


def _losses(before: Run, after: Run) -> str:
    losses = {who: -gain for who, gain in gains(before, after).items() if gain < 0}
    if not losses:
        return "Nobody loses courtyard time."
    most = max(losses.values())
    worst = [after.setup.roster.labels[who] for who, loss in losses.items() if loss == most]
    minutes = counted(most, "minute")
    if len(losses) == 1:
        return f"{worst[0]} loses {minutes}."
    if len(worst) == 1:
        return f"{len(losses):,} lose time; {worst[0]} loses most, {minutes}."
    return f"{len(losses):,} lose time, up to {minutes} each."


def measures_table(before: Run, after: Run, arms: tuple[str, str] = ARMS) -> Table:
    currency = after.setup.scenario.currency
    rows = []
    for name, measure in MEASURES.items():
        old, new = getattr(before.totals, name), getattr(after.totals, name)
        change = "same" if new == old else show(measure, currency, new - old, signed=True)
        rows.append(
            (measure.label, show(measure, currency, old), show(measure, currency, new), change)
        )
    return Table(("Measure", *arms, "Difference"), rows)


def residents_table(before: Run, after: Run, arms: tuple[str, str] = ARMS) -> Table:
    labels, currency = after.setup.roster.labels, after.setup.scenario.currency
    gained = gains(before, after)
    rows = [
        (
            labels[new.id],
            str(old.courtyard_minutes),
            str(new.courtyard_minutes),
            f"{gained[new.id]:+}" if gained[new.id] else "same",
            "no dinner" if new.fed_at is None else clock(new.fed_at),
            money(new.shift_wages_cents, currency) if new.shift_wages_cents else "",
        )
        for old, new in zip(before.outcomes, after.outcomes, strict=True)
    ]
    return Table(("Courtyard minutes", *arms, "Difference", "Fed at", "Shift pay"), rows)
