"""Run a plan into a folder of Parquet files, a chunk at a time, so that it can be resumed."""

import inspect
import sys
from collections.abc import Generator
from concurrent.futures import Executor
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from itertools import tee
from pathlib import Path
from typing import Any

import polars as pl
from pydantic_core import to_json

from labkit.core.arguments import one_of
from labkit.core.errors import InfeasibleError, LabError, quote
from labkit.core.luck import Luck
from labkit.experiments.model import Model, Observation, describe_failure
from labkit.experiments.ranges import Range
from labkit.experiments.sweeps.folder import IN_THE_ORIGINAL, WORST_OFF, SavedSweep, claim
from labkit.experiments.sweeps.plan import Plan
from labkit.experiments.workers.chunks import Listener, run_chunks


@dataclass(frozen=True, slots=True)
class Infeasible:
    """Stands for a design that cannot be run."""

    reason: str


Row = tuple[Any, ...]


def _try(model: Model, params: object, luck: Luck, names: tuple[str, ...]) -> Observation | str:
    if isinstance(params, Infeasible):
        return params.reason
    try:
        seen = model.observe(params, luck)
    except (Exception, SystemExit) as error:  # noqa: BLE001 (it is recorded; the sweep goes on)
        return describe_failure(error)
    if names and seen.measures.keys() != set(names):
        return f"it reported the measures {list(seen.measures)}, not {list(names)}"
    return seen


def _run_chunk(
    model: Model, base: object, arms: list[object], names: tuple[str, ...], seed: int, runs: range
) -> list[Row]:
    rows: list[Row] = []
    for run in runs:
        luck = Luck(seed, run)
        old = _try(model, base, luck, names)  # once for each run, not for each design
        for design, params in enumerate(arms):
            new = _try(model, params, luck, names)
            if isinstance(old, str) or isinstance(new, str):
                error = new if isinstance(new, str) else f"{IN_THE_ORIGINAL}{old}"
                rows.append((design, run, seed, *[None] * (2 * len(names) + 1), error))
                continue
            values = [new.measures[name] for name in names]
            differences = [new.measures[name] - old.measures[name] for name in names]
            gains = (
                value - old.individuals.get(who, value) for who, value in new.individuals.items()
            )
            rows.append((design, run, seed, *values, *differences, min(gains, default=None), None))
    return rows


def _prepare(plan: Plan, model: Model, base: object, designs: list[dict[str, Any]]) -> list[object]:
    """Each design's parameters. A listed value that is refused in every design is a mistake."""
    arms: list[object] = []
    refused: dict[tuple[str, str], LabError] = {}
    usable = set()
    for design in designs:
        # A value drawn from a range stands or falls with the rest of its parameter.
        values = [
            (n, "" if isinstance(plan.vary[n], Range) else repr(v)) for n, v in design.items()
        ]
        try:
            arms.append(model.varied(base, design))
            usable.update(values)
        except InfeasibleError as error:
            arms.append(Infeasible(str(error)))
            usable.update(values)
        except LabError as error:
            arms.append(Infeasible(str(error)))
            refused.update(dict.fromkeys(values, error))
    for (name, value), fault in refused.items():
        # In a sample, a value may have met only bad company.
        is_to_blame = not (plan.samples and value) or value in str(fault)
        if (name, value) not in usable and is_to_blame:
            raise fault
    return arms


def _measures(model: Model, base: object, plan: Plan) -> tuple[str, ...]:
    """Learn the model's measures from its first run that works."""
    for run in range(20):
        seen = _try(model, base, Luck(plan.seed, run), ())
        if isinstance(seen, Observation):
            for name in filter(None, (plan.outcome, plan.cost)):
                one_of(seen.measures, name, "measure")
            model.require_measures(seen.measures)
            return tuple(seen.measures)
    raise LabError(f"The model fails with the plan's own params, in every run tried: {seen}.")


def _schema(saved: SavedSweep) -> dict[str, Any]:
    numbers = [*saved.measures, *(f"{name}_difference" for name in saved.measures), WORST_OFF]
    names = ["design", "run", "seed", *numbers, "error", *saved.plan.vary]
    if clash := [name for name in names if names.count(name) > 1]:
        raise LabError(f"Two columns of the result would be called {quote(clash[0])}. Rename one.")
    whole = dict.fromkeys(names[:3], pl.Int64)
    return {**whole, **dict.fromkeys(numbers, pl.Float64), "error": pl.String}


def _fingerprint(plan: Plan, base: object, arms: list[object]) -> str:
    """Covers all that decides the rows, but not how they are read afterwards."""
    digest = sha256(to_json(plan.model_dump(exclude={"outcome", "better", "cost", "budget"})))
    if ":" in plan.model:  # a user's parameters come from the plan and this module alone
        with suppress(OSError, TypeError, KeyError):
            digest.update(inspect.getsource(sys.modules[plan.model.partition(":")[0]]).encode())
    else:
        for params in (base, *arms):
            digest.update(to_json(params))
    return digest.hexdigest()


def run_sweep(
    plan: Plan,
    model: Model,
    base: object,
    folder: Path,
    executor: Executor | None = None,
    listener: Listener | None = None,
) -> Generator[tuple[int, int], None, None]:
    """Run what the folder lacks, yielding rows done and wanted. Only this process writes."""
    designs = plan.designs()
    arms = _prepare(plan, model, base, designs)
    saved = SavedSweep(
        plan=plan,
        designs=tuple(designs),
        measures=_measures(model, base, plan),
        base=base.model_dump(mode="json") if hasattr(base, "model_dump") else plan.params,
        fingerprint=_fingerprint(plan, base, arms),
        rules=model.rules_version,
    )
    schema = _schema(saved)
    with claim(folder, saved) as files:
        whole = {runs for runs in files.present() if files.read(runs) is not None}
        done, total = sum(map(len, whole)) * len(designs), plan.runs * len(designs)
        if done < total and files.saved.rules != model.rules_version:
            raise LabError(
                f"{folder} was begun under version {files.saved.rules} of the model's rules, and "
                f"this is version {model.rules_version}, so going on would mix the two. Its "
                "results are untouched; choose another --out."
            )
        yield done, total
        tasks, awaited = tee(runs for runs in files.planned() if runs not in whole)
        work = partial(_run_chunk, model, base, arms, saved.measures, plan.seed)
        with closing(run_chunks(work, tasks, executor, listener)) as chunks:
            for rows, runs in zip(chunks, awaited, strict=True):
                files.write(runs, pl.DataFrame(rows, schema=schema, orient="row"))
                done += len(rows)
                yield done, total
