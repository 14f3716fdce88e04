"""A promise about one measure, checked seed by seed like a test."""

import math
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Self

from pydantic import Field, model_validator

from labkit.core.arguments import look_up
from labkit.core.authored import Authored
from labkit.core.errors import LabError, suggest
from labkit.core.fields import Key, Number, Text, Whole
from labkit.core.luck import Luck
from labkit.core.units import counted, figure
from labkit.experiments.model import Model, describe_failure
from labkit.experiments.statistics import TAIL, Interval, share_interval
from labkit.experiments.subject import Subject
from labkit.experiments.workers.chunks import MAX_RUNS, Listener, run_chunks, spans

# Without a failure in this many, fewer than one run in a thousand fails (the rule of three).
RUNS_FOR_ALWAYS = 3_000
MAX_FAILURES_KEPT = 50


class Standing(StrEnum):
    KEPT = "kept"
    BROKEN = "broken"
    UNDECIDED = "undecided"


class Terms(Authored):
    name: Text = Field(min_length=1, description="What must stay true, in your own words.")
    measure: Key = Field(description="One of the model's measures.")
    at_most: Number | None = None
    at_least: Number | None = None
    share: Number = Field(default=1, gt=0, le=1, description="Of runs, such as 0.9.")
    runs: Whole = Field(default=RUNS_FOR_ALWAYS, ge=1, le=MAX_RUNS)
    seed: Whole = Field(default=0, description="Of the first run. Each run takes the next.")

    @model_validator(mode="after")
    def _has_a_bound(self) -> Self:
        if self.at_most is None and self.at_least is None:
            raise ValueError("promises nothing; give at_most or at_least")
        if self.at_most is not None and self.at_least is not None and self.at_least > self.at_most:
            raise ValueError("at_least is above at_most, so no run could keep it")
        return self

    @property
    def least_runs(self) -> int:
        """With fewer, it cannot be kept even if none of them fails."""
        if self.share == 1:
            return RUNS_FOR_ALWAYS
        return math.ceil(math.log(TAIL) / math.log(self.share))

    def excess(self, value: float) -> float:
        """How far a value lies beyond the bounds. Zero if it keeps within them."""
        most = math.inf if self.at_most is None else self.at_most
        least = -math.inf if self.at_least is None else self.at_least
        return max(0, value - most, least - value)


@dataclass(frozen=True, slots=True)
class Tally:
    """The runs so far. ``failures`` are the seeds and values of the worst, the worst first."""

    terms: Terms
    runs: int = 0
    held: int = 0
    failures: tuple[tuple[int, float], ...] = ()

    @property
    def share(self) -> float:
        return self.held / self.runs

    @property
    def interval(self) -> Interval:
        return share_interval(self.held, self.runs)

    @property
    def standing(self) -> Standing:
        (low, high), promised = self.interval, self.terms.share
        if high < promised:
            return Standing.BROKEN
        is_shown = self.runs >= RUNS_FOR_ALWAYS if promised == 1 else low >= promised
        return Standing.KEPT if is_shown else Standing.UNDECIDED

    def __str__(self) -> str:
        terms, (low, high) = self.terms, self.interval
        promised = "all" if terms.share == 1 else f"{100 * terms.share:g}%"
        text = f"It held in {self.held:,} of {counted(self.runs, 'run')}"
        text += f" ({_percent(low, math.floor)} to {_percent(high, math.ceil)})"
        text += f"; {promised} are promised."
        if self.standing is Standing.UNDECIDED:
            least = terms.least_runs
            text += f" It takes {least:,} runs or more." if self.runs < least else " Add runs."
        if self.failures and self.standing is not Standing.KEPT:
            seed, value = self.failures[0]
            text += f" At worst, with seed {seed}, {terms.measure} is {figure(value)}."
        return text


def _percent(share: float, outwards: Callable[[float], int]) -> str:
    """Rounded away from the middle, so that 99.99% never reads as all."""
    return f"{outwards(1000 * share) / 10:g}%"


def measure_once(model: Model, params: object, measure: str, seed: int) -> float:
    try:
        measures = model.observe(params, Luck(seed)).measures
    except (Exception, SystemExit) as error:
        hint = ""
        if isinstance(error, KeyError) and isinstance(params, dict) and error.args:
            hint = (
                f" If that is a parameter, it is not given. {suggest(str(error.args[0]), params)}"
            )
        raise LabError(f"With seed {seed}: {describe_failure(error).rstrip('.')}.{hint}") from error
    return look_up(measures, measure, "measure")


def _measure(model: Model, params: object, name: str, seeds: Sequence[int]) -> dict[int, float]:
    return {seed: measure_once(model, params, name, seed) for seed in seeds}


def tallies(
    terms: Terms,
    subject: Subject,
    executor: Executor | None = None,
    listener: Listener | None = None,
    only: Sequence[int] = (),
) -> Generator[Tally, None, None]:
    """Yield the tally after each chunk, of the promise's own seeds or of ``only`` these."""
    seeds, tally = only or range(terms.seed, terms.seed + terms.runs), Tally(terms)
    work = partial(_measure, subject.model, subject.base, terms.measure)
    tasks = (seeds[each.start : each.stop] for each in spans(len(seeds), subject.chunk_runs))
    with closing(run_chunks(work, tasks, executor, listener)) as chunks:
        for values in chunks:
            failed = [(seed, value) for seed, value in values.items() if terms.excess(value)]
            worst = sorted([*tally.failures, *failed], key=lambda each: -terms.excess(each[1]))
            runs, held = tally.runs + len(values), tally.held + len(values) - len(failed)
            yield (tally := Tally(terms, runs, held, tuple(worst[:MAX_FAILURES_KEPT])))
