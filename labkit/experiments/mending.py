"""The smallest change of one parameter that keeps a promise."""

import math
from collections.abc import Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Integral, Real

from labkit.core.errors import LabError, quote
from labkit.core.units import counted
from labkit.experiments.promising import Standing, Tally, tallies
from labkit.experiments.subject import Subject

# How far to look each way, in multiples of the value that the parameter has.
REACHES = (1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16)
HOPELESS_DEVIATIONS = 4


@dataclass(frozen=True, slots=True, repr=False)
class Mend:
    """``value`` is None if none was found. ``fresh`` is its tally on seeds the search never saw."""

    parameter: str
    was: float
    value: float | None
    fresh: Tally | None
    tried: tuple[float, float]

    def __repr__(self) -> str:
        if self.value is None or self.fresh is None:
            least, most = self.tried
            return f"No value of {self.parameter} from {least:.10g} to {most:.10g} keeps it."
        change = f"Change {self.parameter} from {self.was:.10g} to {self.value:.10g}."
        return f"{change} On fresh seeds it is {self.fresh.standing}. {self.fresh}"


class _Search:
    """Values lie a whole number of steps from the start. Each is tried on the same seeds."""

    def __init__(
        self, tally: Tally, subject: Subject, name: str, step: float | None, on: Executor | None
    ) -> None:
        self._terms, self._subject, self._name, self._executor = tally.terms, subject, name, on
        # One failure breaks a promise of all runs, so seeds that have failed are a quick screen.
        self._suspects = [seed for seed, _ in tally.failures if tally.terms.share == 1]
        self.start = number_at(subject, name)
        size = math.floor(math.log10(abs(self.start) or 1))
        usual = 1 if isinstance(self.start, int) else Decimal(10) ** (size - 2)
        self._step = Decimal(str(step or usual))
        self.scale = max(8, math.ceil(abs(self.start or 1) / float(self._step)))
        self.tried = [self.start]

    def value(self, steps: int) -> float:
        exact = Decimal(str(self.start)) + steps * self._step
        return int(exact) if isinstance(self.start, int) and exact % 1 == 0 else float(exact)

    def subject(self, steps: int) -> Subject:
        subject = self._subject
        return replace(
            subject, base=subject.model.varied(subject.base, {self._name: self.value(steps)})
        )

    def _run(self, steps: int, only: Sequence[int]) -> Generator[None, None, Tally]:
        with closing(
            tallies(self._terms, self.subject(steps), self._executor, only=only)
        ) as so_far:
            for tally in so_far:
                if _is_hopeless(tally):
                    break
                yield
        return tally

    def keeps(self, steps: int) -> Generator[None, None, bool | None]:
        """None if the model refuses the value. A positive parameter is not tried below zero."""
        if self.value(steps) < 0 <= self.start:
            return None
        try:
            tally = yield from self._run(steps, self._suspects)
        except LabError:
            return None
        self.tried.append(self.value(steps))
        return not tally.failures if self._suspects else tally.standing is Standing.KEPT

    def smallest(self) -> Generator[None, None, int | None]:
        """What passes the screen is run on every seed. If any fails, it joins the screen."""
        while (steps := (yield from self.nearest())) is not None and self._suspects:
            if not (failures := (yield from self._run(steps, ())).failures):
                break
            self._suspects += [seed for seed, _ in failures]
        return steps

    def narrow(self, near: int, far: int, *, far_keeps: bool) -> Generator[None, None, int | None]:
        """Halve the way from a value that fails to one that keeps it, or that is refused."""
        best = far if far_keeps else None
        while abs(far - near) > 1:
            middle = (near + far) // 2
            keeps = yield from self.keeps(middle)
            near, far = (middle, far) if keeps is False else (near, middle)
            best = middle if keeps else best
        return best

    def nearest(self) -> Generator[None, None, int | None]:
        failed = {-1: 0, 1: 0}  # for each way that is still open, how far it is known to fail
        for reach in REACHES:
            found = []
            for way, near in list(failed.items()):
                failed[way] = far = way * math.ceil(reach * self.scale)
                if (keeps := (yield from self.keeps(far))) is not False:
                    del failed[way]
                    found.append((yield from self.narrow(near, far, far_keeps=bool(keeps))))
            if mends := [steps for steps in found if steps is not None]:
                return min(mends, key=abs)
        return None


def number_at(subject: Subject, name: str) -> float:
    value = subject.read(subject.base, name)
    if value is None:
        subject.model.varied(subject.base, {name: 1})  # for its refusal of an unknown name
        raise LabError(f"{name} has no value to start from. Give it one in the promise's params.")
    if isinstance(value, bool) or not isinstance(value, Real):
        ends = f" Choose {name}.least or {name}.most." * name.endswith("seconds")
        raise LabError(f"{name} is {quote(value)}, and only a number can be searched.{ends}")
    return int(value) if isinstance(value, Integral) else float(value)


def _is_hopeless(tally: Tally) -> bool:
    """So far below the promised share that the rest of the runs can be spared."""
    promised = tally.terms.share
    deviation = math.sqrt(promised * (1 - promised) * tally.runs)
    slack = HOPELESS_DEVIATIONS * (deviation + 1) if deviation else 0
    return tally.held < promised * tally.runs - slack


def search(
    tally: Tally, subject: Subject, name: str, step: float | None, executor: Executor | None
) -> Generator[Mend | None, None, None]:
    """Yield None while it works, and last the mend. It assumes that more of a cure does no harm."""
    terms = tally.terms
    if tally.standing is Standing.KEPT:
        raise LabError(f"{quote(terms.name)} is kept, so there is nothing to mend.")
    if terms.runs < terms.least_runs:
        raise LabError(
            f"No change can keep it in {counted(terms.runs, 'run')}. "
            f"Give it {terms.least_runs:,} or more."
        )
    searching = _Search(tally, subject, name, step, executor)
    steps = yield from searching.smallest()
    value, fresh = None if steps is None else searching.value(steps), None
    if steps is not None:
        unseen = terms.replace(seed=terms.seed + terms.runs)
        for fresh in tallies(unseen, searching.subject(steps), executor):  # noqa: B007 (the last)
            yield None
    yield Mend(name, searching.start, value, fresh, (min(searching.tried), max(searching.tried)))
