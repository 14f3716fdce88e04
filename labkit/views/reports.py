"""Reports: one HTML page each, with no script and nothing to fetch."""

from collections.abc import Callable
from functools import partial

import vl_convert

from labkit.core.table import Table
from labkit.core.units import listed
from labkit.evening.comparison import Comparison, matched_of, runs_of
from labkit.evening.definitions.setup import Setup
from labkit.evening.files.packs import as_json
from labkit.evening.files.resident_tables import residents_table
from labkit.evening.files.scenarios import scenario_file
from labkit.evening.report import odds, summary
from labkit.evening.rules.measures import caveats
from labkit.evening.rules.version import RULES
from labkit.experiments.sweeps.result import Swept
from labkit.views import experiment_charts
from labkit.views.evening import charts
from labkit.views.evening.odds.designs import axis_titles, best_answer, best_title
from labkit.views.evening.report import most_affected
from labkit.views.kit.chart import Chart, themed
from labkit.views.kit.controls import flag, headline, plain_page, tag, wrap

WIDTH = 760


def _svg(make: Callable[[int], Chart]) -> str:
    return vl_convert.vegalite_to_svg(themed(make(WIDTH), {"id": None}).to_dict())


def _page(
    title: str, answer: str, sections: dict[str, str], command: str | None, harm: object
) -> str:
    sections |= {"To make this page again": tag("pre", command)} if command else {}
    cards = (wrap("section", [tag("h3", name), body]) for name, body in sections.items())
    lead = headline(title, answer, classes="lab-answer" + flag(harm))
    return plain_page(title, "".join([lead, *cards]))


def _folded(summary_text: str, markup: str) -> str:
    return wrap("details", [tag("summary", summary_text), markup])


def _assumptions(setup: Setup) -> str:
    people = residents_table(setup.roster)
    return "".join(
        [
            *(tag("p", note) for note in (*caveats(setup.scenario), odds.CAVEAT)),
            tag("p", f"Made under version {RULES.version} of the evening’s rules."),
            _folded("The design", tag("pre", as_json(setup.design.model_dump(mode="json")))),
            _folded("The scenario", tag("pre", scenario_file(setup.scenario).data.decode())),
            _folded(
                "The residents",
                Table(people.columns, [list(map(str, row)) for row in people.rows()]).as_html(),
            ),
        ]
    )


def comparison_page(result: Comparison, command: str) -> str:
    before, after = runs_of(result)
    setup, sections = after.setup, {}
    if many := matched_of(result):
        sections["How sure"] = odds.table(many, setup.scenario.currency).as_html()
        sections["How often each resident gains or loses"] = _svg(
            partial(experiment_charts.individuals_chart, many, setup.roster.labels, "min")
        )
        sections["The spread of outcomes"] = _svg(partial(charts.spread_chart, many))
    who = most_affected(before, after)
    sections |= {
        "The evening as authored": tag("p", summary.answer(before, after))
        + _svg(partial(charts.residents_chart, before, after)),
        "Why?": result.why(who)._repr_html_()
        + _svg(partial(charts.timelines_chart, before, after, summary.ARMS, who)),
        "Each measure apart": summary.measures_table(before, after).as_html(),
        "Assumptions": _assumptions(setup),
    }
    harm = odds.lost_dinners(many) if many else summary.lost_dinners(before, after)
    return _page(setup.title, result.answer, sections, command, harm)


def sweep_page(swept: Swept, command: str | None) -> str:
    sections: dict[str, str] = {}
    title, answer = f"A sweep of {listed(list(swept.saved.plan.vary))}", swept.answer
    titles = (swept.outcome, (swept.cost or "cost").removesuffix("_cents"))
    if swept.fresh and isinstance(swept.base, Setup):
        title, titles = best_title(swept, swept.base), axis_titles(swept, swept.base)
        answer = best_answer(swept)
        sections |= {"Take care": tag("p", swept.harm, "lab-warning")} if swept.harm else {}
        table = odds.table(swept.fresh, swept.base.scenario.currency).as_html()
        sections["The best design, on fresh seeds"] = table
    elif swept.fresh:
        sections["The best design, on fresh seeds"] = swept.fresh._repr_html_()
    if swept.cost is None:
        chart = _svg(partial(experiment_charts.designs_chart, swept))
        sections["The leading designs"] = chart + swept.table.as_html()
    elif swept.designs.height:
        chart = _svg(partial(experiment_charts.front_chart, swept, titles))
        sections["The Pareto front"] = chart + swept.table.as_html()
    plan = _folded("The plan", tag("pre", as_json(swept.saved.plan.model_dump(mode="json"))))
    own = "Intervals describe the model's luck, not the real world."
    notes = _assumptions(swept.base) if isinstance(swept.base, Setup) else tag("p", own)
    sections["Assumptions"] = "".join(tag("p", each) for each in swept.notes) + notes + plan
    return _page(title, answer, sections, command, swept.harm)
