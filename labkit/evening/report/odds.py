"""Many matched evenings, told as a sentence and as a table."""

from collections import Counter

from labkit.core.table import Table
from labkit.core.units import counted, figure
from labkit.evening.definitions.setup import Setup
from labkit.evening.report.measures import MEASURES, Measure
from labkit.evening.report.notes import setup_notes
from labkit.experiments.paired import Matched, sameness
from labkit.experiments.statistics import Interval, Verdict

CAVEAT = (
    "Intervals are 95% intervals. They describe the model's luck (when work ends, how long trips "
    "take), not the real world."
)


def _spread(measure: Measure, low: float, high: float, count: int, currency: str) -> str:
    ends = (measure.show_change(end, currency, digits=1) for end in (low, high))
    return sameness(Interval(low, high), count) or " to ".join(ends).replace("same", "0")


def lost_dinners(result: Matched) -> Counter[str]:
    """By ID, in how many evenings each is fed as things are, and not with the design."""
    return result._deprived  # noqa: SLF001


def hunger(result: Matched, setup: Setup) -> str:
    if not (lost := lost_dinners(result)):
        return ""
    who, evenings = max(sorted(lost.items()), key=lambda each: each[1])
    name, often = setup.roster.labels[who], f"{evenings:,} of {counted(result.count, 'evening')}"
    if len(lost) == 1:
        return f"{name} loses their dinner in {often}."
    mean = figure(float(f"{lost.total() / result.count:.2g}"))
    return (
        f"{len(lost):,} lose their dinner in some evenings ({mean} an evening on average); "
        f"{name} does in {often}."
    )


def _time_lost(result: Matched, setup: Setup) -> str:
    worst = result.individuals.sort("difference", maintain_order=True).row(0, named=True)
    if worst["difference"] >= 0:
        return "Nobody loses time on average."
    return (
        f"{setup.roster.labels[worst['id']]} loses time in {worst['loses']:.0%} "
        f"of them, {-worst['difference']:.0f} minutes on average."
    )


def answer(result: Matched, setup: Setup) -> str:
    """A lost dinner comes before all else."""
    _, old, new, _, low, high, verdict = result.summary.row(0)
    trend = {Verdict.HIGHER: "up from", Verdict.LOWER: "down from"}.get(verdict, "against")
    spread = _spread(MEASURES[0], low, high, result.count, "")
    reached = (
        f"Over {result.count:,} evenings, {new:,.1f} of {len(setup.roster.residents):,} get their "
        f"evening, {trend} {old:,.1f} (difference: {spread})."
    )
    sentences = (hunger(result, setup), reached, _time_lost(result, setup), *setup_notes(setup))
    return " ".join(filter(None, sentences))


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
    lost = lost_dinners(result)
    rows = [
        (
            setup.roster.labels[row["id"]],
            f"{row['gains']:.0%}",
            f"{row['loses']:.0%}",
            f"{row['difference']:+.1f}",
            *[f"{lost[row['id']]:,}" if lost[row["id"]] else ""] * bool(lost),
        )
        for row in result.individuals.iter_rows(named=True)
    ]
    header = ("Resident", "Gains in", "Loses in", "Mean minutes", *["Dinners lost"] * bool(lost))
    return Table(header, rows)
