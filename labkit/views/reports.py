"""Reports: one HTML page each, with no script and nothing to fetch."""

from collections.abc import Callable
from functools import partial

import vl_convert

from labkit.core.table import Table
from labkit.evening.definitions.setup import Setup
from labkit.evening.files.packs import as_json
from labkit.evening.files.resident_tables import residents_table
from labkit.evening.files.scenarios import scenario_file
from labkit.evening.report import odds, summary
from labkit.evening.report.comparison import Comparison, matched_of, runs_of
from labkit.evening.report.measures import caveats
from labkit.evening.rules.version import RULES
from labkit.experiments.sweeps.result import Findings
from labkit.views import experiment_charts
from labkit.views.evening import charts
from labkit.views.evening.odds.designs import axis_titles, best_answer, best_title
from labkit.views.evening.report import most_affected
from labkit.views.kit.chart import Chart, themed
from labkit.views.kit.controls import flag, headline, plain_page, tag, wrap

WIDTH = 760


def _svg(make: Callable[[int], Chart]) -> str:
    return vl_convert.vegalite_to_svg(themed(make(WIDTH), {"id": None}).to_dict())


def _page(title: str, answer: str, sections: dict[str, str], command: str, harm: object) -> str:
    sections |= {"To make this page again": tag("pre", command)}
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


def sweep_page(findings: Findings, command: str) -> str:
    sections: dict[str, str] = {}
    title, answer = f"A sweep of {findings.saved.plan.model}", findings.answer
    titles = (findings.outcome, (findings.cost or "cost").removesuffix("_cents"))
    if findings.confirmed and isinstance(findings.base, Setup):
        title, titles = best_title(findings, findings.base), axis_titles(findings, findings.base)
        answer = best_answer(findings)
        sections |= {"Take care": tag("p", findings.harm, "lab-warning")} if findings.harm else {}
        table = odds.table(findings.confirmed, findings.base.scenario.currency).as_html()
        sections["The best design, on fresh seeds"] = table
    elif findings.confirmed:
        sections["The best design, on fresh seeds"] = findings.confirmed._repr_html_()
    if findings.designs.height:
        chart = _svg(partial(experiment_charts.front_chart, findings, titles))
        sections["The Pareto front"] = chart + findings.front.as_html()
    plan = _folded("The plan", tag("pre", as_json(findings.saved.plan.model_dump(mode="json"))))
    own = "Intervals describe the model's luck, not the real world."
    notes = _assumptions(findings.base) if isinstance(findings.base, Setup) else tag("p", own)
    sections["Assumptions"] = "".join(tag("p", each) for each in findings.failures) + notes + plan
    return _page(title, answer, sections, command, findings.harm)
