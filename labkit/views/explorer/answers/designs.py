"""Present a ranking of a few designs, or a sweep of many."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from labkit.core.table import Table
from labkit.core.units import counted, listed
from labkit.experiments.effects import Level
from labkit.experiments.model import Model
from labkit.experiments.ranking import Ranking
from labkit.experiments.sweeps.result import Swept
from labkit.views.explorer.answers.runs import level_estimate
from labkit.views.explorer.answers.wording import axis_title, shows
from labkit.views.explorer.charts.designs import KINDS, curve_chart, front_chart, heat_map
from labkit.views.explorer.charts.intervals import MAX_ROWS, Estimate, intervals_chart
from labkit.views.explorer.presentation import CAVEAT, Figure, Pick, Presentation, folded
from labkit.views.kit.controls import tag

MAX_CHOICES, MAX_CELLS = 200, 400
TIES = (
    "The true best is among those that could be best, 95 times in 100. All ran on the same luck, "
    "so two can differ clearly although their intervals overlap."
)
FRESH_TITLE = "The leading design, on fresh seeds"

Load = Callable[[int], object]


def loading(load: Load | None, options: list[tuple[str, int]]) -> Pick | None:
    return Pick("Design", "Load it", load, options[:MAX_CHOICES]) if load else None


def _estimate(model: Model, name: str, title: str, level: Level, key: int, kind: str) -> Estimate:
    return level_estimate(model, name, title, level)._replace(kind=kind, id=str(key))


def present_ranking(ranking: Ranking, load: Load | None = None) -> Presentation:
    """``load`` is given a design's place in the ranking."""
    model, name, best = ranking.model, ranking.measure, ranking.could_be_best
    show = shows(model, name)[0]
    estimates = [
        _estimate(model, name, title, level, place, KINDS[title not in best])
        for place, (title, level) in enumerate(ranking.levels.items())
    ]
    rows = [
        (title, show(each.sample.mean), each.spread(show), "yes" * (title in best))
        for title, each in ranking.levels.items()
    ]
    header = (counted(ranking.count, "run"), model.label(name), "95% interval", "Could be best")
    draw = partial(intervals_chart, estimates, title=axis_title(model, name))
    pick = loading(load, [(title, place) for place, title in enumerate(ranking.levels)])
    return Presentation(
        title=f"{counted(len(rows), 'design')} by {model.label(name)}",
        answer=ranking.answer,
        warnings=ranking.findings,
        figures=[Figure("The ranking", draw, TIES, pick=pick)],
        table=Table(header, rows, [each for each in ranking.notes if each not in ranking.findings]),
        data=ranking.summary,
    )


def _sweep_figures(swept: Swept, load: Load | None) -> Iterator[Figure]:
    model, plan, name, ranked = swept.model, swept.saved.plan, swept.outcome, swept.ranked["design"]
    if ranked.is_empty():
        return
    pick = loading(load, [(swept.title(each), each) for each in ranked.head(MAX_CHOICES)])
    titles: tuple[str, ...] = (axis_title(model, name), *map(model.label, plan.vary))
    values = [value for design in swept.saved.designs for value in design.values()]
    hint = f" {TIES}" * bool(swept.better) + " Pick one to load it." * bool(load)
    if len(plan.vary) == 1 and all(type(each) in (int, float) for each in values):
        draw = partial(curve_chart, swept, (titles[0], titles[1]))
        yield Figure("The response", draw, "The band is the interval." + hint, pick=pick)
    elif len(plan.vary) == 2 and plan.samples is None and len(swept.saved.designs) <= MAX_CELLS:
        note = "Each cell is a design." + " Outlined ones could be best." * bool(swept.better)
        draw = partial(heat_map, swept, (titles[0], titles[1], titles[2]))
        yield Figure("The response", draw, note + hint, pick=pick)
    else:
        levels, best = swept.totals.levels[name], set(swept.could_be_best)
        leaders = [
            _estimate(
                model,
                name,
                title,
                levels[design],
                design,
                KINDS[title not in best] * bool(swept.better),
            )
            for design in ranked.head(MAX_ROWS)
            for title in [swept.title(design)]
        ]
        draw = partial(intervals_chart, leaders, title=titles[0])
        yield Figure("The leading designs", draw, hint, pick=pick)
    if swept.cost:
        draw = partial(
            front_chart, swept, (titles[0], model.label(swept.cost).removesuffix("_cents"))
        )
        note = "No other design has both a better mean and a lower cost than those on the line."
        yield Figure("The Pareto front", draw, note, pick=pick)


def _sweep_table(swept: Swept, notes: list[str]) -> Table:
    model, name = swept.model, swept.outcome
    show, levels, best = shows(model, name)[0], swept.totals.levels[name], set(swept.could_be_best)
    columns: dict[str, Callable[[dict[str, Any]], str]] = {
        counted(swept.saved.plan.runs, "run"): lambda row: swept.flagged_title(
            row["design"], row["harmed"]
        ),
        f"Mean {model.label(name)}": lambda row: show(row["outcome"]),
        "95% interval": lambda row: levels[row["design"]].spread(show),
    }
    if swept.better:
        columns["Could be best"] = lambda row: "yes" * (swept.title(row["design"]) in best)
    if swept.cost:
        columns["Cost"] = lambda row: swept.show_cost(row["cost"])
        columns["On the front"] = lambda row: "yes" * row["front"]
    shown = swept.ranked.head(MAX_CHOICES).to_dicts()
    return Table([*columns], [[cell(row) for cell in columns.values()] for row in shown], notes)


def sweep_appendix(swept: Swept) -> dict[str, str]:
    plan = tag("pre", swept.saved.plan.model_dump_json(indent=2))
    fresh = {FRESH_TITLE: swept.fresh._repr_html_()} if swept.fresh else {}
    return fresh | {"What was tried": folded("The plan", plan)}


def present_sweep(swept: Swept, load: Load | None = None) -> Presentation:
    """``load`` is given a design's number."""
    doubts = [*swept.saved.notes, *filter(None, [swept.failures])]
    return Presentation(
        title=f"A sweep of {listed([swept.model.label(each) for each in swept.saved.plan.vary])}",
        answer=swept.answer,
        caveat=CAVEAT,
        warnings=doubts,
        is_harm=bool(swept.harm),
        figures=list(_sweep_figures(swept, load)),
        table=_sweep_table(swept, [each for each in swept.notes if each not in doubts]),
        data=swept.summary,
        appendix=partial(sweep_appendix, swept),
    )
