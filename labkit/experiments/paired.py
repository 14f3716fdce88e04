"""The result of matched runs: each measure, group and individual, with intervals."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import polars as pl

from labkit.core.errors import LabError, quote, suggest
from labkit.core.luck import Luck
from labkit.core.table import Table
from labkit.core.units import format_number
from labkit.experiments.effects import Effect, caveats, unconfirmed_note
from labkit.experiments.observation import Array, Observation
from labkit.experiments.parameters import are_equal
from labkit.experiments.people import INDIVIDUALS, GroupKey
from labkit.experiments.results import Recorded, frame_of
from labkit.experiments.statistics import Key, Sample, share_interval, survivors_of_holm

ARMS = ("original", "changed")
_SHARES = [f"{side}{end}" for side in ("gains", "loses") for end in ("", "_low", "_high")]


@dataclass(frozen=True, repr=False, eq=False)
class Matched(Recorded):
    """What matched runs have shown so far. Intervals describe the model's luck, not the world."""

    PRESENTER = "labkit.views.explorer.answers.runs:present_matched"
    COLUMNS = (*ARMS, "difference", "low", "high", "verdict")  # type: ignore[assignment]

    @cached_property
    def _is_exact(self) -> bool:
        return self.model.deterministic or are_equal(*self.arms)

    def _effect(self, name: str, samples: tuple[Sample, ...]) -> Effect:
        original, changed, difference = samples
        return Effect(original, changed, difference, self.model.measure(name), self._is_exact)

    def _row(self, name: str, samples: tuple[Sample, ...]) -> tuple[object, ...]:
        return self._effect(name, samples).row

    @cached_property
    def effects(self) -> dict[str, Effect]:
        """By measure, for labkit's own sentences and tables."""
        return self._with_holm({n: self._effect(n, each) for n, each in self._samples.items()})

    @cached_property
    def group_effects(self) -> dict[GroupKey, Effect]:
        """By column, group and outcome. All of them count as one family for Holm's correction."""
        samples = self.group_samples
        return self._with_holm({key: self._effect(key[2], each) for key, each in samples.items()})

    @property
    def followed_outcomes(self) -> list[str]:
        """What ``individuals_in`` takes. An empty name stands for an observation's individuals."""
        return list(self._record.individuals)

    def _with_holm(self, effects: dict[Key, Effect]) -> dict[Key, Effect]:
        kept = {*survivors_of_holm({n: (e.difference, e.is_binary) for n, e in effects.items()})}
        return {
            name: each if name in kept or self.model.deterministic else each.unconfirmed()
            for name, each in effects.items()
        }

    @property
    def confirmed(self) -> list[str]:
        """The measures that are higher or lower even after Holm's correction for their number."""
        return [
            name for name, each in self.effects.items() if each.has_direction and each.is_confirmed
        ]

    @property
    def notes(self) -> list[str]:
        """What the audit found, and what to bear in mind about the intervals."""
        differences = {name: each.difference for name, each in self.effects.items()}
        return [
            *self.findings,
            *caveats(differences, self.count),
            *self._sameness_note(),
            *self._group_notes(),
            *unconfirmed_note(self.effects.values()),
        ]

    @property
    def runs(self) -> pl.DataFrame:
        names, row = self._record.names, pl.int_range(pl.len())
        arm = pl.when(row % 2 == 0).then(pl.lit(ARMS[0])).otherwise(pl.lit(ARMS[1]))
        frame = pl.DataFrame(self._record.values.reshape(-1, len(names)), names, orient="row")
        return frame.fill_nan(None).select((row // 2).alias("run"), arm.alias("arm"), pl.all())

    @property
    def individuals(self) -> pl.DataFrame:
        """Each one's means, and the shares of runs in which they gain and lose, with intervals."""
        outcomes = self._record.individuals
        if not outcomes and not self._record.first.individuals:
            return frame_of(("id", *ARMS, "difference", *_SHARES), [])
        preferred = (INDIVIDUALS, self.model.outcome, *outcomes)
        main = next((each for each in preferred if each in outcomes), None)
        return self.individuals_in(main or INDIVIDUALS)

    def individuals_in(self, outcome: str) -> pl.DataFrame:
        """The same for any outcome of people. A gain is a rise, unless lower is declared better."""
        record = self._record
        if not record.individuals:
            raise LabError(
                "The column id of people is missing, or differs from run to run, so nobody can be "
                "followed. Compare groups instead, with .by(column)."
            )
        if outcome not in record.individuals:
            hint = suggest(outcome, filter(None, record.individuals))
            raise LabError(f"People have no outcome {quote(outcome)}. {hint}")
        ids, rows = record.first.individuals[outcome].ids, []
        for who, (old, new, change) in zip(ids, record.individuals[outcome].samples(), strict=True):
            hits, runs = (
                (change.above, change.below)[:: self.model.measure(outcome).sign],
                change.size,
            )
            shares = ((n / (runs or 1), *share_interval(n, runs)) for n in hits)
            rows.append((who, old.mean, new.mean, change.mean, *chain(*shares)))
        return frame_of(("id", *ARMS, "difference", *_SHARES), rows)

    def individual_effects(self, outcome: str) -> list[Effect]:
        """In the order of ``individuals_in``. All count as one family for Holm's correction."""
        samples = enumerate(self._record.individuals[outcome].samples())
        return [*self._with_holm({at: self._effect(outcome, e) for at, e in samples}).values()]

    def individual_means(self, outcome: str) -> list[Array]:
        """In the same order: the means of each arm, and of their difference."""
        return [each.means for each in self._record.individuals[outcome].sums]

    def replay(self, run: int) -> tuple[Observation, Observation]:
        """Run one pair again, alone."""
        original, changed = (self.model.observe(arm, Luck(self.seed, run)) for arm in self.arms)
        return original, changed

    def _table(self) -> Table:
        rows = [
            (
                self.model.label(name),
                format_number(each.original.mean),
                format_number(each.changed.mean),
                format_number(each.difference.mean, signed=True),
                each.spread(),
                each.judgement(),
            )
            for name, each in self.effects.items()
        ]
        header = (f"{self.count:,} runs", *ARMS, "difference", "95% interval", "verdict")
        return Table(header, rows, self.notes)
