"""What one measure comes to in one arm or between two, as numbers and in words."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from labkit.core.table import Table
from labkit.core.units import format_number, listed
from labkit.experiments.model import Measure
from labkit.experiments.statistics import (
    Interval,
    Sample,
    Verdict,
    difference_interval,
    level_interval,
    unseen_share,
    verdict_of,
)

UNCONFIRMED_MARK = "?"

Show = Callable[[float], str]


def _between(interval: Interval, show: Show) -> str:
    """A unit that both ends share is said once."""
    first, last = map(show, interval)
    return f"{first.removesuffix(' ' + last.partition(' ')[2])} to {last}"


@dataclass(frozen=True, slots=True)
class Level:
    """One arm's mean."""

    sample: Sample
    interval: Interval

    @classmethod
    def of(cls, sample: Sample, *, is_exact: bool = False) -> "Level":
        return cls(
            sample, Interval(sample.mean, sample.mean) if is_exact else level_interval(sample)
        )

    @property
    def row(self) -> tuple[float, float, float]:
        return self.sample.mean, *self.interval

    def spread(self, show: Show = format_number) -> str:
        if self.interval.low == self.interval.high or (
            self.sample.size > 1 and self.sample.is_all_zero
        ):
            return f"the same in all {self.sample.size:,}"
        return _between(self.interval, show) if self.sample.size > 1 else "needs more runs"


@dataclass(frozen=True, slots=True)
class Effect:
    """The difference between two arms. It ``is_exact`` if they are equal, or nothing is random."""

    original: Sample
    changed: Sample
    difference: Sample
    measure: Measure
    is_exact: bool = False
    is_confirmed: bool = True

    def unconfirmed(self) -> "Effect":
        return replace(self, is_confirmed=False)

    @property
    def is_binary(self) -> bool:
        return self.original.is_binary and self.changed.is_binary and not self.is_exact

    @property
    def interval(self) -> Interval:
        if self.is_exact and self.difference.size and not self.difference.deviation:
            return Interval(self.difference.mean, self.difference.mean)
        return difference_interval(self.difference, is_binary=self.is_binary)

    @property
    def is_unseen(self) -> bool:
        """No run differed, which does not show that none could, or by how much."""
        return self.difference.is_all_zero and not self.is_exact

    @property
    def verdict(self) -> Verdict:
        is_bounded = self.is_binary and not self.original.is_all_zero
        if self.is_unseen and not is_bounded:
            return Verdict.UNDECIDED
        return verdict_of(self.interval, self.measure.margin)

    @property
    def has_direction(self) -> bool:
        return self.verdict in (Verdict.HIGHER, Verdict.LOWER)

    @property
    def row(self) -> tuple[float, float, float, float, float, str]:
        means = (self.original.mean, self.changed.mean, self.difference.mean)
        return *means, *self.interval, self.verdict.value

    @property
    def trend(self) -> str:
        """What stands between the changed mean and the original one in a sentence."""
        return {Verdict.HIGHER: "up from", Verdict.LOWER: "down from"}.get(self.verdict, "against")

    def judgement(self, *, as_better_or_worse: bool = False) -> str:
        word: str = self.verdict
        if self.has_direction and as_better_or_worse and self.measure.better:
            word = "better" if self.verdict == self.measure.better else "worse"
        return word + UNCONFIRMED_MARK * (self.has_direction and not self.is_confirmed)

    def spread(self, show: Show = format_number) -> str:
        """The interval, or what to say in place of a point, which would claim certainty."""
        runs = self.difference.size
        if runs < 2 and not self.is_exact:
            return "needs more runs"
        if self.difference.is_all_zero:
            bound = f"; up to {100 * unseen_share(runs):.2g}% could differ" * self.is_unseen
            return f"none seen in {runs:,} runs{bound}"
        interval = self.interval
        return (
            f"the same in all {runs:,}"
            if interval.low == interval.high
            else _between(interval, show)
        )


def caveats(samples: Mapping[str, Sample], runs: int) -> Iterator[str]:
    """What to bear in mind about the intervals of these samples, by measure."""
    if skewed := [name for name, each in samples.items() if each.is_too_skewed]:
        yield (
            f"A few extreme runs dominate {listed(skewed)}. The interval is widened for this skew, "
            "but may still be too narrow. Add runs."
        )
    for name, sample in samples.items():
        if (dropped := runs - sample.size) > 0:
            yield f"{name} has no value in {dropped:,} of {runs:,} runs, which are left out of it."


def sameness_note(subject: str, samples: Iterable[Sample]) -> Iterator[str]:
    """For values that never varied, in a model that is not known to be without randomness."""
    sizes = [0 if each.deviation else each.size for each in samples]
    if (runs := min(sizes, default=0)) > 1:
        yield (
            f"{subject} was the same in all {runs:,} runs. Something that happens in up to "
            f"{100 * unseen_share(runs):.2g}% of runs could have been missed, or a fixed seed may "
            "be at work. Add runs, or say adapt(model, deterministic=True)."
        )


def unconfirmed_note(effects: Iterable[Effect]) -> Iterator[str]:
    if any(each.has_direction and not each.is_confirmed for each in effects):
        yield (
            f"A verdict marked {UNCONFIRMED_MARK} could be chance, since several measures were "
            "compared: it does not survive Holm's correction. Add runs to settle it."
        )


def effects_table(
    header: tuple[str, str],
    effects: Mapping[str, Effect],
    shows: Callable[[str], tuple[Show, Show]],
) -> Table:
    """For a screen. ``shows`` gives, for a measure, how to write a mean and how a difference."""
    rows = []
    for name, each in effects.items():
        show, show_difference = shows(name)
        means = (show(each.original.mean), show(each.changed.mean))
        words = (each.spread(show_difference), each.judgement(as_better_or_worse=True))
        rows.append((each.measure.label or name, *means, *words))
    notes = list(unconfirmed_note(effects.values()))
    return Table((*header, "Changed", "Difference", "Verdict"), rows, notes)
