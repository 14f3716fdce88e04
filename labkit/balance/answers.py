"""A question put to today's content and to a change of it, on the same luck."""

from collections.abc import Callable, Generator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from labkit.balance.case import Case
from labkit.core.luck import Luck
from labkit.core.table import Table
from labkit.core.units import duration, figure
from labkit.experiments.matching import refine
from labkit.experiments.model import Measure, Model
from labkit.experiments.paired import ARMS, Matched, sameness
from labkit.experiments.statistics import Interval, Verdict, mean_interval
from labkit.experiments.workers.chunks import probe
from labkit.workshop.definitions.content import Content

CAVEAT = "Intervals are 95% intervals. They describe the model's luck, not real players."

Row = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Question:
    """``play`` gives one run's number for each row of the answer, and ``say`` words them."""

    title: str
    case: type[Case]
    play: Callable[[Any, Luck], dict[str, float]]
    measure: Measure
    say: Callable[["Answer"], str]
    runs: int

    @property
    def system(self) -> str:
        return self.case.SYSTEM


def show(value: float, unit: str) -> str:
    if unit == "seconds":
        return duration(value)
    return f"{value:.1%}" if unit == "share" else f"{figure(float(f'{value:.3g}'))} {unit}"


@dataclass(frozen=True, repr=False, eq=False)
class Answer:
    question: Question
    _matched: Matched

    @property
    def case(self) -> Any:  # noqa: ANN401
        """The changed arm."""
        return self._matched.arms[1]

    @property
    def count(self) -> int:
        return self._matched.count

    @property
    def is_changed(self) -> bool:
        return self._matched.arms[0] is not self.case

    @property
    def answer(self) -> str:
        return self.question.say(self)

    @cached_property
    def summary(self) -> pl.DataFrame:
        """The columns of any matched summary, then each arm's own interval and its middle 80%."""
        runs, columns = self._matched.runs, dict[str, list[float]]()
        for arm in ARMS:
            for values in runs.filter(arm=arm).drop("run", "arm").iter_columns():
                numbers = values.to_numpy()
                deviation = float(numbers.std(ddof=1)) if self.count > 1 else 0
                ends = mean_interval(float(numbers.mean()), deviation, self.count)
                tenths = (values.quantile(share, "linear") or 0 for share in (0.1, 0.9))
                for name, value in zip(
                    ("low", "high", "p10", "p90"), (*ends, *tenths), strict=True
                ):
                    columns.setdefault(f"{arm}_{name}", []).append(value)
        return self._matched.summary.hstack(pl.DataFrame(columns, strict=False))

    @property
    def rows(self) -> list[dict[str, Any]]:
        return self.summary.to_dicts()

    @property
    def unit(self) -> str:
        return self.question.measure.unit

    def worded(self, value: float) -> str:
        return show(value, self.unit)

    def _between(self, low: float, high: float, *, signed: bool = False) -> str:
        first, last = (f"{'+' * (signed and end > 0)}{self.worded(end)}" for end in (low, high))
        unit = last.partition(" ")[2]
        text = f"{first.removesuffix(f' {unit}')} to {last}"
        if same := sameness(Interval(low, high), self.count):
            return same if signed or low else f"the same in all {self.count:,}"
        return text

    def versus(self, row: Row) -> str:
        """A row's mean, and how it compares with today's."""
        if not self.is_changed:
            spread = self._between(row["changed_low"], row["changed_high"])
            return f"{self.worded(row['changed'])} ({spread})"
        trends = {Verdict.HIGHER: "up from", Verdict.LOWER: "down from"}
        return (
            f"{self.worded(row['changed'])}, {trends.get(row['verdict'], 'against')} "
            f"{self.worded(row['original'])} today "
            f"(difference: {self._between(row['low'], row['high'], signed=True)})"
        )

    def _verdict(self, row: Row) -> str:
        verdict, better = row["verdict"], self.question.measure.better
        if better and verdict in (Verdict.HIGHER, Verdict.LOWER):
            return "better" if verdict == better else "worse"
        return str(verdict)

    @property
    def table(self) -> Table:
        runs = f"{self.count:,} runs"
        if not self.is_changed:
            rows = [
                (
                    row["measure"],
                    self.worded(row["changed"]),
                    self._between(row["changed_low"], row["changed_high"]),
                    self.worded(row["changed_p90"]),
                )
                for row in self.rows
            ]
            return Table((runs, "Mean", "95% interval", "9 in 10 up to"), rows)
        changes = [
            (
                row["measure"],
                *(self.worded(row[arm]) for arm in ARMS),
                self._between(row["low"], row["high"], signed=True),
                self._verdict(row),
            )
            for row in self.rows
        ]
        return Table((runs, "Today", "Changed", "Difference", "Verdict"), changes)

    def __repr__(self) -> str:
        return f"{self.answer}\n\n{self.table.as_text()}"

    def _repr_html_(self) -> str:
        return self.table.as_html(caption=self.answer)


def _with_rows_of(today: Content, changed: Content) -> Content:
    """What only ``changed`` has is played under today's rules, so that each row has both arms."""

    def padded(old: Any, new: Any, tables: tuple[str, ...]) -> Any:  # noqa: ANN401
        update = {
            table: {key: getattr(old, table).get(key, e) for key, e in getattr(new, table).items()}
            for table in tables
        }
        return old.model_copy(update=update)

    tables = ("skills", "actions", "goods", "materials", "tools", "tasks", "repairs")
    tools = padded(today.tools, changed.tools, tables)
    tools = tools.model_copy(
        update={t: getattr(tools, t) | getattr(today.tools, t) for t in tables[:3]}
    )
    items = padded(today.items, changed.items, ("items",))
    return today.model_copy(update={"items": items, "tools": tools})


def answers(
    question: Question,
    today: Content,
    brought: Content,
    changed: Case,
    about: Mapping[str, object],
    runs: int,
    seed: int = 0,
    executor: Executor | None = None,
) -> Generator[Answer, None, None]:
    """Yield the answer so far. ``about`` are the fields of the case that both arms share.

    ``brought`` is the changed content as it was uploaded, before any figure of it was changed.
    """
    fields = {"content": _with_rows_of(today, brought), **about}
    original = question.case.from_data(fields, source="Today's content")
    arms = (changed if original == changed else original, changed)
    names, chunk_runs = probe(lambda: question.play(changed, Luck(seed)))
    model = Model(question.play, measures=dict.fromkeys(names, question.measure))
    for matched in refine(model, *arms, runs, seed, executor, chunk_runs=chunk_runs):
        yield Answer(question, matched)
