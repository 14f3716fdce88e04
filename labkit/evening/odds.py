"""Many matched evenings, told as a sentence and as a table."""

from labkit.core.table import Table
from labkit.evening.measures import MEASURES, Measure
from labkit.evening.setup import Setup
from labkit.experiments.paired import Matched, sameness
from labkit.experiments.statistics import Interval, Verdict

CAVEAT = (
    "Intervals are 95% intervals. They describe the model's luck (when work ends, how long trips "
    "take), not the real world."
)


def _spread(measure: Measure, low: float, high: float, count: int, currency: str) -> str:
    ends = (measure.show_change(end, currency, digits=1) for end in (low, high))
    return sameness(Interval(low, high), count) or " to ".join(ends).replace("same", "0")


def answer(result: Matched, setup: Setup) -> str:
    _, old, new, _, low, high, verdict = result.summary.row(0)
    trend = {Verdict.HIGHER: "up from", Verdict.LOWER: "down from"}.get(verdict, "against")
    spread = _spread(MEASURES[0], low, high, result.count, "")
    text = (
        f"Over {result.count:,} evenings, {new:,.1f} of {len(setup.roster.residents):,} get their "
        f"evening, {trend} {old:,.1f} (difference: {spread})."
    )
    worst = result.individuals.sort("difference", maintain_order=True).row(0, named=True)
    if worst["difference"] < 0:
        return (
            f"{text} {setup.roster.labels[worst['id']]} loses time in {worst['loses']:.0%} "
            f"of them, {-worst['difference']:.0f} minutes on average."
        )
    return f"{text} Nobody loses time on average."


def table(result: Matched, currency: str) -> Table:
    rows = []
    for measure, row in zip(MEASURES, result.summary.iter_rows(), strict=False):
        _, old, new, _, low, high, verdict = row
        if verdict in (Verdict.HIGHER, Verdict.LOWER):
            verdict = "better" if (verdict == Verdict.HIGHER) == measure.more_is_better else "worse"
        means = (measure.show(mean, currency, digits=1) for mean in (old, new))
        rows.append(
            (measure.label, *means, _spread(measure, low, high, result.count, currency), verdict)
        )
    return Table(("Mean", "Original", "Changed", "Difference", "Verdict"), rows)


def residents_table(result: Matched, setup: Setup) -> Table:
    rows = [
        (
            setup.roster.labels[row["id"]],
            f"{row['gains']:.0%}",
            f"{row['loses']:.0%}",
            f"{row['difference']:+.1f}",
        )
        for row in result.individuals.iter_rows(named=True)
    ]
    return Table(("Resident", "Gains in", "Loses in", "Mean minutes"), rows)
