"""Two arms, run after run, on the same luck (common random numbers)."""

from collections.abc import Generator, Mapping
from concurrent.futures import Executor
from contextlib import closing
from numbers import Real
from warnings import warn

from labkit.core.arguments import one_of, whole
from labkit.core.errors import LabError, quote
from labkit.experiments.adapters import as_model
from labkit.experiments.auditing import Audit, audit_arms
from labkit.experiments.model import Model
from labkit.experiments.paired import ARMS, Matched
from labkit.experiments.progress import finish
from labkit.experiments.record import record_runs
from labkit.experiments.workers.chunks import MAX_RUNS, Listener, is_checkpoint

DEFAULT_RUNS, LEAST_FOR_PRECISION = 200, 300

Precision = float | Mapping[str, float]


def matched(
    model: object,
    original: object,
    changed: object,
    *,
    runs: int | None = None,
    precision: Precision | None = None,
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
    most, seed = whole("runs", most, 1, MAX_RUNS), whole("seed", seed)
    adapted = as_model(model, changed)
    arms = adapted.checked(original), adapted.checked(changed)
    audit = audit_arms(adapted, arms, seed, executor)
    audit.warn()

    def is_enough(result: Matched) -> bool:
        if precision is None or not is_checkpoint(result.count):
            return False
        return _is_precise(result, precision) and result.count >= LEAST_FOR_PRECISION

    result = finish(refine(adapted, arms, most, seed, executor, on_event, audit), most, is_enough)
    if precision is not None and not _is_precise(result, precision):
        is_unseen = all(each.is_unseen for each in result.effects.values())
        why = "No run differed between the arms." if is_unseen else "Raise max_runs."
        warn(f"The precision was not reached in {most:,} runs. {why}", stacklevel=2)
    return result


def _is_precise(result: Matched, precision: Precision) -> bool:
    """Runs that have never differed say nothing of how large a difference could be."""
    effects = result.effects
    wanted = precision if isinstance(precision, Mapping) else dict.fromkeys(effects, precision)
    chosen = {name: effects[one_of(effects, name, "measure")] for name in wanted}
    widths = {name: (each.interval.high - each.interval.low) / 2 for name, each in chosen.items()}
    is_unseen = all(each.is_unseen for each in chosen.values())
    return not is_unseen and all(widths[name] < wanted[name] for name in wanted)


def refine(
    model: Model,
    arms: tuple[object, object],
    runs: int,
    seed: int,
    executor: Executor | None = None,
    listener: Listener | None = None,
    audit: Audit | None = None,
) -> Generator[Matched, None, None]:
    """Yield the result so far after each chunk. The arms are the model's own parameters."""
    audit = audit or Audit()
    named = {f"the {name} arm": params for name, params in zip(ARMS, arms, strict=True)}
    records = record_runs(model, named, runs, seed, executor, listener, audit.chunk_runs)
    with closing(records):
        for record in records:
            yield Matched(model, arms, seed, record, audit.notes)
