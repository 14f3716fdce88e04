"""Two arms, run after run, on the same luck."""

from collections import Counter
from collections.abc import Generator, Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from warnings import warn

import numpy as np

from labkit.core.arguments import whole
from labkit.core.authored import Authored
from labkit.core.errors import LabError, quote, suggest
from labkit.core.luck import Luck
from labkit.experiments.model import Function, Model, Observation, as_model, describe_failure
from labkit.experiments.paired import ARMS, Matched
from labkit.experiments.workers.chunks import LARGEST_CHUNK, MAX_RUNS, Listener, run_chunks, spans

DEFAULT_RUNS, LEAST_FOR_PRECISION = 200, 300


class RunError(LabError):
    """A run failed. ``result`` holds the runs before it, if there were any."""

    result: "Matched | None" = None


@dataclass(slots=True)
class _Chunk:
    """Indexed by run, arm, and then measure or individual. It stops at a run that fails."""

    names: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    measures: list[list[list[float]]] = field(default_factory=list)
    individuals: list[list[list[float]]] = field(default_factory=list)
    deprived: Counter[str] = field(default_factory=Counter)
    failure: str | None = None


def _run_pairs(model: Model, arms: tuple[object, object], seed: int, runs: range) -> _Chunk:
    chunk = _Chunk()
    for run in runs:
        luck, pair = Luck(seed, run), list[Observation]()
        for arm, params in zip(ARMS, arms, strict=True):
            try:
                is_repeat = pair and params is arms[0] and isinstance(params, Authored)
                seen = pair[0] if is_repeat else model.observe(params, luck)
                if not chunk.names:
                    chunk.names, chunk.ids = list(seen.measures), list(seen.individuals)
                _require_same(chunk.names, chunk.ids, list(seen.measures), list(seen.individuals))
            except (Exception, SystemExit) as error:  # noqa: BLE001 (a user's model may raise anything)
                chunk.failure = (
                    f"Run {run} of the {arm} arm failed: {describe_failure(error)}. "
                    f"Luck({seed}, {run}) replays it."
                )
                return chunk
            pair.append(seen)
        chunk.measures.append([[each.measures[name] for name in chunk.names] for each in pair])
        chunk.individuals.append([[each.individuals[who] for who in chunk.ids] for each in pair])
        if pair[1]._deprived:  # noqa: SLF001
            chunk.deprived.update({*pair[1]._deprived} - {*pair[0]._deprived})  # noqa: SLF001
    return chunk


def _require_same(
    names: list[str], ids: list[str], new_names: list[str], new_ids: list[str]
) -> None:
    for what, old, new in (("measures", names, new_names), ("individuals", ids, new_ids)):
        if old != new and (odd := set(old) ^ set(new)):
            raise LabError(
                f"every run must report the same {what}, but {quote(min(odd))} comes and goes"
            )


def matched(
    model: Model | Function,
    original: object,
    changed: object,
    *,
    runs: int | None = None,
    precision: float | Mapping[str, float] | None = None,
    max_runs: int = 20_000,
    seed: int = 0,
    executor: Executor | None = None,
    on_event: Listener | None = None,
) -> Matched:
    """Run ``model`` with two sets of parameters, giving both the same luck in each run.

    With ``precision`` instead of ``runs``, runs are added (300 or more, up to ``max_runs``) until
    every half-width is below it. A dictionary sets it for the measures that it names.
    """
    if runs is not None and precision is not None:
        raise LabError("Give runs or precision, not both.")
    amounts = list(precision.values()) if isinstance(precision, Mapping) else [precision]
    if precision is not None and not (
        amounts and all(isinstance(a, Real) and float(a) > 0 for a in amounts)
    ):
        raise LabError(f"precision must be above zero, not {quote(precision)}.")
    most = max_runs if precision is not None else DEFAULT_RUNS if runs is None else runs
    steps = refine(as_model(model), original, changed, most, seed, executor, on_event)
    result = None
    try:
        with closing(steps):
            for result in steps:
                if precision is not None and _is_precise(result, precision):
                    return result
    except KeyboardInterrupt as stop:
        stop.result = result  # type: ignore[attr-defined]
        stop.add_note("The runs so far are in this exception's .result (sys.last_value.result).")
        raise
    assert result is not None
    if precision is not None and not _is_precise(result, precision, least=0):
        warn(f"The precision was not reached in {most:,} runs. Raise max_runs.", stacklevel=2)
    return result


def _is_precise(
    result: Matched, precision: float | Mapping[str, float], least: int = LEAST_FOR_PRECISION
) -> bool:
    widths = {row[0]: (row[5] - row[4]) / 2 for row in result.summary.iter_rows()}
    wanted = precision if isinstance(precision, Mapping) else dict.fromkeys(widths, precision)
    for name in wanted.keys() - widths.keys():
        raise LabError(f"precision: there is no measure {quote(name)}. {suggest(name, widths)}")
    return result.count >= least and all(widths[n] < wanted[n] for n in wanted)


def refine(
    model: Model,
    original: object,
    changed: object,
    runs: int,
    seed: int,
    executor: Executor | None = None,
    listener: Listener | None = None,
    chunk_runs: int = LARGEST_CHUNK,
) -> Generator[Matched, None, None]:
    """Yield the result so far after each chunk."""
    runs, seed = whole("runs", runs, 1, MAX_RUNS), whole("seed", seed)
    arms, result = (model.checked(original), model.checked(changed)), None
    work = partial(_run_pairs, model, arms, seed)
    try:
        with closing(run_chunks(work, spans(runs, chunk_runs), executor, listener)) as chunks:
            for chunk in chunks:
                if chunk.measures:
                    nothing = Matched(
                        model, arms, seed, chunk.names, chunk.ids, (), np.zeros((4, len(chunk.ids)))
                    )
                    result = _extended(result or nothing, chunk)
                if chunk.failure or result is None:
                    raise LabError(chunk.failure)
                yield result
    except LabError as error:
        kept = (
            f" The {result.count:,} runs before it are in this error's .result." if result else ""
        )
        failure = RunError(f"{error}{kept}")
        failure.result = result
        raise failure from None


def _extended(result: Matched, chunk: _Chunk) -> Matched:
    names, ids = result._names, result._ids  # noqa: SLF001
    _require_same(names, ids, chunk.names, chunk.ids)
    result.model.require_measures(names)
    if clash := {"run", "arm"} & set(names):
        raise LabError(f"A measure cannot be called {quote(min(clash))}. Rename it.")
    block = np.array(chunk.measures, dtype=float)[:, :, [chunk.names.index(n) for n in names]]
    position = {who: index for index, who in enumerate(chunk.ids)}
    people = np.array(chunk.individuals, dtype=float)[:, :, [position[who] for who in ids]]
    old, new = people[:, 0], people[:, 1]
    tallies = result._tallies + np.stack([old, new, new > old, new < old]).sum(axis=1)  # noqa: SLF001
    blocks = (*result._blocks, block)  # noqa: SLF001
    deprived = result._deprived + chunk.deprived  # noqa: SLF001
    return Matched(result.model, result.arms, result.seed, names, ids, blocks, tallies, deprived)
