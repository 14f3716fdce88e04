"""Run a plan into a folder of Parquet files, a chunk at a time, so that it can be resumed."""

import inspect
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from itertools import tee
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from pydantic import BaseModel
from pydantic_core import to_json

from labkit.core.arguments import one_of
from labkit.core.errors import InfeasibleError, LabError, quote
from labkit.core.luck import Luck
from labkit.experiments.auditing import NOT_REPEATABLE, Audit, audit_arms
from labkit.experiments.evaluation import Failure, evaluate
from labkit.experiments.model import Model, Values
from labkit.experiments.observation import Observation
from labkit.experiments.parameters import are_equal
from labkit.experiments.people import INDIVIDUALS, individuals_of
from labkit.experiments.ranges import Range
from labkit.experiments.sums import difference
from labkit.experiments.sweeps.folder import (
    HOW_IT_IS_READ,
    IN_THE_ORIGINAL,
    WORST_OFF,
    ChunkFiles,
    SavedSweep,
    claim,
)
from labkit.experiments.sweeps.plan import Plan
from labkit.experiments.workers.chunks import Listener, run_chunks, run_once

RUNS_TO_FIND_THE_MEASURES = 20

Row = tuple[Any, ...]


class Design(NamedTuple):
    """``stored`` is ``changes`` as it can be written to a file."""

    stored: dict[str, Any]
    changes: Values


def designs_of(plan: Plan, model: Model, base: object) -> list[Design]:
    return [Design(each, each) for each in plan.designs(partial(model.number_type, base))]


def _as_planned(model: Model, plan: Plan, measures: Sequence[str]) -> Model:
    """The plan's ``better`` also holds for the individuals' own values of its outcome."""
    name = plan.outcome or measures[0]
    stated = replace(model.measure(name), better=plan.better or model.measure(name).better)
    return replace(model, measures={**model.measures, name: stated})


def _worst_off(model: Model, old: Observation, new: Observation) -> float | None:
    """The lowest gain of any individual who is in both runs."""
    before, after = individuals_of(old), individuals_of(new)
    preferred = (INDIVIDUALS, model.outcome, *after)
    for name in (each for each in preferred if each in after and each in before):
        was = dict(zip(before[name].ids, before[name].values.tolist(), strict=True))
        now = zip(after[name].ids, after[name].values.tolist(), strict=True)
        gains = (model.measure(name).sign * (value - was.get(who, value)) for who, value in now)
        return min((gain for gain in gains if gain == gain), default=None)
    return None


def _run_chunk(
    model: Model, base: object, arms: list[object], names: tuple[str, ...], seed: int, runs: range
) -> list[Row]:
    """The original runs once for each run, and stands for any design that is the same as it."""
    keys: list[tuple[int, int, float | None, str | None]] = []
    values = []
    others = [base, *(params for params in arms if params is not base)]
    nothing = [np.nan] * len(names)

    def measures_of(seen: Any) -> list[float]:  # noqa: ANN401
        return [seen.measures[name] for name in names]

    for run in runs:
        seen = evaluate(model, ((params, Luck(seed, run)) for params in others), names)
        old = next(seen)
        for design, params in enumerate(arms):
            new = old if params is base else next(seen)
            if isinstance(new, Failure) or isinstance(old, Failure):
                failure = new if isinstance(new, Failure) else old
                assert isinstance(failure, Failure)
                keys.append(
                    (design, run, None, IN_THE_ORIGINAL * (failure is not new) + failure.reason)
                )
                values.append([nothing, nothing if failure is new else measures_of(new)])
            else:
                keys.append((design, run, _worst_off(model, old, new), None))
                values.append([measures_of(old), measures_of(new)])
    table = np.array(values)
    numbers = np.hstack([table[:, 1], difference(table[:, 0], table[:, 1])]).tolist()
    return [(*key[:2], seed, *row, *key[2:]) for key, row in zip(keys, numbers, strict=True)]


def _prepare(plan: Plan, model: Model, base: object, designs: Sequence[Design]) -> list[object]:
    """Each design's parameters. A listed value that is refused in every design is a mistake."""
    arms: list[object] = []
    refused: dict[tuple[str, str], LabError] = {}
    usable = set()
    for stored, changes in designs:
        # Values drawn from a range share one key, so one accepted value clears them all.
        values = [
            (n, "" if isinstance(plan.vary[n], Range) else repr(v)) for n, v in stored.items()
        ]
        try:
            arms.append(model.varied(base, changes))
            usable.update(values)
        except InfeasibleError as error:
            arms.append(Failure(str(error)))
            usable.update(values)
        except LabError as error:
            arms.append(Failure(str(error)))
            refused.update(dict.fromkeys(values, error))
    for (name, value), fault in refused.items():
        # In a sample, a valid value may have been drawn only with invalid ones.
        is_to_blame = not (plan.samples and value) or value in str(fault)
        if (name, value) not in usable and is_to_blame:
            raise fault
    return arms


def _measures(model: Model, base: object, plan: Plan) -> tuple[str, ...]:
    """Learn the model's measures from its first run that works."""
    lucks = (Luck(plan.seed, run) for run in range(RUNS_TO_FIND_THE_MEASURES))
    for seen in evaluate(model, ((base, luck) for luck in lucks)):
        if isinstance(seen, Observation):
            break
    if isinstance(seen, Failure):
        raise LabError(
            f"The model fails with the original parameters, in every run tried: {seen.reason}."
        )
    model.require_measures(seen)
    if plan.outcome:
        one_of(seen.measures, plan.outcome, "measure")
    if plan.cost and not isinstance(model.read(base, plan.cost), int | float):
        one_of([*seen.measures, *plan.vary], plan.cost, "measure or parameter")
    elif plan.budget is not None and not plan.cost:
        raise LabError("A budget needs cost, the name of the measure or parameter that it limits.")
    return tuple(seen.measures)


