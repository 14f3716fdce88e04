"""A design beside the original arrangement: the same people, funds, seed and hours."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import polars as pl

from labkit.evening import frames, summary
from labkit.evening.content import DEFAULT_SCENARIO, Content
from labkit.evening.design import Design
from labkit.evening.hours import END
from labkit.evening.roster import Roster
from labkit.evening.run import Run
from labkit.evening.scenario import Scenario
from labkit.evening.setup import prepare


class Comparison:
    """Two finished evenings. Each frame has a column ``arm``: ``original`` or ``changed``."""

    def __init__(self, original: Run, changed: Run) -> None:
        self._original, self._changed = original, changed

    @property
    def answer(self) -> str:
        """Who gains and who loses, in a sentence or two."""
        return summary.answer(self._original, self._changed)

    @property
    def totals(self) -> pl.DataFrame:
        return self._both(lambda run: frames.totals_frame(run.totals))

    @property
    def residents(self) -> pl.DataFrame:
        return self._both(lambda run: frames.residents_frame(run.outcomes))

    @property
    def events(self) -> pl.DataFrame:
        return self._both(lambda run: frames.events_frame(run.evening))

    @property
    def ledger(self) -> pl.DataFrame:
        return self._both(lambda run: frames.ledger_frame(run.evening))

    @property
    def timelines(self) -> pl.DataFrame:
        return self._both(lambda run: frames.timelines_frame(run.evening))

    def to_dict(self) -> dict[str, Any]:
        """Each arm's totals and residents, as ``labkit compare --json`` prints them."""
        return {
            arm: {"totals": asdict(run.totals), "residents": [asdict(r) for r in run.outcomes]}
            for arm, run in self._arms().items()
        }

    def _arms(self) -> dict[str, Run]:
        return {"original": self._original, "changed": self._changed}

    def _both(self, frame_of: Callable[[Run], pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(
            frame_of(run).select(pl.lit(arm).alias("arm"), pl.all())
            for arm, run in self._arms().items()
        )

    def __repr__(self) -> str:
        table = summary.measures_table(self._original, self._changed)
        return f"{self.answer}\n\n{table.as_text()}"

    def _repr_html_(self) -> str:
        table = summary.measures_table(self._original, self._changed)
        return table.as_html(caption=self.answer)


def runs_of(comparison: Comparison) -> tuple[Run, Run]:
    """The original and the changed run, for labkit's own views and commands."""
    return comparison._original, comparison._changed  # noqa: SLF001


def compare(
    design: Design,
    *,
    scenario: str | Scenario = DEFAULT_SCENARIO,
    residents: Roster | None = None,
    seed: int = 0,
    content: Content | None = None,
) -> Comparison:
    """Play a whole evening with ``design``, and the same evening without it."""
    setup = prepare(design, scenario=scenario, residents=residents, seed=seed, content=content)
    changed = Run(setup, END)
    return Comparison(Run(setup.original(), END), changed)
