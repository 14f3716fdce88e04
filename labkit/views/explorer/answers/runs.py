"""Present the runs of one arm, or of two matched ones."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import polars as pl

from labkit.core.table import Table
from labkit.core.units import counted
from labkit.experiments.effects import Effect, Level, effects_table
from labkit.experiments.model import Model
from labkit.experiments.paired import Matched
from labkit.experiments.people import GroupKey
from labkit.experiments.replication import Replicated
from labkit.experiments.results import Recorded
from labkit.views.explorer.answers import wording
from labkit.views.explorer.answers.wording import axis_title, shows
from labkit.views.explorer.charts.intervals import MAX_ROWS, Estimate, charted, intervals_chart
from labkit.views.explorer.charts.runs import individuals_chart, runs_chart, series_chart
from labkit.views.explorer.presentation import CAVEAT, Figure, Pick, Presentation

Replay = Callable[[int], object]


def replaying(replay: Replay | None, runs: int) -> Pick | None:
    return Pick("Run", "Replay it", replay, runs) if replay else None


def _main_measure(result: Recorded) -> str:
    names: list[str] = result.summary["measure"].to_list()
    return result.model.outcome if result.model.outcome in names else names[0]


def _caveats(result: Matched | Replicated) -> list[str]:
    return [each for each in result.notes if each not in result.findings]


def level_estimate(model: Model, name: str, label: str, level: Level) -> Estimate:
    show = shows(model, name, level.interval)[0]
    mean, low, high = (charted(model.measure(name), each) for each in level.row)
    return Estimate(label, mean, low, high, f"{show(level.sample.mean)} ({level.spread(show)})")


def _effect_estimate(model: Model, name: str, label: str, effect: Effect) -> Estimate:
    signed, mean = shows(model, name, effect.interval)[1], effect.difference.mean
    text = effect.spread(signed).partition(";")[0]
    text = signed(mean) if text.startswith("the same") else text
    mean, low, high = (charted(model.measure(name), each) for each in (mean, *effect.interval))
    return Estimate(label, mean, low, high, text, wording.kind_of(effect))


def _series_figures(model: Model, series: pl.DataFrame, note: str) -> Iterator[Figure]:
    for (name,), steps in series.partition_by("series", as_dict=True, include_key=False).items():
        values = charted(model.measure(str(name)), pl.exclude("step"))
        draw = partial(series_chart, steps.with_columns(values), axis_title(model, str(name)))
        yield Figure("Over time", draw, note, variant=str(name))


def _group_figures(
    model: Model, title: str, estimates: Mapping[GroupKey, Estimate], *, is_change: bool
) -> Iterator[Figure]:
    charts = defaultdict[tuple[str, str], list[Estimate]](list)
    for (column, _, outcome), estimate in estimates.items():
        charts[column, outcome].append(estimate)
    for (column, outcome), rows in charts.items():
        note = "Each run counts once, by its mean in the group."
        if len(rows) > MAX_ROWS:
            note += f" These are the {MAX_ROWS} most extreme of {len(rows):,} groups."
            rows.sort(key=lambda each: each.mean)
            del rows[MAX_ROWS // 2 : -MAX_ROWS // 2]
        axis = "Change in " * is_change + axis_title(model, outcome)
        draw = partial(intervals_chart, rows, title=axis, marks=[0] * is_change)
        yield Figure(title, draw, note, variant=f"{model.label(outcome)} by {column}")


def present_replicated(result: Replicated, replay: Replay | None = None) -> Presentation:
    model, main = result.model, _main_measure(result)
    values = charted(model.measure(main), pl.nth(1 + [*result.levels].index(main)))
    runs = result.runs.select("run", x=values, y="run", gain=1)
    groups = {
        key: level_estimate(
            model,
            key[2],
            wording.group_label(*key[:2]),
            Level.of(samples[0], is_exact=model.deterministic),
        )
        for key, samples in result.group_samples.items()
    }
    figures = [
        Figure(
            "Each run",
            partial(runs_chart, runs, (axis_title(model, main), "Run")),
            "Each dot is one run." + " Pick one to replay it." * bool(replay),
            pick=replaying(replay, result.count),
        ),
        *_series_figures(
            model,
            result.series.rename({"mean": "changed"}),
            "The mean at each step, with its interval.",
        ),
        *_group_figures(model, "By group", groups, is_change=False),
    ]
    rows = [
        (model.label(name), (show := shows(model, name)[0])(each.sample.mean), each.spread(show))
        for name, each in result.levels.items()
    ]
    return Presentation(
        title="The model as it stands",
        answer=wording.level_sentence(model, main, result.levels[main], result.count),
        caveat=CAVEAT,
        warnings=result.findings,
        figures=figures,
        table=Table((counted(result.count, "run"), "Mean", "95% interval"), rows, _caveats(result)),
        data=result.summary,
    )


def _individual_figures(result: Matched) -> Iterator[Figure]:
    """For people with names. Numbered ones, such as agents, are seldom the same people."""
    for outcome in result.followed_outcomes:
        people, measure = result.individuals_in(outcome), result.model.measure(outcome)
        if not people["id"].str.contains(r"^\d+$").all():
            sides = ("Loses", "Gains") if measure.better or not outcome else ("Falls", "Rises")
            draw = partial(individuals_chart, people, {}, measure.unit, sides=sides)
            variant = result.model.label(outcome) or "their own number"
            yield Figure("Each individual", draw, "With their mean change.", variant)


def _pairs_figure(result: Matched, main: str, replay: Replay | None) -> Figure:
    values, measure = (
        result.runs.to_series(2 + [*result.effects].index(main)),
        result.model.measure(main),
    )
    pairs = pl.DataFrame({"run": range(result.count), "x": values[::2], "y": values[1::2]})
    pairs = pairs.with_columns(charted(measure, pl.col("x", "y")))
    gain = (pl.col("y") - pl.col("x")) * measure.sign if measure.better else pl.lit(0)
    label = result.model.label(main)
    titles = (f"{label}, original", f"{label}, changed")
    return Figure(
        "Each run",
        partial(runs_chart, pairs.with_columns(gain=gain), titles, has_diagonal=True),
        "Each dot is one run of both arms. On the dashed line, the change made no difference."
        + " Pick one to replay it." * bool(replay),
        pick=replaying(replay, result.count),
    )


def present_matched(result: Matched, replay: Replay | None = None) -> Presentation:
    model, main = result.model, _main_measure(result)
    effects = {main: result.effects[main]} | result.effects
    measures = [_effect_estimate(model, n, model.label(n), each) for n, each in effects.items()]
    groups = {
        key: _effect_estimate(model, key[2], wording.group_label(*key[:2]), each)
        for key, each in result.group_effects.items()
    }
    series = result.series.with_columns(pl.col("low", "high") + pl.col("original"))
    figures = [
        Figure(
            "What the change does",
            partial(intervals_chart, measures, title=None),
            "Each measure has its own scale. The tick is no change, and the line is the interval.",
        ),
        *_group_figures(model, "Who gains, who loses", groups, is_change=True),
        *_series_figures(
            model,
            series.drop("verdict", "difference"),
            "The band is the interval of the difference. Clear of the original, they differ.",
        ),
        _pairs_figure(result, main, replay),
        *_individual_figures(result),
    ]
    table = effects_table(
        (counted(result.count, "run"), "Original"), effects, partial(shows, model)
    )
    sentences = [
        wording.effect_sentence(result, main),
        *wording.group_sentences(result),
        *wording.other_measures(result, main),
    ]
    return Presentation(
        title=wording.differences_between(*result.arms),
        answer=" ".join(sentences),
        caveat=CAVEAT,
        warnings=result.findings,
        is_harm=wording.has_losers(result),
        figures=figures,
        table=replace(table, notes=_caveats(result)),
        data=result.summary,
    )