def _schema(saved: SavedSweep) -> dict[str, Any]:
    numbers = [*saved.measures, *(f"{name}_difference" for name in saved.measures), WORST_OFF]
    names = ["design", "run", "seed", *numbers, "error", *saved.plan.vary]
    if clash := [name for name in names if names.count(name) > 1]:
        raise LabError(f"Two columns of the result would be called {quote(clash[0])}. Rename one.")
    whole = dict.fromkeys(names[:3], pl.Int64)
    return {**whole, **dict.fromkeys(numbers, pl.Float64), "error": pl.String}


def _fingerprint(plan: Plan, base: object, arms: list[object]) -> str:
    """Covers all that decides the rows, but not how they are read afterwards."""
    unused = HOW_IT_IS_READ | ({"steps"} if plan.steps is None else set())
    digest = sha256(to_json(plan.model_dump(exclude=unused)))
    if ":" in plan.model:  # a user's parameters come from the plan and this module alone
        with suppress(OSError, TypeError, KeyError):
            digest.update(inspect.getsource(sys.modules[plan.model.rpartition(":")[0]]).encode())
    else:
        for params in (base, *arms):
            digest.update(to_json(params, fallback=lambda each: type(each).__name__))
    return digest.hexdigest()


def _require_unchanged(folder: Path, stored: pl.DataFrame, again: pl.DataFrame) -> None:
    """Compare a stored run with its repeat, to catch changes that the fingerprint misses."""
    is_sound = stored["error"].is_null() & again["error"].is_null()
    numbers = [name for name, kind in again.schema.items() if kind == pl.Float64]
    old, new = (each.filter(is_sound).select(numbers).to_numpy() for each in (stored, again))
    size = np.nanmax(np.abs(np.nan_to_num(old)), axis=1, initial=0, keepdims=True)
    if not np.isclose(old, new, rtol=1e-9, atol=1e-12 * size, equal_nan=True).all():
        raise LabError(
            f"Run {stored['run'][0]} now gives other results than those stored in {folder}, so the "
            "model, or a file that it reads, has changed. They are untouched; choose another "
            "folder."
        )


def run_sweep(
    plan: Plan,
    model: Model,
    base: object,
    folder: Path,
    executor: Executor | None = None,
    listener: Listener | None = None,
    *,
    designs: Sequence[Design] | None = None,
    on_audit: Callable[[Audit], None] = lambda _audit: None,
) -> Generator[tuple[int, int], None, None]:
    """Run what the folder lacks, yielding rows done and wanted. Only this process writes."""
    designs = designs_of(plan, model, base) if designs is None else designs
    arms = _prepare(plan, model, base, designs)
    first_run = partial(_measures, model.for_workers(), base, plan)
    measures = run_once(first_run, executor, loads_it_everywhere=True)
    on_audit(audit := audit_arms(model, [base, *arms], plan.seed, executor))
    is_built_in = model.vary is not None
    saved = SavedSweep(
        plan=plan,
        designs=tuple(each.stored for each in designs),
        measures=measures,
        base=base.model_dump(mode="json")
        if isinstance(base, BaseModel) and is_built_in
        else plan.params,
        fingerprint=_fingerprint(plan, base, arms),
        rules=model.rules_version,
        notes=audit.notes,
    )
    schema, arms = _schema(saved), [base if are_equal(each, base) else each for each in arms]
    work = partial(
        _run_chunk,
        _as_planned(model, plan, measures).for_workers(),
        base,
        arms,
        measures,
        plan.seed,
    )

    def frames(tasks: Any, told: Listener | None) -> Generator[pl.DataFrame, None, None]:  # noqa: ANN401
        with closing(run_chunks(work, tasks, executor, told)) as chunks:
            yield from (pl.DataFrame(e, schema, orient="row").fill_nan(None) for e in chunks)

    with claim(folder, saved) as files:
        whole = {runs for runs in files.present() if files.read(runs) is not None}
        done, total = sum(map(len, whole)) * len(designs), plan.runs * len(designs)
        _require_same_rules(files, saved, is_finished=done == total)
        if whole and files.saved.rules == saved.rules and NOT_REPEATABLE not in audit.notes:
            stored = files.read(first := min(whole, key=min))
            assert stored is not None
            _require_unchanged(folder, stored.head(len(designs)), *frames([first[:1]], None))
        yield done, total
        tasks, awaited = tee(runs for runs in files.planned() if runs not in whole)
        with closing(frames(tasks, listener)) as chunks:
            for rows, runs in zip(chunks, awaited, strict=True):
                files.write(runs, rows)
                yield (done := done + rows.height), total


def _require_same_rules(files: ChunkFiles, saved: SavedSweep, *, is_finished: bool) -> None:
    known = files.saved
    if known.rules != saved.rules and not is_finished:
        raise LabError(
            f"{files.folder} was begun under version {known.rules} of the model's rules, and this "
            f"is version {saved.rules}, so going on would mix the two. Its results are untouched; "
            "choose another --out."
        )
    if known.rules == saved.rules and known.measures != saved.measures:
        raise LabError(f"{files.folder} holds results with other measures. Choose another --out.")
